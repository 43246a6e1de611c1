"""Numbers and counts as people read them."""

import re
import unicodedata
from typing import Any


def counted(count: float, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def number(value: float, digits: int = 3) -> str:
    """Word a number: thousands set apart, a true minus, and no more digits than matter."""
    text = f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value + 0:,.{digits}g}"
    return text.replace("-", "−")


def short_number(value: float) -> str:
    """Word a number briefly, with 12k for 12,000 and 3M for three million."""
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return number(value / size) + letter
    return number(value)


def shown(value: Any) -> str:
    """A parameter's value as one would type it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def shortened(name: str, longest: int) -> str:
    """Cut out the middle of a long name: similar names often differ only at their ends."""
    kept = (longest - 1) // 2
    return name if len(name) <= longest else f"{name[:kept]}…{name[len(name) - kept :]}"


def file_stem(name: str, fallback: str) -> str:
    """A user's name for something, with nothing in it that a shell or a path would act on."""
    return re.sub(r"\W+", "-", unicodedata.normalize("NFC", name)).strip("-")[:80] or fallback


def word(value: Any) -> str:
    """Word any cell of a table."""
    if value is None or value != value:
        return "–"
    return number(value, 4) if isinstance(value, float) else str(value)
