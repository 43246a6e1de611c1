"""The worker processes, as the server sees them."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any

from askac_core.service import messages


class Worker:
    """A process that calls `prepare`, says `Ready`, and runs the sessions that it is sent.

    `on_message` is given each of its messages, and then None when it has ended.
    """

    def __init__(
        self, prepare: Callable[[], None], on_message: Callable[["Worker", Any], None]
    ) -> None:
        # Not through multiprocessing, which would import the user's main script once more.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "askac_core.service.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                "OPENBLAS_NUM_THREADS": "1",
                **os.environ,
                "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            },
            process_group=0,  # Ctrl-C is for the server, which then ends its workers
        )
        self.ready = False
        self._outbox: SimpleQueue[object] = SimpleQueue()
        self.send(prepare)
        Thread(target=self._write, daemon=True).start()
        Thread(target=self._read, args=[on_message], daemon=True).start()

    def send(self, message: object) -> None:
        """Queue a message. This never waits, even for a worker that is not reading."""
        self._outbox.put(message)

    def end(self) -> None:
        self.process.kill()
        self.process.wait()

    def _write(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            for message in iter(self._outbox.get, None):
                messages.send(pipe, message)

    def _read(self, on_message: Callable[["Worker", Any], None]) -> None:
        assert self.process.stdout
        try:
            with self.process.stdout as pipe:
                for message in messages.received(pipe):
                    on_message(self, message)
        finally:
            self.end()
            self._outbox.put(None)
            on_message(self, None)
