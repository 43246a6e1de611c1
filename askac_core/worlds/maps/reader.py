"""A map as people save it, read into cells, with a report of how it was read."""

import re
from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from askac_core.errors import InputError
from askac_core.worlds.cells import FLOOR, GOAL, START, Cell, Cells, check_size, kinds_of
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.maps import dialects, extent
from askac_core.worlds.maps.dialects import BLANK, SPELLED, Dialect
from askac_core.worlds.maps.ends import choose_missing_ends, place_end
from askac_core.worlds.maps.rows import MapRow, number_in, split_rows
from askac_core.worlds.text import (
    DELIMITERS,
    MAX_REWARD,
    SPACES,
    Line,
    content_of,
    lines_of,
    skipped_note,
)

COLLISIONS = "// collisions"  # a line that asks for the rules of the collision worlds

_OTHER_FORMS = "\nA graph needs the header source,target, and a log state,action,next_state."
_PADDING = f' "{DELIMITERS}'
_MOVINGAI = re.compile(r"(?:type\W+\w+\W+)?(?=.*?height\W+(\d+))(?=.*?width\W+(\d+)).*\Wmap", re.S)
_EIGENOPTIONS = re.compile(r"(\d{1,9})[\s,;\"]+(\d{1,9})")


@dataclass(frozen=True)
class Reading:
    """A map as it was read from a file. Unlike a world, its goal may be out of reach."""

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
    content: str | bytes | PathLike[str], start: Cell | None = None, goal: Cell | None = None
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
    collisions = any(line.text.strip(_PADDING).lower() == COLLISIONS for line in lines)
    lines = [
        Line(number, text.partition("//")[0])
        for number, text in lines
        if not text.lstrip(_PADDING).startswith(("//", "```", "sep="))
    ]
    given, shape, above, lines = _split_header(lines)
    all_rows, separator = split_rows(lines)
    is_sheet = separator not in ("", SPACES)
    dialect = given or dialects.likeliest([row.symbols for row in all_rows], bool(separator))
    rows, labels = extent.without_labels(extent.without_captions(all_rows, dialect, is_sheet))
    if not any(row.symbols.strip() for row in rows):
        _refuse_unknown_symbols(all_rows, dialect, _OTHER_FORMS)
        raise InputError("The file holds no map.")
    spans = extent.spans(rows, dialect, labels if is_sheet else None)
    kept = {row.line.number for row, *_ in spans}
    skipped = [row for row in all_rows if row.line.number not in kept and row.symbols]
    _refuse_doubtful_edges([row for row, *_ in spans], skipped, labels)
    cells, rewards = _cells_of(spans, dialect, is_sheet)
    if shape and cells.shape != shape:
        stated, found = ("{} rows of {}".format(*each) for each in (shape, cells.shape))
        raise InputError(f"The header gives {stated} cells, but the map has {found}.")

    for kind, cell in ((START, start), (GOAL, goal)):
        if cell is not None:
            place_end(cells, kind, cell)
    if start is not None and START not in cells:
        raise InputError("The start and the goal cannot be the same cell.")
    notes = skipped_note([*above, *(row.line for row in skipped)])
    notes += ["Skipped, as labels: the first column."] * labels + choose_missing_ends(cells)
    rewards = {state: reward for state, reward in rewards.items() if cells.flat[state] == FLOOR}
    name = "spreadsheet" if is_sheet else dialect.name
    return Reading(cells, rewards, name, tuple(notes), collisions)


def _split_header(lines: list[Line]) -> tuple[Dialect | None, Cell | None, list[Line], list[Line]]:
    """The dialect and the shape that a header gives, and the lines above and below it."""
    written = [line for line in lines if line.text.strip(_PADDING)][:20]
    texts = [line.text.strip(_PADDING).lower()[:200] for line in written]
    for index, text in enumerate(texts[:-1]):
        found, dialect, first = _EIGENOPTIONS.fullmatch(text), dialects.EIGENOPTIONS, index
        if text == "map":
            first, dialect = max(index - 3, 0), dialects.MOVINGAI
            found = _MOVINGAI.fullmatch(" ".join(texts[first : index + 1]))
        if found and not re.search(r"[\d#]", texts[index + 1]):
            check_size(int(found[1]) * int(found[2]))
            below = [line for line in lines if line > written[index]]
            return dialect, (int(found[1]), int(found[2])), written[:first], below
    return None, None, [], lines


def _refuse_doubtful_edges(rows: list[MapRow], skipped: list[MapRow], labels: int) -> None:
    """Refuse an empty row between an open sheet and a title or note: it may be floor or a gap."""
    for edge, way in ((rows[0], -1), (rows[-1], 1)):
        beyond = any(way * (row.line.number - edge.line.number) > 0 for row in skipped)
        if beyond and not edge.symbols.strip() and not labels:
            raise extent.empty_row_error(edge)


def _cells_of(
    spans: list[tuple[MapRow, int, int]], dialect: Dialect, is_sheet: bool
) -> tuple[Cells, dict[int, float]]:
    """The kinds of the cells, and the rewards written in some of them."""
    rows, texts = [row for row, *_ in spans], [r.symbols[a:b].ljust(b - a) for r, a, b in spans]
    (width, _), symbols = Counter(map(len, texts)).most_common(1)[0], "".join(texts)
    check_size(len(symbols))
    if is_sheet or not any(floor in symbols for floor in dialects.FLOORS):
        dialect = dialect._replace(kinds={**dialect.kinds, BLANK: FLOOR})
    _refuse_unknown_symbols(rows, dialect)
    for row, text in zip(rows, texts, strict=True):
        if len(text) != width:
            raise InputError(
                f"Line {row.line.number} has {len(text)} cells, but other rows have {width}."
            )

    def error(at: int, cause: str) -> InputError:
        row, first, _ = spans[at // width]
        return row.error(first + at % width, cause)

    for kind in filter(symbols.__contains__, list(SPELLED.values())[1:]):  # but floor
        if [dialect.kinds.get(symbol) for symbol in set(symbols)].count(dialect.kinds[kind]) > 1:
            raise error(symbols.index(kind), "{} looks like a key. Put the key below the map.")
    rewards = {}
    if dialect.name == dialects.SIMPLEENVS.name:
        digits = {digit.start(): digit[0] for digit in re.finditer("[0-9]", symbols)}
        if {"1"} <= {*digits.values()} <= {"0", "1"} and not {"#", SPELLED["wall"]} & {*symbols}:
            raise error(symbols.index("1"), "1 could be a wall or a reward. Write # or +1.")
        if "0" in symbols and not {".", BLANK, SPELLED["floor"]} & {*symbols}:
            raise error(symbols.index("0"), "0 could be floor or a reward. Write . or +0.")
        for at in digits:
            row, first, _ = spans[at // width]
            rewards[at] = number_in(row.words[first + at % width]) or 0.0
            if abs(rewards[at]) > MAX_REWARD:
                raise error(at, f"a reward must lie within ±{MAX_REWARD:,.0f}.")
    return kinds_of(symbols, dialect.kinds).reshape(len(rows), width), rewards


def _refuse_unknown_symbols(rows: list[MapRow], dialect: Dialect, hint: str = "") -> None:
    unknown = re.compile(f"[^{re.escape(''.join(dialect.kinds))}]")
    for row in rows:
        symbols = row.symbols.rstrip(BLANK)
        if found := unknown.search(symbols, len(symbols) - len(symbols.lstrip(BLANK))):
            legend = f"The symbols of the {dialect.name} dialect are {dialect.legend()}"
            raise row.error(found.start(), f"unknown symbol {{}}. {legend}{hint}")
