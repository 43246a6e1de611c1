"""Saved learners, from which a replay need not go far. They can be thrown away at any time."""

import hashlib
import math
import time
from collections.abc import Mapping
from concurrent.futures import Future
from functools import cache
from pathlib import Path

import zstandard

from askac_core.agents.learner import Learner
from askac_core.compiled.cache import source_hash
from askac_core.session.parts import Parts, pack_meanwhile, size_of, unpack

MOST_BYTES = 40 * 10**6
_MOST, _FEWEST = 150, 10
_SHORTEST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 0.015, 0.6
_BYTES_A_SECOND = 500e6  # at which one is taken, compression included
_SHORT_GAP, _LONG_GAP = 6, 80  # times what one costs
_RUN_PER_COPY = 30  # a large one holds the run up only while it is copied
_LARGE_BYTES = 2 * 10**6
_LEARNER_LAYERS = ("compiled", "record", "params", "worlds", "graphs", "skills", "agents")


@cache
def learner_version() -> str:
    """A digest of the learner's source. A checkpoint is good for one version only."""
    digest = hashlib.sha256(source_hash("agents").encode())
    for layer in _LEARNER_LAYERS:
        for path in sorted((Path(__file__).parents[1] / layer).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class Checkpoints:
    """A session's checkpoints, spaced by processor time and thinned to a fixed budget."""

    def __init__(self, packed: Mapping[int, bytes] | None = None) -> None:
        self.packed = dict(packed or {})
        self.size = 0  # bytes of the last one, before it was compressed
        self._copy_seconds = 0.0
        self._packing: tuple[int, Future[bytes]] | None = None
        self._unpacked: dict[int, Parts] = {}  # the last one, unpacked: going back mostly needs it

    def before(self, step: int) -> int:
        """The latest step that has one and is not after this; else 0, which needs none."""
        return max((at for at in (*self.packed, *self._unpacked) if at <= step), default=0)

    def load(self, step: int) -> Parts | None:
        """The latest one that is not after this step. One that has decayed on disk is dropped."""
        while (latest := self.before(step)) not in self._unpacked:
            if latest not in self.packed:
                return None
            self._unpacked = {}
            try:
                self._unpacked = {latest: unpack(self.packed[latest])}
                self.size = size_of(self._unpacked[latest])
            except zstandard.ZstdError:
                del self.packed[latest]
        return self._unpacked[latest]

    def until(self, step: int) -> "Checkpoints":
        return Checkpoints({at: packed for at, packed in self.packed.items() if at <= step})

    def are_due(self, seconds_worked: float, replaying: bool) -> bool:
        """Whether to take one now. They come sooner early in a run, and during a replay."""
        if not self.collect(wait=False):
            return False
        if replaying:
            is_late = seconds_worked >= _LONGEST_GAP_SECONDS
            return self.would_save(seconds_worked, 1 if is_late else _SHORT_GAP)
        if self.size > _LARGE_BYTES:
            affordable = seconds_worked >= _RUN_PER_COPY * self._copy_seconds
            return affordable and self.would_save(seconds_worked, _SHORT_GAP)
        return self.would_save(seconds_worked, min(_LONG_GAP, _SHORT_GAP * (1 + len(self.packed))))

    def would_save(self, seconds_worked: float, times: float = 1) -> bool:
        """Whether this much work would take longer to do again than so many checkpoints."""
        return seconds_worked >= max(_SHORTEST_GAP_SECONDS, times * self.size / _BYTES_A_SECOND)

    def take(self, learner: Learner) -> None:
        self.collect()
        self._unpacked = {}
        started, step, arrays = time.thread_time(), learner.moment.step, learner.checkpoint()
        self._copy_seconds = time.thread_time() - started
        self.size = size_of(arrays)
        self._packing = step, pack_meanwhile(arrays)
        self._unpacked = {step: arrays}

    def collect(self, wait: bool = True) -> bool:
        """Take in the one that is being compressed. Returns whether all are packed now."""
        if self._packing and (wait or self._packing[1].done()):
            (step, packed), self._packing = self._packing, None
            self._keep(step, packed.result())
        return not self._packing

    def _keep(self, step: int, packed: bytes) -> None:
        self.packed[step] = packed
        while self._are_too_many():
            del self.packed[self._least_useful(step)]

    def _are_too_many(self) -> bool:
        count, size = len(self.packed), sum(map(len, self.packed.values()))
        return count > _MOST or (count > _FEWEST and size > MOST_BYTES)

    def _least_useful(self, present: int) -> int:
        """The one that leaves the shortest gap, with gaps near the present counting for more."""
        steps = [0, *sorted(self.packed)]
        losses = {
            step: (after - before) / math.sqrt(abs(step - present))
            for before, step, after in zip(steps, steps[1:], steps[2:], strict=False)
            if step != present
        }
        return min(losses, key=losses.__getitem__)
