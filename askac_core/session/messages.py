"""What the server and a worker say to each other, over pipes that nobody else holds."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from askac_core.record.history import History
from askac_core.record.snapshot import Snapshot
from askac_core.session.recording import Bookmark
from askac_core.session.view import Status


@dataclass(frozen=True)
class Attach:
    """Take a session from the store, and run the commands that follow for this ticket."""

    ticket: int
    folder: Path
    session: str
    saves: bool
    plugins: bytes
    plugins_version: str


@dataclass(frozen=True)
class Command:
    """A call of the `Runner` method of this name. Numbers rise with each command."""

    ticket: int
    number: int
    name: str
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Answer:
    ticket: int
    number: int
    value: Any = None
    error: str = ""


@dataclass(frozen=True)
class Progress:
    """What has been committed since the last one."""

    position: int
    end: int
    bookmarks: tuple[Bookmark, ...]
    added: History
    rewritten: bool  # `added` is the whole history
    snapshot: Snapshot | None
    same_graph: bool = False  # the snapshot's tables are left empty: the last ones still stand
    trail: list[list[float]] = field(default_factory=list)


@dataclass(frozen=True)
class Update:
    ticket: int
    number: int  # of the last command that has been carried out
    status: Status
    message: str = ""
    traceback: str = ""
    progress: Progress | None = None


@dataclass(frozen=True)
class Ready:
    """The worker has the default agent's kernels."""


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def received(pipe: IO[bytes]) -> Iterator[Any]:
    """Ends when the other process does."""
    try:
        while True:
            yield pickle.load(pipe)
    except (EOFError, OSError, pickle.UnpicklingError):
        return
