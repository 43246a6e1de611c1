"""A frame as bytes: the length of a JSON text, the text, then the arrays that it refers to."""

from collections.abc import Mapping
from typing import Any
from zlib import crc32

import numpy as np
import orjson

_ALIGNMENT = 4  # a browser reads 32-bit arrays in place only from such offsets


def pack(head: Mapping[str, Any], parts: Mapping[str, Any], have: Mapping[str, int]) -> bytes:
    """Pack a frame, without each part whose key (a checksum) the page already has."""
    keys = {name: crc32(packed(part)) for name, part in parts.items()}
    keys = {name: key for name, key in keys.items() if have.get(name) != key}
    return packed({**head, "keys": keys, "parts": {name: parts[name] for name in keys}})


def packed(value: Any) -> bytes:
    arrays = bytearray()

    def set_aside(array: Any) -> Any:
        if not isinstance(array, np.ndarray):
            return array.item() if isinstance(array, np.generic) else str(array)
        at = len(arrays)
        arrays.extend(array.tobytes() + bytes(-array.nbytes % _ALIGNMENT))
        return {"$array": array.dtype.name, "at": at, "size": array.size}

    text = orjson.dumps(value, default=set_aside)
    text += b" " * (-len(text) % _ALIGNMENT)
    return len(text).to_bytes(4, "little") + text + arrays
