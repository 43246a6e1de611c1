"""The work of one run, and how joblib spreads it over this machine's cores."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from pickle import PicklingError
from typing import Any

import joblib
import numpy as np
import orjson
from numpy.typing import NDArray

from askac_core import __version__
from askac_core.agents import plugins
from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments.runs import run_recipe
from askac_core.experiments.sweep_folder import record_of
from askac_core.params import Params
from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.catalog import load_world

Runs = Iterator[tuple[int, dict[str, Any]]]  # the number and the parameters of each


class _Cancelled(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Task:
    """What the runs of a sweep share. A worker needs no file of the client's."""

    world: World | bytes  # a WorldSource as JSON, unless it is an environment given in Python
    bin_ends: NDArray[np.int64]
    cancel_file: Path | None
    plugins: bytes
    version: str = __version__

    def __call__(self, run: int, params: dict[str, Any]) -> bytes | None:
        """The record of one run, or None if the sweep was cancelled."""
        if self.version != __version__:
            raise InputError(
                f"A worker has version {__version__}; this sweep needs {self.version}."
            )
        plugins.install(self.plugins)
        world = self.world if isinstance(self.world, World) else _world(self.world)
        try:
            self._check_cancelled()
            result = run_recipe(Recipe(world, Params.checked(params)), self._check_cancelled)
        except _Cancelled:
            return None
        return record_of(run, result, self.bin_ends)

    def _check_cancelled(self, *_: int) -> None:
        if self.cancel_file and self.cancel_file.exists():
            raise _Cancelled


def portable_world(world: World) -> World | bytes:
    return world if world.source.kind == "object" else orjson.dumps(world.source.model_dump())


@lru_cache(maxsize=2)
def _world(source: bytes) -> World:
    return load_world(WorldSource.model_validate_json(source))


def on_cores(task: Task, runs: Runs, jobs: int | None, niceness: int) -> Generator[bytes]:
    """The record of each run, as soon as it ends. Closing this stops the workers."""
    config = joblib.parallel_config(
        "loky",
        n_jobs=jobs or joblib.cpu_count(),
        inner_max_num_threads=1,
        initializer=_start_worker,
        initargs=(os.getpid(), niceness),
    )
    with config:
        parallel = joblib.Parallel(return_as="generator_unordered")
    results = parallel(joblib.delayed(task)(*run) for run in runs)
    try:
        yield from filter(None, results)
    except PicklingError:
        raise InputError(
            "This environment cannot be sent to other processes. Give jobs=1."
        ) from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # that tasks have been cancelled
            results.close()


def _start_worker(parent: int, niceness: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if os.name == "posix":
        os.nice(niceness)
        threading.Thread(target=end_with_parent, daemon=True).start()
