"""Figures 9 to 11 and 14: learning curves."""

from bisect import bisect_right
from typing import Any

import numpy as np

from askac_core.agents.catalog import LABELS
from askac_core.experiments.metrics import estimate_of
from askac_core.experiments.paper import printed
from askac_core.experiments.paper.cells import PRESETS, Part, Picture
from askac_core.experiments.paper.sweep_cache import OURS, WINDOW, SweepCache, window_to
from askac_core.experiments.statistics import Estimate
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.palette import agent_stroke
from askac_core.figures.printing.charts import Panel, Series, line_chart
from askac_core.figures.printing.sheet import rendered
from askac_core.figures.tables import Columns, stacked


def learning_curves(name: str, world: str, sweeps: SweepCache) -> Part:
    result, panels, tables = sweeps.learning(world), [], []
    for measure in ("decisions", "steps"):
        last = printed.MARKS[world == "taxi" and measure == "decisions"]
        episodes = [end for end in result.plan.bin_ends if end <= last]
        for preset, title in PRESETS.items():
            series = _paper_points(world, measure, last)
            for agent in result.axes["agent"]:
                curve = _sliding(result, measure, episodes, agent=agent, preset=preset)
                series.append(agent_series(agent, episodes, curve))
                tables.append(curve_table(measure, agent, preset, curve, episode=episodes))
            optimum = result.optimal_steps if measure == "steps" else None
            panels.append(Panel("Episode", measure.title(), series, title, optimum, log_y=True))
    return Part(
        f"Means over {sweeps.size.seeds} seeds with 95% bands, in a sliding window of {WINDOW} "
        "episodes (50 past episode 2,000). The dots are the values in the paper's table. The axis "
        "is logarithmic, in place of the paper's zoomed panel.",
        pictures=[
            Picture(f"Decisions and steps by episode in {world}", presets_side_by_side(panels))
        ],
        data={name: stacked(tables)},
    )


def agent_series(agent: str, x: Any, y: Estimate) -> Series:
    """An agent's curve. Those that the paper lacks are dashed, so that a line beneath shows."""
    stroke = agent_stroke(agent)._replace(dash="dash") if agent in OURS else agent_stroke(agent)
    return Series(LABELS[agent], x, y.mean, y.low, y.high, stroke)


def paper_point(agent: str, x: float, y: float) -> Series:
    return Series("", [x], [y], stroke=agent_stroke(agent))


def presets_side_by_side(panels: list[Panel]) -> bytes:
    """Draw pairs of panels on one scale as SVG, with the paper's dots whole at the edges."""
    sheet = line_chart(panels, "two")
    for left, right in zip(sheet.axes[::2], sheet.axes[1::2], strict=True):
        limits = (*left.get_ylim(), *right.get_ylim())
        for axes in (left, right):
            axes.set_ylim(min(limits), max(limits))
            for line in axes.lines:
                if np.size(line.get_xdata()) == 1:
                    line.set(marker="o", markersize=4.5, mec="white", mew=0.5, zorder=5)
                    line.set_clip_on(False)
    return rendered(sheet, "svg")


def curve_table(measure: str, agent: str, preset: str, y: Estimate, **x: Any) -> Columns:
    labels = {"measure": measure, "agent": agent, "preset": preset}
    return labels | x | {"mean": y.mean, "low": y.low, "high": y.high, "seeds": y.n}


def _paper_points(world: str, measure: str, last: int) -> list[Series]:
    return [
        paper_point(agent, mark, value)
        for mark in printed.MARKS
        if mark <= last
        for agent, value in zip(printed.AGENTS, printed.LEARNING[world, measure, mark], strict=True)
    ]


def _sliding(result: SweepData, measure: str, episodes: list[int], **where: Any) -> Estimate:
    """A sliding mean at these episodes. Late in a run, the window is one of the sweep's bins."""
    starts = result.plan.bin_starts
    windows = [(starts[bisect_right(starts, window_to(end)[0]) - 1], end) for end in episodes]
    return estimate_of(measure, [result.window(measure, *window, **where) for window in windows])
