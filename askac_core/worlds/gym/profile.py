"""What must be known of an environment before learning, found by a short random trial."""

from typing import Any

import numpy as np
from gymnasium import Env
from pydantic import BaseModel, ConfigDict, Field

from askac_core.errors import InputError, whole_number
from askac_core.worlds.cells import MAX_CELLS
from askac_core.worlds.fingerprint import fingerprint
from askac_core.worlds.gym import success
from askac_core.worlds.gym.numbering import MAX_STATES, Numbering
from askac_core.worlds.gym.spaces import MAX_ACTIONS, Observations, count_actions
from askac_core.worlds.gym.trial import TrialStep, layers, trial
from askac_core.worlds.plugged import Description

GAMMA = 0.99
TRIAL_STEPS, LONGEST_TRIAL = 2_000, 10_000  # it runs on until it has seen an episode terminate
_REPEATED_STEPS = 200
_RESETS = 20
_UNBOUNDED = 1e9  # environments often give the largest float32 for "no bound"
_NOT_CONTENT = {"env", "_cached_spec", "_np_random", "_np_random_seed"}


class Profile(BaseModel):
    """What a trial found of an environment. A run stores it, to be shown without that."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    actions: int = Field(ge=1, le=MAX_ACTIONS)
    states: int | None = Field(None, ge=1, le=MAX_CELLS)  # to make room for; None for a box
    bounds: list[tuple[float, float]] = Field(min_length=1, max_length=32)  # of each component
    usual_reward: float  # of a step that does not end the episode
    only_costs: bool  # so that ending an episode is a gain in itself
    reward_scale: float = Field(gt=0)
    max_steps: int = Field(ge=1)
    repeats: bool
    # Format 1 stored none of the rest. With these defaults its runs go as they did.
    success: str | None = None  # a rule, or a word of `success.py`; with None the guess is reported
    masked: bool = False
    keyed: bool = False
    placed: bool = False  # the user has given positions
    reachable: int | None = None  # known only where the environment lists its moves
    starts: list[int] = []  # of a discrete environment that seems to have few
    content: str = ""  # a digest of an environment that its id alone does not decide

    def guess_success(self, observation: Any, reward: float, info: dict[str, Any]) -> bool:
        """Whether a step that terminated its episode seems to have reached a goal."""
        if "is_success" in info:
            return bool(info["is_success"])
        return reward > self.usual_reward or (reward == self.usual_reward and self.only_costs)

    def notes(self) -> tuple[str, ...]:
        comparison = "at least" if self.only_costs else "more than"
        guess = f"terminates with a reward of {comparison} {self.usual_reward:g}"
        on_success = {
            None: f"An episode is a success if it {guess}, unless the environment reports "
            "is_success.",
            success.UNKNOWN: "Success is unknown: the environment does not report it. Say what it "
            f"is with success, as {success.FORMS}. Until then, agents take an episode that "
            f"{guess} to have found a goal.",
            success.STANDARD: "An episode is a success if it ends at the environment's own goal.",
            success.REPORTED: "An episode is a success if the environment reports is_success.",
            success.FUNCTION: "Your function decides whether an episode is a success.",
        }
        notes = [on_success.get(self.success, f"Success is judged by your rule: {self.success}.")]
        if self.masked and not self.states:
            notes.append("An action that action_mask forbids is not sent, and wastes a step.")
        if not self.repeats:
            notes.append("It does not repeat with the same seed, so a session cannot be rewound.")
        return tuple(notes)


def profile_of(env: Env, description: Description, by_content: bool) -> Profile:
    """Profile an environment. `by_content` adds a digest, so that it is never taken for another."""
    actions = count_actions(env.action_space)
    observations = None if description.state_key else Observations(env.observation_space)
    states = observations.states if observations else _state_limit(description.max_states)
    rule = description.success
    rule = success.FUNCTION if callable(rule) else rule and success.tidied(rule)

    def read(observation: Any) -> Any:
        if observations is None:
            return numbering.state(observation)
        if states:
            observations.state(observation)  # refuses one that is outside the space
        return observations.point(observation)

    numbering = Numbering(description, states or 0, {})
    steps = trial(env, read, TRIAL_STEPS, LONGEST_TRIAL)
    before = _attributes(env, description) if by_content else {}
    repeats = trial(env, read, _REPEATED_STEPS, _REPEATED_STEPS) == steps[:_REPEATED_STEPS]
    rewards = np.array([step.reward for step in steps])
    usual = float(np.median([step.reward for step in steps if not step.terminated] or 0))
    info_keys = set().union(*(step.info_keys for step in steps))
    time_limit = getattr(env, "time_limit", None) or (env.spec and env.spec.max_episode_steps)
    return Profile(
        actions=actions,
        states=states,
        bounds=_bounds(observations, steps) if observations else [(0, 0)],
        usual_reward=usual,
        only_costs=bool(usual < 0 or rewards.min() < 0 == rewards.max()),
        reward_scale=max(1, np.abs(rewards).max(), round(usual / (1 - GAMMA), 9)),
        max_steps=time_limit or max(10_000, 20 * (states or 0) * bool(observations)),
        repeats=repeats,
        success=rule or _evident_rule(env, info_keys),
        masked="action_mask" in info_keys,
        keyed=observations is None,
        placed=description.positions is not None,
        reachable=_reachable(env) if observations else None,
        content=_content(env, description, before, steps if repeats else []) if by_content else "",
        starts=_starts(env, observations or numbering) if states else [],
    )


def _state_limit(max_states: Any) -> int:
    limit = MAX_STATES if max_states is None else whole_number("max_states", max_states, 2)
    if limit > MAX_CELLS:
        raise InputError(f"max_states must be at most {MAX_CELLS:,}, not {limit:,}.")
    return limit


def _evident_rule(env: Any, info_keys: set[str]) -> str:
    if "is_success" in info_keys or env.unwrapped.metadata.get("reports_success"):
        return success.REPORTED
    return success.STANDARD if success.is_standard(env) else success.UNKNOWN


def _starts(env: Env, states: Observations | Numbering) -> list[int]:
    """The states at which episodes begin, if they are few. A run numbers a lone keyed one 0."""
    seen = {states.state(env.reset(seed=seed)[0]) for seed in range(_RESETS)}
    most = _RESETS / 5 if isinstance(states, Observations) else 1
    return sorted(seen) if len(seen) <= most else []


def _reachable(env: Any) -> int | None:
    """Count the states of one of Gymnasium's own tables."""
    inner = env.unwrapped
    is_table = success.is_standard(env) and hasattr(inner, "P")
    if not is_table or env.observation_space != inner.observation_space:
        return None
    going = np.flatnonzero(inner.initial_state_distrib).tolist()
    seen = set(going)
    for state in going:
        for outcomes in inner.P[state].values():
            for probability, to, _, terminal in outcomes:
                if probability and to not in seen:
                    seen.add(to)
                    going += [] if terminal else [to]
    return len(seen)


def _attributes(env: Env, description: Description) -> dict[tuple[int, str], str]:
    """A digest of each attribute of the environment and of its wrappers, and of their code."""
    found = {(-1, name): part for name, part in description._asdict().items()}
    for depth, layer in enumerate(layers(env)):
        own = {"class": type(layer), **vars(layer)}
        found |= {(depth, name): own[name] for name in own.keys() - _NOT_CONTENT}
    return {place: fingerprint(part) for place, part in found.items()}


def _content(
    env: Env, description: Description, before: dict[tuple[int, str], str], steps: list[TrialStep]
) -> str:
    """A digest of an environment, without what a trial changes, such as a counter."""
    unchanged = before.items() & _attributes(env, description).items()
    return fingerprint([unchanged, repr([step[:3] for step in steps])])


def _bounds(observations: Observations, steps: list[TrialStep]) -> list[tuple[float, float]]:
    """The bounds of the space; where it has none, the range seen and half as much again."""
    seen = np.array([step.seen for step in steps], float)
    spare = np.maximum(np.ptp(seen, axis=0), 1e-6) / 2
    low = np.where(observations.low > -_UNBOUNDED, observations.low, seen.min(axis=0) - spare)
    high = np.where(observations.high < _UNBOUNDED, observations.high, seen.max(axis=0) + spare)
    return list(zip(low.tolist(), high.tolist(), strict=True))
