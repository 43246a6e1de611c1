"""`askac.run`, `askac.sweep` and `askac.load`."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from askac_core.agents.recipe import Recipe
from askac_core.experiments import folders
from askac_core.experiments.files import require_unused
from askac_core.experiments.results import RunResult, SweepResult
from askac_core.experiments.runs import Progress, RunData, run_recipe
from askac_core.experiments.sweeps.folder import SweepFolder
from askac_core.experiments.sweeps.plans import Plan
from askac_core.worlds.catalog import load_world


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
    return RunResult.of(result)


def sweep(
    world: Any,
    /,
    agent: str | Iterable[str] | None = None,
    *,
    seeds: int | str | Iterable[int] = 10,
    vary: Mapping[str, Any] | None = None,
    windows: Iterable[tuple[int, int] | str] = (),
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **fixed: Any,
) -> SweepResult:
    """Run every agent with every combination of the values in `vary`, once for each seed.

    Other keywords are parameters that all runs share. With `out`, each run is saved as it ends,
    and the same call again does only what is missing. `jobs` is the number of processes, by
    default one a core; `scheduler` is the address of a Dask cluster to use instead. `windows` are
    pairs of episodes, past the 500th, between which `SweepResult.window` will be asked for a mean.
    """
    from askac_core.experiments.sweeps import pools  # joblib, which one run does without
    from askac_core.experiments.sweeps.running import carry_out

    jobs = pools.job_count(jobs)
    loaded = load_world(world)
    plan = Plan.make(loaded, agent, seeds, vary or {}, windows, fixed, world_given_as=world)
    with TemporaryDirectory(prefix="askac-sweep-") as scratch:
        folder = SweepFolder(Path(scratch if out is None else out).expanduser())
        folder.prepare(plan)
        carry_out(folder, loaded, jobs, scheduler, progress)
        records = folder.records(plan)
        result = SweepResult(plan, records.copy() if out is None else records)
        del records  # a mapped file cannot be deleted on Windows
    return result


def load(path: str | PathLike[str]) -> RunResult | SweepResult:
    """Open the run or sweep in a folder, which may come from another machine. Nothing is run."""
    found = folders.load(path)
    return RunResult.of(found) if isinstance(found, RunData) else SweepResult.of(found)
