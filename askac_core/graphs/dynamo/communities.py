"""The current communities, and the small graph in which some of them are opened up again."""

from typing import Any, NamedTuple

import numpy as np

from askac_core.compiled import NONE, Flags, Floats, Ints, helper, kernel
from askac_core.graphs.dynamo.network import Batch, Network
from askac_core.graphs.dynamo.packed import Links, Packed, contract
from askac_core.graphs.dynamo.partitions import inherited_ids


class Communities(NamedTuple):
    label: Ints  # by node
    next_member: Ints  # by node
    first_member: Ints  # by community id
    size: Floats  # by community id; zero for an id that is not in use
    strain: Floats  # by community id: the volume changed inside it since it was last disbanded
    graph: Packed  # one vertex an id


class Region(NamedTuple):
    """The whole graph, with a vertex for each loose node and then one for each intact community."""

    graph: Packed
    nodes: Ints  # the loose ones: new, or of a disbanded community
    former: Ints  # each vertex's community id; NONE for a new node
    size: Floats  # how many nodes each vertex stands for


def open_region(
    network: Network, communities: Communities, batch: Batch, disbanded: Flags, vertex: Ints
) -> Region:
    """The graph after `batch`, which the network already holds. Fills `vertex` for loose nodes."""
    nodes = np.empty(len(communities.label), np.int32)
    count, arcs = _loosen(network, communities, batch, disbanded, nodes, vertex)
    nodes = nodes[:count]
    intact = ((communities.size > 0) & ~disbanded).nonzero()[0]
    former = np.concatenate((communities.label[nodes], intact), dtype=np.int32)
    size, volume = np.ones(len(former)), np.zeros(len(former))
    size[count:], volume[count:] = communities.size[intact], communities.graph.volume[intact]
    place = np.full(len(disbanded), NONE, np.int32)
    each = np.arange(len(former), dtype=np.int32)
    place[intact] = each[count:]

    room = 2 * arcs + len(communities.graph.links.tail) + 2 * len(batch.arc)
    links = Links(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room))
    used = _link_loose(network, communities.label, nodes, vertex, place, links, volume)
    used = _link_intact(communities, batch, place, links, used, volume)
    graph = contract(Links(links.tail[:used], links.head[:used], links.weight[:used]), volume, each)
    return Region(graph, nodes, former, size)


@kernel
def _loosen(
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


@kernel
def _link_loose(
    network: Network,
    label: Ints,
    nodes: Ints,
    vertex: Ints,
    place: Ints,
    links: Links,
    volume: Floats,
) -> int:
    used = 0
    for index in range(len(nodes)):
        arc = network.first_arc[nodes[index]]
        while arc != NONE:
            other, weight = network.head[arc], network.weight[arc]
            if weight > 0:
                volume[index] += weight
                whole = _intact_vertex(place, label[other])
                if whole == NONE:
                    used = _append(links, used, index, vertex[other], weight)
                else:
                    used = _append(links, used, index, whole, weight)
                    used = _append(links, used, whole, index, weight)
            arc = network.next_arc[arc]
    return used


@kernel
def _link_intact(
    communities: Communities, batch: Batch, place: Ints, links: Links, used: int, volume: Floats
) -> int:
    """Links between intact communities come from the last update, and never from their nodes."""
    label, old = communities.label, communities.graph.links
    for link in range(len(old.tail)):
        used = _append(links, used, place[old.tail[link]], place[old.head[link]], old.weight[link])
    for edge in range(len(batch.arc)):
        a = _intact_vertex(place, label[batch.low[edge]])
        b = _intact_vertex(place, label[batch.high[edge]])
        for tail, head in ((a, b), (b, a)):
            used = _append(links, used, tail, head, batch.change[edge])
            if tail != NONE:
                volume[tail] += batch.change[edge]
    return used


@helper
def _intact_vertex(place: Ints, community: int) -> int:
    return NONE if community == NONE else place[community]


@helper
def _append(links: Links, used: int, tail: int, head: int, weight: float) -> int:
    links.tail[used], links.head[used], links.weight[used] = tail, head, weight
    return used + (tail != NONE and head != NONE)


def settled(communities: Communities, region: Region, labels: Ints) -> Communities:
    """The communities that `labels` makes of the region's vertices. Node arrays are reused."""
    ids = inherited_ids(region.former, labels, region.size)[labels]
    graph = contract(region.graph.links, region.graph.volume, ids)
    first_member = np.full(len(graph.volume), NONE, np.int32)
    _enrol(communities, region.nodes, region.former, ids, first_member)
    size: Any = np.bincount(ids, region.size)
    loose, strain = len(region.nodes), np.zeros(len(size))
    np.add.at(strain, ids[loose:], communities.strain[region.former[loose:]])
    return Communities(*communities[:2], first_member, size, strain, graph)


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
