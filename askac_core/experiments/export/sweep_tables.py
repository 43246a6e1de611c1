"""The tables of a sweep: its conditions, with means over seeds, and its runs."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from askac_core.experiments.export.drawing import TABLE_METRICS, Drawing, chosen_metrics, sentences
from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.export.selection import seed_place, setting, setting_caption
from askac_core.experiments.export.sweep_charts import main_metric
from askac_core.experiments.statistics import INTERVALS, Estimate
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.captions import axis_label, value_label
from askac_core.figures.tables import Column, Table


def conditions(sweep: SweepData, options: FigureOptions) -> Drawing:
    """A row for each condition. With a baseline, each mean has its difference beside it.

    As it is read, a study has a column for each world; its data has rows for them instead.
    """
    held, baseline = options.held, options.baseline
    free = [name for name in sweep.axes if name not in held]
    worlds = sweep.axes["world"] if "world" in free else [""]
    picked = [[held[name]] if name in held else values for name, values in sweep.axes.items()]
    data: dict[str, Any] = {
        name: grid.ravel()
        for name, grid in zip(sweep.axes, np.meshgrid(*picked, indexing="ij"), strict=True)
    }
    seeds = data["seeds"] = np.isfinite(sweep.values("total_steps", **held)).sum(axis=-1).ravel()
    runs = sweep.run_numbers(**held)[..., seed_place(sweep, options)].reshape(len(worlds), -1)

    keys = [name for name in sweep.axes if name in free or name == sweep.compared]
    columns = {
        name: _key(name, data[name][: runs.shape[1]], runs[0]) for name in keys if name != "world"
    }
    key_count = len(columns)
    columns["seeds"] = Column("Seeds", seeds.reshape(runs.shape).min(axis=0), str)
    metrics = chosen_metrics(
        options, sweep.metrics, [main_metric(sweep)] if worlds[1:] else TABLE_METRICS
    )
    for metric in metrics:
        found = {metric: sweep.estimate(metric, **held)}
        if baseline:
            found[f"{metric}_less_{baseline}"] = _differences(sweep, metric, baseline, held)
        for name, estimate in found.items():
            mean, low, high = (np.reshape(part, runs.shape) for part in estimate[:3])
            data |= {name: mean.ravel(), f"{name}_low": low.ravel(), f"{name}_high": high.ravel()}
            less = f", less {value_label(sweep.compared, baseline)}" if name != metric else ""
            for at, world in enumerate(worlds):
                heading, ends = sweep.metrics[metric] + less, (low[at], high[at])
                column = Column(heading, mean[at], None, *ends, bool(less), runs=runs[at])
                if world:
                    columns[f"{name} {at}"] = replace(column, heading=world, group=heading)
                else:
                    columns[name] = column
    notes = [f"{INTERVALS} in brackets" if seeds.max() > 1 else ""]
    notes += ["differences are taken seed by seed"] if baseline else []
    caption = setting_caption(sweep, options, held, seeds, *notes)
    return Drawing(Table(columns, key_count), data, caption)


def _differences(sweep: SweepData, metric: str, baseline: str, held: dict[str, Any]) -> Estimate:
    """Estimate each condition less its baseline, shaped like the estimates of the means.

    The baseline's own are left empty.
    """
    compared = sweep.compared
    others = {name: value for name, value in held.items() if name != compared}
    names = [held[compared]] if compared in held else sweep.axes[compared]
    found = np.array([sweep.difference(metric, name, baseline, **others) for name in names])
    found[np.equal(names, baseline)] = np.nan
    place = int("world" in sweep.axes and "world" not in held)
    return Estimate._make(np.moveaxis(found, 0, place + 1))


def runs(sweep: SweepData, options: FigureOptions) -> Drawing:
    """A row for each run that has finished."""
    numbers = sweep.run_numbers()[np.isfinite(sweep.values("total_steps"))]
    kept = np.isin(numbers, sweep.run_numbers(**options.held))
    keys, metrics = [*sweep.axes, "seed"], chosen_metrics(options, sweep.metrics, sweep.metrics)
    data = {name: sweep.runs[name][kept] for name in (*keys, *metrics)}
    columns = {name: _key(name, data[name], numbers[kept]) for name in keys}
    columns |= {name: Column(sweep.metrics[name], data[name]) for name in metrics}
    return Drawing(
        Table(columns, len(keys)), data, sentences(options, setting(sweep, options.held))
    )


def _key(name: str, values: Any, runs: Any) -> Column:
    return Column(axis_label(name), values, partial(value_label, name), runs=runs)
