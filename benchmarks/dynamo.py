"""DynaMo's update of 10 edges beside detection from scratch.

The graph is a square grid, open or cut into 10 × 10 rooms with doors, less 3% of its edges. These
come back in random batches, each spread over the whole map. Ours is the mean time of the last 50,
and then of taking those out again. Peers are timed on the whole graph, already built, with their
default settings; PLM on one core or on all, whichever is faster.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.graphs.dynamo import DynaMo
from benchmarks.harness import Row, now, seconds_each, speedup

BATCH, BATCHES, HELD_BACK = 10, 50, 0.03
TARGETS = {100: (10, 2), 320: (50, 10)}  # by side: against Leiden and against PLM


def grid_edges(side: int, room: int) -> NDArray[np.int64]:
    ids = np.arange(side * side).reshape(side, side)
    rows, columns = np.indices((side, side - 1))
    passable = ((columns + 1) % room != 0) | (rows % room == room // 2)
    return np.concatenate(
        [np.column_stack([grid[:, :-1][passable], grid[:, 1:][passable]]) for grid in (ids, ids.T)]
    )


def feed(detector: DynaMo, changes: NDArray[Any]) -> float:
    """The mean seconds of a batch."""
    batches, began = np.array_split(changes, max(len(changes) // BATCH, 1)), now()
    for batch in batches:
        detector.update(batch)
    return (now() - began) / len(batches)


def _leiden(edges: NDArray[Any]) -> Any:
    import igraph

    return partial(igraph.Graph(edges.tolist()).community_leiden, "modularity")


def leiden_seconds(edges: NDArray[Any]) -> float:
    detect = _leiden(edges)
    return seconds_each(lambda: detect() and None)


def plm_seconds(edges: NDArray[Any]) -> float:
    import networkit

    graph = networkit.GraphFromCoo(tuple(np.ascontiguousarray(edges.T)), n=edges.max() + 1)
    times = []
    for threads in (1, networkit.getMaxNumberOfThreads()):
        networkit.setNumberOfThreads(threads)
        times.append(seconds_each(lambda: networkit.community.PLM(graph).run() and None))
    return min(times)


def _rows(side: int, room: int, shape: str) -> Iterator[Row]:
    edges = grid_edges(side, room)
    changes = np.column_stack([np.random.default_rng(0).permutation(edges), np.ones(len(edges))])
    first, early, timed = np.split(changes, [-int(HELD_BACK * len(edges)), -BATCH * BATCHES])
    detector = DynaMo()
    detector.update(first)
    feed(detector, early)
    adding = feed(detector, timed)
    modularity = detector.modularity
    removing = feed(detector, timed * (1, 1, -1))

    graph, (against_leiden, against_plm) = f"{side * side:,} nodes, {shape}", TARGETS[side]
    leiden, plm = cache(partial(leiden_seconds, edges)), cache(partial(plm_seconds, edges))
    for verb, ours in (("adds", adding), ("removes", removing)):
        work = f"DynaMo {verb} {BATCH} edges: {graph}"
        yield (row := speedup(work, "igraph Leiden", ours, leiden, against_leiden))
        yield speedup(work, "networkit PLM", ours, plm, against_plm)
    share, detail = None, row.detail
    if row.value is not None:
        theirs = _leiden(edges)().modularity
        share, detail = 100 * modularity / theirs, f"{modularity:.4f} against {theirs:.4f}"
    yield Row(f"DynaMo's modularity: {graph}", "igraph Leiden", share, 99, detail, "%")


def measure() -> Iterator[Row]:
    for side in TARGETS:
        yield from _rows(side, 10, "rooms")
        yield from _rows(side, side, "open")
