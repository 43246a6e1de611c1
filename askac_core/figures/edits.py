"""What an edit did to a map: in words, as marks on it, and to the graph that is drawn."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.backdrop import Shape, frame
from askac_core.figures.words import counted
from askac_core.record.events import Event, WorldChanged
from askac_core.record.snapshot import Snapshot
from askac_core.worlds.base import World
from askac_core.worlds.cells import (
    FLOOR,
    GOAL,
    KINDS,
    START,
    WALL,
    Cells,
    find_doorways,
    parse_native,
)
from askac_core.worlds.grid import GridWorld

_MOST_NAMED, _MOST_MARKED = 3, 200  # cells


def map_before(edit: WorldChanged, events: Iterable[Event], first: World) -> str:
    """The text of the map that an edit changed, in a run that began in the world `first`."""
    text = first.source.text
    for event in events:
        if event is edit:
            break
        if isinstance(event, WorldChanged):
            text = event.source["text"]
    return text


@lru_cache(maxsize=64)
def describe_edit(before: str, after: str) -> str:
    """Word how the texts of two maps differ, such as that the door at (6, 11) was closed."""
    old, new = parse_native(before)[0], parse_native(after)[0]
    changed, sentences = _changed(old, new), []
    for kind in () if changed.any() else (START, GOAL):
        was, now = old == kind, new == kind
        if (was != now).any():
            sentences.append(f"The {KINDS[kind]} moved from {_cells(was)} to {_cells(now)}.")
    if changed.sum() == 1:
        (state,), place = np.flatnonzero(changed), _cells(changed)
        if new.flat[state] == WALL:
            is_door = state in find_doorways(old)
            sentences.append(
                f"The door at {place} was closed." if is_door else f"A wall was built at {place}."
            )
        elif old.flat[state] == WALL:
            is_door = state in find_doorways(new)
            sentences.append(f"The {'door' if is_door else 'wall'} at {place} was opened.")
        else:
            sentences.append(f"The cell {place} became {KINDS[new.flat[state]]}.")
    elif changed.any():
        sentences.append(f"The map changed at {_cells(changed)}.")
    return " ".join(sentences) or "The map's rewards changed."


def _changed(old: Cells, new: Cells) -> NDArray[np.bool_]:
    """Which cells differ, apart from starts and goals: those move with every task."""
    old, new = (np.where(np.isin(cells, (START, GOAL)), FLOOR, cells) for cells in (old, new))
    return old != new


def _cells(marked: NDArray[np.bool_]) -> str:
    cells = np.argwhere(marked).tolist()
    if len(cells) > _MOST_NAMED:
        return counted(len(cells), "cell")
    return " and ".join(str(tuple(cell)) for cell in cells)


def edit_marks(first: World, world: World) -> list[Shape]:
    """A frame around each cell that is not as it was when the run began."""
    if world is first or not (isinstance(first, GridWorld) and isinstance(world, GridWorld)):
        return []
    cells = np.argwhere(_changed(first.cells, world.cells))[:_MOST_MARKED]
    return [frame("target", cell[::-1], 0.44) for cell in cells]


def without_walls(snapshot: Snapshot, world: World) -> Snapshot:
    """The graph without the cells that were walled up, which the agent may still believe in."""
    if not isinstance(world, GridWorld):
        return snapshot
    walled, edges = world.cells.ravel() == WALL, snapshot.edges
    gone = walled[snapshot.nodes["state"]]
    if not gone.any():
        return snapshot
    cut = walled[edges["u"]] | walled[edges["v"]]
    return replace(snapshot, nodes=snapshot.nodes[~gone], edges=edges[~cut])
