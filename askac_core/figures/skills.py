"""Small maps of skills: where each can start, which way it goes, and where it ends."""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.backdrop import points_of
from askac_core.figures.captions import state_name
from askac_core.record.reports import OptionReport
from askac_core.record.snapshot import Snapshot, option_name
from askac_core.worlds.base import World
from askac_core.worlds.grid import DIRECTIONS
from askac_core.worlds.table import TableWorld

_HEADINGS = {name: (right, down) for name, (down, right) in DIRECTIONS.items()}
_HEADINGS |= {"+x": (1, 0), "−x": (-1, 0), "+y": (0, 1), "−y": (0, -1)}


@dataclass(frozen=True, eq=False)
class SkillMap:
    """Where an option starts, heads and ends.

    Each array has a row of x and y for a state, in the units of the nodes' positions.
    """

    option: int
    title: str
    starts: NDArray[np.float32]
    # The first move from each start, of length 1. It is 0 for a move with no known direction.
    headings: NDArray[np.float32]
    ends: NDArray[np.float32]
    joints: NDArray[np.float32]  # where one skill of a complex hands over to the next


def most_used_options(snapshot: Snapshot, most: int) -> list[int]:
    """The living options to show, from the plainest up: the most used of each level and size."""
    options = snapshot.options
    ranked = np.argsort(-options["uses"], kind="stable")
    ranked = ranked[options["alive"][ranked]]
    # Complexes of every size take one turn between them, or they would crowd out the skills.
    kinds = np.where(options["size"] > 1, 0, np.maximum(options["level"], 1))
    in_turn = zip_longest(*(ranked[kinds[ranked] == kind] for kind in np.unique(kinds[ranked])))
    chosen = [int(option) for option in chain(*in_turn) if option is not None][:most]
    return sorted(chosen, key=lambda at: (options["size"][at], options["level"][at], at))


def option_title(world: World, snapshot: Snapshot, option: int) -> str:
    """Title an option, as in "o12 · left door", "o40 · 3 skills" or "o7 · to (3, 6)"."""
    size, end = snapshot.options[["size", "subgoal"]][option].tolist()
    aim = f"to {state_name(world, end)}" if end >= 0 else ""
    about = snapshot.names.get(option) or (f"{size} skills" if size > 1 else aim)
    return " · ".join(filter(None, [option_name(option), about]))


def skill_map(report: OptionReport, world: World, snapshot: Snapshot) -> SkillMap:
    """Lay out one option. The snapshot's nodes must have been placed."""
    nodes = snapshot.nodes
    states, actions = np.array(report.initiation, int), np.array(report.actions, int)
    seen = np.isin(states, nodes["state"])
    states, actions = states[seen], actions[seen]
    starts = points_of(world, nodes, states)
    headings = np.array([_HEADINGS.get(name, (0, 0)) for name in world.actions], np.float32)
    if headings.any() or not isinstance(world, TableWorld):
        headings = headings[actions]
    else:
        headings = _towards(world, nodes, states, actions) - starts
    headings = headings * (actions >= 0)[:, None] / np.hypot(*headings.T).clip(1e-9)[:, None]
    ends = points_of(world, nodes, report.ends or report.subgoals[-1:])
    joints = points_of(world, nodes, report.subgoals[:-1])
    title = option_title(world, snapshot, report.option)
    return SkillMap(report.option, title, starts, headings, ends, joints)


def _towards(world: TableWorld, nodes: NDArray[Any], states: Any, actions: Any) -> NDArray[Any]:
    """The point that each action leads to, or its own if that state has not been seen."""
    after = world.moves["to"][states, actions]
    return points_of(world, nodes, np.where(np.isin(after, nodes["state"]), after, states))
