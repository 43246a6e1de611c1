"""The learning curves of sessions that are seen side by side, in one row."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import orjson

from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.export.run_charts import RunSoFar, curve_panels, window_of
from askac_core.experiments.metrics import CURVES
from askac_core.service.view import SessionView
from askac_core.web.plots import GUIDE, small_curves

_ALL_CURVES = FigureOptions.checked("curves", {"columns": CURVES})


def side_by_side_curves(views: Sequence[SessionView], episode: int) -> dict[str, Any]:
    """A plotly figure of the whole runs, with a line at the episode on show. Ready for JSON."""
    runs = [
        RunSoFar(view.name, view.recipe, view.history.episodes, view.history.events)
        for view in views
    ]
    first, *others = curve_panels(runs, _ALL_CURVES)
    if (window := window_of(runs, _ALL_CURVES)) > 1:
        first = replace(first, title=f"mean of {window:,} episodes")
    figure = small_curves([first, *others], len(CURVES), max(view.episodes for view in views) + 1)
    now = {"type": "line", "line": GUIDE, "x0": episode, "x1": episode, "y0": 0, "y1": 1}
    axes = dict.fromkeys(trace["xaxis"] for trace in figure["data"])
    figure["layout"]["shapes"] += [now | {"xref": axis, "yref": "paper"} for axis in axes]
    return orjson.loads(orjson.dumps(figure, option=orjson.OPT_SERIALIZE_NUMPY))
