"""From lines of text to rows of cells, whatever sets the cells apart."""

import re
from functools import lru_cache
from typing import NamedTuple

from askac_core.errors import InputError
from askac_core.worlds.cells import check_size
from askac_core.worlds.maps.dialects import BLANK, FLOORS, SPELLED
from askac_core.worlds.text import DELIMITERS, NUMBER, SPACES, Line, split_fields

NUMERAL, WORD = "9", "\ufffd"  # the symbols for a number other than 0 and 1, and for a word


class MapRow(NamedTuple):
    """A line of a file, as cells."""

    line: Line
    symbols: str  # one for each cell
    words: list[str]  # the cells as written, if something sets them apart

    def error(self, cell: int, cause: str) -> InputError:
        """An error at a cell, by the column that an editor shows. A {} stands for the cell."""
        word, text = "".join((self.words or self.line.text)[cell : cell + 1]), self.line.text
        if self.words == text.split():
            cell = list(re.finditer(r"\S+", text))[cell].start()
        cause = cause.format(repr(word.strip()[:20]))
        return InputError(f"Line {self.line.number}, column {cell + 1}: {cause}")


def split_rows(lines: list[Line]) -> tuple[list[MapRow], str]:
    """The rows, and what sets their cells apart: a delimiter, SPACES or nothing."""
    written = [text[:400] for _, text in lines if text.strip(" ")]
    sample = written[:: 1 + len(written) // 50]
    spaced = [row for text in sample if len(row := _symbols(text.split())) > 1]
    used = "".join(row for row in spaced if 2 * row.count(WORD) < len(row))
    # Spaces set cells apart only if floor has a symbol; otherwise they are the floor.
    is_spaced = 2 * len(spaced) >= len(sample) and set(used) & set(FLOORS + NUMERAL)
    separator = max(DELIMITERS, key=lambda mark: sum(mark in text for text in sample))
    if 2 * sum(separator in text for text in sample) < len(sample):
        separator = SPACES if is_spaced and 2 * len(used) > len("".join(spaced)) else ""
    elif 2 * sum(_is_one_field(text, separator) for text in sample) > len(sample):
        return split_rows([Line(n, text.replace(separator, " ")) for n, text in lines])
    rows, cells = [], 0
    for line in lines:
        words = split_fields(line.text, separator) if separator and line.text.strip(" ") else []
        symbols = _symbols(words) if separator else re.sub("[\"'\t]", BLANK, line.text.lower())
        check_size((cells := cells + len(words)) // 2)  # leaving room for margins and labels
        rows.append(MapRow(line, symbols, words))
    return rows, separator


def number_in(word: str) -> float | None:
    text = word.strip(" \"'").lower().replace(",", ".")
    return float(text) if NUMBER.fullmatch(text) else None


def _is_one_field(text: str, delimiter: str) -> bool:
    """Whether a whole row is in one cell of a spreadsheet, in a Python list, or after a tab."""
    written = _symbols(text.split(delimiter)).replace(BLANK, "")
    return written == WORD


def _symbols(words: list[str]) -> str:
    return "".join(map(_symbol, words))


@lru_cache(maxsize=256)
def _symbol(word: str) -> str:
    text = word.strip(" \t\"'").lower()
    if len(text) <= 1:
        return text or BLANK
    if (number := number_in(text)) is None:
        return SPELLED.get(text, WORD)
    return str(int(number)) if number in (0, 1) and text[0] != "+" else NUMERAL
