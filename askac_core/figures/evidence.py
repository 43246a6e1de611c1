"""What a coupling criterion showed, sorted into facts, tables and a joint distribution."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.words import word
from askac_core.params import Params
from askac_core.record.events import Evidence
from askac_core.record.snapshot import option_name

_OPTION_COLUMNS = ("option", "first", "second")
_HEADINGS = {"q": "Q", "p": "p", "entropy_there": "H there"}
_PROBABILITIES = {
    "entropy": "p(o), p(o′ | o) ∝ exp(Q / temperature)",
    "successions": "p: shares of the pairs last seen from here",
}


@dataclass(frozen=True, eq=False)
class Joint:
    """The part of p(o, o′) that is shown."""

    firsts: list[int]  # an option for each row, likeliest first
    seconds: list[int]  # the same for each column
    p: NDArray[np.float64]  # NaN where the second cannot follow the first
    hidden: float  # the probability of the pairs that did not fit


def joint(evidence: Evidence, most: int = 12, keep: tuple[int, int] | None = None) -> Joint | None:
    """p(o, o′) over at most `most` rows and columns, with the pair `keep` among them."""
    pairs = tables(evidence).get("pairs", {})
    if not {"first", "second", "p"} <= pairs.keys() or not pairs["p"]:
        return None
    p = np.array(pairs["p"], float)

    def likeliest(column: str, kept: int) -> list[int]:
        options, index = np.unique(pairs[column], return_inverse=True)
        ranked = options[np.argsort(-np.bincount(index, p), kind="stable")].tolist()
        return [*ranked[: most - 1], kept] if kept in ranked[most:] else ranked[:most]

    firsts, seconds = map(likeliest, ("first", "second"), keep or (-1, -1))
    matrix = np.full((len(firsts), len(seconds)), np.nan)
    for first, second, chance in zip(pairs["first"], pairs["second"], p, strict=True):
        if first in firsts and second in seconds:
            matrix[firsts.index(first), seconds.index(second)] = chance
    hidden = max(float(p.sum() - np.nansum(matrix)), 0.0)
    rows, columns = (~np.isnan(matrix).all(axis=axis) for axis in (1, 0))
    firsts, seconds = list(compress(firsts, rows)), list(compress(seconds, columns))
    return Joint(firsts, seconds, matrix[np.ix_(rows, columns)], hidden)


def formula(params: Params) -> list[str]:
    """How the criterion works out its entropy H, a line at a time. Empty for a user's own."""
    if params.criterion not in _PROBABILITIES:
        return []
    lines = ["H = −Σ p(o, o′) ln p(o′ | o)", _PROBABILITIES[params.criterion]]
    return lines + ["each term over ln of the number of choices"] * params.normalised_entropy


def facts(evidence: Evidence) -> dict[str, str]:
    """The numbers and texts, ready to read, by heading."""
    return {
        heading(name): word(value)
        for name, value in evidence.items()
        if not isinstance(value, dict)
    }


def tables(evidence: Evidence) -> dict[str, dict[str, list[Any]]]:
    return {name: value for name, value in evidence.items() if isinstance(value, dict)}


def worded(table: dict[str, list[Any]], state_name: Callable[[int], str]) -> dict[str, list[str]]:
    """A table ready to read, with options and states by name."""
    namers = dict.fromkeys(_OPTION_COLUMNS, option_name) | {
        "ends_at": lambda state: state_name(state) if state >= 0 else "–"
    }
    return {
        heading(name): list(map(namers.get(name, word), column)) for name, column in table.items()
    }


def heading(name: str) -> str:
    return _HEADINGS.get(name, name[:1].upper() + name[1:].replace("_", " "))
