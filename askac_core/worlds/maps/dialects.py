"""What each symbol means in each dialect. Letter case never matters."""

import re
import string
from collections import Counter
from typing import NamedTuple

from askac_core.worlds.cells import KINDS

BLANK = " "
FLOORS = ".-f0"  # the symbols for plain floor, over all dialects
# A cell that spells its kind out gets a capital, which no other cell has.
SPELLED = dict(zip(KINDS, "FWSGLH", strict=True))


class Dialect(NamedTuple):
    name: str
    kinds: dict[str, int]  # by symbol

    def legend(self) -> str:
        return " ".join(s.upper() for s in self.kinds if s != BLANK and not s.isupper())


def _dialect(name: str, *symbols: str) -> Dialect:
    """Make a dialect. `symbols` are those for floor, wall, start, goal, lava and hole."""
    kinds = {symbol: kind for kind, each in enumerate(symbols) for symbol in each}
    return Dialect(name, kinds | {SPELLED[name]: kind for kind, name in enumerate(KINDS)})


NATIVE = _dialect("native", ".", "#", *"sglh")
SIMPLEENVS = _dialect("simpleenvs", ".a" + string.digits, "#", *"sglh")  # numbers are rewards
EIGENOPTIONS = _dialect("eigenoptions", *".xsg")
MOVINGAI = _dialect("MovingAI", ".gs", "@otw")
_WITHOUT_HEADER = (
    _dialect("option-critic", BLANK, *"wsg"),
    _dialect("simple_rl", *"-wagl"),
    _dialect("FrozenLake", "f", "", *"sg", "", "h"),
    EIGENOPTIONS,
    _dialect("occupancy", "0.", *"1sg"),
    *(_dialect("plain", ".", wall, *"sg") for wall in "w@"),
)


def likeliest(rows: list[str], separated: bool) -> Dialect:
    """The dialect that knows most symbols in a sample of the rows."""
    symbols = Counter("".join(row[:2000] for row in rows[:: 1 + len(rows) // 100]))
    # Numbers alone are codes whose meaning we cannot know, rather than rewards.
    walls = symbols["#"] + symbols[SPELLED["wall"]]
    ones_are_walls = symbols["1"] > walls and any(re.fullmatch(r" *9?111+ *", row) for row in rows)
    has_rewards = separated and (walls or symbols["."]) and not ones_are_walls
    dialects = (SIMPLEENVS if has_rewards else NATIVE, *_WITHOUT_HEADER)
    return max(dialects, key=lambda d: sum(symbols[s] for s in d.kinds if s != BLANK))
