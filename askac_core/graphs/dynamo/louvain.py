"""Louvain's moves and aggregation, with Leiden's refinement to keep communities connected."""

from typing import NamedTuple

from askac_core.compiled import Floats, Ints, allocating, helper
from askac_core.compiled.random import below
from askac_core.graphs.dynamo.packed import Packed, contract, renumber, unset, zeros

# Gains within rounding of each other are ties, or a vertex could swing between two for ever.
TOLERANCE = 1e-10


class Objective(NamedTuple):
    """Modularity, as a function of any part of the graph."""

    resolution: float
    volume: float  # of the whole graph: twice its weight


class _Tally(NamedTuple):
    volume: Floats  # of each community
    size: Ints
    pull: Floats  # the weight from one vertex to each community; zero between uses
    near: Ints  # the communities that pull on it


@allocating
def cluster(graph: Packed, initial: Ints, objective: Objective, generator: Ints) -> Ints:
    """Connected communities, numbered from 0, found by improving the `initial` ones."""
    count = len(initial)
    labels, parts, result = unset(count), unset(count), unset(count)
    order, queued, vacant = unset(count), unset(count), unset(count)
    tally = _Tally(zeros(count), unset(count), zeros(count), unset(count))
    for vertex in range(count):
        labels[vertex], result[vertex] = initial[vertex], vertex
    while True:
        count = len(graph.volume)
        renumber(labels[:count])
        _shuffle(order[:count], generator)
        _move_vertices(graph, labels, objective, tally, order, queued, vacant)
        _refine(graph, labels, objective, tally, order, parts)
        if renumber(parts[:count]) == count:
            return result
        for vertex in range(len(result)):
            result[vertex] = parts[result[vertex]]
        renumber(labels[:count])
        for vertex in range(count):
            labels[parts[vertex]] = labels[vertex]  # no part's number exceeds its vertices'
        graph = contract(graph.links, graph.volume, parts[:count])


@allocating
def move_once(graph: Packed, objective: Objective, generator: Ints) -> Ints:
    """One level of plain Louvain: the communities that single vertices form, numbered from 0."""
    count = len(graph.volume)
    labels, order = unset(count), unset(count)
    for vertex in range(count):
        labels[vertex] = vertex
    _shuffle(order, generator)
    tally = _Tally(zeros(count), unset(count), zeros(count), unset(count))
    # One call leaves out vertices that only a distant move has unsettled; plain Louvain does not.
    while _move_vertices(graph, labels, objective, tally, order, unset(count), unset(count)):
        pass
    renumber(labels)
    return labels


@helper
def _shuffle(order: Ints, generator: Ints) -> None:
    for index in range(len(order)):
        other = below(generator, index + 1)
        order[index] = order[other]
        order[other] = index


@helper
def _move_vertices(
    graph: Packed,
    labels: Ints,
    objective: Objective,
    tally: _Tally,
    queue: Ints,
    queued: Ints,
    vacant: Ints,
) -> bool:
    """Move single vertices to their best communities while they gain. Returns whether any did."""
    count = len(graph.volume)
    for vertex in range(count):
        tally.volume[vertex], tally.size[vertex], queued[vertex] = 0.0, 0, 1
    for vertex in range(count):
        tally.volume[labels[vertex]] += graph.volume[vertex]
        tally.size[labels[vertex]] += 1
    vacancies = 0
    for community in range(count):
        if tally.size[community] == 0:
            vacant[vacancies] = community
            vacancies += 1

    # Each sweep visits only the vertices beside which something has moved.
    moved, any_moved = True, False
    while moved:
        moved = False
        for index in range(count):
            vertex = queue[index]
            if not queued[vertex]:
                continue
            queued[vertex] = 0
            own = labels[vertex]
            best, gain = _best_community(graph, vertex, labels, None, objective, tally)
            if gain < 0 and tally.size[own] > 1:
                vacancies -= 1
                best = vacant[vacancies]
            if best == own:
                continue
            _transfer(graph, vertex, best, labels, tally)
            if tally.size[own] == 0:
                vacant[vacancies] = own
                vacancies += 1
            for link in range(graph.start[vertex], graph.start[vertex + 1]):
                other = graph.links.head[link]
                queued[other] |= labels[other] != best
            moved = any_moved = True
    return any_moved


@helper
def _refine(
    graph: Packed, labels: Ints, objective: Objective, tally: _Tally, order: Ints, parts: Ints
) -> None:
    """Grow connected parts inside each community: only a vertex that is alone joins another."""
    count = len(graph.volume)
    for vertex in range(count):
        parts[vertex], tally.volume[vertex], tally.size[vertex] = vertex, graph.volume[vertex], 1
    for index in range(count):
        vertex = order[index]
        if tally.size[parts[vertex]] == 1:
            best, _ = _best_community(graph, vertex, parts, labels, objective, tally)
            _transfer(graph, vertex, best, parts, tally)


@helper
def _best_community(
    graph: Packed,
    vertex: int,
    labels: Ints,
    bounds: Ints | None,
    objective: Objective,
    tally: _Tally,
) -> tuple[int, float]:
    """Where a vertex adds most to modularity, and how much more than it would alone.

    With `bounds`, only neighbours that share its label there count.
    """
    near = 0
    for link in range(graph.start[vertex], graph.start[vertex + 1]):
        other = graph.links.head[link]
        if bounds is not None and bounds[other] != bounds[vertex]:
            continue
        community = labels[other]
        tally.near[near] = community
        near += tally.pull[community] == 0
        tally.pull[community] += graph.links.weight[link]

    volume, own = graph.volume[vertex], labels[vertex]
    expected = objective.resolution * volume / objective.volume
    best = own
    highest = tally.pull[own] - expected * (tally.volume[own] - volume)
    highest += TOLERANCE * volume * (1 + objective.resolution)
    for rank in range(near):
        community = tally.near[rank]
        gain = tally.pull[community] - expected * tally.volume[community]
        tally.pull[community] = 0.0
        if gain > highest:
            best, highest = community, gain
    return best, highest


@helper
def _transfer(graph: Packed, vertex: int, community: int, labels: Ints, tally: _Tally) -> None:
    tally.volume[labels[vertex]] -= graph.volume[vertex]
    tally.size[labels[vertex]] -= 1
    labels[vertex] = community
    tally.volume[community] += graph.volume[vertex]
    tally.size[community] += 1
