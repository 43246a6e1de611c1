"""A short random walk in an environment, the same on every call. No agent sees it."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from askac_core.errors import InputError
from askac_core.worlds.gym.spaces import allowed_actions, finite

_LONGEST_EPISODE = 1_000
_OLD_INTERFACE = (
    "The environment has the interface of the old Gym: {}. Make `reset(seed=…)` return "
    "(observation, info), and `step` (observation, reward, terminated, truncated, info)."
)


class TrialStep(NamedTuple):
    """What one step of a trial returned."""

    seen: Any  # what `read` made of the observation
    reward: float
    terminated: bool
    info_keys: frozenset[str]  # of those that we use


def trial(env: Any, read: Callable[[Any], Any], least: int, most: int) -> list[TrialStep]:
    """Take `least` steps, or up to `most` until an episode has terminated."""
    steps, any_terminated = [], False
    try:
        for step in _walk(env, read, iter(np.random.default_rng(0).random(most).tolist())):
            steps.append(step)
            any_terminated |= step.terminated
            if len(steps) >= (least if any_terminated else most):
                break
    except (TypeError, ValueError, AttributeError, AssertionError):
        _refuse_old_interface(env)
        raise
    return steps


def _walk(env: Any, read: Callable[[Any], Any], draws: Iterator[float]) -> Iterator[TrialStep]:
    first, count = int(env.action_space.start), int(env.action_space.n)
    for episode in range(2**31):
        observation, info = env.reset(seed=episode)
        read(observation)
        choices = _choices(info, count)
        if not choices:
            raise InputError('info["action_mask"] allows no action at the start of an episode.')
        for _ in range(_LONGEST_EPISODE):
            action = first + choices[int(next(draws) * len(choices))]
            observation, reward, terminated, truncated, info = env.step(action)
            keys = frozenset(info.keys() & {"action_mask", "is_success"})
            yield TrialStep(read(observation), finite(reward), bool(terminated), keys)
            if terminated or truncated or not (choices := _choices(info, count)):
                break


def _choices(info: dict[str, Any], count: int) -> range | list[int]:
    if (mask := info.get("action_mask")) is None:
        return range(count)
    return allowed_actions(mask, count).nonzero()[0].tolist()


def layers(env: Any) -> list[Any]:
    """The bare environment, then each wrapper around it."""
    return [env] if env is env.unwrapped else [*layers(env.env), env]


def _refuse_old_interface(env: Any) -> None:
    for layer in layers(env):
        if not {"seed", "kwargs"} & inspect.signature(layer.reset).parameters.keys():
            raise InputError(_OLD_INTERFACE.format("its `reset` takes no seed")) from None
        match layer.reset(seed=0):
            case (_, dict() as info):
                choices = _choices(info, int(env.action_space.n))
            case _:
                raise InputError(_OLD_INTERFACE.format("its `reset` returns no info")) from None
        if choices and layer.action_space == env.action_space:
            count = len(layer.step(int(env.action_space.start) + choices[0]))
            if count != 5:
                cause = f"its `step` returns {count} values, not five"
                raise InputError(_OLD_INTERFACE.format(cause)) from None
