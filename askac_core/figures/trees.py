"""The two layouts of the coupling tree. In both, skills are at the bottom and y points up."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.layers import round_ticks
from askac_core.figures.words import counted
from askac_core.record.parts import parts_first

# `first` and `second` are the rows of its parts in the same table; -1 unless it is a complex.
TREE_NODE = np.dtype(
    [
        ("option", np.int32),
        ("x", np.float64),  # skills are one unit apart
        ("y", np.float64),
        ("first", np.int32),
        ("second", np.int32),
        ("alive", np.bool_),
    ]
)
Parts = Mapping[int, Sequence[int]]  # of each skill that chooses among some
_GAP = 0.6  # between two trees
_UNTANGLING_ROUNDS = 12


@dataclass(frozen=True, eq=False)
class Tree:
    """The placed nodes and the links of a tree of options."""

    nodes: NDArray[Any]  # TREE_NODE rows; parts come before their complex
    links: NDArray[Any]  # pairs of rows: a whole and one of its parts
    axis: str
    ticks: list[tuple[float, str]]
    note: str  # what is shown, of how much

    @property
    def at_bottom(self) -> NDArray[np.bool_]:
        """Which nodes are plain skills."""
        return self.nodes["y"] == self.nodes["y"].min(initial=np.inf)


def _binary_links(nodes: NDArray[Any]) -> NDArray[Any]:
    wholes = np.flatnonzero(nodes["first"] >= 0)
    parts = np.column_stack([nodes["first"][wholes], nodes["second"][wholes]])
    return np.column_stack([wholes.repeat(2), parts.ravel()])


def structure(
    options: NDArray[Any], leaves: int = 32, focus: Sequence[int] = (), parts: Parts | None = None
) -> Tree:
    """Fig. 7: whole binary trees side by side, whose skills run from left to right.

    Hundreds of complexes that share parts would make a tangle, so a shared part is drawn in each
    tree that has it, and only as many trees as have about `leaves` skills in all: those of `focus`,
    then the largest living ones, then dropped ones. Until a coupling, the skills stand alone.

    `parts` are a snapshot's. Where skills choose among parts, their `levels` are drawn instead,
    unless there is a complex to show.
    """
    alive, size = options["alive"], options["size"]
    choosing = {option: own for option, own in (parts or {}).items() if own and size[option] == 1}
    if choosing and (not (size > 1).any() or any(option in choosing for option in focus[:1])):
        return levels(options, choosing, leaves, focus)
    ranked, parts_of = np.lexsort((-size, ~alive)), partial(halves, options)
    wanted = size > 1 if (size > 1).any() else alive
    roots: list[int] = []
    shown: set[int] = set()
    for option in [*focus, *ranked[wanted[ranked]].tolist()]:
        if option not in shown and (size[option] <= leaves or option in focus or not roots):
            within = set(parts_first([option], parts_of))
            leaves += size[list(within.intersection(roots))].sum() - size[option]
            roots = [root for root in roots if root not in within] + [option]
            shown |= within
        if leaves <= 0 and shown.issuperset(focus):
            break

    rows: list[tuple[Any, ...]] = []
    x = 0.0
    for root in sorted(roots, key=lambda option: (size[option] == 1, option)):
        waiting: list[int] = []
        for option in parts_first([root], parts_of, repeat=True):
            if size[option] == 1:
                rows.append((option, x, 1, -1, -1, alive[option]))
                x += 1
            else:
                second, first = waiting.pop(), waiting.pop()
                middle = (rows[first][1] + rows[second][1]) / 2
                rows.append((option, middle, size[option], first, second, alive[option]))
            waiting.append(len(rows) - 1)
        x += _GAP * (size[root] > 1)

    nodes = np.array(rows, TREE_NODE)
    hidden = np.count_nonzero(np.delete(alive & (size > 1), list(shown)))
    note = _counts_note(options) + (f"; {hidden:,} not shown" if hidden else "")
    ticks = hierarchy_ticks(int(nodes["y"].max(initial=0)))
    return Tree(nodes, _binary_links(nodes), "Skills in the complex", ticks, note)


def levels(options: NDArray[Any], parts: Parts, leaves: int, focus: Sequence[int] = ()) -> Tree:
    """Skills that choose among any number of parts, such as Louvain's, each at its level.

    Unfolded whole, one would have thousands of leaves. So each shows all its parts, and only the
    highest of those shows its own in turn. Trees of the top level are added while there is room.
    """
    level = np.maximum(options["level"], 1)
    rows: list[tuple[Any, ...]] = []
    links: list[tuple[int, int]] = []
    x = 0.0

    def add(option: int, unfolded: bool) -> int:
        nonlocal x
        own = list(parts.get(option, ())) if unfolded else []
        highest = max(own, key=lambda part: (level[part], part in focus), default=None)
        added = [add(part, part == highest) for part in own]
        middle = (rows[added[0]][1] + rows[added[-1]][1]) / 2 if added else x
        x += not added
        links.extend((len(rows), row) for row in added)
        rows.append((option, middle, level[option], -1, -1, options["alive"][option]))
        return len(rows) - 1

    def width(option: int) -> int:
        own = parts.get(option)
        return len(own) - 1 + width(max(own, key=level.__getitem__)) if own else 1

    top = max(level[list(parts)])
    for root in [*focus, *(option for option in parts if level[option] == top)]:
        if all(root != row[0] for row in rows) and (
            root in focus or not rows or x + width(root) <= leaves
        ):
            add(root, unfolded=True)
            x += _GAP
    nodes, counts = np.array(rows, TREE_NODE), np.bincount(level[options["alive"]])[1:]
    note = f"Skills by level: {', '.join(f'{count:,}' for count in counts)}; a few are unfolded"
    return Tree(
        nodes, np.array(links, int).reshape(-1, 2), "Level", hierarchy_ticks(len(counts)), note
    )


def hierarchy_ticks(height: int) -> list[tuple[float, str]]:
    """Ticks from 1 up to the height, which is the last of them."""
    height = max(height, 2)
    every = -(-height // 9)
    levels = [*range(1, height - every + 1, every), height]
    return [(float(level), str(level)) for level in levels]


def dendrogram(options: NDArray[Any]) -> Tree:
    """Fig. 16: every complex once, at the log₂ of the episode that made it, between its parts."""
    complexes = np.flatnonzero(options["size"] > 1)
    largest_first = complexes[np.argsort(-options["size"][complexes], kind="stable")].tolist()
    in_order = parts_first(largest_first, partial(halves, options))
    skills = [option for option in in_order if options["size"][option] == 1]
    nodes = np.zeros(len(skills) + len(complexes), TREE_NODE)
    nodes["option"] = np.append(skills, complexes)
    row_of = np.full(len(options) + 1, -1)
    row_of[nodes["option"]] = np.arange(len(nodes))
    listed = options[nodes["option"]]
    nodes["alive"] = listed["alive"]
    nodes["first"], nodes["second"] = row_of[listed["first"]], row_of[listed["second"]]

    x = _untangled(np.column_stack([nodes["first"], nodes["second"]])[len(skills) :], len(skills))
    # The couplings of one episode are spread over it, so that a complex is above its parts.
    born = options["born_episode"][complexes]
    before, upto = np.searchsorted(born, born), np.searchsorted(born, born, "right")
    y = np.log2(born + (np.arange(len(born)) - before) / (upto - before))
    low, high = (y.min(), y.max()) if len(y) else (1.0, 1.0)
    floor = low - max(0.1 * (high - low), 0.15)
    nodes["x"], nodes["y"] = x, np.append(np.full(len(skills), floor), y)
    ticks = _episode_ticks(low, high)
    return Tree(nodes, _binary_links(nodes), "Episode (log₂ scale)", ticks, _counts_note(options))


def _untangled(parts: NDArray[Any], skills: int) -> NDArray[np.float64]:
    """x for the skills, then the complexes. Skills drift to their complexes while bars shorten."""
    order, best, shortest = np.arange(skills), np.zeros(0), math.inf
    wholes = np.arange(skills, skills + len(parts)).repeat(2)
    for _ in range(_UNTANGLING_ROUNDS):
        places = np.argsort(order).astype(float).tolist()
        for first, second in parts.tolist():
            places.append((places[first] + places[second]) / 2)
        x = np.array(places)
        if (length := np.abs(x[parts[:, 0]] - x[parts[:, 1]]).sum()) < shortest:
            best, shortest = x, length
        pull = np.bincount(parts.ravel(), x[wholes])[:skills] / np.bincount(parts.ravel())[:skills]
        order = np.lexsort((x[:skills], pull))
    return best


def _episode_ticks(low: float, high: float) -> list[tuple[float, str]]:
    first, last = math.floor(2**low + 1e-9), math.floor(2**high + 1e-9)
    if high - low > 2.5:
        episodes = [2.0**power for power in range(0, 21, 1 + (high - low > 8))]
    else:
        episodes = round_ticks(first, last)
    whole = sorted({int(episode) for episode in episodes if episode % 1 == 0})
    clear = [at for at in whole if first < at <= last and math.log2(at / first) > (high - low) / 12]
    return [(math.log2(episode), f"{episode:,}") for episode in (first, *clear)]


def halves(options: NDArray[Any], option: int) -> list[int]:
    """The first and the second part of a complex. A skill has none."""
    first, second = int(options["first"][option]), int(options["second"][option])
    return [first, second] if first >= 0 else []


def _counts_note(options: NDArray[Any]) -> str:
    alive = options["alive"][options["size"] > 1]
    dropped = f", {np.count_nonzero(~alive):,} dropped" if not alive.all() else ""
    if not len(alive):
        return f"{counted(int(options['alive'].sum()), 'skill')}, none coupled"
    return counted(int(alive.sum()), "complex", "complexes") + dropped
