"""The four plotly figures. They are plain dicts: plotly's own classes take longer than the rest."""

from html import escape
from typing import Any

import numpy as np

from askac_core.experiments.metrics import COLUMNS, METRICS
from askac_core.experiments.statistics import Estimate, estimate
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures import palette
from askac_core.figures.captions import axis_label, described
from askac_core.figures.curves import suits_log_axis
from askac_core.figures.tables import with_interval
from askac_core.figures.words import counted, number, short_number
from askac_core.web.explore.view import View, value_label
from askac_core.web.plots import TEMPLATE

Figure = dict[str, Any]
_MOST_LINES = 10
_MOST_LABELLED_CELLS = 14, 12  # columns and rows
_MOST_TICKS = 16
_LAYOUT = {"showlegend": True, "legend": {"tracegroupgap": 0}}
_BAND_OPACITY = "2e"
_GREY = palette.COMMUNITY_COLOURS[palette.NO_COMMUNITY]


def heat_map(result: SweepData, view: View) -> Figure:
    """Two axes of the sweep against each other; if it has only agents, each seed is a row."""
    where, axes = view.but(view.along, view.across), list(result.axes)
    values, runs = result.values(view.metric, **where), result.run_numbers(**where)
    x_order, x_labels = _in_order(result, view.along)
    if view.across is None:
        values, runs = values.T[..., None], runs.T
        y_order, y_labels = np.arange(len(runs)), list(map(str, result.seeds))
    else:
        runs = runs[..., view.seed]
        if axes.index(view.along) < axes.index(view.across):
            values, runs = values.swapaxes(0, 1), runs.T
        y_order, y_labels = _in_order(result, view.across)
    ordered = np.ix_(y_order, x_order)
    mean, low, high, seeds = estimate(values[ordered])
    rows, columns = mean.shape
    notes = list(map(_note, *(part.ravel().tolist() for part in (mean, low, high, seeds))))
    cells: dict[str, Any] = {
        "type": "heatmap",
        "z": mean,
        "customdata": runs[ordered].tolist(),
        "x": x_labels,
        "y": y_labels,
        "hovertext": np.reshape(notes, mean.shape).tolist(),
        "hovertemplate": "%{x}, %{y}<br>%{hovertext}<extra></extra>",
        "hoverongaps": False,
        "colorscale": list(zip(np.linspace(0, 1, 7), palette.ramp("value", 7), strict=True)),
        "colorbar": {"thickness": 10, "outlinewidth": 0, "xpad": 6, "ypad": 0},
    }
    if suits_log_axis(mean):
        cells["z"] = np.log10(mean)
        ticks = np.linspace(np.nanmin(cells["z"]), np.nanmax(cells["z"]), 5)
        cells["colorbar"] |= {"tickvals": ticks, "ticktext": list(map(short_number, 10**ticks))}
    if columns <= _MOST_LABELLED_CELLS[0] and rows <= _MOST_LABELLED_CELLS[1]:
        words = [["" if np.isnan(cell) else short_number(cell) for cell in row] for row in mean]
        cells |= {"text": words, "texttemplate": "%{text}", "textfont": {"size": 11}}
        cells |= {"xgap": 2, "ygap": 2}
    x, y = _category_axis(view.along, columns), _category_axis(view.across or "seed", rows)
    return _figure([cells], x, y, revision=view.along)


def robustness(result: SweepData, view: View) -> Figure:
    """The metric against one parameter, like Fig. 17 of the paper."""
    values = result.axes[view.along]
    numeric = type(values[0]) in (int, float)
    order, labels = _in_order(result, view.along)
    x = sorted(values) if numeric else labels
    traces, means = [], []
    for label, stroke, line in _lines(result, view, robustness_lines(result, view)):
        where = view.but(view.along) | line
        found = estimate(result.values(view.metric, **where)[order])
        points: dict[str, Any] = {
            "mode": "lines+markers" if numeric else "markers",
            "marker": {"size": 6 if numeric else 9},
            "customdata": result.run_numbers(**where)[order, view.seed].tolist(),
            "hovertext": list(map(_note, *found)),
            "hovertemplate": "%{x}<br>%{hovertext}<extra>%{fullData.name}</extra>",
        }
        if numeric and len(x) > 1:
            traces.append(_band(x, found, label, stroke))
        else:
            reach = {"array": found.high - found.mean, "arrayminus": found.mean - found.low}
            points["error_y"] = {"symmetric": False, "thickness": 1.5, **reach}
        if view.along == "agent":
            points["marker"]["color"] = [palette.agent_stroke(agent).colour for agent in values]
            points |= {"showlegend": False, "name": ""}
            points["error_y"]["color"] = _GREY
        traces.append(_line(x, found.mean, label, stroke) | points)
        means.append(found.mean)
    x_axis = _axis(axis_label(view.along)) if numeric else _category_axis(view.along, len(x))
    y_axis = _axis(METRICS[view.metric], means)
    optimum = result.optimal_steps if view.metric == "final_steps" else None
    figure = _figure(traces, x_axis, y_axis, (view.metric, view.along), optimum)
    if not numeric:
        figure["layout"] |= {"scattermode": "group", "scattergap": 0.6}  # side by side
    return figure


def learning_curves(result: SweepData, view: View) -> Figure:
    traces, means = [], []
    for label, stroke, line in _lines(result, view, compared(result, view)):
        x, y = result.curve(view.column, view.by, **view.where | line)
        name = f"{label}, {counted(int(y.n.max(initial=0)), 'seed')}"
        hover = {"hovertemplate": "%{x:,.0f}: %{y:,.4~g}<extra>%{fullData.name}</extra>"}
        traces += [_band(x, y, name, stroke), _line(x, y.mean, name, stroke) | hover]
        means.append(y.mean)
    binned = len(result.plan.bin_ends) < result.plan.bin_ends[-1]
    episode = "Episode (past 500, means over several)" if binned else "Episode"
    x_axis = _axis(episode if view.by == "episode" else "Total steps, training included")
    y_axis = _axis(COLUMNS[view.column], np.concatenate(means))
    optimum = result.optimal_steps if view.column == "steps" else None
    return _figure(traces, x_axis, y_axis, (view.column, view.by), optimum)


def convergence(result: SweepData, view: View) -> Figure:
    """The share of seeds that have converged by each episode."""
    traces = []
    for label, stroke, line in _lines(result, view, compared(result, view)):
        curve = result.convergence(**view.where | line)
        x, shares = [*curve.episodes, result.plan.bin_ends[-1]], [*curve.share, curve.share[-1]]
        steps = _line(x, shares, f"{label}, {curve.converged[-1]} of {curve.seeds}", stroke)
        steps["line"]["shape"] = "hv"
        traces.append(steps | {"hovertemplate": "%{y} by episode %{x}<extra></extra>"})
    y_axis = _axis("Seeds converged") | {"tickformat": ".0%", "range": [-0.03, 1.03]}
    return _figure(
        traces, _axis("Episode") | {"rangemode": "tozero"}, y_axis, revision="convergence"
    )


CHARTS = {
    "heat-map": heat_map,
    "robustness": robustness,
    "curves": learning_curves,
    "convergence": convergence,
}


def compared(result: SweepData, view: View) -> str:
    """The axis whose values get a learning curve each."""
    return _first_with_choice(result, "agent", view.along)


def robustness_lines(result: SweepData, view: View) -> str:
    """The axis whose values get a robustness curve each."""
    return _first_with_choice(result, "agent", view.across, but=view.along)


def _first_with_choice(result: SweepData, *axes: str | None, but: str = "") -> str:
    return next((name for name in axes if name and name != but and len(result.axes[name]) > 1), "")


def _lines(result: SweepData, view: View, axis: str) -> list[tuple[str, palette.Stroke, Any]]:
    """A label, a stroke and a value for each line; of very many values, an even selection."""
    if not axis:
        agent = view.where["agent"]
        return [(escape(value_label("agent", agent)), palette.agent_stroke(agent), {})]
    values = result.axes[axis]
    count = min(len(values), _MOST_LINES)
    picked = [values[int(place)] for place in np.linspace(0, len(values) - 1, count).round()]
    return [
        (
            escape(described({axis: value})),
            palette.agent_stroke(value) if axis == "agent" else palette.stroke(place),
            {axis: value},
        )
        for place, value in enumerate(picked)
    ]


def _line(x: Any, y: Any, name: str, stroke: palette.Stroke) -> dict[str, Any]:
    line = {"color": stroke.colour, "dash": stroke.dash, "width": 1.6}
    return {"x": x, "y": y, "name": name, "legendgroup": name, "mode": "lines", "line": line}


def _band(x: Any, y: Estimate, name: str, stroke: palette.Stroke) -> dict[str, Any]:
    known = np.isfinite(y.low)
    x = np.asarray(x)[known]
    return {
        "x": np.append(x, x[::-1]),
        "y": np.append(y.low[known], y.high[known][::-1]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": stroke.colour + _BAND_OPACITY,
        "legendgroup": name,
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _note(mean: float, low: float, high: float, seeds: int) -> str:
    return f"{with_interval(mean, low, high)}, {counted(int(seeds), 'seed')}"


def _in_order(result: SweepData, axis: str) -> tuple[Any, list[str]]:
    """The places of an axis's values and their labels: numbers rising, names as they were given."""
    values = result.axes[axis]
    order = np.arange(len(values)) if isinstance(values[0], str) else np.argsort(values)
    return order, [escape(value_label(axis, values[place])) for place in order]


def _axis(title: str, values: Any = ()) -> dict[str, Any]:
    axis: dict[str, Any] = {"title": {"text": escape(title)}}
    if suits_log_axis(values):
        wide = np.nanmax(values) > 200 * np.nanmin(values)
        # "D2" marks 1, 2 and 5 in each decade.
        axis |= {"type": "log", "minorloglabels": "complete", "dtick": 1 if wide else "D2"}
    return axis


def _category_axis(name: str, count: int) -> dict[str, Any]:
    title = axis_label(name) if name != "agent" else ""
    return _axis(title) | {"type": "category", "showgrid": False, "dtick": -(-count // _MOST_TICKS)}


def _figure(
    traces: list[Any], x: Any, y: Any, revision: Any, optimum: float | None = None
) -> Figure:
    """A zoom outlasts new results, until `revision` changes."""
    layout = {"template": TEMPLATE, "xaxis": x, "yaxis": y, "uirevision": str(revision)}
    if optimum is not None:
        dashed = {"color": _GREY, "width": 1, "dash": "dash"}
        level = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": optimum, "y1": optimum}
        name = f"shortest path ({number(optimum)})"
        layout["shapes"] = [level | {"line": dashed, "name": name, "showlegend": True}]
    return {"data": traces, "layout": layout | _LAYOUT}
