"""Worker processes, from joblib's loky. They wait a while for the next sweep.

This module is quick to import, so that workers can start while their parent loads the learner.
"""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from askac_core.errors import InputError

MAX_JOBS = 1024
_IDLE_SECONDS = 300
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_waiting: dict[tuple[int, int], ProcessPoolExecutor] = {}  # by size and niceness


def job_count(jobs: Any) -> int:
    if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= MAX_JOBS):
        raise InputError(f"jobs must be a whole number from 1 to {MAX_JOBS:,}, not {jobs!r}.")
    return jobs or cpu_count()


def start_early(size: int, niceness: int = 0) -> None:
    if size:
        with borrowed(size, niceness) as pool:
            pool.submit(os.getpid)


@contextmanager
def borrowed(size: int, niceness: int = 0) -> Iterator[ProcessPoolExecutor]:
    """A pool for one sweep alone. If that ends with an error, its workers are killed."""
    pool = _waiting.pop((size, niceness), None)
    if pool is None or _is_broken(pool):
        start = os.getpid(), niceness
        pool = ProcessPoolExecutor(
            size, timeout=_IDLE_SECONDS, initializer=_start_worker, initargs=start, env=_ONE_THREAD
        )
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    if _waiting.setdefault((size, niceness), pool) is not pool:
        pool.shutdown(kill_workers=True)


def dismiss() -> None:
    """End the waiting workers. Python would let those that are still starting finish first."""
    while _waiting:
        _waiting.popitem()[1].shutdown(kill_workers=True)


def _is_broken(pool: ProcessPoolExecutor) -> bool:
    try:
        pool.submit(os.getpid)
    except BrokenProcessPool:
        return True
    return False


def _start_worker(parent: int, niceness: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if os.name == "posix":
        os.nice(niceness)
        threading.Thread(target=end_with_parent, daemon=True).start()
    import_module("askac_core.experiments.workers")
