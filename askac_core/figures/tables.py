"""Tables as CSV and LaTeX. Both take columns by heading, and keep users' text as text."""

import csv
import io
import math
import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.words import number

Columns = Mapping[str, Any]
Cells = dict[str, list[str]]  # by heading

_FORMULA = re.compile(r"\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r"[+\-]?[\d.]+(e[+\-]?\d+)?")
_NUMBERS = re.compile(r"[\d .,e\[\]+−-]*", re.ASCII)
_INTERVAL = re.compile(r"(?<=\d) (\[[\d$., e−-]+\])$")
_HEADING_LETTERS, _LINE_BREAK = 12, r"\\"
_PAGE_ROWS, _PAGE_LETTERS = 36, 74  # what fits on a page of the article class, in small type
_SMALLER = 0.8  # the width of an interval's letters beside those of its mean
_CYRILLIC = re.compile(r"[Ё-џҐґ]+(?: [Ё-џҐґ]+)*")
_NEEDS_FONTENC = re.compile(r"[\u00a1-\u00d6\u00d8-\u024f\u0400-\u04ff]")
_SYMBOLS = {"|": r"\textbar{}", "′": "$'$"}  # those that pylatexenc leaves ambiguous


@dataclass(frozen=True)
class Column:
    """A column of a table, with any intervals."""

    heading: str
    values: NDArray[Any]
    word: Callable[[Any], str] | None = None  # for values that are not measures
    low: NDArray[Any] | None = None  # the ends of an interval
    high: NDArray[Any] | None = None
    is_difference: bool = False
    group: str = ""  # a heading over several columns
    runs: NDArray[Any] | None = None  # the run of a sweep that a click on each cell opens

    def is_clear_difference(self, row: int) -> bool:
        """Whether it is a difference whose interval leaves out 0."""
        if not self.is_difference or self.low is None or self.high is None:
            return False
        return bool(self.low[row] > 0 or self.high[row] < 0)

    def words(self, rows: Any = slice(None)) -> list[str]:
        values = self.values[rows].tolist()
        if self.word:
            return list(map(self.word, values))
        unknown = np.full(len(self.values), np.nan)
        low, high = (unknown if end is None else end for end in (self.low, self.high))
        return list(map(with_interval, values, low[rows].tolist(), high[rows].tolist()))


@dataclass(frozen=True)
class Table:
    """A table as it is read, on screen and in LaTeX."""

    columns: dict[str, Column]
    keys: int = 1  # the first so many columns name the rows

    def latex(self, caption: str = "") -> str:
        """Write the table in LaTeX. Each group of columns is a table of its own."""
        groups: dict[str, dict[str, list[str]]] = {}
        for column in self.columns.values():
            groups.setdefault(column.group, {})[column.heading] = column.words()
        shared = groups.pop("")
        tables = [(group, shared | cells) for group, cells in groups.items()] or [("", shared)]
        return _latex(tables, caption, len(shared) if groups else self.keys)


def columns_of(rows: NDArray[Any]) -> dict[str, Any]:
    """The fields of a structured array, as columns."""
    return {name: rows[name] for name in rows.dtype.names or ()}


def stacked(parts: Iterable[Columns]) -> Columns:
    """Tables with the same headings, one under another. A single value fills its column."""
    tables = [
        dict(zip(part, np.broadcast_arrays(*map(np.atleast_1d, part.values())), strict=True))
        for part in parts
    ]
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def transposed(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Rows as columns. A row that lacks a heading has an empty cell there."""
    return {key: [row.get(key, "") for row in rows] for key in dict.fromkeys(chain(*rows))}


def csv_bytes(columns: Columns) -> bytes:
    """Write columns as CSV: numbers in full, and NaN as an empty cell.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_csv_cell, columns))
    writer.writerows(zip(*map(_csv_cells, columns.values()), strict=True))
    text = file.getvalue()
    # Excel needs a byte-order mark to read ρ. Plain ASCII gets none, which suits every script.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _latex(tables: list[tuple[str, Cells]], caption: str, keys: int) -> str:
    """Write booktabs tables for pdfLaTeX, each under its title. With a caption they float.

    A long table runs over pages. In a wide one, intervals go under their means; if that is not
    enough it is split, and each part repeats the first `keys` columns, which name the rows.
    """
    lines: list[str] = []
    for title, cells in tables:
        is_stacked = len(_fitting_parts(cells, keys, is_stacked=False)) > 1
        for part in _fitting_parts(cells, keys, is_stacked):
            words = "Continued." if lines and caption else caption
            lines += _latex_table(part, title, keys, words, is_stacked)
    text = "\n".join(lines)
    packages = [rf"\usepackage{{booktabs{',longtable' * ('{longtable}' in text)}}}"]
    if _NEEDS_FONTENC.search(f"{caption}{tables}"):
        packages.append(rf"\usepackage[{'T2A,' * ('{T2A}' in text)}T1]{{fontenc}}")
    return f"% Needs {' and '.join(packages)}.\n{text}\n"


def latex_escaped(text: str) -> str:
    """Turn any text into ASCII that pdfLaTeX prints as that text, or as U+4E2D if it cannot."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return _latex_encoder().unicode_to_latex(text)


def with_interval(mean: float, low: float, high: float) -> str:
    """Word a mean and its interval, as in "41.2 [40.8, 41.9]". One seed has no interval."""
    if math.isnan(mean):
        return ""
    return number(mean) if math.isnan(low) else f"{number(mean)} [{number(low)}, {number(high)}]"


def _csv_cells(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "iuf":
        words = column.astype(str)  # the shortest that read back, in 32 bits too
        return np.where(np.isnan(column), "", words).tolist()
    return list(map(_csv_cell, column.tolist() if isinstance(column, np.ndarray) else column))


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        runs = _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value)
        return f"'{value}" if runs else value
    return int(value) if isinstance(value, bool | np.bool_) else "" if value != value else value


def _fitting_parts(cells: Cells, keys: int, is_stacked: bool) -> list[Cells]:
    def length(cell: str) -> float:
        mean, interval, *_ = [*_INTERVAL.split(cell), ""]
        spelled = latex_escaped(mean).count("U+") if not mean.isascii() else 0
        sizes = len(mean) + len("U+4E2D>") * spelled, _SMALLER * len(interval)
        return max(sizes) if is_stacked else sum(sizes) + bool(interval)

    def letters(heading: str) -> float:
        return 1 + max([*map(len, _heading_lines(heading)), *map(length, cells[heading]), 0])

    widths, headings = {heading: letters(heading) for heading in cells}, list(cells)
    parts = [headings[: keys + 1]]
    for heading in headings[keys + 1 :]:
        if sum(widths[name] for name in [*parts[-1], heading]) > _PAGE_LETTERS:
            parts.append(headings[:keys])
        parts[-1].append(heading)
    return [{heading: cells[heading] for heading in part} for part in parts]


def _latex_table(cells: Cells, title: str, keys: int, caption: str, is_stacked: bool) -> list[str]:
    align = "".join("r" if all(map(_NUMBERS.fullmatch, words)) else "l" for words in cells.values())
    rows = [list(map(_latex_heading, cells, align))]
    rows += [
        [_latex_cell(cell, is_stacked) for cell in row] for row in zip(*cells.values(), strict=True)
    ]
    headings, *body = (" & ".join(row) + r" \\" for row in rows)
    over = rf"{'& ' * keys}\multicolumn{{{len(cells) - keys}}}{{c}}{{{latex_escaped(title)}}} \\"
    head = [r"\toprule", *[over] * bool(title), headings, r"\midrule"]
    small, named = r"\small\setlength{\tabcolsep}{2.5pt}", rf"\caption{{{latex_escaped(caption)}}}"
    if len(body) * (1 + is_stacked) > _PAGE_ROWS:
        first = [named + r" \\", *head, r"\endfirsthead"] if caption else []
        opening = [f"{{{small}", rf"\begin{{longtable}}{{{align}}}", *first, *head, r"\endhead"]
        return [*opening, *body, r"\bottomrule", r"\end{longtable}}"]
    lines = [rf"\begin{{tabular}}{{{align}}}", *head, *body, r"\bottomrule", r"\end{tabular}"]
    if caption:
        return [r"\begin{table}", r"\centering", named, small, *lines, r"\end{table}"]
    return [*lines, ""]


def _heading_lines(heading: str) -> list[str]:
    return textwrap.wrap(heading, _HEADING_LETTERS, break_long_words=False)


def _latex_heading(heading: str, align: str) -> str:
    lines = list(map(_latex_cell, _heading_lines(heading)))
    return rf"\shortstack[{align}]{{{_LINE_BREAK.join(lines)}}}" if lines[1:] else "".join(lines)


def _latex_cell(text: str, is_stacked: bool = False) -> str:
    if not _NUMBERS.fullmatch(text):
        text = latex_escaped(text)
    elif len(parts := _INTERVAL.split(text := text.replace("−", "$-$") or "--")) > 1:
        mean, interval = parts[0], rf"{{\scriptsize{parts[1]}}}"
        stack = rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{mean}\\{interval}\end{{tabular}}"
        text = stack if is_stacked else f"{mean} {interval}"
    # At the start of a row, these would be read as an argument of the line break before.
    return "{}" + text if text.startswith(("[", "*")) else text


@cache
def _latex_encoder() -> Any:
    from pylatexenc import latexencode as encode

    def in_its_font(found: re.Match[str]) -> str:
        letters = encode.unicode_to_latex(found[0], unknown_char_policy="unihex")
        return rf"{{\fontencoding{{T2A}}\selectfont{letters}}}"

    rules = [
        encode.UnicodeToLatexConversionRule(encode.RULE_REGEX, [(_CYRILLIC, in_its_font)]),
        encode.UnicodeToLatexConversionRule(
            encode.RULE_DICT, {ord(symbol): latex for symbol, latex in _SYMBOLS.items()}
        ),
    ]
    return encode.UnicodeToLatexEncoder(
        conversion_rules=[*rules, "defaults"],
        unknown_char_policy="unihex",
        unknown_char_warning=False,
    )
