"""The one list of worlds that every page offers: built in, kept by the user, or in a session."""

from askac_core.errors import InputError
from askac_core.web.context import folder, workbench
from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.catalog import BUILT_IN, is_built_in, is_name, load_world
from askac_core.worlds.hanoi import DISKS_BY_NAME
from askac_core.worlds.library import WorldLibrary, key_of


def library() -> WorldLibrary:
    return WorldLibrary(folder() / "worlds")


def world_choices() -> dict[str, str]:
    """The label of each world on offer, by its value. A label may be the user's own text."""
    kept = library().names()
    elsewhere: dict[str, tuple[str, str]] = {}  # of each name, the session that was used last
    for session in workbench().sessions():
        name = session.world
        if name and not (is_name(name) or name in kept.values() or session.problem):
            label = f"{name} (from {session.name})"
            elsewhere.setdefault(name, (f"session {session.id}", label))
    return {
        **{f"kept {key}": name for key, name in kept.items()},
        **{name: name for name in (*BUILT_IN, *DISKS_BY_NAME)},
        **dict(elsewhere.values()),
    }


def chosen_world(choice: str) -> World:
    """The world for a value of `world_choices`. It is never taken for a path."""
    match str(choice).split():
        case ["kept", key]:
            return library().load(key)
        case ["session", session]:
            return workbench().view(session).recipe.world
        case [name] if is_name(name):
            return load_world(name)
    raise InputError(f"There is no built-in world or kept one called {str(choice)[:80]!r}.")


def choice_of(source: WorldSource) -> str | None:
    """The value under which a built-in or kept world is listed."""
    if is_built_in(source):
        return source.name
    return f"kept {key}" if (key := key_of(source)) in library().names() else None
