"""Arrays cut into blocks, each named by a digest of its bytes, so that equal ones are kept once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from askac_core.compiled import Arrays, as_bytes, copied
from askac_core.session.parts import Parts, compress

Block = NDArray[np.uint8]

_BLOCK_BYTES = 2**18
_LISTING = "blocks"  # the part that has, for each large array, its length and its digests


def cut(arrays: Arrays) -> tuple[Parts, dict[str, Block]]:
    """Return parts that hold the small arrays and list the large, and views of their blocks."""
    parts: Parts = {_LISTING: {}}
    blocks: dict[str, Block] = {}
    for name, array in arrays.items():
        is_large = array.nbytes > _BLOCK_BYTES
        parts[name] = copied(array[:0] if is_large else array)
        if is_large:
            named = _named_blocks(array)
            parts[_LISTING][name] = len(array), [digest for digest, _ in named]
            blocks.update(named)
    return parts, blocks


class Scratch:
    """Room for copies of blocks. It is used again, since fresh memory is slow to write to."""

    def __init__(self) -> None:
        self._rows = np.empty((0, _BLOCK_BYTES), np.uint8)

    def copies(self, blocks: Mapping[str, Block]) -> dict[str, Block]:
        """Copy blocks over those that were copied before."""
        if len(self._rows) < len(blocks):
            self._rows = np.empty((4 * len(blocks), _BLOCK_BYTES), np.uint8)  # free until used
        copies = {}
        for row, (digest, block) in zip(self._rows, blocks.items(), strict=False):
            copies[digest] = row[: len(block)]
            copies[digest][:] = block
        return copies


def compressed(blocks: Mapping[str, Block]) -> dict[str, bytes]:
    return {digest: compress([block]) for digest, block in blocks.items()}


def digests_in(parts: Parts) -> set[str]:
    return {digest for _, digests in parts[_LISTING].values() for digest in digests}


def joined(parts: Parts, packed: Mapping[str, bytes], similar: Arrays) -> Arrays:
    """Undo `cut`, into new arrays, with compressed blocks.

    Copying is quicker than decompressing, so a block that the array of the same name in `similar`
    has too comes from there. Each of those is removed from `similar` once it has served.
    """
    arrays = {name: copied(part) for name, part in parts.items() if name != _LISTING}
    for name, (length, digests) in parts[_LISTING].items():
        at_hand = dict(_named_blocks(similar.pop(name))) if name in similar else {}
        arrays[name] = np.empty((length, *arrays[name].shape[1:]), arrays[name].dtype)
        for block, digest in zip(_blocks_of(arrays[name]), digests, strict=True):
            same = at_hand.get(digest)
            block.data[:] = zstandard.decompress(packed[digest]) if same is None else same.data
    return arrays


def _blocks_of(array: NDArray[Any]) -> list[Block]:
    content = as_bytes(array)
    return [content[start : start + _BLOCK_BYTES] for start in range(0, len(content), _BLOCK_BYTES)]


def _named_blocks(array: NDArray[Any]) -> list[tuple[str, Block]]:
    return [(xxh3_128_hexdigest(block.data), block) for block in _blocks_of(array)]
