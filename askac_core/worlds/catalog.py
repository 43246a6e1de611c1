"""From whatever names a world to the world itself."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from askac_core.errors import InputError
from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.cells import SYMBOLS
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.pinball import read_table
from askac_core.worlds.taxi import TaxiWorld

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
    """The world that a built-in name, a path, a WorldSource or a World stands for."""
    if isinstance(spec, World):
        return spec
    if isinstance(spec, WorldSource) and spec.kind == "pinball":
        return read_table(spec.text, spec.name)
    if isinstance(spec, WorldSource):
        return TaxiWorld() if spec.kind == "taxi" else _grid(spec.text, spec.name, **spec.options)
    if spec in BUILT_IN:
        return _built_in(spec)
    if Path(spec).suffix == ".cfg":
        return read_table(Path(spec).read_bytes(), Path(spec).stem)
    if Path(spec).is_file():
        return _grid(Path(spec).read_text(), Path(spec).stem)
    raise InputError(f"There is no world or file {spec!r}. Built in: {', '.join(BUILT_IN)}.")


@cache
def _built_in(name: str) -> World:
    if name == "taxi":
        return TaxiWorld()
    if name.startswith("pinball"):
        return read_table((_FOLDER / f"{name}.cfg").read_bytes(), name)
    return _grid((_FOLDER / f"{name}.txt").read_text(), name, name.startswith("collision"))


def _grid(text: str, name: str, collisions: bool = False) -> GridWorld:
    cells = np.array([[SYMBOLS.index(symbol) for symbol in row] for row in text.split()])
    return GridWorld(cells, name, collisions=collisions)
