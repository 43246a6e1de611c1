"""Stages, such as "has the key", and the sheets of the floor plan on which they are drawn."""

import math
from collections import Counter
from typing import Any, NamedTuple

# For each thing: a door's "open", "shut" or "locked"; else its (x, y), CARRIED or GONE.
Stage = tuple[Any, ...]
CARRIED, GONE = "carried", "gone"
DIRECTIONS = ("east", "south", "west", "north")
CELL = 2  # units across a cell, which holds a node for each direction
TITLE_ROOM = 3  # above and beside each sheet

_CORNERS = ((1, 0), (1, 1), (0, 1), (0, 0))  # of a cell, by direction
_MOST_SHEETS = 6


class Thing(NamedTuple):
    """A key, a door, a ball or a box."""

    kind: str
    colour: str
    home: tuple[int, int] | None  # a door's cell


class StageSheet(NamedTuple):
    """One copy of the floor plan, on which the states of a stage are drawn."""

    title: str
    x: float  # where the first node of cell (0, 0) is
    y: float
    stage: Stage  # the first of its stages, whose things are drawn


def node_position(x: int, y: int, direction: int) -> tuple[int, int]:
    right, down = _CORNERS[direction]
    return CELL * x + right, CELL * y + down


def described(things: list[Thing], first: Stage, stage: Stage, detail: int = 3) -> str:
    """Say how a stage differs from the first. With less detail, more stages read the same."""
    kinds = Counter(thing.kind for thing in things)
    held, changes = [], []
    for thing, before, now in zip(things, first, stage, strict=True):
        name = thing.kind if kinds[thing.kind] == 1 else f"{thing.colour} {thing.kind}"
        if now == CARRIED:
            held.append(f"has the {name}")
        elif now != before and detail > 1 and isinstance(now, str):
            changes.append(f"{name} {'shut again' if now == 'shut' else now}")
        elif now != before and detail > 2:
            changes.append(f"{name} at {now}")
    if detail == 1 and (count := stage.count("open")):
        changes.append(f"{count} door{'s' * (count > 1)} open")
    if detail == 0 and stage.count("locked") < first.count("locked"):
        changes.append("unlocked")
    return ", ".join(held + changes) or ("at the start" if detail > 0 else "empty-handed")


def sheets_of(
    things: list[Thing], stages: list[Stage], width: int, height: int
) -> dict[Stage, StageSheet]:
    """The sheet of each stage. Stages share sheets where there would be too many to read."""
    for detail in (2, 1, 0):
        titles = {stage: described(things, stages[0], stage, detail) for stage in stages}
        if len(set(titles.values())) <= _MOST_SHEETS:
            break
    across, down = CELL * width + TITLE_ROOM - 1, CELL * height + TITLE_ROOM
    count = len(set(titles.values()))
    columns = min(
        range(1, count + 1), key=lambda n: max(n * across / 1.4, math.ceil(count / n) * down)
    )
    sheets = {}
    for index, title in enumerate(dict.fromkeys(titles.values())):
        row, column = divmod(index, columns)
        first = next(stage for stage in stages if titles[stage] == title)
        sheets[title] = StageSheet(title, column * across, row * down, first)
    return {stage: sheets[title] for stage, title in titles.items()}
