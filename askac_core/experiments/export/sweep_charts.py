"""The charts of a sweep. Each point is a mean over seeds."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import product
from typing import Any, Literal

import numpy as np

from askac_core.errors import InputError
from askac_core.experiments.export.drawing import (
    TASK_LABELS,
    TEST_LABELS,
    X_LABELS,
    Drawing,
    chosen_columns,
    chosen_metrics,
    task_measure,
)
from askac_core.experiments.export.options import MOST_PANELS, FigureOptions
from askac_core.experiments.export.selection import Condition, Selection, own_strokes
from askac_core.experiments.metrics import CURVES
from askac_core.experiments.statistics import INTERVALS, Estimate, estimate
from askac_core.experiments.sweeps.data import Curve, SweepData
from askac_core.figures.captions import axis_label, described, value_label
from askac_core.figures.charts import HeatGrid, HeatMap, Panel, Series, on_one_kind_of_scale
from askac_core.figures.curves import smoothed, suits_log_axis
from askac_core.figures.tables import Columns, stacked

_MOST_CURVES, _MOST_LINES = 6, 12  # learning curves are noisy, so fewer can be told apart

# Given a measure and a condition: its line, without label or stroke, and the data of that line.
Line = Callable[[str, Condition], tuple[Series, Columns]]


def curves(sweep: SweepData, options: FigureOptions) -> Drawing:
    shown, window = Selection(sweep, options, _MOST_CURVES), (options.smooth or 1) // 2 * 2 + 1
    by = options.by or usual_x(sweep)

    def line(column: str, where: Condition) -> tuple[Series, Columns]:
        x, y = sweep.curve(column, by, **where)
        mean, low, high = (smoothed(values, window) for values in (y.mean, y.low, y.high))
        data = {"column": column, by: x, **y._asdict()}
        smooth = {"mean_smoothed": mean} if window > 1 else {}
        return Series("", x, mean, low, high, seeds=y.n), data | smooth

    columns = chosen_columns(options, sweep.columns, CURVES[:1] if shown.worlds[1:] else CURVES)
    has_budget = by == "steps" and sweep.has_budget
    frames = {
        name: Panel(X_LABELS["step" if has_budget else by], sweep.columns[name], ())
        for name in columns
    }
    notes = [f"bands are {INTERVALS}"]
    if window > 1:
        notes.append(f"a moving mean of {window} points")
    if by == "steps" and not has_budget:
        notes.append("a run that ended earlier stays at its final level")
    elif not has_budget and len(sweep.plan.bin_ends) < sweep.plan.bin_ends[-1]:
        notes.append("past 500, a point is the mean of several episodes")
    return _line_chart(shown, frames, line, *notes)


def transfer(sweep: SweepData, options: FigureOptions) -> Drawing:
    """Chart what each task cost. Where `keep` is varied, a method has a line for each value."""
    if not sweep.tasks:
        raise InputError("transfer needs a sweep with tasks, as with --tasks 20.")
    shown = Selection(sweep, options, 2 * max(len(sweep.axes[sweep.compared]), 3), ["task"])
    return _curves_by("task", shown, sweep.by_task, TASK_LABELS, task_measure(sweep.has_budget))


def tests(sweep: SweepData, options: FigureOptions) -> Drawing:
    """The greedy test episodes, by the steps of learning before each."""
    if not sweep.tested:
        raise InputError("tests needs a sweep with test episodes, as with --test-every 1000.")
    shown = Selection(sweep, options, _MOST_CURVES)
    return _curves_by("step", shown, sweep.test_curve, TEST_LABELS, "steps")


def _curves_by(
    x: str, shown: Selection, curve: Callable[..., Curve], known: dict[str, str], usual: str
) -> Drawing:
    def line(column: str, where: Condition) -> tuple[Series, Columns]:
        places, y = curve(column, **where)
        data = {"column": column, x: places.astype(int), **y._asdict()}
        return Series("", data[x], y.mean, y.low, y.high, seeds=y.n), data

    columns = chosen_columns(shown.options, known, [usual])
    frames = {name: Panel(X_LABELS[x], known[name], ()) for name in columns}
    return _line_chart(shown, frames, line, f"bands are {INTERVALS}")


def convergence(sweep: SweepData, options: FigureOptions) -> Drawing:
    """The share of seeds that have converged by each episode."""

    def line(_: str, where: Condition) -> tuple[Series, Columns]:
        x, share, seeds = (curve := sweep.convergence(**where)).episodes, curve.share, curve.seeds
        if x[-1] < (last := sweep.plan.bin_ends[-1] // max(sweep.tasks, 1)):
            x, share = np.append(x, last), np.append(share, share[-1])
        data = {"episode": x, "share_converged": share, "n": seeds}
        return Series("", x, share, seeds=[seeds]), data

    x_label = "Episode of the slowest task" if sweep.tasks > 1 else "Episode"
    frame = Panel(x_label, "Share of seeds converged", (), log_y=False, y_range=(-0.04, 1.04))
    return _line_chart(Selection(sweep, options, _MOST_CURVES), {"converged": frame}, line)


def robustness(sweep: SweepData, options: FigureOptions) -> Drawing:
    """Measures against one axis, like Fig. 17 of the paper."""
    (name,) = _across(sweep, options, options.x)
    shown, (order, labels) = Selection(sweep, options, _MOST_LINES, [name]), _in_order(sweep, name)
    values = np.array(sweep.axes[name])[order]
    numeric = values.dtype.kind in "if"

    def line(metric: str, where: Condition) -> tuple[Series, Columns]:
        y = Estimate._make(part[order] for part in sweep.estimate(metric, **where))
        x, runs = values if numeric else labels, shown.runs(**where)[order]
        series = Series("", x, y.mean, y.low, y.high, seeds=y.n, runs=runs)
        return series, {name: values, "metric": metric, **y._asdict()}

    style: Any = {"log_x": numeric and suits_log_axis(values), "markers": True}
    default = [main_metric(sweep)] if is_study(sweep) else ["final_steps", "final_decisions"]
    frames = {
        metric: Panel(_axis_title(sweep, name), sweep.metrics[metric], (), **style)
        for metric in chosen_metrics(options, sweep.metrics, default)
    }
    drawing = _line_chart(shown, frames, line, f"{'bands' if numeric else 'bars'} are {INTERVALS}")
    if name == sweep.compared and not shown.spread:
        assert isinstance(drawing.content, list)
        return replace(drawing, content=[_coloured(panel, sweep) for panel in drawing.content])
    return drawing


def _coloured(panel: Panel, sweep: SweepData) -> Panel:
    """Give each agent's point of a panel's only series the agent's own stroke."""
    (whole,) = panel.series
    arrays = {name: getattr(whole, name) for name in ("x", "y", "low", "high", "seeds", "runs")}
    points = [
        Series("", stroke=stroke, **{name: array[at : at + 1] for name, array in arrays.items()})
        for at, stroke in enumerate(own_strokes(sweep).values())
    ]
    return replace(panel, series=points)


def _line_chart(shown: Selection, frames: dict[str, Panel], line: Line, *notes: str) -> Drawing:
    """Fill a copy of each measure's empty panel for each world.

    The first note names the intervals. Many bands would hide the lines, and so are left out.
    """
    sweep, panels, tables = shown.sweep, [], []
    is_crowded = len(shown.lines) > _MOST_CURVES and not any(f.markers for f in frames.values())
    for measure, frame in frames.items():
        row = []
        for world in shown.worlds:
            lines = []
            for label, condition in shown.lines.items():
                where = world | shown.held | condition
                series, data = line(measure, where)
                series = replace(series, low=None, high=None) if is_crowded else series
                lines.append(replace(series, label=label, stroke=shown.strokes[label]))
                tables.append({**where, **data})
            is_of_steps = measure in ("steps", "final_steps") and frame.x_label != "World"
            optimum = sweep.optimum(**world | shown.held) if is_of_steps else None
            row.append(replace(frame, series=lines, title=described(world), optimum=optimum))
        panels += on_one_kind_of_scale(row)
    data, width = stacked(tables), shown.options.width or ("two" if shown.worlds[1:] else "one")
    if np.max(data["n"], initial=0) < 2:
        notes = notes[1:]
    elif is_crowded and notes:
        notes = (f"{INTERVALS} are in the data", *notes[1:])
    return Drawing(
        panels, data, shown.caption(data["n"], *notes), width, held=described(shown.held)
    )


def heatmap(sweep: SweepData, options: FigureOptions) -> Drawing:
    """One measure over two axes. If a sweep has only one, each seed is a row."""
    x, y = _across(sweep, options, options.x, options.y)
    metric, *others = chosen_metrics(options, sweep.metrics, [main_metric(sweep)])
    if others:
        raise InputError("metrics must be one name for a heat map.")
    shown, axes = Selection(sweep, options, MOST_PANELS, (x, y)), sweep.axes | {"seed": sweep.seeds}
    (x_order, xs), (y_order, ys) = _in_order(sweep, x), _in_order(sweep, y)
    x_first = list(axes).index(x) < list(axes).index(y)

    def arranged(cells: Any) -> Any:
        return (cells.T if x_first else cells)[np.ix_(y_order, x_order)]

    grids, tables = [], []
    places = {x: np.array(axes[x])[x_order], y: np.array(axes[y])[y_order, None]}
    for world, (label, condition) in product(shown.worlds, shown.lines.items()):
        where = world | shown.held | condition
        if y == "seed":
            found = estimate(sweep.values(metric, **where)[..., None])
            runs = sweep.run_numbers(**where)
        else:
            found, runs = sweep.estimate(metric, **where), shown.runs(**where)
        found = Estimate._make(map(arranged, found))
        title = ", ".join(filter(None, [described(world), label]))
        grids.append(HeatGrid(title, found.mean, found.low, found.high, found.n, arranged(runs)))
        cells = {**where, **places, "metric": metric, **found._asdict()}
        tables.append({n: np.broadcast_to(at, found.n.shape).ravel() for n, at in cells.items()})
    chart = HeatMap(
        sweep.metrics[metric], _axis_title(sweep, x), xs, _axis_title(sweep, y), ys, grids
    )
    data = stacked(tables)
    caption = shown.caption(data["n"], "each cell is one run" if y == "seed" else "")
    return Drawing(chart, data, caption, options.width or "one", held=described(shown.held))


def is_study(sweep: SweepData) -> bool:
    """Whether it compares methods, worlds or tasks."""
    return bool(sweep.axes.keys() & {"world", "method"} or sweep.tasks)


def main_metric(sweep: SweepData) -> str:
    """The measure that says most about a sweep. Under a budget, all runs take the same steps."""
    if not is_study(sweep):
        return "final_decisions"
    return "area_under_curve" if sweep.has_budget else "total_steps"


def usual_x(sweep: SweepData) -> Literal["episode", "steps"]:
    """Choose what curves run along: steps under a budget, since episodes then differ in number."""
    return "steps" if sweep.has_budget else "episode"


def free_axes(sweep: SweepData, held: Collection[str] = ()) -> list[str]:
    """The axes in the order in which a chart takes them for x and y, and last the seed."""
    names = [*sweep.varied, sweep.compared, *(["world"] if "world" in sweep.axes else [])]
    names.sort(key=lambda name: (name in held, len(sweep.axes[name]) == 1, name == "keep"))
    return [*names, "seed"]


def _across(sweep: SweepData, options: FigureOptions, *chosen: str | None) -> list[str]:
    rest = (name for name in free_axes(sweep, options.held) if name not in chosen)
    names = [name or next(rest) for name in chosen]
    if len(set(names)) < len(names):
        raise InputError("x and y must be different parameters.")
    return names


def _in_order(sweep: SweepData, axis: str) -> tuple[Any, list[str]]:
    """The places of an axis's values and their labels: numbers rising, names as they were given."""
    values = sweep.seeds if axis == "seed" else sweep.axes[axis]
    order = np.arange(len(values)) if isinstance(values[0], str) else np.argsort(values)
    return order, [value_label(axis, values[place]) for place in order]


def _axis_title(sweep: SweepData, axis: str) -> str:
    return "" if axis == sweep.compared else axis_label(axis)
