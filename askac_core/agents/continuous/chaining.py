"""Skill chaining (Konidaris and Barto): a skill to the goal, one to where that can start, and so
on, until the chain reaches the start."""

import numpy as np

from askac_core.agents.continuous.skill_agent import ContinuousSkillAgent
from askac_core.agents.continuous.skillset import GOAL, WantedSkill
from askac_core.compiled import (
    NONE,
    Arrays,
    Flags,
    Ints,
    Records,
    restore_attributes,
    saved_attributes,
)
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import Moment
from askac_core.worlds.base import SUCCESS, ContinuousWorld

_SMOOTHING = 0.03  # of the classifier, as a share of the world's width


class ChainingAgent(ContinuousSkillAgent):
    couples = False

    def __init__(self, world: ContinuousWorld, params: Params) -> None:
        super().__init__(world, params)
        self._link = np.full(self.cells, NONE, np.int32)  # which skill can start in each cell
        # For the skill in gestation: the episodes that have visited each cell, those of them that
        # went on to reach its target in time, and the episodes that reached it at all.
        self._tried, self._worked = np.zeros((2, self.cells))
        self._hits = np.zeros(1, np.int64)

    def reorganise(self, now: Moment) -> list[Event]:
        steps = self.replay.last_episode()
        cells = steps["cell"]
        reached = self._link[cells[1:]] != NONE
        reached |= steps["ending"][:-1] == SUCCESS
        if self._link[cells[0]] != NONE or not reached.any():
            return []
        approach = cells[: reached.argmax() + 1]
        self._tried[approach] += 1
        self._worked[approach[-self.params.chain_reach :]] += 1
        self._hits += 1
        if self._hits[0] < self.params.gestation:
            return []
        self._link[self._classify() & (self._link == NONE)] = self._link.max() + 1
        self._tried[:] = self._worked[:] = self._hits[:] = 0
        return self.adopt([self._skill(link) for link in range(self._link.max() + 1)], now)

    def _classify(self) -> Flags:
        """A Parzen classifier: from most of the places nearby, the target was reached in time."""
        from scipy.ndimage import gaussian_filter  # slow to import, and grids do without it

        fineness = self.params.fineness
        worked, tried = (
            gaussian_filter(counts.reshape(fineness, fineness), _SMOOTHING * fineness, truncate=2)
            for counts in (self._worked, self._tried)
        )
        return (2 * worked > tried).ravel() & self.encoder.grid.visited

    def _skill(self, link: int) -> WantedSkill:
        if link == 0:
            return WantedSkill(link, GOAL, self._link == link, self.graph.places["goal"])
        return WantedSkill(
            link, link - 1, self._link == link, (self._link >= 0) & (self._link < link)
        )

    def nodes(self) -> Records:
        """The nodes, with initiation sets in place of communities."""
        nodes = super().nodes()
        nodes["community"] = self._link[nodes["state"]]
        return nodes

    def preview_communities(self, rho: float) -> tuple[Ints, float]:
        return self._link[self.graph.visited()], 0.0

    _SAVED = ("_link", "_tried", "_worked", "_hits")

    def save(self) -> Arrays:
        return super().save() | saved_attributes(self, self._SAVED)

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        restore_attributes(self, self._SAVED, arrays)
