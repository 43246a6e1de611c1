"""Eq. 4, for any partition."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def modularity(edges: NDArray[Any], communities: NDArray[Any], rho: float) -> float:
    """Of the unweighted (u, v) rows whose ends both have a community."""
    ends = communities[edges]
    ends = ends[np.minimum(*ends.T) >= 0]
    if not len(ends):
        return 0.0
    shares = np.bincount(ends.ravel()) / ends.size
    return float(np.count_nonzero(ends[:, 0] == ends[:, 1]) / len(ends) - rho * shares @ shares)
