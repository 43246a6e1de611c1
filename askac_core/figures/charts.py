"""Line charts and heat maps as plain data, from which both plotly and matplotlib draw."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.curves import suits_log_axis
from askac_core.figures.palette import Stroke, agent_stroke, stroke

Values = NDArray[Any] | Sequence[Any]

_ENDS, _BAND_ROOM = ("low", "high"), 3
_CATEGORY_WIDTH, _MOST_APART = 0.7, 0.16  # of the distance between two categories


@dataclass(frozen=True)
class Series:
    """A line. Those with one label, in any panel, look alike and share a place in the legend."""

    label: str
    x: Values  # numbers, or the names of categories, which no line joins
    y: Values
    low: Values | None = None  # its interval
    high: Values | None = None
    stroke: Stroke | None = None
    seeds: Values | None = None  # how many each point is the mean of
    runs: Values | None = None  # the run of a sweep that a click on each point opens
    raw: Values | None = None  # y before it was smoothed, drawn faintly


@dataclass(frozen=True)
class Panel:
    """One pair of axes, with its lines."""

    x_label: str
    y_label: str
    series: Sequence[Series]
    title: str = ""
    optimum: float | None = None  # a dashed level, named "shortest path"
    log_x: bool = False
    log_y: bool | None = None  # by default, if the values span a wide range
    markers: bool = False
    y_range: tuple[float, float] | None = None

    @property
    def has_log_y(self) -> bool:
        if self.log_y is not None:
            return self.log_y
        return suits_log_axis(np.concatenate([[], *(np.ravel(line.y) for line in self.series)]))

    @property
    def band_opacity(self) -> float:
        """How opaque the bands are: many must be fainter, or they would hide the lines."""
        return min(0.2, 0.5 / max(sum(line.low is not None for line in self.series), 1))

    @property
    def y_limits(self) -> tuple[float, float] | None:
        """`y_range`, or else a range that keeps wide intervals from flattening the lines."""
        banded = [line for line in self.series if line.high is not None]
        if self.y_range or not banded or (self.markers and not self.has_log_y):
            return self.y_range
        means = np.concatenate([[self.optimum or np.nan], *(line.y for line in self.series)])
        lows, highs = (np.concatenate([getattr(one, end) for one in banded]) for end in _ENDS)
        if not self.has_log_y:
            return _near_means(means[np.isfinite(means)], lows, highs)
        if not (means > 0).any():  # as in a world whose first run has not finished
            return None
        least, most = means[means > 0].min(), np.nanmax(means)
        low = max(np.nanmin(lows, initial=least), least / _BAND_ROOM)
        return float(low / 1.2), float(min(np.nanmax(highs, initial=most), most * _BAND_ROOM) * 1.2)

    @property
    def categories(self) -> list[str]:
        """The names along x, which stand at 0, 1, 2 and so on; none if x is a number."""
        xs = [np.asarray(series.x) for series in self.series]
        return list(dict.fromkeys(name for x in xs if x.dtype.kind == "U" for name in x.tolist()))

    @property
    def places(self) -> list[NDArray[Any]]:
        """Each series' x as numbers. Points that share a category stand side by side."""
        xs = [np.asarray(series.x) for series in self.series]
        if not (categories := self.categories):
            return xs
        sharing, placed = Counter(np.concatenate(xs).tolist()), Counter[str]()

        def place(name: str) -> float:
            placed[name] += 1
            apart = min(_CATEGORY_WIDTH / sharing[name], _MOST_APART)
            return categories.index(name) + apart * (placed[name] - (sharing[name] + 1) / 2)

        return [np.array(list(map(place, x.tolist()))) for x in xs]


@dataclass(frozen=True)
class HeatGrid:
    """One panel of a heat map. Its arrays have a row for each y and a column for each x."""

    title: str
    mean: NDArray[np.float64]  # NaN where no run has finished
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    seeds: NDArray[np.int64]
    runs: NDArray[np.int64]  # that a click opens


@dataclass(frozen=True)
class HeatMap:
    """Panels on one scale of colours."""

    label: str
    x_label: str
    xs: list[str]
    y_label: str
    ys: list[str]
    grids: Sequence[HeatGrid]

    @property
    def known(self) -> NDArray[np.float64]:
        """The values that the scale must span."""
        values = np.array([grid.mean for grid in self.grids])
        return values[np.isfinite(values)] if np.isfinite(values).any() else np.array([0.0, 1.0])


def _near_means(means: NDArray[Any], lows: Any, highs: Any) -> tuple[float, float] | None:
    """The range of the means with room around it, if the intervals reach far beyond that."""
    if not len(means) or not (span := np.ptp(means)):
        return None
    low, high = np.nanmin(lows, initial=means.min()), np.nanmax(highs, initial=means.max())
    if high - low <= 2 * _BAND_ROOM * span:
        return None
    return float(max(low, means.min() - span)), float(min(high, means.max() + span))


def on_one_kind_of_scale(panels: Sequence[Panel]) -> list[Panel]:
    """Panels of one measure, all logarithmic if one needs to be and all can be."""
    means = np.concatenate([[], *(line.y for panel in panels for line in panel.series)])
    is_log = any(panel.has_log_y for panel in panels) and not (means <= 0).any()
    return [replace(panel, log_y=is_log) for panel in panels]


def run_strokes(agents: Sequence[str]) -> list[Stroke]:
    """A stroke for each of some runs or methods: its agent's own, unless two would look alike."""
    own = list(map(agent_stroke, agents))
    return own if len(set(own)) == len(own) else list(map(stroke, range(len(own))))
