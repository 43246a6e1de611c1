"""Positions for the graph of a world that has no map. An edge is about one unit long.

They follow from the edges in the order of their discovery, so a rewind and an export agree with
what was seen live. A new node starts beside its neighbour, and the picture relaxes from where it
was. Now and then the graph is laid out afresh; if that is much better, the nodes glide there.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.communities import edge_rows
from askac_core.record.snapshot import Snapshot

_GROWTH = 1.2  # in edges, from one stage to the next
_MOST_AFRESH, _MOST_RELAXED = 150, 800  # nodes; the cost of both grows with their square
_WORTH_MOVING = 0.8  # the share of the stress that a fresh layout must get below
_ROUNDS = 20
_LEAST_GAP = 0.3  # between two nodes
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

Points = NDArray[np.complex128]  # x + iy
Edges = NDArray[np.int32]  # between nodes that are numbered in the order in which these name them


class _Stage(NamedTuple):
    before: Points
    after: Points


def placed(snapshot: Snapshot) -> Snapshot:
    """The snapshot with a position for every node. One that has them already is left alone."""
    if not np.isnan(snapshot.nodes["x"]).any():
        return snapshot
    nodes, ends = snapshot.nodes.copy(), edge_rows(snapshot)
    rows, first_seen = np.unique(np.append(ends, np.arange(len(nodes))), return_index=True)
    in_order: NDArray[Any] = rows[np.argsort(first_seen)]
    points = _positions(np.argsort(in_order)[ends].astype(np.int32).tobytes())
    points = _separated(points) if len(points) <= _MOST_RELAXED else points
    while len(points) < len(nodes):
        points = np.append(points, _apart(points))
    nodes["x"][in_order], nodes["y"][in_order] = points.real, points.imag
    return replace(snapshot, nodes=nodes)


@lru_cache(maxsize=8)
def _positions(packed_edges: bytes) -> Points:
    edges = np.frombuffer(packed_edges, np.int32).reshape(-1, 2)
    start, end = 0, 1
    while end <= len(edges):
        start, end = end, math.ceil(end * _GROWTH)
    before, after = _stage(edges[:start].tobytes())
    glided = (len(edges) - start + 1) / (end - start)
    points = _extended(before + glided * (after - before), edges[start:])
    if not 0 < len(points) <= _MOST_RELAXED:
        return points
    return _laid_over(_majorised(points, _hops(edges))[0], points)


@lru_cache(maxsize=256)
def _stage(packed_edges: bytes) -> _Stage:
    edges = np.frombuffer(packed_edges, np.int32).reshape(-1, 2)
    if not len(edges):
        return _Stage(np.zeros(0, complex), np.zeros(0, complex))
    before = _extended(_positions(edges[:-1].tobytes()), edges[-1:])
    return _Stage(before, _unfolded(before, edges) if len(before) <= _MOST_AFRESH else before)


def _extended(points: Points, edges: Edges) -> Points:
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


def _separated(points: Points) -> Points:
    """Push apart nodes that would overlap. Stress alone lets those with like neighbours meet."""
    from scipy.spatial import KDTree

    points = points.copy()
    for _ in range(_ROUNDS):
        tree = KDTree(np.column_stack([points.real, points.imag]))
        one, other = tree.query_pairs(0.9 * _LEAST_GAP, output_type="ndarray").T
        if not len(one):
            break
        gaps = points[one] - points[other]
        pushes = (_LEAST_GAP - np.abs(gaps)) / 2 * np.exp(1j * np.angle(gaps))
        np.add.at(points, np.append(one, other), np.append(pushes, -pushes))
    return points


def _unfolded(points: Points, edges: Edges) -> Points:
    """Lay the graph out afresh, if that undoes a fold that growing has left in it."""
    hops = _hops(edges)
    fresh, stress = _majorised(_classical_scaling(hops), hops, rounds=4 * _ROUNDS)
    if stress > _WORTH_MOVING * _majorised(points, hops)[1] - 1e-3:
        return points
    sides = [_laid_over(side, points) for side in (fresh, fresh.conj())]
    return min(sides, key=lambda side: float(np.abs(side - points).sum()))


def _classical_scaling(hops: NDArray[np.float64]) -> Points:
    """Torgerson's layout from distances. Nodes with the same neighbours are nudged apart."""
    squares = hops**2 - (hops**2).mean(axis=0)
    values, vectors = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    xy = vectors[:, -2:] * np.sqrt(values[-2:].clip(0))
    return xy @ [1j, 1] + 0.05 * np.exp(1j * _GOLDEN_ANGLE * np.arange(len(hops)))


def _hops(edges: Edges) -> NDArray[np.float64]:
    """Count the edges between every two nodes.

    Those with no path are a little further apart than any others.
    """
    from scipy.sparse import csgraph, csr_array

    size = edges.max() + 1
    links = csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(size, size))
    hops = csgraph.shortest_path(links, directed=False, unweighted=True)
    return np.minimum(hops, hops[np.isfinite(hops)].max() + 1)


def _majorised(
    points: Points, hops: NDArray[np.float64], rounds: int = _ROUNDS
) -> tuple[Points, float]:
    """A few rounds of stress majorisation, which bring distances nearer to hops; and the stress."""
    from scipy.spatial.distance import cdist

    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / len(hops))
    xy, wanted = np.column_stack([points.real, points.imag]), weights * hops
    for _ in range(rounds):
        gaps = cdist(xy, xy) + 1e-9
        pulls = wanted / gaps
        xy = solver @ (pulls.sum(axis=1, keepdims=True) * xy - pulls @ xy)
    return xy[:, 0] + 1j * xy[:, 1], float((weights * (gaps - hops) ** 2).sum())


def _laid_over(points: Points, earlier: Points) -> Points:
    """Turn and shift points to lie as nearly as they can over the earlier ones."""
    points = points - points.mean()
    return points * np.exp(1j * np.angle(np.vdot(points, earlier))) + earlier.mean()
