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
from askac_core.experiments.sweeps.arguments import unpacked, with_skills_read
from askac_core.experiments.sweeps.folder import SweepFolder
from askac_core.experiments.sweeps.studies import plan_of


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
    recipe = Recipe.make(world, agent=agent, **unpacked(with_skills_read(choices)))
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
    methods: Mapping[str, Mapping[str, Any]] | None = None,
    seeds: int | str | Iterable[int] | None = None,
    vary: Mapping[str, Any] | None = None,
    windows: Iterable[tuple[int, int] | str] | None = None,
    out: str | PathLike[str] | None = None,
    jobs: int | str | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **fixed: Any,
) -> SweepResult:
    """Run each agent or method in each world, for every combination in `vary` and every seed.

    `world` is one world, a list or a dict of them, a study's .toml file, or the folder of an
    earlier sweep. `methods` gives the parameters of each method by its name, in place of several
    agents. Other keywords are parameters that all runs share. There are 10 seeds by default.

    With `out`, each run is saved as it ends, and the same call again does only what is missing.
    `jobs` is the number of processes, by default one a core; `scheduler` is the address of a Dask
    cluster to use instead. `windows` are pairs of episodes, past the 500th, between which
    `SweepResult.window` will be asked for a mean.
    """
    from askac_core.experiments.sweeps import pools, running  # joblib, which one run does without

    jobs = pools.job_count(jobs)
    asked = {"agent": agent, "methods": methods, "seeds": seeds, "vary": vary, "windows": windows}
    plan, worlds = plan_of(world, asked | fixed)
    # Windows keeps a large log for as long as the result maps it.
    with TemporaryDirectory(prefix="askac-sweep-", ignore_cleanup_errors=True) as scratch:
        folder = SweepFolder(Path(scratch if out is None else out).expanduser())
        swept = running.carry_out(
            folder, plan, worlds, jobs=jobs, scheduler=scheduler, progress=progress
        )
    swept.folder = None if out is None else folder.path
    return SweepResult.of(swept)


def load(path: str | PathLike[str]) -> RunResult | SweepResult:
    """Open the run or sweep in a folder, which may come from another machine. Nothing is run."""
    found = folders.load(path)
    return RunResult.of(found) if isinstance(found, RunData) else SweepResult.of(found)
