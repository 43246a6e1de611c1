"""Numbers for the states of an environment that has a `state_key`, in the order first seen."""

from collections.abc import Hashable
from typing import Any

import orjson

from askac_core.errors import InputError
from askac_core.worlds.keys import key_from, plain, position_of
from askac_core.worlds.plugged import Description

MAX_STATES = 200_000  # unless `max_states` says otherwise


class Numbering:
    """One run's states. `lines` has a line of JSON for each: [key], or [key, x, y]."""

    def __init__(self, description: Description, limit: int, originals: dict[Any, Any]) -> None:
        """Start empty. `originals` collects keys that JSON cannot hold, by their stand-ins."""
        self._key_of: Any = description.state_key
        self._positions, self._limit, self._originals = description.positions, limit, originals
        self.lines = bytearray()
        self._count = 0
        self._states: dict[Hashable, int] = {}
        self._restored: dict[bytes, int] = {}  # by line, the states not seen since `restore`

    def state(self, observation: Any) -> int:
        key = self._key_of(observation)
        try:
            return self._states[key]
        except KeyError:
            self._states[key] = state = self._number(key)
            return state
        except TypeError:
            raise InputError(
                f"state_key returned {repr(key)[:80]}, which cannot be hashed. Return numbers, "
                "text or tuples of them; for an array, tuple(array.flat) or array.tobytes()."
            ) from None

    def restore(self, lines: bytes) -> None:
        if lines != self.lines:
            self.lines, self._states, self._count = bytearray(lines), {}, lines.count(b"\n")
            self._restored = {line: state for state, line in enumerate(lines.splitlines(True))}

    def _number(self, key: Hashable) -> int:
        stored = plain(key)
        place = () if self._positions is None else position_of(self._positions, key)
        line = orjson.dumps([stored, *place], option=orjson.OPT_APPEND_NEWLINE)
        if line in self._restored:
            return self._restored.pop(line)
        if self._count == self._limit:
            raise InputError(
                f"The environment has more than the limit of {self._limit:,} states. If its key "
                "holds a clock, a score or a real number, leave that out; else raise max_states."
            )
        if key_from(stored) != key:
            self._originals[key_from(stored)] = key
        self.lines += line
        self._count += 1
        return self._count - 1
