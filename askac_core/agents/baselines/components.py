"""SCC (Kazemitabar and others): without its rarely used edges, the graph falls into regions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.baselines.discovery import NONE, StaticDetector, traffic
from askac_core.params import Params
from askac_core.skills.interfaces import Experience


class StrongComponents(StaticDetector):
    def discover(self, seen: Experience, params: Params) -> NDArray[Any]:
        from scipy.sparse.csgraph import connected_components

        graph = traffic(seen)
        if graph.nnz:
            graph = graph >= np.quantile(graph.data, params.rare_edges)
        _, labels = connected_components(graph, connection="strong")
        large = np.bincount(labels) >= params.smallest_component
        return np.where(large[labels], large.cumsum()[labels] - 1, NONE)

    def extend(self, found: NDArray[Any], seen: Experience) -> NDArray[Any]:
        """Join each state in no component to the nearest one. Else each would be a border."""
        from scipy.sparse.csgraph import dijkstra

        cores = np.flatnonzero(found >= 0)
        if not len(cores):
            return found
        *_, nearest = dijkstra(
            traffic(seen),
            directed=False,
            indices=cores,
            unweighted=True,
            min_only=True,
            return_predecessors=True,
        )
        return np.where(nearest >= 0, found[nearest.clip(min=0)], NONE)
