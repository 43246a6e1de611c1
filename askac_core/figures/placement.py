"""Positions for the graph of a world that has no map. An edge is about one unit long.

They follow from the edges in the order of their discovery, so a rewind and an export agree with
what was seen live. A new node starts beside its neighbour. Each time that the graph has grown by
a share, it is relaxed, and the nodes glide to their new places over the next few edges.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.communities import edge_rows
from askac_core.record.snapshot import Snapshot

_GROWTH = 1.15
_MOST_AFRESH, _MOST_RELAXED = 100, 800  # nodes; the cost of both grows with their square
_WORTH_MOVING = 0.7  # the share of the stress that a fresh layout must get below
_ROUNDS = 40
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
    """Places whose distances match the hops between nodes: Kamada and Kawai's aim."""
    import networkx as nx

    graph = nx.empty_graph(len(points))
    graph.add_edges_from(edges.tolist())
    hops = np.full((len(points), len(points)), -1.0)
    for node, row in nx.all_pairs_shortest_path_length(graph):
        hops[node, list(row)] = list(row.values())
    hops[hops < 0] = hops.max() + 1
    relaxed, stress = _majorised(points, hops)
    if len(points) <= _MOST_AFRESH:
        # Growing from the old picture can leave a fold in it, which only a fresh start undoes.
        distances = {node: dict(enumerate(row)) for node, row in enumerate(hops.tolist())}
        fresh = np.array(list(nx.kamada_kawai_layout(graph, distances).values())) @ [1, 1j]
        fresh, fresh_stress = _majorised(fresh, hops)
        if fresh_stress < _WORTH_MOVING * stress - 1e-3:
            relaxed = fresh
    return min(
        (_laid_over(side, points) for side in (relaxed, relaxed.conj())),
        key=lambda side: float(np.abs(side - points).sum()),
    )


def _majorised(points: Points, hops: NDArray[np.float64]) -> tuple[Points, float]:
    """A few rounds of stress majorisation, which never jumps far, and the stress that is left."""
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / len(hops))
    for _ in range(_ROUNDS):
        gaps = np.abs(points[:, None] - points)
        pulls = weights * hops / np.maximum(gaps, 1e-6)
        points = solver @ (pulls.sum(axis=1) * points - pulls @ points)
    return points, float((weights * (gaps - hops) ** 2).sum())


def _laid_over(points: Points, earlier: Points) -> Points:
    """Turned and shifted to lie as nearly as they can over the earlier ones."""
    points = points - points.mean()
    return points * np.exp(1j * np.angle(np.vdot(points, earlier))) + earlier.mean()
