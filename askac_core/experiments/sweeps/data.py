"""The runs of a sweep that have finished, and statistics over their seeds."""

import shlex
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError, one_of
from askac_core.experiments import files
from askac_core.experiments.metrics import (
    COLUMNS,
    METRICS,
    TEST_METRICS,
    difference_of,
    estimate_of,
)
from askac_core.experiments.runs import RunData, run_recipe
from askac_core.experiments.statistics import Estimate, Floats
from askac_core.experiments.sweeps.commands import command_of
from askac_core.experiments.sweeps.folder import LOG_FILE, TABLE_FILE, SweepFolder
from askac_core.experiments.sweeps.plans import SweepPlan, Worlds
from askac_core.experiments.sweeps.records import POINTS_BY_STEPS, Records
from askac_core.figures.captions import described
from askac_core.figures.tables import csv_bytes
from askac_core.params import SETTINGS

_MISSING = -1
_FRACTIONAL = ("final_", "area_", "coverage", "test_")  # the other metrics count


class Curve(NamedTuple):
    """Estimates along an axis of episodes, steps or tasks."""

    x: Floats
    y: Estimate


class Convergence(NamedTuple):
    """How many seeds have converged by each episode."""

    episodes: NDArray[np.int64]
    converged: NDArray[np.int64]
    seeds: int  # that have finished

    @property
    def share(self) -> Floats:
        return self.converged / (self.seeds or np.nan)


class SweepData:
    """A sweep's plan and its finished runs. `SweepResult` describes the shape of the arrays."""

    folder: Path | None = None  # where it is stored

    def __init__(self, plan: SweepPlan, records: Records, loaded: Worlds | None = None) -> None:
        self.plan, self.axes, self.seeds = plan, plan.axes, plan.seeds
        self.compared, self.varied = plan.compared, plan.varied
        self.world = plan.world
        self.worlds = {name: world.source for name, world in plan.worlds.items()}
        self.title = f"{len(self.worlds)} worlds" if len(self.worlds) > 1 else plan.world_name(0)
        groups = plan.layout.groups
        metrics = (METRICS | TEST_METRICS).items()
        self.metrics = {name: label for name, label in metrics if name in groups["metrics"]}
        self.tasks = groups.get("tasks", {}).get("steps") or 0  # the most that a run has
        self.tested, self.has_budget = "tests" in groups, "by_steps" in groups
        self.columns = {name: label for name, label in COLUMNS.items() if name in groups["sums"]}
        # An environment object cannot be built again from the plan.
        self._objects = {n: at for n, at in (loaded or {}).items() if at.source.kind == "object"}
        self._records, sound = records, _sound_rows(plan, records)
        self._row_of_run = np.full(plan.size, _MISSING)
        self._row_of_run[records["run"][sound]] = sound
        self._rows = self._row_of_run[plan.run_numbers()]
        self.done = int((self._rows != _MISSING).sum())
        # How many of the missing runs were lost to damage, and not merely never made.
        self.damaged = min(len(records) - len(sound), plan.size - self.done)
        self.optimal_steps = self.optimum()

    @classmethod
    def read(cls, folder: SweepFolder) -> "SweepData":
        plan = folder.plan()
        sweep = cls(plan, folder.records(plan))
        sweep.folder = folder.path
        return sweep

    @property
    def pending(self) -> list[int]:
        """The numbers of the runs that have not finished."""
        return np.flatnonzero(self._row_of_run == _MISSING).tolist()

    @property
    def finished(self) -> bool:
        return self.done == self.plan.size

    @property
    def command(self) -> str:
        """The command line that makes this sweep again, but for --out and --plugin."""
        worlds = self.plan.worlds.items()
        nameless = any(not world.words or name != world.source.name for name, world in worlds)
        if self.folder and (nameless or self.plan.skills or self.plan.outdated):
            return shlex.join(["askac", "sweep", str(self.folder)])
        return command_of(self.plan)

    @cached_property
    def runs(self) -> dict[str, NDArray[Any]]:
        """Columns with a row for each finished run: what tells it apart, and its metrics."""
        places = np.nonzero(self._rows != _MISSING)
        axes = {**self.axes, "seed": self.seeds}
        labels = {name: np.array(axes[name])[at] for name, at in zip(axes, places, strict=True)}
        first = ["agent", "seed"]
        if self.axes.keys() & {"world", "method"}:
            first = ["world", "method", *first]
            conditions = range(len(self.plan.differences))
            at = self.plan.run_numbers()[places] % len(conditions)
            labels["world"] = np.array([self.plan.world_name(c) for c in conditions])[at]
            labels["agent"] = np.array([self.plan.params_of(c)["agent"] for c in conditions])[at]
            labels.setdefault("method", labels["agent"])
        columns = {name: labels[name] for name in first} | labels
        metrics = self._records["metrics"][self._rows[places]]
        for name in self.metrics:
            counts = not name.startswith(_FRACTIONAL) and np.isfinite(metrics[name]).all()
            if name in labels:
                columns[f"given_{name}"] = labels[name]
            columns[name] = metrics[name].astype(int if counts else float)
        return columns

    def optimum(self, **where: Any) -> float | None:
        """The shortest path in the chosen world. None if unknown, or for several or for tasks."""
        names = [where["world"]] if "world" in where else list(self.worlds)
        world = self.plan.worlds[one_of("world", names[0], self.worlds)]
        return None if names[1:] or self.tasks else world.optimal_steps

    def agent_of(self, **where: Any) -> str:
        """The agent of the chosen method or condition."""
        return self._params(where)["agent"]

    def value_on(self, axis: str, typed: Any) -> Any:
        """The value of an axis that some text, such as "0.5" or "true", stands for."""
        values = self.axes[one_of("The axis", axis, self.axes)]
        if isinstance(typed, str) and not isinstance(values[0], str):
            if axis in SETTINGS:
                typed = SETTINGS[axis].checked(typed)
            else:  # of a plug-in that is not loaded
                words = {str(at).lower().removesuffix(".0"): at for at in values}
                typed = words.get(typed.lower().removesuffix(".0"), typed)
        return one_of(axis, typed, values)

    def values(self, metric: str, **where: Any) -> Floats:
        """A metric of each run. NaN where the run has not finished, or the metric is unknown."""
        return self._gather(self._records["metrics"][one_of("metric", metric, self.metrics)], where)

    def window(self, column: str, first: int, last: int, **where: Any) -> Floats:
        """The mean of a column from one episode up to and including another, in each run."""
        starts, ends = self.plan.bin_starts, self.plan.bin_ends
        if first not in starts or last not in ends or first > last:
            raise InputError(
                f"This sweep kept no sums for episodes {first} to {last}. Its runs have up to "
                f"{ends[-1]:,} episodes, and windows past the 500th must be given to it beforehand."
            )
        sums = self._field("sums", column)[:, starts.index(first) : ends.index(last) + 1]
        return self._gather(sums, where).sum(axis=-1) / (last - first + 1)

    def estimate(self, metric: str, **where: Any) -> Estimate:
        """The mean over seeds, with its 95% confidence interval."""
        return estimate_of(metric, self.values(metric, **where))

    def difference(
        self, metric: str, name: str | None = None, baseline: str | None = None, **where: Any
    ) -> Estimate:
        """One agent or method less another, seed by seed."""
        pair = where.pop(self.compared, name), baseline
        ours, theirs = (self.values(metric, **where, **{self.compared: one}) for one in pair)
        return difference_of(metric, ours, theirs)

    def table(self, metric: str, baseline: str | None = None) -> dict[str, NDArray[Any]]:
        """Columns with a row for each condition, and its difference from an agent or method."""
        values = self.values(metric)
        grids = np.meshgrid(*map(np.array, self.axes.values()), indexing="ij")
        mean, low, high, seeds = estimate_of(metric, values)
        columns = dict(zip(self.axes, grids, strict=True))
        columns |= {"seeds": seeds, "mean": mean, "low": low, "high": high}
        if baseline is not None:
            theirs = self.values(metric, **{self.compared: baseline})
            theirs = np.expand_dims(theirs, list(self.axes).index(self.compared))
            found = difference_of(metric, values, theirs)
            is_other = columns[self.compared] != baseline  # the baseline differs from itself by 0
            mean, low, high = (np.where(is_other | np.isnan(part), part, 0) for part in found[:3])
            columns |= {"difference": mean, "difference_low": low, "difference_high": high}
        return {name: column.ravel() for name, column in columns.items()}

    def curve(
        self, column: str, by: Literal["episode", "steps"] = "episode", **where: Any
    ) -> Curve:
        """A learning curve of one condition.

        By steps, it runs to the budget. Without one, steps count those spent training subpolicies,
        and the curves of a world all reach as far as its longest run. A run that ended earlier is
        then held at the mean of its last tenth; see `steps_reached`.
        """
        where = self._condition(where)
        by_episode = one_of("by", by, ("episode", "steps")) == "episode"
        if (budget := self._budget(where)) and not by_episode:
            x = np.linspace(0, budget, POINTS_BY_STEPS + 1)[1:]
            return _curve(column, x, self._gather(self._field("by_steps", column), where))
        starts, ends = np.array(self.plan.bin_starts), np.array(self.plan.bin_ends)
        means = self._gather(self._field("sums", column), where) / (ends - starts + 1)
        sums = self._records["sums"]
        spent = self._gather(sums["steps"], where) + self._gather(sums["training_steps"], where)
        if by_episode or np.isnan(spent).all():
            return _curve(column, (starts + ends) / 2, means, spent)

        world = {name: at for name, at in where.items() if name == "world"}
        longest = np.nanmax(self._all_steps(world))
        x = np.linspace(np.nanmin(spent[:, 0]), longest, POINTS_BY_STEPS)
        levels = []
        for run, steps in zip(means, spent, strict=True):
            if bins := int((~np.isnan(steps)).sum()):
                tenth = ends[:bins] > ends[bins - 1] - max(ends[bins - 1] // 10, 1)
                final = np.average(run[:bins], weights=tenth * (ends - starts + 1)[:bins])
                levels.append(
                    np.append(run[:bins], final)[np.searchsorted(steps[:bins].cumsum(), x)]
                )
        return Curve(x, estimate_of(column, np.transpose(levels)))

    def steps_reached(self, **where: Any) -> float:
        """How far every seed of a condition got. Past this, its curve by steps is partly held."""
        where = self._condition(where)
        return self._budget(where) or float(np.fmin.reduce(self._all_steps(where)))

    def test_curve(self, column: str, **where: Any) -> Curve:
        """The greedy test episodes of one condition, by the steps taken before each."""
        where = self._condition(where)
        values, steps = (self._gather(self._field("tests", n), where) for n in (column, "steps"))
        x = np.arange(1.0, values.shape[1] + 1) * self._params(where).get("test_every", 0)
        return _curve(column, x, values, steps)

    def task_values(self, column: str, **where: Any) -> Floats:
        """The sum of a column in each task of each run; or `episodes`, or `optimal_steps`.

        The last two axes are the seed and the task.
        """
        return self._gather(self._field("tasks", column), where)

    def by_task(self, column: str, **where: Any) -> Curve:
        """What each task cost in one condition: the mean over seeds of `task_values`."""
        where = self._condition(where)
        values, steps = (self.task_values(name, **where) for name in (column, "steps"))
        counted = "skills" if column == "success" else column  # a count of successes is no share
        return _curve(counted, np.arange(1.0, self.tasks + 1), values, steps)

    def convergence(self, **where: Any) -> Convergence:
        """How many seeds of one condition have converged by each episode at which that changes."""
        where = self._condition(where)
        episodes = self.values("convergence_episodes", **where)
        times = episodes[self.values("converged", **where) == 1]
        x = np.unique([0, *(times - 1), *times, np.nanmax(episodes, initial=0)]).astype(int)
        return Convergence(x, (times <= x[:, None]).sum(axis=1), int(np.isfinite(episodes).sum()))

    def run_numbers(self, **where: Any) -> NDArray[np.int64]:
        """The numbers of the chosen runs, as `rerun` takes them."""
        return self.plan.run_numbers()[self._index(where)]

    def recipe(self, seed: int | None = None, **where: Any) -> Recipe:
        """All that decides one run. The seed is the first, unless given."""
        return self._recipe(self._number(seed, where))

    def run(self, seed: int | None = None, **where: Any) -> RunData:
        """Make one run again, with every episode, its graph and its events."""
        return self.rerun(self._number(seed, where))

    def rerun(self, number: int) -> RunData:
        """Make a run again, and refuse it unless it is the one that was stored."""
        if self._row_of_run[number] == _MISSING:
            self.plan.check_repeatable()
        run = run_recipe(self._recipe(number))
        self.check_record(self.plan.layout.record_of(number, run))
        return run

    def check_record(self, made: Records) -> None:
        """Refuse the record of a run that was made again, if it differs from the stored one."""
        plan, number = self.plan, made["run"].item()
        row = self._row_of_run[number]
        if row != _MISSING and (name := plan.layout.difference(self._records[row], made[0])):
            seed, condition = divmod(number, len(plan.conditions))
            run = described(plan.conditions[condition] | {"seed": self.seeds[seed]})
            causes = ", ".join([*plan.plugins, "the world"])
            raise InputError(
                f"Made again, a run of this sweep ({run}) differs from the stored one in {name}. "
                f"Either {causes} or the learner has changed since version {plan.version} made it, "
                "or something draws random numbers without the run's seed."
            )

    def save(self, out: str | PathLike[str]) -> None:
        """Write a folder that `askac.load`, `askac open` and `askac export` read anywhere."""
        contents = {
            files.PLAN_FILE: files.json_bytes(self.plan.model_dump()),
            LOG_FILE: self._records.tobytes(),
            TABLE_FILE: csv_bytes(self.runs),
        }
        files.save_results(out, contents)

    def __repr__(self) -> str:
        lost = f", {self.damaged:,} damaged" if self.damaged else ""
        return f"<Sweep in {self.title}, {self.done:,} of {self.plan.size:,} runs{lost}>"

    def _number(self, seed: int | None, where: dict[str, Any]) -> int:
        seed = one_of("seed", self.seeds[0] if seed is None else seed, self.seeds)
        return int(self.run_numbers(**self._condition(where))[self.seeds.index(seed)])

    def _recipe(self, number: int) -> Recipe:
        return self.plan.recipe_of(number, self._objects.get(self.plan.world_name(number)))

    def _params(self, where: dict[str, Any]) -> dict[str, Any]:
        return self.plan.params_of(int(self.run_numbers(**where).flat[0]))

    def _budget(self, where: dict[str, Any]) -> int:
        """The budget of a whole run in steps, or 0."""
        params = self._params(where)
        return params.get("budget", 0) * max(params.get("tasks", 0), 1)

    def _field(self, group: str, column: str) -> Floats:
        if (columns := self.plan.layout.groups.get(group)) is None:
            raise InputError(f"The runs of this sweep had no {group}.")
        return self._records[group][one_of("column", column, columns)]

    def _all_steps(self, where: dict[str, Any]) -> Floats:
        return self.values("total_steps", **where) + self.values("training_steps", **where)

    def _gather(self, by_record: Floats, where: dict[str, Any]) -> Floats:
        rows = self._rows[self._index(where)]
        gathered = np.full((*rows.shape, *by_record.shape[1:]), np.nan)
        gathered[rows != _MISSING] = by_record[rows[rows != _MISSING]]
        return gathered

    def _index(self, where: dict[str, Any]) -> tuple[Any, ...]:
        known = {"world": list(self.worlds)} | self.axes  # a lone world may be named too
        for name, value in where.items():
            one_of(name, value, known[one_of("The parameter", name, known)])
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


def _curve(column: str, x: Floats, by_seed: Floats, steps: Floats | None = None) -> Curve:
    """Estimate a curve as far as every finished seed has steps."""
    known = np.ones(by_seed.shape, bool) if steps is None else ~np.isnan(steps)
    reached = known[known[:, 0]].all(axis=0) & known.any()
    return Curve(x[reached], estimate_of(column, by_seed.T[reached]))


def _sound_rows(plan: SweepPlan, records: Records) -> NDArray[np.intp]:
    runs = records["run"]
    sound = plan.layout.sound(records) & (runs >= 0) & (runs < plan.size)
    # Without a checksum, a record whose number was zeroed passes for run 0. So of several records
    # that claim one run, only those count that another bears out.
    numbers, claims = np.unique(runs[sound], return_counts=True)
    for number in numbers[claims > 1] if plan.layout.checksum_start is None else ():
        rivals = np.flatnonzero(sound & (runs == number))
        contents = [records[row].tobytes() for row in rivals]
        sound[rivals] = [contents.count(content) > 1 for content in contents]
    return np.flatnonzero(sound)
