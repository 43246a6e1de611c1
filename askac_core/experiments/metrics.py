"""The numbers that describe a finished run."""

from typing import Annotated, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askac_core.agents.recipe import Recipe
from askac_core.experiments import statistics
from askac_core.experiments.statistics import Estimate, Floats
from askac_core.figures.outcome import coverage, episodes_by_task, final_episodes, last_tenth
from askac_core.record.events import TaskBegan, Tested
from askac_core.record.history import History
from askac_core.record.snapshot import Snapshot

# What is measured in every episode, with the label of its axis.
COLUMNS = {
    "steps": "Steps",
    "decisions": "Decisions",
    "skills": "Skills taken",
    "reward": "Reward",
    "success": "Success rate",
    "training_steps": "Subpolicy training steps",
}
CURVES = ("steps", "decisions", "skills", "reward")  # those that are drawn unless others are chosen
TEST_COLUMNS = ("steps", "decisions", "reward", "success")  # of a greedy test episode


class Metrics(TypedDict):
    """What is measured once a run, with its label. None stands for what cannot be known."""

    final_steps: Annotated[float, "Final steps"]
    final_decisions: Annotated[float, "Final decisions"]
    final_skills: Annotated[float, "Final skills taken"]
    final_reward: Annotated[float, "Final reward"]
    final_success: Annotated[float | None, "Final success rate"]
    convergence_episodes: Annotated[int | None, "Episodes to convergence"]
    converged: Annotated[bool | None, "Share converged"]
    total_steps: Annotated[int, "Steps in the world"]
    training_steps: Annotated[int, "Subpolicy training steps"]
    communities: Annotated[int, "Communities"]
    subgoals: Annotated[int, "Subgoals"]
    skills: Annotated[int, "Skills"]
    complexes: Annotated[int, "Complexes"]
    tree_height: Annotated[int, "Tree height"]
    area_under_curve: Annotated[float, "Area under the reward curve"]
    coverage: Annotated[float | None, "Share of states seen"]
    total_episodes: Annotated[int, "Episodes"]


class MetricsOfTests(TypedDict, total=False):
    """What is measured besides, if a run has greedy test episodes."""

    test_steps: Annotated[float | None, "Steps in the last test"]
    test_reward: Annotated[float | None, "Reward in the last test"]
    test_success: Annotated[float | None, "Success in the last test"]
    test_area: Annotated[float | None, "Area under the test curve"]


METRICS: dict[str, str]  # the labels, by name
TEST_METRICS: dict[str, str]
METRICS, TEST_METRICS = (
    {name: kind.__metadata__[0] for name, kind in fields.__annotations__.items()}
    for fields in (Metrics, MetricsOfTests)
)

_SHARES = {"success", "final_success", "test_success", "converged"}
_SIGNED = {"reward", "final_reward", "area_under_curve", "test_reward", "test_area"}
_TIED_BY_DESIGN = {"total_steps", "total_episodes", "training_steps", "coverage", "optimal_steps"}
_OF_SUCCESS = {"final_success", "test_success", "converged", "convergence_episodes"}
_CONVERGENCE_WINDOW = 10
_CONVERGENCE_MARGIN = 1.5


def measure(recipe: Recipe, history: History, end: Snapshot) -> dict[str, Any]:
    """Work out every one of METRICS for JSON. None is for what cannot be known in this world."""
    world, params, episodes = recipe.world, recipe.params, history.episodes
    tasks = episodes_by_task(world, params, history)
    final = final_episodes(tasks)
    times = [convergence(task.all, task.shortest) for task in tasks]
    measured = {
        **{f"final_{name}": float(final[name].mean()) for name in (*CURVES, "success")},
        # Leaving out the runs that never converge would flatter an agent that seldom does.
        "convergence_episodes": max(at or len(t.all) for at, t in zip(times, tasks, strict=True)),
        "converged": None not in times,
        "total_steps": int(episodes["steps"].sum()),
        "training_steps": int(episodes["training_steps"].sum()),
        **end.counts,
        "area_under_curve": _area(history, by_steps=params.budget > 0),
        "coverage": coverage(world, end),
        "total_episodes": len(episodes),
    }
    if params.test_every:
        measured |= _of_tests(history)
    unknown = () if world.knows_success else measured.keys() & _OF_SUCCESS
    return measured | dict.fromkeys(unknown)


def uncut_rows(history: History) -> NDArray[np.intp]:
    """For each episode of a run with a budget, the row that stands for its steps in a curve.

    That is its own, unless the budget cut it short and so made it look quick. Then it is the one
    before.
    """
    tasks = history.tasks()
    is_last, is_first = np.diff(tasks, append=0) != 0, np.diff(tasks, prepend=0) != 0
    return np.arange(len(tasks)) - (is_last & ~is_first & ~history.episodes["success"])


def _area(history: History, by_steps: bool) -> float:
    reward, steps = history.episodes["reward"], history.episodes["steps"]
    return float(
        np.average(reward[uncut_rows(history)], weights=steps) if by_steps else reward.mean()
    )


def tests_of(history: History) -> dict[str, NDArray[Any]]:
    """Columns with a row for each greedy test episode."""
    tests = [event for event in history.events if isinstance(event, Tested)]
    return {name: np.array([getattr(at, name) for at in tests]) for name in ("step", *TEST_COLUMNS)}


def _of_tests(history: History) -> dict[str, float | None]:
    tests = tests_of(history)
    if not len(tests["step"]):
        return dict.fromkeys(TEST_METRICS)
    # The last test of each task, which may fall on the very step at which the next begins.
    began = [event.step for event in history.events if isinstance(event, TaskBegan)]
    last = np.flatnonzero(np.diff(np.searchsorted(began, tests["step"]), append=-1))
    return {
        **{
            f"test_{name}": float(tests[name][last].mean())
            for name in ("steps", "reward", "success")
        },
        "test_area": float(tests["reward"].mean()),
    }


def convergence(episodes: NDArray[Any], optimal_steps: float | None) -> int | None:
    """The first episode that ends ten in which a success cost at most 1.5 shortest paths.

    Where the shortest path is unknown, the cost in the run's own last tenth stands in for it.
    """
    if optimal_steps is None:
        final = last_tenth(episodes)
        if not final["success"].any():
            return None
        optimal_steps = final["steps"].sum() / final["success"].sum()
    if len(episodes) < _CONVERGENCE_WINDOW:
        return None
    window = np.ones(_CONVERGENCE_WINDOW)
    steps = np.convolve(episodes["steps"], window, "valid")
    successes = np.convolve(episodes["success"], window, "valid")
    # Most must succeed: where failing is quick, one lucky episode would look cheap.
    reliable = successes >= _CONVERGENCE_WINDOW / 2
    good = reliable & (steps <= _CONVERGENCE_MARGIN * optimal_steps * successes)
    return int(good.argmax()) + _CONVERGENCE_WINDOW if good.any() else None


def estimate_of(name: str, values: ArrayLike) -> Estimate:
    """The mean over seeds of one of METRICS or COLUMNS, with the interval that suits it."""
    if name in _SHARES:
        return statistics.estimate_share(values)
    found = statistics.estimate(values).widened(_tie_margin(name, values))
    if name in _SIGNED:
        return found
    most = 1 if name == "coverage" else None
    return found._replace(low=found.low.clip(0, most), high=found.high.clip(0, most))


def difference_of(name: str, ours: Floats, theirs: Floats) -> Estimate:
    """Estimate one condition less another, seed by seed."""
    if name in _SHARES:
        return statistics.estimate_share_difference(ours - theirs)
    doubt = np.maximum(_tie_margin(name, ours), _tie_margin(name, theirs))
    return statistics.estimate(ours - theirs).widened(doubt)


def _tie_margin(name: str, values: ArrayLike) -> Floats:
    return np.zeros(()) if name in _TIED_BY_DESIGN else statistics.doubt_from_ties(values)
