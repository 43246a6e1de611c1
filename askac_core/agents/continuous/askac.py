"""Agents whose skills lead from one community of the connectivity graph into the next."""

import numpy as np

from askac_core.agents.continuous.skill_agent import ContinuousSkillAgent
from askac_core.agents.continuous.skillset import GOAL, WantedSkill
from askac_core.agents.methods import SUBGOAL_RULES
from askac_core.agents.partition import Partition, Seen
from askac_core.compiled import (
    NONE,
    Arrays,
    Ints,
    Records,
    prefixed,
    restore_attributes,
    saved_attributes,
    section,
)
from askac_core.graphs.connectivity import weight_changes
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import EDGE, Moment
from askac_core.worlds.base import ContinuousWorld

_GROWTH = 1.05  # of the number of edges, after which communities are looked at again
_SHAPES_COMMUNITIES = ("rho", "transition_share", "distance_graph", "neighbours")


class ContinuousAskaAgent(ContinuousSkillAgent):
    """ASKA, with communities from the first episode on and skills from the first success."""

    couples = False
    _SAVED = ("_edges", "_edge_count")

    def __init__(self, world: ContinuousWorld, params: Params) -> None:
        super().__init__(world, params)
        self.partition = Partition(world, params, self.cells)
        self._edges, self._edge_count = np.zeros(0, EDGE), 0  # as of its last update

    def reorganise(self, now: Moment) -> list[Event]:
        return self._detect_and_adopt(now, now.episode) if self._is_due(now.episode) else []

    def _is_due(self, episodes_ended: int) -> bool:
        found = np.count_nonzero(self.repertoire.table.options["size"] == 1) - len(
            self.given.wanted
        )
        first_success = self.replay.marks["successes"] and not found
        next_detection = self.partition.detector.next_detection(episodes_ended - 1, self.params)
        # A few new edges are taken in too, but ever less often.
        growth = 1 if episodes_ended >= 2 * self.partition.episodes_ended else _GROWTH
        grown = self.graph.totals["edge_changes"] > growth * self._edge_count
        return bool(first_success or grown or next_detection == episodes_ended)

    def retune(self, params: Params, now: Moment) -> list[Event]:
        before, events = self.params, super().retune(params, now)
        reshaped = any(getattr(params, n) != getattr(before, n) for n in _SHAPES_COMMUNITIES)
        if reshaped and self.partition.episodes_ended:
            events += self._detect_and_adopt(now, now.episode - 1)
            self.run["option"] = NONE
        return events

    def _detect_and_adopt(self, now: Moment, episodes_ended: int) -> list[Event]:
        edges = self.edges()
        seen = Seen(self.graph, episodes_ended, self.values, edges)
        events = self.partition.update(weight_changes(self._edges, edges), seen, self.params, now)
        self._edges, self._edge_count = edges, int(self.graph.totals["edge_changes"])
        if self.replay.marks["successes"]:
            own_rule = self.params.subgoal_rule == "borders"
            events += self.adopt(self._border_skills() if own_rule else self._subgoal_skills(), now)
        return events

    def _border_skills(self) -> list[WantedSkill]:
        """A skill across each whole border, since a ball cannot be relied on to hit one cell."""
        communities, goals = self.partition.communities, self.graph.places["goal"]
        moves = self.graph.transitions()
        targets = np.where(moves["success"], GOAL, communities[moves["next_state"]])
        pairs = np.column_stack([communities[moves["state"]], targets])
        known = (pairs[:, 0] != NONE) & (moves["success"] | (targets != NONE))
        return [
            WantedSkill(a, b, communities == a, goals if b == GOAL else communities == b)
            for a, b in np.unique(pairs[known], axis=0).tolist()
            if a != b
        ]

    def _subgoal_skills(self) -> list[WantedSkill]:
        """The skills of a user's subgoal rule, each to a single cell."""
        seen = Seen(self.graph, self.partition.episodes_ended, self.values)
        rule = SUBGOAL_RULES[self.params.subgoal_rule]
        subgoals = rule(self.partition.communities, seen, self.params)
        cells, goals = np.arange(self.cells), self.graph.places["goal"]
        wanted, near_goal = [], np.zeros(self.cells, bool)
        for row, cell in enumerate(subgoals.states.tolist()):
            members = np.isin(cells, subgoals.members[slice(*subgoals.bounds[row : row + 2])])
            if goals[cell]:
                near_goal |= members
            else:
                wanted.append(WantedSkill(cell, cell, members & (cells != cell), cells == cell))
        return [*wanted, WantedSkill(0, GOAL, near_goal, goals)]

    def nodes(self) -> Records:
        nodes = super().nodes()
        nodes["community"] = self.partition.communities[nodes["state"]]
        return nodes

    def facts(self) -> dict[str, float]:
        return {"modularity": self.partition.modularity, **super().facts()}

    def preview_communities(self, rho: float) -> tuple[Ints, float]:
        edges, params = self.edges(), self.params.changed({"rho": rho})
        seen = Seen(self.graph, self.partition.episodes_ended, self.values, edges)
        return self.partition.preview(weight_changes(self._edges, edges), seen, params)

    def save(self) -> Arrays:
        partition = prefixed(self.partition.save(), "partition.")
        return super().save() | saved_attributes(self, self._SAVED) | partition

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        restore_attributes(self, self._SAVED, arrays)
        self.partition.load(section(arrays, "partition."))


class ContinuousAskacAgent(ContinuousAskaAgent):
    couples = True


class GslAgent(ContinuousAskaAgent):
    """Graph-based skill learning (Shoeleh and Asadpour): one detection, which is Louvain's."""

    def _is_due(self, episodes_ended: int) -> bool:
        ready = episodes_ended >= self.params.gsl_episodes and self.replay.marks["successes"]
        return bool(ready and not self.partition.episodes_ended)
