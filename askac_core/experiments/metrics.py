"""The numbers that describe a finished run."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askac_core.agents.recipe import Recipe
from askac_core.experiments import statistics
from askac_core.experiments.statistics import Estimate, Floats
from askac_core.figures.outcome import coverage, last_tenth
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
# What is measured once a run.
METRICS = {
    "final_steps": "Final steps",
    "final_decisions": "Final decisions",
    "final_skills": "Final skills taken",
    "final_reward": "Final reward",
    "final_success": "Final success rate",
    "convergence_episodes": "Episodes to convergence",
    "converged": "Share converged",
    "total_steps": "Steps in the world",
    "training_steps": "Subpolicy training steps",
    "communities": "Communities",
    "subgoals": "Subgoals",
    "skills": "Skills",
    "complexes": "Complexes",
    "tree_height": "Tree height",
    "area_under_curve": "Area under the reward curve",
    "coverage": "Share of states seen",
    "total_episodes": "Episodes",
}

_SHARES = {"success", "final_success", "converged"}
_SIGNED = {"reward", "final_reward", "area_under_curve"}
_OF_SUCCESS = ("final_success", "converged", "convergence_episodes")
_CONVERGENCE_WINDOW = 10
_CONVERGENCE_MARGIN = 1.5


def measure(recipe: Recipe, history: History, end: Snapshot) -> dict[str, Any]:
    """Every one of METRICS, ready for JSON. None is for what cannot be known in this world."""
    world, episodes = recipe.world, history.episodes
    final = last_tenth(episodes)
    converged_at = convergence(episodes, world.optimal_steps)
    measured = {
        **{
            f"final_{column}": float(final[column].mean())
            for column in COLUMNS
            if f"final_{column}" in METRICS
        },
        # Leaving out the runs that never converge would flatter an agent that seldom does.
        "convergence_episodes": converged_at or len(episodes),
        "converged": converged_at is not None,
        "total_steps": int(episodes["steps"].sum()),
        "training_steps": int(episodes["training_steps"].sum()),
        **end.counts,
        "area_under_curve": float(episodes["reward"].mean()),
        "coverage": coverage(world, end),
        "total_episodes": len(episodes),
    }
    return measured if world.knows_success else measured | dict.fromkeys(_OF_SUCCESS)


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
    found = statistics.estimate(values)
    if name in _SIGNED:
        return found
    most = 1 if name == "coverage" else None
    return found._replace(low=found.low.clip(0, most), high=found.high.clip(0, most))


def difference_of(name: str, ours: Floats, theirs: Floats) -> Estimate:
    """The same for one condition less another, seed by seed."""
    method = statistics.estimate_share_difference if name in _SHARES else statistics.estimate
    return method(ours - theirs)
