"""Learning curves, made readable and light."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

LONG_RUN = 1000  # episodes; beyond it, all the learning would crowd the left edge of an even axis
_SETTLED = 40  # episodes


def smoothing_window(episodes: int) -> int:
    """Episodes to average over: about a fiftieth of the run, odd, and at most 21."""
    return min(episodes, LONG_RUN) // 100 * 2 + 1


def smoothed(values: ArrayLike, window: int) -> NDArray[np.float64]:
    """A centred moving mean, whose window shrinks at the ends and so never shifts a trend."""
    array = np.asarray(values, np.float64)
    known = np.isfinite(array)
    index = np.arange(len(array))
    reach = np.minimum(np.minimum(index, index[::-1]), window // 2)
    sums, counts = (np.append(0, np.cumsum(part)) for part in (np.where(known, array, 0), known))
    after, before = index + reach + 1, index - reach
    means = (sums[after] - sums[before]) / np.maximum(counts[after] - counts[before], 1)
    return np.where(known & (reach > 0), means, array)


def thinned(values: ArrayLike, most: int = 1000) -> NDArray[np.intp]:
    """Indices of at most `most` points that keep both ends, and each stretch's peak and trough."""
    array = np.asarray(values, np.float64)
    if len(array) <= most:
        return np.arange(len(array))
    # Stretches are short at first, since a logarithmic axis spreads the first episodes out.
    edges = np.r_[np.linspace(0, len(array), most // 4), np.geomspace(1, len(array), most // 4)]
    stretches = pairwise(np.unique(edges.round().astype(int)).tolist())
    extremes = [(a + array[a:b].argmin(), a + array[a:b].argmax()) for a, b in stretches]
    return np.union1d([0, len(array) - 1], extremes)


def suits_log_axis(values: ArrayLike) -> bool:
    """Whether all are positive, and the large ones would flatten the rest."""
    array = np.asarray(values, np.float64)
    array = array[np.isfinite(array)]
    return bool(len(array) and array.min() > 0 and array.max() > 20 * array.min())


def settled_range(curves: Sequence[ArrayLike]) -> tuple[float, float] | None:
    """A range that leaves out early losses, if they would make all later rewards look the same."""
    arrays = [np.asarray(curve, np.float64) for curve in curves]
    if min(map(len, arrays)) < _SETTLED:
        return None
    low = min(np.quantile(array[len(array) // 2 :], 0.05) for array in arrays)
    least, high = min(array.min() for array in arrays), max(array.max() for array in arrays)
    margin = max(high - low, 0.1 * abs(high))
    return (
        (float(low - 2 * margin), float(high + 0.2 * margin)) if least < low - 30 * margin else None
    )
