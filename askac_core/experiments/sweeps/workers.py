"""The work of one run, and how it is spread over this machine's cores."""

import os
import pickle
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import cloudpickle

from askac_core.agents import plugins
from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments.runs import run_recipe
from askac_core.experiments.sweeps import pools
from askac_core.experiments.sweeps.folder import SweepFolder
from askac_core.experiments.sweeps.plans import FOREIGN, Worlds
from askac_core.experiments.sweeps.records import Layout, Records
from askac_core.params import Params
from askac_core.session.checkpoints import learner_version
from askac_core.worlds.base import World
from askac_core.worlds.catalog import load_world

Finished = Generator[Records | None]  # the record of each job as it ends; None if it was cancelled

_JOBS_AHEAD = 6  # a worker


class _Cancelled(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Job:
    """One run, with all that a worker needs for it: none of the client's files."""

    number: int
    params: dict[str, Any]
    world_name: str
    packed_world: bytes
    plugins: bytes
    layout: Layout
    folder: SweepFolder | None  # to see if the sweep is cancelled, where the workers can
    learner: str  # the client's version of it

    def __call__(self) -> Records | None:
        """Make the run in a worker."""
        if self.learner != learner_version():
            raise InputError(
                "A worker has other code than this process. Install the same release everywhere; "
                "after an upgrade or an edit of it, start Python again."
            )
        plugins.install(self.plugins)
        # An environment holds state, and a Dask worker may have several threads.
        return self.perform(_stateless_world(self.packed_world) or pickle.loads(self.packed_world))

    def perform(self, world: World, meanwhile: Callable[[], None] = lambda: None) -> Records | None:
        def between_slices(*_: int) -> None:
            if self.folder and self.folder.cancelled:
                raise _Cancelled
            meanwhile()

        try:
            between_slices()
            run = run_recipe(Recipe(world, Params.stored(self.params)), between_slices)
        except _Cancelled:
            return None
        return self.layout.record_of(self.number, run)


def packed(world: Any) -> bytes:
    """Pickle a world for a worker.

    Empty for an environment that cannot be sent.

    An environment travels whole, because its id may be registered in this process alone.
    """
    if world.source.kind not in FOREIGN:
        return pickle.dumps(world.source)
    world.env  # noqa: B018  (it is made on first use)
    try:
        return cloudpickle.dumps(world)
    except (TypeError, ValueError, pickle.PicklingError):
        return pickle.dumps(world.source) if world.source.kind == "gym" else b""


@lru_cache(maxsize=16)
def _stateless_world(packed_world: bytes) -> World | None:
    source = pickle.loads(packed_world)
    return None if isinstance(source, World) else load_world(source)


def on_cores(
    jobs: Iterator[Job], count: int, size: int, niceness: int, worlds: Worlds | None
) -> Finished:
    """Share jobs among `size` workers, which may be none, and, given the worlds, this process.

    Results then come while the workers are still starting, and a small sweep never waits for them.
    """
    given: set[Future[Any]] = set()
    left = count

    def take(most: int) -> list[Job]:
        nonlocal left
        taken = list(islice(jobs, max(most, 0)))
        left -= len(taken)
        return taken

    def feed_workers() -> None:
        if pool and (worlds is None or started.done()):
            busy = sum(not future.done() for future in given)
            share = max((left + busy + 1) * size // (size + 1), size)
            given.update(map(pool.submit, take(min(share, size * _JOBS_AHEAD) - busy)))

    with pools.borrowed(size, niceness) if size else nullcontext() as pool:
        started: Any = pool and pool.submit(os.getpid)
        while True:
            feed_workers()
            if ended := {future for future in given if future.done()}:
                given.difference_update(ended)
                yield from (future.result() for future in ended)
            elif worlds and (mine := take(1)):
                yield mine[0].perform(worlds[mine[0].world_name], feed_workers)
            elif given:
                wait(given, return_when=FIRST_COMPLETED)
            else:
                return
