"""Comparing two partitions of one graph: which is better where, and which ids carry over."""

import numpy as np
from numpy.typing import ArrayLike

from askac_core.compiled import NONE, Floats, Ints, allocating, helper, kernel
from askac_core.graphs.dynamo.louvain import Objective
from askac_core.graphs.dynamo.packed import (
    Links,
    Packed,
    contract,
    label_limit,
    renumber,
    unset,
    zeros,
)

# Redrawing communities costs an agent its skills there, so it must add this share of modularity.
WORTH_CHANGING = 0.002


@helper
def _root(parent: Ints, item: int) -> int:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@kernel
def unite(parent: Ints, left: Ints, right: Ints) -> None:
    """Fill `parent` with the lowest item that each item is joined to by the pairs given."""
    for item in range(len(parent)):
        parent[item] = item
    for pair in range(len(left)):
        one, other = _root(parent, left[pair]), _root(parent, right[pair])
        if one < other:
            parent[other] = one
        else:
            parent[one] = other
    for item in range(len(parent)):
        parent[item] = parent[parent[item]]


def connected_pieces(graph: Packed, labels: Ints) -> Ints:
    """Split communities into their connected pieces. Each vertex labelled NONE is its own."""
    tail, head, _ = graph.links
    inside = (labels[tail] == labels[head]) & (labels[tail] != NONE) & (tail < head)
    pieces = np.empty_like(labels)
    unite(pieces, tail[inside], head[inside])
    renumber(pieces)
    return pieces


@allocating
def _contributions(graph: Packed, labels: Ints, objective: Objective) -> Floats:
    """Each community's term of modularity, times the graph's volume."""
    terms = zeros(len(labels))
    for vertex in range(len(labels)):
        terms[labels[vertex]] += graph.volume[vertex]
    for community in range(len(terms)):
        terms[community] *= 1 - objective.resolution * terms[community] / objective.volume
    tail, head, weight = graph.links
    for link in range(len(tail)):
        if labels[tail[link]] != labels[head[link]]:
            terms[labels[tail[link]]] -= weight[link]
    return terms


def better_of(graph: Packed, kept: Ints, rival: Ints, objective: Objective) -> Ints:
    """`kept`, with the communities of `rival` wherever those are clearly better.

    Overlapping communities of the two form areas. Modularity is a sum over these, so each area
    can be decided alone. If nothing changes, the result is `kept` itself.
    """
    count = len(kept)
    area = np.empty(2 * count, np.int32)
    unite(area, kept, rival + count)
    held = np.bincount(area[:count], _contributions(graph, kept, objective), 2 * count)
    offered = np.bincount(area[count:], _contributions(graph, rival, objective), 2 * count)
    wins = offered > held + WORTH_CHANGING * abs(held)
    if not wins.any():
        return kept
    labels = np.where(wins[area[kept]], rival + count, kept)
    renumber(labels)
    return labels


def inherited_ids(old: Ints, new: Ints, size: Floats) -> Ints:
    """An id for each community in `new`, which are numbered from 0.

    The largest overlaps with the `old` ids choose first. The rest get ids that `old` lacks.
    """
    count = int(new.max()) + 1
    known = old != NONE
    groups = np.arange(count + old.max() + 1, dtype=np.int32)
    overlaps = contract(Links(new[known], old[known] + count, size[known]), 0.0 * groups, groups)
    return _claim_ids(overlaps.links, (-overlaps.links.weight).argsort(kind="stable"), count, old)


@allocating
def _claim_ids(overlaps: Links, order: Ints, count: int, old: Ints) -> Ints:
    ids, taken = unset(count), unset(count + label_limit(old))
    for index in range(len(order)):
        community, former = overlaps.tail[order[index]], overlaps.head[order[index]] - count
        if ids[community] == NONE and taken[former] == NONE:
            ids[community], taken[former] = former, 1
    for item in range(len(old)):
        if old[item] != NONE:
            taken[old[item]] = 1
    unused = 0
    for community in range(count):
        if ids[community] == NONE:
            while taken[unused] != NONE:
                unused += 1
            ids[community], taken[unused] = unused, 1
    return ids


def stable_labels(old_labels: ArrayLike, new_labels: ArrayLike) -> Ints:
    """The communities of `new_labels`, under the ids of the old ones that they overlap most.

    Both are indexed by node, with -1 for a node in no community. Their lengths may differ.

    >>> stable_labels([4, 4, 7, 7], [1, 1, 0, 0, 0, 2, -1]).tolist()
    [4, 4, 7, 7, 7, 0, -1]
    """
    new, former = np.asarray(new_labels), np.asarray(old_labels)[: np.size(new_labels)]
    old, labels = np.full((2, len(new)), NONE, np.int32)
    old[: len(former)] = former
    placed = new >= 0
    if placed.any():
        numbers = np.unique(new[placed], return_inverse=True)[1].astype(np.int32)
        labels[placed] = inherited_ids(old[placed], numbers, np.ones(len(numbers)))[numbers]
    return labels
