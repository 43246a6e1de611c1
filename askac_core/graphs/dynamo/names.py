"""Changes to a graph whose nodes have names, as rows of numbers."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError

Ids = dict[Hashable, int]


def has_names(rows: Any) -> bool:
    """Whether some row calls a node by a text or a tuple."""
    if isinstance(rows, np.ndarray) or not np.iterable(rows):
        return False
    ends = (end for row in rows if isinstance(row, tuple | list) for end in row[:2])
    return any(isinstance(end, str | tuple) for end in ends)


def numbered(rows: Iterable[Any], ids: Ids) -> NDArray[np.float64]:
    """(u, v, weight change) rows with ids in place of names. New names are added to `ids`."""
    try:
        numbers = [
            (ids.setdefault(u, len(ids)), ids.setdefault(v, len(ids)), w) for u, v, w in rows
        ]
        return np.array(numbers, np.float64).reshape(-1, 3)
    except (TypeError, ValueError) as error:
        raise InputError(f"changes must be rows of two nodes and a number: {error}") from error
