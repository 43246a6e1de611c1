"""What logs and edge lists share: text in columns, with names in it."""

import json
import re
import unicodedata
from collections.abc import Hashable, Iterable
from typing import Any

from askac_core.errors import InputError
from askac_core.worlds.keys import label_of
from askac_core.worlds.text import DELIMITERS, SPACES, split_fields

NOT_UTF_8 = "The file is not in UTF-8. Save it as CSV UTF-8."
_ALL_PLAIN = re.compile(r"(?:(?:0|[1-9][0-9]{0,17})\0)*+")
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,17})(\.0+)?", re.ASCII)


def decoded(content: bytes) -> str:
    """Decode a file strictly, since two names that differ in one accent must not become one."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeError:
        raise InputError(NOT_UTF_8) from None


def separator_of(texts: list[str]) -> str:
    """The delimiter that most of these lines have, or else SPACES."""
    written = [re.sub(r"\{.*\}|\(.*?\)", "", text) for text in texts if text.strip()]
    counts = {
        mark: sum(mark in text for text in written) for mark in sorted(DELIMITERS, key=",".count)
    }
    mark = max(counts, key=counts.__getitem__)  # of equals not the comma, which names may hold
    return mark if 2 * counts[mark] > len(written) else SPACES


def fields_of(text: str, separator: str) -> list[str]:
    """Split a line into fields, without spaces around them or empty ones at the end."""
    fields = [field.strip() for field in split_fields(text, separator)]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def column_name(text: str) -> str:
    """Normalise a heading, so that "Next state", "next_state" and "nextState" are one."""
    return re.sub(r"[\W_]", "", text).lower()


def names_in(texts: Iterable[str]) -> tuple[dict[str, Hashable], list[str]]:
    """The name that each text stands for, and notes. Names are numbers if all are whole ones.

    Bob, bob and BOB are one name, unless case seems to matter, as with a and A, or aAb and aab.
    """
    texts = list(texts)
    if _ALL_PLAIN.fullmatch("\0".join([*texts, ""])):  # for speed
        return dict(zip(texts, map(int, texts), strict=True)), []
    names: dict[str, Any] = {text: unicodedata.normalize("NFC", text.strip()) for text in texts}
    if all(map(_WHOLE.fullmatch, names.values())):
        return {text: int(name.partition(".")[0]) for text, name in names.items()}, []
    spellings: dict[str, str] = {}
    first = {
        name: spellings.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        for name in names.values()
    }
    twins = [(name, usual) for name, usual in first.items() if name != usual]
    if not twins or not all(_is_word(name) for twin in twins for name in twin):
        return names, []
    note = "Letter case is ignored, so that {!r} is {!r}.".format(*map(label_of, twins[0]))
    return {text: first[name] for text, name in names.items()}, [note]


def _is_word(name: str) -> bool:
    usual_forms = (name.lower(), name.upper(), name.title(), name.capitalize())
    return sum(map(str.isalpha, name)) > 1 and name in usual_forms
