"""The one path from runs and sweeps to files, for Python, `askac export` and the export dialog."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
from matplotlib.figure import Figure

from askac_core import __version__
from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.drawings import of_runs, of_sweeps, streams
from askac_core.experiments.drawings.drawing import Drawing
from askac_core.experiments.drawings.request import KINDS, MOST_PANELS, PICTURES, Options, one_of
from askac_core.experiments.folders import load
from askac_core.experiments.results import RunResult
from askac_core.experiments.sweep_result import SweepResult
from askac_core.figures.printing.sheet import rendered
from askac_core.figures.tables import csv_text
from askac_core.record.events import Intervention

Result = RunResult | SweepResult
Source = Result | str | PathLike[str]  # or the folder that holds it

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
    "heatmap": of_sweeps.heatmap,
    "table": of_sweeps.table,
}
_STREAMS = {"graphml": streams.graphml, "jsonl": streams.event_log, "gif": streams.animation}


def figure(source: Source | Sequence[Source], name: str, **options: Any) -> Figure:
    """One of the figures of `askac export`, to restyle or save. Several runs go side by side."""
    one_of("figure", name, [known for known, kind in KINDS.items() if "pdf" in kind.formats])
    chosen = Options.checked(name, options)
    sheet = _drawing(_results(source), name, chosen).figure
    assert sheet is not None
    return sheet


def export(
    source: Source | Sequence[Source],
    figure: str,
    to: str | PathLike[str],
    *,
    overwrite: bool = False,
    plugins: Sequence[str | PathLike[str]] = (),
    **options: Any,
) -> list[Path]:
    """Write a figure, its data and a note with the command that makes it again. Returns the files.

    The ending of `to` chooses the format. A result that is not given as a folder is saved beside
    the figure, for that command to read.
    """
    target = Path(to).expanduser()
    contents = bundle(source, figure, target, options, plugins)
    with files.writing_to(target.parent, "to"):
        changed = [path for path, content in contents.items() if not _holds(path, content)]
        if not overwrite and (taken := [str(path) for path in changed if path.exists()]):
            raise InputError(
                f"{taken[0]} exists and would change. Choose another name, or give --overwrite."
            )
        for path in changed:
            path.parent.mkdir(parents=True, exist_ok=True)
            files.write_whole(path, contents[path])
    return list(contents)


def bundle(
    source: Source | Sequence[Source],
    name: str,
    to: Path,
    options: Mapping[str, Any],
    plugins: Sequence[str | PathLike[str]] = (),
) -> dict[Path, bytes]:
    """All that `export` would write, the figure first."""
    chosen, form = Options.checked(name, options), to.suffix[1:].lower()
    if form not in KINDS[name].formats:
        endings = ", ".join(f".{ending}" for ending in KINDS[name].formats)
        raise InputError(f"The file for {name} must end in {endings}; {to.name!r} does not.")
    results = _results(source)
    contents = {
        Path(f"{to}{end}"): part for end, part in _parts(results, name, form, chosen).items()
    }
    folders = folders_of(source, to)
    for given, folder in zip(_listed(source), folders, strict=True):
        if isinstance(given, Result):
            contents |= {folder / file: content for file, content in _saved(given).items()}
    note = {
        "command": command(folders, name, to, chosen, plugins),
        "version": __version__,
        "figure": name,
        "options": chosen.choices,
        "sources": list(map(_provenance, results)),
    }
    return contents | {Path(f"{to}.json"): orjson.dumps(note, option=orjson.OPT_INDENT_2) + b"\n"}


def command(
    folders: Sequence[Path],
    name: str,
    to: Path,
    options: Options,
    plugins: Sequence[str | PathLike[str]] = (),
) -> str:
    def argument(path: str | PathLike[str]) -> str:
        return f"./{path}" if str(path).startswith("-") else str(path)

    flags = [*options.flags, *(f"--plugin={plugin}" for plugin in plugins)]
    words = [*map(argument, folders), "--figure", name, *flags, "--to", argument(to)]
    return shlex.join(["askac", "export", *words])


def folders_of(source: Source | Sequence[Source], to: Path) -> list[Path]:
    """Where each result is, or will be saved."""
    sources = _listed(source)
    return [
        Path(
            f"{to}.source{place if len(sources) > 1 else ''}"
            if isinstance(given, Result)
            else given
        )
        for place, given in enumerate(sources, 1)
    ]


def drawing(source: Source | Sequence[Source], name: str, options: Options) -> Drawing:
    return _drawing(_results(source), name, options)


def _parts(results: list[Result], name: str, form: str, options: Options) -> dict[str, bytes]:
    """The content of each file, by what is added to the name of the first."""
    if form in _STREAMS:
        runs = _runs(results, name, options)
        if len(runs) > 1 or options.episodes or options.rhos:
            raise InputError(f"A .{form} file holds one run at one moment, not several.")
        return {"": _STREAMS[form](runs[0], options)}
    drawn = _drawing(results, name, options)
    parts = {}
    if form in PICTURES and drawn.figure:
        parts[""] = rendered(drawn.figure, form)
    elif form == "tex":
        parts[""] = drawn.latex.encode()
    parts[".csv" if parts else ""] = csv_text(drawn.data).encode()
    for title, table in drawn.more_data.items():
        word = re.sub(r"\W", "_", title)[:40]
        parts[f".{word}{'_' * (f'.{word}.csv' in parts)}.csv"] = csv_text(table).encode()
    return parts


def _drawing(results: list[Result], name: str, options: Options) -> Drawing:
    first = results[0]
    if isinstance(first, SweepResult) and name in _OF_SWEEPS:
        if options.label:
            raise InputError("label names runs. A sweep's lines are named by their parameters.")
        if not first.done:
            raise InputError("No run of this sweep has finished yet.")
        return _OF_SWEEPS[name](first, options)
    runs = _runs(results, name, options)
    return _OF_RUNS[name](runs, options)


def _runs(results: list[Result], name: str, options: Options) -> list[RunResult]:
    if isinstance(results[0], SweepResult):
        return [of_sweeps.one_run(results[0], options)]
    if KINDS[name].needs_sweep:
        raise InputError(f"{name} needs a sweep, which `askac sweep` makes. This is a single run.")
    if options.where or options.seed is not None:
        raise InputError("where and seed pick a run out of a sweep. This is a single run.")
    if len(results) > 1 and not KINDS[name].compares:
        raise InputError(f"{name} shows one run, not {len(results)}.")
    return results  # type: ignore[return-value]


def _listed(source: Source | Sequence[Source]) -> list[Source]:
    return [source] if isinstance(source, Result | str | PathLike) else list(source)


def _results(source: Source | Sequence[Source]) -> list[Result]:
    sources = _listed(source)
    if not 1 <= len(sources) <= MOST_PANELS:
        raise InputError(f"Give one sweep, or from 1 to {MOST_PANELS} runs.")
    results = [given if isinstance(given, Result) else load(given) for given in sources]
    if len(results) > 1 and any(isinstance(result, SweepResult) for result in results):
        raise InputError("Several runs can go side by side, but a sweep is drawn alone.")
    return results


def _provenance(result: Result) -> dict[str, Any]:
    if isinstance(result, SweepResult):
        plan = result.plan.model_dump(include={"version", "axes", "seeds", "params"})
        return {"world": result.world.name, **plan, "finished_runs": result.done}
    return {
        "world": result.world.name,
        "params": result.params.model_dump(),
        "changes": [dict(event) for event in result.events if isinstance(event, Intervention)],
    }


def _saved(result: Result) -> dict[str, bytes]:
    with TemporaryDirectory() as folder:
        result.save(folder)
        return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
