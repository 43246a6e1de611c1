"""One seeded run through a Gymnasium environment."""

import ctypes
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.base import FAILURE, GOING, HALTED, SUCCESS, TRUNCATED, Simulation
from askac_core.worlds.foreign.callback import RESET, Callback, Foreign
from askac_core.worlds.foreign.profile import finite
from askac_core.worlds.foreign.spaces import Observations

if TYPE_CHECKING:
    from askac_core.worlds.foreign.world import ForeignWorld


class ForeignSimulation(Simulation):
    """Each episode has a seed of its own, so its number and its actions are the whole state."""

    def __init__(self, world: "ForeignWorld", seed: int, observation: NDArray[Any]) -> None:
        self._world, self._env = world, world.env
        self._observations = Observations(self._env.observation_space)
        self._first_action = int(self._env.action_space.start)
        self._first_seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
        self._token = object()
        self._episode = 0  # from 1, once one has begun
        self._actions: list[int] = []
        self._total_reward = 0.0
        self._error: BaseException | None = None
        server = self._serve()
        next(server)
        self._callback = Callback(server.send)
        address = ctypes.cast(self._callback, ctypes.c_void_p).value
        self.arrays = Foreign(observation, np.zeros(1), address or 0)

    def save(self) -> dict[str, NDArray[Any]]:
        return {
            "episode": np.array([self._episode]),
            "actions": np.array(self._actions, np.uint8),
            "total_reward": np.array([self._total_reward]),
            "observation": self.arrays.observation.copy(),
        }

    def load(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._error, self._episode, self._actions = None, int(arrays["episode"][0]), []
        if not self._episode:
            return
        ending = self._reset()
        for action in arrays["actions"].tolist():
            if ending == GOING:
                ending = self._step(action)
        if not all(np.array_equal(arrays[name], now) for name, now in self.save().items()):
            raise InputError(
                f"{self._world.name} does not repeat: the same seed and actions led somewhere "
                "else, so it cannot be rewound or resumed. It must draw all its random numbers "
                "from the seed given to `reset`."
            )

    def raise_errors(self) -> None:
        if self._error:
            raise self._error

    def _serve(self) -> Generator[int, int, None]:
        """Answer compiled code. After an error, answer HALTED until `load`.

        A generator, because it resumes inside its `try`. A function would meet a pending Ctrl-C
        on entry, where nothing can catch it, and ctypes would swallow it.
        """
        ending = GOING
        while True:
            try:
                while True:
                    request = yield ending
                    ending = HALTED if self._error else self._answer(request)
            except GeneratorExit:
                return
            except BaseException as error:
                self._error, ending = error, HALTED

    def _answer(self, request: int) -> int:
        if request == RESET:
            self._episode += 1
            return self._reset()
        if self._world.last_user is not self._token:
            self.load(self.save())  # another simulation has moved the environment meanwhile
        return self._step(request)

    def _reset(self) -> int:
        self._world.last_user = self._token
        self._actions, self._total_reward = [], 0.0
        observation, _ = self._env.reset(seed=self._first_seed + self._episode)
        self._world.write(self._observations, observation, self.arrays.observation)
        return GOING

    def _step(self, action: int) -> int:
        outcome = self._env.step(self._first_action + action)
        observation, reward, terminated, truncated, info = outcome
        self._actions.append(action)
        self._world.write(self._observations, observation, self.arrays.observation)
        self.arrays.reward[0] = reward = finite(reward)
        self._total_reward += reward
        if terminated:
            return SUCCESS if self._world.profile.is_success(reward, info) else FAILURE
        return TRUNCATED if truncated else GOING
