"""The graph as it changes: linked lists of edges, and batches of changes checked against them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from askac_core.compiled import NONE, Floats, Ints, helper, kernel
from askac_core.errors import InputError

MAX_NODE = 20_000_000
MAX_WEIGHT = 1e100
ROUNDING = 1e-9  # an edge is gone when no more than this share of its weight remains


class Network(NamedTuple):
    """Linked lists of arcs. An edge is `arc` and `arc ^ 1`; a removed one stays, with no weight."""

    first_arc: Ints  # by node
    next_arc: Ints
    head: Ints
    weight: Floats


class Batch(NamedTuple):
    """The net change of each edge, in order of its ends."""

    low: Ints
    high: Ints
    change: Floats
    arc: Ints  # NONE for an edge that was never there


def checked_batch(network: Network, changes: ArrayLike) -> Batch:
    """Read (u, v, weight change) rows. The order of rows, or of a row's ends, is forgotten."""
    shape = "changes must be rows of three numbers: (u, v, weight change)"
    try:
        rows = np.array(changes, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(shape) from error
    if rows.shape[1:] != (3,) and rows.shape != (0,):
        raise InputError(f"{shape}, not an array of shape {rows.shape}")
    rows = rows.reshape(-1, 3)
    if (bad := _order_ends(rows)) != NONE:
        raise InputError(
            f"change {bad} is {tuple(rows[bad].tolist())}: nodes must be whole numbers from 0 to "
            f"{MAX_NODE:,}, and the weight change a number within ±{MAX_WEIGHT:g}"
        )

    low, high, arc = np.empty((3, len(rows)), np.int32)
    change = np.empty(len(rows))
    count = _net_changes(network, rows[np.lexsort(rows.T[::-1])], Batch(low, high, change, arc))
    if count < 0:
        held = 0.0 if arc[~count] == NONE else network.weight[arc[~count]]
        raise InputError(
            f"cannot take {-change[~count]:g} from the edge ({low[~count]}, {high[~count]}), "
            f"whose weight is {held:g}"
        )
    return Batch(low[:count], high[:count], change[:count], arc[:count])


@kernel
def _order_ends(rows: Floats) -> int:
    """Put the lower end of each row first. Gives the first unusable row, or NONE."""
    for row in range(len(rows)):
        u, v, change = rows[row, 0], rows[row, 1], rows[row, 2]
        if not (0 <= u <= MAX_NODE and 0 <= v <= MAX_NODE and abs(change) <= MAX_WEIGHT):
            return row
        if u != int(u) or v != int(v):
            return row
        if u > v:
            rows[row, 0], rows[row, 1] = v, u
    return NONE


@kernel
def _net_changes(network: Network, rows: Floats, batch: Batch) -> int:
    """Sum sorted rows into `batch` and count its edges; ~edge if that one would turn negative."""
    count, change, moved = 0, 0.0, 0.0
    for row in range(len(rows)):
        low, high = int(rows[row, 0]), int(rows[row, 1])
        change += rows[row, 2]
        moved += abs(rows[row, 2])
        if row + 1 < len(rows) and rows[row + 1, 0] == low and rows[row + 1, 1] == high:
            continue
        arc = _find_arc(network, low, high)
        held = 0.0 if arc == NONE else network.weight[arc]
        if abs(held + change) <= ROUNDING * moved:
            change = -held
        batch.low[count], batch.high[count] = low, high
        batch.change[count], batch.arc[count] = change, arc
        if held + change < 0:
            return ~count
        count += change != 0
        change, moved = 0.0, 0.0
    return count


@helper
def _find_arc(network: Network, low: int, high: int) -> int:
    if high >= len(network.first_arc):
        return NONE
    # Walking both lists in step ends with the shorter, so a hub costs nothing extra.
    outward, inward = network.first_arc[low], network.first_arc[high]
    while outward != NONE and inward != NONE:
        if network.head[outward] == high:
            return outward
        if network.head[inward] == low:
            return inward
        outward, inward = network.next_arc[outward], network.next_arc[inward]
    return NONE


@kernel
def apply_batch(network: Network, arcs: int, batch: Batch) -> int:
    """Change the weights, given room for new arcs after the first `arcs`. Gives their number."""
    for edge in range(len(batch.arc)):
        arc = batch.arc[edge]
        if arc == NONE:
            arc, arcs = arcs, arcs + 2
            _attach(network, arc, batch.low[edge], batch.high[edge])
            _attach(network, arc + 1, batch.high[edge], batch.low[edge])
        network.weight[arc] += batch.change[edge]
        network.weight[arc ^ 1] = network.weight[arc]
    return arcs


@helper
def _attach(network: Network, arc: int, tail: int, head: int) -> None:
    network.head[arc], network.weight[arc] = head, 0.0
    network.next_arc[arc], network.first_arc[tail] = network.first_arc[tail], arc


def drop_removed(network: Network, arcs: int) -> int:
    """Free the arcs of removed edges, and count those that are left."""
    live = 2 * np.flatnonzero(network.weight[:arcs:2])
    if 2 * len(live) == arcs:
        return arcs
    unattached = np.full(len(live), NONE, np.int32)
    edges = Batch(network.head[live + 1], network.head[live], network.weight[live], unattached)
    network.first_arc.fill(NONE)
    return apply_batch(network, 0, edges)
