"""The timeline. Each task has an equal share of it, in which episodes are on a logarithmic axis,
since most happens early in a task."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askac_core.record.events import TaskBegan
from askac_core.record.history import History
from askac_core.service.view import SessionView

_UNFINISHED_HALF = 2000  # steps after which an episode of unknown length is drawn as half done
_SNAP = 0.003  # of the whole width
_MARK_PLACES = 1000
_MARKED = ("communities", "coupling", "params", "world", "task")
_MOST_TASK_TICKS = 12


class Timeline:
    """Maps steps to places from 0 to 1, and back. `head` is the furthest step reached."""

    def __init__(self, history: History, head: int, episodes: int, tasks: int = 0) -> None:
        self.history, self.head = history, head
        total = max(episodes, len(history.episodes))
        began = {1: 0} | {e.task: e.episode - 1 for e in history.events if isinstance(e, TaskBegan)}
        # The tasks that are still to come share the episodes that are left.
        coming = np.linspace(max(began.values()), total, max(tasks - len(began), 0) + 2)[1:-1]
        firsts = np.array([*began.values(), *coming])
        lasts = np.append(firsts[1:], total)
        self._tasks = np.flatnonzero(lasts > firsts) + 1  # one that ended no episode has no share
        self._firsts, self._spans = (
            firsts[lasts > firsts],
            np.log1p((lasts - firsts)[lasts > firsts]),
        )
        self._steps = np.r_[0, history.episodes["step"], head]
        unfinished = head - self._steps[-2]
        self._ended = np.arange(len(self._steps), dtype=float)
        self._ended[-1] -= _UNFINISHED_HALF / (unfinished + _UNFINISHED_HALF)

    @classmethod
    def of(cls, session: SessionView) -> "Timeline":
        return cls(session.history, session.end, session.episodes, session.recipe.params.tasks)

    def place(self, steps: ArrayLike) -> NDArray[np.float64]:
        return self._place_after(np.interp(steps, self._steps, self._ended))  # type: ignore[arg-type]

    def step_at(self, place: float) -> int:
        """The step at a place, or that of a marked event if there is one very near."""
        marked = np.concatenate(list(self._marked().values()))
        apart = np.abs(self.place(marked) - place)
        if len(marked) and apart.min() < _SNAP and 0 < place < self.place(self.head):
            return int(marked[apart.argmin()])
        share = int(np.clip(place * len(self._tasks), 0, len(self._tasks) - 1))
        within = np.clip(place * len(self._tasks) - share, 0, 1)
        ended = self._firsts[share] + np.expm1(within * self._spans[share])
        return round(np.interp(ended, self._ended, self._steps))

    @property
    def marks(self) -> dict[str, list[float]]:
        """The places of events, by kind. Those that would fall on one pixel are given once."""
        return {
            kind: (np.unique((self.place(steps) * _MARK_PLACES).round()) / _MARK_PLACES).tolist()
            for kind, steps in self._marked().items()
        }

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Where some round episodes begin or, if there are several tasks, where they do."""
        if (count := len(self._tasks)) > 1:
            return [
                (share / count, f"task {self._tasks[share]:,}")
                for share in range(0, count, -(-count // _MOST_TASK_TICKS))
            ]
        episodes = [times * 10**power for power in range(7) for times in (1, 2, 5)]
        places = self._place_after(np.subtract(episodes, 1)).tolist()
        return [
            (at, f"{episode:,}" if at else "episode 1")
            for at, episode in zip(places, episodes, strict=True)
            if at < 0.97
        ]

    def _place_after(self, episodes_ended: Any) -> NDArray[np.float64]:
        share = np.searchsorted(self._firsts, episodes_ended, "right") - 1
        within = np.log1p(episodes_ended - self._firsts[share]) / self._spans[share]
        return (share + within) / len(self._tasks)

    def _marked(self) -> dict[str, NDArray[np.int64]]:
        steps: dict[str, list[int]] = {kind: [] for kind in _MARKED}
        for event in self.history.events:
            if event.kind in steps:
                steps[event.kind].append(event.step)
        return {kind: np.array(listed, np.int64) for kind, listed in steps.items()}
