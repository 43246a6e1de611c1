"""Compiles an agent's kernels, or loads them, before a session needs them in mid-play."""

import threading
from collections import defaultdict
from contextlib import suppress

from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.service.precompile import precompile

_SMALL_WORLDS = dict.fromkeys(("grid", "taxi", "hanoi", "table"), "two-rooms") | {
    "pinball": "pinball-easy"
}
_STEPS = 5_000

_warm: set[tuple[str, str | None]] = set()
_locks: dict[tuple[str, str | None], threading.Lock] = defaultdict(threading.Lock)


def is_warm(agent: str, world_kind: str) -> bool:
    return (agent, _SMALL_WORLDS.get(world_kind)) in _warm


def warm(agent: str, world_kind: str) -> None:
    """Rehearse in a small world of the same kind. A foreign world has no stand-in."""
    key = agent, world = agent, _SMALL_WORLDS.get(world_kind)
    with _locks[key], suppress(InputError):
        if world and key not in _warm:
            with precompile():
                learner = Recipe.make(world, agent=agent, coupling_after=1).learner()
            learner.advance(Until(step=_STEPS))
            learner.snapshot()
    _warm.add(key)
