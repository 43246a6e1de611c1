"""Saved learners, from which a replay need not go far. They can be thrown away at any time."""

import hashlib
import math
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import zstandard

from askac_core.agents.learner import Learner
from askac_core.compiled.cache import source_hash
from askac_core.session.parts import Parts, pack, unpack

MOST_BYTES = 40 * 10**6
_MOST, _FEWEST = 150, 4
_SHORTEST_GAP_SECONDS = 0.01
_WORK_PER_CHECKPOINT = 25  # so that taking them costs a run about 4%
_LEARNER_LAYERS = ("compiled", "record", "params", "worlds", "graphs", "skills", "agents")


@cache
def learner_version() -> str:
    """Changes with any line of the learner. A checkpoint is good for one version only."""
    digest = hashlib.sha256(source_hash("agents").encode())
    for layer in _LEARNER_LAYERS:
        for path in sorted((Path(__file__).parents[1] / layer).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class Checkpoints:
    """Spaced by processor time, and thinned to a fixed budget."""

    def __init__(self, packed: Mapping[int, bytes] | None = None) -> None:
        self.packed = dict(packed or {})
        self._cost = 0.0  # seconds that the last one took

    def before(self, step: int) -> int:
        """The latest step that has one and is not after this; else 0, which needs none."""
        return max((at for at in self.packed if at <= step), default=0)

    def load(self, step: int) -> Parts | None:
        """The latest one that is not after this step. One that has decayed on disk is dropped."""
        while (latest := self.before(step)) in self.packed:
            try:
                return unpack(self.packed[latest])
            except zstandard.ZstdError:
                del self.packed[latest]
        return None

    def until(self, step: int) -> "Checkpoints":
        return Checkpoints({at: packed for at, packed in self.packed.items() if at <= step})

    def are_due(self, seconds_worked: float) -> bool:
        return seconds_worked >= max(_SHORTEST_GAP_SECONDS, _WORK_PER_CHECKPOINT * self._cost)

    def would_save(self, seconds_worked: float) -> bool:
        """Whether a checkpoint is clearly cheaper than doing this much work again."""
        return seconds_worked >= max(_SHORTEST_GAP_SECONDS, 2 * self._cost)

    def take(self, learner: Learner) -> None:
        started, step = time.thread_time(), learner.moment.step
        self.packed[step] = pack(learner.checkpoint())
        self._cost = time.thread_time() - started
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
