"""The timeline. Its axis is the logarithm of the episode, since most happens early in a run."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askac_core.record.history import History
from askac_core.service.view import SessionView

_UNFINISHED_HALF = 2000  # steps after which an episode of unknown length is drawn as half done
_SNAP = 0.003  # of the whole width
_MARK_PLACES = 1000


class Timeline:
    """Places go from 0 to 1. `head` is the furthest step that the session has reached."""

    def __init__(self, history: History, head: int, episodes: int) -> None:
        self.history, self.head = history, head
        self._episodes = max(episodes, len(history.episodes))
        self._steps = np.r_[0, history.episodes["step"], head]
        unfinished = head - self._steps[-2]
        self._ended = np.arange(len(self._steps), dtype=float)
        self._ended[-1] -= _UNFINISHED_HALF / (unfinished + _UNFINISHED_HALF)

    @classmethod
    def of(cls, session: SessionView) -> "Timeline":
        return cls(session.history, session.end, session.episodes)

    def place(self, steps: ArrayLike) -> NDArray[np.float64]:
        return self._place_after(np.interp(steps, self._steps, self._ended))  # type: ignore[arg-type]

    def step_at(self, place: float) -> int:
        """The step at a place, or that of a marked event if there is one very near."""
        marked = np.concatenate(list(self._marked().values()))
        apart = np.abs(self.place(marked) - place)
        if len(marked) and apart.min() < _SNAP and 0 < place < self.place(self.head):
            return int(marked[apart.argmin()])
        ended = np.expm1(place * np.log1p(self._episodes))
        return round(np.interp(ended, self._ended, self._steps))

    @property
    def marks(self) -> dict[str, list[float]]:
        """By kind of event, with those that would fall on one pixel given once."""
        return {
            kind: (np.unique((self.place(steps) * _MARK_PLACES).round()) / _MARK_PLACES).tolist()
            for kind, steps in self._marked().items()
        }

    @property
    def ticks(self) -> list[tuple[float, int]]:
        """Where some round episodes begin."""
        episodes = [times * 10**power for power in range(7) for times in (1, 2, 5)]
        places = self._place_after(np.subtract(episodes, 1)).tolist()
        return [(at, episode) for at, episode in zip(places, episodes, strict=True) if at < 0.97]

    def _place_after(self, episodes_ended: Any) -> NDArray[np.float64]:
        return np.log1p(episodes_ended) / np.log1p(self._episodes)

    def _marked(self) -> dict[str, NDArray[np.int64]]:
        steps: dict[str, list[int]] = {"communities": [], "coupling": [], "params": [], "world": []}
        for event in self.history.events:
            if event.kind in steps:
                steps[event.kind].append(event.step)
        return {kind: np.array(listed, np.int64) for kind, listed in steps.items()}
