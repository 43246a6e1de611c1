"""How parameters are checked, filled in and stored."""

import numpy as np
import pytest

import askac_core as askac
from askac_core.agents.catalog import agents_for
from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.params import SETTINGS, Params


def another_value(setting, value):
    if setting.choices:
        return next(choice for choice in setting.choices if choice != value)
    if setting.type is str:
        others = {"detector": "components", "subgoal_rule": "peaks", "criterion": "successions"}
        return others.get(setting.name, value)
    return not value if setting.type is bool else setting.le


@pytest.mark.parametrize("world", ["two-rooms", "pinball-easy"])
def test_a_parameter_that_an_agent_does_not_read_changes_nothing(world):
    for agent in agents_for(askac.load_world(world)):
        plain = Recipe.make(world, agent=agent)
        unread = {
            name: another_value(setting, getattr(plain.params, name))
            for name, setting in SETTINGS.items()
            if setting not in plain.settings and setting.group not in ("grid", "tasks")
        }
        assert Recipe.make(world, agent=agent, **unread).params == plain.params


def test_bc_stays_bc_under_another_subgoal_rule_and_another_rho():
    plain = askac.run("four-rooms", "bc", episodes=30)
    assert (
        askac.run("four-rooms", "bc", episodes=30, subgoal_rule="borders").history == plain.history
    )
    learner = plain.recipe.learner()
    learner.advance(Until(step=plain.snapshot.moment.step - 20))
    assert learner.change_params({"rho": 5}).changes == {}
    learner.advance()
    assert learner.snapshot() == plain.snapshot


def test_a_method_brings_the_parameters_that_it_reads():
    assert Recipe.make("two-rooms", detector="components", rare_edges=0.3).params.rare_edges == 0.3


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("rho", True, "rho must be a number above 0"),
        ("episodes", np.True_, "episodes must be a whole number"),
        ("episodes", "1.000", "without separators, such as 1000"),
        ("episodes", "10,000", "without separators, such as 10000"),
        ("intra_option", 2, "true or false"),
        ("rho", "inf", "rho must be a number"),
    ],
)
def test_a_value_is_never_taken_for_another(name, value, message):
    with pytest.raises(askac.InputError, match=message):
        Params.checked({name: value})


def test_text_and_numpy_numbers_become_plain_values():
    params = Params.checked({"rho": "0.5", "episodes": np.int64(7), "intra_option": "true"})
    assert (params.rho, params.episodes, params.intra_option) == (0.5, 7, True)
    assert type(params.episodes) is int


def test_stored_parameters_keep_a_missing_plugins_own_and_drop_unknown_ones():
    stored = Params.stored({"rho": 2, "mine.k": 3, "since_removed": 1}).model_dump()
    assert (stored["rho"], stored["mine.k"], "since_removed" in stored) == (2, 3, False)


def test_a_plugins_arguments_are_parameters():
    asked = set()

    def slices(graph, k=2, share: float = 1, weights=None):
        asked.add((k, share))
        return {node: node % k for node in graph}

    plain = askac.run("two-rooms", episodes=2, detector=slices)
    chosen = askac.run("two-rooms", episodes=2, detector=slices, **{"slices.k": "3"})
    assert asked == {(2, 1.0), (3, 1.0)}
    assert (plain.summary["communities"], chosen.summary["communities"]) == (2, 3)
    assert plain.summary["params"]["slices.k"] == 2
    assert chosen.recipe.choices["slices.k"] == 3
    assert "slices.share" not in chosen.recipe.choices
    with pytest.raises(askac.InputError, match=r"Did you mean slices\.share"):
        askac.run("two-rooms", detector=slices, **{"slices.shar": 0.5})
    assert "slices.k" not in Recipe.make("two-rooms", **{"slices.k": 3}).params.model_dump()
