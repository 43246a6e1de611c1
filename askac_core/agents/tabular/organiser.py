"""From the graph to communities, from communities to subgoals, and from subgoals to skills."""

import numpy as np

from askac_core.agents.methods import SUBGOAL_RULES
from askac_core.agents.partition import Partition, Seen
from askac_core.compiled import Arrays, Floats, Ints, restored, saved
from askac_core.graphs.transitions import TransitionGraph
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import Moment
from askac_core.skills.interfaces import NO_SKILLS
from askac_core.skills.region import Region, reachable
from askac_core.skills.repertoire import Repertoire
from askac_core.worlds.base import DiscreteWorld


class Organiser(Partition):
    _SAVED = (*Partition._SAVED, "_edges_taken", "_goals", "_stranded")

    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        super().__init__(world, params, world.size)
        self._region = Region.empty(world.size)
        self._edges_taken = self._goals = 0
        self._stranded = np.zeros(world.size, np.bool_)
        self._skills = NO_SKILLS

    def changes(self, graph: TransitionGraph) -> Floats:
        rows = graph.edge_changes()[self._edges_taken :]
        return np.array([rows["u"], rows["v"], 2.0 * rows["added"] - 1]).T

    def is_behind(self, seen: Seen, changed: Ints) -> bool:
        """Whether what is new at these states could alter a community or an initiation set."""
        return bool(
            seen.graph.totals["edge_changes"] > self._edges_taken
            or self._stranded[changed].any()
            or len(seen.goals()) != self._goals
        )

    def reorganise(
        self, repertoire: Repertoire, seen: Seen, params: Params, now: Moment, afresh: bool
    ) -> list[Event]:
        """Unless `afresh`, no way has been lost since the last call."""
        graph = seen.graph
        afresh = afresh or len(seen.goals()) != self._goals
        known = NO_SKILLS if afresh else self._skills
        events = self.update(self.changes(graph), seen, params, now)
        self._edges_taken, self._goals = int(graph.totals["edge_changes"]), len(seen.goals())
        wanted = SUBGOAL_RULES[params.subgoal_rule](self.communities, seen, params)
        skills, self._stranded = reachable(wanted, graph, self._region, known)
        self._skills = skills
        if not afresh and skills.equals(known):
            return events
        at_goal = graph.places["goal"][skills.states]
        change = repertoire.set_skills(skills.states, skills, at_goal, seen.values(), now)
        return [*events, change] if change else events

    def save(self) -> Arrays:
        return super().save() | saved(self._skills, "skills.")

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        self._skills = restored(self._skills, arrays, "skills.")
