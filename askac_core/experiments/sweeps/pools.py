"""Worker processes, from joblib's loky. They wait a while for the next sweep.

This module is quick to import, so that workers can start while their parent loads the learner.
"""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing import Pipe
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from askac_core.errors import InputError

MAX_JOBS = 1024
_IDLE_SECONDS = 300
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Pool(ProcessPoolExecutor):
    """A pool of worker processes.

    Its workers end when a pipe closes, and so also when their parent is killed.
    """

    def __init__(self, size: int, niceness: int) -> None:
        lifeline, self._lifeline = Pipe(duplex=False)
        super().__init__(
            size,
            timeout=_IDLE_SECONDS,
            initializer=_start_worker,
            initargs=(lifeline, niceness),
            env=_ONE_THREAD,
        )

    def end(self) -> None:
        # loky's own `kill_workers` prints a KeyError if any work is still queued.
        self._lifeline.close()
        self.shutdown()

    @property
    def broken(self) -> bool:
        try:
            self.submit(os.getpid)
        except BrokenProcessPool:
            return True
        return False


_waiting: dict[tuple[int, int], Pool] = {}  # by size and niceness


def job_count(jobs: Any) -> int:
    """How many processes to use: one a core, unless a number is given. It may be text."""
    if jobs is None:
        return cpu_count()
    if not (str(jobs).isdecimal() and 1 <= int(jobs) <= MAX_JOBS):
        raise InputError(f"jobs must be a whole number from 1 to {MAX_JOBS:,}, not {jobs!r}.")
    return int(jobs)


def start_early(size: int, niceness: int = 0) -> None:
    if size:
        with borrowed(size, niceness) as pool:
            pool.submit(os.getpid)


@contextmanager
def borrowed(size: int, niceness: int = 0) -> Iterator[Pool]:
    """A pool for one sweep alone. If that ends with an error, so do its workers."""
    pool = _waiting.pop((size, niceness), None)
    if pool is None or pool.broken:
        pool = Pool(size, niceness)
    try:
        yield pool
    except BaseException:
        pool.end()
        raise
    if _waiting.setdefault((size, niceness), pool) is not pool:
        pool.end()


def dismiss() -> None:
    """End the waiting workers. Python would let those that are still starting finish first."""
    while _waiting:
        _waiting.popitem()[1].end()


def import_learner() -> None:
    """Import what a run needs, in a process that is ours alone, and freeze all that is there.

    The garbage collector would otherwise go through numba's objects again and again.
    """
    gc.disable()
    try:
        import_module("askac_core.experiments.sweeps.workers")
    finally:
        gc.freeze()
        gc.enable()


def _start_worker(lifeline: Any, niceness: int) -> None:
    def end_when_cut() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    threading.Thread(target=end_when_cut, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if os.name == "posix":
        os.nice(niceness)
    import_learner()
