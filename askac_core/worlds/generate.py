"""Rooms and mazes of any size. Each starts at the top left and ends at the bottom right."""

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.cells import FLOOR, GOAL, START, WALL, check_size
from askac_core.worlds.grid import GridWorld


def rooms(
    rows: int,
    columns: int,
    room_size: int = 9,
    door_width: int = 1,
    extra_doors: float = 1.0,
    seed: int = 0,
) -> GridWorld:
    """So many rows and columns of square rooms, with doors at random places.

    Just enough doors are opened to join all rooms; each other wall gets one with the chance
    `extra_doors`.

    >>> rooms(2, 2, room_size=5).states
    104
    """
    cells = _joined_rooms(rows, columns, room_size, door_width, extra_doors, seed)
    return GridWorld(cells, f"rooms-{rows}x{columns}-{seed}")


def maze(rows: int, columns: int, corridor_width: int = 1, seed: int = 0) -> GridWorld:
    """A maze of so many rows and columns of junctions, with one route between any two."""
    cells = _joined_rooms(rows, columns, corridor_width, corridor_width, 0.0, seed)
    return GridWorld(cells, f"maze-{rows}x{columns}-{seed}")


def empty(rows: int, columns: int) -> GridWorld:
    """So many rows and columns of floor, with a wall around them."""
    _check_counts(rows, columns)
    check_size((rows + 2) * (columns + 2))
    cells = np.pad(np.full((rows, columns), FLOOR, np.uint8), 1, constant_values=WALL)
    cells[1, 1], cells[-2, -2] = START, GOAL
    return GridWorld(cells, f"empty-{rows}x{columns}")


def _check_counts(*counts: int) -> None:
    if min(counts) < 1 or max(counts) == 1:
        raise InputError("Rows, columns and sizes must be at least 1, and give at least two cells.")


def _joined_rooms(
    rows: int, columns: int, room_size: int, door_width: int, extra_doors: float, seed: int
) -> NDArray[np.uint8]:
    _check_counts(rows, columns, room_size)
    if not 1 <= door_width <= room_size:
        raise InputError(f"A door must be from 1 to {room_size} cells wide, not {door_width}.")
    pitch = room_size + 1
    shape = (rows * pitch + 1, columns * pitch + 1)
    check_size(shape[0] * shape[1])
    cells = np.full(shape, FLOOR, np.uint8)
    cells[::pitch] = cells[:, ::pitch] = WALL

    random = np.random.default_rng(seed)
    before, after = _doors(rows, columns, extra_doors, random)
    top, left = np.multiply(np.divmod(after, columns), pitch)
    first = random.integers(1, pitch - door_width + 1, len(after))
    side_by_side = before // columns == after // columns
    for offset in range(door_width):
        along = first + offset
        cells[top + along * side_by_side, left + along * ~side_by_side] = FLOOR
    cells[1, 1], cells[-2, -2] = START, GOAL
    return cells


def _doors(
    rows: int, columns: int, extra_doors: float, random: np.random.Generator
) -> NDArray[np.int64]:
    """Pairs of rooms to join, the earlier first: a random spanning tree, and the extra ones."""
    from scipy.sparse import coo_array  # slow to import, and the server starts without it
    from scipy.sparse.csgraph import minimum_spanning_tree

    ids = np.arange(rows * columns).reshape(rows, columns)
    pairs = np.c_[[ids[:, :-1].ravel(), ids[:, 1:].ravel()], [ids[:-1].ravel(), ids[1:].ravel()]]
    ranks = 1 + random.permutation(pairs.shape[1])
    tree = minimum_spanning_tree(coo_array((ranks, tuple(pairs)), shape=(ids.size, ids.size)))
    in_tree = np.isin(ranks, tree.data.astype(int))
    return pairs[:, in_tree | (random.random(len(ranks)) < extra_doors)]
