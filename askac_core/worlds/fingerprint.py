"""A digest of what a Python value holds and does, which is the same in every process."""

import dis
import hashlib
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_DEEPEST = 40


def fingerprint(value: Any) -> str:
    """Digest data by its content, and the user's own functions and classes by their code."""
    return _Digester().digest([value], 0)[:16]


def is_installed(definition: Any) -> bool:
    """Whether a class or function comes from a library, so that its name says what it is."""
    name = getattr(definition, "__module__", None) or ""
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    return "-packages" in file or name.partition(".")[0] in {"askac_core", *sys.stdlib_module_names}


class _Digester:
    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, str]] = {}  # holding each value keeps its id its own

    def digest(self, value: Any, depth: int) -> str:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | bytes | Number | Enum | range | PurePath):
            return repr(value)
        if id(value) not in self._known and depth < _DEEPEST:
            self._known[id(value)] = value, "cycle"
            parts = [self.digest(part, depth + 1) for part in _parts(value)]
            ordered = sorted(parts) if isinstance(value, set | frozenset | Mapping) else parts
            text = " ".join(ordered).encode(errors="backslashreplace")
            self._known[id(value)] = value, hashlib.sha256(text).hexdigest()
        return self._known.get(id(value), (None, "deep"))[1]


def _parts(value: Any) -> Iterator[Any]:
    match value:
        case np.ndarray():
            plain = not value.dtype.hasobject
            yield from (value.shape, value.dtype.str)
            yield hashlib.sha256(value.tobytes()).digest() if plain else value.tolist()
        case Mapping():
            yield from value.items()
        case list() | tuple() | set() | frozenset() | deque() | bytearray():
            yield from value
        case ModuleType():
            yield value.__name__
        case CodeType():
            yield from (value.co_code, value.co_consts, value.co_names)
        case type() | FunctionType() if is_installed(value):
            yield from (value.__module__, value.__qualname__)
        case type():
            yield value.__bases__
            yield {name: part for name, part in vars(value).items() if not _is_bookkeeping(name)}
        case FunctionType():
            yield from (value.__code__, value.__defaults__, value.__kwdefaults__)
            with suppress(ValueError):  # a cell that is still empty
                yield [cell.cell_contents for cell in value.__closure__ or ()]
            yield {name: value.__globals__.get(name) for name in _names_in(value.__code__)}
        case MethodType() | staticmethod() | classmethod():
            yield value.__func__
        case property():
            yield value.fget
        case partial():
            yield from (value.func, value.args, value.keywords)
        case object(digest=str(digest)) if is_installed(type(value)):  # one of our worlds
            yield digest
        case _:
            slots = getattr(type(value), "__slots__", ())
            yield from (type(value), getattr(value, "__dict__", None))
            yield [getattr(value, name, None) for name in slots]


def _is_bookkeeping(name: str) -> bool:
    return name.startswith(("__", "_abc_")) and name not in ("__init__", "__call__")


def _names_in(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
