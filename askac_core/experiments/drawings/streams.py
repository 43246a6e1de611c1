"""Exports that are neither figures nor tables: GraphML, the event log and the animation."""

from dataclasses import replace
from operator import itemgetter
from typing import Any

import orjson

from askac_core.experiments.drawings import moments
from askac_core.experiments.drawings.request import Options
from askac_core.experiments.runs import RunData
from askac_core.figures.captions import caption, described
from askac_core.figures.graphml import graphml_text
from askac_core.figures.placement import placed
from askac_core.figures.printing.animation import gif, telling_steps


def graphml(run: RunData, options: Options) -> bytes:
    snapshot = placed(moments.chosen(run, options).snapshot)
    return graphml_text(snapshot, run.world.name).encode()


def event_log(run: RunData, options: Options) -> bytes:
    """A line for each edge, ended episode and event, in order."""
    lines: list[dict[str, Any]] = []
    for kind, rows in (("edge", run.history.edges), ("episode", run.history.episodes)):
        names = rows.dtype.names or ()
        lines += [{"kind": kind, **dict(zip(names, row, strict=True))} for row in rows.tolist()]
    for event in run.events:
        lines.append(
            {"kind": event.kind, "caption": caption(event, run.world, run.events), **dict(event)}
        )
    lines.sort(key=itemgetter("step"))
    return b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines)


def animation(run: RunData, options: Options) -> bytes:
    steps = telling_steps(run.history, run.snapshot.moment.step, options.frames)
    title = f"{described({'agent': run.params.agent})} in {run.world.name}"
    panels = [replace(panel, title=title) for panel in moments.at_steps(run, steps)]
    return gif(panels, options.width or "two")
