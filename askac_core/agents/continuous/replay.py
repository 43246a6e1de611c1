"""A bounded memory of the latest steps, and the choice of which to learn from again.

States are numbered from the start of the run. Each has a row that also holds the step taken from
it; the last state of an episode has no action.
"""

from typing import NamedTuple

import numpy as np

from askac_core.compiled import NONE, Arrays, Ints, Record, Records, fields, helper, new_record
from askac_core.compiled.random import below, uniform

STEP = fields(reward=np.float32, cell=np.int16, action=np.int16, ending=np.int8)
_SUCCESS = fields(first=np.int64, last=np.int64, reward=float)
_MARKS = fields(newest=np.int64, episode_start=np.int64, successes=np.int64)

_SUCCESSES_KEPT = 256
_SEGMENT = 100  # steps
_NEAR_GOAL = 200  # steps
_SHARE_NEAR_GOAL = 0.6
_RIVALS = 10  # a good episode is the best of so many successes
_LONGEST_GOOD_EPISODE = 400  # only the end of a longer one is replayed


class Replay(NamedTuple):
    steps: Records  # a ring
    points: Ints
    successes: Records  # a ring
    marks: Record

    @classmethod
    def empty(cls, capacity: int, dimensions: int) -> "Replay":
        return cls(
            np.zeros(capacity, STEP),
            np.zeros((capacity, dimensions), np.uint16),
            np.zeros(_SUCCESSES_KEPT, _SUCCESS),
            new_record(_MARKS, newest=NONE),
        )

    def filled(self) -> "Replay":
        """A view without the rows that were never written."""
        rows = self.marks["newest"] + 1
        return self._replace(steps=self.steps[:rows], points=self.points[:rows])

    def fill(self, arrays: Arrays) -> None:
        """Take over what `saved` made of another's `filled`."""
        for name in ("steps", "points", "successes"):
            getattr(self, name)[: len(arrays[name])] = arrays[name]
        for name in _MARKS.names or ():
            self.marks[name] = arrays["marks"][name]

    def last_episode(self) -> Records:
        """The steps of the last episode that are still remembered, in order."""
        first = max(self.marks["episode_start"], self.marks["newest"] + 1 - len(self.steps))
        return self.steps.take(np.arange(first, self.marks["newest"] + 1), mode="wrap")


@helper
def remember_state(replay: Replay, cell: int, point: Ints) -> None:
    replay.marks.newest += 1
    row = replay.marks.newest % len(replay.steps)
    replay.steps[row].cell, replay.steps[row].action = cell, NONE
    for axis in range(len(point)):
        replay.points[row, axis] = point[axis]


@helper
def remember_step(replay: Replay, clock: Record) -> None:
    """Store what was done in the newest state."""
    step = replay.steps[replay.marks.newest % len(replay.steps)]
    step.action, step.reward, step.ending = clock.action, clock.last_reward, clock.ending


@helper
def remember_success(replay: Replay, reward: float) -> None:
    marks = replay.marks
    success = replay.successes[marks.successes % len(replay.successes)]
    success.first, success.last, success.reward = marks.episode_start, marks.newest, reward
    marks.successes += 1


@helper
def oldest(replay: Replay) -> int:
    return max(replay.marks.newest + 1 - len(replay.steps), 0)


@helper
def some_segment(replay: Replay, generator: Ints) -> tuple[int, int]:
    """The first and last state of a stretch, more often than not one that led to the goal."""
    last = oldest(replay) + below(generator, replay.marks.newest + 1 - oldest(replay))
    if replay.marks.successes and uniform(generator) < _SHARE_NEAR_GOAL:
        last = _some_success(replay, generator).last - below(generator, _NEAR_GOAL)
    return last - _SEGMENT, last


@helper
def some_good_episode(replay: Replay, generator: Ints) -> tuple[int, int]:
    """The first and last state of one of the best episodes, whose shortcuts replay makes firm."""
    first, last, best_reward = 0, 0, -np.inf
    for _ in range(_RIVALS if replay.marks.successes else 0):
        rival = _some_success(replay, generator)
        if rival.reward > best_reward and rival.last > oldest(replay):
            first, last, best_reward = rival.first, rival.last, rival.reward
    return max(first, last - _LONGEST_GOOD_EPISODE), last


@helper
def _some_success(replay: Replay, generator: Ints) -> Record:
    return replay.successes[below(generator, min(replay.marks.successes, len(replay.successes)))]
