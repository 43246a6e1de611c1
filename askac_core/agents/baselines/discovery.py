"""What baselines share: the directed graph, one look at it, and initiation sets by distance."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from askac_core.params import Params
from askac_core.skills.interfaces import Detector, Experience
from askac_core.skills.subgoals import MAX_MEMBERS
from askac_core.worlds.base import World

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NONE = -1


def traffic(seen: Experience) -> "csr_array":
    """How often the agent has gone from each state to each other one."""
    from scipy.sparse import csr_array

    moves = seen.transitions()
    moves = moves[moves["state"] != moves["next_state"]]
    return csr_array((moves["count"], (moves["state"], moves["next_state"])), (seen.size,) * 2)


def nearest_starts(subgoals: NDArray[Any], seen: Experience, params: Params) -> dict[int, Any]:
    """For each subgoal, the `skill_reach` states from which it is nearest to reach."""
    from scipy.sparse.csgraph import breadth_first_order

    if not len(subgoals):
        return {}
    backwards = traffic(seen).T.tocsr().astype(float)
    nearest = slice(1, 1 + min(params.skill_reach, MAX_MEMBERS // len(subgoals)))
    return {
        subgoal: breadth_first_order(backwards, subgoal, return_predecessors=False)[nearest].copy()
        for subgoal in subgoals.tolist()
    }


class StaticDetector(Detector):
    def __init__(self, world: World, params: Params) -> None:
        self._found = np.zeros(0, np.int32)  # a label for each state, once it has looked

    @abstractmethod
    def discover(self, seen: Experience, params: Params) -> NDArray[Any]: ...

    @abstractmethod
    def extend(self, found: NDArray[Any], seen: Experience) -> NDArray[Any]:
        """The labels, given what was found and all that has been seen since."""

    def detect(self, changes: NDArray[Any], seen: Experience, params: Params) -> NDArray[Any]:
        if not len(self._found):
            # Where failing ends an episode, the first few show next to nothing of the world.
            if seen.episodes_ended < params.discovery_episode or not len(seen.goals()):
                return np.full(seen.size, NONE)
            self._found = self.discover(seen, params).astype(np.int32)
        return self.extend(self._found, seen)

    def next_detection(self, episodes_ended: int, params: Params) -> int:
        return params.discovery_episode if episodes_ended < params.discovery_episode else NONE

    def save(self) -> dict[str, NDArray[Any]]:
        return {"found": self._found.copy()}

    def load(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._found = arrays["found"].copy()
