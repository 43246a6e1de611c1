"""A view as files: its picture or text, its data, and the command that makes them again."""

import re
import shlex
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from askac_core import __version__
from askac_core.atomic import write_whole
from askac_core.errors import InputError
from askac_core.experiments.export import streams
from askac_core.experiments.export.options import KINDS, PICTURES
from askac_core.experiments.export.sources import (
    Sources,
    copies_of,
    places_of,
    provenance,
    sessions_of,
)
from askac_core.experiments.export.views import FigureView
from askac_core.experiments.files import json_bytes, writing_to
from askac_core.figures.charts import HeatMap
from askac_core.figures.printing.charts import heat_map, line_chart
from askac_core.figures.printing.sheet import Sheet, rendered
from askac_core.figures.tables import Table, csv_bytes

Plugins = Sequence[str | PathLike[str]]

_STREAMS = {"graphml": streams.graphml, "jsonl": streams.event_log, "gif": streams.animation}


def sheet(view: FigureView) -> Sheet:
    _require_results(view)
    drawing, content = view.drawing, view.drawing.content
    assert not isinstance(content, Table)
    if isinstance(content, HeatMap):
        return heat_map(content, drawing.width, drawing.caption)
    if isinstance(content, list):
        return line_chart(content, drawing.width, drawing.caption)
    return content(drawing.width, drawing.caption)


def parts(view: FigureView, form: str) -> dict[str, bytes]:
    """The figure and its data, by what each adds to the name of the file."""
    _require_results(view)
    if view.sweep is not None and view.figure == "methods":
        return streams.write_up(view.sweep, form)
    if form in _STREAMS:
        if len(view.runs) > 1 or view.options.episodes or view.options.rhos:
            raise InputError(f"A .{form} file holds one run at one moment, not several.")
        return {"": _STREAMS[form](view.runs[0], view.options)}
    drawing, made = view.drawing, {}
    if form in PICTURES:
        made[""] = rendered(sheet(view), form)
    elif form == "tex" and isinstance(drawing.content, Table):
        made[""] = drawing.content.latex(drawing.caption).encode()
    made[".csv" if made else ""] = csv_bytes(drawing.data)
    for title, table in drawing.more_data.items():
        word = re.sub(r"\W", "_", title.lower())[:40]  # a user's criterion names its own tables
        while f".{word}.csv" in made:
            word += "_"
        made[f".{word}.csv"] = csv_bytes(table)
    return made


def command(source: Sources, view: FigureView, to: Path, plugins: Plugins = ()) -> str:
    *places, target = (
        f"./{path}" if str(path).startswith("-") else str(path)
        for path in (*places_of(source, to), to)
    )
    flags = [*view.options.flags, *(f"--plugin={plugin}" for plugin in plugins)]
    return shlex.join(["askac", "export", *places, "--figure", view.figure, *flags, "--to", target])


def bundle(source: Sources, view: FigureView, to: Path, plugins: Plugins = ()) -> dict[Path, bytes]:
    """All that `export` writes, the figure first."""
    form, formats = to.suffix[1:].lower(), KINDS[view.figure].formats
    if form not in formats:
        endings = ", ".join(f".{ending}" for ending in formats)
        raise InputError(f"The file for {view.figure} must end in {endings}; {to.name!r} does not.")
    note = {
        "command": command(source, view, to, plugins),
        "version": __version__,
        "figure": view.figure,
        "options": view.options.choices,
        "sources": list(map(provenance, view.results)),
    }
    if is_page := form == "html":
        from askac_core.web.replay.page import replay_html  # it is drawn by Live's own code

        made = {"": replay_html(sessions_of(source, view.runs), view.options.label).encode()}
    else:
        made = parts(view, form)
    made[".json"] = json_bytes(note)
    contents = {Path(f"{to}{ending}"): content for ending, content in made.items()}
    return contents | copies_of(source, view.results, to, whole=is_page)


def write(contents: dict[Path, bytes], overwrite: bool) -> None:
    """Write all of the files or, if one would change against the user's will, none."""
    with writing_to(next(iter(contents)).parent, "to"):
        changed = [path for path, content in contents.items() if not _holds(path, content)]
        if not overwrite and (taken := [path for path in changed if path.exists()]):
            raise InputError(
                f"{taken[0]} exists and would change. Choose another name, or give --overwrite."
            )
        for path in changed:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, contents[path])


def _require_results(view: FigureView) -> None:
    if view.sweep is not None and not view.sweep.done:
        raise InputError("No run of this sweep has finished yet.")


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
