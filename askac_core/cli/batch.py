"""Commands that write files and end."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from askac_core.cli.flags import (
    assignments,
    checked,
    chosen,
    figure_flags,
    parameter_flags,
    typed_methods,
)
from askac_core.cli.plugins import Plugins, PluginValues, load_plugins
from askac_core.cli.progress import Show, progress_bar
from askac_core.errors import whole_number

if TYPE_CHECKING:
    from askac_core.experiments.runs import VerdictSummary

RunFlags: Any = parameter_flags()
SweepFlags: Any = parameter_flags("agent", "seed")
ExportFlags: Any = figure_flags()
_NO_RUN_FLAGS, _NO_SWEEP_FLAGS, _NO_EXPORT_FLAGS = RunFlags(), SweepFlags(), ExportFlags()

WorldName = Annotated[
    str,
    Parameter(
        help="A built-in name; gym:ID; or the file of a map, Pinball table, graph, log or recipe.",
        metavar="WORLD",
    ),
]
Repeated = Annotated[tuple[str, ...], Parameter(show_default=False)]
Jobs = Annotated[
    str | None, Parameter(help="How many processes to use. By default, one a core.", metavar="N")
]
Scheduler = Annotated[
    str | None, Parameter(help="Run on the Dask cluster with this scheduler.", metavar="ADDRESS")
]


def run(
    world: WorldName,
    /,
    *,
    out: Path,
    plugin: Plugins = (),
    own: PluginValues = (),
    params: RunFlags = _NO_RUN_FLAGS,
) -> None:
    """Let one agent learn, and save the run.

    Parameters
    ----------
    out
        The folder for episodes.csv, summary.json and the session.
    """
    choices = checked(params, own)
    unit = "Steps" if "budget" in choices else "Episodes"
    load_plugins(plugin)
    with progress_bar() as show:
        from askac_core.experiments.api import run
        from askac_core.service.precompile import precompile

        with precompile():
            summary = run(world, out=out, progress=partial(show, unit), **choices).summary
    for note in summary["notes"]:
        print(note)
    print(
        "{agent} in {world}: {final_steps:.1f} steps and {final_decisions:.1f} decisions an "
        "episode at the end; {communities} communities, {skills} skills, {complexes} "
        "complexes.".format_map(summary)
    )
    print(f"Saved in {out}")
    print(_verdict(summary["verdict"]))


def sweep(
    *worlds: Annotated[str, Parameter(metavar="WORLD")],
    out: Path,
    agent: Repeated = (),
    method: Repeated = (),
    seeds: str | None = None,
    vary: Repeated = (),
    window: Repeated = (),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = (),
    own: PluginValues = (),
    params: SweepFlags = _NO_SWEEP_FLAGS,
) -> None:
    """Run worlds × agents × parameters × seeds on all cores. The same command again resumes it.

    Parameters
    ----------
    worlds
        One world or several; or a study's .toml file; or the folder of an earlier sweep.
    out
        The folder for runs.csv and the curves.
    agent
        Agents, such as aska,askac.
    method
        In place of agents, a name and its parameters, such as "Fine: agent=aska, rho=2". May be
        repeated.
    seeds
        How many seeds, counted from 0; or a list, such as 7,8,9. By default, 10.
    vary
        A parameter and its values, such as rho=0.05,0.5,1. May be repeated.
    window
        Episodes to keep an exact mean of, such as 9001-10000. May be repeated.
    """
    choices, varied = checked(params, own), assignments("--vary", vary)
    methods = typed_methods(method)
    with _sweeping(1 if scheduler else jobs, plugin) as show:
        from askac_core.experiments.api import sweep

        result = sweep(
            worlds[0] if len(worlds) == 1 else worlds,
            ",".join(agent) or None,
            methods=methods or None,
            seeds=seeds,
            vary=varied or None,
            windows=window or None,
            out=out,
            jobs=jobs,
            scheduler=scheduler,
            progress=partial(show, "Runs"),
            **choices,
        )
    print(f"{result.done:,} of {result.plan.size:,} runs are saved in {out}")
    if failed := int((result.values("final_success") == 0).sum()):
        print(f"{failed:,} of them did not succeed in the last tenth of their episodes.")


def tune(
    *worlds: Annotated[str, Parameter(metavar="WORLD")],
    out: Path,
    agent: Repeated = (),
    method: Repeated = (),
    trials: str | None = None,
    seeds: str | None = None,
    vary: Repeated = (),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = (),
    own: PluginValues = (),
    params: SweepFlags = _NO_SWEEP_FLAGS,
) -> None:
    """Search for good parameters, with the same budget for every method. It resumes like a sweep.

    Parameters
    ----------
    worlds
        The worlds to tune in, or a study's .toml file. By default, three generated maps.
    out
        The folder for tuning.csv, and for tuned.toml: a study with the values that were picked.
    agent
        Agents, such as q-learning,askac.
    method
        In place of agents, a name and the parameters that are not tuned. May be repeated.
    trials
        How many settings to try for each method. By default, 32.
    seeds
        How many seeds each trial has, counted from 1000. By default, 3.
    vary
        A parameter and the values to try for it, such as alpha=0.1,0.5. May be repeated.
    """
    asked = checked(params, own) | {
        "agent": ",".join(agent) or None,
        "methods": typed_methods(method) or None,
        "vary": assignments("--vary", vary) or None,
    }
    budget = _counts(trials=trials, seeds=seeds)
    with _sweeping(1 if scheduler else jobs, plugin) as show:
        from askac_core.experiments.sweeps.pools import job_count
        from askac_core.experiments.sweeps.studies import with_study_file, write_study
        from askac_core.experiments.tuning import STUDY_FILE, TABLE_FILE, tune

        subject, asked = with_study_file(worlds[0] if len(worlds) == 1 else worlds or None, asked)
        searched = {name: at for name, at in asked.items() if name != "seeds"} | budget
        tuned = tune(
            subject, out=out, jobs=job_count(jobs), scheduler=scheduler, progress=show, **searched
        )
    kept = {name: at for name, at in asked.items() if name not in ("agent", "vary")}
    write_study(out / STUDY_FILE, subject or "four-rooms", kept | {"methods": tuned.best})
    for name, pick in tuned.picks.items():
        values = ", ".join(f"{parameter}={value}" for parameter, value in pick.values.items())
        print(f"{name}: {values or 'nothing to tune'} ({pick.cost:,.1f} steps for each success)")
    print(f"Wrote {out / TABLE_FILE} and {out / STUDY_FILE}")


def reproduce(
    *,
    out: Path,
    quick: bool = False,
    seeds: str | None = None,
    only: str | None = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Reproduce the paper's tables and figures as one report. The same command again resumes it.

    Parameters
    ----------
    out
        The folder for the report and its data.
    quick
        Use fewer seeds and episodes.
    seeds
        How many seeds, in place of the paper's number.
    only
        A part of the report, such as table-2, figure-17 or transfer, or several with commas. Those
        that the folder holds already stay in its report.
    """
    with progress_bar() as show:
        from askac_core.experiments.paper import reproduce
        from askac_core.experiments.sweeps.pools import job_count

        report = reproduce(
            out,
            quick=quick,
            only=only,
            jobs=job_count(jobs),
            scheduler=scheduler,
            progress=show,
            **_counts(seeds=seeds),
        )
    print(f"Wrote {report}")


def export(
    *folders: Path,
    figure: str,
    to: Path,
    overwrite: bool = False,
    plugin: Plugins = (),
    options: ExportFlags = _NO_EXPORT_FLAGS,
) -> None:
    """Draw a figure of a saved run or sweep. Its data and this command are written beside it.

    Parameters
    ----------
    folders
        What `askac run` or `askac sweep` wrote, or a session file. Several runs go side by side.
    figure
        Of a run: graph, entropy, value, visits, tree, dendrogram, why, animation or events.
        Of a sweep: robustness, convergence, heatmap, runs or methods. Of
        either: curves or table.
    to
        A file whose name ends in .pdf, .svg, .png or .csv; .graphml for graph, .tex for a table or
        methods, .gif for animation, .jsonl for events.
    overwrite
        Replace files that exist.
    """
    from askac_core.experiments.export import export
    from askac_core.experiments.export.options import FigureOptions

    choices = chosen(options)
    FigureOptions.checked(figure, choices)
    load_plugins(plugin)

    written = export(folders, figure, to, overwrite=overwrite, plugins=plugin, **choices)
    print("Wrote", ", ".join(map(str, written)))


def _counts(**flags: str | None) -> dict[str, Any]:
    """Turn the flags that are given into numbers. cyclopts would read 1.000 as 1."""
    return {
        name: whole_number(name, int(text) if text.isdecimal() else text, least=1)
        for name, text in flags.items()
        if text is not None
    }


def _verdict(verdict: "VerdictSummary") -> str:
    flags = [
        f"--{name.replace('_', '-')} {value}"
        for step in verdict["next_steps"]
        for name, value in step["changes"].items()
    ]
    return verdict["text"] + (f" Try {' or '.join(flags)}." if flags else "")


@contextmanager
def _sweeping(jobs: int | str | None, plugins: Plugins) -> Iterator[Show]:
    """Start the workers, load the learner and the plug-ins meanwhile, and show progress."""
    from askac_core.experiments.sweeps import pools

    pools.start_early(pools.job_count(jobs) - 1)
    try:
        with progress_bar() as show:
            pools.import_learner()
            load_plugins(plugins)
            yield show
    finally:
        pools.dismiss()
