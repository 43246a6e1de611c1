"""Worlds made from a Gymnasium id, from an environment, or from what a run stored of either."""

from numbers import Integral
from typing import Any

import gymnasium
from pydantic import ValidationError

from askac_core.errors import InputError
from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.fingerprint import is_installed
from askac_core.worlds.gym import success
from askac_core.worlds.gym.ids import joined_id, make_described, on_one_layout, split_id
from askac_core.worlds.gym.profile import Profile, profile_of
from askac_core.worlds.gym.world import GymContinuousWorld, GymDiscreteWorld, GymWorld, KeyedWorld
from askac_core.worlds.minigrid.layout import FixedLayout, position_on_plan
from askac_core.worlds.minigrid.listing import listing_of
from askac_core.worlds.minigrid.world import MiniGridWorld
from askac_core.worlds.plugged import DESCRIPTIONS, Description


def from_id(text: str, **options: Any) -> World:
    """Load an environment by its id.

    Options that are text or numbers join the id. Any other makes the world a Python object.
    """
    env_id, arguments = split_id(text)
    for name in [name for name in options if isinstance(options[name], str | Integral)]:
        if name in arguments:
            raise InputError(f"{name} is given twice: in the id, and beside it.")
        arguments[name] = options.pop(name)
    if "success" in arguments:
        arguments["success"] = success.tidied(arguments["success"])
    env, description = make_described(joined_id(env_id, arguments), options)
    env_id = env.spec.id if env.spec else env_id
    text = joined_id(env_id, arguments)
    source = WorldSource(kind="object" if options else "gym", name=f"gym:{text}", text=text)
    if listed := _listed(env, description, source, arguments.get("drop")):
        return listed
    is_ours = is_installed(type(env.unwrapped)) and env_id not in DESCRIPTIONS and not options
    return _profiled(env, description, source, by_content=not is_ours)


def from_env(env: gymnasium.Env, **options: Any) -> World:
    name = env.spec.id if env.spec else type(env.unwrapped).__name__
    source = WorldSource(kind="object", name=name)
    seed = options.pop("layout_seed", None)
    env, description = on_one_layout(env, Description(**options), seed)
    return _listed(env, description, source) or _profiled(env, description, source, by_content=True)


def from_source(source: WorldSource) -> World:
    """Load a stored environment, which is itself not made until the world is simulated."""
    if source.kind == "gym":
        split_id(source.text)  # refuses one that would import code
        if not source.options:
            return from_id(source.text)
    try:
        return _world(source, Profile(**source.options), None)
    except ValidationError as error:
        raise InputError(f"What was stored of {source.name} is damaged.") from error


def _listed(
    env: gymnasium.Env, description: Description, source: WorldSource, drop: Any = None
) -> World | None:
    """A MiniGrid layout as a table, where it can be one."""
    if drop not in (None, True, False):
        raise InputError(f"In the id, drop must be true or false, not {drop!r}.")
    is_usual = description[1:3] == (position_on_plan, "reward>0")
    if not (isinstance(env, FixedLayout) and is_usual):
        return None
    listing = listing_of(env, drop, source.text)
    return MiniGridWorld(listing, source.name) if listing else None


def _profiled(
    env: gymnasium.Env, description: Description, source: WorldSource, by_content: bool
) -> GymWorld:
    """The world in which an environment is stepped itself, after a trial of it."""
    if description.state_key is None and description.max_states is not None:
        raise InputError("max_states needs a state_key, such as lambda observation: observation.")
    if description.state_key is not None and not callable(description.state_key):
        raise InputError("state_key must be a function from an observation to a hashable value.")
    profile = profile_of(env, description, by_content)
    options = profile.model_dump(mode="json", exclude_defaults=True)
    return _world(source.model_copy(update={"options": options}), profile, (env, description))


def _world(source: WorldSource, profile: Profile, made: Any) -> GymWorld:
    if profile.keyed:
        return KeyedWorld(source, profile, made)
    return (GymDiscreteWorld if profile.states else GymContinuousWorld)(source, profile, made)
