"""Where compiled kernels are kept between runs.

numba's own cache watches only the file that defines a kernel, so it runs old code after a callee
in another file has changed. This one is keyed by every source that a kernel could call.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core import caching
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[1]
_CALLEES = {
    "compiled": (),
    "worlds": ("compiled",),
    "graphs": ("compiled",),
    "skills": ("compiled", "graphs"),
    "agents": ("compiled", "worlds", "graphs", "skills"),
}


@cache
def source_hash(layer: str) -> str:
    """A digest of the kernel sources in one sub-package and in those that it may call."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for folder in (*_CALLEES.get(layer, _CALLEES), layer):
        for path in sorted((_PACKAGE / folder).rglob("*.py")):
            source = path.read_bytes()
            if folder == "compiled" or b"askac_core.compiled" in source:
                digest.update(source)
    return digest.hexdigest()[:16]


def folder_of(layer: str) -> Path:
    return user_cache_path("askac") / "kernels" / f"{layer}-{source_hash(layer)}"


class _Locator(caching._CacheLocator):
    def __init__(self, function: Any, source_file: str) -> None:
        self._py_file = source_file
        self._module = function.__module__
        self._layer = self._module.split(".")[1]

    def get_cache_path(self) -> str:
        return str(folder_of(self._layer))

    def get_source_stamp(self) -> str:
        return source_hash(self._layer)

    def get_disambiguator(self) -> str:
        return self._module

    @classmethod
    def from_function(cls, function: Any, source_file: str) -> "_Locator":
        return cls(function, source_file)


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):
    _impl_class = _Storage

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # numba would first import all that compiling needs, which takes longer than most runs.
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Two processes saving at once would give two signatures the same file.
        with FileLock(Path(self.cache_path) / "lock"):
            super().save_overload(signature, compiled)
