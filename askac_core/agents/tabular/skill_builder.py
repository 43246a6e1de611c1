"""From the graph to communities, from communities to subgoals and options, and so to skills."""

from typing import Self

import numpy as np

from askac_core.agents import given_skills
from askac_core.agents.methods import DISCOVERIES, STRUCTURAL, SUBGOAL_RULES
from askac_core.agents.partition import Partition, Seen
from askac_core.compiled import Arrays, Floats, Ints, restored, saved
from askac_core.graphs.transitions import TransitionGraph
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import Moment
from askac_core.skills.interfaces import NO_SKILLS
from askac_core.skills.option import Option, policy_rows
from askac_core.skills.option_set import NO_OPTIONS, OptionSet
from askac_core.skills.region import SkillRegion, reachable
from askac_core.skills.repertoire import Repertoire
from askac_core.skills.solving import OptionSolver
from askac_core.worlds.base import DiscreteWorld

_REDISCOVERY_GROWTH = 1.1  # of the number of edges


class SkillBuilder(Partition):
    _SAVED = (*Partition._SAVED, "_edges_taken", "_edges_discovered", "_goals", "_stranded")

    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        super().__init__(world, params, world.size)
        self._region, self._action_names = SkillRegion.empty(world.size), world.actions
        self._edges_taken = self._edges_discovered = self._goals = 0
        self._stranded = np.zeros(world.size, np.bool_)
        self._skills, self._discovered = NO_SKILLS, NO_OPTIONS
        self._given = (
            given_skills.by_name(params.skills).option_set if params.skills else NO_OPTIONS
        )
        # Policies of the caller's own are solved at once, so any news can outdate them.
        self._follows_model = params.discovery not in {"none", *STRUCTURAL}
        self._discovers = params.discovery != "none"

    def changes(self, graph: TransitionGraph) -> Floats:
        rows = graph.edge_changes()[self._edges_taken :]
        return np.array([rows["u"], rows["v"], 2.0 * rows["added"] - 1]).T

    def is_behind(self, seen: Seen, changed: Ints, drifted: bool) -> bool:
        """Whether what is new at these states could alter a community or an option."""
        return bool(
            seen.graph.totals["edge_changes"] > self._edges_taken
            or self._stranded[changed].any()
            or len(seen.goals()) != self._goals
            or (self._follows_model and len(changed))
            or (self._discovers and drifted)
        )

    def reorganise(
        self,
        repertoire: Repertoire,
        seen: Seen,
        params: Params,
        now: Moment,
        afresh: bool,
        drifted: bool,
    ) -> list[Event]:
        """Find communities and skills again. Unless `afresh`, no way has been lost meanwhile."""
        graph, goals = seen.graph, seen.goals()
        afresh = afresh or len(goals) != self._goals
        known = NO_SKILLS if afresh else self._skills
        events = self.update(self.changes(graph), seen, params, now)
        self._edges_taken, self._goals = int(graph.totals["edge_changes"]), len(goals)

        wanted = SUBGOAL_RULES[params.subgoal_rule](self.communities, seen, params)
        wanted = wanted if params.goal_skill else wanted.without(goals)
        self._skills, self._stranded = reachable(wanted, graph, self._region, known)
        if self._discovers and (drifted or self._is_discovery_due(afresh)):
            options = DISCOVERIES[params.discovery](self.communities, seen, params)
            self._discovered = OptionSolver(graph, params).option_set(options)
            self._edges_discovered = self._edges_taken
        elif not (afresh or params.couple_actions) and self._skills.equals(known):
            return events

        given = self._given.joined(self._discovered)
        given = given.joined(self._actions(graph)) if params.couple_actions else given
        skills, at_goal = self._skills, graph.places["goal"][self._skills.states]
        change = repertoire.set_skills(skills.states, skills, at_goal, seen.values(), now, given)
        return [*events, change] if change else events

    def next_detection(self, episodes_ended: int, params: Params) -> int:
        """A later number of ended episodes at which to reorganise whatever happens, or -1."""
        if self._discovers and self._edges_taken > self._edges_discovered:
            return 2 * max(episodes_ended, 1)  # in case the graph has stopped growing
        return self.detector.next_detection(episodes_ended, params)

    def _is_discovery_due(self, afresh: bool) -> bool:
        growth = 1 if afresh else _REDISCOVERY_GROWTH
        return self._follows_model or self._edges_taken > growth * self._edges_discovered

    def _actions(self, graph: TransitionGraph) -> OptionSet:
        """Each action as an option of one step, wherever it is known to be of use."""
        moves, everywhere = graph.transitions(), np.arange(len(graph.places), dtype=np.int32)
        moves = moves[moves["state"] != moves["next_state"]]
        options = (
            Option.of_rows(policy_rows(states, action), everywhere, name)
            for action, name in enumerate(self._action_names)
            if len(states := np.unique(moves["state"][moves["action"] == action]))
        )
        return OptionSet.of(options)

    def take_over(self, previous: Self, graph: TransitionGraph) -> None:
        """Start afresh on a graph that has been emptied."""
        self._edges_taken = self._edges_discovered = int(graph.totals["edge_changes"])
        self.communities = previous.communities  # the next update reports that they are gone

    def save(self) -> Arrays:
        return super().save() | saved(self._skills, "skills.") | saved(self._discovered, "found.")

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        self._skills = restored(self._skills, arrays, "skills.")
        self._discovered = restored(self._discovered, arrays, "found.")
