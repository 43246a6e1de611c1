"""Curves, robustness, heat maps and tables of a sweep. Each is a mean over seeds."""

from itertools import product
from typing import Any

import numpy as np

from askac_core.agents.catalog import KINDS
from askac_core.errors import InputError, one_of
from askac_core.experiments.drawings.drawing import (
    TABLE_METRICS,
    X_LABELS,
    Drawing,
    chosen_columns,
    chosen_metrics,
    sentences,
    stacked,
)
from askac_core.experiments.drawings.request import MOST_PANELS, Options
from askac_core.experiments.metrics import COLUMNS, METRICS
from askac_core.experiments.runs import RunData
from askac_core.experiments.statistics import Estimate
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.sweeps.plans import MAX_RUNS
from askac_core.figures.captions import axis_label, described, preset_name
from askac_core.figures.curves import smoothed, suits_log_axis
from askac_core.figures.palette import DASHES, Stroke, agent_stroke, stroke
from askac_core.figures.printing.charts import Panel, Series, heat_map, line_chart
from askac_core.figures.tables import latex_text, with_interval
from askac_core.params import SETTINGS, Params

_MOST_CURVES, _MOST_LINES = 6, 12  # learning curves are noisy, so fewer can be told apart
_BANDS = "bands are bootstrap 95% intervals"

Condition = dict[str, Any]


class _Slice:
    """Which conditions to show.

    An axis that is neither `across` the figure nor given in `where` is spread over lines or
    panels while there are at most `most` of them. Past that it is held at one value.
    """

    def __init__(
        self, sweep: SweepData, options: Options, most: int, across: tuple[str, ...] = ()
    ) -> None:
        self.sweep, self.options = sweep, options
        self.held = {
            name: _on_axis(sweep, name, value)
            for name, value in options.where.items()
            if name not in across
        }
        spread: dict[str, list[Any]] = {}
        for name, values in sweep.axes.items():
            if name in self.held or name in across:
                continue
            if len(values) > 1 and (len(values) <= most or (name == "agent" and most > 1)):
                spread[name], most = values, most // len(values)
            else:
                self.held[name] = _usual(name, values)
        self.conditions = [dict(zip(spread, at, strict=True)) for at in product(*spread.values())]

    def distinct(self) -> dict[str, Condition]:
        """The conditions by label. A parameter that an agent ignores gives it no more lines."""
        labelled: dict[str, Condition] = {}
        for condition in self.conditions:
            agent = (self.held | condition)["agent"]
            kinds = [kind for kind in KINDS if kind.name == agent]
            ignored = {group for kind in KINDS for group in kind.groups}
            ignored -= {group for kind in kinds for group in kind.groups}
            named = {n: at for n, at in condition.items() if SETTINGS[n].group not in ignored}
            labelled.setdefault(described(named), condition)
        return labelled

    def stroke(self, condition: Condition, noisy: bool = False) -> Stroke:
        """Colour tells agents apart and dashes their conditions, unless noise would hide those."""
        agent = (self.held | condition)["agent"]
        drawn = list(self.distinct().values())
        agents = [(self.held | other)["agent"] for other in drawn]
        most_alike = max(map(agents.count, agents))
        if most_alike == 1 or ("agent" in condition and most_alike <= len(DASHES) and not noisy):
            earlier = agents[: drawn.index(condition)].count(agent)
            own = agent_stroke(agent)
            return own._replace(dash=DASHES[earlier]) if earlier else own
        return stroke(drawn.index(condition))

    def caption(self, estimates: list[Estimate], *notes: str) -> str:
        sweep = self.sweep
        seeds = np.concatenate([np.ravel(estimate.n) for estimate in estimates])
        fewest, most = (seeds.min(), seeds.max()) if len(seeds) else (0, 0)
        count = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        means = "; ".join([f"Means of {count} seeds", *notes]) if most != 1 else "One seed"
        chosen = {name: at for name, at in sweep.plan.fixed.items() if name != "preset"}
        preset = "" if "preset" in sweep.axes else preset_name(sweep.plan.params["preset"])
        setting = "; otherwise ".join(filter(None, (described(self.held | chosen), preset)))
        return sentences(self.options, ": ".join(filter(None, (sweep.world.name, setting))), means)


def one_run(sweep: SweepData, options: Options) -> RunData:
    return sweep.run(options.seed, **_Slice(sweep, options, 1).held)


def curves(sweep: SweepData, options: Options) -> Drawing:
    shown = _Slice(sweep, options, _MOST_CURVES)
    window = options.smooth or 1
    panels, data, estimates = [], [], []
    for column in chosen_columns(options):
        lines = []
        for label, condition in shown.distinct().items():
            x, y = sweep.curve(column, options.by, **shown.held, **condition)
            mean, low, high = (smoothed(values, window) for values in (y.mean, y.low, y.high))
            lines.append(Series(label, x, mean, low, high, shown.stroke(condition, noisy=True)))
            data.append({**shown.held, **condition, "column": column, options.by: x, **y._asdict()})
            estimates.append(y)
        optimum = sweep.optimal_steps if column == "steps" else None
        panels.append(Panel(X_LABELS[options.by], COLUMNS[column], lines, optimum=optimum))
    notes = [f"a moving mean of {window // 2 * 2 + 1} points"] if window > 1 else []
    caption = shown.caption(estimates, _BANDS, *notes)
    return Drawing(line_chart(panels, options.width or "one", caption), stacked(data))


def convergence(sweep: SweepData, options: Options) -> Drawing:
    """The share of seeds that have converged by each episode."""
    shown = _Slice(sweep, options, _MOST_CURVES)
    lines, data, estimates = [], [], []
    for label, condition in shown.distinct().items():
        where = shown.held | condition
        curve = sweep.convergence(**where)
        x, share = curve.episodes, curve.share
        estimates.append(sweep.estimate("converged", **where))
        lines.append(Series(label, x, share, stroke=shown.stroke(condition)))
        data.append({**where, "episode": x, "share_converged": share, "n": curve.seeds})
    panel = Panel("Episode", "Share of seeds converged", lines, log_y=False)
    sheet = line_chart([panel], options.width or "one", shown.caption(estimates))
    return Drawing(sheet, stacked(data))


def robustness(sweep: SweepData, options: Options) -> Drawing:
    (name,) = _across(sweep, options, options.x)
    shown, values = _Slice(sweep, options, _MOST_LINES, (name,)), np.array(sweep.axes[name])
    numeric = values.dtype.kind in "if"
    order = np.argsort(values) if numeric else np.arange(len(values))
    x = values[order] if numeric else values.astype(str)
    panels, data, estimates = [], [], []
    for metric in chosen_metrics(options, ("final_steps", "final_decisions")):
        lines = []
        for label, condition in shown.distinct().items():
            y = sweep.estimate(metric, **shown.held, **condition)
            mean, low, high, _ = (part[order] for part in y)
            lines.append(Series(label, x, mean, low, high, shown.stroke(condition)))
            data.append({**shown.held, **condition, name: values, "metric": metric, **y._asdict()})
            estimates.append(y)
        optimum = sweep.optimal_steps if metric == "final_steps" else None
        style: Any = {"optimum": optimum, "log_x": numeric and suits_log_axis(x), "markers": True}
        panels.append(Panel(axis_label(name), METRICS[metric], lines, **style))
    caption = shown.caption(estimates, _BANDS)
    return Drawing(line_chart(panels, options.width or "one", caption), stacked(data))


def heatmap(sweep: SweepData, options: Options) -> Drawing:
    x, y = _across(sweep, options, options.x, options.y)
    metric, *others = chosen_metrics(options, ("final_decisions",))
    if others:
        raise InputError("metrics must be one name for a heat map.")
    shown = _Slice(sweep, options, MOST_PANELS, (x, y))
    xs, ys = (sorted(sweep.axes[name]) for name in (x, y))
    cells = np.ix_(*(np.argsort(sweep.axes[name]) for name in (y, x)))
    x_first = list(sweep.axes).index(x) < list(sweep.axes).index(y)
    grids, data, estimates = {}, [], []
    for condition in shown.conditions:
        found = sweep.estimate(metric, **shown.held, **condition)
        found = Estimate._make((part.T if x_first else part)[cells] for part in found)
        grids[described(condition)] = found.mean
        places = {x: np.tile(xs, len(ys)), y: np.repeat(ys, len(xs)), "metric": metric}
        flat = {name: part.ravel() for name, part in found._asdict().items()}
        data.append({**shown.held, **condition, **places, **flat})
        estimates.append(found)
    x_axis, y_axis = (
        (axis_label(name), [described({name: at}) if name == "agent" else at for at in values])
        for name, values in ((x, xs), (y, ys))
    )
    width, caption = options.width or "one", shown.caption(estimates)
    return Drawing(heat_map(grids, x_axis, y_axis, METRICS[metric], width, caption), stacked(data))


def table(sweep: SweepData, options: Options) -> Drawing:
    """With a baseline, each cell is the difference from that agent, seed by seed."""
    shown, baseline = _Slice(sweep, options, MAX_RUNS), options.baseline
    where = {name: value for name, value in shown.held.items() if name != "agent"}
    agents = [shown.held["agent"]] if "agent" in shown.held else sweep.axes["agent"]
    agents = [agent for agent in agents if agent != baseline] or agents
    conditions = [shown.held | condition for condition in shown.conditions]
    conditions = [condition for condition in conditions if condition["agent"] in agents]
    data: dict[str, Any] = {name: [row[name] for row in conditions] for name in sweep.axes}
    printed = {axis_label(name): data[name] for name in ("agent", *shown.conditions[0])}
    printed["Agent"] = [described({"agent": agent}) for agent in data["agent"]]
    estimates = []
    for metric in chosen_metrics(options, TABLE_METRICS):
        by_agent = [
            sweep.difference(metric, agent, baseline, **where)
            if baseline
            else sweep.estimate(metric, agent=agent, **where)
            for agent in agents
        ]
        found = Estimate(*map(np.ravel, zip(*by_agent, strict=True)))
        name = f"{metric}_less_{baseline}" if baseline else metric
        data |= {name: found.mean, f"{name}_low": found.low, f"{name}_high": found.high}
        printed[METRICS[metric]] = list(map(with_interval, found.mean, found.low, found.high))
        estimates.append(found)
    notes = [f"differences from {described({'agent': baseline})}"] if baseline else []
    caption = shown.caption(estimates, *notes, "bootstrap 95% intervals in brackets")
    return Drawing(None, {**data, "seeds": found.n}, latex=latex_text(printed, caption))


def _across(sweep: SweepData, options: Options, *chosen: str | None) -> list[str]:
    """The axes of a chart: those chosen, then varied parameters, and last of all the agent."""
    _, *varied = sweep.axes
    if not varied:
        raise InputError("This figure needs a sweep that varies a parameter, such as rho.")
    free = sorted(varied, key=options.where.__contains__)
    free.insert(len(set(varied) - set(options.where)) or 1, "agent")
    rest = (name for name in free if name not in chosen)
    known = sweep.axes if len(chosen) > 1 else varied
    names = [
        one_of(axis, name or next(rest), known) for axis, name in zip("xy", chosen, strict=False)
    ]
    if len(set(names)) < len(names):
        raise InputError("x and y must be different parameters.")
    return names


def _on_axis(sweep: SweepData, name: str, value: Any) -> Any:
    values = sweep.axes[one_of("The parameter in where", name, sweep.axes)]
    return one_of(name, getattr(Params.checked({name: value}), name), values)


def _usual(name: str, values: list[Any]) -> Any:
    """The parameter's default, or the value nearest to it."""
    default = SETTINGS[name].default
    if isinstance(default, str):
        return default if default in values else values[0]
    return min(values, key=lambda value: abs(value - default))
