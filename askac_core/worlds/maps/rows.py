"""From lines of text to rows of cells, whatever sets the cells apart."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from askac_core.worlds.cells import KINDS, SYMBOLS, check_size
from askac_core.worlds.maps.dialects import BLANK, FLOORS
from askac_core.worlds.text import NUMBER, Line

SPACES = " "
_DELIMITERS = ",;\t|"
_QUOTES = " \t\"'"
_SYMBOL_OF_KIND = dict(zip(KINDS, SYMBOLS.lower(), strict=True))
_SOME_NUMBER, SOME_WORD = "9", "\ufffd"
_SAMPLE = 41  # lines, from the middle of the file, that decide how it is split


class Row(NamedTuple):
    line: Line
    symbols: str  # one for each cell, in lower case
    words: list[str] | None  # the cells as written, if something sets them apart


def split_rows(lines: list[Line]) -> tuple[list[Row], str]:
    """The rows, and what sets their cells apart: SPACES, a delimiter or nothing."""
    middle = len(lines) // 2
    sample = [line.text for line in lines[max(0, middle - _SAMPLE // 2) :][:_SAMPLE]]
    if _is_spaced(sample):
        return _split(lines, str.split), SPACES
    delimiter = max(_DELIMITERS, key=lambda mark: sum(mark in text for text in sample))
    if 2 * sum(delimiter in text for text in sample) < len(sample):
        return [Row(line, _unquoted(line.text).lower(), None) for line in lines], ""
    if _is_one_column(sample, delimiter):
        whole = [Line(number, text.replace(delimiter, " ")) for number, text in lines]
        return split_rows(whole)
    return _split(lines, lambda text: text.split(delimiter)), delimiter


def place_of(row: Row, cell: int, separator: str) -> tuple[int, str]:
    """The column that an editor or a spreadsheet shows a cell in, and what is written there."""
    if row.words is None:
        return cell + 1, row.line.text[cell : cell + 1]
    if separator == SPACES:
        return list(re.finditer(r"\S+", row.line.text))[cell].start() + 1, row.words[cell]
    return cell + 1, row.words[cell].strip(_QUOTES)


def number_in(word: str) -> float | None:
    text = re.sub(r",(?=\d)", ".", word.strip(_QUOTES).lower())  # a decimal comma
    return float(text) if NUMBER.fullmatch(text) else None


def _split(lines: list[Line], split: Callable[[str], list[str]]) -> list[Row]:
    rows, cells = [], 0
    for line in lines:
        words = split(line.text)
        cells += len(words)
        check_size(cells)
        rows.append(Row(line, "".join(map(_symbol, words)), words))
    return rows


@lru_cache(maxsize=256)
def _symbol(word: str) -> str:
    text = word.strip(_QUOTES).lower()
    if len(text) <= 1:
        return text or BLANK
    number = number_in(text)
    if number is None:
        return _SYMBOL_OF_KIND.get(text, SOME_WORD)
    return str(int(number)) if number in (0, 1) else _SOME_NUMBER


def _is_spaced(sample: list[str]) -> bool:
    """Spaces set cells apart only if floor has a symbol; otherwise they are the floor."""
    rows = ["".join(map(_symbol, text.split()[:100])) for text in sample]
    spaced = [row for row in rows if len(row) > 1 and 2 * row.count(SOME_WORD) < len(row)]
    used = set("".join(spaced))
    return 2 * len(spaced) >= len(rows) and bool(used & set(FLOORS)) and not used & set(_DELIMITERS)


def _is_one_column(sample: list[str], delimiter: str) -> bool:
    """Whole rows in one column of a spreadsheet, or in a Python list."""
    fields = [text.strip(_QUOTES + delimiter) for text in sample]
    whole = [field for field in fields if delimiter not in field and _symbol(field) == SOME_WORD]
    return 2 * len(whole) > len(fields)


def _unquoted(text: str) -> str:
    """Quotes and tabs become blanks, so that every other symbol keeps its column."""
    return text.replace('"', BLANK).replace("'", BLANK).replace("\t", BLANK).rstrip()
