"""Recognising the objects of libraries that are slow to import."""

import sys


def is_a(value: object, module: str, kind: str) -> bool:
    """`isinstance` without an import: whoever has such an object has imported its library."""
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))
