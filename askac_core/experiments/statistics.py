"""Means over seeds, with intervals that hold the true mean about 95 times in 100."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
INTERVALS = "95% confidence intervals"  # as captions call them
_Z = 1.959963984540054  # the normal quantile for that confidence
_FEW = 3  # successes, up to which Wilson's bound is too tight


class Estimate(NamedTuple):
    """A mean over seeds, and the ends of its 95% confidence interval."""

    mean: Floats
    low: Floats  # NaN with fewer than two seeds
    high: Floats
    n: NDArray[np.int64]  # seeds

    def widened(self, reach: Floats) -> "Estimate":
        """Widen the interval so that it reaches at least this far to each side."""
        low = np.minimum(self.low, self.mean - reach)
        high = np.maximum(self.high, self.mean + reach)
        return self._replace(low=low, high=high)


def estimate(values: ArrayLike) -> Estimate:
    """The mean over the last axis, and Student's interval, widened on the side of any skew.

    NaN stands for a run that is missing. For a difference between two conditions, give their
    difference seed by seed.
    """
    return _estimate(values, _student)


def estimate_share(values: ArrayLike) -> Estimate:
    """Estimate how often something happens, with Wilson's interval.

    Three successes in three seeds do not vary, and yet they do not show that a run never fails.
    """
    return _estimate(values, _wilson)


def estimate_share_difference(differences: ArrayLike) -> Estimate:
    """Estimate a paired difference of two shares, with Bonett and Price's interval."""
    return _estimate(differences, _bonett_price)


def doubt_from_ties(values: ArrayLike) -> Floats:
    """How far a mean of counts may be off where most seeds tie, so that their spread says little.

    Three seeds that all take the shortest path do not show that every seed does. This is the share
    of seeds that could have gone unseen, each taken to differ by one. A tie at 0 is no accident.
    """
    array = np.asarray(values, np.float64)
    seeds = (~np.isnan(array)).sum(axis=-1)
    middle = np.take_along_axis(np.sort(array), np.asarray(seeds // 2)[..., None], axis=-1)
    tied = 2 * ((array == middle) & (middle != 0) & (middle == middle.round())).sum(axis=-1) > seeds
    return np.where(tied, 1 - (1 - CONFIDENCE) ** (1 / np.maximum(seeds, 1)), 0)


def mean(values: Floats) -> Floats:
    """The mean over the last axis of the runs that exist: NaN, with no warning, if none does."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1)


def _estimate(
    values: ArrayLike, interval: Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]
) -> Estimate:
    array = np.asarray(values, np.float64)
    seeds = np.asarray((~np.isnan(array)).sum(axis=-1))
    # Rounding could put a mean outside its values, and so give equal seeds an interval.
    extremes = (side.reduce(array, axis=-1, initial=np.nan) for side in (np.fmin, np.fmax))
    centre = np.asarray(np.clip(mean(array), *extremes))
    with np.errstate(invalid="ignore", divide="ignore"):
        low, high = np.where(seeds > 1, interval(array, centre, seeds.astype(float)), np.nan)
    return Estimate(centre, low, high, seeds)


def _student(values: Floats, centre: Floats, n: Floats) -> tuple[Floats, Floats]:
    """Return an interval of the mean.

    Each bound is the farther of Student's and of Willink's, which allows for skew.
    """
    from scipy.special import stdtrit  # slow to import, and running a sweep does without

    offsets = np.nan_to_num(values - centre[..., None])
    squares = offsets * offsets
    deviation = np.sqrt(squares.sum(axis=-1) / (n - 1))
    skew = (squares * offsets).sum(axis=-1) * n / ((n - 1) * (n - 2) * deviation**3)
    counts, places = np.unique(n, return_inverse=True)
    t = stdtrit(counts - 1, (1 + CONFIDENCE) / 2)[places]

    def reach(a: Floats) -> Floats:
        root = np.cbrt(1 + 6 * a * (t - a))
        willink = 3 * (t - a) / (root * root + root + 1)  # (root − 1) / 2a, and sound at a = 0
        return np.fmax(t, willink) * deviation / np.sqrt(n)

    a = np.where(n > 2, skew, 0) / (6 * np.sqrt(n))
    return centre - reach(a), centre + reach(-a)


def _wilson(values: Floats, centre: Floats, n: Floats) -> tuple[Floats, Floats]:
    from scipy.special import betaincinv

    def lower(share: Floats) -> Floats:
        k = share * n
        wilson = (k + _Z**2 / 2 - _Z * np.sqrt(k * (1 - share) + _Z**2 / 4)) / (n + _Z**2)
        exact = np.where(k <= _FEW, betaincinv(k, n - k + 1, 1 - CONFIDENCE), np.nan)
        return np.where(k > 0, np.fmin(wilson, exact), 0)

    return lower(centre), 1 - lower(1 - centre)


def _bonett_price(values: Floats, centre: Floats, n: Floats) -> tuple[Floats, Floats]:
    """Return a Wald interval, as if two more seeds had differed, one in each direction."""
    middle = centre * n / (n + 2)
    variance = (np.nansum(values * values, axis=-1) + 2) / (n + 2) - middle**2
    reach = _Z * np.sqrt(variance / (n + 2))
    return np.maximum(middle - reach, -1), np.minimum(middle + reach, 1)
