"""Environments that plug-in files register or describe, and how they reach worker processes."""

import pickle
import runpy
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import cloudpickle

from askac_core.errors import InputError

_MODULE = "askac_plugin"

StateKey: TypeAlias = Callable[[Any], Hashable]  # from an observation to what makes it a state
Positions: TypeAlias = Mapping[Any, Iterable[float]] | Callable[[Any], Iterable[float]]
# A text such as "reward>0", or a test of an episode's last observation, reward and info.
SuccessRule: TypeAlias = str | Callable[[Any, float, dict[str, Any]], object]


class Description(NamedTuple):
    """What the user says of an environment."""

    state_key: StateKey | None = None
    positions: Positions | None = None  # from a key to (x, y)
    success: SuccessRule | None = None
    max_states: int | None = None


DESCRIPTIONS: dict[str, Description] = {}  # by id; also of those that a plug-in only registered


def describe_env(
    env_id: str,
    *,
    state_key: StateKey | None = None,
    positions: Positions | None = None,
    success: SuccessRule | None = None,
    max_states: int | None = None,
) -> None:
    """Give `gym:ID` these options of `load_world` wherever it is used, the browser included.

    Call it in a `--plugin` file, for an id that is registered with Gymnasium.

    >>> import gymnasium
    >>> from askac_core import load_world
    >>> gymnasium.register("Lake-v0", entry_point="gymnasium.envs.toy_text:FrozenLakeEnv")
    >>> describe_env("Lake-v0", state_key=lambda cell: divmod(cell, 4), success="state=(3,3)")
    >>> load_world("gym:Lake-v0").notes
    ('Success is judged by your rule: state=(3,3).',)
    """
    import gymnasium  # slow to import

    try:
        versioned = gymnasium.spec(env_id.removeprefix("gym:")).id
    except gymnasium.error.Error as error:
        raise InputError(f"Register {env_id!r} before describing it: {error}") from None
    DESCRIPTIONS[versioned] = Description(state_key, positions, success, max_states)


def run_plugin(path: str) -> bool:
    """Run a plug-in file, and return whether it registered or described an environment."""
    from gymnasium import registry

    specs, descriptions = dict(registry), dict(DESCRIPTIONS)
    defined = runpy.run_path(path, run_name=_MODULE)
    for env_id, spec in registry.items():
        if spec is not specs.get(env_id):
            DESCRIPTIONS[env_id] = Description(*DESCRIPTIONS.get(env_id, ()))
            module, _, name = str(spec.entry_point).partition(":")
            if module == _MODULE:  # which is gone once the file has run
                spec.entry_point = defined.get(name)
    return any(now is not descriptions.get(env_id) for env_id, now in DESCRIPTIONS.items())


def packed_environments() -> bytes:
    """Pack the plug-ins' environments for another process. This is code: never store it."""
    if not DESCRIPTIONS:
        return b""
    from gymnasium import registry

    try:
        return cloudpickle.dumps({env: (registry[env], each) for env, each in DESCRIPTIONS.items()})
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"A plug-in's environment cannot be sent to a worker: {error}") from error


def install_environments(packed: bytes) -> None:
    if packed:
        from gymnasium import registry

        for env_id, (spec, description) in pickle.loads(packed).items():
            registry[env_id], DESCRIPTIONS[env_id] = spec, description
