"""Whether an episode that has terminated reached its goal. Gymnasium itself does not say."""

import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from askac_core.errors import InputError
from askac_core.worlds.text import NUMBER

Test = Callable[[Any, float, dict[str, Any]], Any]  # of the last observation, reward and info

# What a profile stores in place of a rule.
UNKNOWN, FUNCTION, STANDARD = "unknown", "function", "standard"
REPORTED = "info.is_success"
FORMS = "terminated, reward>0, state=15 or info.KEY"

_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_RULE = re.compile(
    rf"terminated|reward(?P<sign>{'|'.join(_COMPARISONS)})(?P<bound>{NUMBER.pattern})"
    rf"|state==?[(\[]?(?P<state>{NUMBER.pattern}(,{NUMBER.pattern})*)[)\]]?|info\.(?P<key>\w+)",
    re.IGNORECASE,
)
# These read the environment itself, so that they hold under any rewards and wrappers.
_STANDARD: dict[str, Callable[[Any, float], Any]] = {
    "FrozenLakeEnv": lambda env, _: env.desc.flat[env.s] == b"G",
    "CliffWalkingEnv": lambda env, _: env.s == env.nS - 1,
    "TaxiEnv": lambda env, _: operator.eq(*list(env.decode(env.s))[2:]),
    "MountainCarEnv": lambda env, _: env.state[0] >= env.goal_position,
    "AcrobotEnv": lambda env, _: env._terminal(),
    "BlackjackEnv": lambda _, reward: reward > 0,
}


def is_standard(env: Any) -> bool:
    kind = type(env.unwrapped)
    return kind.__module__.startswith("gymnasium.") and kind.__name__ in _STANDARD


def standard_test(env: Any) -> Test:
    inner, test = env.unwrapped, _STANDARD[type(env.unwrapped).__name__]
    return lambda observation, reward, info: test(inner, reward)


def tidied(rule: Any) -> str:
    """Check a rule, and spell it as it is stored. Several may be joined by "or"."""
    parts = ["".join(part.split()) for part in re.split(r"(?i)\sor\s", str(rule)[:1000])]
    if not all(map(_RULE.fullmatch, parts)):
        raise InputError(f"success must have one of the forms {FORMS}, not {str(rule)[:80]!r}.")
    return " or ".join(parts)


def rule_test(rule: str, components: Callable[[Any], Any]) -> Test:
    """Turn a rule into a test. `components` gives the numbers of an observation."""
    matches: list[Any] = [_RULE.fullmatch(part) for part in tidied(rule).split(" or ")]

    def holds(match: re.Match[str], observation: Any, reward: float, info: dict[str, Any]) -> Any:
        if match["sign"]:
            return _COMPARISONS[match["sign"]](reward, float(match["bound"]))
        if match["state"]:
            wanted = [float(number) for number in match["state"].split(",")]
            return np.ravel(components(observation)).tolist() == wanted
        return info.get(match["key"]) if match["key"] else True

    return lambda *last_step: any(holds(match, *last_step) for match in matches)
