"""Exports that are neither figures nor tables: GraphML, events, animations and text."""

from dataclasses import replace
from operator import itemgetter
from typing import Any

import orjson

from askac_core.experiments.export import moments
from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.runs import RunData
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.sweeps.write_up import bibtex, methods_paragraph
from askac_core.figures.captions import caption, described
from askac_core.figures.graphml import graphml_text
from askac_core.figures.names import observations
from askac_core.figures.placement import placed
from askac_core.figures.printing.animation import frame_steps, gif
from askac_core.figures.tables import columns_of, latex_escaped


def write_up(sweep: SweepData, form: str) -> dict[str, bytes]:
    """A sweep's methods paragraph with its BibTeX beside it, or the BibTeX alone."""
    references = bibtex(sweep).encode()
    if form == "bib":
        return {"": references}
    text = methods_paragraph(sweep).strip()
    return {"": f"{latex_escaped(text) if form == 'tex' else text}\n".encode(), ".bib": references}


def graphml(run: RunData, options: FigureOptions) -> bytes:
    (panel,) = moments.chosen(run, options)
    return graphml_text(placed(panel.snapshot), panel.world).encode()


def event_log(run: RunData, options: FigureOptions) -> bytes:
    """A line for each edge, ended episode and event, in order."""
    world, lines = run.world.as_seen(run.snapshot.state_keys), list[dict[str, Any]]()
    for kind, rows in (("edge", run.history.edges), ("episode", run.history.episodes)):
        columns = columns_of(rows)
        for end in "uv" if kind == "edge" else ():
            columns |= observations(world, rows[end], f"{end}_observation")
        cells = zip(*(column.tolist() for column in columns.values()), strict=True)
        lines += [{"kind": kind, **dict(zip(columns, row, strict=True))} for row in cells]
    for event in run.events:
        lines.append(
            {"kind": event.kind, "caption": caption(event, world, run.events), **dict(event)}
        )
    lines.sort(key=itemgetter("step"))
    return b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines)


def animation(run: RunData, options: FigureOptions) -> bytes:
    steps = frame_steps(run.history, run.snapshot.moment.step, options.frames)
    title = f"{described({'agent': run.params.agent})} in {run.world.name}"
    panels = [replace(panel, title=title) for panel in moments.at_steps(run, steps)]
    return gif(panels, options.width or "two")
