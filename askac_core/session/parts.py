"""Histories and snapshots as named parts, each an array or a JSON value, and parts as bytes.

The one-file form keeps each part as a member of a zip. The store keeps a group of them in a row.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import MISSING, asdict, fields
from functools import cache
from itertools import chain
from typing import Any, TypeVar, get_type_hints

import numpy as np
import orjson
import zstandard
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray
from pydantic import TypeAdapter

from askac_core.compiled import as_bytes
from askac_core.record.events import EVENTS
from askac_core.record.history import EDGE_CHANGE, EPISODE, History
from askac_core.record.snapshot import EDGE, NODE, OPTION, Snapshot

Parts = dict[str, Any]
Packed = TypeVar("Packed")

_SNAPSHOT_TABLES = {"nodes": NODE, "edges": EDGE, "options": OPTION}
# A field that was added after format 1 has a default, which older snapshots read as.
_SNAPSHOT_ARRAYS = {
    field.name: field.default_factory()
    for field in fields(Snapshot)
    if field.default_factory is not MISSING and isinstance(field.default_factory(), np.ndarray)
}
_SNAPSHOT_VALUES: dict[str, TypeAdapter[Any]] = {
    field.name: TypeAdapter(get_type_hints(Snapshot)[field.name])
    for field in fields(Snapshot)
    if field.name not in _SNAPSHOT_TABLES | _SNAPSHOT_ARRAYS
}
_WORTH_A_THREAD_BYTES = 100_000
_described = cache(dtype_to_descr)


def as_json(value: Any, option: int = 0) -> bytes:
    # A plug-in's evidence may hold anything.
    option |= orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(value, default=str, option=option)


def history_parts(history: History) -> Parts:
    """A history to store. An older release's event is written without the fields added since."""
    events = [
        {name: value for name, value in event if name == "kind" or name in event.model_fields_set}
        for event in history.events
    ]
    return {"episodes": history.episodes, "edges": history.edges, "events": events}


def history_from(parts: Parts) -> History:
    episodes, edges = _table(parts["episodes"], EPISODE), _table(parts["edges"], EDGE_CHANGE)
    # In batches: pydantic would list every error of a long bad list before it raised.
    listed = parts["events"]
    batches = (listed[start : start + 1000] for start in range(0, len(listed), 1000))
    return History(episodes, edges, [*chain.from_iterable(map(EVENTS.validate_python, batches))])


def snapshot_parts(snapshot: Snapshot) -> Parts:
    agent = {name: getattr(snapshot, name) for name in _SNAPSHOT_VALUES}
    arrays = {name: getattr(snapshot, name) for name in _SNAPSHOT_TABLES | _SNAPSHOT_ARRAYS}
    return {"agent": agent | {"moment": asdict(snapshot.moment)}, **arrays}


def snapshot_from(parts: Parts) -> Snapshot:
    agent = dict(parts["agent"])
    facts = agent["facts"].items()
    agent["facts"] = {name: np.nan if value is None else value for name, value in facts}  # JSON
    values = {
        name: kind.validate_python(agent[name])
        for name, kind in _SNAPSHOT_VALUES.items()
        if name in agent
    }
    values |= {name: _table(parts[name], dtype) for name, dtype in _SNAPSHOT_TABLES.items()}
    for name in _SNAPSHOT_ARRAYS.keys() & parts.keys():
        array, model = parts[name], _SNAPSHOT_ARRAYS[name]
        if (array.dtype, array.shape[1:]) != (model.dtype, model.shape[1:]) or not array.ndim:
            raise ValueError(f"{name} is not the array that it should be")
        values[name] = array
    return Snapshot(**values)


def _table(rows: NDArray[Any], dtype: np.dtype) -> NDArray[Any]:
    """Match stored rows to `dtype` by column name. A column added since reads as zeros."""
    if rows.ndim != 1 or not rows.dtype.names or rows.itemsize < dtype.itemsize / 4:
        raise ValueError("an array is not the table that it should be")
    if rows.dtype == dtype:
        return rows
    table = np.zeros(len(rows), dtype)
    for name in set(rows.dtype.names) & set(dtype.names or ()):
        table[name] = rows[name]
    return table


def pack(parts: Parts) -> bytes:
    """One Zstandard frame with a checksum: a line of JSON, then the bytes of each array."""
    arrays = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
    header = {
        "values": {name: part for name, part in parts.items() if name not in arrays},
        "arrays": [(name, _described(part.dtype), part.shape) for name, part in arrays.items()],
    }
    return compress([as_json(header, orjson.OPT_APPEND_NEWLINE), *map(as_bytes, arrays.values())])


def compress(pieces: list[Any]) -> bytes:
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    stream = compressor.compressobj(sum(map(len, pieces)))
    return b"".join([*map(stream.compress, pieces), stream.flush()])


def size_of(parts: Parts) -> int:
    return sum(getattr(part, "nbytes", 0) for part in parts.values())


def meanwhile(packing: Callable[[], Packed], size: int) -> Future[Packed]:
    """Pack this many bytes, on another core if they are many. Nobody may change them meanwhile."""
    if size < _WORTH_A_THREAD_BYTES:
        packed: Future[Packed] = Future()
        packed.set_result(packing())
        return packed
    thread = ThreadPoolExecutor(1)  # one that was kept would hang in a process that a user forks
    packed = thread.submit(packing)
    thread.shutdown(wait=False)
    return packed


def unpack(packed: bytes) -> Parts:
    """Undo `pack`. The arrays are read-only."""
    content = zstandard.decompress(packed)
    offset = content.index(b"\n") + 1
    header = orjson.loads(content[:offset])
    parts = header["values"]
    for name, description, shape in header["arrays"]:
        dtype = descr_to_dtype(description)
        if dtype.hasobject:
            raise ValueError("an array holds Python objects")
        parts[name] = np.ndarray(shape, dtype, content, offset)
        offset += parts[name].nbytes
    return parts
