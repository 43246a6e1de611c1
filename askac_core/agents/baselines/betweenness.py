"""BC (Şimşek and Barto): states with more betweenness than their neighbours are subgoals."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.baselines.discovery import NONE, StaticDetector, nearest_starts, traffic
from askac_core.params import Params
from askac_core.skills.interfaces import Experience, Subgoals

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MAX_PAIRS = 4_000_000  # of a source and an edge; beyond this, betweenness is from a sample
_TIE = 1e-9


def betweenness(graph: "csr_array", sources: NDArray[Any]) -> NDArray[Any]:
    """Brandes's algorithm on the unweighted, directed graph, from all these sources at once."""
    from scipy.sparse.csgraph import dijkstra

    size, (tails, heads) = graph.shape[0], graph.nonzero()
    hops = dijkstra(graph, indices=sources, unweighted=True)
    hops = np.nan_to_num(hops, posinf=-2).astype(np.int32)
    # Each source has its own copy of the nodes, and of the edges that lead straight away from it.
    source, edge = np.nonzero(hops[:, heads] == hops[:, tails] + 1)
    tails, heads = source * size + tails[edge], source * size + heads[edge]
    depth = hops.ravel()[tails]
    levels = np.split(np.argsort(depth), np.bincount(depth).cumsum()[:-1])

    origins = np.arange(len(sources)) * size + sources
    # Across a wide room, the number of shortest paths doubles with each step.
    paths = np.zeros(hops.size, float if len(levels) < 500 else np.longdouble)
    paths[origins] = 1
    for level in levels:
        np.add.at(paths, heads[level], paths[tails[level]])
    through = np.zeros_like(paths)
    for level in reversed(levels):
        tail, head = tails[level], heads[level]
        np.add.at(through, tail, paths[tail] / paths[head] * (1 + through[head]))
    through[origins] = 0
    return through.reshape(hops.shape).sum(axis=0).astype(float)


class BetweennessPeaks(StaticDetector):
    """Finds the peaks. Each is a community by itself, and no other state is in one."""

    def discover(self, seen: Experience, params: Params) -> NDArray[Any]:
        labels, edges = np.full(seen.size, NONE), seen.edges()
        if not len(edges):
            return labels
        states, edges = np.unique(edges, return_inverse=True)
        sources = np.random.default_rng(params.seed).permutation(len(states))
        graph = traffic(seen)[states][:, states]
        score = betweenness(graph, sources[: 1 + _MAX_PAIRS // graph.nnz])
        around = np.zeros(len(states))
        np.maximum.at(around, edges.ravel(), score[edges[:, ::-1].ravel()])
        peaks = states[(score > 0) & (score >= around * (1 - _TIE))]
        labels[peaks] = np.arange(len(peaks))
        return labels

    def extend(self, found: NDArray[Any], seen: Experience) -> NDArray[Any]:
        labels, goals = found.copy(), seen.goals()
        labels[goals] = found.max() + 1 + np.arange(len(goals))
        return labels


def peak_subgoals(communities: NDArray[Any], seen: Experience, params: Params) -> Subgoals:
    """A skill to each labelled state, from the states from which it is nearest to reach."""
    return Subgoals.of(nearest_starts(np.flatnonzero(communities >= 0), seen, params))
