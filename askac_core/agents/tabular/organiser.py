"""From the graph to communities, from communities to subgoals, and from subgoals to skills."""

import numpy as np

from askac_core.agents.methods import SUBGOAL_RULES
from askac_core.agents.partition import Partition, Seen
from askac_core.compiled import Floats, Ints
from askac_core.graphs.transitions import TransitionGraph
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import Moment
from askac_core.skills.interfaces import Subgoals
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
        self._wanted: Subgoals | None = None  # by the subgoal rule, when skills were last made

    def changes(self, graph: TransitionGraph) -> Floats:
        rows = graph.edge_changes()[self._edges_taken :]
        return np.array([rows["u"], rows["v"], 2.0 * rows["added"] - 1]).T

    def routes_differ(self, seen: Seen, changed: Ints) -> bool:
        """Whether what is new at these states could alter who can reach a subgoal."""
        return bool(self._stranded[changed].any()) or len(seen.goals()) != self._goals

    def has_new_edges(self, graph: TransitionGraph) -> bool:
        return bool(graph.totals["edge_changes"] > self._edges_taken)

    def reorganise(
        self, repertoire: Repertoire, seen: Seen, params: Params, now: Moment, thoroughly: bool
    ) -> list[Event]:
        """Unless `thoroughly`, the skills stay as they are if the subgoal rule wants the same."""
        graph = seen.graph
        events = self.update(self.changes(graph), seen, params, now)
        self._edges_taken, self._goals = int(graph.totals["edge_changes"]), len(seen.goals())
        wanted = SUBGOAL_RULES[params.subgoal_rule](self.communities, seen, params)
        if not thoroughly and self._wanted and wanted.equals(self._wanted):
            return events
        self._wanted = wanted
        skills, self._stranded = reachable(wanted, graph, self._region)
        at_goal = graph.places["goal"][skills.states]
        change = repertoire.set_skills(skills.states, skills, at_goal, seen.values(), now)
        return [*events, change] if change else events
