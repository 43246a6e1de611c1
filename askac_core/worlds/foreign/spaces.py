"""Which Gymnasium spaces the agents can learn in, and their observations as states."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.cells import MAX_CELLS

MAX_ACTIONS = 64
MAX_DIMENSIONS = 6
_IMAGE_SIZE = 25  # an array of rows and columns with at least so many numbers is a picture


def count_actions(space: Any) -> int:
    if isinstance(space, spaces.Box):
        raise InputError(f"The environment has continuous actions, {space}; they must be Discrete.")
    if not isinstance(space, spaces.Discrete):
        raise InputError(f"The environment's actions are {space}; they must be Discrete.")
    if space.n > MAX_ACTIONS:
        raise InputError(f"The environment has {space.n:,} actions; the limit is {MAX_ACTIONS}.")
    return int(space.n)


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
                    f"the limit is {MAX_CELLS:,}."
                )
            self._ranges = list(zip(self.low.tolist(), counts, strict=True))
        elif len(self.low) > MAX_DIMENSIONS:
            raise InputError(
                f"The environment's observations have {len(self.low)} dimensions; "
                f"the limit is {MAX_DIMENSIONS}."
            )

    def state(self, observation: Any) -> int:
        state = 0
        for value, (low, count) in zip(self.components(observation), self._ranges, strict=True):
            if not low <= value < low + count:
                raise self._outside(observation)
            state = state * count + int(value) - low
        return state

    def point(self, observation: Any) -> list[float]:
        point = self.components(observation)
        if len(point) != len(self.low) or not math.isfinite(sum(point)):
            raise self._outside(observation)
        return point

    def _outside(self, observation: Any) -> InputError:
        return InputError(f"The environment returned {observation}, which is not in {self.space}.")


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
                    f"be discrete, or a Box of up to {MAX_DIMENSIONS} numbers."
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
    raise InputError(f"The environment's observations include {space}; they must be numbers.")


def _scalar(observation: Any) -> list[Any]:
    return [observation]


def _array(observation: Any) -> list[Any]:
    return np.asarray(observation).ravel().tolist()
