"""One seeded run through a Gymnasium environment."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit
from numpy.typing import NDArray

from askac_core.compiled.callback import PythonCall
from askac_core.errors import InputError
from askac_core.worlds.base import FAILURE, GOING, HALTED, SUCCESS, TRUNCATED, Simulation
from askac_core.worlds.gym.callback import RESET, CallbackWorld
from askac_core.worlds.gym.numbering import Numbering
from askac_core.worlds.gym.spaces import allowed_actions, finite

if TYPE_CHECKING:
    from askac_core.worlds.gym.world import GymWorld

_MOST_MASKS = 10_000  # that are kept once checked


class GymSimulation(Simulation):
    """Each episode has a seed of its own, so its number and its actions are the whole state."""

    def __init__(
        self,
        world: "GymWorld",
        seed: int,
        observation: NDArray[Any],
        read: Callable[[Any], Any],
        numbering: Numbering | None = None,
    ) -> None:
        """`read` turns what the environment returns into a state, or into a point."""
        self._world, self._env, self._read, self._numbering = world, world.env, read, numbering
        inner, self._time_limit = _without_bookkeeping(self._env)
        self._take = inner.step
        self._is_success = world.success_test()
        self._first_action = int(self._env.action_space.start)
        self._first_seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
        self._token = object()
        self._episode = 0  # from 1, once one has begun
        self._actions: list[int] = []
        self._total_reward = 0.0
        self._call = PythonCall(self._answer, on_error=HALTED)
        self.arrays = CallbackWorld(observation, np.zeros(1), self._call.address)

        # Writing to a memoryview is several times quicker than writing to its array.
        is_discrete = observation.dtype == np.int64
        self._observation: Any = observation.data if is_discrete else observation
        self._where: Any = 0 if is_discrete else slice(len(world.profile.bounds))
        self._reward: Any = self.arrays.reward.data
        allowed = observation[1:] if world.masked else np.ones(len(world.actions), np.int64)
        self._allowed: Any = allowed.data
        self._reads_masks = world.profile.masked
        self._masks: dict[bytes, memoryview] = {}

    def save(self) -> dict[str, NDArray[Any]]:
        return self._episode_so_far() | {"keys": self.state_keys()}

    def load(self, arrays: dict[str, NDArray[Any]]) -> None:
        if self._numbering:
            self._numbering.restore(arrays["keys"].tobytes())
        self._repeat(arrays)

    def state_keys(self) -> NDArray[np.uint8]:
        return np.frombuffer(bytes(self._numbering.lines if self._numbering else b""), np.uint8)

    def raise_errors(self) -> None:
        if self._call.error:
            raise self._call.error

    def _episode_so_far(self) -> dict[str, NDArray[Any]]:
        return {
            "episode": np.array([self._episode]),
            "actions": np.array(self._actions, np.uint8),
            "total_reward": np.array([self._total_reward]),
            "observation": self.arrays.observation.copy(),
        }

    def _repeat(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._call.error, self._episode, self._actions = None, int(arrays["episode"][0]), []
        if not self._episode:
            return
        ending = self._reset()
        for action in arrays["actions"].tolist():
            if ending == GOING:
                ending = self._step(action)
        if not all(np.array_equal(arrays[k], now) for k, now in self._episode_so_far().items()):
            raise InputError(
                f"{self._world.name} does not repeat: the same seed and actions led somewhere "
                "else, so it cannot be rewound or resumed. It must draw all its random numbers "
                "from the seed given to `reset`."
            )

    def _answer(self, request: int) -> int:
        """Reset or step for compiled code, and return the ending."""
        if request == RESET:
            self._episode += 1
            return self._reset()
        if self._world.last_user is not self._token:  # another simulation has moved it
            self._repeat(self._episode_so_far())
        return self._step(request)

    def _reset(self) -> int:
        self._world.last_user = self._token
        self._actions, self._total_reward = [], 0.0
        observation, info = self._env.reset(seed=self._first_seed + self._episode)
        self._observation[self._where] = self._read(observation)
        if self._reads_masks and not self._take_mask(info.get("action_mask")):
            raise InputError('info["action_mask"] allows no action at the start of an episode.')
        return GOING

    def _step(self, action: int) -> int:
        """Each call from here would add a twentieth to a step of Taxi, so there are few."""
        self._actions.append(action)
        if not self._allowed[action]:  # continuous agents see no masks
            self._reward[0] = min(self._world.profile.usual_reward, 0.0)
            return GOING
        observation, reward, terminated, truncated, info = self._take(self._first_action + action)
        self._observation[self._where] = self._read(observation)
        self._reward[0] = reward = float(reward) if type(reward) is int else finite(reward)
        self._total_reward += reward
        is_stuck = self._reads_masks and not self._take_mask(info.get("action_mask"))
        if terminated:
            return SUCCESS if self._is_success(observation, reward, info) else FAILURE
        if is_stuck:
            return FAILURE
        return TRUNCATED if truncated or len(self._actions) == self._time_limit else GOING

    def _take_mask(self, mask: Any) -> bool:
        """Note which actions are allowed, and return whether any is."""
        packed = (mask if type(mask) is np.ndarray else np.asarray(mask)).tobytes()
        if (allowed := self._masks.get(packed)) is None:
            flags = allowed_actions(mask, len(self._allowed))
            if not flags.any():
                return False
            allowed = flags.data
            if len(self._masks) < _MOST_MASKS:
                self._masks[packed] = allowed
        self._allowed[:] = allowed
        return True


def _without_bookkeeping(env: Any) -> tuple[Any, int | None]:
    """The environment inside the wrappers that `gymnasium.make` adds, and their time limit."""
    limit = None
    if type(env) is TimeLimit:
        env, limit = env.env, env._max_episode_steps
    while type(env) in (OrderEnforcing, PassiveEnvChecker):
        env = env.env
    return env, limit
