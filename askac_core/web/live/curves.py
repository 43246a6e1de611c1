"""The four learning curves, as one plotly figure."""

from dataclasses import replace
from typing import Any

from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.export.run_charts import RunSoFar, curve_panels
from askac_core.experiments.metrics import CURVES
from askac_core.figures.palette import Stroke
from askac_core.figures.words import number
from askac_core.web.live.context import FrameContext
from askac_core.web.plots import small_curves

_ALL_CURVES = FigureOptions.checked("curves", {"columns": CURVES})


def curves_part(context: FrameContext) -> dict[str, Any]:
    """The curves so far, each titled with its value in the last episode of the present task."""
    episodes, task, panels = context.past.episodes, context.later_task, []
    has_ended_one = len(episodes) and not (task and episodes["step"][-1] <= task.step)
    run = RunSoFar("", context.session.recipe, episodes, context.past.events)
    for column, panel in zip(CURVES, curve_panels([run], _ALL_CURVES), strict=True):
        words = [number(episodes[column][-1])] if has_ended_one else []
        # A short episode that fell into a trap must not pass for a good one.
        if (
            column == "steps"
            and words
            and context.world.knows_success
            and not episodes["success"][-1]
        ):
            words[0] += ", failed"
        if column == "steps" and (optimum := context.world.optimal_steps):
            words.append(f"optimum {number(optimum)}")
        # Dashes tell agents apart, and here there is just one.
        solid = [replace(s, stroke=s.stroke and Stroke(s.stroke.colour)) for s in panel.series]
        panels.append(replace(panel, title=" · ".join(words), series=solid))
    return small_curves(panels, 2, context.session.episodes)
