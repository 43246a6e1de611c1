"""Where a map starts and ends: the user's choice, the file's, or failing both, ours."""

import numpy as np

from askac_core.errors import InputError
from askac_core.worlds.cells import FLOOR, GOAL, HOLE, KINDS, START, WALL, Cell, Cells


def place_end(cells: Cells, kind: int, cell: Cell) -> None:
    """Make this cell the only start, or the only goal."""
    (row, column), (height, width) = cell, cells.shape
    refusal = f"The {KINDS[kind]} cannot be at row {row}, column {column}"
    if not (0 <= row < height and 0 <= column < width):
        raise InputError(f"{refusal}: the map has {height} rows of {width}, counted from 0.")
    if cells[row, column] == WALL:
        raise InputError(f"{refusal}: that is a wall.")
    cells[cells == kind] = FLOOR
    cells[row, column] = kind


def choose_missing_ends(cells: Cells) -> list[str]:
    """Take the first and the last floor cell of the largest region, and say so."""
    missing = [kind for kind in (START, GOAL) if kind not in cells]
    if not missing:
        return []
    from scipy.ndimage import label  # slow to import, and most maps name both ends

    regions, _ = label((cells != WALL) & (cells != HOLE))
    sizes = np.bincount(regions.ravel())
    named = regions[(cells == START) | (cells == GOAL)]
    candidates = named if len(named) else np.arange(1, len(sizes))
    region = candidates[sizes[candidates].argmax()] if len(candidates) else -1
    floor = np.flatnonzero((regions == region) & (cells == FLOOR))
    if len(floor) < len(missing):
        raise InputError(f"The map has no {KINDS[missing[0]]}, and too little floor to put one on.")
    where = f"the region with the {KINDS[START + GOAL - missing[0]]}" if len(named) else None
    notes = []
    for kind in missing:
        which, state = ("first", floor[0]) if kind == START else ("last", floor[-1])
        cells.flat[state] = kind
        notes.append(
            f"The map names no {KINDS[kind]}, so it is {divmod(int(state), cells.shape[1])}: "
            f"the {which} floor cell of {where or 'the largest region'}."
        )
    return notes
