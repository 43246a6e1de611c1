"""Decides which worker holds which session, and replaces a worker that dies."""

import hashlib
import time
from concurrent.futures import Future
from threading import RLock, Timer
from typing import Any

from askac_core.agents import plugins
from askac_core.agents.methods import METHODS
from askac_core.errors import InputError
from askac_core.params import Params
from askac_core.session.messages import Answer, Attach, Command, Ready
from askac_core.session.mirror import Mirror, numbers
from askac_core.session.pool import Worker
from askac_core.session.store import Store, facts_of

MOST_WORKERS = 3
_MOST_IDLE_HELD = 6  # sessions whose learners wait in a worker's memory
_MOST_CRASHES = 4  # at one step, before a session is left alone
_ANSWER_SECONDS = 20
_RESPAWN_SECONDS = 1.0  # after a worker that did not even get ready


def plugins_version(params: Params) -> str:
    """Checkpoints are good only for the plug-ins that made them."""
    digests = plugins.fingerprints(_methods_of(params))
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


class Dispatcher:
    def __init__(self, store: Store) -> None:
        self.lock = RLock()
        self.workers: list[Worker] = []
        self._store = store
        self._held: dict[int, Mirror] = {}  # by ticket
        self._closed = False
        self._start_worker()

    def close(self) -> None:
        with self.lock:
            self._closed, workers = True, list(self.workers)
        for worker in workers:
            worker.end()

    def tell(self, mirror: Mirror, name: str, *arguments: Any) -> None:
        with self.lock:
            self._place(mirror)
            mirror.pending.append(self._send(mirror, name, *arguments))

    def ask(self, mirror: Mirror, name: str, *arguments: Any) -> Any:
        answer: Future[Any] = Future()
        with self.lock:
            self._place(mirror)
            number = self._send(mirror, name, *arguments).number
            mirror.questions[number] = answer
        try:
            return answer.result(_ANSWER_SECONDS)
        except TimeoutError:
            raise InputError("The session is busy. Try again in a moment.") from None
        finally:
            with self.lock:
                mirror.questions.pop(number, None)

    def release(self, mirror: Mirror) -> None:
        with self.lock:
            if mirror.worker:
                self._send(mirror, "release")
                self._detach(mirror)

    def _detach(self, mirror: Mirror) -> None:
        del self._held[mirror.ticket]
        mirror.worker, mirror.pending, mirror.toiling = None, [], False
        while mirror.questions:
            stopped = InputError("The session's worker has stopped. Try again.")
            mirror.questions.popitem()[1].set_exception(stopped)

    def _send(self, mirror: Mirror, name: str, *arguments: Any) -> Command:
        assert mirror.worker
        command = Command(mirror.ticket, next(numbers), name, arguments)
        mirror.worker.send(command)
        return command

    def _start_worker(self) -> Worker:
        with self.lock:
            self.workers.append(worker := Worker(self._hear))
            return worker

    def _keep_one_free(self) -> None:
        """A start takes seconds, so it does not wait until the worker is needed."""
        room = len(self.workers) < MOST_WORKERS and not self._closed
        if room and all(worker.ready and self._is_taken(worker) for worker in self.workers):
            self._start_worker()

    def _is_taken(self, worker: Worker) -> bool:
        return any(mirror.worker is worker and mirror.toiling for mirror in self._held.values())

    def _load_of(self, worker: Worker) -> tuple[bool, bool, int]:
        busy = sum(mirror.worker is worker and mirror.busy for mirror in self._held.values())
        return not worker.ready, self._is_taken(worker), busy

    def _place(self, mirror: Mirror) -> None:
        """Keep a session where its learner is, unless that worker is taken and another is not."""
        if self._closed or mirror.closed:
            raise InputError("This session has been closed.")
        mirror.used = time.monotonic()
        if mirror.busy:
            return
        best = min(self.workers or [self._start_worker()], key=self._load_of)
        crowded = mirror.worker and self._is_taken(mirror.worker) and not self._is_taken(best)
        if crowded and mirror.saves and _can_move(mirror):
            self.release(mirror)
        if not mirror.worker:
            self._attach(mirror, best)

    def _attach(self, mirror: Mirror, worker: Worker) -> None:
        idle = [held for held in self._held.values() if not held.busy and _can_move(held)]
        for unused in sorted(idle, key=lambda held: -held.used)[_MOST_IDLE_HELD - 1 :]:
            self.release(unused)
        view, params = mirror.view, mirror.view.recipe.params
        bundle = plugins.bundle(_methods_of(params))
        mirror.worker, mirror.ticket = worker, next(numbers)
        self._held[mirror.ticket] = mirror
        folder, version = self._store.folder, plugins_version(params)
        worker.send(Attach(mirror.ticket, folder, mirror.stored_as, mirror.saves, bundle, version))
        if not worker.ready:
            mirror.show(status="compiling")
        if not mirror.saves:
            mirror.pending.append(self._send(mirror, "seek", view.moment.step, None))
        mirror.pending.append(self._send(mirror, "tune", view.speed, view.breakpoints))

    def _hear(self, worker: Worker, message: Any) -> None:
        with self.lock:
            if message is None:
                self._replace(worker)
                return
            if isinstance(message, Ready):
                worker.ready = True
                return
            if not (mirror := self._held.get(message.ticket)):
                return
            if isinstance(message, Answer):
                if answer := mirror.questions.pop(message.number, None):
                    if message.error:
                        answer.set_exception(InputError(message.error))
                    else:
                        answer.set_result(message.value)
                return
            mirror.follow(message)
            if mirror.saves and mirror.facts_are_due():
                self._store.note(mirror.stored_as, **facts_of(mirror.recording))
            if mirror.toiling:
                self._keep_one_free()

    def _replace(self, worker: Worker) -> None:
        self.workers.remove(worker)
        orphans = [mirror for mirror in self._held.values() if mirror.worker is worker]
        busy = [mirror for mirror in orphans if mirror.busy]
        for mirror in orphans:
            self._detach(mirror)
        if self._closed:
            return
        if worker.ready or busy:
            self._keep_one()
        else:
            timer = Timer(_RESPAWN_SECONDS, self._keep_one)
            timer.daemon = True
            timer.start()
        for mirror in busy:
            self._resume(mirror, worker.process.returncode)

    def _keep_one(self) -> None:
        with self.lock:
            if not (self.workers or self._closed):
                self._start_worker()

    def _resume(self, mirror: Mirror, exit_code: int) -> None:
        """Commands that were on their way are dropped: they may have been carried out."""
        step = mirror.view.moment.step
        mirror.crashes = [*(at for at in mirror.crashes if at == step), step]
        if len(mirror.crashes) >= _MOST_CRASHES:
            mirror.crashes = []
            message = (
                f"The worker has died {_MOST_CRASHES} times at this step (exit code {exit_code}). "
                "It may be short of memory. The session is safe up to here."
            )
            mirror.show(status="failed", playing=False, message=message)
            return
        mirror.show(status="working")
        self.tell(mirror, "resume" if mirror.view.playing else "show")


def _methods_of(params: Params) -> list[str]:
    return [getattr(params, kind) for kind in METHODS]


def _can_move(mirror: Mirror) -> bool:
    """A learner in a world that does not repeat could not be made again."""
    return mirror.view.recipe.world.repeats
