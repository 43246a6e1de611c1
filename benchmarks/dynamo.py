"""DynaMo's update of 10 edges beside detection from scratch.

The graph is a square of 10 × 10 rooms joined by doors, less 200 random edges. These come back in
20 batches, so each batch is spread over the whole map. Ours is the mean time of a batch. Peers
are timed on the finished graph, already built, with their default settings; PLM on one core or
on all, whichever is faster.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.graphs.dynamo import DynaMo
from benchmarks.harness import Row, now, seconds_each, speedup

ROOM, BATCH, BATCHES = 10, 10, 20
TARGETS = {100: (10, 2), 320: (50, 10)}  # by side: against Leiden and against PLM


def room_edges(side: int) -> NDArray[np.int64]:
    ids = np.arange(side * side).reshape(side, side)
    rows, columns = np.indices((side, side - 1))
    passable = ((columns + 1) % ROOM != 0) | (rows % ROOM == ROOM // 2)
    return np.concatenate(
        [np.column_stack([grid[:, :-1][passable], grid[:, 1:][passable]]) for grid in (ids, ids.T)]
    )


def update_seconds(edges: NDArray[Any]) -> tuple[float, DynaMo]:
    changes = np.column_stack([np.random.default_rng(0).permutation(edges), np.ones(len(edges))])
    start = DynaMo()
    start.update(changes[BATCH * BATCHES :])
    times = []
    for _ in range(3):
        detector, began = start.copy(), now()
        for batch in np.split(changes[: BATCH * BATCHES], BATCHES):
            detector.update(batch)
        times.append((now() - began) / BATCHES)
    return min(times), detector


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


def measure() -> Iterator[Row]:
    for side, (against_leiden, against_plm) in TARGETS.items():
        edges = room_edges(side)
        ours, detector = update_seconds(edges)
        work = f"DynaMo update of {BATCH} edges, {side * side:,} nodes"
        leiden = speedup(
            work, "igraph Leiden", ours, partial(leiden_seconds, edges), against_leiden
        )
        yield leiden
        yield speedup(work, "networkit PLM", ours, partial(plm_seconds, edges), against_plm)
        share, detail = None, leiden.detail
        if leiden.value is not None:
            theirs = _leiden(edges)().modularity
            share = 100 * detector.modularity / theirs
            detail = f"{detector.modularity:.4f} against {theirs:.4f}"
        yield Row("Its modularity afterwards", "igraph Leiden", share, 99, detail, "%")
