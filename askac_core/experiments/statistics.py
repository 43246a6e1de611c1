"""Means over seeds, with bootstrap intervals."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

CONFIDENCE = 0.95
_RESAMPLES = 2000
_ROWS_AT_ONCE = 1000  # bounds the memory that resampled means take


class Estimate(NamedTuple):
    mean: NDArray[np.float64]
    low: NDArray[np.float64]  # NaN with fewer than two seeds
    high: NDArray[np.float64]
    n: NDArray[np.int64]  # seeds


def estimate(values: ArrayLike) -> Estimate:
    """The mean over the last axis and its 95% interval. NaN stands for a run that is missing.

    For a difference between two conditions, give their difference seed by seed.
    """
    array = np.asarray(values, np.float64)
    # Sorting moves NaN to the end, and makes the interval independent of the order of seeds.
    rows = np.sort(array.reshape(-1, array.shape[-1]))
    counts = (~np.isnan(rows)).sum(axis=1)
    low, high = np.full((2, len(rows)), np.nan)
    for count in np.unique(counts[counts > 1]):
        alike = np.flatnonzero(counts == count)
        for chunk in np.array_split(alike, -(-len(alike) // _ROWS_AT_ONCE)):
            low[chunk], high[chunk] = _interval(rows[chunk, :count])
    shape = array.shape[:-1]
    return Estimate(mean(array), low.reshape(shape), high.reshape(shape), counts.reshape(shape))


def mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean over the last axis of the runs that exist: NaN, with no warning, if none does."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1)


def _interval(rows: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The expanded percentile interval. The plain one is too narrow for ten seeds or fewer."""
    from scipy.special import ndtr, stdtrit  # slow to import, and running a sweep needs neither

    seeds = rows.shape[1]
    tail = ndtr(np.sqrt(seeds / (seeds - 1)) * stdtrit(seeds - 1, (1 - CONFIDENCE) / 2))
    rank = int(tail * _RESAMPLES)
    means = np.sort(rows @ _resamplings(seeds)) / seeds
    # Rounding could put a mean outside its values, and give equal seeds an interval.
    low, high = means[:, [rank, -1 - rank]].T.clip(rows[:, 0], rows[:, -1])
    return low, high


@lru_cache(maxsize=8)
def _resamplings(seeds: int) -> NDArray[np.float64]:
    """How often each resample draws each seed. Fixed, so that an interval is reproducible."""
    draws = np.random.default_rng(0).multinomial(seeds, np.full(seeds, 1 / seeds), _RESAMPLES)
    return draws.T.astype(np.float64)
