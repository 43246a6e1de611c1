"""Our worlds as Gymnasium environments."""

from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from askac_core.errors import InputError
from askac_core.worlds.base import GOING, SUCCESS, ContinuousWorld, DiscreteWorld, World
from askac_core.worlds.catalog import WorldLike, load_world
from askac_core.worlds.gym.world import GymWorld
from askac_core.worlds.kernels import reset_world, specialised, step_world
from askac_core.worlds.table import TableWorld


def make_env(world: WorldLike, slip: float = 0.0) -> gymnasium.Env[Any, Any]:
    """Make a Gymnasium environment of anything that `load_world` takes.

    On a grid, `slip` is the chance that a move goes another way.

    >>> env = make_env("four-rooms")
    >>> env.reset(seed=0)
    (26, {})
    >>> env.step(3)[:3]
    (27, -1.0, False)
    """
    loaded = load_world(world)
    if isinstance(loaded, GymWorld):
        loaded.refuse_slip(slip)
        return loaded.env
    return WorldEnv(loaded, slip)


class WorldEnv(gymnasium.Env):
    """One of our worlds as an environment. The last `info` of an episode has `is_success`.

    `reset(options={"state": …})` starts from a given state.
    """

    metadata = {"render_modes": [], "reports_success": True}  # noqa: RUF012

    def __init__(self, world: World, slip: float = 0.0) -> None:
        self.world, self.slip = world, slip
        self._arrays = world.simulate(0, slip).arrays
        self._reset = specialised(reset_world, self._arrays)
        self._step = specialised(step_world, self._arrays, 0)
        self._steps_left: int | None = None
        self.action_space = spaces.Discrete(len(world.actions))
        if isinstance(world, DiscreteWorld):
            self.observation_space = spaces.Discrete(world.size)
            self._observe = partial(self._arrays.observation.item, 0)
        elif isinstance(world, ContinuousWorld):
            self.observation_space = spaces.Box(world.low, world.high, dtype=np.float64)
            self._observe = self._arrays.observation.copy

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy by making a new one in the same state, since compiled functions cannot be copied."""
        state = (self._arrays.observation, self._arrays.generator, self._steps_left)
        return WorldEnv, (self.world, self.slip), (*state, self._np_random)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        observation, generator, self._steps_left, self._np_random = state
        self._arrays.observation[:], self._arrays.generator[:] = observation, generator

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._arrays.generator[0] = self.np_random.integers(2**63)
        self._reset(self._arrays)
        if options and "state" in options:
            state = np.asarray(options["state"])
            if state[()] not in self.observation_space:
                raise InputError(f"The state {state} is not in {self.observation_space}.")
            self._place(state)
        self._steps_left = self.world.defaults["max_steps"]
        return self._observe(), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._steps_left is None:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        if not 0 <= action < len(self.world.actions):
            raise InputError(f"The action {action} is not in {self.action_space}.")
        reward, ending = self._step(self._arrays, int(action))
        self._steps_left -= 1
        if ending == GOING:
            return self._observe(), reward, False, self._steps_left <= 0, self._info()
        info = self._info() | {"is_success": ending == SUCCESS}
        return self._observe(), reward, True, False, info

    def _place(self, state: Any) -> None:
        if isinstance(self.world, TableWorld) and self.world.masked:
            state = np.append(state, self.world.allowed[state])
        self._arrays.observation[:] = state

    def _info(self) -> dict[str, Any]:
        if self.world.masked:
            return {"action_mask": self._arrays.observation[1:].astype(np.int8)}
        return {}
