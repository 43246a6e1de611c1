"""A map as people save it, read into cells, with a report of how it was read."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from askac_core.errors import InputError
from askac_core.worlds.cells import FLOOR, GOAL, START, Cell, Cells, check_size
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.maps.body import cells_of, refuse_unknown_symbols
from askac_core.worlds.maps.dialects import Dialect, likeliest
from askac_core.worlds.maps.ends import choose_missing_ends, place_end
from askac_core.worlds.maps.outline import (
    count_symbols,
    split_header,
    without_captions,
    without_labels,
)
from askac_core.worlds.maps.rows import SPACES, Row, split_rows
from askac_core.worlds.text import Line, content_of, lines_of

COLLISIONS = "// collisions"  # a line that asks for the rules of the collision worlds


@dataclass(frozen=True)
class Reading:
    """What a file holds. Unlike a world, it may have a goal that cannot be reached."""

    cells: Cells
    rewards: dict[int, float]
    dialect: str
    notes: tuple[str, ...] = ()  # whatever was skipped or chosen, in sentences
    collisions: bool = False

    def world(self, name: str = "map") -> GridWorld:
        world = GridWorld(self.cells, name, self.rewards, self.collisions)
        world.notes = self.notes
        return world


def read_map(
    content: str | bytes | PathLike, start: Cell | None = None, goal: Cell | None = None
) -> Reading:
    """Read a map in any dialect from a path, or from bytes or text of several lines.

    `start` and `goal` are (row, column), counted from 0, and replace the file's.

    >>> reading = read_map("wwww\\nw  w\\nwwww")
    >>> reading.dialect, reading.world().optimal_steps
    ('option-critic', 1.0)
    """
    if isinstance(content, PathLike) or (isinstance(content, str) and "\n" not in content):
        content = content_of(Path(content))
    return reading_of(lines_of(content), start, goal)


def reading_of(lines: list[Line], start: Cell | None = None, goal: Cell | None = None) -> Reading:
    collisions = any(line.text.strip().lower() == COLLISIONS for line in lines)
    uncommented = (Line(number, text.partition("//")[0]) for number, text in lines)
    header, lines = split_header([line for line in uncommented if line.text.strip()])
    if not lines:
        raise InputError("The file holds only comments.")
    if header:
        check_size(header.shape[0] * header.shape[1])
    all_rows, separator = split_rows(lines)
    dialect = header.dialect if header else likeliest(count_symbols(all_rows), bool(separator))
    rows = _map_among(all_rows, dialect)
    if not rows:
        refuse_unknown_symbols(all_rows, dialect, separator)
        raise InputError("The file holds no map.")
    cells, rewards = cells_of(rows, dialect, separator)
    if header and cells.shape != header.shape:
        given, found = ("{} rows of {}".format(*shape) for shape in (header.shape, cells.shape))
        raise InputError(f"The header gives {given} cells, but the map has {found}.")

    for kind, cell in ((START, start), (GOAL, goal)):
        if cell is not None:
            place_end(cells, kind, cell)
    if start is not None and START not in cells:
        raise InputError("The start and the goal cannot be the same cell.")
    notes = (*_skipped(all_rows, rows), *choose_missing_ends(cells))
    rewards = {state: reward for state, reward in rewards.items() if cells.flat[state] == FLOOR}
    name = dialect.name if separator in ("", SPACES) else "spreadsheet"
    return Reading(cells, rewards, name, notes, collisions)


def _map_among(rows: list[Row], dialect: Dialect) -> list[Row]:
    for _ in ("labels at the top", "labels under a title"):
        rows = without_captions(without_labels(rows), dialect)
    return rows


def _skipped(rows: list[Row], kept: list[Row]) -> list[str]:
    first, last = kept[0].line.number, kept[-1].line.number
    written = [row.line.number for row in rows if row.symbols.strip()]
    numbers = [str(number) for number in written if not first <= number <= last]
    listed = ", ".join(numbers[:5]) + ", …" * (len(numbers) > 5)
    return [f"Skipped, as a title, labels or a note: line {listed}."] if numbers else []
