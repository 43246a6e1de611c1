"""Louvain's levels of a whole graph, made with DynaMo's own moves."""

import numpy as np

from askac_core.compiled import NONE, Ints
from askac_core.compiled.random import new_generator
from askac_core.graphs.dynamo.louvain import Objective, move_once
from askac_core.graphs.dynamo.packed import Links, contract


def louvain_levels(edges: Ints, size: int, resolution: float, seed: int) -> list[Ints]:
    """For each level, finest first, the cluster of each of `size` nodes; -1 if it has no edge."""
    nodes, ends = np.unique(edges, return_inverse=True)
    ends = ends.reshape(-1, 2).astype(np.int32)
    links = Links(ends.flatten(), ends[:, ::-1].flatten(), np.ones(ends.size))
    clusters = np.arange(len(nodes), dtype=np.int32)
    graph = contract(links, np.bincount(links.tail).astype(float), clusters)
    objective, generator = Objective(resolution, float(ends.size)), new_generator(seed, "louvain")
    levels: list[Ints] = []
    while len(graph.volume):
        merged = move_once(graph, objective, generator)
        if merged.max() + 1 == len(merged):
            break
        graph, clusters = contract(graph.links, graph.volume, merged), merged[clusters]
        levels.append(np.full(size, NONE, np.int32))
        levels[-1][nodes] = clusters
    return levels
