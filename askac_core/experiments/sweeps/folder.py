"""A sweep on disk: its plan, and a log to which each finished run adds one record."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.metrics import COLUMNS, METRICS, measure
from askac_core.experiments.runs import RunData
from askac_core.experiments.sweeps.plans import FORMAT, Plan

_RUN = struct.Struct("<q")  # a record's first field
_LOCK_PATIENCE_SECONDS = 0.5  # a reader takes the lock for an instant, to see if it is free


def record_type(bins: int) -> np.dtype[Any]:
    """This is the stored layout: a change here, or in METRICS or COLUMNS, is a new FORMAT."""
    return np.dtype(
        [
            ("run", "<i8"),
            ("metrics", [(name, "<f8") for name in METRICS]),
            ("sums", [(name, "<f8", (bins,)) for name in COLUMNS]),
            ("sealed", "<i8"),  # 1; a power cut can leave zeros where a record was to be
        ]
    )


def record_of(run: int, result: RunData, bin_ends: NDArray[np.int64]) -> bytes:
    episodes = result.history.episodes
    metrics = measure(episodes, result.snapshot, result.world.optimal_steps)
    starts = np.append(0, bin_ends[bin_ends < len(episodes)])
    sums = np.full((len(COLUMNS), len(bin_ends)), np.nan)
    for row, name in zip(sums, COLUMNS, strict=True):
        row[: len(starts)] = np.add.reduceat(episodes[name], starts, dtype=np.float64)
    fields = (run, tuple(metrics[name] for name in METRICS), tuple(sums), 1)
    return np.array(fields, record_type(len(bin_ends))).tobytes()


def copies_of(record: bytes, alike: dict[int, list[int]]) -> list[bytes]:
    """The record again for each run that is like its own."""
    number, rest = _RUN.unpack_from(record)[0], record[_RUN.size :]
    return [_RUN.pack(run) + rest for run in alike[number]]


class SweepFolder:
    def __init__(self, path: Path) -> None:
        self.path = path = path.absolute()  # workers may have another working folder
        self.log = path / "runs.bin"
        self._cancel_file = path / ".cancel"
        self._lock_file = path / ".lock"

    def plan(self) -> Plan:
        try:
            stored = orjson.loads((self.path / files.PLAN_FILE).read_bytes())
            if stored["format"] <= FORMAT:
                return Plan.model_validate(stored)
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(f"{self.path / files.PLAN_FILE} is missing or damaged.") from None
        raise InputError(f"The sweep in {self.path} has a newer format. Upgrade to open it.")

    def records(self, plan: Plan) -> NDArray[Any]:
        """Mapped, not read, so that only what is looked at is loaded. A torn end is left out."""
        dtype = record_type(len(plan.bin_ends))
        count = self.log.stat().st_size // dtype.itemsize if self.log.exists() else 0
        return np.asarray(np.memmap(self.log, dtype, "r", shape=count) if count else [], dtype)

    def prepare(self, plan: Plan) -> None:
        """Write the plan, unless the folder holds results that it does not continue."""
        if not (self.path / files.PLAN_FILE).exists():
            files.require_unused(self.path)
        elif not plan.continues(earlier := self.plan()):
            raise InputError(
                f"out: {self.path} holds another sweep, made by version {earlier.version} with "
                f"`{earlier.command}`. To resume it, repeat that with the same map and plug-ins; "
                "otherwise choose another folder."
            )
        with self._locked():
            files.write_json(self.path / files.PLAN_FILE, plan.model_dump())
            self._cancel_file.unlink(missing_ok=True)

    @contextmanager
    def appending(self, plan: Plan) -> Iterator[BinaryIO]:
        """The log, cut back to whole records. One process at a time may hold it."""
        with self._locked():
            whole = self.records(plan).nbytes
            with self.log.open("ab") as log:
                if log.tell() != whole:
                    log.truncate(whole)
                yield log

    @property
    def running(self) -> bool:
        try:
            with FileLock(self._lock_file, timeout=0):
                return False
        except Timeout:
            return True
        except OSError:  # a read-only copy
            return False

    @property
    def cancelled(self) -> bool:
        return self._cancel_file.exists() or not self.path.exists()

    def cancel(self) -> None:
        """Stop the sweep, whichever process runs it. Finished runs are kept."""
        self._cancel_file.touch()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        lock = FileLock(self._lock_file, timeout=_LOCK_PATIENCE_SECONDS)
        with files.writing_to(self.path):
            try:
                lock.acquire()
            except Timeout:
                raise InputError(f"The sweep in {self.path} is running already.") from None
        try:
            yield
        finally:
            lock.release()
