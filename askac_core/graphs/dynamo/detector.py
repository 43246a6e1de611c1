"""The detector that users and learners hold."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askac_core.compiled import (
    NONE,
    Arrays,
    Flags,
    Ints,
    copies,
    grown,
    restore_attributes,
    restored,
    saved,
    saved_attributes,
)
from askac_core.compiled.random import new_generator
from askac_core.errors import InputError
from askac_core.graphs.dynamo import names
from askac_core.graphs.dynamo.communities import Communities, Region, open_region, settled
from askac_core.graphs.dynamo.louvain import Objective
from askac_core.graphs.dynamo.network import (
    Batch,
    Network,
    apply_batch,
    checked_batch,
    drop_removed,
)
from askac_core.graphs.dynamo.packed import Links, Packed
from askac_core.graphs.dynamo.rules import disband_cut, judge, pair_up
from askac_core.graphs.dynamo.search import RegionSearch
from askac_core.worlds.imported import is_a

if TYPE_CHECKING:
    import networkx as nx

Change = tuple[Hashable, Hashable, float]

# Local repairs drift from the best partition, so every community is looked at again once this
# share of the weight has changed. Spread over those changes, that costs a constant for each.
REVIEW_SHARE = 0.05
DETOUR_NODES = 48  # how far to look for a way round a removed edge
MAX_RESOLUTION = 1_000_000

_NUMBERS = ("_resolution", "_unreviewed", "_nodes", "_arcs")


class _State(NamedTuple):
    generator: Ints
    network: Network
    communities: Communities


def _ints() -> Ints:
    return np.empty(0, np.int32)


def _no_communities(label: Ints, next_member: Ints) -> Communities:
    graph = Packed(Links(_ints(), _ints(), np.empty(0)), np.zeros(1, np.int32), np.empty(0))
    return Communities(label, next_member, _ints(), np.empty(0), np.empty(0), graph)


class DynaMo:
    """Communities of an undirected, weighted graph that arrives as batches of changes.

    Every community is connected, and keeps its id from one update to the next.

    >>> detector = DynaMo(resolution=1.0, seed=0)
    >>> detector.update([(0, 1, 1), (1, 2, 1), (2, 0, 1), (2, 4, 1), (4, 5, 1), (5, 6, 1)])
    >>> detector.update([(6, 4, 1)])
    >>> detector.labels.tolist()
    [0, 0, 0, -1, 1, 1, 1]

    It also takes a networkx graph, with any names for its nodes.

    >>> import networkx as nx
    >>> detector = DynaMo()
    >>> detector.update(nx.les_miserables_graph())
    >>> any({"Myriel", "Napoleon"} <= community for community in detector.communities)
    True
    """

    def __init__(self, resolution: float = 1.0, seed: int = 0) -> None:
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"seed must be a whole number, 0 or more, not {seed!r}")
        self._resolution: float = 0.0
        self._unreviewed: float = 0.0  # the volume that has changed since the last review
        self._nodes: int = 0
        self._arcs: int = 0
        self._generator: Ints = new_generator(int(seed), "dynamo")
        self._network: Network = Network(_ints(), _ints(), _ints(), np.empty(0))
        self._communities: Communities = _no_communities(_ints(), _ints())
        self._vertex: Ints = _ints()  # scratch: each loose node's vertex in the region
        self._ids: names.Ids = {}  # empty unless nodes have names
        self.resolution = resolution

    @property
    def nodes(self) -> list[Hashable]:
        """The node to which each of `labels` belongs."""
        return list(self._ids or range(self._nodes))

    @property
    def communities(self) -> list[set[Hashable]]:
        """The nodes of each community, as networkx gives them. A node with no edge is alone."""
        members: dict[int, set[Hashable]] = {}
        for place, (node, label) in enumerate(zip(self.nodes, self.labels.tolist(), strict=True)):
            members.setdefault(~place if label == NONE else label, set()).add(node)
        return list(members.values())

    @property
    def labels(self) -> Ints:
        """The community of each node id so far, or -1 for a node with no edge. A new array."""
        labels = np.full(max(self._nodes, len(self._ids)), NONE, np.int32)
        labels[: self._nodes] = self._communities.label[: self._nodes]
        return labels

    @property
    def modularity(self) -> float:
        """Modularity at the current resolution; 0 while there is no edge."""
        graph = self._communities.graph
        if (volume := graph.volume.sum()) == 0:
            return 0.0
        expected = np.square(graph.volume / volume).sum()
        return float(1 - graph.links.weight.sum() / volume - self.resolution * expected)

    @property
    def resolution(self) -> float:
        """ρ: higher values give smaller communities. Changing it detects them again."""
        return self._resolution

    @resolution.setter
    def resolution(self, value: float) -> None:
        if not isinstance(value, Real) or not 0 < value <= MAX_RESOLUTION:
            raise InputError(
                f"resolution (rho) must be a number above 0 and at most {MAX_RESOLUTION:,}, "
                f"not {value!r}"
            )
        if value != self.resolution:
            self._resolution = float(value)
            if len(self._communities.size):
                self._review(checked_batch(self._network, ()))

    def update(self, changes: "ArrayLike | Iterable[Change] | nx.Graph") -> None:
        """Take a batch of (u, v, weight change) rows. A negative change weakens or removes.

        Rows of one edge add up, in any order. A networkx graph stands for the changes that turn
        the present graph into it. A batch that is refused changes nothing.
        """
        rows, ids = self._numbered(changes)
        batch, self._ids = checked_batch(self._network, rows), ids
        if not len(batch.arc):
            return
        self._make_room(batch)
        communities = self._communities
        before = Objective(self.resolution, float(communities.graph.volume.sum()))
        self._unreviewed += 2 * float(abs(batch.change).sum())
        if self._unreviewed > REVIEW_SHARE * before.volume:
            self._arcs = apply_batch(self._network, self._arcs, batch)
            self._review(batch)
            return
        disbanded, seeds = np.zeros(len(communities.size), bool), np.zeros(len(batch.arc), bool)
        judge(self._network, communities, batch, before, disbanded, seeds)
        self._arcs = apply_batch(self._network, self._arcs, batch)
        self._repair(batch, disbanded, seeds)

    def save(self) -> Arrays:
        """Copies of all that `load` needs to go on exactly as this detector would."""
        return copies(saved(self._state()) | saved_attributes(self, _NUMBERS))

    def load(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Become the detector that `save` was called on."""
        state = restored(self._state(), copies(arrays))
        self._generator, self._network, self._communities = state
        restore_attributes(self, _NUMBERS, arrays)
        self._vertex = np.zeros_like(state.communities.label)

    def copy(self) -> "DynaMo":
        """An independent detector in the same state, on which to try a change."""
        twin = DynaMo()
        twin.load(self.save())
        twin._ids = dict(self._ids)
        return twin

    def _numbered(self, changes: Any) -> tuple[Any, names.Ids]:
        """Changes as rows of numbers, and the id that each name has after them."""
        changes = list(changes) if isinstance(changes, Iterator) else changes
        is_graph = is_a(changes, "networkx", "Graph")
        if not (self._ids or is_graph or names.has_names(changes)):
            return changes, self._ids
        ids = {node: place for place, node in enumerate(self.nodes)}
        if not is_graph:
            return names.numbered(changes, ids), ids
        for node in changes:
            ids.setdefault(node, len(ids))
        head, weight = self._network.head[: self._arcs], self._network.weight[: self._arcs]
        removals = np.column_stack([head[::2], head[1::2], -weight[::2]])
        additions = names.numbered(changes.edges(data="weight", default=1), ids)
        return np.concatenate([removals, additions]), ids

    def _state(self) -> _State:
        return _State(self._generator, self._network, self._communities)

    def _make_room(self, batch: Batch) -> None:
        network, communities = self._network, self._communities
        self._nodes = nodes = max(self._nodes, int(batch.high.max()) + 1)
        if nodes > (known := len(communities.label)):
            first_arc, label = grown(network.first_arc, nodes), grown(communities.label, nodes)
            first_arc[known:] = label[known:] = NONE
            next_member = grown(communities.next_member, nodes)
            self._network = network = network._replace(first_arc=first_arc)
            self._communities = communities._replace(label=label, next_member=next_member)
            self._vertex = np.zeros_like(label)
        if (arcs := self._arcs + 2 * len(batch.arc)) > len(network.head):
            self._network = Network(network.first_arc, *(grown(a, arcs) for a in network[1:]))

    def _open(self, batch: Batch, disbanded: Flags) -> Region:
        return open_region(self._network, self._communities, batch, disbanded, self._vertex)

    def _repair(self, batch: Batch, disbanded: Flags, seeds: Flags) -> None:
        if weakened := batch.change.min() < 0:
            room = np.empty(DETOUR_NODES, np.int32)
            disband_cut(self._network, self._communities.label, batch, disbanded, room)
        region = self._open(batch, disbanded)
        initial = np.empty_like(region.former)
        pair_up(batch, (-batch.change).argsort(kind="stable"), seeds, self._vertex, initial)
        search = RegionSearch(region, self.resolution, self._generator)
        labels = search.repair(initial, weakened)
        self._communities = settled(self._communities, region, labels)

    def _review(self, batch: Batch) -> None:
        self._unreviewed = 0.0
        self._arcs = drop_removed(self._network, self._arcs)
        region = self._open(batch, np.ones(len(self._communities.size), np.bool_))
        if len(region.nodes):
            labels = RegionSearch(region, self.resolution, self._generator).review()
            self._communities = settled(self._communities, region, labels)
        else:
            self._communities = _no_communities(*self._communities[:2])
