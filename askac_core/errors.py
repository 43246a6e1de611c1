"""The error that users are meant to see, and the checks that most often raise it."""

from typing import Any


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause.

    >>> whole_number("seeds", 2.5)
    Traceback (most recent call last):
    askac_core.errors.InputError: seeds must be a whole number, not 2.5.
    """


def one_of(name: str, value: Any, known: Any) -> Any:
    if value not in known:
        raise InputError(f"{name} must be one of {', '.join(map(str, known))}, not {value!r}.")
    return value


def whole_number(name: str, value: object, least: int | None = None) -> int:
    number = getattr(value, "__index__", lambda: None)()
    if number is None or abs(number) >= 2**62 or (least is not None and number < least):
        bound = "" if least is None else f" of at least {least}"
        raise InputError(f"{name} must be a whole number{bound}, not {value!r}.")
    return number
