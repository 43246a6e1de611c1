"""Commits a session's state, and only then tells the server of it, while the learner goes on."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from askac_core.service.messages import SessionUpdate
from askac_core.session.database import Commit, Database


class CommitThread:
    def __init__(self, database: Database, send: Callable[[object], None]) -> None:
        self._database, self._send = database, send
        self._thread = ThreadPoolExecutor(1)
        self._commit: Future[None] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._commit and not self._commit.done())

    def deliver(
        self, commit: Commit | None, update: SessionUpdate | None, wait: bool = True
    ) -> None:
        """Commit, then send. A failure sends nothing and raises; without `wait`, next time."""
        self._finish()
        self._commit = self._thread.submit(self._commit_and_send, commit, update)
        if wait:
            self._finish()

    def _finish(self) -> None:
        running, self._commit = self._commit, None
        if running:
            running.result()

    def close(self) -> None:
        self._thread.submit(self._database.close)
        self._thread.shutdown()
        self._database.close()

    def _commit_and_send(self, commit: Commit | None, update: SessionUpdate | None) -> None:
        if commit:
            self._database.commit(commit)
        if update:
            self._send(update)
