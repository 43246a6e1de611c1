"""The work of one run, and how it is spread over this machine's cores."""

import os
import pickle
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from askac_core import __version__
from askac_core.agents import plugins
from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments.runs import run_recipe
from askac_core.experiments.sweeps import pools
from askac_core.experiments.sweeps.folder import SweepFolder, record_of
from askac_core.params import Params
from askac_core.worlds.base import World
from askac_core.worlds.catalog import load_world

Run = tuple[int, dict[str, Any]]  # its number and its parameters
Records = Generator[bytes | None]  # of runs as they end; None for one that was cancelled

_RUNS_AHEAD = 6  # a worker


class _Cancelled(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Task:
    """What the runs of a sweep share. A worker needs no file of the client's."""

    packed_world: bytes
    plugins: bytes
    bin_ends: NDArray[np.int64]
    folder: SweepFolder | None  # to see if the sweep is cancelled, where the workers can
    version: str = __version__

    def __call__(self, run: Run) -> bytes | None:
        """Do a run in a worker."""
        if self.version != __version__:
            raise InputError(f"A worker has version {__version__}; this needs {self.version}.")
        plugins.install(self.plugins)
        # An environment given in Python holds state, and a Dask worker may have several threads.
        world = _stateless_world(self.packed_world) or pickle.loads(self.packed_world)
        return self.perform(run, world)

    def perform(
        self, run: Run, world: World, meanwhile: Callable[[], None] = lambda: None
    ) -> bytes | None:
        def between_slices(*_: int) -> None:
            if self.folder and self.folder.cancelled:
                raise _Cancelled
            meanwhile()

        number, params = run
        try:
            between_slices()
            result = run_recipe(Recipe(world, Params.checked(params)), between_slices)
        except _Cancelled:
            return None
        return record_of(number, result, self.bin_ends)


def packed(world: World) -> bytes:
    """For sending to a worker. Empty for an environment that cannot be sent."""
    try:
        return cloudpickle.dumps(world if world.source.kind == "object" else world.source)
    except (TypeError, pickle.PicklingError):
        return b""


@lru_cache(maxsize=2)
def _stateless_world(packed_world: bytes) -> World | None:
    source = pickle.loads(packed_world)
    return None if isinstance(source, World) else load_world(source)


def on_cores(
    task: Task, runs: Iterator[Run], count: int, size: int, niceness: int, world: World | None
) -> Records:
    """Share runs among `size` workers and, given the world, this process.

    Results then come while the workers are still starting, and a small sweep never waits for them.
    """
    given: set[Future[Any]] = set()
    left = count

    def take(most: int) -> list[Run]:
        nonlocal left
        taken = list(islice(runs, max(most, 0)))
        left -= len(taken)
        return taken

    def feed_workers() -> None:
        if world is None or started.done():
            busy = sum(not future.done() for future in given)
            share = max((left + busy + 1) * size // (size + 1), size)
            for run in take(min(share, size * _RUNS_AHEAD) - busy):
                given.add(pool.submit(task, run))

    with pools.borrowed(size, niceness) as pool:
        started = pool.submit(os.getpid)
        while True:
            feed_workers()
            if ended := {future for future in given if future.done()}:
                given.difference_update(ended)
                yield from (future.result() for future in ended)
            elif world and (mine := take(1)):
                yield task.perform(mine[0], world, feed_workers)
            elif given:
                wait(given, return_when=FIRST_COMPLETED)
            else:
                return
