"""The read-only graph that clustering works on. One vertex may stand for many nodes."""

from typing import NamedTuple

import numpy as np

from askac_core.compiled import NONE, Floats, Ints, allocating, helper


class Links(NamedTuple):
    """Weighted edges, each listed in both directions. A pair may repeat."""

    tail: Ints
    head: Ints
    weight: Floats


class Packed(NamedTuple):
    """Links sorted by tail, without repeats or loops."""

    links: Links
    start: Ints  # where each vertex's links begin, and then their number
    volume: Floats  # the summed degree of the nodes that a vertex stands for


@allocating
def unset(size: int) -> Ints:
    """An array of NONE. Sharing this and `zeros` among the kernels saves seconds of compiling."""
    array = np.empty(size, np.int32)
    for index in range(size):
        array[index] = NONE
    return array


@allocating
def zeros(size: int) -> Floats:
    array = np.empty(size)
    for index in range(size):
        array[index] = 0.0
    return array


@allocating
def contract(links: Links, volume: Floats, group: Ints) -> Packed:
    """Make one vertex of each group. Vertices in the group NONE are left out."""
    count = label_limit(group)
    volumes = zeros(count)
    for vertex in range(len(group)):
        if group[vertex] != NONE:
            volumes[group[vertex]] += volume[vertex]

    start = unset(count + 1)
    for vertex in range(count + 1):
        start[vertex] = 0
    for link in range(len(links.tail)):
        source, target = group[links.tail[link]], group[links.head[link]]
        if source != target and (source | target) >= 0:
            start[source] += 1
    for vertex in range(count):
        start[vertex + 1] += start[vertex]

    size = start[count]
    tail, head, weight = unset(size), unset(size), zeros(size)
    for link in range(len(links.tail)):
        source, target = group[links.tail[link]], group[links.head[link]]
        if source != target and (source | target) >= 0:
            start[source] -= 1
            head[start[source]] = target
            weight[start[source]] = links.weight[link]

    size = _sum_repeats(start, tail, head, weight, unset(count))
    return Packed(Links(tail[:size], head[:size], weight[:size]), start, volumes)


@helper
def _sum_repeats(start: Ints, tail: Ints, head: Ints, weight: Floats, place: Ints) -> int:
    size = 0
    for vertex in range(len(place)):
        begin, start[vertex] = start[vertex], size
        for link in range(begin, start[vertex + 1]):
            other = head[link]
            if place[other] >= start[vertex]:
                weight[place[other]] += weight[link]
            else:
                place[other] = size
                tail[size], head[size], weight[size] = vertex, other, weight[link]
                size += 1
    start[len(place)] = size
    return size


@allocating
def renumber(labels: Ints) -> int:
    """Number labels 0, 1, ... in place, in order of first use, and count them."""
    number = unset(label_limit(labels))
    count = 0
    for vertex in range(len(labels)):
        if number[labels[vertex]] == NONE:
            number[labels[vertex]] = count
            count += 1
        labels[vertex] = number[labels[vertex]]
    return count


@helper
def label_limit(labels: Ints) -> int:
    """One more than the highest label."""
    limit = 0
    for vertex in range(len(labels)):
        if labels[vertex] >= limit:
            limit = labels[vertex] + 1
    return limit
