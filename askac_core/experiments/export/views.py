"""A view: what to show of which runs. Screen, print, data and command all come from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from askac_core.errors import InputError
from askac_core.experiments.export import (
    run_charts,
    run_tasks,
    selection,
    sweep_charts,
    sweep_tables,
)
from askac_core.experiments.export.drawing import Drawing
from askac_core.experiments.export.options import KINDS, FigureOptions
from askac_core.experiments.export.sources import Result
from askac_core.experiments.runs import RunData
from askac_core.experiments.sweeps.data import SweepData

_OF_SWEEPS = {
    "curves": sweep_charts.curves,
    "transfer": sweep_charts.transfer,
    "tests": sweep_charts.tests,
    "robustness": sweep_charts.robustness,
    "convergence": sweep_charts.convergence,
    "heatmap": sweep_charts.heatmap,
    "table": sweep_tables.conditions,
    "runs": sweep_tables.runs,
}
_OF_RUNS = {
    "curves": run_charts.curves,
    "table": run_charts.table,
    "transfer": run_tasks.transfer,
    "tests": run_tasks.tests,
}


@dataclass(frozen=True)
class FigureView:
    """A figure's name and options, with the results that it shows."""

    results: list[Result]  # one sweep, or some runs
    figure: str
    options: FigureOptions

    @classmethod
    def of(cls, results: list[Result], figure: str, options: Mapping[str, Any]) -> "FigureView":
        """Check options that may be text, and in the words of the screen."""
        chosen, first = FigureOptions.checked(figure, options), results[0]
        if isinstance(first, SweepData):
            if chosen.label and figure in _OF_SWEEPS:
                raise InputError("label names runs. A sweep's lines are named by their parameters.")
            return cls(results, figure, selection.resolved(first, chosen))
        if KINDS[figure].needs_sweep:
            raise InputError(f"{figure} needs a sweep, which `askac sweep` makes. This is one run.")
        if chosen.where or chosen.seed is not None:
            raise InputError("where and seed pick a run out of a sweep. This is a single run.")
        if chosen.baseline:
            raise InputError("baseline needs a sweep: one run has no seeds to pair.")
        if len(results) > 1 and not KINDS[figure].compares:
            raise InputError(f"{figure} shows one run, not {len(results)}.")
        return cls(results, figure, chosen)

    @property
    def sweep(self) -> SweepData | None:
        return self.results[0] if isinstance(self.results[0], SweepData) else None

    @cached_property
    def runs(self) -> list[RunData]:
        """The runs to show. Of a sweep, the options pick one, which is made again."""
        if self.sweep is None:
            return [run for run in self.results if isinstance(run, RunData)]
        return [
            self.sweep.run(self.options.seed, **selection.one_condition(self.sweep, self.options))
        ]

    @cached_property
    def drawing(self) -> Drawing:
        if self.sweep is not None and self.figure in _OF_SWEEPS:
            return _OF_SWEEPS[self.figure](self.sweep, self.options)
        if self.figure in _OF_RUNS:
            return _OF_RUNS[self.figure](self.runs, self.options)
        from askac_core.experiments.export.run_sheets import SHEETS  # these need matplotlib

        return SHEETS[self.figure](self.runs, self.options)
