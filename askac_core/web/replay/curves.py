"""Learning curves as SVG, for a page that has no plotly."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.charts import Panel
from askac_core.figures.curves import thinned
from askac_core.figures.layers import round_ticks
from askac_core.figures.words import short_number
from askac_core.service.view import SessionView
from askac_core.web.curves import learning_panels
from askac_core.web.live.markup import render

_MOST_POINTS = 400


class StaticCurves:
    """The curves of all that is recorded of some sessions, whatever their moment."""

    def __init__(self, views: Sequence[SessionView]) -> None:
        panels, last = learning_panels(views), max(len(view.history.episodes) for view in views)
        is_log = panels[0].log_x
        self._x = _Axis(1 if is_log else 0, last, is_log)
        self.html = render("curves", charts=[_chart(panel, self._x) for panel in panels])

    def cursor(self, episode: int) -> str:
        """A style that marks an episode in the curves, and veils what comes after it."""
        place = min(float(self._x.place(episode)), 1) if episode else 0  # a log axis has no 0
        return f"<style>.small-curves {{ --now: {place:.2%} }}</style>"


class _Axis:
    """An axis, on which places go from 0 at `low` to 1 at `high`."""

    def __init__(self, low: float, high: float, is_log: bool) -> None:
        self._scaled = np.log10 if is_log else np.asarray
        self._ends = self._scaled([low, high if high > low else low + 1])
        marks = round_ticks(self._ends[0], self._ends[1], most=3)
        if is_log:
            marks = [10**power for power in marks if power % 1 == 0]
        self.ticks = [
            (at, short_number(mark)) for mark in marks if 0 <= (at := self.place(mark)) <= 1
        ]

    def place(self, values: Any) -> NDArray[np.float64]:
        return (self._scaled(values) - self._ends[0]) / np.ptp(self._ends)


def _chart(panel: Panel, x: _Axis) -> dict[str, Any]:
    values = np.concatenate(
        [[panel.optimum] if panel.optimum else [], *(line.y for line in panel.series)]
    )
    values = values[np.isfinite(values)]
    least = values.min() * 0.8 if panel.has_log_y else values.min(initial=0)
    low, high = panel.y_range or (least, values.max(initial=0))
    y = _Axis(low, high, panel.has_log_y)
    lines = []
    for series in panel.series:
        known = np.flatnonzero(np.isfinite(series.y))  # a task may have no known shortest path
        kept = known[thinned(np.take(series.y, known), _MOST_POINTS)]
        points = zip(
            x.place(np.take(series.x, kept)), 1 - y.place(np.take(series.y, kept)), strict=True
        )
        lines.append((series, " ".join(f"{right:.4f},{down:.3f}" for right, down in points)))
    return {"panel": panel, "x": x, "y": y, "lines": lines}
