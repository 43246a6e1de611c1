"""What a sweep keeps of each run: one record of fixed size, with a checksum."""

import zlib
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from askac_core.errors import InputError
from askac_core.experiments.metrics import (
    COLUMNS,
    METRICS,
    TEST_COLUMNS,
    TEST_METRICS,
    measure,
    uncut_rows,
)
from askac_core.experiments.runs import RunData
from askac_core.figures.outcome import episodes_by_task
from askac_core.params import Params

Records = NDArray[Any]

POINTS_BY_STEPS = 300
TASK_COLUMNS = (*COLUMNS, "episodes", "optimal_steps")
_MOST_TESTS, _TESTS_WITHOUT_BUDGET = 10_000, 500
# Up to each of these episodes, a curve is kept as sums over bins of this width.
_BIN_WIDTHS = {500: 1, 2_000: 10, 10_000: 50, 100_000: 500, 1_000_000: 5_000}
_SEALED = 2**32  # added to a checksum, so that zeros are never a sound record
_FORMAT_1_METRICS = (
    "final_steps final_decisions final_skills final_reward final_success convergence_episodes "
    "converged total_steps training_steps communities subgoals skills complexes tree_height"
)
_FORMAT_1_COLUMNS = "steps decisions skills reward success training_steps"


class Layout(BaseModel):
    """The fields of a sweep's records.

    It is stored with the sweep, so a later release may measure more without a new format.
    """

    model_config = ConfigDict(frozen=True)

    bin_ends: list[int] = Field(min_length=1)  # the last episode of each bin
    # For each group of a record, how many numbers each of its fields holds; None for just one.
    groups: dict[str, dict[str, int | None]]
    checksum_start: int | None  # ties the records to their plan. Format 1 has no checksums

    @model_validator(mode="after")
    def _whole(self) -> "Layout":
        bins = set(self.groups.get("sums", {}).values())
        if bins != {len(self.bin_ends)} or not self.dtype["metrics"].names:
            raise ValueError("the groups do not match the bins")
        return self

    @classmethod
    def make(cls, conditions: list[Params], windows: list[tuple[int, int]], start: int) -> "Layout":
        lengths = {params.total_episodes for params in conditions}
        ends = {end for first, last in windows for end in (first - 1, last)} | lengths
        for limit, width in _BIN_WIDTHS.items():
            ends.update(range(width, min(limit, max(lengths)) + 1, width))
        bin_ends = sorted(ends - {0})
        tasks, tests = max(params.tasks for params in conditions), max(map(_tests_kept, conditions))
        groups: dict[str, Any] = {
            "metrics": dict.fromkeys(METRICS | TEST_METRICS if tests else METRICS),
            "sums": dict.fromkeys(COLUMNS, len(bin_ends)),
            "digests": {"graph": None},
        }
        if tasks:
            groups["tasks"] = dict.fromkeys(TASK_COLUMNS, tasks)
        if any(params.budget for params in conditions):
            groups["by_steps"] = dict.fromkeys(COLUMNS, POINTS_BY_STEPS)
        if tests:
            groups["tests"] = dict.fromkeys(TEST_COLUMNS, tests)
        return cls(bin_ends=bin_ends, groups=groups, checksum_start=start)

    @classmethod
    def of_format_1(cls, bin_ends: list[int]) -> "Layout":
        groups: dict[str, Any] = {
            "metrics": dict.fromkeys(_FORMAT_1_METRICS.split()),
            "sums": dict.fromkeys(_FORMAT_1_COLUMNS.split(), len(bin_ends)),
        }
        return cls(bin_ends=bin_ends, groups=groups, checksum_start=None)

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        groups = [
            (group, [(name, "<f8", () if n is None else (n,)) for name, n in sizes.items()])
            for group, sizes in self.groups.items()
        ]
        return np.dtype([("run", "<i8"), *groups, ("seal", "<i8")])

    def record_of(self, number: int, run: RunData) -> Records:
        """Measure a run as one record, not yet sealed.

        What the run lacks, or cannot know, is NaN.
        """
        measured = {
            "metrics": measure(run.recipe, run.history, run.snapshot),
            "sums": self._sums(run),
            "digests": {"graph": _graph_digest(run)},
            "tasks": _task_sums(run),
            "by_steps": _means_by_steps(run),
            "tests": run.tests,
        }
        record = np.full(self.dtype.itemsize // 8, np.nan).view(self.dtype)
        record["run"] = number
        for group, sizes in self.groups.items():
            for name in sizes.keys() & measured.get(group, {}).keys():
                values = np.asarray(measured[group][name], float).ravel()[: sizes[name]]
                record[group][name].reshape(-1)[: len(values)] = values
        return record

    def sealed(self, record: Records, numbers: list[int]) -> bytes:
        """The record as it is stored, once for each of these runs."""
        copies = np.repeat(record, len(numbers))
        copies["run"] = numbers
        copies["seal"] = self._seals(copies)
        return copies.tobytes()

    def sound(self, records: Records) -> NDArray[np.bool_]:
        """Which records are as they were written, as far as can be told."""
        sealed = records["seal"] == self._seals(records)
        return sealed & self._consistent(records) if self.checksum_start is None else sealed

    def difference(self, stored: Records, made: Records) -> str:
        """The name of the first thing in which two records of a run differ, if any."""
        for group, sizes in self.groups.items():
            for name in sizes:
                values = stored[group][name], made[group][name]
                if not np.allclose(*values, rtol=1e-12, atol=0, equal_nan=True):
                    return name
        return ""

    def _sums(self, run: RunData) -> dict[str, NDArray[np.float64]]:
        """Sum each column over the bins that the run completed: a budget may end it within one."""
        ends = np.array(self.bin_ends)
        starts = np.append(0, ends[ends <= len(run.history.episodes)])
        return {
            name: np.add.reduceat(run.episodes[name][: starts[-1]], starts[:-1], dtype=float)
            for name in COLUMNS
        }

    def _seals(self, records: Records) -> NDArray[np.int64]:
        if (start := self.checksum_start) is None:
            return np.ones(len(records), np.int64)
        rows = records.view(np.uint8).reshape(-1, self.dtype.itemsize)[:, :-8]
        return np.array([zlib.crc32(row, start) for row in rows], np.int64) + _SEALED

    def _consistent(self, records: Records) -> NDArray[np.bool_]:
        """Tell which records' totals and means fit their curves, for a format with no checksum."""
        metrics, sums, ends = records["metrics"], records["sums"], np.array(self.bin_ends)
        reached, widths = ~np.isnan(sums["steps"]), np.diff(ends, prepend=0)
        episodes = (reached * widths).sum(axis=1)
        tenth = np.maximum(episodes // 10, 1)
        in_tenth = ends > (episodes - tenth)[:, None]
        with np.errstate(all="ignore"):  # damaged bytes may be any number
            fits = [
                np.nansum(sums["steps"], axis=1) == metrics["total_steps"],
                np.nansum(sums["training_steps"], axis=1) == metrics["training_steps"],
                (metrics["convergence_episodes"] >= 1) & (metrics["final_decisions"] > 0),
                (metrics["converged"] == 1) | (metrics["convergence_episodes"] == episodes),
                (metrics["tree_height"] > 0) == (metrics["skills"] + metrics["complexes"] > 0),
                ~((sums["decisions"] < widths) | (sums["success"] > widths)).any(axis=1),
                ~(sums["steps"] < sums["decisions"]).any(axis=1),
                ~(sums["decisions"] < sums["skills"]).any(axis=1),
            ]
            for name in ("steps", "decisions", "skills", "reward", "success"):
                final = np.nansum(sums[name] * in_tenth, axis=1) / tenth
                binned_otherwise = ~np.isin(episodes - tenth, ends)
                fits.append(binned_otherwise | np.isclose(final, metrics[f"final_{name}"]))
        return np.all(fits, axis=0)


def _tests_kept(params: Params) -> int:
    if not params.test_every:
        return 0
    steps = params.budget * max(params.tasks, 1)
    if steps // params.test_every > _MOST_TESTS:
        raise InputError(
            f"A run of a sweep has at most {_MOST_TESTS:,} tests. Make test_every at least "
            f"{-(-steps // _MOST_TESTS):,}."
        )
    return max(steps // params.test_every, 1) if steps else _TESTS_WITHOUT_BUDGET


def _task_sums(run: RunData) -> dict[str, Any]:
    if not run.params.tasks:
        return {}
    numbers, tasks = run.episodes["task"] - 1, episodes_by_task(run.world, run.params, run.history)
    return {name: np.bincount(numbers, run.episodes[name]) for name in COLUMNS} | {
        "episodes": np.bincount(numbers),
        "optimal_steps": [task.shortest for task in tasks],
    }


def _means_by_steps(run: RunData) -> dict[str, Any]:
    """In each of equal shares of the budget, the mean over its steps of the episode under way."""
    if not run.params.budget:
        return {}
    episodes = run.episodes
    steps, shown = episodes["steps"], uncut_rows(run.history)
    marks = np.linspace(0, run.params.budget * max(run.params.tasks, 1), POINTS_BY_STEPS + 1)
    ends = np.append(0, steps.cumsum())
    means = {}
    for name in COLUMNS:
        areas = np.append(0, np.cumsum(episodes[name][shown] * steps, dtype=float))
        means[name] = np.diff(np.interp(marks, ends, areas, right=np.nan)) / marks[1]
    return means


def _graph_digest(run: RunData) -> int:
    """Digest the graph, communities and skills, which the curves do not show.

    Its columns are named, so that a new one changes nothing.
    """
    digest = 0
    for rows, names in (
        (run.history.edges, ("u", "v", "step")),
        (run.snapshot.nodes, ("state", "community", "subgoal", "visits")),
        (run.snapshot.options, ("first", "second", "subgoal", "alive", "born_step")),
    ):
        for name in names:
            digest = zlib.crc32(rows[name].astype("<i8").tobytes(), digest)
    return digest
