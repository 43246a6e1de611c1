"""Lists of values as people type them."""

import re
from collections.abc import Iterable
from typing import Any

from askac_core.errors import InputError

# 1,500 or 10,000 or 1 000 or 0,05
_ONE_NUMBER = re.compile(r"(?<!\S)[1-9],\d{3}(?!\S)|(?<![\d.])\d+[,\s]0\d+")


def split_values(text: str) -> list[str]:
    """Split at commas or spaces. Refuses a comma that may be part of a number."""
    # Beside semicolons a comma may be a decimal mark, so there it separates nothing.
    if ";" not in text and (unclear := _ONE_NUMBER.search(text)):
        raise InputError(
            f"{unclear[0]!r} could be one number or two. Write a number without separators, as in "
            "1500 or 0.05, and put a space after the comma between two, as in 1, 500."
        )
    parts = text.split(";") if ";" in text else text.replace(",", " ").split()
    return [part.strip() for part in parts if part.strip()]


def joined_values(values: Iterable[Any]) -> str:
    """Text that `split_values` reads back."""
    words = list(map(str, values))
    if any(re.search(r"[,\s]", word) for word in words):
        return ";".join(words) + ";"
    text = ",".join(words)
    return ", ".join(words) if _ONE_NUMBER.search(text) else text
