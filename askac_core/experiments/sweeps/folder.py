"""A sweep on disk: its plan, and a log to which each finished run adds one record."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import orjson
from filelock import FileLock, Timeout

from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.sweeps.commands import command_of
from askac_core.experiments.sweeps.plans import FORMAT, SweepPlan
from askac_core.experiments.sweeps.records import Records
from askac_core.experiments.sweeps.resuming import what_differs

LOG_FILE, TABLE_FILE = "runs.bin", "runs.csv"
_LOCK_PATIENCE_SECONDS = 0.5  # a reader takes the lock for an instant, to see if it is free
_MOST_BYTES_READ = 64 * 2**20


class SweepFolder:
    """Reads, locks and writes the files of one sweep."""

    def __init__(self, path: Path) -> None:
        self.path = path = path.absolute()  # workers may have another working folder
        self.log = path / LOG_FILE
        self._plan_file = path / files.PLAN_FILE
        self._cancel_file = path / ".cancel"
        self._lock_file = path / ".lock"

    def plan(self) -> SweepPlan:
        try:
            stored = orjson.loads(self._plan_file.read_bytes())
            if stored["format"] <= FORMAT:
                return SweepPlan.model_validate(stored)
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(f"{self._plan_file} is missing or damaged.") from None
        raise InputError(f"The sweep in {self.path} has a newer format. Upgrade to open it.")

    def records(self, plan: SweepPlan) -> Records:
        """Read the log, but for a torn end.

        Only a large log is mapped: Windows cannot delete it meanwhile.
        """
        dtype, size = plan.layout.dtype, self.log.stat().st_size if self.log.exists() else 0
        count = size // dtype.itemsize
        if count and size > _MOST_BYTES_READ:
            return np.asarray(np.memmap(self.log, dtype, "r", shape=count))
        return np.fromfile(self.log, dtype, count) if count else np.zeros(0, dtype)

    def prepare(self, plan: SweepPlan) -> None:
        """Write the plan, unless the folder holds results that it does not continue."""
        with self.claimed(plan) as accepted:
            self.write_plan(accepted)

    @contextmanager
    def claimed(self, asked: SweepPlan | None) -> Iterator[SweepPlan]:
        """Keep other writers out, and give the plan to go by: the stored one, if there is one."""
        if asked and not self._plan_file.exists():
            try:
                files.require_unused(self.path)  # before a lock file is left among others' files
            except InputError:
                if not self._plan_file.exists():
                    raise
        lock = FileLock(self._lock_file, timeout=_LOCK_PATIENCE_SECONDS)
        with files.writing_to(self.path):
            try:
                lock.acquire()
            except Timeout:
                raise InputError(f"The sweep in {self.path} is running already.") from None
        try:
            yield self._accept(asked) if asked else self.plan()
        finally:
            lock.release()

    def write_plan(self, plan: SweepPlan) -> None:
        """Store the plan. A stored plan changes only to take more seeds."""
        if not self._plan_file.exists() or self.plan().seeds != plan.seeds:
            files.write(self._plan_file, files.json_bytes(plan.model_dump()))

    @contextmanager
    def appending(self, plan: SweepPlan) -> Iterator[BinaryIO]:
        """The log, at the end of its last whole record."""
        with files.writing_to(self.path):
            self.log.touch()
            log = self.log.open("r+b")
        with log:
            # A torn end is written over. Windows could not cut it off while a reader maps the file.
            size = self.log.stat().st_size
            log.seek(size - size % plan.layout.dtype.itemsize)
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

    def _accept(self, asked: SweepPlan) -> SweepPlan:
        if self._plan_file.exists():
            if part := what_differs(asked, earlier := self.plan()):
                has_command = all(world.words for world in earlier.worlds.values())
                made = f" It was made with `{command_of(earlier)}`." if has_command else ""
                raise InputError(
                    f"out: {self.path} holds another sweep, with other {part}.{made} Ask for the "
                    "same again to resume it, or choose another folder."
                )
            asked = earlier.model_copy(update={"seeds": asked.seeds})
        else:
            files.require_unused(self.path)
        self._cancel_file.unlink(missing_ok=True)
        return asked
