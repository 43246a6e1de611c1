"""Positions for the graph of a world that has no map. An edge is about one unit long.

They follow from the edges in the order of their discovery, so a rewind and an export agree with
what was seen live. A new node starts beside its neighbour. Each time that the graph has grown by
a share, networkx relaxes it, and the nodes glide to their new places over the next few edges.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.communities import edge_rows
from askac_core.record.snapshot import Snapshot

_GROWTH = 1.15
_MOST_FOR_STRESS = 120  # nodes; Kamada-Kawai untangles best, but its cost grows fastest
_MOST_RELAXED = 1000
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

Points = NDArray[np.complex128]  # x + iy


class _Stage(NamedTuple):
    before: Points
    after: Points


def placed(snapshot: Snapshot) -> Snapshot:
    """The snapshot with a position for every node. One that has them already is left alone."""
    if not np.isnan(snapshot.nodes["x"]).any():
        return snapshot
    nodes, ends = snapshot.nodes.copy(), edge_rows(snapshot)
    rows, first_seen = np.unique(np.append(ends, np.arange(len(nodes))), return_index=True)
    in_order = rows[np.argsort(first_seen)]
    points = _positions(np.argsort(in_order)[ends].astype(np.int32))
    while len(points) < len(nodes):
        points = np.append(points, _apart(points))
    nodes["x"][in_order], nodes["y"][in_order] = points.real, points.imag
    return replace(snapshot, nodes=nodes)


def _positions(edges: NDArray[np.int32]) -> Points:
    """For nodes that are numbered in the order in which these edges name them."""
    start, end = 0, 1
    while end <= len(edges):
        start, end = end, math.ceil(end * _GROWTH)
    before, after = _stage(edges[:start].tobytes())
    glided = (len(edges) - start + 1) / (end - start)
    return _extended(before + glided * (after - before), edges[start:])


@lru_cache(maxsize=256)
def _stage(packed_edges: bytes) -> _Stage:
    edges = np.frombuffer(packed_edges, np.int32).reshape(-1, 2)
    if not len(edges):
        return _Stage(np.zeros(0, complex), np.zeros(0, complex))
    before = _extended(_positions(edges[:-1]), edges[-1:])
    return _Stage(before, _relaxed(before, edges) if len(before) <= _MOST_RELAXED else before)


def _extended(points: Points, edges: NDArray[np.int32]) -> Points:
    known = points.tolist()
    for old, new in np.sort(edges).tolist():
        if old == len(known):
            known.append(_apart(np.array(known)))
        if new == len(known):
            known.append(known[old] + 0.8 * np.exp(1j * _GOLDEN_ANGLE * (new - 1)))
    return np.array(known, complex)


def _apart(points: Points) -> complex:
    """A place for a node with no neighbour: just outside the others."""
    if not len(points):
        return 0j
    heading = np.exp(1j * _GOLDEN_ANGLE * len(points))
    return complex(points[(points / heading).real.argmax()] + 2 * heading)


def _relaxed(points: Points, edges: NDArray[np.int32]) -> Points:
    import networkx as nx

    graph = nx.empty_graph(len(points))
    graph.add_edges_from(edges.tolist())
    start = dict(enumerate(np.column_stack([points.real, points.imag])))
    layout: dict[int, Any]
    if len(points) <= _MOST_FOR_STRESS:
        hops = dict(nx.all_pairs_shortest_path_length(graph))
        unconnected = dict.fromkeys(graph, 1 + max(max(row.values()) for row in hops.values()))
        distances = {node: unconnected | row for node, row in hops.items()}
        layout = nx.kamada_kawai_layout(graph, distances, start)
    else:
        layout = nx.spring_layout(graph, 0.5, start, iterations=30, seed=0, method="force")
    relaxed = np.array(list(layout.values())) @ [1, 1j]
    relaxed -= relaxed.mean()
    relaxed /= np.median(np.abs(relaxed[edges[:, 0]] - relaxed[edges[:, 1]]))
    # Turn and shift it to lie as nearly as it can over the picture before.
    turn = np.exp(1j * np.angle(np.vdot(relaxed, points - points.mean())))
    return relaxed * turn + points.mean()
