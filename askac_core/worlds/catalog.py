"""From whatever names a world to the world itself."""

import os
import re
from collections.abc import Callable, Hashable, Mapping
from copy import copy
from difflib import get_close_matches
from functools import cache, lru_cache, partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

from askac_core.errors import InputError, one_of
from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.cells import parse_native
from askac_core.worlds.edit import edited_name
from askac_core.worlds.forms import form_of, head_of, listing_in
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.hanoi import DISKS_BY_NAME, HanoiWorld
from askac_core.worlds.imported import is_a
from askac_core.worlds.listed import graphs, logs
from askac_core.worlds.listed.listing import Listing
from askac_core.worlds.listed.world import ListedWorld
from askac_core.worlds.maps import Reading, reading_of
from askac_core.worlds.minigrid.world import MiniGridWorld
from askac_core.worlds.pinball.reader import read_table, table_from
from askac_core.worlds.plugged import Positions, StateKey, SuccessRule
from askac_core.worlds.table import TableWorld
from askac_core.worlds.taxi import TaxiWorld
from askac_core.worlds.text import content_of, lines_of

if TYPE_CHECKING:
    import gymnasium
    import networkx
    import pandas

BUILT_IN = {
    "two-rooms": "Two rooms joined by one door",
    "four-rooms": "Four rooms in a ring, from one corner to the opposite one",
    "six-rooms": "Six rooms: the paper's largest map",
    "six-rooms-wide": "Six rooms with doors three cells wide, which a low ρ merges",
    "collision-rooms": "Four small rooms where touching a wall ends the episode",
    "collision-obstacles": "The collision rooms, strewn with obstacles",
    "collision-open": "One open room where touching a wall ends the episode",
    "taxi": "Fetch a passenger and deliver them, in 500 states",
    "pinball-easy": "Pinball: an open table with a few bumpers",
    "pinball-maze": "Pinball: winding passages past bumpers and blind alleys",
}
_ENVIRONMENT_OPTIONS = ("state_key", "positions", "success", "max_states", "layout_seed")
WORLD_OPTIONS = (*_ENVIRONMENT_OPTIONS, "directed", "start", "goal")
_FOLDER = Path(__file__).parent / "built_in"

WorldLike: TypeAlias = (
    "str | bytes | PathLike[str] | World | WorldSource | Reading"
    " | gymnasium.Env[Any, Any] | networkx.Graph | pandas.DataFrame"
)


class WorldOptions(TypedDict, total=False):
    """The options of a world. Each applies to some kinds of world, and the others refuse it."""

    start: Hashable  # a state by its name, or (row, column) on a map
    goal: Hashable
    directed: bool | str | None  # whether the edges of a graph go one way
    positions: Positions | None
    state_key: StateKey | None
    max_states: int | None
    success: SuccessRule | None
    layout_seed: int | None  # of MiniGrid


def load_world(spec: WorldLike, **options: Unpack[WorldOptions]) -> World:
    """Load a world from a built-in name, a path, `gym:ID`, an environment, a graph or a log.

    `spec` may also be a file's bytes or text (of several lines), what `read_map` returns, or a
    world. A string may be a path, so what comes from a browser goes to `read_world` instead.
    `WorldOptions` lists the options, and one that is None is left out.

    >>> load_world("four-rooms").optimal_steps
    42.0
    >>> load_world("S..#\\n#..G", goal=(0, 2)).optimal_steps
    2.0
    >>> load_world("gym:FrozenLake-v1?map_name=8x8").states
    64
    """
    given = {name: value for name, value in options.items() if value is not None}
    return _renamed_if_edited(_load(spec, given))


def world_and_rest(spec: WorldLike, choices: Mapping[str, Any]) -> tuple[World, dict[str, Any]]:
    """Load a world with those of the choices that are its options, and return the others."""
    rest = dict(choices)
    options = {name: rest.pop(name) for name in WORLD_OPTIONS if name in rest}
    return load_world(spec, **options), rest


def read_world(content: str | bytes, name: str | None = None, **options: Any) -> World:
    """Read the world in the content of a file: a map, a Pinball table, a graph or a log."""
    form = form_of(content)
    if form == "map":
        world = _with_ends(reading_of(lines_of(content)).world(name or "map"), options)
    elif form == "Pinball":
        world = _with_ends(read_table(content, name or "table"), options)
    else:
        world = _listed(partial(listing_in, content, form), form, name, options)
    return _renamed_if_edited(world)


def is_name(text: str) -> bool:
    """Whether this is the name of a built-in world."""
    return text in BUILT_IN or text in DISKS_BY_NAME


def is_built_in(source: WorldSource) -> bool:
    return is_name(source.name) and _built_in(source.name).source == source


def _load(spec: Any, options: dict[str, Any]) -> World:
    match spec:
        case World():
            return _with_ends(spec, options)
        case Reading():
            return _with_ends(spec.world(), options)
        case WorldSource():
            return _with_ends(_from_source(spec), options)
        case bytes():
            return read_world(spec, **options)
        case str() if "\n" in spec:
            return read_world(spec, **options)
        case str() if is_name(spec):
            return _with_ends(_built_in(spec), options)
        case str() if spec.startswith("gym:"):
            _allow(options, _ENVIRONMENT_OPTIONS, "a Gymnasium environment")
            return _gym().from_id(spec.removeprefix("gym:"), **options)
        case str() | PathLike():
            return _from_file(Path(spec), options)
        case _ if is_a(spec, "gymnasium", "Env"):
            _allow(options, _ENVIRONMENT_OPTIONS, "a Gymnasium environment")
            return _gym().from_env(spec, **options)
        case _ if is_a(spec, "networkx", "Graph"):
            return _listed(partial(graphs.from_networkx, spec), "graph", str(spec.name), options)
        case _ if is_a(spec, "pandas", "DataFrame"):
            return _listed(partial(logs.from_frame, spec), "log", None, options)
    hint = " For an environment of the old Gym, subclass gymnasium.Env." * hasattr(spec, "step")
    raise InputError(
        "A world is a built-in name, a path, gym:ID, a gymnasium.Env, a networkx graph or a "
        f"DataFrame of transitions, not {type(spec).__name__}.{hint}"
    )


def _listed(
    read: Callable[..., Listing], form: str, name: str | None, options: dict[str, Any]
) -> World:
    own: dict[str, Any] = {key: options[key] for key in ("positions", "directed") if key in options}
    if "directed" in own:
        if form == "log":
            raise InputError("directed does not apply to a log.")
        word = one_of("directed", str(own["directed"]).lower(), ("true", "false"))
        own["directed"] = word == "true"
    world = ListedWorld(read(**own), name or ("log" if form == "log" else "graph"))
    if not (ends := {key: options[key] for key in options.keys() - own.keys()}):
        world.refuse_unreachable_goal()
    return _with_ends(world, ends)


def _allow(options: Mapping[str, Any], allowed: tuple[str, ...], world: str) -> None:
    for name in options.keys() - set(allowed):
        raise InputError(f"{name} does not apply to {world}.")


def _with_ends(world: Any, options: Mapping[str, Any]) -> World:
    """Set another start or goal, if the options give one, and refuse any other option."""
    _allow(options, ("start", "goal") if isinstance(world, TableWorld) else (), world.name)
    if not options:
        return world
    ends = []
    for name, own in (("start", world.starts), ("goal", world.goals)):
        if name not in options and len(own) != 1:
            raise InputError(f"{world.name} has {len(own)} {name}s, so give both start and goal.")
        ends.append(world.state_of(options[name]) if name in options else own[0])
    is_own = ends == [*world.starts, *world.goals]
    return world if is_own and is_name(world.name) else world.with_ends(*ends)


def _renamed_if_edited(world: World) -> World:
    """Rename a world that has the name of a built-in one, but other content."""
    source, name = world.source, world.name.strip().lower()
    if not is_name(name) or world is _built_in(name):
        return world
    own, options = _built_in(name).source, _without(source, "task").options
    if (source.kind, source.text, options) == (own.kind, own.text, own.options):
        return world
    renamed = copy(world)
    renamed.source = source.model_copy(update={"name": edited_name(source.name)})
    return renamed


def _without(source: WorldSource, option: str) -> WorldSource:
    options = {name: value for name, value in source.options.items() if name != option}
    return source.model_copy(update={"options": options})


def _from_file(path: Path, options: dict[str, Any]) -> World:
    if not path.suffix and len(path.parts) <= 1 and not os.path.isfile(path):  # noqa: PTH113
        is_id = re.search(r"-v\d+(\?|$)", path.name)
        close = [f"gym:{path}"] if is_id else get_close_matches(path.name.lower(), BUILT_IN, 1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(
            f"There is no world or file called {path.name[:80]!r}.{hint} The built-in worlds are "
            f"{', '.join(BUILT_IN)} and hanoi-2 to hanoi-10; a Gymnasium id is given as gym:ID."
        )
    is_file = os.path.isfile(path := path.expanduser())  # noqa: PTH113  (a pipe is read once)
    content = head_of(path) if is_file else content_of(path)
    try:
        if is_file and form_of(content) == "log":
            return _listed(partial(listing_in, path, "log"), "log", path.stem, options)
        content = content_of(path) if is_file else content
        return read_world(content, path.stem, **options)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _from_source(source: WorldSource) -> World:
    match source.options:
        case {"task": [start, goal]}:
            return _from_source(_without(source, "task")).with_task(start, goal)
        case {"ends": [start, goal]}:
            if isinstance(world := _from_source(_without(source, "ends")), TableWorld):
                return world.with_ends(start, goal)
    match source.kind:
        case "grid":
            cells, rewards = parse_native(source.text)
            return GridWorld(cells, source.name, rewards, bool(source.options.get("collisions")))
        case "taxi":
            return _built_in("taxi")
        case "hanoi":
            return _built_in(one_of("The stored puzzle", source.text, DISKS_BY_NAME))
        case "table":
            return _stored_listing(source.text, source.name)
        case "pinball":
            return table_from(lines_of(source.text), source.name, stored=True)
    return _gym().from_source(source)


@lru_cache(maxsize=2)  # each task and each checkpoint of a run has the same one
def _stored_listing(text: str, name: str) -> World:
    try:
        listing = Listing.from_text(text)
        return (MiniGridWorld if listing.minigrid else ListedWorld)(listing, name, text)
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise InputError(f"What was stored of {name} is damaged.") from error


@cache
def _built_in(name: str) -> World:
    if name == "taxi":
        return TaxiWorld()
    if name in DISKS_BY_NAME:
        return HanoiWorld(name)
    if name.startswith("pinball"):
        return read_table((_FOLDER / f"{name}.cfg").read_bytes(), name)
    cells, _ = parse_native((_FOLDER / f"{name}.txt").read_text())
    return GridWorld(cells, name, collisions=name.startswith("collision"))


def _gym() -> ModuleType:
    """Import Gymnasium's worlds late, since that is slow and most runs do without them."""
    return import_module("askac_core.worlds.gym.loading")
