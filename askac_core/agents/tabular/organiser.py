"""From the graph to communities, from communities to subgoals, and from subgoals to skills."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from askac_core.agents.methods import DETECTORS, SUBGOAL_RULES
from askac_core.compiled import NONE, Arrays, Floats, Ints, Records, prefixed, section
from askac_core.graphs.modularity import modularity
from askac_core.graphs.transitions import TransitionGraph
from askac_core.params import Params
from askac_core.record.events import CommunitiesChanged, Event
from askac_core.record.snapshot import Moment
from askac_core.skills.interfaces import Detector
from askac_core.skills.region import Region, reachable
from askac_core.skills.repertoire import Repertoire
from askac_core.worlds.base import DiscreteWorld


@dataclass(frozen=True)
class Seen:
    """The `Experience` of a tabular agent."""

    graph: TransitionGraph
    episodes_ended: int
    values: Callable[[], Floats]

    @property
    def size(self) -> int:
        return len(self.graph.places)

    def edges(self) -> Ints:
        return self.graph.edges()

    def transitions(self) -> Records:
        return self.graph.transitions()

    def goals(self) -> Ints:
        return self.graph.goals()


class Organiser:
    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        self._new_detector = lambda: DETECTORS[params.detector](world, params)
        self.detector: Detector = self._new_detector()
        self.communities = np.full(world.size, NONE, np.int32)
        self.modularity = 0.0
        self._region = Region.empty(world.size)
        self.episodes_ended = self._edges_taken = self._goals = 0  # when it last reorganised
        self._stranded = np.zeros(world.size, np.bool_)

    def is_behind(self, graph: TransitionGraph, changed: Ints) -> bool:
        """Whether what is new at these states could alter a community or an initiation set."""
        return bool(
            graph.totals["edge_changes"] > self._edges_taken
            or self._stranded[changed].any()
            or len(graph.goals()) != self._goals
        )

    def reorganise(
        self, repertoire: Repertoire, seen: Seen, params: Params, now: Moment
    ) -> list[Event]:
        graph, before = seen.graph, self.communities
        self.communities, self.modularity = self._detect(self.detector, seen, params)
        self._edges_taken, self._goals = int(graph.totals["edge_changes"]), len(seen.goals())
        self.episodes_ended = seen.episodes_ended
        events: list[Event] = []
        if moved := np.count_nonzero(self.communities != before):
            events.append(
                CommunitiesChanged(
                    step=now.step,
                    episode=now.episode,
                    communities=np.count_nonzero(np.bincount(self.communities + 1)[1:]),
                    modularity=self.modularity,
                    moved=moved,
                )
            )
        wanted = SUBGOAL_RULES[params.subgoal_rule](self.communities, seen, params)
        skills, self._stranded = reachable(wanted, graph, self._region)
        at_goal = graph.places["goal"][skills.states]
        if change := repertoire.set_skills(skills.states, skills, at_goal, seen.values(), now):
            events.append(change)
        return events

    def preview(self, seen: Seen, params: Params) -> tuple[Ints, float]:
        """The communities and modularity that `reorganise` would find now."""
        detector = self._new_detector()
        detector.load(self.detector.save())
        return self._detect(detector, seen, params)

    def _detect(self, detector: Detector, seen: Seen, params: Params) -> tuple[Ints, float]:
        rows = seen.graph.edge_changes()[self._edges_taken :]
        changes = np.column_stack([rows["u"], rows["v"], 2.0 * rows["added"] - 1])
        communities = np.array(detector.detect(changes, seen, params), np.int32)
        return communities, modularity(seen.edges(), communities, params.rho)

    _SAVED = ("communities", "modularity", "episodes_ended", "_edges_taken", "_goals", "_stranded")

    def save(self) -> Arrays:
        own = {name: np.array(getattr(self, name)) for name in self._SAVED}
        return own | prefixed(self.detector.save(), "detector.")

    def load(self, arrays: Arrays) -> None:
        for name in self._SAVED:
            setattr(self, name, arrays[name].copy() if arrays[name].ndim else arrays[name].item())
        self.detector.load(section(arrays, "detector."))
