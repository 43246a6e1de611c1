"""State aggregation: a grid over the first two components of an observation (Eq. 2 to 5).

Each cell is an abstract state, numbered row × fineness + column, and stands for the observations
in it by its centre.
"""

import math
from typing import NamedTuple

import numpy as np

from askac_core.compiled import Floats, Ints, Record, fields, helper, new_record

# A point is an observation with each component scaled to a whole number below LEVELS. That takes
# a quarter of the memory, and makes tile coding integer arithmetic.
BITS = 16
LEVELS = 1 << BITS

_TOTALS = fields(observations=np.int64, cells=np.int64, distance=float)


class Aggregation(NamedTuple):
    fineness: int
    low: Floats
    span: Floats
    latest: Ints  # by cell: the last point that was seen there
    visited: Ints  # by cell: whether there was one
    totals: Record

    @classmethod
    def over(cls, low: Floats, high: Floats, fineness: int) -> "Aggregation":
        low, cells = np.array(low, float), fineness**2
        span = np.where(high > low, high - low, 1.0)
        latest = np.zeros((cells, len(low)), np.uint16)
        return cls(fineness, low, span, latest, np.zeros(cells, bool), new_record(_TOTALS))

    def centres(self, cells: Ints) -> Floats:
        """(x, y) rows, in the units of an observation."""
        row, column = np.divmod(cells, self.fineness)
        return self.low[:2] + (np.column_stack([column, row]) + 0.5) * self.span[:2] / self.fineness

    def measures(self) -> dict[str, float]:
        observations, cells, distance = self.totals.item()
        compression_ratio = observations / max(cells, 1)  # Eq. 2
        representation_error = distance / max(observations, 1)  # Eq. 3
        return {
            "compression_ratio": compression_ratio,
            "representation_error": representation_error,
            "z": compression_ratio / representation_error if distance else 0.0,  # Eq. 5
        }


@helper
def aggregate(grid: Aggregation, observation: Floats) -> int:
    """Count an observation, make it the latest point of its cell, and return the cell."""
    column, x_error = _place(grid, observation, 0)
    row, y_error = _place(grid, observation, 1)
    cell = row * grid.fineness + column
    for axis in range(len(grid.low)):
        grid.latest[cell, axis] = _division(grid, observation, axis, LEVELS)
    grid.totals["observations"] += 1
    grid.totals["cells"] += not grid.visited[cell]
    grid.totals["distance"] += math.sqrt(x_error * x_error + y_error * y_error)
    grid.visited[cell] = True
    return cell


@helper
def _place(grid: Aggregation, observation: Floats, axis: int) -> tuple[int, float]:
    """Which row or column an observation is in, and how far it is from the middle of that."""
    index = _division(grid, observation, axis, grid.fineness)
    middle = grid.low[axis] + (index + 0.5) * grid.span[axis] / grid.fineness
    return index, observation[axis] - middle


@helper
def _division(grid: Aggregation, observation: Floats, axis: int, divisions: int) -> int:
    share = (observation[axis] - grid.low[axis]) / grid.span[axis]
    return min(max(int(share * divisions), 0), divisions - 1)
