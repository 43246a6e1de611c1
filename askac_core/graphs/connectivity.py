"""The connectivity graph (Eq. 1): where the agent has gone, mixed with what lies close by."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from askac_core.params import Params
from askac_core.record.snapshot import EDGE

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_POWER_LAW_REACH = 4  # cells
# Weights are multiples of this, so that a sum of changes to one is exact.
_QUANTUM = 2.0**-20


def connectivity_graph(transitions: NDArray[Any], params: Params) -> NDArray[Any]:
    """EDGE rows in order of u and v, from records with a state, a next state and a count.

    The weights that leave a cell add up to 1 in both graphs. An edge has the mean of its two ways.
    """
    size = params.fineness**2
    counts = transition_counts(transitions[transitions["state"] != transitions["next_state"]], size)
    moves = counts.tocoo()
    origins, ends = moves.row.astype(np.int64), moves.col.astype(np.int64)
    near, far = _within_two_moves(counts)
    closeness = _closeness(near, far, params)

    kept = closeness > 0
    u, v = np.concatenate([origins, near[kept]]), np.concatenate([ends, far[kept]])
    keys, edge = np.unique(np.minimum(u, v) * size + np.maximum(u, v), return_inverse=True)
    transition = np.bincount(edge[: moves.nnz], _shares(origins, moves.data), len(keys)) / 2
    distance = np.bincount(edge[moves.nnz :], _shares(near[kept], closeness[kept]), len(keys)) / 2
    weight = params.transition_share * transition + (1 - params.transition_share) * distance

    edges = np.zeros(len(keys), EDGE)
    edges["u"], edges["v"] = np.divmod(keys, size)
    edges["transition"], edges["distance"] = transition, distance
    edges["weight"] = np.ceil(weight / _QUANTUM) * _QUANTUM
    return edges


def weight_changes(before: NDArray[Any], after: NDArray[Any]) -> NDArray[np.float64]:
    """The (u, v, weight change) rows that turn one graph into another."""
    u, v = (np.concatenate([before[end], after[end]], dtype=np.int64) for end in "uv")
    _, first, edge = np.unique(u << 32 | v, return_index=True, return_inverse=True)
    change = np.bincount(edge, np.concatenate([-before["weight"], after["weight"]]))
    return np.column_stack([u[first], v[first], change])[change != 0]


def transition_counts(transitions: NDArray[Any], size: int) -> "csr_array":
    """How often each cell led to each, by any action."""
    from scipy.sparse import csr_array  # slow to import, and grids do without it

    ends = transitions["state"], transitions["next_state"]
    return csr_array((transitions["count"], ends), shape=(size, size))


def most_travelled_path(
    counts: "csr_array", starts: list[int], end: int, through: list[int]
) -> list[int]:
    """The longest of the paths from `starts` that keep to the most travelled edges."""
    from scipy.sparse.csgraph import dijkstra

    rarity = counts.multiply(np.isin(np.arange(counts.shape[0]), through)[:, None]).tocsr()
    rarity.eliminate_zeros()
    rarity.data = 1 / rarity.data
    _, onwards = dijkstra(rarity.T, indices=end, return_predecessors=True)

    def path_from(cell: int) -> list[int]:
        path = [cell]
        while onwards[path[-1]] >= 0:
            path.append(int(onwards[path[-1]]))
        return path

    return max(map(path_from, starts), key=len)


def _shares(origins: NDArray[Any], weights: NDArray[Any]) -> NDArray[np.float64]:
    return weights / np.bincount(origins, weights)[origins]


def _within_two_moves(counts: "csr_array") -> tuple[NDArray[Any], NDArray[Any]]:
    """Ordered pairs of cells. Those that are close but not among them may have a wall between."""
    one = (counts + counts.T).astype(bool)
    near, far = (one @ one + one).nonzero()
    return near[near != far].astype(np.int64), far[near != far].astype(np.int64)


def _closeness(near: NDArray[Any], far: NDArray[Any], params: Params) -> NDArray[np.float64]:
    """The weight of each pair in the distance graph, before scaling."""
    rows, columns = np.subtract(np.divmod(near, params.fineness), np.divmod(far, params.fineness))
    square_distance = rows**2 + columns**2
    if params.distance_graph == "power-law":
        return (square_distance <= _POWER_LAW_REACH**2) / square_distance
    order = np.lexsort((far, square_distance, near))
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(near[order], near[order])
    return (rank < params.neighbours).astype(float)
