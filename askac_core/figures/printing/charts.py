"""Line charts with bands, and heat maps: plain arrays in, a figure out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import QuadMesh
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from askac_core.figures import palette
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
from askac_core.figures.words import number, short_number, word

_LINE_STYLES = {"solid": "-", "dash": "--", "dot": ":", "dashdot": "-."}
_MARKERS = "osD^vPX*"
_OPTIMUM: Any = {"color": COLOURS["muted"], "linewidth": 0.7, "linestyle": (0, (4, 2))}


@dataclass(frozen=True)
class Series:
    """A line. Those with one label, in any panel, look alike and share a place in the legend."""

    label: str
    x: ArrayLike  # numbers, or names
    y: ArrayLike
    low: ArrayLike | None = None  # its band
    high: ArrayLike | None = None
    stroke: palette.Stroke | None = None


@dataclass(frozen=True)
class Panel:
    x_label: str
    y_label: str
    series: Sequence[Series]
    title: str = ""
    optimum: float | None = None  # a dashed level, named "shortest path"
    log_x: bool = False
    log_y: bool | None = None  # by default, if the values span a wide range
    markers: bool = False


@house_style()
def line_chart(panels: Sequence[Panel], width: str = "one", caption: str = "") -> Sheet:
    """Panels go one above another in one column, and two or three abreast in two."""
    columns = 1 if width == "one" else len(panels) if len(panels) < 4 else 2 + (len(panels) > 4)
    rows = -(-len(panels) // columns)
    each = 1.45 if columns == 1 < rows else 2.7 if len(panels) == 1 and width == "two" else 1.95
    sheet = new_sheet(width, each * rows)
    legend: dict[str, Line2D] = {}
    labels = list(dict.fromkeys(series.label for panel in panels for series in panel.series))
    for place, panel in enumerate(panels):
        axes = sheet.add_subplot(rows, columns, place + 1)
        for series in panel.series:
            legend[series.label] = _draw_series(axes, series, labels.index(series.label), panel)
        _frame(axes, panel, WIDTHS[width] / columns - 0.6)
        axes.set_ylabel(wrapped(panel.y_label, each - 0.2))
        below = panels[place + columns :][:1]
        if below and below[0].x_label == panel.x_label:
            axes.set_xlabel("")
    if any(panel.optimum is not None for panel in panels):
        legend["shortest path"] = Line2D([], [], **_OPTIMUM)
    sheet.align_ylabels()
    sheet.add_legend([(line, label) for label, line in legend.items() if label])
    sheet.add_caption(caption)
    return sheet


def _draw_series(axes: Axes, series: Series, place: int, panel: Panel) -> Line2D:
    colour, dash = series.stroke or palette.stroke(place)
    kept = thinned(series.y, 4000)
    x, y = np.asarray(series.x)[kept], np.asarray(series.y, float)[kept]
    if series.low is not None and series.high is not None:
        low, high = (np.asarray(edge, float)[kept] for edge in (series.low, series.high))
        if len(x) == 1:
            axes.vlines(x, low, high, color=colour, linewidth=0.8)
        axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
    marker = _MARKERS[place % len(_MARKERS)] if panel.markers or len(x) == 1 else ""
    style = _LINE_STYLES[dash]
    return axes.plot(x, y, color=colour, linestyle=style, marker=marker, markersize=3)[0]


def _frame(axes: Axes, panel: Panel, inches: float) -> None:
    if panel.optimum is not None:
        axes.axhline(panel.optimum, zorder=1, **_OPTIMUM)
    values = np.concatenate([[], *(np.ravel(series.y) for series in panel.series)])
    log_y = suits_log_axis(values) if panel.log_y is None else panel.log_y
    axes.set(xscale="log" if panel.log_x else "linear", yscale="log" if log_y else "linear")
    axes.margins(x=0.04 if panel.markers else 0.01)
    axes.set(xlabel=wrapped(panel.x_label, inches), title=wrapped(panel.title, inches))
    axes.grid(axis="y")
    label_numbers(axes.yaxis, 5)
    kinds = {np.asarray(series.x).dtype.kind for series in panel.series}
    if "U" in kinds:
        names = list(dict.fromkeys(np.concatenate([series.x for series in panel.series])))
        axes.set_xticks(names, [wrapped(name, inches / len(names), SMALL) for name in names])
    else:
        label_numbers(axes.xaxis, int(inches * 2) + 1, whole=kinds == {"i"})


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
def heat_map(
    grids: Mapping[str, ArrayLike],
    x: tuple[str, Sequence[Any]],
    y: tuple[str, Sequence[Any]],
    label: str,
    width: str = "one",
    caption: str = "",
) -> Sheet:
    """A panel for each title, on one scale. `x` and `y` are a name and its values.

    A grid has a row for each y and a column for each x; NaN is left grey.
    """
    (x_label, xs), (y_label, ys) = x, y
    columns = 1 if width == "one" else min(len(grids), 2)
    rows = -(-len(grids) // columns)
    tall = float(np.clip(0.24 * len(ys), 0.5, 2.6))
    cell = (WIDTHS[width] - 0.55 - 0.55 * columns) / columns / len(xs), tall / len(ys)
    x_words, y_words = list(map(word, xs)), list(map(word, ys))
    sheet = new_sheet(width, rows * (tall + 0.65 + _upright_inches(x_words, cell[0])))
    values = np.array(list(grids.values()), float)
    known = values[np.isfinite(values)] if np.isfinite(values).any() else np.array([0, 1])
    norm = (LogNorm if suits_log_axis(known) else Normalize)(known.min(), known.max())
    for place, (title, grid) in enumerate(zip(grids, values, strict=True)):
        axes = sheet.add_subplot(rows, columns, place + 1)
        mesh = draw_matrix(axes, grid, x_words, y_words, cell, norm)
        axes.set(xlabel=x_label, ylabel=wrapped(y_label, tall + 0.5))
        axes.set_title(wrapped(title, cell[0] * len(xs)))
    bar = sheet.colorbar(mesh, ax=sheet.axes, aspect=rows * tall / 0.09, pad=0.02)
    bar.set_label(wrapped(label, rows * (tall + 0.5)))
    bar.outline.set_visible(False)
    bar.solids.set(rasterized=False, edgecolor="face")  # type: ignore[union-attr]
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
    words = [_cell_word(values[row, column]) for row, column in places]
    if cell[1] > 0.11 and text_width(max(words, key=len, default=""), size) < cell[0]:
        for (row, column), text in zip(places, words, strict=True):
            light = np.dot(colours(norm(values[row, column]))[:3], (0.3, 0.59, 0.11)) > 0.52
            ink = COLOURS["ink" if light else "paper"]
            axes.text(column, row, text, size=size, color=ink, ha="center", va="center_baseline")
    return mesh


def _upright_inches(words: list[str], room: float) -> float:
    """The height of labels that must be turned to fit; 0 if they need not."""
    longest = text_width(max(words, key=len), SMALL)
    return longest if longest + 0.03 > room else 0


def _cell_word(value: float) -> str:
    return f"{value:.2f}".replace("-", "−") if abs(value) < 1 else short_number(value)
