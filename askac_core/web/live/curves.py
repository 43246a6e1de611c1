"""The four learning curves, as one plotly figure."""

from typing import Any

import numpy as np

from askac_core.experiments.metrics import COLUMNS, CURVES
from askac_core.figures.curves import smoothed, smoothing_window, suits_log_axis, thinned
from askac_core.figures.palette import agent_stroke
from askac_core.figures.words import number
from askac_core.web.live.context import FrameContext
from askac_core.web.plots import GUIDE, TEMPLATE

_MOST_POINTS = 400
_LONG_RUN = 1000  # episodes; beyond it, all the learning would crowd the left edge of an even axis
_SETTLED = 40  # episodes
_ACROSS, _UP = ([0, 0.44], [0.56, 1]), ([0.605, 1], [0, 0.395])


def curves_part(context: FrameContext) -> dict[str, Any]:
    episodes, optimum = context.past.episodes, context.world.optimal_steps
    colour = agent_stroke(context.params.agent).colour
    planned = context.session.episodes
    episode_axis: dict[str, Any] = {"range": [0, planned]}
    if planned > _LONG_RUN:
        episode_axis = {
            "type": "log",
            "range": [0, np.log10(planned)],
            "dtick": 1,
            "tickformat": "~s",
        }
    window = smoothing_window(min(len(episodes), _LONG_RUN))
    traces = []
    layout: dict[str, Any] = {
        "template": TEMPLATE,
        "showlegend": False,
        "margin": {"l": 36, "r": 12, "t": 24, "b": 20},
        "font": {"size": 10},
        "hovermode": "x",
        "annotations": [],
    }
    for place, column in enumerate(CURVES):
        values, axis = episodes[column], str(place + 1) if place else ""
        across, up = _ACROSS[place % 2], _UP[place // 2]
        on = {"xaxis": f"x{axis}", "yaxis": f"y{axis}", "mode": "lines", "name": ""}
        if window > 1:
            faint = {"line": {"color": colour, "width": 1}, "opacity": 0.25, "hoverinfo": "skip"}
            traces.append(on | _points(values) | faint)
        line = {"line": {"color": colour, "width": 1.6}, "hovertemplate": "%{y:,.1f}"}
        traces.append(on | _points(smoothed(values, window)) | line)
        title = f"<b>{COLUMNS[column]}</b>" + (f"  {number(values[-1])}" if len(values) else "")
        if column == "steps" and optimum:
            dashes = {"line": GUIDE | {"dash": "dot"}, "hoverinfo": "skip"}
            traces.append(on | {"x": [1, planned], "y": [optimum] * 2} | dashes)
            title += f" · optimum {number(optimum)}"
        fixed = {"fixedrange": True, "automargin": False, "nticks": 4}
        layout[f"xaxis{axis}"] = fixed | {
            "domain": across,
            "anchor": f"y{axis}",
            **episode_axis,
            "showgrid": False,
        }
        layout[f"yaxis{axis}"] = fixed | {"domain": up, "anchor": f"x{axis}"} | _scale(values)
        layout["annotations"].append(
            {
                "text": title,
                "x": across[0],
                "y": up[1],
                "xshift": -28,
                "yshift": 3,
                "showarrow": False,
            }
            | {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        )
    return {"data": traces, "layout": layout}


def _points(values: Any) -> dict[str, Any]:
    kept = thinned(values, _MOST_POINTS)
    if len(kept) < len(values):  # a logarithmic axis spreads the first episodes out
        kept = np.union1d(kept, np.geomspace(1, len(values), _MOST_POINTS // 2).astype(int) - 1)
    return {"x": (kept + 1).astype(np.int32), "y": values[kept].astype(np.float32)}


def _scale(values: Any) -> dict[str, Any]:
    if suits_log_axis(values):
        return {"type": "log", "dtick": 1, "tickformat": "~s"}
    large = len(values) and np.abs(values).max() >= 100
    scale: dict[str, Any] = {"rangemode": "tozero", "tickformat": "~s" if large else "~g"}
    if not len(values):
        return scale | {"showticklabels": False, "showgrid": False}
    # The first episodes can lose so much that every later reward would look the same.
    low, high = np.quantile(values[len(values) // 2 :], 0.05), values.max()
    margin = max(high - low, 0.1 * abs(high))
    if len(values) >= _SETTLED and values.min() < low - 30 * margin:
        scale["range"] = [low - 2 * margin, high + 0.2 * margin]
    return scale
