"""Gymnasium ids with arguments, such as `Taxi-v4?is_rainy=true`, and what plug-ins say of them."""

import inspect
import re
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import gymnasium

from askac_core.errors import InputError
from askac_core.worlds.gym.spaces import Observations
from askac_core.worlds.gym.trial import layers
from askac_core.worlds.imported import is_a
from askac_core.worlds.minigrid.layout import FixedLayout, position_on_plan, whole_state
from askac_core.worlds.plugged import DESCRIPTIONS, Description
from askac_core.worlds.text import NUMBER

_WORD = re.compile(r"\w[\w-]{0,79}", re.ASCII)
_RESERVED = ("id", "render_mode", "disable_env_checker")  # `gymnasium.make` acts on these itself
_OUR_OWN = ("success", "max_states")
_OF_A_LAYOUT = ("layout_seed", "drop")
_HARMLESS = ("OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics")


def split_id(text: str) -> tuple[str, dict[str, Any]]:
    """Split an id from its arguments. Nothing in either can name code or a file."""
    env_id, _, query = (part.strip() for part in text.partition("?"))
    if ":" in env_id:
        raise InputError(
            "A Gymnasium id of the form module:Env is not accepted, because it would import code. "
            "Register the environment in a --plugin file, or pass it to `askac.run`."
        )
    arguments: dict[str, Any] = {}
    for argument in filter(str.strip, query.split("&")):
        name, _, value = (part.strip() for part in argument.partition("="))
        if not name.isidentifier() or name in _RESERVED:
            raise InputError(f"{name[:80]!r} cannot be an argument in an id.")
        if name in arguments:
            raise InputError(f"The id gives {name} twice.")
        arguments[name] = value if name == "success" else _value(name, value)
    return env_id, arguments


def joined_id(env_id: str, arguments: Mapping[str, Any]) -> str:
    """The inverse of `split_id`, with one spelling for each environment."""
    words = {n: str(v).lower() if isinstance(v, bool) else v for n, v in sorted(arguments.items())}
    return env_id + "?" * bool(words) + "&".join(f"{name}={word}" for name, word in words.items())


def _value(name: str, text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if NUMBER.fullmatch(text) and abs(float(text)) < 1e15:
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    if not _WORD.fullmatch(text):
        raise InputError(
            f"In an id, {name} must be a number, true, false or a plain word, not {text[:80]!r}."
        )
    return text


def make_described(
    text: str, given: Mapping[str, Any] | None = None, **settings: Any
) -> tuple[gymnasium.Env, Description]:
    """Make the environment of an id, with what plug-ins, the id and `given` say of it."""
    env_id, arguments = split_id(text)
    options = {name: arguments.pop(name) for name in _OUR_OWN if name in arguments}
    is_minigrid = env_id.lower().startswith(("minigrid", "babyai"))
    layout = {
        name: arguments.pop(name) for name in _OF_A_LAYOUT if is_minigrid and name in arguments
    }
    if is_minigrid:
        _register_minigrid()
    env = make(env_id, arguments, **settings)
    description = DESCRIPTIONS.get(env.spec.id if env.spec else env_id, Description())
    description = description._replace(**options | dict(given or {}))
    return on_one_layout(env, description, layout.get("layout_seed"))


def on_one_layout(env: Any, description: Description, seed: Any) -> tuple[Any, Description]:
    """Give a MiniGrid environment one layout and a key, unless the user has given a key."""
    is_minigrid = is_a(env.unwrapped, "minigrid.minigrid_env", "MiniGridEnv")
    space = env.observation_space
    image = space.get("image") if isinstance(space, gymnasium.spaces.Dict) else space
    only_sees = all(
        isinstance(layer, gymnasium.ObservationWrapper) or type(layer).__name__ in _HARMLESS
        for layer in layers(env)[1:]
    )
    is_image = len(getattr(image, "shape", None) or ()) == 3
    if not (is_minigrid and only_sees and is_image) or description.state_key:
        if seed is not None:
            raise InputError("layout_seed applies only to MiniGrid with its own observations.")
        return env, _keyed_if_placed(space, description)
    return FixedLayout(env, seed or 0), description._replace(
        state_key=whole_state,
        positions=description.positions or position_on_plan,
        success=description.success or "reward>0",
    )


def _keyed_if_placed(space: Any, description: Description) -> Description:
    """Add the observation itself as the key, where there are positions but no key to look up."""
    if description.state_key or description.positions is None:
        return description
    return description._replace(state_key=Observations(space).key)


def make(env_id: str, arguments: Mapping[str, Any], **settings: Any) -> gymnasium.Env:
    try:
        env = gymnasium.make(env_id, disable_env_checker=True, **arguments, **settings)
    except Exception as error:  # an environment may raise anything over a bad argument
        cause = f"it knows no {error}" if isinstance(error, KeyError) else str(error)[:400]
        raise InputError(f"Gymnasium cannot make {env_id[:80]!r}: {cause}") from error
    _check_types(type(env.unwrapped), arguments)
    return env


def _register_minigrid() -> None:
    try:
        import_module("minigrid")
    except ImportError:
        raise InputError(
            "MiniGrid is not installed. Add it with: pip install 'askac-workbench[minigrid]'"
        ) from None


def _check_types(kind: type, arguments: Mapping[str, Any]) -> None:
    """Refuse an argument of the wrong type, since `is_rainy=no` would make it rain."""
    parameters = inspect.signature(kind.__init__).parameters  # type: ignore[misc]
    for name in arguments.keys() & parameters.keys():
        value, default = arguments[name], parameters[name].default
        if isinstance(default, bool) and value not in (True, False):
            raise InputError(f"In the id, {name} must be true or false, not {value!r}.")
        if type(default) in (int, float) and isinstance(value, str | bool):
            raise InputError(f"In the id, {name} must be a number, not {value!r}.")
