"""Eq. 4, for any partition."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def modularity(
    edges: NDArray[Any], communities: NDArray[Any], rho: float, weights: NDArray[Any] | None = None
) -> float:
    """Of the (u, v) rows whose ends both have a community."""
    first, second = communities[edges].T
    kept = np.minimum(first, second) >= 0
    weights = np.ones(kept.sum()) if weights is None else weights[kept].astype(float)
    if not (total := weights.sum()):
        return 0.0
    first, second = first[kept], second[kept]
    shares = np.bincount(np.append(first, second), np.tile(weights, 2)) / (2 * total)
    return float(weights[first == second].sum() / total - rho * shares @ shares)
