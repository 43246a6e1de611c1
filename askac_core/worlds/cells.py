"""The kinds of cell on a map, and what can be told from their layout alone."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.kernels import spread_distances

Cells: TypeAlias = NDArray[np.uint8]  # a kind for each row and column
Cell: TypeAlias = tuple[int, int]  # (row, column), from 0

FLOOR, WALL, START, GOAL, LAVA, HOLE = range(6)
KINDS = ("floor", "wall", "start", "goal", "lava", "hole")
SYMBOLS = ".#SGLH"  # in the native dialect

MAX_CELLS = 4_000_000
WIDEST_DOOR = 5
UNREACHED = -1


def check_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise InputError(
            f"The map has {height:,} rows of {width:,} cells; the limit is {MAX_CELLS:,} cells."
        )


def native_text(cells: Cells, rewards: dict[int, float]) -> str:
    """The map as text. Cells are set apart by spaces only if some have a reward to be written."""
    letters = np.frombuffer(SYMBOLS.encode(), np.uint8)[cells]
    if not rewards:
        return np.pad(letters, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes().decode()
    words = letters.view("S1").astype(str).astype(object)
    for state, reward in rewards.items():
        words.flat[state] = np.format_float_positional(reward, trim="-")
    return "".join(" ".join(row) + "\n" for row in words)


def distances_from(
    sources: NDArray[Any], passable: NDArray[np.bool_], width: int
) -> NDArray[np.int32]:
    """Steps from the nearest source to each cell of a flattened grid, or UNREACHED."""
    distance = np.full(len(passable), UNREACHED, np.int32)
    distance[sources] = 0
    spread_distances(passable, width, distance, np.empty_like(distance))
    return distance


def find_doorways(cells: Cells) -> NDArray[Any]:
    """State ids of the gaps in walls: short runs of open cells with more room on both sides."""
    is_open = cells != WALL
    return np.flatnonzero(_gaps_in_rows(is_open) | _gaps_in_rows(is_open.T).T)


def _gaps_in_rows(is_open: NDArray[np.bool_]) -> NDArray[np.bool_]:
    walled = np.pad(is_open, 1)
    run = np.cumsum(~walled).reshape(walled.shape)  # one number for each run of open cells
    length = np.bincount(run[walled], minlength=run.max() + 1)[run] * walled
    room = np.minimum(np.roll(length, 1, axis=0), np.roll(length, -1, axis=0))
    not_a_gap = walled & ((length > WIDEST_DOOR) | (room < length + 2))
    return (walled & ~np.isin(run, run[not_a_gap], kind="table"))[1:-1, 1:-1]
