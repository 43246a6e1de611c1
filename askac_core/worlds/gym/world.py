"""Gymnasium environments as worlds: discrete, discrete by a key, or continuous."""

from collections.abc import Hashable
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any, Self

import gymnasium
import numpy as np
import orjson
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.params.continuous import BOX_DEFAULTS
from askac_core.worlds.base import ContinuousWorld, DiscreteWorld, Simulation, World, WorldSource
from askac_core.worlds.gym import success
from askac_core.worlds.gym.ids import make_described
from askac_core.worlds.gym.numbering import Numbering
from askac_core.worlds.gym.picture import picture_of
from askac_core.worlds.gym.profile import GAMMA, Profile
from askac_core.worlds.gym.simulation import GymSimulation
from askac_core.worlds.gym.spaces import Observations, count_actions
from askac_core.worlds.keys import key_from, label_of
from askac_core.worlds.plugged import Description


class GymWorld(World):
    """A Gymnasium environment, with what a trial found out about it."""

    optimal_steps = None
    last_user: object = None  # marks the simulation that last moved the environment

    def __init__(
        self, source: WorldSource, profile: Profile, made: tuple[gymnasium.Env, Description] | None
    ) -> None:
        """Set the world up. Without `made`, its environment is made from its id on first use."""
        self.source, self.profile, self._made = source, profile, made
        self.actions = tuple(f"action {action}" for action in range(profile.actions))
        self.states = profile.states if profile.reachable else None
        self.repeats = profile.repeats
        self.knows_success = profile.success != success.UNKNOWN
        self.masked = profile.masked and bool(profile.states)
        self.notes = profile.notes()
        self.paper_defaults = {}
        self.defaults = {
            "gamma": GAMMA,
            "reward_scale": profile.reward_scale,
            "max_steps": profile.max_steps,
        }

    @property
    def reachable(self) -> int | None:
        return self.profile.reachable

    @property
    def env(self) -> Any:
        return self._env_and_description()[0]

    @property
    def description(self) -> Description:
        return self._env_and_description()[1]

    def success_test(self) -> success.Test:
        match self.profile.success:
            case None | success.UNKNOWN:
                return self.profile.guess_success
            case success.STANDARD:
                return success.standard_test(self.env)
            case success.FUNCTION:
                return self.description.success  # type: ignore[return-value]
        numbers = self.description.state_key or Observations(self.env.observation_space).components
        return success.rule_test(self.profile.success, numbers)

    def _picture(self, observation: Hashable) -> NDArray[np.uint8] | None:
        return picture_of(self.source.text, observation) if self.source.kind == "gym" else None

    def _env_and_description(self) -> tuple[Any, Description]:
        if self._made is None:
            if self.source.kind == "object":
                raise InputError(
                    f"{self.name} was given as a Python object, so it can be shown but not run "
                    "again from here. Pass the environment to `askac.run` once more."
                )
            self._made = self._checked(*make_described(self.source.text))
        return self._made

    def _checked(self, env: Any, description: Description) -> tuple[Any, Description]:
        """Refuse an environment that no longer fits its stored profile, which sizes the arrays."""
        profile, keyed = self.profile, description.state_key is not None
        lacks_test = profile.success == success.FUNCTION and not callable(description.success)
        if lacks_test or (profile.keyed and not keyed):
            raise InputError(f"{self.name} needs the --plugin file that described it.")
        fits = count_actions(env.action_space) == profile.actions
        if not profile.keyed:
            description = description._replace(state_key=None)
            now = Observations(env.observation_space)
            fits &= (now.states, len(now.low)) == (profile.states, len(profile.bounds))
        if not fits:
            raise InputError(f"{self.name} has other actions or observations than when it was run.")
        return env, description


class _NumberedWorld(GymWorld, DiscreteWorld):
    """An environment whose states have numbers."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.size, self.starts = self.profile.states or 0, self.profile.starts

    def picture(self, observation: list[float]) -> NDArray[np.uint8] | None:
        return self._picture(self.observation_of(int(observation[0])))

    def _blank_state(self) -> NDArray[np.int64]:
        return np.append(0, np.ones(len(self.actions) * self.masked, np.int64))


class GymDiscreteWorld(_NumberedWorld):
    """An environment with discrete observations, each numbered by its place in their space."""

    positions = None

    def simulate(self, seed: int, slip: float = 0.0) -> Simulation:
        self.refuse_slip(slip)
        return GymSimulation(self, seed, self._blank_state(), self._observations.state)

    def observation_of(self, state: int) -> Hashable:
        values: list[int] = []
        for low, high in reversed(self.profile.bounds):
            state, offset = divmod(int(state), int(high - low) + 1)
            values.insert(0, int(low) + offset)
        return values[0] if len(values) == 1 else tuple(values)

    def state_name(self, state: int) -> str:
        observation = self.observation_of(state)
        return f"state {observation}" if isinstance(observation, int) else str(observation)

    def state_of(self, name: Any) -> int:
        low, high = np.array(self.profile.bounds, int).T
        with suppress(TypeError, ValueError):
            values = list(name.values()) if isinstance(name, dict) else name
            if isinstance(name, str):
                values = [int(part) for part in name.removeprefix("state").strip(" ()").split(",")]
            if np.size(values) == len(low):
                return int(np.ravel_multi_index(np.ravel(values) - low, high - low + 1))
        raise self._no_state(name)

    def _state_of_observation(self, observation: Any) -> int:
        return self._observations.state(observation) if self._made else self.state_of(observation)

    @cached_property
    def _observations(self) -> Observations:
        return Observations(self.env.observation_space)


class KeyedWorld(_NumberedWorld):
    """An environment with a `state_key`. Each run numbers the states, and `as_seen` names them."""

    numbered_by_run = has_names = True
    _lines = b""  # of a `Numbering`

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._originals: dict[Any, Any] = {}

    def simulate(self, seed: int, slip: float = 0.0) -> Simulation:
        self.refuse_slip(slip)
        numbering = Numbering(self.description, self.size, self._originals)
        return GymSimulation(self, seed, self._blank_state(), numbering.state, numbering)

    def as_seen(self, state_keys: NDArray[np.uint8]) -> Self:
        world = copy(self)
        world._lines = state_keys.tobytes()
        for name in ("_rows", "_states"):
            vars(world).pop(name, None)
        return world

    @property
    def positions(self) -> NDArray[np.float64] | None:  # type: ignore[override]
        is_placed = self.profile.placed and self._lines
        return np.array([row[1:] for row in self._rows], float) if is_placed else None

    def observation_of(self, state: int) -> Hashable:
        if state >= len(self._rows):
            return int(state)
        key = key_from(self._rows[state][0])
        return self._originals.get(key, key)

    def state_name(self, state: int) -> str:
        is_seen = state < len(self._rows)
        return label_of(self.observation_of(state)) if is_seen else super().state_name(state)

    def state_of(self, name: Any) -> int:
        """The state that has this key, or whose key reads so."""
        with suppress(KeyError, TypeError):
            return self._states[name]
        raise self._no_state(name)

    def _state_of_observation(self, observation: Any) -> int:
        return self.state_of(self.description.state_key(observation))  # type: ignore[misc]

    @cached_property
    def _rows(self) -> list[list[Any]]:
        return orjson.loads(b"[" + self._lines.rstrip().replace(b"\n", b",") + b"]")

    @cached_property
    def _states(self) -> dict[Any, int]:
        keys = {self.observation_of(state): state for state in range(len(self._rows))}
        return {label_of(key): state for key, state in keys.items()} | keys


class GymContinuousWorld(GymWorld, ContinuousWorld):
    """An environment whose observations are a few real numbers, clipped to their bounds."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.defaults = {**self.defaults, **BOX_DEFAULTS}
        # Agents and drawings need a plane, so a line gets a second component that stays at 0.
        bounds = self.profile.bounds + [(-1.0, 1.0)] * (2 - len(self.profile.bounds))
        self.low, self.high = np.array(bounds).T.copy()

    def simulate(self, seed: int, slip: float = 0.0) -> Simulation:
        self.refuse_slip(slip)
        point, bounds = Observations(self.env.observation_space).point, self.profile.bounds

        def clipped(observation: Any) -> list[float]:
            return [
                low if value < low else high if value > high else value
                for value, (low, high) in zip(point(observation), bounds, strict=False)
            ]

        return GymSimulation(self, seed, np.zeros(len(self.low)), clipped)

    def picture(self, observation: list[float]) -> NDArray[np.uint8] | None:
        return self._picture(tuple(observation[: len(self.profile.bounds)]))
