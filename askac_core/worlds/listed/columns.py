"""What logs and edge lists share: text in columns, with names in it."""

import csv
import json
import re
import unicodedata
from collections.abc import Hashable

from askac_core.errors import InputError
from askac_core.worlds.text import DELIMITERS

SPACES = " "
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,17})(\.0+)?", re.ASCII)


def decoded(content: bytes) -> str:
    """Strictly, since two names that differ in one accent must not become one."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeError:
        raise InputError("The file is not in UTF-8. Save it as CSV UTF-8.") from None


def separator_of(texts: list[str]) -> str:
    """The delimiter that most of these lines have, or else SPACES."""
    written = [re.sub(r"\{.*\}|\(.*?\)", "", text) for text in texts if text.strip()]
    counts = {
        mark: sum(mark in text for text in written) for mark in sorted(DELIMITERS, key=",".count)
    }
    mark = max(counts, key=counts.__getitem__)  # of equals not the comma, which names may hold
    return mark if 2 * counts[mark] > len(written) else SPACES


def fields_of(text: str, separator: str) -> list[str]:
    """Without the spaces around them, and without empty ones at the end."""
    text = " ".join(text.split()) if separator == SPACES else text
    if '"' in text and len(text) < csv.field_size_limit():
        fields = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    else:
        fields = text.split(separator)
    fields = [field.strip() for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def column_name(text: str) -> str:
    """So that "Next state", "next_state" and "nextState" are one."""
    return re.sub(r"[\W_]", "", text).lower()


def names_in(texts: list[str]) -> list[Hashable]:
    """Names as numbers if all are whole numbers, and else as text with one form of each accent."""
    names = {text: unicodedata.normalize("NFC", text.strip()) for text in set(texts)}
    if all(map(_WHOLE.fullmatch, names.values())):
        return [int(names[text].partition(".")[0]) for text in texts]
    return [names[text] for text in texts]
