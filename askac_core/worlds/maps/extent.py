"""Finding the map among what surrounds it: titles, notes, a key, labels and margins."""

from collections import Counter
from itertools import takewhile
from string import ascii_lowercase

from askac_core.errors import InputError
from askac_core.worlds.cells import FLOOR, WALL
from askac_core.worlds.maps.dialects import BLANK, FLOORS, SPELLED, Dialect
from askac_core.worlds.maps.rows import WORD, MapRow, number_in


def usual_width(rows: list[MapRow]) -> int:
    """The number of cells, margins aside, that most rows have."""
    widths = Counter(len(row.symbols.strip()) for row in rows if row.symbols.strip())
    return max(widths, key=widths.__getitem__, default=0)


def without_captions(rows: list[MapRow], dialect: Dialect, is_sheet: bool) -> list[MapRow]:
    """Drop titles above the map and notes or a key below it, but not a row with a slip in it."""
    width = usual_width(rows)

    def is_text(row: MapRow) -> bool:
        symbols = row.symbols.replace(BLANK, "")
        kinds = [dialect.kinds.get(symbol) for symbol in symbols]
        if len(row.symbols.strip()) == width and {*kinds[:1], *kinds[-1:]} <= {WALL, FLOOR}:
            return False
        unknown = [symbol for symbol in symbols if symbol not in dialect.kinds]
        spelled = [symbol in SPELLED.values() for symbol in symbols]
        is_key = kinds[::2] == kinds[1::2] and 2 * sum(spelled) == len(symbols)
        in_words = len(set(filter(str.isalpha, unknown))) > 1 or (WORD in unknown and not is_sheet)
        mostly_unknown = 2 * len(unknown) + (WORD in unknown) > len(symbols)
        return is_key or symbols == SPELLED["floor"] or in_words or mostly_unknown

    for _ in ("from below", "from above"):
        rows = rows[::-1]
        outside = takewhile(lambda row: not row.symbols.strip() or is_text(row), rows)
        texts = [index for index, row in enumerate(outside) if row.symbols.strip()]
        rows = rows[texts[-1] + 1 :] if texts else rows
    return rows


def without_labels(rows: list[MapRow]) -> tuple[list[MapRow], int]:
    """Drop column labels: 0, 1, 2 …, 1, 2, 3 … or A, B, C … Also count columns of row labels."""
    top = next((index for index, row in enumerate(rows) if row.symbols.strip()), 0)
    if rows and _is_counting([word for word in rows[top].words if word.strip()]):
        rows = rows[top + 1 :]
    if _is_counting([row.words[0] for row in rows if row.words and row.symbols.strip()]):
        return [row._replace(symbols=BLANK + row.symbols[1:]) for row in rows], 1
    return rows, 0


def _is_counting(words: list[str]) -> bool:
    numbers = [number_in(word) for word in words]
    letters = "".join(word.strip().lower() for word in words[: len(ascii_lowercase)])
    counting = [list(range(first, first + len(words))) for first in (0, 1)]
    return len(words) > 2 and (numbers in counting or letters == ascii_lowercase[: len(words)])


def spans(
    rows: list[MapRow], dialect: Dialect, first_column: int | None
) -> list[tuple[MapRow, int, int]]:
    """The rows of the map, each with where its cells start and stop.

    `first_column` is that of a spreadsheet after its labels, and None in plain text.
    """
    written = [row for row in rows if row.symbols.strip()]
    tight = [(row, _indent(row), len(row.symbols.rstrip())) for row in written]
    texts = [row.symbols.strip() for row in written]
    has_floor = any(symbol in text for text in texts for symbol in FLOORS + SPELLED["floor"])
    if has_floor and (first_column is None or not any(BLANK in text for text in texts)):
        return tight  # floor has a symbol, so blanks mean nothing
    inner = [row for row in rows if written[0].line <= row.line <= written[-1].line]
    is_double_spaced = len(written) > 2 and inner[::2] == written
    gaps = [] if is_double_spaced else [row for row in inner if not row.symbols.strip()]
    is_walled = _is_walled(written, dialect)
    if first_column is not None and not is_walled:
        return [(row, first_column, len(row.symbols)) for row in rows if row.words]
    for row in gaps:
        if row.words if is_walled else not row.symbols:
            raise empty_row_error(row)
    left, right = min(start for _, start, _ in tight), max(stop for *_, stop in tight)
    return tight if is_walled else [(row, left, right) for row in (inner if gaps else written)]


def empty_row_error(row: MapRow) -> InputError:
    return InputError(
        f"Line {row.line.number} is empty, so it could be a row of floor or just a gap. "
        "Delete it, or write . in every floor cell."
    )


def _is_walled(rows: list[MapRow], dialect: Dialect) -> bool:
    """Whether walls go all round, or nearly: a row one cell out of line is a slip, not a door."""
    texts, width = [row.symbols.strip() for row in rows], usual_width(rows)
    border = {*texts[0], *texts[-1], *(text[at] for text in texts for at in (0, -1))}
    in_line = len(set(map(_indent, rows))) == 1 and all(abs(len(t) - width) <= 1 for t in texts)
    return in_line and len(rows) > 2 and all(dialect.kinds.get(each) == WALL for each in border)


def _indent(row: MapRow) -> int:
    return len(row.symbols) - len(row.symbols.lstrip(BLANK))
