"""The communities of an agent's graph, and what its methods are shown in order to find them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askac_core.agents.methods import DETECTORS
from askac_core.compiled import (
    NONE,
    Arrays,
    Floats,
    Ints,
    Records,
    prefixed,
    restore_attributes,
    saved_attributes,
    section,
)
from askac_core.graphs.modularity import modularity
from askac_core.graphs.transitions import TransitionGraph
from askac_core.params import Params
from askac_core.record.events import CommunitiesChanged, Event
from askac_core.record.snapshot import Moment
from askac_core.skills.interfaces import Detector
from askac_core.worlds.base import World


@dataclass(frozen=True)
class Seen:
    """An `Experience` of one moment."""

    graph: TransitionGraph
    episodes_ended: int
    values: Callable[[], Floats]
    connectivity: Records | None = None  # EDGE rows that stand in for the graph's own edges

    @property
    def size(self) -> int:
        return len(self.graph.places)

    @cached_property
    def _edges(self) -> Ints:
        if self.connectivity is None:
            return self.graph.edges()
        return np.column_stack([self.connectivity["u"], self.connectivity["v"]])

    def edges(self) -> Ints:
        return self._edges

    def weights(self) -> Floats | None:
        return None if self.connectivity is None else self.connectivity["weight"].astype(float)

    def transitions(self) -> Records:
        return self.graph.transitions()

    @cached_property
    def _goals(self) -> Ints:
        return self.graph.goals()

    def goals(self) -> Ints:
        return self._goals


class Partition:
    _SAVED: tuple[str, ...] = ("communities", "modularity", "episodes_ended")

    def __init__(self, world: World, params: Params, size: int) -> None:
        self._new_detector = lambda: DETECTORS[params.detector](world, params)
        self.detector = self._new_detector()
        # All as of the last update.
        self.communities = np.full(size, NONE, np.int32)
        self.modularity = 0.0
        self.episodes_ended = 0

    def update(self, changes: Floats, seen: Seen, params: Params, now: Moment) -> list[Event]:
        before, self.episodes_ended = self.communities, seen.episodes_ended
        self.communities, self.modularity = _detect(self.detector, changes, seen, params)
        moved = np.flatnonzero(self.communities != before)
        if not len(moved):
            return []
        count = np.count_nonzero(np.bincount(self.communities + 1)[1:])
        measures = {"communities": count, "modularity": self.modularity, "moved": len(moved)}
        moves = {"states": moved.tolist(), "labels": self.communities[moved].tolist()}
        return [CommunitiesChanged(step=now.step, episode=now.episode, **measures, **moves)]

    def preview(self, changes: Floats, seen: Seen, params: Params) -> tuple[Ints, float]:
        """What `update` would find: the community of each visited state, and the modularity."""
        detector = self._new_detector()
        detector.load(self.detector.save())
        communities, quality = _detect(detector, changes, seen, params)
        return communities[seen.graph.visited()], quality

    def save(self) -> Arrays:
        return saved_attributes(self, self._SAVED) | prefixed(self.detector.save(), "detector.")

    def load(self, arrays: Arrays) -> None:
        restore_attributes(self, self._SAVED, arrays)
        self.detector.load(section(arrays, "detector."))


def _detect(detector: Detector, changes: Floats, seen: Seen, params: Params) -> tuple[Ints, float]:
    communities = np.array(detector.detect(changes, seen, params), np.int32)
    return communities, modularity(seen.edges(), communities, params.rho, seen.weights())
