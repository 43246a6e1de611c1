"""Commits a session's state, and only then tells the server of it, while the learner goes on."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from askac_core.session.database import Database, Draft
from askac_core.session.messages import Update


class Courier:
    def __init__(self, database: Database, send: Callable[[object], None]) -> None:
        self._database, self._send = database, send
        self._thread = ThreadPoolExecutor(1)
        self._errand: Future[None] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._errand and not self._errand.done())

    def deliver(self, draft: Draft | None, update: Update | None, wait: bool = True) -> None:
        """A failed commit sends nothing, and raises: here, or without `wait` in the next call."""
        self._finish()
        self._errand = self._thread.submit(self._commit_and_send, draft, update)
        if wait:
            self._finish()

    def _finish(self) -> None:
        errand, self._errand = self._errand, None
        if errand:
            errand.result()

    def close(self) -> None:
        self._thread.submit(self._database.close)
        self._thread.shutdown()
        self._database.close()

    def _commit_and_send(self, draft: Draft | None, update: Update | None) -> None:
        if draft:
            self._database.commit(draft)
        if update:
            self._send(update)
