"""An environment's own picture of a state, from a spare copy that is put into that state."""

import os
import threading
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.worlds.gym.ids import make_described
from askac_core.worlds.gym.trial import trial

_PROBING_STEPS = 50
_LOCK = threading.Lock()  # pygame is not safe in threads


@lru_cache(maxsize=64)
def picture_of(text: str, observation: Any) -> NDArray[np.uint8] | None:
    """Render a state of `gym:text`: None if it cannot, or if an observation is not all of it."""
    # A picture is an extra: an environment that fails to draw one must still run.
    with _LOCK, suppress(Exception):
        env, holders = _spare(text)
        for name in holders:
            is_array = isinstance(getattr(env, name), np.ndarray)
            setattr(env, name, np.array(observation) if is_array else observation)
        return np.array(env.render(), np.uint8) if holders else None
    return None


@lru_cache(maxsize=8)
def _spare(text: str) -> tuple[Any, set[str]]:
    """A copy that renders, and those of its attributes that always equal the observation."""
    plain, _ = make_described(text)
    if "rgb_array" not in plain.metadata.get("render_modes", ()):
        return None, set()
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # no window is opened
    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
    env, _ = make_described(text, render_mode="rgb_array")

    def holders(observation: Any) -> set[str]:
        return {name for name, held in vars(env.unwrapped).items() if _same(held, observation)}

    steps = trial(env, holders, _PROBING_STEPS, _PROBING_STEPS)
    env.reset(seed=0)
    return env.unwrapped, set.intersection(*(step.seen for step in steps))


def _same(held: Any, observation: Any) -> bool:
    with suppress(TypeError, ValueError):
        return np.shape(held) == np.shape(observation) and bool(np.allclose(held, observation))
    return False
