"""Which Gymnasium spaces the agents can learn in, and their observations as states."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.cells import MAX_CELLS

MAX_ACTIONS = 64
MAX_DIMENSIONS = 6
_IMAGE_SIZE = 25  # an array of rows and columns with at least so many numbers is a picture
_USE_A_KEY = "Give a state_key, a function from an observation to a hashable value."


def count_actions(space: Any) -> int:
    if isinstance(space, spaces.Box):
        raise InputError(f"The environment has continuous actions, {space}; they must be Discrete.")
    if not isinstance(space, spaces.Discrete):
        raise InputError(f"The environment's actions are {space}; they must be Discrete.")
    if space.n > MAX_ACTIONS:
        raise InputError(f"The environment has {space.n:,} actions; the limit is {MAX_ACTIONS}.")
    return int(space.n)


def allowed_actions(mask: Any, actions: int) -> NDArray[np.int64]:
    """1 for each action that `info["action_mask"]` allows, and 0 for the others."""
    flags = np.ones(actions) if mask is None else np.asarray(mask)
    if flags.shape != (actions,) or not set(flags.tolist()) <= {0, 1}:
        raise InputError(
            f'info["action_mask"] must have a 1 or a 0 for each of the {actions} actions, '
            f"but it is {repr(mask)[:200]}."
        )
    return flags.astype(np.int64)


def finite(reward: Any) -> float:
    try:
        if math.isfinite(reward):
            return float(reward)
    except TypeError:
        pass
    raise InputError(f"The environment returned the reward {reward}; it must be a finite number.")


class Observations:
    """An observation space, flattened to components that each have their bounds."""

    def __init__(self, space: Any) -> None:
        self.space = space
        self.low, self.high, self.components = _flattened(space)
        self.states: int | None = None  # how many, if all components are whole numbers
        if self.low.dtype.kind == "i":
            counts = [int(b) - int(a) + 1 for a, b in zip(self.low, self.high, strict=True)]
            self.states = math.prod(counts)
            if self.states > MAX_CELLS:
                raise InputError(
                    f"The environment has {self.states:,} possible observations; "
                    f"the limit is {MAX_CELLS:,}. {_USE_A_KEY}"
                )
            self._ranges = list(zip(self.low.tolist(), counts, strict=True))
            is_plain = isinstance(space, spaces.Discrete) and space.start == 0
            self._own_states = range(self.states * is_plain)  # each is its own number
        elif len(self.low) > MAX_DIMENSIONS:
            raise InputError(
                f"The environment's observations have {len(self.low)} dimensions; "
                f"the limit is {MAX_DIMENSIONS}."
            )

    def state(self, observation: Any) -> int:
        if type(observation) is int and observation in self._own_states:
            return observation
        state = 0
        try:
            for value, (low, count) in zip(self.components(observation), self._ranges, strict=True):
                if not low <= value < low + count or value != int(value):
                    raise ValueError
                state = state * count + int(value) - low
        except (TypeError, ValueError, LookupError):
            raise self._outside(observation) from None
        return state

    def key(self, observation: Any) -> Hashable:
        """A discrete observation as a number, or as a tuple of them."""
        if self.states is None:
            raise InputError(f"positions needs discrete observations. {_USE_A_KEY}")
        self.state(observation)  # refuses one that is outside the space
        numbers = tuple(map(int, self.components(observation)))
        return numbers[0] if isinstance(self.space, spaces.Discrete) else numbers

    def point(self, observation: Any) -> list[float]:
        try:
            point = self.components(observation)
            if len(point) == len(self.low) and math.isfinite(sum(point)):
                return point
        except (TypeError, ValueError, LookupError):
            pass
        raise self._outside(observation)

    def _outside(self, observation: Any) -> InputError:
        shown = repr(observation)[:200]
        return InputError(f"The environment returned {shown}, which is not in {self.space}.")


def _flattened(space: Any) -> tuple[NDArray[Any], NDArray[Any], Callable[[Any], list[Any]]]:
    """Inclusive bounds, of an integer type if all parts are, and what flattens an observation."""
    match space:
        case spaces.Discrete():
            return np.array([int(space.start)]), np.array([space.start + space.n - 1]), _scalar
        case spaces.MultiDiscrete():
            low = space.start.ravel().astype(int)
            return low, low + space.nvec.ravel().astype(int) - 1, _array
        case spaces.MultiBinary():
            low = np.zeros(math.prod(space.shape), int)
            return low, low + 1, _array
        case spaces.Box():
            if len(space.shape) > 1 and space.low.size >= _IMAGE_SIZE:
                raise InputError(
                    f"The environment has image observations, of shape {space.shape}. They must "
                    f"be discrete, or a Box of up to {MAX_DIMENSIONS} numbers. {_USE_A_KEY}"
                )
            kind = int if space.low.dtype.kind in "iub" and space.is_bounded() else float
            return space.low.ravel().astype(kind), space.high.ravel().astype(kind), _array
        case spaces.Tuple() | spaces.Dict() if len(space):
            keys: Any = space.keys() if isinstance(space, spaces.Dict) else range(len(space))
            lows, highs, parts = zip(*(_flattened(space[key]) for key in keys), strict=True)
            keyed = list(zip(keys, parts, strict=True))
            return (
                np.concatenate(lows),
                np.concatenate(highs),
                lambda observation: [x for key, part in keyed for x in part(observation[key])],
            )
    raise InputError(
        f"The environment's observations include {space}; they must be numbers. {_USE_A_KEY}"
    )


def _scalar(observation: Any) -> list[Any]:
    return [observation]


def _array(observation: Any) -> list[Any]:
    return np.asarray(observation).ravel().tolist()
