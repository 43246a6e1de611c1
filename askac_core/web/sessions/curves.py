"""The learning curves of sessions that are seen side by side, in one row."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from askac_core.experiments.metrics import COLUMNS, CURVES
from askac_core.figures.curves import smoothed, smoothing_window, suits_log_axis, thinned
from askac_core.figures.palette import stroke
from askac_core.service.view import SessionView
from askac_core.web.plots import GUIDE, TEMPLATE

_MOST_POINTS = 300
_GAP = 0.045


def side_by_side_curves(views: Sequence[SessionView], episode: int) -> dict[str, Any]:
    """All that is known of each, smoothed alike, with a line at the episode on show."""
    planned = max(view.episodes for view in views)
    window = smoothing_window(max(len(view.history.episodes) for view in views))
    traces, shapes, titles, axes = [], [], [], {}
    for place, column in enumerate(CURVES):
        number = str(place + 1) if place else ""
        x, y, left = f"x{number}", f"y{number}", place / len(CURVES) * (1 + _GAP)
        curves = [smoothed(view.history.episodes[column], window) for view in views]
        for order, (view, curve) in enumerate(zip(views, curves, strict=True)):
            kept = thinned(curve, _MOST_POINTS)
            traces.append(
                {"x": (kept + 1).tolist(), "y": curve[kept].round(2).tolist()}
                | {"xaxis": x, "yaxis": y, "mode": "lines", "name": escape(view.name)}
                | {"line": {"color": stroke(order).colour, "width": 1.6}}
            )
        right = left + (1 + _GAP) / len(CURVES) - _GAP
        plain = {"fixedrange": True, "automargin": False, "nticks": 4}
        log = {"type": "log", "dtick": 1} if suits_log_axis(np.concatenate(curves)) else {}
        span = {"domain": [left, min(1, right)], "range": [0, planned + 1], "showgrid": False}
        axes[f"xaxis{number}"] = plain | span | {"anchor": y}
        axes[f"yaxis{number}"] = plain | log | {"anchor": x, "tickformat": "~s"}
        line = {"type": "line", "line": GUIDE, "xref": x, "yref": "paper"}
        shapes.append(line | {"x0": episode, "x1": episode, "y0": 0, "y1": 1})
        mean = f" · mean of {window:,} episodes" if window > 1 and not place else ""
        titles.append(
            {"text": f"<b>{COLUMNS[column]}</b>{mean}", "showarrow": False, "x": left, "y": 1}
            | {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        )
    layout = {
        "template": TEMPLATE,
        "showlegend": False,
        "hovermode": "x",
        "font": {"size": 10},
        "margin": {"l": 44, "r": 14, "t": 22, "b": 20},
    }
    return {"data": traces, "layout": layout | axes | {"shapes": shapes, "annotations": titles}}
