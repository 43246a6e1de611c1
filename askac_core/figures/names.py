"""The user's own names for states, in pictures and in data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.record.snapshot import Snapshot
from askac_core.worlds.base import DiscreteWorld, World
from askac_core.worlds.grid import GridWorld

_MOST_LABELLED, _ALL_LABELLED = 300, 80  # nodes


def node_labels(world: World, snapshot: Snapshot) -> tuple[NDArray[Any], list[str]]:
    """The points of a placed graph's nodes and their names, if the user gave any and they are few.

    There may not be room for all, so starts and goals come first, then subgoals, then hubs. In a
    larger graph only the first of these have names, and the list of names is the shorter.
    """
    nodes, edges = snapshot.nodes, snapshot.edges
    if not (isinstance(world, DiscreteWorld) and world.has_names) or len(nodes) > _MOST_LABELLED:
        return np.zeros((0, 2)), []
    degrees = np.bincount(np.r_[edges["u"], edges["v"], nodes["state"]])[nodes["state"]]
    is_end = nodes["goal"] | np.isin(nodes["state"], getattr(world, "starts", ()))
    count = len(nodes) if len(nodes) <= _ALL_LABELLED else (is_end | nodes["subgoal"]).sum()
    nodes = nodes[np.lexsort((-degrees, ~nodes["subgoal"], ~is_end))]
    names = list(map(world.state_name, nodes["state"][:count].tolist()))
    return np.column_stack([nodes["x"], nodes["y"]]), names


def observations(world: World, states: Any, heading: str = "observation") -> dict[str, Any]:
    """A column with the user's name or key for each state. A map's cells have none."""
    if isinstance(world, GridWorld) or not isinstance(world, DiscreteWorld):
        return {}
    known, places = np.unique(np.asarray(states, int), return_inverse=True)
    names = [str(world.observation_of(state)) if state >= 0 else "" for state in known.tolist()]
    return {heading: np.array(names, object)[places]}
