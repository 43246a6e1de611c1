"""Turning what a user gave into lines of text."""

import csv
import json
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from askac_core.errors import InputError

MAX_BYTES = 40_000_000  # a map of the largest size fits, with separators and in UTF-16
HEAD_SIZE = 200_000  # bytes or characters that tell what a file holds; any Pinball table fits
MAX_LINES = 100_000
MAX_REWARD = 1e9
DELIMITERS = ",;\t|"
SPACES = " "  # in place of a delimiter: any run of white space
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.ASCII)

_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
# Invisible marks that editors leave behind, and the dashes that they put for a hyphen.
_TYPOGRAPHY = {"\ufeff": "", "\u200b": "", "\x1a": "", "−": "-", "–": "-"}


class Line(NamedTuple):
    number: int  # from 1
    text: str


def content_of(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The bytes of a file; of a file past the limit, just enough of them to be refused."""
    try:
        with path.expanduser().open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {str(path)[:200]}: {error.strerror}.") from None


def check_length(content: str | bytes) -> None:
    if len(content) > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")


def lines_of(content: str | bytes) -> list[Line]:
    check_length(content)
    if isinstance(content, bytes):
        content = content.decode(json.detect_encoding(content), errors="replace")
    if _CONTROL.search(content[:4096]) or "\0" in content:
        raise InputError("The file is binary, not text. Save it as plain text or CSV.")
    text = unicodedata.normalize("NFKC", content)
    for typed, meant in _TYPOGRAPHY.items():
        text = text.replace(typed, meant)
    if not text.strip():
        raise InputError("The file is empty.")
    lines = text.splitlines()
    if len(lines) > MAX_LINES:
        raise InputError(f"The file has more than the limit of {MAX_LINES:,} lines.")
    return [Line(*numbered) for numbered in enumerate(lines, 1)]


def split_fields(text: str, separator: str) -> list[str]:
    """Split a line at a delimiter, or at SPACES. Quotes keep a field together."""
    text = " ".join(text.split()) if separator == SPACES else text
    if '"' in text and len(text) < csv.field_size_limit():
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    return text.split(separator)


def skipped_note(lines: list[Line]) -> list[str]:
    """A note that names the lines that a reader left out, unless they are all blank."""
    shown = [
        f"{number} ({text.strip(DELIMITERS + ' ')[:30] or 'empty'})"
        for number, text in lines
        if text.strip(" ")
    ]
    listed = ", ".join(shown[:5]) + f" and {len(shown) - 5:,} more" * (len(shown) > 5)
    return [f"Skipped: line{'s' * (len(shown) > 1)} {listed}."] if shown else []
