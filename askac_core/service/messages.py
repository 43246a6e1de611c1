"""What the server and a worker say to each other, over pipes that nobody else holds."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from askac_core.record.history import History
from askac_core.record.snapshot import Snapshot
from askac_core.service.commands import Command, Question
from askac_core.service.view import Status
from askac_core.session.breakpoints import Breakpoint
from askac_core.session.recording import Bookmark


@dataclass(frozen=True)
class Attach:
    """Take a session from the store, and run the commands that follow for this ticket."""

    ticket: int
    folder: Path
    session: str
    saves: bool
    plugins: bytes
    plugins_version: str
    speed: int
    breakpoints: tuple[Breakpoint, ...]


class Release:
    """Let go of the session. It is answered once the database is closed."""

    overtakes, edits = True, False


@dataclass(frozen=True)
class Request:
    ticket: int
    number: int  # rises with each request
    content: Command | Question[Any] | Release


@dataclass(frozen=True)
class Answer:
    number: int  # of the request
    value: Any = None
    error: str = ""


@dataclass(frozen=True)
class Progress:
    """What a session has committed since its last `Progress`."""

    position: int
    end: int
    bookmarks: tuple[Bookmark, ...]
    added: History
    rewritten: bool  # `added` is the whole history
    snapshot: Snapshot | None
    same_graph: bool = False  # the snapshot's tables are left empty: the last ones still stand


@dataclass(frozen=True)
class SessionUpdate:
    ticket: int
    number: int  # of the last command that has been carried out
    status: Status
    message: str = ""
    traceback: str = ""
    progress: Progress | None = None


@dataclass(frozen=True)
class Ready:
    """The worker has done what it was started with."""


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def received(pipe: IO[bytes]) -> Iterator[Any]:
    """Each message from a pipe, until the other process ends."""
    try:
        while True:
            yield pickle.load(pipe)
    except (EOFError, OSError, pickle.UnpicklingError):
        return
