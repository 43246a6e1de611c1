"""The search for better communities in a region, which leaves good ones as they are."""

import numpy as np
from numpy.typing import NDArray

from askac_core.graphs.dynamo.communities import Region
from askac_core.graphs.dynamo.louvain import Objective, cluster
from askac_core.graphs.dynamo.packed import Packed, contract, renumber
from askac_core.graphs.dynamo.partitions import better_of, connected_pieces

Labels = NDArray[np.int32]

# One attempt is a matter of luck on a small graph, and more are cheap there.
_NODES_TO_SPEND, _MOST_ATTEMPTS = 600, 6


class RegionSearch:
    def __init__(self, region: Region, resolution: float, generator: NDArray[np.uint64]) -> None:
        self._region, self._graph, self._generator = region, region.graph, generator
        self._objective = Objective(resolution, float(region.graph.volume.sum()))
        self._apart = np.arange(len(region.former), dtype=np.int32)

    def repair(self, seeded: Labels, weakened: bool) -> Labels:
        """DynaMo's step: cluster the loose nodes afresh, starting from `seeded`."""
        graph, loose = self._graph, len(self._region.nodes)
        reshaped = weakened or self._region.former.min() < 0
        kept = labels = self._carried_over(reshaped)
        if loose:
            # The loose nodes go first, by themselves: if they could join intact communities at
            # once, whole rooms would merge and never part.
            inside = self._apart.copy()
            inside[loose:] = -1
            inner = contract(graph.links, graph.volume, inside)
            seeded[:loose] = self._improved(inner, seeded[:loose])
            labels = self._better(kept, seeded)
            if reshaped or labels is not kept:
                labels = self._better(labels, self._improved(graph, labels))
        return labels

    def review(self) -> Labels:
        """Cluster the whole graph, both from its present communities and from nothing."""
        graph = self._graph
        kept = self._carried_over(reshaped=True)
        labels = self._better(kept, self._improved(graph, kept, passes=2))
        for _ in range(min(max(_NODES_TO_SPEND // len(kept), 1), _MOST_ATTEMPTS)):
            labels = self._better(labels, self._improved(graph, self._apart, passes=3))
        return labels

    def _carried_over(self, reshaped: bool) -> Labels:
        """The former communities, with new nodes attached, and merged wherever that pays."""
        graph, former = self._graph, self._region.former
        if reshaped:
            labels = connected_pieces(graph, former)
        else:
            labels = former.copy()
            renumber(labels)
        coarse = contract(graph.links, graph.volume, labels)
        return self._improved(coarse, self._apart[: len(coarse.volume)])[labels]

    def _improved(self, graph: Packed, labels: Labels, passes: int = 1) -> Labels:
        for _ in range(passes):
            labels = cluster(graph, labels, self._objective, self._generator)
        return labels

    def _better(self, kept: Labels, rival: Labels) -> Labels:
        return better_of(self._graph, kept, rival, self._objective)
