"""The kinds of cell on a map, and what can be told from their layout alone."""

import re
from collections.abc import Mapping
from itertools import chain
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
_KIND_OF = {symbol: kind for kind, symbol in enumerate(SYMBOLS)}

MAX_CELLS = 4_000_000
WIDEST_DOOR = 5
UNREACHED = -1


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"The map has more than the limit of {MAX_CELLS:,} cells.")


def kinds_of(symbols: str, kinds: Mapping[str, int]) -> Cells:
    """The kind for each symbol, all of which must be known."""
    table = bytes.maketrans("".join(kinds).encode(), bytes(kinds.values()))
    return np.frombuffer(bytearray(symbols, "ascii").translate(table), np.uint8)


def native_text(cells: Cells, rewards: dict[int, float]) -> str:
    """The map as text. Cells are set apart by spaces only if some have a reward to be written."""
    letters = np.frombuffer(SYMBOLS.encode(), np.uint8)[cells]
    if not rewards:
        return np.pad(letters, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes().decode()
    words = letters.view("S1").astype(str).astype(object)
    for state, reward in rewards.items():
        words.flat[state] = np.format_float_positional(reward, trim="-")
    return "".join(" ".join(row) + "\n" for row in words)


def parse_native(text: str) -> tuple[Cells, dict[int, float]]:
    """The inverse of `native_text`. It guesses nothing, so a stored map always reads the same."""
    lines, rewards = text.strip().splitlines(), {}
    rows = [line.split() for line in lines] if re.search(r"[ \d]", text) else lines
    symbols = "".join(lines)
    try:
        if rows is not lines:
            words = list(chain.from_iterable(rows))
            rewards = {at: float(word) for at, word in enumerate(words) if word not in _KIND_OF}
            symbols = "".join(word if word in _KIND_OF else SYMBOLS[FLOOR] for word in words)
        (width,) = set(map(len, rows))
        if symbols.strip(SYMBOLS) or not np.isfinite(list(rewards.values())).all():
            raise ValueError("not a symbol or a reward")
    except ValueError as error:
        raise InputError("The stored map is damaged.") from error
    return kinds_of(symbols, _KIND_OF).reshape(-1, width), rewards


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
