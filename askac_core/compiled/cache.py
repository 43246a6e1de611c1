"""Where compiled kernels are kept between runs.

numba's own cache watches only the file that defines a kernel, so it runs old code after a callee
in another file has changed. This one is keyed by every source that a kernel could call. It is only
a cache: a file that is damaged, or cannot be read or written, costs a compilation and nothing else.
"""

import hashlib
import logging
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numba
import zstandard
from numba.core import caching, serialize
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[1]
_UNDER_AGENTS = ("compiled", "worlds", "graphs", "skills")
# Each layer of kernel sources, and the layers that it may call. A layer comes after its parent.
_CALLEES = {
    "compiled": (),
    "worlds": ("compiled",),
    "graphs": ("compiled",),
    "skills": ("compiled", "graphs"),
    "agents": _UNDER_AGENTS,
    "agents.tabular": (*_UNDER_AGENTS, "agents"),
    "agents.continuous": (*_UNDER_AGENTS, "agents"),
}
_OUTSIDE = "outside"  # a kernel in a test or a benchmark, which may call any layer


def _layer_of(module: str) -> str:
    inside = [layer for layer in _CALLEES if f"{module}.".startswith(f"askac_core.{layer}.")]
    return inside[-1] if inside else _OUTSIDE


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def source_hashes(package: Path) -> dict[str, str]:
    """For each layer, a digest of its kernel sources and of those that it may call."""
    own = {layer: hashlib.sha256() for layer in _CALLEES}
    for folder in (*_UNDER_AGENTS, "agents"):
        for path in sorted((package / folder).rglob("*.py")):
            source = path.read_bytes()
            if folder == "compiled" or b"askac_core.compiled" in source:
                module = ".".join(("askac_core", *path.relative_to(package).parts))
                own[_layer_of(module)].update(source)
    watched = {layer: (*callees, layer) for layer, callees in _CALLEES.items()}
    compiler = numba.__version__, numba.config.BOUNDSCHECK, int(numba.config.OPT)
    return {
        layer: _digest(compiler, *(own[name].hexdigest() for name in names))
        for layer, names in (watched | {_OUTSIDE: tuple(_CALLEES)}).items()
    }


# Read once, on import: a file that is edited later is not what this process compiles.
source_hash: Callable[[str], str] = source_hashes(_PACKAGE).__getitem__


def _root() -> Path:
    chosen = numba.config.CACHE_DIR  # NUMBA_CACHE_DIR
    return (Path(chosen) / "askac" if chosen else user_cache_path("askac")) / "kernels"


def folder_of(layer: str) -> Path:
    return _root() / f"{layer}-{source_hash(layer)}"


def _bundles(types: Iterable[Any]) -> Iterator[tuple[str, str]]:
    """The module and source hash of each NamedTuple among these numba types, at any depth.

    The class of an argument chooses the body of a `generic`, so its sources are callees too.
    """
    for kind in types:
        if isinstance(kind, numba.types.BaseNamedTuple):
            module = kind.instance_class.__module__
            yield module, source_hash(_layer_of(module))
            yield from _bundles(kind.types)


@cache
def _warn_once(folder: Path, reason: str) -> None:
    logging.getLogger("askac").warning(
        "Compiled code cannot be kept in %s (%s), so each start compiles it again. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to.",
        folder,
        reason,
    )


class KernelCache(caching.NullCache):
    """Keeps each signature of one function in a file of its own, with a checksum."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._layer = _layer_of(function.__module__)
        unwatched = self._layer == _OUTSIDE
        self._own_source = Path(function.__code__.co_filename).read_bytes() if unwatched else b""

    def _path(self, signature: Any, codegen: Any) -> Path:
        machine = sys.implementation.cache_tag, codegen.magic_tuple()
        key = _digest(machine, self._own_source, *map(str, signature), *_bundles(signature))
        return folder_of(self._layer) / f"{self._name}-{key}"

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            packed = self._path(signature, target_context.codegen()).read_bytes()
            payload = pickle.loads(zstandard.decompress(packed))
        except (OSError, zstandard.ZstdError):
            return None
        # numba would import all that compiling needs here, which takes longer than most runs.
        rtsys.initialize(target_context)
        return CompileResult._rebuild(target_context, *payload)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses, which are good for this process only
            return
        path = self._path(signature, compiled.codegen)
        payload = serialize.dumps(compiled._reduce())
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # No lock: what another process reads too early, or writes over, fails its checksum.
            path.write_bytes(zstandard.ZstdCompressor(write_checksum=True).compress(payload))
        except OSError as error:
            _warn_once(_root(), error.strerror)
