"""A Gymnasium wrapper whose further actions run skills."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from askac_core.errors import InputError
from askac_core.skills.option import Climbing, Option, Reaching


def with_skills(env: gymnasium.Env, skills: Iterable[Option]) -> gymnasium.Env:
    """An environment with n actions, and one more for each skill: n + i runs skill i to its end.

    A step returns the sum of the rewards on the way. `info["steps"]` counts the steps that it took,
    and `info["action_mask"]` says which actions and skills can be taken next.

    >>> import askac_core as askac
    >>> env = with_skills(askac.make_env("four-rooms"), [Option({26: 3, 27: 3})])
    >>> env.reset(seed=0)[1]["action_mask"].tolist()
    [1, 1, 1, 1, 1]
    >>> observation, reward, _, _, info = env.step(4)
    >>> observation, reward, info["steps"]
    (28, -2.0, 2)
    """
    return SkillWrapper(env, list(skills))


class SkillWrapper(gymnasium.Wrapper, gymnasium.utils.RecordConstructorArgs):
    def __init__(self, env: gymnasium.Env, skills: list[Option]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, skills=skills, _disable_deepcopy=True)
        super().__init__(env)
        if not isinstance(env.action_space, spaces.Discrete):
            raise InputError(f"Skills need discrete actions, not {env.action_space}.")
        self._first, self._actions = int(env.action_space.start), int(env.action_space.n)
        for skill in skills:
            _check(skill, self._actions)
        self.skills = skills
        self.action_space = spaces.Discrete(self._actions + len(skills), start=self._first)
        self._observation: Any = None
        self._allowed = np.ones(self._actions, np.int8)

    def reset(self, **arguments: Any) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(**arguments)
        self._see(observation, info)
        return observation, info | {"action_mask": self.action_masks()}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._observation is None:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        if action not in self.action_space:
            raise InputError(f"The action {action} is not in {self.action_space}.")
        total, steps = 0.0, 0
        for taken in self._actions_of(int(action) - self._first):
            observation, reward, terminated, truncated, info = self.env.step(self._first + taken)
            self._see(observation, info)
            total, steps = total + float(reward), steps + 1
            if terminated or truncated:
                break
        info = info | {"action_mask": self.action_masks(), "steps": steps}
        return observation, total, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """1 for each action and skill that can be taken now."""
        return np.array([*self._allowed, *map(self._can_start, self.skills)], np.int8)

    def _see(self, observation: Any, info: dict[str, Any]) -> None:
        self._observation = observation
        self._allowed = info.get("action_mask", np.ones(self._actions, np.int8))

    def _can_start(self, option: Option) -> bool:
        at = self._observation
        return option.can_start(at) and bool(self._allowed[option.action(at)])

    def _actions_of(self, choice: int) -> Iterable[int]:
        """The actions of a choice, each given once the one before it has been taken."""
        if choice < self._actions:
            yield choice
            return
        option = self.skills[choice - self._actions]
        if not self._can_start(option):
            raise InputError(
                f"{option.title} cannot start at {self._observation}. "
                'info["action_mask"] says what can.'
            )
        for skill in option.skills:
            if not self._can_start(skill):
                return
            for _ in range(skill.most_steps):
                if not self._allowed[action := skill.action(self._observation)]:
                    return
                yield action
                if skill.has_ended(self._observation):
                    break
            else:
                return


def _check(option: Any, actions: int) -> None:
    if not isinstance(option, Option):
        raise InputError(f"with_skills takes Options, not {option!r:.60}.")
    if isinstance(option, Reaching | Climbing):
        raise InputError(f"{option.title} has no policy until an agent has solved it.")
    if (highest := option.rows["action"].max(initial=0)) >= actions:
        raise InputError(f"{option.title} takes action {highest}, but there are {actions} actions.")
    for part in option.parts:
        _check(part, actions)
