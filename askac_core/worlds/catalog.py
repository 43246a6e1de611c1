"""From whatever names a world to the world itself."""

import os
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from askac_core.errors import InputError
from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.cells import parse_native
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.maps import Reading, reading_of
from askac_core.worlds.pinball.reader import is_table, read_table, table_from
from askac_core.worlds.taxi import TaxiWorld
from askac_core.worlds.text import content_of, lines_of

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
_FOLDER = Path(__file__).parent / "built_in"


def load_world(spec: Any) -> World:
    """The world that a built-in name, a path, `gym:ID` or a Gymnasium environment stands for.

    It may also be the bytes or the text (of several lines) of a map or a table, a WorldSource, or
    a World. Since a string may be a path, what comes from a browser goes to `read_world` instead.
    """
    match spec:
        case World():
            return spec
        case Reading():
            return spec.world()
        case WorldSource():
            return _from_source(spec)
        case bytes():
            return read_world(spec)
        case str() if "\n" in spec:
            return read_world(spec)
        case str() if spec in BUILT_IN:
            return _built_in(spec)
        case str() if spec.startswith("gym:"):
            return _foreign().from_id(spec.removeprefix("gym:").strip())
        case str() | PathLike():
            return _from_file(Path(spec))
    return _foreign().from_env(spec)


def read_world(content: str | bytes, name: str | None = None) -> World:
    """The world in the content of a file, which may be a map or a Pinball table."""
    lines = lines_of(content)
    if is_table(lines):
        return table_from(lines, name or "table")
    return reading_of(lines).world(name or "map")


def is_built_in(source: WorldSource) -> bool:
    return source.name in BUILT_IN and _built_in(source.name).source == source


def _from_file(path: Path) -> World:
    if not path.suffix and len(path.parts) <= 1 and not os.path.isfile(path):  # noqa: PTH113
        close = get_close_matches(path.name.lower(), BUILT_IN, 1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(
            f"There is no world or file called {path.name[:80]!r}.{hint} "
            f"The built-in worlds are {', '.join(BUILT_IN)}; a Gymnasium id is given as gym:ID."
        )
    content = content_of(path)
    try:
        return read_world(content, path.stem)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _from_source(source: WorldSource) -> World:
    match source.kind:
        case "grid":
            cells, rewards = parse_native(source.text)
            return GridWorld(cells, source.name, rewards, bool(source.options.get("collisions")))
        case "taxi":
            return _built_in("taxi")
        case "pinball":
            return read_table(source.text, source.name)
    return _foreign().from_source(source)


@cache
def _built_in(name: str) -> World:
    if name == "taxi":
        return TaxiWorld()
    if name.startswith("pinball"):
        return read_table((_FOLDER / f"{name}.cfg").read_bytes(), name)
    cells, _ = parse_native((_FOLDER / f"{name}.txt").read_text())
    return GridWorld(cells, name, collisions=name.startswith("collision"))


def _foreign() -> ModuleType:
    """Gymnasium is slow to import, and most runs do without it."""
    return import_module("askac_core.worlds.foreign")
