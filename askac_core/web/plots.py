"""Charts as plotly figures. They are plain dicts: plotly's own classes take longer than the rest.

Text and grid lines take the theme's colours in assets/dash.css.
"""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
from dash import dcc

from askac_core.figures import palette
from askac_core.figures.charts import HeatMap, Panel, Series
from askac_core.figures.curves import suits_log_axis, thinned
from askac_core.figures.tables import with_interval
from askac_core.figures.words import counted, number, short_number

Figure = dict[str, Any]

GUIDE = {"color": "#8791a5", "width": 1}  # a line that is not data
_AXIS = {"automargin": True, "zeroline": False, "ticks": "", "title": {"standoff": 6}}
_TEMPLATE: dict[str, Any] = {
    "layout": {
        "font": {"family": "Inter, system-ui, sans-serif", "size": 11},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "tracegroupgap": 0},
        "hoverlabel": {"bgcolor": "#1c2230", "bordercolor": "#1c2230", "font": {"color": "#fff"}},
    }
}
_CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "showTips": False}
MOST_ABREAST = 4  # panels
_MOST_POINTS, _MOST_TICKS = 800, 16
_MOST_LABELLED_CELLS = 14, 12  # columns and rows


def plot(id: Any, **props: Any) -> dcc.Graph:
    """An empty graph that fills its parent, unless `style` gives it a height."""
    hidden = {"visible": False}
    blank = {"layout": {"template": _TEMPLATE, "xaxis": hidden, "yaxis": hidden}}
    return dcc.Graph(id=id, figure=blank, config=_CONFIG, responsive=True, **props)


def line_figure(panels: Sequence[Panel], abreast: int = MOST_ABREAST) -> Figure:
    """Panels of one measure, with a legend. A zoom outlasts new data under the same labels."""
    traces, in_legend = [], set[str]()
    layout = _grid([panel.title for panel in panels], abreast)
    for place, panel in enumerate(panels):
        on = _axes_of(place)
        for series, x in zip(panel.series, panel.places, strict=True):
            lines = _traces(series, x, panel)
            lines[-1]["showlegend"] = bool(series.label) and series.label not in in_legend
            traces += [{"showlegend": False, **trace, **on} for trace in lines]
            in_legend.add(series.label)
        if panel.optimum is not None:
            level = {"x0": 0, "x1": 1, "y0": panel.optimum, "y1": panel.optimum}
            name = "shortest path" + (f" ({number(panel.optimum)})" if len(panels) == 1 else "")
            layout["shapes"].append(
                {"type": "line", "xref": f"{on['xaxis']} domain", "yref": on["yaxis"], **level}
                | {"line": GUIDE | {"dash": "dash"}, "name": name}
                | {"showlegend": not layout["shapes"]}
            )
        layout[_name("xaxis", place)] = _x_axis(panel)
        layout[_name("yaxis", place)] = _y_axis(panel, titled=not place % abreast)
    layout |= {"showlegend": True, "uirevision": f"{panels[0].x_label} {panels[0].y_label}"}
    if layout["annotations"]:
        layout["legend"] = {"yref": "container", "y": 0, "yanchor": "bottom"}  # clear of the titles
    return {"data": traces, "layout": layout}


def small_curves(panels: Sequence[Panel], abreast: int, last_episode: int) -> Figure:
    """Learning curves with no more than a title each, over all the episodes that are planned."""
    figure = line_figure(panels, abreast)
    layout = figure["layout"]
    titles = [f"<b>{escape(panel.y_label)}</b>  {escape(panel.title)}" for panel in panels]
    layout |= {"showlegend": False, "hovermode": "x", "font": {"size": 10}}
    layout["margin"] = {"l": 38, "r": 12, "t": 22, "b": 20}
    layout["annotations"] = [
        _title(text, place) | {"xshift": -28} for place, text in enumerate(titles)
    ]
    for place, panel in enumerate(panels):
        plain = {"title": None, "fixedrange": True, "automargin": False, "nticks": 4, "dtick": None}
        span = [0, float(np.log10(last_episode)) if panel.log_x else last_episode]
        layout[_name("xaxis", place)] |= plain | {"range": span, "showgrid": False}
        y_axis = layout[_name("yaxis", place)]
        y_axis |= plain | {"ticklabelstandoff": 3}
        y_axis |= {"dtick": 1} if panel.has_log_y else {"rangemode": "tozero"}
        y_axis["visible"] = any(np.size(series.y) for series in panel.series)
    return figure


def heat_map_figure(chart: HeatMap) -> Figure:
    layout = _grid([grid.title for grid in chart.grids], MOST_ABREAST)
    colours: dict[str, Any] = {
        "colorscale": list(zip(np.linspace(0, 1, 7), palette.ramp("value", 7), strict=True)),
        "colorbar": {"thickness": 10, "outlinewidth": 0, "xpad": 6, "ypad": 0},
    }
    if is_log := suits_log_axis(chart.known):
        ticks = np.geomspace(chart.known.min(), chart.known.max(), 5)
        words = list(map(short_number, ticks))
        colours["colorbar"] |= {"tickvals": np.log10(ticks), "ticktext": words}
    abreast = min(len(chart.grids), MOST_ABREAST)
    fit = np.less_equal((len(chart.xs) * abreast, len(chart.ys)), _MOST_LABELLED_CELLS).all()
    traces = []
    for place, grid in enumerate(chart.grids):
        notes = _notes(*(part.ravel() for part in (grid.mean, grid.low, grid.high, grid.seeds)))
        cells: dict[str, Any] = {
            "type": "heatmap",
            "x": list(map(escape, chart.xs)),
            "y": list(map(escape, chart.ys)),
            "z": np.log10(grid.mean) if is_log else grid.mean,
            "coloraxis": "coloraxis",
            "customdata": grid.runs.tolist(),
            "hovertext": np.reshape(notes, grid.mean.shape).tolist(),
            "hovertemplate": "%{x}, %{y}<br>%{hovertext}<extra></extra>",
            "hoverongaps": False,
        }
        if fit:
            text = [["" if np.isnan(at) else short_number(at) for at in row] for row in grid.mean]
            cells |= {"text": text, "texttemplate": "%{text}", "textfont": {"size": 11}}
            cells |= {"xgap": 2, "ygap": 2}
        traces.append(cells | _axes_of(place))
        layout[_name("xaxis", place)] = _category_axis(chart.x_label, chart.xs)
        y_axis = _category_axis(chart.y_label, chart.ys)
        layout[_name("yaxis", place)] = y_axis | {"visible": not place % abreast}
    return {"data": traces, "layout": layout | {"coloraxis": colours, "uirevision": chart.x_label}}


def _grid(titles: list[str], abreast: int) -> dict[str, Any]:
    """A layout with a cell for each title."""
    columns = min(len(titles), abreast)
    rows = -(-len(titles) // columns)
    shape = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.2, "ygap": 0.36}
    annotations = [_title(escape(title), place) for place, title in enumerate(titles) if title]
    layout = {"template": _TEMPLATE, "grid": shape, "shapes": [], "annotations": annotations}
    return layout | ({"margin": {"t": 22}} if annotations else {})


def _title(html: str, place: int) -> dict[str, Any]:
    at = {"xref": f"{_name('x', place)} domain", "yref": f"{_name('y', place)} domain"}
    return {
        "text": html,
        "showarrow": False,
        "x": 0,
        "y": 1,
        **at,
        "xanchor": "left",
        "yanchor": "bottom",
    }


def _name(axis: str, place: int) -> str:
    return f"{axis}{place + 1}" if place else axis


def _axes_of(place: int) -> dict[str, str]:
    return {"xaxis": _name("x", place), "yaxis": _name("y", place)}


def _traces(series: Series, x: Any, panel: Panel) -> list[dict[str, Any]]:
    """The plotly traces of a series: its raw values and its band, then its line."""
    colour, dash = series.stroke or palette.stroke(0)
    name, y = escape(series.label), np.asarray(series.y, float)
    if name and series.seeds is not None and not panel.title:
        name += f", {counted(int(np.max(series.seeds, initial=0)), 'seed')}"
    line = _points(x, y) | {"mode": "lines", "line": {"color": colour, "dash": dash, "width": 1.6}}
    line |= {"name": name, "hovertemplate": "%{x:,.0f}: %{y:,.4~g}<extra>%{fullData.name}</extra>"}
    behind = []
    if series.raw is not None:
        faint = {"mode": "lines", "line": {"color": colour, "width": 1}, "opacity": 0.25}
        behind.append(_points(x, np.asarray(series.raw)) | faint)
    if series.low is not None:
        low, high = np.asarray(series.low, float), np.asarray(series.high, float)
        if panel.has_log_y and (limits := panel.y_limits):
            low = np.maximum(low, limits[0] / 2)  # 0 has no place on a log axis
        if panel.categories or len(x) == 1:
            reach = {"array": high - y, "arrayminus": y - low, "color": colour}
            line["error_y"] = {"symmetric": False, "thickness": 1.5, **reach}
        else:
            known = np.isfinite(low)
            outline = {
                "x": np.r_[x[known], x[known][::-1]],
                "y": np.r_[low[known], high[known][::-1]],
            }
            fill = {
                "mode": "none",
                "fill": "toself",
                "fillcolor": f"{colour}{round(255 * panel.band_opacity):02x}",
            }
            behind.append(outline | fill)
    if panel.markers and series.runs is not None:
        places = series.x if panel.categories else map(number, x)
        notes = _notes(y, series.low, series.high, series.seeds)
        line |= {
            "x": x,
            "y": y,
            "mode": "markers" if panel.categories else "lines+markers",
            "marker": {"size": 9 if panel.categories else 6, "color": colour},
            "customdata": np.asarray(series.runs).tolist(),
            "hovertext": [
                f"{escape(at)}<br>{note}" for at, note in zip(places, notes, strict=True)
            ],
            "hovertemplate": "%{hovertext}<extra>%{fullData.name}</extra>",
        }
    traces = [*(trace | {"hoverinfo": "skip"} for trace in behind), line]
    return [trace | {"legendgroup": series.label} for trace in traces]


def _points(x: Any, y: Any) -> dict[str, Any]:
    kept = thinned(y, _MOST_POINTS)
    return {"x": x[kept].astype(np.float32), "y": y[kept].astype(np.float32)}


def _notes(*estimates: Any) -> list[str]:
    """Word the hover text of each mean, from the means, their intervals and their seeds."""
    parts = (np.asarray(part).tolist() for part in estimates)
    return [
        f"{with_interval(*found)}, {counted(n, 'seed')}" for *found, n in zip(*parts, strict=True)
    ]


def _x_axis(panel: Panel) -> dict[str, Any]:
    axis: dict[str, Any] = {"title": {"text": escape(panel.x_label)}}
    if names := panel.categories:
        ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(escape, names))}
        return axis | ticks | {"range": [-0.5, len(names) - 0.5], "showgrid": False}
    if panel.log_x:
        return axis | _log_axis(panel.places)
    is_few = all(x.dtype.kind == "i" and x.max(initial=0) < _MOST_TICKS / 2 for x in panel.places)
    return axis | ({"dtick": 1} if is_few else {})


def _y_axis(panel: Panel, titled: bool) -> dict[str, Any]:
    values = [series.y for series in panel.series]
    axis: dict[str, Any] = {"title": {"text": escape(panel.y_label) if titled else ""}}
    if limits := panel.y_limits:
        axis["range"] = (np.log10(limits) if panel.has_log_y else np.array(limits)).tolist()
    if panel.has_log_y:
        return axis | _log_axis(values)
    is_large = np.nanmax(np.abs(np.concatenate(values)), initial=0) >= 1000
    return axis | {"tickformat": "~s" if is_large else "~g"}


def _log_axis(arrays: Sequence[Any]) -> dict[str, Any]:
    values = np.concatenate(arrays).astype(float)
    least, most = np.nanmin(values, initial=np.inf), np.nanmax(values, initial=0)
    # "D2" marks 1, 2 and 5 in each decade.
    ticks = {
        "dtick": "D2" if 0 < most < 60 * least else 1,
        "tickformat": "~s" if least >= 1 else "~g",
    }
    return {"type": "log", "minorloglabels": "complete", **ticks}


def _category_axis(title: str, names: list[str]) -> dict[str, Any]:
    ticks = {"type": "category", "showgrid": False, "dtick": -(-len(names) // _MOST_TICKS)}
    return {"title": {"text": escape(title)}, **ticks}
