"""Agents whose skills lead from one community of the connectivity graph into the next."""

from dataclasses import dataclass

import numpy as np

from askac_core.agents.continuous.skill_agent import SkillAgent
from askac_core.agents.continuous.skillset import GOAL, Plan
from askac_core.agents.methods import DETECTORS, SUBGOAL_RULES
from askac_core.agents.tabular.organiser import Seen
from askac_core.compiled import NONE, Arrays, Floats, Ints, Records, copied, prefixed, section
from askac_core.graphs.connectivity import weight_changes
from askac_core.graphs.modularity import modularity
from askac_core.params import Params
from askac_core.record.events import CommunitiesChanged, Event
from askac_core.record.snapshot import EDGE, Moment
from askac_core.skills.interfaces import Detector
from askac_core.worlds.base import ContinuousWorld

_GROWTH = 1.05  # of the number of edges, after which communities are looked at again
_SHAPES_COMMUNITIES = ("rho", "transition_share", "distance_graph", "neighbours")


@dataclass(frozen=True)
class _SeenConnectivity(Seen):
    """What a detector is shown: the connectivity graph in place of the transition graph."""

    connectivity: Records

    def edges(self) -> Ints:
        return np.column_stack([self.connectivity["u"], self.connectivity["v"]])

    def weights(self) -> Floats:
        return self.connectivity["weight"].astype(float)


class AskaAgent(SkillAgent):
    """It has communities from the first episode on, and skills from the first success."""

    def __init__(self, world: ContinuousWorld, params: Params) -> None:
        super().__init__(world, params)
        self._new_detector = lambda: DETECTORS[params.detector](world, params)
        self._detector = self._new_detector()
        self._communities = np.full(self.cells, NONE, np.int32)
        # All as of the last detection.
        self._edges = np.zeros(0, EDGE)
        self._modularity = 0.0
        self._edge_count = self._episodes_ended = 0

    def reorganise(self, now: Moment) -> list[Event]:
        return self._detect_and_adopt(now, now.episode) if self._is_due(now.episode) else []

    def _is_due(self, episodes_ended: int) -> bool:
        first_success = self.replay.marks["successes"] and not len(self.repertoire.table.options)
        appointment = self._detector.next_appointment(episodes_ended - 1, self.params)
        # A few new edges are taken in too, but ever less often.
        growth = 1 if episodes_ended >= 2 * self._episodes_ended else _GROWTH
        grown = self.graph.totals["edge_changes"] > growth * self._edge_count
        return bool(first_success or grown or appointment == episodes_ended)

    def retune(self, params: Params, now: Moment) -> list[Event]:
        before, events = self.params, super().retune(params, now)
        reshaped = any(getattr(params, n) != getattr(before, n) for n in _SHAPES_COMMUNITIES)
        if reshaped and self._episodes_ended:
            events += self._detect_and_adopt(now, now.episode - 1)
            self.run["option"] = NONE
        return events

    def _detect_and_adopt(self, now: Moment, episodes_ended: int) -> list[Event]:
        before, edges = self._communities, self.edges()
        self._episodes_ended = episodes_ended
        self._communities, self._modularity = self._detect(self._detector, edges, self.params)
        self._edges, self._edge_count = edges, int(self.graph.totals["edge_changes"])
        events: list[Event] = []
        if moved := np.count_nonzero(self._communities != before):
            count = len(np.setdiff1d(self._communities, [NONE]))
            measures = {"communities": count, "modularity": self._modularity, "moved": moved}
            events.append(CommunitiesChanged(step=now.step, episode=now.episode, **measures))
        if self.replay.marks["successes"]:
            own_rule = self.params.subgoal_rule == "borders"
            events += self.adopt(self._border_plans() if own_rule else self._subgoal_plans(), now)
        return events

    def _detect(self, detector: Detector, edges: Records, params: Params) -> tuple[Ints, float]:
        changes = weight_changes(self._edges, edges)
        seen = _SeenConnectivity(self.graph, self._episodes_ended, self.values, edges)
        communities = np.array(detector.detect(changes, seen, params), np.int32)
        return communities, modularity(seen.edges(), communities, params.rho, seen.weights())

    def _border_plans(self) -> list[Plan]:
        """A whole border is the subgoal: a ball cannot be relied on to hit one cell."""
        communities, goals = self._communities, self.graph.places["goal"]
        moves = self.graph.transitions()
        targets = np.where(moves["success"], GOAL, communities[moves["next_state"]])
        pairs = np.column_stack([communities[moves["state"]], targets])
        known = (pairs[:, 0] != NONE) & (moves["success"] | (targets != NONE))
        return [
            Plan(a, b, communities == a, goals if b == GOAL else communities == b)
            for a, b in np.unique(pairs[known], axis=0).tolist()
            if a != b
        ]

    def _subgoal_plans(self) -> list[Plan]:
        """The skills of a user's subgoal rule, each to a single cell."""
        seen = Seen(self.graph, self._episodes_ended, self.values)
        subgoals = SUBGOAL_RULES[self.params.subgoal_rule](self._communities, seen, self.params)
        cells, goals = np.arange(self.cells), self.graph.places["goal"]
        plans, near_goal = [], np.zeros(self.cells, bool)
        for row, cell in enumerate(subgoals.states.tolist()):
            members = np.isin(cells, subgoals.members[slice(*subgoals.bounds[row : row + 2])])
            if goals[cell]:
                near_goal |= members
            else:
                plans.append(Plan(cell, cell, members & (cells != cell), cells == cell))
        return [*plans, Plan(0, GOAL, near_goal, goals)]

    def nodes(self) -> Records:
        nodes = super().nodes()
        nodes["community"] = self._communities[nodes["state"]]
        return nodes

    def facts(self) -> dict[str, float]:
        return {"modularity": self._modularity, **super().facts()}

    def preview_communities(self, rho: float) -> tuple[Ints, float]:
        detector = self._new_detector()
        detector.load(self._detector.save())
        params = self.params.changed({"rho": rho})
        communities, quality = self._detect(detector, self.edges(), params)
        return communities[self.graph.visited()], quality

    _SAVED = ("_communities", "_edges", "_modularity", "_edge_count", "_episodes_ended")

    def save(self) -> Arrays:
        own = {name: np.array(getattr(self, name)) for name in self._SAVED}
        return super().save() | own | prefixed(self._detector.save(), "detector.")

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        for name in self._SAVED:
            setattr(self, name, copied(arrays[name]) if arrays[name].ndim else arrays[name].item())
        self._detector.load(section(arrays, "detector."))


class AskacAgent(AskaAgent):
    couples = True


class GslAgent(AskaAgent):
    """Graph-based skill learning (Shoeleh and Asadpour): one detection, which is Louvain's."""

    def _is_due(self, episodes_ended: int) -> bool:
        ready = episodes_ended >= self.params.gsl_episodes and self.replay.marks["successes"]
        return bool(ready and not self._episodes_ended)
