"""DynaMo's rules: which communities a batch disbands, and which pairs of nodes start together.

Zhuang, Chang and Li name six kinds of change. An edge gains or loses weight, inside a community
or across two; a node comes with its edges, or goes with them. All are judged against the graph
and the communities as they were before the batch.
"""

from askac_core.compiled import NONE, Flags, Ints, helper, kernel
from askac_core.graphs.dynamo.communities import Communities
from askac_core.graphs.dynamo.louvain import Objective
from askac_core.graphs.dynamo.network import Batch, Network
from askac_core.graphs.dynamo.partitions import WORTH_CHANGING


@helper
def merging_pays(
    added: float, between: float, volume_a: float, volume_b: float, objective: Objective
) -> bool:
    """Whether two communities are better as one after weight is added between them."""
    joined = (between + added) * (objective.volume + 2 * added)
    return joined > objective.resolution * (volume_a + added) * (volume_b + added)


@kernel
def judge(
    network: Network,
    communities: Communities,
    batch: Batch,
    objective: Objective,
    disbanded: Flags,
    seeds: Flags,
) -> None:
    """Mark communities in `disbanded`, and in `seeds` the edges whose ends may start together."""
    label, volume = communities.label, communities.graph.volume
    for edge in range(len(batch.arc)):
        u, v, change = batch.low[edge], batch.high[edge], batch.change[edge]
        a, b = label[u], label[v]
        if a == b and a != NONE:
            # In a large community, it takes several edges before redrawing it could be worth while.
            communities.strain[a] += 2 * abs(change)
            if communities.strain[a] <= WORTH_CHANGING * volume[a]:
                continue
            if change > 0:  # strengthened inside
                disbanded[a] = seeds[edge] = True
            else:  # weakened inside
                _disband_around(network, label, u, disbanded)
                _disband_around(network, label, v, disbanded)
        elif change < 0:  # across two, which only sets them further apart; a lone node may be gone
            disbanded[a] |= communities.size[a] == 1
            disbanded[b] |= communities.size[b] == 1
        elif (
            a == NONE  # a new node
            or b == NONE
            or merging_pays(change, _between(communities, a, b), volume[a], volume[b], objective)
            # Our addition: an end may be drawn across although the two should stay apart.
            or change > _attachment(network, label, u, b)
            or change > _attachment(network, label, v, a)
        ):
            seeds[edge] = True
            if a != NONE:
                disbanded[a] = True
            if b != NONE:
                disbanded[b] = True


@helper
def _disband_around(network: Network, label: Ints, node: int, disbanded: Flags) -> None:
    arc = network.first_arc[node]
    while arc != NONE:
        if network.weight[arc] > 0:
            disbanded[label[network.head[arc]]] = True
        arc = network.next_arc[arc]


@helper
def _attachment(network: Network, label: Ints, node: int, rival: int) -> float:
    """How much more weight ties a node to its own community than to a rival one."""
    lead, arc = 0.0, network.first_arc[node]
    while arc != NONE:
        community = label[network.head[arc]]
        lead += network.weight[arc] * ((community == label[node]) - (community == rival))
        arc = network.next_arc[arc]
    return lead


@helper
def _between(communities: Communities, a: int, b: int) -> float:
    graph = communities.graph
    for link in range(graph.start[a], graph.start[a + 1]):
        if graph.links.head[link] == b:
            return graph.links.weight[link]
    return 0.0


@kernel
def disband_cut(network: Network, label: Ints, batch: Batch, disbanded: Flags, room: Ints) -> None:
    """Once the batch is applied, mark each community that a removed edge may have cut in two."""
    for edge in range(len(batch.arc)):
        u, v = batch.low[edge], batch.high[edge]
        removed = batch.change[edge] < 0 and network.weight[batch.arc[edge]] == 0
        if removed and label[u] == label[v] and not disbanded[label[u]]:
            disbanded[label[u]] = not _has_detour(network, label, u, v, room)


@helper
def _has_detour(network: Network, label: Ints, u: int, v: int, found: Ints) -> bool:
    """Whether a search inside the community gets from u to v before `found` is full."""
    found[0], done, count = u, 0, 1
    while done < count:
        arc, done = network.first_arc[found[done]], done + 1
        while arc != NONE and count < len(found):
            other = network.head[arc]
            if network.weight[arc] > 0 and label[other] == label[u]:
                if other == v:
                    return True
                new = True
                for index in range(count):
                    new &= found[index] != other
                found[count] = other
                count += new
            arc = network.next_arc[arc]
    return False


@kernel
def pair_up(batch: Batch, heaviest_first: Ints, seeds: Flags, vertex: Ints, initial: Ints) -> None:
    """Start the ends of each seed together, unless a heavier one has taken either."""
    for item in range(len(initial)):
        initial[item] = NONE
    for edge in heaviest_first:
        u, v = vertex[batch.low[edge]], vertex[batch.high[edge]]
        if seeds[edge] and initial[u] == NONE and initial[v] == NONE:
            initial[u] = initial[v] = u
    for item in range(len(initial)):
        if initial[item] == NONE:
            initial[item] = item
