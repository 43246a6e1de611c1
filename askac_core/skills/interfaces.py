"""The four places where a method can differ: communities, subgoals, options and coupling.

Our own methods, the baselines and users' plug-ins all fill these.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from askac_core.graphs.transitions import TransitionGraph
from askac_core.params import Params
from askac_core.record.reports import Verdict
from askac_core.skills.option import Option


class Experience(Protocol):
    """What the agent has seen so far. Only what a method asks for is worked out."""

    @property
    def graph(self) -> TransitionGraph:
        """The counted model."""

    @property
    def episodes_ended(self) -> int: ...

    @property
    def size(self) -> int:
        """State ids are below this."""

    def edges(self) -> NDArray[Any]:
        """(u, v) rows of the undirected graph, without self-loops."""

    def weights(self) -> NDArray[Any] | None:
        """Of each edge, where the graph is a continuous world's connectivity graph."""

    def transitions(self) -> NDArray[Any]:
        """Records with state, action, next_state and count."""

    def goals(self) -> NDArray[Any]:
        """The states at which an episode has succeeded."""

    @property
    def values(self) -> Callable[[], NDArray[Any]]:
        """Call it for the value of the best choice, by state."""


class Detector(ABC):
    """Finds communities. It is asked after each episode that changed the graph."""

    @abstractmethod
    def detect(self, changes: NDArray[Any], seen: Experience, params: Params) -> NDArray[Any]:
        """Return the community of each state, or -1. Ids should stay the same where they can.

        `changes` has a row (u, v, weight change) for each edge that changed since the last call.
        """

    def next_detection(self, episodes_ended: int, params: Params) -> int:
        """A later number of ended episodes at which to be asked whatever happens, or -1."""
        return -1

    @abstractmethod
    def save(self) -> dict[str, NDArray[Any]]: ...

    @abstractmethod
    def load(self, arrays: dict[str, NDArray[Any]]) -> None: ...


class Subgoals(NamedTuple):
    """Skill i leads to `states[i]` from `members[bounds[i] : bounds[i + 1]]`, which is sorted."""

    states: NDArray[np.int32]
    bounds: NDArray[np.int64]
    members: NDArray[np.int32]

    @classmethod
    def of(cls, initiation_sets: Mapping[int, Any]) -> "Subgoals":
        sets = [np.unique(np.fromiter(members, np.int32)) for members in initiation_sets.values()]
        return cls(
            np.fromiter(initiation_sets, np.int32),
            np.cumsum([0, *map(len, sets)], dtype=np.int64),
            np.concatenate([np.zeros(0, np.int32), *sets]),
        )

    def without(self, subgoals: NDArray[Any]) -> "Subgoals":
        kept, sizes = ~np.isin(self.states, subgoals), np.diff(self.bounds)
        bounds = np.cumsum([0, *sizes[kept]], dtype=np.int64)
        return Subgoals(self.states[kept], bounds, self.members[np.repeat(kept, sizes)])

    def equals(self, other: "Subgoals") -> bool:
        return all(np.array_equal(getattr(self, n), getattr(other, n)) for n in self._fields)


NO_SKILLS = Subgoals.of({})
SubgoalRule = Callable[[NDArray[Any], Experience, Params], Subgoals]  # is given the communities
Discovery = Callable[[NDArray[Any], Experience, Params], Sequence[Option]]  # likewise


@dataclass(frozen=True)
class Choice:
    """An option that can start at some state."""

    option: int
    q: float
    ends_at: int  # -1 if unknown
    ends_at_goal: bool
    skills: int  # how many it is made of


class Situation(Protocol):
    """What a criterion may look at when a decision is due at `state`."""

    @property
    def state(self) -> int: ...

    @property
    def params(self) -> Params: ...

    @property
    def choices(self) -> Callable[[int], Sequence[Choice]]:
        """Call it with any state."""


# A pair that it proposes is still refused if it loops, exists already or is past the cap.
Criterion = Callable[[Situation], Verdict]
