"""The colour of each community, and the counts shown beside a partition."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.palette import CATEGORIES, NO_COMMUNITY
from askac_core.figures.words import counted
from askac_core.record.snapshot import Snapshot
from askac_core.worlds.base import World

_COLOURS = len(CATEGORIES)


def rows_of(nodes: NDArray[Any], states: Any) -> NDArray[np.int32]:
    """Where each of some states is among the nodes; -1 if it is not, as for the state -1."""
    states = np.asarray(states, np.intp)
    rows = np.full(max(nodes["state"].max(initial=0), states.max(initial=0)) + 2, -1, np.int32)
    rows[nodes["state"]] = np.arange(len(nodes))
    return rows[states]


def edge_rows(snapshot: Snapshot) -> NDArray[np.int32]:
    """For each edge, the rows of its two nodes."""
    return rows_of(snapshot.nodes, (snapshot.edges["u"], snapshot.edges["v"])).T


def divided(snapshot: Snapshot, communities: NDArray[Any], modularity: float) -> Snapshot:
    """The same graph with other communities, whose borders and goals are its subgoals."""
    nodes, ends = snapshot.nodes.copy(), edge_rows(snapshot)
    one, other = communities[ends.T]
    nodes["community"], nodes["subgoal"] = communities, nodes["goal"]
    nodes["subgoal"][ends[(one != other) & (one >= 0) & (other >= 0)]] = True
    return replace(snapshot, nodes=nodes, facts=snapshot.facts | {"modularity": modularity})


def community_colours(snapshot: Snapshot) -> NDArray[np.uint8]:
    """For each node, an index into COMMUNITY_COLOURS.

    A community's id gives its colour, unless a neighbour with a lower id has the same one. No
    memory is involved, so a rewind and an export show the colours that were seen live.
    """
    labels = snapshot.nodes["community"]
    ours, theirs = labels[edge_rows(snapshot).T]
    border = (ours != theirs) & (ours >= 0) & (theirs >= 0)
    ours, theirs = np.r_[ours[border], theirs[border]], np.r_[theirs[border], ours[border]]
    colours = np.append(np.arange(labels.max(initial=0) + 1) % _COLOURS, NO_COMMUNITY)

    displaced = np.isin(ours, ours[(colours[ours] == colours[theirs]) & (ours > theirs)])
    neighbours = defaultdict(set)
    for one, other in zip(ours[displaced].tolist(), theirs[displaced].tolist(), strict=True):
        neighbours[one].add(other)
    for community in sorted(neighbours):
        taken = Counter(colours[list(neighbours[community])].tolist())
        in_turn = [(community + shift) % _COLOURS for shift in range(1, _COLOURS + 1)]
        colours[community] = min(in_turn, key=taken.__getitem__)
    return colours.astype(np.uint8)[labels]


def option_colours(snapshot: Snapshot) -> NDArray[np.uint8]:
    """For each option, the colour of the community that its first skill leads to.

    Where it ends would tell less: most complexes end at the goal.
    """
    firsts = snapshot.options["first"]
    opening = np.where(firsts < 0, np.arange(len(firsts)), firsts)
    while (firsts[opening] >= 0).any():
        opening = opening[opening]
    colours = np.append(community_colours(snapshot), np.uint8(NO_COMMUNITY))
    return colours[rows_of(snapshot.nodes, snapshot.options["subgoal"][opening])]


def partition_counts(snapshot: Snapshot, world: World) -> dict[str, float]:
    """`Snapshot.counts`, with states and, where they apply, modularity and doorways.

    A subgoal is at a doorway if it is in one or one step from one, since a border has two sides.
    """
    counts: dict[str, float] = {"states": len(snapshot.nodes), **snapshot.counts}
    if "modularity" in snapshot.facts:
        counts["modularity"] = snapshot.facts["modularity"]
    doorways = getattr(world, "doorways", ())
    if len(doorways):
        subgoals = snapshot.nodes["state"][snapshot.nodes["subgoal"]]
        beside = world.moves["to"][doorways]  # type: ignore[attr-defined]
        counts["doorway_subgoals"] = int(np.isin(subgoals, np.append(doorways, beside)).sum())
    return counts


def partition_summary(snapshot: Snapshot, world: World) -> list[str]:
    """Word the partition, as in ["4 communities", "9 subgoals, 8 at doorways"]."""
    counts = partition_counts(snapshot, world)
    phrases = [counted(counts["states"], "state")]
    if counts["communities"]:
        phrases = [counted(counts["communities"], "community", "communities")]
    if counts["subgoals"]:
        phrases.append(counted(counts["subgoals"], "subgoal"))
        if "doorway_subgoals" in counts:
            phrases[-1] += f", {counts['doorway_subgoals']:,} at doorways"
    if counts["communities"] and "modularity" in counts:
        phrases.append(f"modularity {counts['modularity']:.2f}")
    return phrases
