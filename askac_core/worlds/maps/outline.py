"""Finding the map among what surrounds it: headers, titles, notes, labels and margins."""

import re
from collections import Counter
from string import ascii_lowercase
from typing import NamedTuple

from askac_core.worlds.cells import FLOOR, WALL
from askac_core.worlds.maps.dialects import BLANK, EIGENOPTIONS, MOVINGAI, Dialect
from askac_core.worlds.maps.rows import SOME_WORD, Row, number_in
from askac_core.worlds.text import Line

_HEADER_LINES = 20  # a header is looked for only so far down
_MOVINGAI_FIELD = re.compile(r"\W*(type|height|width|map)\b\W*(octile|\d{1,9})?\W*", re.IGNORECASE)
_ROWS_AND_COLUMNS = re.compile(r"""[\s"]*(\d{1,9})[\s,;"]+(\d{1,9})[\s,;"]*""")


class Header(NamedTuple):
    dialect: Dialect
    shape: tuple[int, int]


def split_header(lines: list[Line]) -> tuple[Header | None, list[Line]]:
    """The header of MovingAI or eigenoptions, if there is one, and the lines after it."""
    fields: dict[str, str] = {}
    for index, line in enumerate(lines[:-1][:_HEADER_LINES]):
        rest = lines[index + 1 :]
        size = _ROWS_AND_COLUMNS.fullmatch(line.text[:200])
        if size and not re.search(r"[\d#]", rest[0].text):
            return Header(EIGENOPTIONS, (int(size[1]), int(size[2]))), rest
        if field := _MOVINGAI_FIELD.fullmatch(line.text[:200]):
            fields[field[1].lower()] = field[2] or ""
            height, width = fields.get("height", ""), fields.get("width", "")
            if field[1].lower() == "map" and height.isdigit() and width.isdigit():
                return Header(MOVINGAI, (int(height), int(width))), rest
    return None, lines


def usual_width(rows: list[Row]) -> int:
    """The number of cells, margins aside, that most rows have."""
    widths = Counter(len(row.symbols.strip()) for row in rows)
    return max(widths, key=lambda width: (width > 0, widths[width]), default=0)


def count_symbols(rows: list[Row]) -> Counter[str]:
    """A sample that is large enough to tell the dialect, and is not swayed by a title."""
    width = usual_width(rows)
    usual = [row for row in rows if len(row.symbols.strip()) == width]
    sample = usual if 2 * len(usual) > len(rows) else rows
    return Counter("".join(row.symbols[:2000] for row in sample[:: 1 + len(sample) // 50]))


def without_captions(rows: list[Row], dialect: Dialect) -> list[Row]:
    """Drop titles above the map and notes below it, but not a row that has a slip of the pen."""
    width = usual_width(rows)

    def is_caption(row: Row) -> bool:
        symbols = row.symbols.replace(BLANK, "")
        unknown = [symbol for symbol in symbols if symbol not in dialect.kinds]
        in_words = SOME_WORD in unknown or len(set(filter(str.isalpha, unknown))) > 1
        mostly_unknown = 2 * len(unknown) > len(symbols)
        if not symbols or len(row.symbols.strip()) != width:
            return not symbols or mostly_unknown or in_words
        ground = [dialect.kinds.get(symbol) in (WALL, FLOOR) for symbol in symbols]
        return (mostly_unknown and not (ground[0] and ground[-1])) or (in_words and not any(ground))

    first = next((index for index, row in enumerate(rows) if not is_caption(row)), len(rows))
    last = len(rows)
    while last > first and is_caption(rows[last - 1]):
        last -= 1
    return rows[first:last]


def without_labels(rows: list[Row]) -> list[Row]:
    """Blank out a spreadsheet's row and column labels: 0, 1, 2 …, 1, 2, 3 … or A, B, C …"""
    if rows and _is_counting([word for word in rows[0].words or [] if word.strip()]):
        rows = rows[1:]
    if _is_counting([row.words[0] for row in rows if row.words]):
        return [row._replace(symbols=BLANK + row.symbols[1:]) for row in rows]
    return rows


def _is_counting(words: list[str]) -> bool:
    numbers = [number_in(word) for word in words]
    letters = "".join(word.strip(' "').lower() for word in words[: len(ascii_lowercase)])
    counting = [list(range(first, first + len(words))) for first in (0, 1)]
    return len(words) > 2 and (numbers in counting or letters == ascii_lowercase[: len(words)])
