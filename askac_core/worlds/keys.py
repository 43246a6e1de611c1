"""Users' names for states, which may be any hashable values, as JSON and as labels."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from askac_core.errors import InputError

_LONGEST_LABEL = 60


def plain(key: Any) -> Any:
    """A key as JSON can hold it. One of an unusual type becomes its repr."""
    if type(key) is str or (type(key) is int and abs(key) < 2**63):  # the usual ones, quickly
        return key
    match key:
        case np.generic():
            return plain(key.item())
        case None | bool():
            return key
        case str():
            return str.__str__(key)
        case int():
            return int(key) if abs(key) < 2**63 else {"int": hex(key)}
        case float() if np.isfinite(key):
            return key
        case tuple():
            return [plain(part) for part in key]
        case frozenset():
            return {"set": sorted(map(plain, key), key=repr)}
        case bytes():
            return {"bytes": key.hex()}
    return repr(key)


def key_from(stored: Any) -> Hashable:
    """The inverse of `plain`."""
    match stored:
        case list():
            return tuple(map(key_from, stored))
        case {"set": parts}:
            return frozenset(map(key_from, parts))
        case {"bytes": digits}:
            return bytes.fromhex(digits)
        case {"int": digits}:
            return int(digits, 16)
    return stored


def label_of(key: Any) -> str:
    text = " ".join(str(key_from(plain(key))).split())
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def position_of(positions: Any, key: Hashable) -> tuple[float, float]:
    """Ask the user's `positions`, a mapping or a function, where a state is drawn."""
    try:
        given = positions(key) if callable(positions) else positions[key]
    except LookupError:
        raise InputError(f"positions has nothing for the state {label_of(key)}.") from None
    try:
        x, y = map(float, given)
        if abs(x) < 1e12 and abs(y) < 1e12:
            return x, y
    except (TypeError, ValueError):
        pass
    raise InputError(f"The position of {label_of(key)} must be two numbers, not {given!r}.")
