"""Tables as CSV and LaTeX. Both take columns by heading, and keep users' text as text."""

import csv
import io
import math
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from askac_core.figures.words import number

Columns = Mapping[str, Any]

_FORMULA = re.compile(r"\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r"[+\-]?[\d.]+(e[+\-]?\d+)?")
_INTERVAL = re.compile(r"(?<=\d) (\[[\d$., e-]+\])$")
_HEADING_LETTERS, _LINE_BREAK = 12, r"\\"
_LATEX = str.maketrans(
    {
        **{letter: "\\" + letter for letter in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "},
        **{"ρ": r"$\rho$", "α": r"$\alpha$", "γ": r"$\gamma$", "ε": r"$\varepsilon$"},
        **{"τ": r"$\tau$", "λ": r"$\lambda$", "Δ": r"$\Delta$", "−": "$-$", "±": r"$\pm$"},
        **{"×": r"$\times$", "≤": r"$\le$", "≥": r"$\ge$", "→": r"$\to$", "′": "$'$"},
    }
)


def csv_text(columns: Columns) -> str:
    """Numbers in full, and NaN as an empty cell.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_csv_cell, columns))
    writer.writerows(zip(*map(_csv_cells, columns.values()), strict=True))
    return text.getvalue()


def latex_text(columns: Columns, caption: str = "") -> str:
    """A table for the booktabs package. With a caption it floats."""
    values = [_listed(column) for column in columns.values()]
    align = "".join("r" if all(map(_reads_as_number, column)) else "l" for column in values)
    headings = map(_latex_heading, columns, align)
    rows = [headings, *(map(_latex_cell, row) for row in zip(*values, strict=True))]
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    lines = [rf"\begin{{tabular}}{{{align}}}", r"\toprule", head, r"\midrule", *body]
    lines += [r"\bottomrule", r"\end{tabular}"]
    if caption:
        opening = [r"\begin{table}", r"\centering", rf"\caption{{{_latex_cell(caption)}}}"]
        lines = [*opening, r"\small\setlength{\tabcolsep}{2.5pt}", *lines, r"\end{table}"]
    return "\n".join([r"% Needs \usepackage{booktabs}.", *lines, ""])


def with_interval(mean: float, low: float, high: float) -> str:
    """Such as "41.2 [40.8, 41.9]". One seed has no interval."""
    if math.isnan(mean):
        return ""
    return number(mean) if math.isnan(low) else f"{number(mean)} [{number(low)}, {number(high)}]"


def _listed(column: Any) -> list[Any]:
    return column.tolist() if isinstance(column, np.ndarray) else list(column)


def _csv_cells(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "iuf":
        words = column.astype(str)  # the shortest that read back, in 32 bits too
        return np.where(np.isnan(column), "", words).tolist()
    return list(map(_csv_cell, _listed(column)))


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        runs = _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value)
        return f"'{value}" if runs else value
    return int(value) if isinstance(value, bool | np.bool_) else "" if value != value else value


def _reads_as_number(value: Any) -> bool:
    return not isinstance(value, str) or re.fullmatch(r"[\d\s.,%e\[\]+−–-]*", value) is not None


def _latex_heading(heading: str, align: str) -> str:
    lines = list(map(_latex_cell, textwrap.wrap(heading, _HEADING_LETTERS, break_long_words=False)))
    return rf"\shortstack[{align}]{{{_LINE_BREAK.join(lines)}}}" if lines[1:] else "".join(lines)


def _latex_cell(value: Any) -> str:
    if value is None or value != value:
        return "--"
    text = (number(value, 4) if isinstance(value, float) else str(value)).translate(_LATEX)
    text = _INTERVAL.sub(r" {\\scriptsize\1}", text)
    # At the start of a row, these would be read as an argument of the line break before.
    return "{}" + text if text.lstrip().startswith(("[", "*")) else text
