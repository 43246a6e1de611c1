"""What each symbol means in each dialect. Letter case never matters."""

import string
from collections import Counter
from typing import NamedTuple

from askac_core.worlds.cells import FLOOR, GOAL, HOLE, LAVA, START, WALL

BLANK = " "
FLOORS = ".-f0"  # the symbols for plain floor, over all dialects


class Dialect(NamedTuple):
    name: str
    kinds: dict[str, int]  # by symbol, in lower case
    numbers_are_rewards: bool = False

    def count_known(self, symbols: Counter[str]) -> int:
        return sum(symbols[symbol] for symbol in self.kinds)

    def legend(self) -> str:
        return " ".join(symbol.upper() for symbol in self.kinds if symbol != BLANK)


_ENDS = {"s": START, "g": GOAL}
_HAZARDS = {"l": LAVA, "h": HOLE}

NATIVE = Dialect("native", {"#": WALL, ".": FLOOR, **_ENDS, **_HAZARDS})
SIMPLEENVS = Dialect(
    "simpleenvs", {**NATIVE.kinds, **dict.fromkeys("a" + string.digits, FLOOR)}, True
)
EIGENOPTIONS = Dialect("eigenoptions", {"x": WALL, ".": FLOOR, **_ENDS})
MOVINGAI = Dialect("MovingAI", {**dict.fromkeys("@otw", WALL), **dict.fromkeys(".gs", FLOOR)})
_WITHOUT_HEADER = (
    Dialect("option-critic", {"w": WALL, BLANK: FLOOR, **_ENDS}),
    Dialect("simple_rl", {"w": WALL, "-": FLOOR, "a": START, "g": GOAL, "l": LAVA}),
    Dialect("FrozenLake", {"f": FLOOR, "h": HOLE, **_ENDS}),
    EIGENOPTIONS,
    Dialect("occupancy", {"1": WALL, "0": FLOOR, **_ENDS}),
    *(Dialect("plain", {wall: WALL, ".": FLOOR, **_ENDS}) for wall in "w@"),
)


def likeliest(symbols: Counter[str], separated: bool) -> Dialect:
    """The dialect that knows most of these symbols."""
    symbols = symbols - Counter({BLANK: symbols[BLANK]})
    # Numbers alone are codes whose meaning we cannot know, rather than rewards.
    first = SIMPLEENVS if separated and (symbols["#"] or symbols["."]) else NATIVE
    return max(first, *_WITHOUT_HEADER, key=lambda dialect: dialect.count_known(symbols))
