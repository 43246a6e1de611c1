"""The runs of a sweep that have finished, and statistics over their seeds."""

from functools import cached_property
from os import PathLike
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError, one_of
from askac_core.experiments import files
from askac_core.experiments.metrics import COLUMNS, METRICS, difference_of, estimate_of
from askac_core.experiments.runs import RunData, run_recipe
from askac_core.experiments.statistics import Estimate
from askac_core.experiments.sweeps.folder import SweepFolder
from askac_core.experiments.sweeps.plans import Plan
from askac_core.worlds.base import WorldSource

Floats = NDArray[np.float64]
_POINTS_BY_STEPS = 300
_MISSING = -1


class Curve(NamedTuple):
    x: Floats
    y: Estimate


class Convergence(NamedTuple):
    episodes: NDArray[np.int64]
    converged: NDArray[np.int64]
    seeds: int  # that have finished

    @property
    def share(self) -> Floats:
        return self.converged / (self.seeds or np.nan)


class SweepData:
    """Arrays have an axis for the agent, one for each varied parameter, and one for the seed.

    A keyword such as `agent="aska"` or `rho=0.5` picks one value of an axis.
    """

    def __init__(self, plan: Plan, records: NDArray[Any]) -> None:
        self.plan = plan
        self.axes, self.seeds = plan.axes, plan.seeds
        self.world: WorldSource = plan.world
        self.optimal_steps, self.command = plan.optimal_steps, plan.command
        self._records = records
        runs = records["run"]
        sound = np.flatnonzero((records["sealed"] == 1) & (runs >= 0) & (runs < plan.size))
        self._row_of_run = np.full(plan.size, _MISSING)
        self._row_of_run[runs[sound]] = sound
        self._rows = self._row_of_run[plan.run_numbers()]

    @classmethod
    def read(cls, folder: SweepFolder) -> "SweepData":
        plan = folder.plan()
        return cls(plan, folder.records(plan))

    @property
    def pending(self) -> list[int]:
        """The numbers of the runs that have not finished."""
        return np.flatnonzero(self._row_of_run == _MISSING).tolist()

    @property
    def done(self) -> int:
        return int((self._rows != _MISSING).sum())

    @property
    def finished(self) -> bool:
        return self.done == self.plan.size

    @cached_property
    def runs(self) -> dict[str, NDArray[Any]]:
        """Columns with a row for each finished run: agent, seed, what was varied, and METRICS."""
        places = np.nonzero(self._rows != _MISSING)
        axes = {**self.axes, "seed": self.seeds}
        labels = {name: np.array(axes[name])[at] for name, at in zip(axes, places, strict=True)}
        metrics = self._records["metrics"][self._rows[places]]
        measured = {
            name: metrics[name].astype(float if name.startswith("final_") else int)
            for name in METRICS
        }
        return {"agent": labels["agent"], "seed": labels["seed"]} | labels | measured

    def values(self, metric: str, **where: Any) -> Floats:
        """One of METRICS for each run. NaN where it has not finished."""
        return self._gather(self._records["metrics"][one_of("metric", metric, METRICS)], where)

    def window(self, column: str, first: int, last: int, **where: Any) -> Floats:
        """The mean of one of COLUMNS from one episode up to and including another, in each run."""
        starts, ends = self.plan.bin_starts, self.plan.bin_ends
        if first not in starts or last not in ends or first > last:
            raise InputError(
                f"This sweep kept no sums for episodes {first} to {last}. Its runs have up to "
                f"{ends[-1]:,} episodes, and windows past the 500th must be given to it beforehand."
            )
        sums = self._sums(column)[:, starts.index(first) : ends.index(last) + 1]
        return self._gather(sums, where).sum(axis=-1) / (last - first + 1)

    def estimate(self, metric: str, **where: Any) -> Estimate:
        """The mean over seeds, with its 95% interval."""
        return estimate_of(metric, self.values(metric, **where))

    def difference(self, metric: str, agent: str, baseline: str, **where: Any) -> Estimate:
        """One agent less another, seed by seed."""
        ours, theirs = (self.values(metric, agent=name, **where) for name in (agent, baseline))
        return difference_of(metric, ours, theirs)

    def table(self, metric: str, baseline: str | None = None) -> dict[str, NDArray[Any]]:
        """Columns with a row for each condition, and its difference from a baseline agent."""
        values = self.values(metric)
        grids = np.meshgrid(*map(np.array, self.axes.values()), indexing="ij")
        mean, low, high, seeds = estimate_of(metric, values)
        columns = dict(zip(self.axes, grids, strict=True))
        columns |= {"seeds": seeds, "mean": mean, "low": low, "high": high}
        if baseline is not None:
            mean, low, high, _ = difference_of(metric, values, self.values(metric, agent=baseline))
            columns |= {"difference": mean, "difference_low": low, "difference_high": high}
        return {name: column.ravel() for name, column in columns.items()}

    def curve(
        self, column: str, by: Literal["episode", "steps"] = "episode", **where: Any
    ) -> Curve:
        """A learning curve of one condition. Steps count those spent training subpolicies."""
        where = self._condition(where)
        starts, ends = np.array(self.plan.bin_starts), np.array(self.plan.bin_ends)
        means = self._gather(self._sums(column), where) / (ends - starts + 1)
        reached = ~np.isnan(means).all(axis=0)
        if one_of("by", by, ("episode", "steps")) == "episode" or not reached.any():
            return Curve(((starts + ends) / 2)[reached], estimate_of(column, means.T[reached]))

        spent = sum(self._gather(self._sums(name), where) for name in ("steps", "training_steps"))
        kept = np.ix_(~np.isnan(means[:, 0]), reached)
        totals, means = np.cumsum(spent, axis=1)[kept], means[kept]
        # Only as far as every seed got: past that, the mean would be of the slower ones alone.
        last = totals[:, -1].min()
        x = np.linspace(min(totals[:, 0].min(), last), last, _POINTS_BY_STEPS)
        under_way = [run[np.searchsorted(t, x)] for run, t in zip(means, totals, strict=True)]
        return Curve(x, estimate_of(column, np.transpose(under_way)))

    def convergence(self, **where: Any) -> Convergence:
        """How many seeds of one condition have converged by each episode at which that changes."""
        where = self._condition(where)
        episodes = self.values("convergence_episodes", **where)
        times = episodes[self.values("converged", **where) == 1]
        x = np.unique([0, *(times - 1), *times, np.nanmax(episodes, initial=0)]).astype(int)
        return Convergence(x, (times <= x[:, None]).sum(axis=1), int(np.isfinite(episodes).sum()))

    def recipe(self, seed: int | None = None, **where: Any) -> Recipe:
        """All that decides one run. The seed is the first, unless given."""
        seed = one_of("seed", self.seeds[0] if seed is None else seed, self.seeds)
        run = self.run_numbers(**self._condition(where))[self.seeds.index(seed)]
        return self.plan.recipe_of(int(run))

    def run_numbers(self, **where: Any) -> NDArray[np.int64]:
        """What `plan.recipe_of` takes."""
        return self.plan.run_numbers()[self._index(where)]

    def run(self, seed: int | None = None, **where: Any) -> RunData:
        """Make one run again, with every episode, its graph and its events."""
        return run_recipe(self.recipe(seed, **where))

    def save(self, out: str | PathLike[str]) -> None:
        """Write a folder that `askac.load`, `askac open` and `askac export` read anywhere."""
        folder = SweepFolder(files.require_unused(out))
        folder.prepare(self.plan)
        with files.writing_to(folder.path):
            self._records.tofile(folder.log)
            files.write_csv(folder.path / "runs.csv", self.runs)

    def __repr__(self) -> str:
        return f"<Sweep in {self.world.name}, {self.done:,} of {self.plan.size:,} runs>"

    def _sums(self, column: str) -> Floats:
        return self._records["sums"][one_of("column", column, COLUMNS)]

    def _gather(self, by_record: Floats, where: dict[str, Any]) -> Floats:
        rows = self._rows[self._index(where)]
        gathered = np.full((*rows.shape, *by_record.shape[1:]), np.nan)
        gathered[rows != _MISSING] = by_record[rows[rows != _MISSING]]
        return gathered

    def _index(self, where: dict[str, Any]) -> tuple[Any, ...]:
        for name, value in where.items():
            one_of(name, value, self.axes[one_of("The parameter", name, self.axes)])
        return tuple(
            values.index(where[name]) if name in where else slice(None)
            for name, values in self.axes.items()
        )

    def _condition(self, where: dict[str, Any]) -> dict[str, Any]:
        """A value on every axis. One that has a single value need not be named."""
        for name, values in self.axes.items():
            if len(values) > 1:
                one_of(name, where.get(name), values)
        return {name: values[0] for name, values in self.axes.items()} | where
