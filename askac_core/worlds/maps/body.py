"""From the rows of a map to its cells."""

import re

from askac_core.errors import InputError
from askac_core.worlds.cells import FLOOR, WALL, Cells, check_size, kinds_of
from askac_core.worlds.maps.dialects import BLANK, FLOORS, Dialect
from askac_core.worlds.maps.outline import usual_width
from askac_core.worlds.maps.rows import SPACES, Row, number_in, place_of

MAX_REWARD = 1e9


def cells_of(rows: list[Row], dialect: Dialect, separator: str) -> tuple[Cells, dict[int, float]]:
    """The kinds of the cells, and the rewards written in some of them."""
    blank_is_floor = _blank_is_floor(rows, dialect, separator)
    if blank_is_floor:
        dialect = dialect._replace(kinds={**dialect.kinds, BLANK: FLOOR})
    is_open = blank_is_floor and not _has_border(rows, dialect)
    rows, margins, width = _aligned(rows) if is_open else _trimmed(rows)
    check_size(len(rows) * width)
    refuse_unknown_symbols(rows, dialect, separator)
    texts = [row.symbols[margin:].rstrip() for row, margin in zip(rows, margins, strict=True)]
    for row, text in zip(rows, texts, strict=True):
        if len(text) != width and not is_open:
            raise InputError(
                f"Line {row.line.number} has {len(text)} cells, but other rows have {width}."
            )
    symbols = "".join(text.ljust(width) for text in texts)
    rewards = {}
    if dialect.numbers_are_rewards:
        for digit in re.finditer("[0-9]", symbols):
            index, column = divmod(digit.start(), width)
            rewards[digit.start()] = _reward(rows[index], margins[index] + column, separator)
    return kinds_of(symbols, dialect.kinds).reshape(len(rows), width), rewards


def refuse_unknown_symbols(rows: list[Row], dialect: Dialect, separator: str) -> None:
    unknown = re.compile(f"[^{re.escape(''.join(dialect.kinds))}]")
    for row in rows:
        if found := unknown.search(row.symbols.rstrip(BLANK), _indent(row)):
            column, word = place_of(row, found.start(), separator)
            raise InputError(
                f"Line {row.line.number}, column {column}: unknown symbol {word[:20]!r}. "
                f"The symbols of the {dialect.name} dialect are {dialect.legend()}"
            )


def _blank_is_floor(rows: list[Row], dialect: Dialect, separator: str) -> bool:
    """It is in a spreadsheet with gaps, and wherever no symbol is used for floor."""
    if separator not in ("", SPACES) and any(BLANK in row.symbols.strip() for row in rows):
        return True
    floors = [symbol for symbol in FLOORS if symbol in dialect.kinds]
    return not any(symbol in row.symbols for row in rows for symbol in floors)


def _trimmed(rows: list[Row]) -> tuple[list[Row], list[int], int]:
    """The rows, each one's left margin, and the width, where blanks at the edge mean nothing."""
    rows = [row for row in rows if row.symbols.strip()]
    return rows, [_indent(row) for row in rows], usual_width(rows)


def _aligned(rows: list[Row]) -> tuple[list[Row], list[int], int]:
    """The same where floor reaches the edge as blanks, so that only a common margin can go."""
    written = [row for row in rows if row.symbols.strip()]
    left = min(map(_indent, written))
    return rows, [left] * len(rows), max(len(row.symbols.rstrip()) for row in written) - left


def _has_border(rows: list[Row], dialect: Dialect) -> bool:
    """Whether walls go all round, or nearly: a row one cell out of line is a slip, not a door."""
    written, margins, width = _trimmed(rows)
    texts = [row.symbols.strip() for row in written]
    border = {*texts[0], *texts[-1], *(text[at] for text in texts for at in (0, -1))}
    in_line = len(set(margins)) == 1 and all(abs(len(text) - width) <= 1 for text in texts)
    return in_line and all(dialect.kinds.get(symbol) == WALL for symbol in border)


def _indent(row: Row) -> int:
    return len(row.symbols) - len(row.symbols.lstrip(BLANK))


def _reward(row: Row, cell: int, separator: str) -> float:
    reward = number_in(row.words[cell]) if row.words else None
    if reward is None or abs(reward) > MAX_REWARD:
        place = f"Line {row.line.number}, column {place_of(row, cell, separator)[0]}"
        raise InputError(f"{place}: a reward must lie within ±{MAX_REWARD:,.0f}.")
    return reward
