"""The one path from runs and sweeps to files, for Python, `askac export` and the export dialog."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import orjson
from matplotlib.figure import Figure

from askac_core import __version__
from askac_core.atomic import write_whole
from askac_core.errors import InputError, one_of
from askac_core.experiments import files
from askac_core.experiments.drawings import of_runs, of_sweeps, streams
from askac_core.experiments.drawings.drawing import Drawing
from askac_core.experiments.drawings.request import KINDS, PICTURES, Options
from askac_core.experiments.drawings.sources import (
    Result,
    Sources,
    copies_of,
    places_of,
    provenance,
    results_of,
)
from askac_core.experiments.runs import RunData
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.printing.sheet import rendered
from askac_core.figures.tables import csv_bytes

Plugins = Sequence[str | PathLike[str]]

_OF_RUNS: dict[str, Callable[..., Drawing]] = {
    "graph": partial(of_runs.maps, shown="communities"),
    **{name: partial(of_runs.maps, shown=name) for name in ("entropy", "value", "visits")},
    "tree": partial(of_runs.trees, form="structure"),
    "dendrogram": partial(of_runs.trees, form="dendrogram"),
    "curves": of_runs.curves,
    "why": of_runs.why,
    "table": of_runs.table,
}
_OF_SWEEPS = {
    "curves": of_sweeps.curves,
    "robustness": of_sweeps.robustness,
    "convergence": of_sweeps.convergence,
    "heatmap": of_sweeps.heatmap,
    "table": of_sweeps.table,
}
_STREAMS = {"graphml": streams.graphml, "jsonl": streams.event_log, "gif": streams.animation}


def figure(source: Sources, name: str, **options: Any) -> Figure:
    """One of the figures of `askac export`, to restyle or save. Several runs go side by side."""
    one_of("figure", name, [known for known, kind in KINDS.items() if "pdf" in kind.formats])
    chosen = Options.checked(name, options)
    sheet = _drawing(results_of(source), name, chosen).figure
    assert sheet is not None
    return sheet


def export(
    source: Sources,
    figure: str,
    to: str | PathLike[str],
    *,
    overwrite: bool = False,
    plugins: Plugins = (),
    **options: Any,
) -> list[Path]:
    """Write a figure, its data and a note with the command that makes it again. Returns the files.

    The ending of `to` chooses the format. A source that is only in memory is saved beside the
    figure, for that command to read.
    """
    target = Path(to).expanduser()
    contents = bundle(source, figure, target, options, plugins)
    with files.writing_to(target.parent, "to"):
        changed = [path for path, content in contents.items() if not _holds(path, content)]
        if not overwrite and (taken := [path for path in changed if path.exists()]):
            raise InputError(
                f"{taken[0]} exists and would change. Choose another name, or give --overwrite."
            )
        for path in changed:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, contents[path])
    return list(contents)


def bundle(
    source: Sources, name: str, to: Path, options: Mapping[str, Any], plugins: Plugins = ()
) -> dict[Path, bytes]:
    """All that `export` would write, the figure first."""
    chosen, form = Options.checked(name, options), to.suffix[1:].lower()
    if form not in KINDS[name].formats:
        endings = ", ".join(f".{ending}" for ending in KINDS[name].formats)
        raise InputError(f"The file for {name} must end in {endings}; {to.name!r} does not.")
    results = results_of(source)
    note = {
        "command": command(source, name, to, chosen, plugins),
        "version": __version__,
        "figure": name,
        "options": chosen.choices,
        "sources": list(map(provenance, results)),
    }
    made = parts(results, name, form, chosen)
    made[".json"] = orjson.dumps(note, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    contents = {Path(f"{to}{ending}"): content for ending, content in made.items()}
    return contents | copies_of(source, results, to)


def command(source: Sources, name: str, to: Path, options: Options, plugins: Plugins = ()) -> str:
    *places, target = (
        f"./{path}" if str(path).startswith("-") else str(path)
        for path in (*places_of(source, to), to)
    )
    flags = [*options.flags, *(f"--plugin={plugin}" for plugin in plugins)]
    return shlex.join(["askac", "export", *places, "--figure", name, *flags, "--to", target])


def parts(results: list[Result], name: str, form: str, options: Options) -> dict[str, bytes]:
    """The figure and its data, by what each adds to the name of the file."""
    if form in _STREAMS:
        runs = _runs(results, name, options)
        if len(runs) > 1 or options.episodes or options.rhos:
            raise InputError(f"A .{form} file holds one run at one moment, not several.")
        return {"": _STREAMS[form](runs[0], options)}
    drawn, made = _drawing(results, name, options), {}
    if form in PICTURES and drawn.figure:
        made[""] = rendered(drawn.figure, form)
    elif form == "tex":
        made[""] = drawn.latex.encode()
    made[".csv" if made else ""] = csv_bytes(drawn.data)
    for title, table in drawn.more_data.items():
        word = re.sub(r"\W", "_", title.lower())[:40]  # a user's criterion names its own tables
        while f".{word}.csv" in made:
            word += "_"
        made[f".{word}.csv"] = csv_bytes(table)
    return made


def _drawing(results: list[Result], name: str, options: Options) -> Drawing:
    first = results[0]
    if isinstance(first, SweepData) and name in _OF_SWEEPS:
        if options.label:
            raise InputError("label names runs. A sweep's lines are named by their parameters.")
        if not first.done:
            raise InputError("No run of this sweep has finished yet.")
        return _OF_SWEEPS[name](first, options)
    runs = _runs(results, name, options)
    return _OF_RUNS[name](runs, options)


def _runs(results: list[Result], name: str, options: Options) -> list[RunData]:
    if isinstance(results[0], SweepData):
        return [of_sweeps.one_run(results[0], options)]
    if KINDS[name].needs_sweep:
        raise InputError(f"{name} needs a sweep, which `askac sweep` makes. This is a single run.")
    if options.where or options.seed is not None:
        raise InputError("where and seed pick a run out of a sweep. This is a single run.")
    if len(results) > 1 and not KINDS[name].compares:
        raise InputError(f"{name} shows one run, not {len(results)}.")
    return results  # type: ignore[return-value]


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
