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
from askac_core.service.commands import Command, Play, Question, Seek, Show, Value
from askac_core.service.messages import Answer, Attach, Ready, Release, Request
from askac_core.service.pool import Worker
from askac_core.service.precompile import load_kernels
from askac_core.service.proxy import SessionProxy, numbers
from askac_core.session.store import Store, facts_of

MOST_WORKERS = 3
_MOST_IDLE_HELD = 6  # sessions whose learners wait in a worker's memory
_MOST_CRASHES = 4  # at one step, before a session is left alone
_ANSWER_SECONDS = 20
_RESPAWN_SECONDS = 1.0  # after a worker that did not even get ready


def plugins_version(params: Params) -> str:
    """A digest of a run's plug-ins. Checkpoints are good only for those that made them."""
    digests = plugins.fingerprints(_methods_of(params))
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


class Dispatcher:
    def __init__(self, store: Store) -> None:
        self.lock = RLock()
        self.workers: list[Worker] = []
        self._store = store
        self._held: dict[int, SessionProxy] = {}  # by ticket
        self._awaited: dict[int, tuple[Worker, Future[Any]]] = {}  # by a request's number
        self._closed = False
        self._start_worker()

    def close(self) -> None:
        with self.lock:
            self._closed, workers = True, list(self.workers)
        for worker in workers:
            worker.end()

    def tell(self, proxy: SessionProxy, command: Command) -> None:
        with self.lock:
            self._place(proxy)
            proxy.pending.append(self._send(proxy, command))

    def ask(self, proxy: SessionProxy, question: Question[Value]) -> Value:
        with self.lock:
            self._place(proxy)
            number, answer = self._send_awaited(proxy, question)
            proxy.questions.add(number)
        try:
            return answer.result(_ANSWER_SECONDS)
        except TimeoutError:
            raise InputError("The session is busy. Try again in a moment.") from None
        finally:
            with self.lock:
                proxy.questions.discard(number)

    def release(self, proxy: SessionProxy) -> list[Future[None]]:
        """Take a session from its worker. What is returned is done once its files are closed."""
        with self.lock:
            if not proxy.worker:
                return []
            _, closed = self._send_awaited(proxy, Release())
            self._detach(proxy)
            return [closed]

    def _detach(self, proxy: SessionProxy) -> None:
        del self._held[proxy.ticket]
        proxy.worker, proxy.pending, proxy.cpu_bound = None, [], False

    def _send(self, proxy: SessionProxy, content: Command | Question[Any] | Release) -> int:
        assert proxy.worker
        proxy.worker.send(request := Request(proxy.ticket, next(numbers), content))
        return request.number

    def _send_awaited(
        self, proxy: SessionProxy, content: Question[Any] | Release
    ) -> tuple[int, Future[Any]]:
        assert proxy.worker
        number, answer = self._send(proxy, content), Future[Any]()
        self._awaited[number] = proxy.worker, answer
        return number, answer

    def _start_worker(self) -> Worker:
        with self.lock:
            self.workers.append(worker := Worker(load_kernels, self._on_message))
            return worker

    def _keep_one_free(self) -> None:
        """Start a spare worker when all are taken, since a start takes seconds."""
        room = len(self.workers) < MOST_WORKERS and not self._closed
        if room and all(worker.ready and self._is_taken(worker) for worker in self.workers):
            self._start_worker()

    def _is_taken(self, worker: Worker) -> bool:
        return any(proxy.worker is worker and proxy.cpu_bound for proxy in self._held.values())

    def _load_of(self, worker: Worker) -> tuple[bool, bool, int]:
        busy = sum(proxy.worker is worker and proxy.busy for proxy in self._held.values())
        return not worker.ready, self._is_taken(worker), busy

    def _place(self, proxy: SessionProxy) -> None:
        """Keep a session where its learner is, unless that worker is taken and another is not."""
        if self._closed or proxy.closed:
            raise InputError("This session has been closed.")
        proxy.used = time.monotonic()
        if proxy.busy:
            return
        best = min(self.workers or [self._start_worker()], key=self._load_of)
        crowded = proxy.worker and self._is_taken(proxy.worker) and not self._is_taken(best)
        if crowded and proxy.saves and _can_move(proxy):
            self.release(proxy)
        if not proxy.worker:
            self._attach(proxy, best)

    def _attach(self, proxy: SessionProxy, worker: Worker) -> None:
        idle = [held for held in self._held.values() if not held.busy and _can_move(held)]
        for unused in sorted(idle, key=lambda held: -held.used)[_MOST_IDLE_HELD - 1 :]:
            self.release(unused)
        view, params = proxy.view, proxy.view.recipe.params
        bundle = plugins.bundle(_methods_of(params))
        proxy.worker, proxy.ticket = worker, next(numbers)
        self._held[proxy.ticket] = proxy
        where = self._store.folder, proxy.stored_as, proxy.saves
        controls = view.speed, view.breakpoints
        worker.send(Attach(proxy.ticket, *where, bundle, plugins_version(params), *controls))
        if not worker.ready:
            proxy.show(status="compiling")
        if not proxy.saves:
            proxy.pending.append(self._send(proxy, Seek(view.moment.step)))

    def _on_message(self, worker: Worker, message: Any) -> None:
        with self.lock:
            if message is None:
                self._replace(worker)
                return
            if isinstance(message, Ready):
                worker.ready = True
                return
            if isinstance(message, Answer):
                _, answer = self._awaited.pop(message.number)
                if message.error:
                    answer.set_exception(InputError(message.error))
                else:
                    answer.set_result(message.value)
                return
            if not (proxy := self._held.get(message.ticket)):
                return
            proxy.follow(message)
            if proxy.saves and proxy.facts_are_due():
                self._store.note(proxy.stored_as, **facts_of(proxy.recording))
            if proxy.cpu_bound:
                self._keep_one_free()

    def _replace(self, worker: Worker) -> None:
        self.workers.remove(worker)
        orphans = [proxy for proxy in self._held.values() if proxy.worker is worker]
        busy = [proxy for proxy in orphans if proxy.busy]
        for proxy in orphans:
            self._detach(proxy)
        for number in [number for number, (at, _) in self._awaited.items() if at is worker]:
            stopped = InputError("The session's worker has stopped. Try again.")
            self._awaited.pop(number)[1].set_exception(stopped)
        if self._closed:
            return
        if worker.ready or busy:
            self._keep_one()
        else:
            timer = Timer(_RESPAWN_SECONDS, self._keep_one)
            timer.daemon = True
            timer.start()
        for proxy in busy:
            self._resume(proxy, worker.process.returncode)

    def _keep_one(self) -> None:
        with self.lock:
            if not (self.workers or self._closed):
                self._start_worker()

    def _resume(self, proxy: SessionProxy, exit_code: int) -> None:
        """Go on after a worker's death. Commands on their way are dropped: they may be done."""
        step = proxy.view.moment.step
        proxy.crashes = [*(at for at in proxy.crashes if at == step), step]
        if len(proxy.crashes) >= _MOST_CRASHES:
            proxy.crashes = []
            message = (
                f"The worker has died {_MOST_CRASHES} times at this step (exit code {exit_code}). "
                "It may be short of memory. The session is safe up to here."
            )
            proxy.show(status="failed", playing=False, message=message)
            return
        proxy.show(status="working")
        self.tell(proxy, Play(again=False) if proxy.view.playing else Show())


def _methods_of(params: Params) -> list[str]:
    return [getattr(params, kind) for kind in METHODS]


def _can_move(proxy: SessionProxy) -> bool:
    """Whether another worker could make this learner again, which needs a world that repeats."""
    return proxy.view.recipe.world.repeats
