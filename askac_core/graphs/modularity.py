"""Eq. 4, for any partition."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def modularity(
    edges: NDArray[Any], communities: NDArray[Any], rho: float, weights: NDArray[Any] | None = None
) -> float:
    """Eq. 4: Q = Σ_c [w_c / m − ρ (d_c / 2m)²], over the edges whose ends both have a community.

    m is the weight of all edges, w_c that of those inside community c, and d_c its degree sum.
    """
    # Shifted by one, so that bincount can take an end with no community.
    first, second = (communities + 1).take(edges.T)
    weights = np.logical_and(first, second) * (1.0 if weights is None else weights)
    if not (total := weights.sum()):
        return 0.0
    size = communities.max() + 2
    shares = (np.bincount(first, weights, size) + np.bincount(second, weights, size)) / (2 * total)
    return float(weights[first == second].sum() / total - rho * shares[1:] @ shares[1:])
