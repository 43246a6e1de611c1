"""Line charts and heat maps on paper."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import QuadMesh
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from askac_core.figures import palette
from askac_core.figures.charts import HeatMap, Panel, Series
from askac_core.figures.curves import suits_log_axis, thinned
from askac_core.figures.layers import LEVELS
from askac_core.figures.printing.sheet import (
    COLOURS,
    SMALL,
    WIDTHS,
    Sheet,
    house_style,
    new_sheet,
    text_width,
    wrapped,
)
from askac_core.figures.words import number, short_number

_LINE_STYLES = {"solid": "-", "dash": "--", "dot": ":", "dashdot": "-."}
_MARKERS = "osD^vPX*"
_OPTIMUM: Any = {"color": COLOURS["muted"], "linewidth": 0.7, "linestyle": (0, (4, 2))}


@house_style()
def line_chart(panels: Sequence[Panel], width: str = "one", caption: str = "") -> Sheet:
    """Draw panels of lines.

    Panels go one above another in one column, and two or three abreast in two.
    """
    columns = 1 if width == "one" else _abreast(panels)
    rows = -(-len(panels) // columns)
    each = 1.45 if columns == 1 < rows else 2.7 if len(panels) == 1 and width == "two" else 1.95
    inches = WIDTHS[width] / columns - 0.6
    names = max(_upright_inches(p.categories, inches / (len(p.categories) or 1)) for p in panels)
    sheet = new_sheet(width, (each + names + 0.15 * any(panel.title for panel in panels)) * rows)
    legend: dict[str, Line2D] = {}
    labels = list(dict.fromkeys(series.label for panel in panels for series in panel.series))
    for place, panel in enumerate(panels):
        axes = sheet.add_subplot(rows, columns, place + 1)
        for series, x in zip(panel.series, panel.places, strict=True):
            legend[series.label] = _draw_series(axes, series, x, labels.index(series.label), panel)
        _frame(axes, panel, inches)
        if not place % columns or panel.y_label != panels[place - 1].y_label:
            axes.set_ylabel(wrapped(panel.y_label, each - 0.2))
        below = panels[place + columns :][:1]
        if below and below[0].x_label == panel.x_label:
            axes.set_xlabel("")
    if any(panel.optimum is not None for panel in panels):
        legend["shortest path"] = Line2D([], [], **_OPTIMUM)
    sheet.align_ylabels()
    sheet.add_legend({label: line for label, line in legend.items() if label})
    sheet.add_caption(caption)
    return sheet


def _abreast(panels: Sequence[Panel]) -> int:
    """Count the panels in a row. With two to four titles, each measure gets a row."""
    titles = len({panel.title for panel in panels})
    if 1 < titles <= 4:
        return titles
    return len(panels) if len(panels) < 4 else 2 + (len(panels) > 4)


def _draw_series(axes: Axes, series: Series, x: Any, place: int, panel: Panel) -> Line2D:
    colour, dash = series.stroke or palette.stroke(place)
    kept, apart = thinned(series.y, 4000), len(x) == 1 or bool(panel.categories)
    if series.raw is not None:
        peaks = thinned(series.raw, 4000)
        axes.plot(x[peaks], np.asarray(series.raw)[peaks], color=colour, alpha=0.25, linewidth=0.6)
    if series.low is not None and series.high is not None:
        low, high = (np.asarray(edge, float)[kept] for edge in (series.low, series.high))
        if apart:
            axes.vlines(x[kept], low, high, color=colour, linewidth=0.9)
        else:
            axes.fill_between(
                x[kept], low, high, color=colour, alpha=panel.band_opacity, linewidth=0
            )
    marker = _MARKERS[place % len(_MARKERS)] if panel.markers or apart else ""
    style: Any = {"linestyle": "" if panel.categories else _LINE_STYLES[dash], "marker": marker}
    y = np.asarray(series.y, float)[kept]
    return axes.plot(x[kept], y, color=colour, markersize=4 if panel.categories else 3, **style)[0]


def _frame(axes: Axes, panel: Panel, inches: float) -> None:
    if panel.optimum is not None:
        axes.axhline(panel.optimum, zorder=1, **_OPTIMUM)
    scales = {True: "log", False: "linear"}
    axes.set(xscale=scales[panel.log_x], yscale=scales[panel.has_log_y])
    axes.margins(x=0.04 if panel.markers else 0.01)
    if limits := panel.y_limits:
        axes.set_ylim(limits)
    axes.set(xlabel=wrapped(panel.x_label, inches), title=wrapped(panel.title, inches))
    axes.grid(axis="y")
    label_numbers(axes.yaxis, 5)
    if names := panel.categories:
        upright = _upright_inches(names, inches / len(names)) > 0
        axes.set_xticks(range(len(names)), names, rotation=90 * upright)
        axes.set_xlim(-0.5, len(names) - 0.5)
    else:
        whole = all(x.dtype.kind == "i" for x in panel.places)
        label_numbers(axes.xaxis, int(inches * 2) + 1, whole)


def label_numbers(axis: Axis, most: int, whole: bool = False) -> None:
    """Ticks in plain figures, such as 0.05, 200 and 1.5M, on a linear or a logarithmic axis."""
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high / low) if axis.get_scale() == "log" else 0
    if decades > 0.7:
        within = (1,) if decades > most / 2 else (1, 3) if decades > most / 3 else (1, 2, 5)
        axis.set_major_locator(LogLocator(subs=within, numticks=most + 3))
    else:
        axis.set_major_locator(
            MaxNLocator(most, steps=[1, 2, 2.5, 5, 10], integer=whole, min_n_ticks=2 - whole)
        )
    axis.set_minor_locator(NullLocator())
    worded = short_number if max(-low, high) >= 1e5 else lambda value: number(value, 5)
    axis.set_major_formatter(FuncFormatter(lambda value, _: worded(round(value, 12))))


@house_style()
def heat_map(chart: HeatMap, width: str = "one", caption: str = "") -> Sheet:
    """Draw a panel for each grid. A cell with no value is left grey."""
    columns = 1 if width == "one" else min(len(chart.grids), 2)
    rows = -(-len(chart.grids) // columns)
    tall = float(np.clip(0.24 * len(chart.ys), 0.5, 2.6))
    margin = max(0.55, 0.25 + text_width(max(chart.ys, key=len), SMALL))
    across = max((WIDTHS[width] - 0.55) / columns - margin, 0.5)
    cell = across / len(chart.xs), tall / len(chart.ys)
    sheet = new_sheet(width, rows * (tall + 0.65 + _upright_inches(chart.xs, cell[0])))
    known = chart.known
    norm = (LogNorm if suits_log_axis(known) else Normalize)(known.min(), known.max())
    for place, grid in enumerate(chart.grids):
        axes = sheet.add_subplot(rows, columns, place + 1)
        mesh = draw_matrix(axes, grid.mean, chart.xs, chart.ys, cell, norm)
        axes.set(xlabel=chart.x_label, ylabel=wrapped(chart.y_label, tall + 0.5))
        axes.set_title(wrapped(grid.title, across))
    bar = sheet.add_colour_bar(mesh, aspect=rows * tall / 0.09)
    bar.set_label(wrapped(chart.label, rows * (tall + 0.5)))
    label_numbers(bar.ax.yaxis, 2 + int(2 * rows * tall))
    sheet.add_caption(caption)
    return sheet


def draw_matrix(
    axes: Axes,
    values: Any,
    columns: list[str],
    rows: list[str],
    cell: tuple[float, float],
    norm: Normalize,
    ramp: str = "value",
    word: Callable[[float], str] = short_number,
) -> QuadMesh:
    """Coloured cells, with their numbers if those fit. `cell` is the size of one in inches."""
    missing = COLOURS["floor" if ramp == "probability" else "no_value"]
    colours = ListedColormap(palette.ramp(ramp, LEVELS), bad=missing)
    edges = (np.arange(len(names) + 1) - 0.5 for names in (columns, rows))
    mesh = axes.pcolormesh(*edges, values, cmap=colours, norm=norm, edgecolor=COLOURS["paper"])
    mesh.set_linewidth(min(0.6, 8 * min(cell)))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)

    upright = _upright_inches(columns, cell[0]) > 0
    every_x, every_y = (math.ceil(0.11 / inches) for inches in cell)
    axes.set_xticks(range(0, len(columns), every_x), columns[::every_x], rotation=90 * upright)
    axes.set_yticks(range(0, len(rows), every_y), rows[::every_y])

    size = SMALL - 0.5
    places = np.argwhere(np.isfinite(values)).tolist()
    words = [word(values[row, column]) for row, column in places]
    if cell[1] > 0.11 and text_width(max(words, key=len, default=""), size) < cell[0]:
        for (row, column), text in zip(places, words, strict=True):
            light = np.dot(colours(norm(values[row, column]))[:3], (0.3, 0.59, 0.11)) > 0.52
            ink = COLOURS["ink" if light else "paper"]
            axes.text(column, row, text, size=size, color=ink, ha="center", va="center_baseline")
    return mesh


def _upright_inches(words: list[str], room: float) -> float:
    """The height of labels that must be turned to fit; 0 if they need not."""
    longest = text_width(max(words, key=len, default=""), SMALL)
    return longest if longest + 0.03 > room else 0
