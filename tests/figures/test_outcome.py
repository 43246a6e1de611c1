from types import SimpleNamespace

import numpy as np
import pytest

from askac_core.agents.recipe import Recipe
from askac_core.figures.outcome import outcome
from askac_core.record.history import EPISODE, History

CORRIDOR = "#############\n#S.........G#\n#############\n"  # 11 states, and 10 steps


def judged(steps, success, seen=11, **choices):
    recipe = Recipe.make(CORRIDOR, **{"episodes": 100} | choices)
    rows = np.zeros(len(steps), EPISODE)
    rows["steps"], rows["success"] = steps, success
    return outcome(
        recipe.world,
        recipe.params,
        History(rows),
        SimpleNamespace(nodes={"visits": np.arange(11) < seen}),
    )


@pytest.mark.parametrize(
    ("steps", "success", "grade", "text"),
    [
        (
            [99] * 90 + [10] * 10,
            True,
            "solved",
            "last 10 episodes, in 10 steps: the shortest path.",
        ),
        ([11] * 100, True, "solved", "in 11 steps: 10% above the shortest path of 10."),
        ([35] * 100, True, "slow", "3.5 times the shortest path of 10."),
        ([2, 12] * 50, [0, 1] * 50, "unreliable", "5 of the last 10 episodes, in 12 steps: 20%"),
        ([2] * 100, False, "failed", "It never succeeded in 100 episodes."),
        ([2] * 100, [1] + [0] * 99, "failed", "though it had before."),
        ([], True, "unknown", "No episode has ended yet."),
    ],
)
def test_a_run_is_judged_by_its_last_tenth(steps, success, grade, text):
    found = judged(steps, success)
    assert found.grade == grade
    assert text in found.text
    assert bool(found.next_steps) == (grade not in ("solved", "unknown"))


def test_quick_failures_do_not_count_as_short_paths():
    found = judged([2, 12] * 50, [0, 1] * 50, seen=4)
    assert (found.success, found.above_shortest, found.coverage) == pytest.approx(
        (0.5, 0.2, 4 / 11)
    )
    assert found.text.endswith("It saw 36% of the states.")


def test_the_next_step_is_one_that_could_help():
    def advice(**choices):
        return [step.changes for step in judged([5] * 100, False, **choices).next_steps]

    assert advice() == [{"episodes": 500}, {"agent": "askac-plus"}]
    assert advice(agent="askac-plus") == [{"episodes": 500}]
    assert advice(max_steps=5) == [{"max_steps": 10_000}]
