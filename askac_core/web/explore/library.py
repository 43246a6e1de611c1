"""The sweeps of a workbench. Each is a folder under sweeps/, or a link to one elsewhere."""

import hashlib
import re
import secrets
import shutil
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock, Thread

from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.sweeps import pools
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.sweeps.folder import SweepFolder
from askac_core.experiments.sweeps.plans import SweepPlan
from askac_core.experiments.sweeps.running import BACKGROUND_NICENESS, run_sweep

_STOP_SECONDS = 10
_MOST_STARTED_EARLY = 8


class _SweepThread(Thread):
    """Hands a sweep's runs to worker processes and writes down what they return."""

    def __init__(self, folder: SweepFolder) -> None:
        super().__init__(daemon=True)
        self.folder, self.failure = folder, ""

    def run(self) -> None:
        try:
            run_sweep(self.folder, jobs=pools.job_count(None), background=True)
        except InputError as error:
            self.failure = str(error)
        except Exception:
            self.failure = traceback.format_exc()


_THREADS: dict[Path, _SweepThread] = {}
_DELETING = Lock()


def stop_all() -> None:
    """Stop the sweeps that this process runs. They can be resumed."""
    running = [thread for thread in _THREADS.values() if thread.is_alive()]
    for thread in running:
        thread.folder.cancel()
    for thread in running:
        thread.join(_STOP_SECONDS)
    pools.dismiss()


def start_workers_early() -> None:
    """Start workers while the form is filled in. On a large machine, that would cost too much."""
    cores = pools.job_count(None)
    if cores <= _MOST_STARTED_EARLY and not any(
        thread.is_alive() for thread in list(_THREADS.values())
    ):
        pools.start_early(cores, BACKGROUND_NICENESS)


@dataclass(frozen=True)
class Status:
    """How far a sweep has come."""

    done: int
    total: int
    state: str  # finished, running, stopping, stopped or failed
    failure: str = ""
    damaged: int = 0  # runs that must be made again


class Library:
    """Starts, lists, reads and removes the sweeps of a workbench."""

    def __init__(self, workbench_folder: Path) -> None:
        self._root = workbench_folder.expanduser().absolute() / "sweeps"

    def ids(self) -> list[str]:
        """List the sweeps, the newest first."""
        entries = [*self._root.glob(f"*/{files.PLAN_FILE}"), *self._root.glob("*.link")]
        entries.sort(key=lambda entry: entry.stat().st_mtime, reverse=True)
        return [entry.relative_to(self._root).parts[0].removesuffix(".link") for entry in entries]

    def start(self, plan: SweepPlan) -> str:
        sweep = secrets.token_hex(6)
        self._make_root()
        self._begin(SweepFolder(self._root / sweep), plan)
        return sweep

    def link(self, path: Path) -> str:
        """List a sweep that was made elsewhere, without copying its folder."""
        target = bytes(path.expanduser().resolve())
        sweep = hashlib.sha256(target).hexdigest()[:12]
        self._make_root()
        self._link_file(sweep).write_bytes(target)
        return sweep

    def is_linked(self, sweep: str) -> bool:
        return self._link_file(sweep).exists()

    def folder(self, sweep: str) -> SweepFolder:
        if self.is_linked(sweep):
            return SweepFolder(Path(self._link_file(sweep).read_text("utf-8")))
        return SweepFolder(self._root / sweep)

    def result(self, sweep: str) -> SweepData:
        """Read a sweep as it is now. It is read again only when its files have changed."""
        folder = self.folder(sweep)
        if not (plan_file := folder.path / files.PLAN_FILE).exists():
            raise InputError("This sweep has been deleted or moved.")
        logged = folder.log.stat().st_size if folder.log.exists() else 0
        return _reader(folder.path, plan_file.stat().st_mtime_ns)(logged)

    def status(self, sweep: str) -> Status:
        folder = self.folder(sweep)
        thread = _THREADS.get(folder.path)
        with _DELETING:  # to ask whether a deleted sweep runs would make its folder again
            running = (thread is not None and thread.is_alive()) or (
                folder.path.exists() and folder.running
            )
        result, failure = self.result(sweep), thread.failure if thread else ""
        if result.finished:
            state = "finished"
        elif running:
            state = "stopping" if folder.cancelled else "running"
        else:
            state = "failed" if failure else "stopped"
        failure = failure if state == "failed" else ""
        return Status(result.done, result.plan.size, state, failure, result.damaged)

    def resume(self, sweep: str) -> None:
        plan = self.result(sweep).plan
        plan.check_repeatable()
        self._begin(self.folder(sweep), plan)

    def remove(self, sweep: str) -> None:
        """Delete a sweep. Of a folder that was made elsewhere, only the link goes."""
        if self.is_linked(sweep):
            self._link_file(sweep).unlink()
        elif (folder := self.folder(sweep)).path.exists():
            folder.cancel()
            if thread := _THREADS.pop(folder.path, None):
                thread.join(_STOP_SECONDS)
            with _DELETING:
                _reader.cache_clear()  # Windows does not delete a file that is mapped
                shutil.rmtree(folder.path)

    def _begin(self, folder: SweepFolder, plan: SweepPlan) -> None:
        folder.prepare(plan)
        thread = _THREADS[folder.path] = _SweepThread(folder)
        thread.start()

    def _make_root(self) -> None:
        with files.writing_to(self._root):
            self._root.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._root.mkdir(0o700, exist_ok=True)

    def _link_file(self, sweep: str) -> Path:
        # An id comes from the browser, and must not become a path of its choosing.
        if not re.fullmatch(r"[0-9a-f]{12}", str(sweep)):
            raise InputError("There is no such sweep.")
        return self._root / f"{sweep}.link"


@lru_cache(maxsize=32)
def _reader(path: Path, written: int) -> Callable[[int], SweepData]:
    """Reads a sweep for a size of its log, and keeps only the latest result."""
    folder = SweepFolder(path)
    plan = folder.plan()

    @lru_cache(maxsize=1)
    def read(logged: int) -> SweepData:
        result = SweepData(plan, folder.records(plan))
        result.folder = path
        return result

    return read
