"""What a report is made of, and the one rule by which a result matches the paper's or does not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from askac_core.experiments.metrics import estimate_of
from askac_core.experiments.statistics import Estimate, estimate, estimate_share

# Empty where the paper prints nothing.
Verdict = Literal["match", "lower", "higher", "unsettled", ""]

PRESETS = {"paper": "Printed parameters", "default": "Our defaults"}
TOLERANCE = 0.1  # of the paper's value, which comes without an interval
POINTS = {"success": 1.0, "reduction": 10.0}  # the tolerance of a percentage
_BETTER = {"decisions": "lower", "steps": "lower", "success": "higher", "reward": "higher"}
# For the measures that no sweep holds as they are.
_INTERVALS: dict[str, Callable[[ArrayLike], Estimate]] = {
    **dict.fromkeys([*POINTS, "ratio"], estimate),
    "share": estimate_share,
}


class Printed(NamedTuple):
    """A value that the paper prints, or a range that its text allows."""

    text: str
    low: float
    high: float

    @classmethod
    def of(cls, value: float | None) -> "Printed | None":
        return None if value is None else cls(f"{round(value, 2):g}", value, value)


class Measured(NamedTuple):
    """A mean over seeds, and its 95% interval."""

    mean: float
    low: float  # NaN with one seed
    high: float
    seeds: int

    @classmethod
    def of(cls, measure: str, by_seed: ArrayLike) -> "Measured":
        interval = _INTERVALS.get(measure, partial(estimate_of, measure))
        mean, low, high, seeds = interval(by_seed)
        return cls(float(mean), float(low), float(high), int(seeds))


def ratio(ours: Any, theirs: Any) -> Any:
    """The ratio of two means, as a value for each seed whose spread gives its interval.

    Each value is the ratio plus its first-order change with that seed (the delta method).
    """
    of_means = np.mean(ours) / np.mean(theirs)
    return of_means + (ours - of_means * theirs) / np.mean(theirs)


@dataclass(frozen=True)
class Cell:
    """One result: the paper's value, if it has one, and ours with each set of parameters."""

    world: str
    agent: str
    measure: str
    at: str  # the episodes, or the value of a parameter
    paper: Printed | None
    ours: Mapping[str, Measured]  # by line: a preset, or a change to the printed parameters

    @property
    def subject(self) -> tuple[str, str, str, str]:
        """What is measured, whatever the parameters."""
        return self.world, self.agent, self.measure, self.at

    def verdict(self, line: str) -> Verdict:
        """Compare with the paper: a match by our mean, a difference only by our whole interval."""
        if self.paper is None:
            return ""
        ours, slack = self.ours[line], POINTS.get(self.measure, TOLERANCE * self.paper.low)
        low, high = self.paper.low - slack, self.paper.high + slack
        if low <= ours.mean <= high:
            return "match"
        return "lower" if ours.high < low else "higher" if ours.low > high else "unsettled"

    def differs(self, line: str) -> bool:
        return self.verdict(line) in ("lower", "higher")

    def standing(self, line: str) -> str:
        """A difference as "better" or "worse", or "different" where neither way is better."""
        verdict = self.verdict(line)
        if not self.differs(line):
            return verdict
        if self.measure not in _BETTER:
            return "different"
        return "better" if verdict == _BETTER[self.measure] else "worse"


class ResultRow(NamedTuple):
    title: str
    detail: str
    cells: list[Cell | None]


@dataclass(frozen=True)
class ResultTable:
    name: str  # of its CSV file
    caption: str
    columns: list[str]
    lines: Mapping[str, str]  # the label of each line that a cell has below the paper's
    rows: list[ResultRow]
    is_probe: bool = False  # evidence for the reasons, and not one of the paper's results

    def entries(self) -> list[tuple[Cell, str]]:
        """Each result of ours, as a cell and a line."""
        cells = (cell for row in self.rows for cell in row.cells if cell)
        return [(cell, line) for cell in cells for line in self.lines if line in cell.ours]


class Picture(NamedTuple):
    caption: str
    svg: bytes


@dataclass(frozen=True)
class Part:
    """What a report shows for one of the paper's tables or figures, or for a comparison of ours."""

    lead: str
    tables: list[ResultTable] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    data: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # columns, by CSV name
    cut_short: bool = False  # its runs have fewer episodes than the paper's
