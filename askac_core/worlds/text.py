"""Turning what a user gave into lines of text."""

import json
import unicodedata
from typing import NamedTuple

from askac_core.errors import InputError

MAX_BYTES = 40_000_000  # a map of the largest size fits, with separators and in UTF-16

# Invisible marks that editors leave behind, and the dashes that they put for a hyphen.
_TYPOGRAPHY = str.maketrans("−–", "--", "\ufeff\u200b\x1a")


class Line(NamedTuple):
    number: int  # from 1
    text: str


def check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")


def lines_of(content: str | bytes) -> list[Line]:
    check_length(len(content))
    if isinstance(content, bytes):
        content = content.decode(json.detect_encoding(content), errors="replace")
    if "\0" in content:
        raise InputError("The file is binary, not text. Save it as plain text or CSV.")
    text = unicodedata.normalize("NFKC", content).translate(_TYPOGRAPHY)
    if not text.strip():
        raise InputError("The file is empty.")
    return [Line(*numbered) for numbered in enumerate(text.splitlines(), 1)]
