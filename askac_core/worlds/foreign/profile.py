"""What must be known of an environment before learning, found by a short random trial."""

import math
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Env
from pydantic import BaseModel, ConfigDict, Field

from askac_core.errors import InputError
from askac_core.worlds.cells import MAX_CELLS
from askac_core.worlds.foreign.spaces import MAX_ACTIONS, Observations, count_actions

GAMMA = 0.99
TRIAL_STEPS, LONGEST_TRIAL = 2_000, 10_000  # it runs on until it has seen an episode terminate
_TRIAL_EPISODE = 1_000
_REPEATED_STEPS = 200
_UNBOUNDED = 1e9  # environments often give the largest float32 for "no bound"


class Profile(BaseModel):
    """Stored with a run, so that the run can be shown where its environment is not installed."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    actions: int = Field(ge=1, le=MAX_ACTIONS)
    states: int | None = Field(None, ge=1, le=MAX_CELLS)  # None for a box
    bounds: list[tuple[float, float]] = Field(min_length=1, max_length=32)  # of each component
    usual_reward: float  # of a step that does not end the episode
    only_costs: bool  # so that ending an episode is a gain in itself
    reward_scale: float = Field(gt=0)
    max_steps: int = Field(ge=1)
    repeats: bool

    def is_success(self, reward: float, info: dict[str, Any]) -> bool:
        """Whether a step that terminated its episode reached a goal."""
        if "is_success" in info:
            return bool(info["is_success"])
        return reward > self.usual_reward or (reward == self.usual_reward and self.only_costs)

    def notes(self) -> tuple[str, ...]:
        comparison = "at least" if self.only_costs else "more than"
        success = (
            f"An episode is a success if it terminates with a reward of {comparison} "
            f"{self.usual_reward:g}, unless the environment reports is_success."
        )
        rewinding = "It does not repeat with the same seed, so a session on it cannot be rewound."
        return (success,) if self.repeats else (success, rewinding)


class _Step(NamedTuple):
    components: list[Any]
    reward: float
    terminated: bool


def finite(reward: Any) -> float:
    if not math.isfinite(reward):
        raise InputError(f"The environment returned the reward {reward}.")
    return float(reward)


def profile_of(env: Env) -> Profile:
    actions, observations = count_actions(env.action_space), Observations(env.observation_space)
    steps = _trial(env, observations, TRIAL_STEPS, LONGEST_TRIAL)
    repeated = _trial(env, observations, _REPEATED_STEPS, _REPEATED_STEPS)
    rewards = np.array([step.reward for step in steps])
    usual = float(np.median([step.reward for step in steps if not step.terminated] or 0))
    states = observations.states
    time_limit = env.spec.max_episode_steps if env.spec else None
    return Profile(
        actions=actions,
        states=states,
        bounds=_bounds(observations, np.array([step.components for step in steps], float)),
        usual_reward=usual,
        only_costs=bool(usual < 0 or rewards.min() < 0 == rewards.max()),
        reward_scale=max(1, np.abs(rewards).max(), round(usual / (1 - GAMMA), 9)),
        max_steps=time_limit or max(10_000, 20 * (states or 0)),
        repeats=repeated == steps[:_REPEATED_STEPS],
    )


def _trial(env: Any, observations: Observations, least: int, most: int) -> list[_Step]:
    """Random steps, the same ones on every call. No agent sees them."""
    space, steps, any_terminated = env.action_space, [], False
    actions = iter((space.start + np.random.default_rng(0).random(most) * space.n) // 1)
    for episode in range(most):
        env.reset(seed=episode)
        for _ in range(_TRIAL_EPISODE):
            observation, reward, terminated, truncated, _ = env.step(int(next(actions)))
            if observations.states:
                observations.state(observation)  # refuses one that is outside the space
            steps.append(_Step(observations.point(observation), finite(reward), bool(terminated)))
            any_terminated |= bool(terminated)
            if len(steps) >= (least if any_terminated else most):
                return steps
            if terminated or truncated:
                break
    return steps


def _bounds(observations: Observations, seen: Any) -> list[tuple[float, float]]:
    """Where the space gives no bound: the range seen, and half as much again on that side."""
    spare = np.maximum(np.ptp(seen, axis=0), 1e-6) / 2
    low = np.where(observations.low > -_UNBOUNDED, observations.low, seen.min(axis=0) - spare)
    high = np.where(observations.high < _UNBOUNDED, observations.high, seen.max(axis=0) + spare)
    return list(zip(low.tolist(), high.tolist(), strict=True))
