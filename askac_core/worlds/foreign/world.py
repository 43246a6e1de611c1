"""Worlds made from a Gymnasium id, from an environment, or from what a run stored of either."""

from abc import abstractmethod
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from askac_core.errors import InputError
from askac_core.worlds.base import ContinuousWorld, DiscreteWorld, Simulation, World, WorldSource
from askac_core.worlds.foreign.profile import GAMMA, Profile, profile_of
from askac_core.worlds.foreign.simulation import ForeignSimulation
from askac_core.worlds.foreign.spaces import Observations, count_actions


class ForeignWorld(World):
    optimal_steps = None
    last_user: object = None  # marks the simulation that last moved the environment

    def __init__(self, source: WorldSource, profile: Profile, env: gymnasium.Env | None) -> None:
        self.source, self.profile, self._env = source, profile, env
        self.actions = tuple(f"action {action}" for action in range(profile.actions))
        self.states, self.repeats = profile.states, profile.repeats
        self.notes = profile.notes()
        self.paper_defaults = {}
        self.defaults = {
            "gamma": GAMMA,
            "reward_scale": profile.reward_scale,
            "max_steps": profile.max_steps,
        }

    @property
    def env(self) -> Any:
        if self._env is None:
            if self.source.kind == "object":
                raise InputError(
                    f"{self.name} was given as a Python object, so it can be shown but not run "
                    "again from here. Pass the environment to `askac.run` once more."
                )
            self._env = self._checked(make(self.source.text))
        return self._env

    def simulate(self, seed: int, slip: float = 0.0) -> Simulation:
        self.refuse_slip(slip)
        return ForeignSimulation(self, seed, self._blank_observation())

    @abstractmethod
    def write(self, observations: Observations, observation: Any, to: NDArray[Any]) -> None:
        """Put one of the environment's observations where the agent reads it."""

    @abstractmethod
    def _blank_observation(self) -> NDArray[Any]: ...

    def _checked(self, env: Any) -> Any:
        """Agents size their arrays by the stored profile, so the environment must still fit it."""
        observations, profile = Observations(env.observation_space), self.profile
        now = (count_actions(env.action_space), observations.states, len(observations.low))
        if now != (profile.actions, profile.states, len(profile.bounds)):
            raise InputError(f"{self.name} has other actions or observations than when it was run.")
        return env


class ForeignDiscreteWorld(ForeignWorld, DiscreteWorld):
    positions = None

    def __init__(self, source: WorldSource, profile: Profile, env: gymnasium.Env | None) -> None:
        super().__init__(source, profile, env)
        self.size = profile.states or 0

    def write(self, observations: Observations, observation: Any, to: NDArray[Any]) -> None:
        to[0] = observations.state(observation)

    def state_name(self, state: int) -> str:
        """The observation, as the environment gives it."""
        values: list[int] = []
        for low, high in reversed(self.profile.bounds):
            state, offset = divmod(int(state), int(high - low) + 1)
            values.insert(0, int(low) + offset)
        return f"state {values[0]}" if len(values) == 1 else str(tuple(values))

    def _blank_observation(self) -> NDArray[Any]:
        return np.zeros(1, np.int64)


class ForeignContinuousWorld(ForeignWorld, ContinuousWorld):
    def __init__(self, source: WorldSource, profile: Profile, env: gymnasium.Env | None) -> None:
        super().__init__(source, profile, env)
        # Agents and drawings need a plane, so a line gets a second component that stays at 0.
        bounds = profile.bounds + [(-1.0, 1.0)] * (2 - len(profile.bounds))
        self.low, self.high = np.array(bounds).T.copy()

    def write(self, observations: Observations, observation: Any, to: NDArray[Any]) -> None:
        for index, value in enumerate(observations.point(observation)):
            low, high = self.profile.bounds[index]
            to[index] = low if value < low else high if value > high else value

    def _blank_observation(self) -> NDArray[Any]:
        return np.zeros(len(self.low))


def _refuse_import(env_id: str) -> None:
    if ":" in env_id:
        raise InputError(
            "A Gymnasium id of the form module:Env is not accepted, because it would import code. "
            "Make the environment in Python and pass it to `askac.run`."
        )


def make(env_id: str) -> gymnasium.Env:
    _refuse_import(env_id)
    try:
        return gymnasium.make(env_id, disable_env_checker=True)
    except (gymnasium.error.Error, ImportError, TypeError) as error:
        raise InputError(f"Gymnasium cannot make {env_id[:80]!r}: {error}") from error


def from_id(env_id: str) -> ForeignWorld:
    env = make(env_id)
    versioned = env.spec.id if env.spec else env_id
    return _profiled(env, WorldSource(kind="gym", name=f"gym:{versioned}", text=versioned))


def from_env(env: object) -> ForeignWorld:
    if not isinstance(env, gymnasium.Env):
        raise InputError(
            "A world is a built-in name, a path, gym:ID or a gymnasium.Env, "
            f"not {type(env).__name__}."
        )
    name = env.spec.id if env.spec else type(env.unwrapped).__name__
    return _profiled(env, WorldSource(kind="object", name=name))


def from_source(source: WorldSource) -> ForeignWorld:
    """The environment itself is not made until the world is simulated."""
    if source.kind == "gym":
        _refuse_import(source.text)
        if not source.options:
            return from_id(source.text)
    try:
        return _world(source, Profile(**source.options), None)
    except ValidationError as error:
        raise InputError(f"What was stored of {source.name} is damaged.") from error


def _profiled(env: gymnasium.Env, source: WorldSource) -> ForeignWorld:
    profile = profile_of(env)
    options = profile.model_dump(mode="json", exclude_none=True)
    return _world(source.model_copy(update={"options": options}), profile, env)


def _world(source: WorldSource, profile: Profile, env: gymnasium.Env | None) -> ForeignWorld:
    kind = ForeignDiscreteWorld if profile.states else ForeignContinuousWorld
    return kind(source, profile, env)
