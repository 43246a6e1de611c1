"""`askac.run`, `askac.sweep` and `askac.load`."""

from collections.abc import Iterable, Mapping, Sequence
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
from askac_core.experiments.sweeps.studies import is_toml, plan_of
from askac_core.session.recipes import read_recipe
from askac_core.worlds.catalog import WorldLike
from askac_core.worlds.text import content_of


def run(
    world: WorldLike,
    /,
    agent: str | None = None,
    *,
    out: str | PathLike[str] | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> RunResult:
    """Let an agent learn in a world, and return all that happened.

    Args:
        world: A built-in name; "gym:ID"; the path of a map, Pinball table, graph, log or .toml
            recipe; a Gymnasium environment; or a networkx graph.
        agent: Such as "q-learning" or "louvain". By default "askac".
        out: A folder in which to save the result. It is checked before the run starts.
        progress: Is called with the episodes done and the episodes in all.
        **choices: Parameters, such as episodes, seed, rho and entropy_threshold.

    Raises:
        InputError: If the world or a parameter cannot be used. The message names the cause.

    >>> import askac_core as askac
    >>> result = askac.run("two-rooms", "q-learning", episodes=30, seed=1)
    >>> result
    <Run of q-learning in two-rooms, 30 episodes>
    >>> bool(result.episodes["steps"][-1] < result.episodes["steps"][0])
    True
    """
    choices = {name: at for name, at in {"agent": agent, **choices}.items() if at is not None}
    if is_toml(world):
        path = Path(str(world))
        written = read_recipe(content_of(path), path.parent).recipe
        world, choices = written.world, {**written.choices, **choices}
    recipe = Recipe.make(world, **unpacked(with_skills_read(choices)))
    if out is not None:
        require_unused(out)
    result = run_recipe(recipe, progress)
    if out is not None:
        result.save(out)
    return RunResult.of(result)


def sweep(
    world: "WorldLike | Sequence[WorldLike] | Mapping[str, WorldLike]",
    /,
    agent: str | Iterable[str] | None = None,
    *,
    methods: Mapping[str, Mapping[str, Any] | str] | None = None,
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

    Args:
        world: One world as `run` takes it, a list or a dict of them, a study's .toml file, or the
            folder of an earlier sweep.
        agent: One agent or several.
        methods: In place of several agents, the parameters of each method under a name of yours.
        seeds: How many, counted from 0, or a list of them. By default 10.
        vary: Values by parameter. Every combination is run.
        windows: Pairs of episodes, past the 500th, whose mean `SweepResult.window` must give.
        out: A folder in which each run is saved as it ends. The same call again resumes.
        jobs: The number of processes. By default one a core.
        scheduler: The address of a Dask cluster to use in place of this machine.
        progress: Is called with the runs done and the runs in all.
        **fixed: Parameters that all runs share.

    Raises:
        InputError: Before any run starts, if one could not be made or `out` holds other results.

    >>> import askac_core as askac
    >>> methods = {"Flat": {"agent": "q-learning"}, "Skills": {"agent": "askac"}}
    >>> study = askac.sweep(["two-rooms", "taxi"], methods=methods, seeds=3, episodes=20, jobs=1)
    >>> study.values("total_steps").shape  # by world, method and seed
    (2, 2, 3)
    >>> saved = study.difference("total_steps", "Skills", baseline="Flat", world="two-rooms")
    >>> bool(saved.mean < 0)
    True
    """
    from askac_core.experiments.sweeps import pools, running  # joblib, which one run does without

    jobs = pools.job_count(jobs)
    asked = {"agent": agent, "methods": methods, "seeds": seeds, "vary": vary, "windows": windows}
    plan, worlds = plan_of(world, asked | fixed)
    # Windows keeps a large log for as long as the result maps it.
    with TemporaryDirectory(prefix="askac-sweep-", ignore_cleanup_errors=True) as scratch:
        folder = SweepFolder(Path(scratch if out is None else out).expanduser())
        swept = running.run_sweep(
            folder, plan, worlds, jobs=jobs, scheduler=scheduler, progress=progress
        )
    swept.folder = None if out is None else folder.path
    return SweepResult.of(swept)


def load(path: str | PathLike[str]) -> RunResult | SweepResult:
    """Open the run or sweep in a folder, which may come from another machine. Nothing is run.

    >>> import tempfile, askac_core as askac
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saved = askac.run("two-rooms", episodes=5, out=folder)
    ...     askac.load(folder).summary == saved.summary
    True
    """
    found = folders.load(path)
    return RunResult.of(found) if isinstance(found, RunData) else SweepResult.of(found)
