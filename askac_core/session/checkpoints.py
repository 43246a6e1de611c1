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
from askac_core.compiled import Arrays
from askac_core.compiled.cache import source_hash
from askac_core.session import blocks
from askac_core.session.parts import meanwhile, pack, size_of, unpack

MOST_BYTES = 40 * 10**6  # or, if that is more, this share of the learner's own size
_MOST_OF_LEARNER = 0.5
_MOST, _FEWEST = 150, 10
# Between two checkpoints lies so many times the work that one costs.
_GAP_IN_A_REPLAY = 5  # a replay is where the user is looking
_GAP = 40
_GAP_IF_LARGE = 18  # or its seeks would take seconds
_SHORTEST_GAP_SECONDS = 0.015
_LARGE_BYTES = 50 * 10**6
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
    """A session's checkpoints, spaced by processor time and thinned to a fixed budget.

    Between two of them, most of a large learner stays the same. So they share its blocks.
    """

    def __init__(
        self, packed: Mapping[int, bytes] | None = None, shared: Mapping[str, bytes] | None = None
    ) -> None:
        self.packed = dict(packed or {})  # by step
        self.shared = dict(shared or {})  # compressed blocks, by digest
        self.size = 0  # bytes of the largest learner that was saved or loaded
        self._cost = 0.0  # seconds for which one holds the run up
        self._digests: dict[int, set[str]] = {}  # of the blocks that each one needs
        self._scratch = blocks.Scratch()
        self._packing: tuple[int, Future[tuple[bytes, dict[str, bytes]]]] | None = None

    @property
    def are_large(self) -> bool:
        return self.size > _LARGE_BYTES

    def before(self, step: int) -> int:
        """The latest step that has one and is not after this; else 0, which needs none."""
        steps = [*self.packed, *(self._packing[:1] if self._packing else ())]
        return max((at for at in steps if at <= step), default=0)

    def load(self, step: int, similar: Arrays) -> Arrays | None:
        """The latest one that is not after this step. `similar` is as for `blocks.joined`."""
        self.collect()
        if (latest := self.before(step)) not in self.packed:
            return None
        try:
            arrays = blocks.joined(unpack(self.packed[latest]), self.shared, similar)
        except (zstandard.ZstdError, KeyError):  # it has decayed on disk, and others may share that
            self.packed, self.shared = {}, {}
            return None
        self.size = max(self.size, size_of(arrays))
        return arrays

    def until(self, step: int) -> "Checkpoints":
        earlier = Checkpoints({at: packed for at, packed in self.packed.items() if at <= step})
        earlier._digests = {at: self._digests[at] for at in earlier.packed if at in self._digests}
        earlier._keep_needed(self.shared)
        return earlier

    def are_due(self, seconds_worked: float, replaying: bool) -> bool:
        """Whether to take one, after this much work since the last."""
        gap = _GAP_IN_A_REPLAY if replaying else _GAP_IF_LARGE if self.are_large else _GAP
        return self.collect(wait=False) and self.would_save(seconds_worked, gap)

    def would_save(self, seconds_worked: float, times: float = 2) -> bool:
        """Whether this much work would take longer to do again than so many checkpoints."""
        return seconds_worked >= max(_SHORTEST_GAP_SECONDS, times * self._cost)

    def take(self, learner: Learner) -> None:
        """Save a learner. New blocks are compressed on another core, while it goes on."""
        self.collect()
        started, step, arrays = time.thread_time(), learner.moment.step, learner.arrays()
        parts, views = blocks.cut(arrays)
        self._digests[step] = set(views)
        self.size = max(self.size, size_of(arrays))
        new = self._scratch.copies({name: views[name] for name in views if name not in self.shared})
        size = size_of(parts) + size_of(new)
        self._packing = step, meanwhile(lambda: (pack(parts), blocks.compressed(new)), size)
        # One that was slow, as fresh memory can be, must not put the next off for long.
        self._cost = min(time.thread_time() - started, 1.5 * self._cost or math.inf)

    def free_scratch(self) -> None:
        """Give back the memory that is kept for the next one, when none is due for a while."""
        self._scratch = blocks.Scratch()

    def collect(self, wait: bool = True) -> bool:
        """Take in the one that is being compressed. Returns whether all are packed now."""
        if self._packing and (wait or self._packing[1].done()):
            (step, packing), self._packing = self._packing, None
            self._keep(step, *packing.result())
        return not self._packing

    def _keep(self, step: int, packed: bytes, new: dict[str, bytes]) -> None:
        self.packed[step] = packed
        self.shared |= new
        while self._are_too_many():
            del self.packed[self._least_useful(step)]
            self._keep_needed(self.shared)

    def _keep_needed(self, shared: Mapping[str, bytes]) -> None:
        """Of these blocks, keep those that some checkpoint needs."""
        self._digests = {step: self._digests_at(step) for step in self.packed} if shared else {}
        needed = set().union(*self._digests.values())
        self.shared = {digest: block for digest, block in shared.items() if digest in needed}

    def _digests_at(self, step: int) -> set[str]:
        if step in self._digests:
            return self._digests[step]
        try:
            return blocks.digests_in(unpack(self.packed[step]))
        except zstandard.ZstdError:
            return set()

    def _are_too_many(self) -> bool:
        size = sum(map(len, self.packed.values())) + sum(map(len, self.shared.values()))
        too_large = size > max(MOST_BYTES, _MOST_OF_LEARNER * self.size)
        return len(self.packed) > (_FEWEST if too_large else _MOST)

    def _least_useful(self, present: int) -> int:
        """The one that leaves the shortest gap, with gaps near the present counting for more."""
        steps = [0, *sorted(self.packed)]
        losses = {
            step: (after - before) / math.sqrt(abs(step - present))
            for before, step, after in zip(steps, steps[1:], steps[2:], strict=False)
            if step != present
        }
        return min(losses, key=losses.__getitem__)
