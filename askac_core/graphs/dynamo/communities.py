"""The current communities, and the small graph in which some of them are opened up again."""

from typing import NamedTuple

import numpy as np

from askac_core.compiled import NONE, Flags, Floats, Ints, allocating, kernel
from askac_core.graphs.dynamo.network import Batch, Network
from askac_core.graphs.dynamo.packed import Links, Packed, contract, filled, zeros


class Communities(NamedTuple):
    label: Ints  # by node
    next_member: Ints  # by node
    first_member: Ints  # by community id
    size: Floats  # by community id; zero for an id that is not in use
    graph: Packed  # one vertex an id


class Region(NamedTuple):
    """The whole graph, with a vertex for each loose node and then one for each intact community."""

    graph: Packed
    nodes: Ints  # the loose ones: new, or of a disbanded community
    former: Ints  # each vertex's community id; NONE for a new node
    size: Floats  # how many nodes each vertex stands for


@kernel
def loosen(
    network: Network,
    communities: Communities,
    batch: Batch,
    disbanded: Flags,
    nodes: Ints,
    vertex: Ints,
) -> tuple[int, int]:
    """List the loose nodes, note each one's place in `vertex`, and count them and their arcs.

    Their labels are cleared if they have lost their last edge.
    """
    count = 0
    for community in range(len(disbanded)):
        node = communities.first_member[community] if disbanded[community] else NONE
        while node != NONE:
            nodes[count] = node
            count += 1
            node = communities.next_member[node]
    for end in range(2 * len(batch.arc)):
        node = batch.high[end // 2] if end % 2 else batch.low[end // 2]
        listed = vertex[node] < count and nodes[vertex[node]] == node
        if communities.label[node] == NONE and not listed:
            nodes[count], vertex[node] = node, count
            count += 1

    kept, arcs = 0, 0
    for index in range(count):
        node, before = nodes[index], arcs
        arc = network.first_arc[node]
        while arc != NONE:
            arcs += network.weight[arc] > 0
            arc = network.next_arc[arc]
        if arcs > before:
            nodes[kept], vertex[node] = node, kept
            kept += 1
        else:
            communities.label[node] = NONE
    return kept, arcs


@allocating
def open_region(
    network: Network,
    communities: Communities,
    batch: Batch,
    intact: Ints,
    nodes: Ints,
    vertex: Ints,
    arcs: int,
) -> tuple[Links, Floats]:
    """The links and volumes of a region. `intact` holds the ids of its whole communities."""
    label, old = communities.label, communities.graph
    place = filled(len(old.volume) + 1, NONE)  # the extra entry serves the label NONE
    volume = zeros(len(nodes) + len(intact))
    for index in range(len(intact)):
        place[intact[index]] = len(nodes) + index
        volume[len(nodes) + index] = old.volume[intact[index]]
    room = 2 * arcs + len(old.links.tail) + 2 * len(batch.arc)
    tail, head, weight = filled(room, NONE), filled(room, NONE), zeros(room)

    size = 0
    for index in range(len(nodes)):
        arc = network.first_arc[nodes[index]]
        while arc != NONE:
            other, amount = network.head[arc], network.weight[arc]
            if amount > 0:
                volume[index] += amount
                whole = place[label[other]]
                tail[size], weight[size] = index, amount
                head[size] = vertex[other] if whole == NONE else whole
                size += 1
                if whole != NONE:
                    tail[size], head[size], weight[size] = whole, index, amount
                    size += 1
            arc = network.next_arc[arc]

    for link in range(len(old.links.tail)):
        a, b = place[old.links.tail[link]], place[old.links.head[link]]
        if a != NONE and b != NONE:
            tail[size], head[size], weight[size] = a, b, old.links.weight[link]
            size += 1
    for end in range(2 * len(batch.arc)):
        edge = end // 2
        a, b = place[label[batch.low[edge]]], place[label[batch.high[edge]]]
        if end % 2:
            a, b = b, a
        if a != NONE:
            volume[a] += batch.change[edge]
            if b != NONE:
                tail[size], head[size], weight[size] = a, b, batch.change[edge]
                size += 1
    return Links(tail[:size], head[:size], weight[:size]), volume


def settled(communities: Communities, region: Region, ids: Ints) -> Communities:
    """The communities once each vertex of the region has the id given. Node arrays are reused."""
    graph = contract(region.graph.links, region.graph.volume, ids)
    first_member = np.full(len(graph.volume), NONE, np.int32)
    _enrol(communities, region.nodes, region.former, ids, first_member)
    size = np.bincount(ids, region.size)
    return Communities(communities.label, communities.next_member, first_member, size, graph)


@kernel
def _enrol(old: Communities, nodes: Ints, former: Ints, ids: Ints, first_member: Ints) -> None:
    for vertex in range(len(nodes), len(ids)):
        if ids[vertex] == former[vertex]:
            first_member[ids[vertex]] = old.first_member[ids[vertex]]
    for vertex in range(len(ids) - 1, -1, -1):
        community, loose = ids[vertex], vertex < len(nodes)
        if loose or community != former[vertex]:
            node = nodes[vertex] if loose else old.first_member[former[vertex]]
            while node != NONE:
                following = NONE if loose else old.next_member[node]
                old.label[node], old.next_member[node] = community, first_member[community]
                first_member[community], node = node, following
