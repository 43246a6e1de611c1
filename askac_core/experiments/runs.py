"""One run, from its first step to its last."""

import time
from collections.abc import Callable
from os import PathLike
from typing import Any

from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.experiments.files import require_unused
from askac_core.experiments.results import RunResult

Progress = Callable[[int, int], object]  # is given how much is done, and of how much

_FIRST_SLICE_STEPS = 50_000
_SLICE_SECONDS = 0.1


def run(
    world: Any,
    /,
    agent: str | None = None,
    *,
    out: str | PathLike[str] | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> RunResult:
    """Let an agent learn in a world, and return all that happened.

    `world` is a built-in name, a path to a map or table, "gym:ID" or a `gymnasium.Env`. The
    keywords are parameters, such as episodes, seed, rho and entropy_threshold. With `out`, the
    result is also saved in that folder.
    """
    recipe = Recipe.make(world, agent=agent, **choices)
    if out is not None:
        require_unused(out)
    result = run_recipe(recipe, progress)
    if out is not None:
        result.save(out)
    return result


def run_recipe(recipe: Recipe, progress: Progress | None = None) -> RunResult:
    """Compiled code hears no Ctrl-C, so the run goes in slices of about a tenth of a second."""
    learner, steps = recipe.learner(), _FIRST_SLICE_STEPS
    while not learner.finished:
        started = time.perf_counter()
        learner.advance(Until(step=learner.moment.step + steps))
        steps = steps * 2 if time.perf_counter() - started < _SLICE_SECONDS else -(-steps // 2)
        if progress:
            progress(learner.moment.episode - 1, recipe.params.episodes)
    return RunResult(recipe, learner.take_history(), learner.snapshot())
