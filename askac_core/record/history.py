"""Everything that happened in a stretch of a run, in order."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.record.events import Event, TaskBegan

# In both tables, `step` counts the actions from the start of the run until the row was written.
EPISODE = np.dtype(
    [
        ("episode", np.int64),
        ("steps", np.int64),
        ("decisions", np.int64),
        ("skills", np.int64),  # decisions that chose a skill or a complex
        ("reward", np.float64),
        ("success", np.bool_),
        ("training_steps", np.int64),  # spent inside subpolicy learning during this episode
        ("step", np.int64),
    ]
)
EDGE_CHANGE = np.dtype([("u", np.int32), ("v", np.int32), ("added", np.bool_), ("step", np.int64)])


@dataclass(frozen=True, eq=False)
class History:
    episodes: NDArray[Any] = field(default_factory=lambda: np.zeros(0, EPISODE))
    edges: NDArray[Any] = field(default_factory=lambda: np.zeros(0, EDGE_CHANGE))
    events: list[Event] = field(default_factory=list)

    @classmethod
    def joined(cls, parts: Sequence["History"]) -> "History":
        parts = [cls(), *parts]
        return cls(
            np.concatenate([part.episodes for part in parts], dtype=EPISODE),
            np.concatenate([part.edges for part in parts], dtype=EDGE_CHANGE),
            [event for part in parts for event in part.events],
        )

    def between(self, after: int, until: int) -> "History":
        """What happened after one step, up to and including another."""

        def cut(rows: NDArray[Any]) -> NDArray[Any]:
            return rows[bisect_right(rows["step"], after) : bisect_right(rows["step"], until)]

        first, last = (
            bisect_right(self.events, at, key=attrgetter("step")) for at in (after, until)
        )
        return History(cut(self.episodes), cut(self.edges), self.events[first:last])

    def tasks(self) -> NDArray[np.int64]:
        """The task in which each episode ended, counted from 1."""
        began = [event for event in self.events if isinstance(event, TaskBegan)]
        numbers = np.array([1, *(event.task for event in began)])
        return numbers[np.searchsorted([event.step for event in began], self.episodes["step"])]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, History)
            and np.array_equal(self.episodes, other.episodes)
            and np.array_equal(self.edges, other.edges)
            and self.events == other.events
        )
