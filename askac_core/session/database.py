"""One session's rows in diskcache. A commit happens whole or not at all."""

import errno
import secrets
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import diskcache
import zstandard
from diskcache.core import DBNAME, MODE_RAW
from pydantic import BaseModel

from askac_core.errors import InputError
from askac_core.record.history import History
from askac_core.session.checkpoints import Checkpoints, learner_version
from askac_core.session.parts import history_from, history_parts, pack, unpack
from askac_core.session.player import Player
from askac_core.session.recording import (
    FORMAT,
    Bookmark,
    Lengths,
    Recording,
    Snapshots,
    recipe_from,
    recipe_parts,
)

_LOCK_SECONDS = 20  # for which another process may hold the database
_LOOSE_CHUNKS = 64  # this many small stretches of history are merged into one row
_MOST_EPISODES_MERGED = 10_000  # stretches that hold more are not worth writing twice
_BLOCKS = "blocks/"  # begins the key of each block that checkpoints share


class StoreError(InputError):
    """A session cannot be read or written. What was stored before is as it was."""


class DamagedError(StoreError):
    """A stored session is damaged, so no later try will do better."""


class _InlineDisk(diskcache.Disk):
    """Keeps plain bytes in the database. diskcache would use files outside it, and pickle."""

    def put(self, key: str) -> tuple[str, bool]:
        return key, True

    def get(self, key: Any, raw: bool) -> Any:
        return key

    def store(self, value: bytes, read: bool, key: Any = None) -> tuple[int, int, None, bytes]:
        return 0, MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> bytes:
        if mode != MODE_RAW or not isinstance(value, bytes):
            raise ValueError("a row does not hold plain bytes")
        return value

    def remove(self, file_path: str) -> None:
        """No row of ours names a file."""


class _Cache(diskcache.Cache):
    """A cache that never evicts, in a folder whose path may hold `$NAME` unexpanded."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        super().__init__(
            folder.absolute().anchor,
            _LOCK_SECONDS,
            _InlineDisk,
            eviction_policy="none",
            cull_limit=0,
            sqlite_mmap_size=0,  # a mapped file that is cut short kills the process
            sqlite_journal_mode="truncate",  # WAL needs shared memory, which network homes lack
        )

    @property
    def _directory(self) -> str:
        return self._folder

    @_directory.setter
    def _directory(self, _: str) -> None:
        pass


class _Head(BaseModel):
    """The row that says which other rows count."""

    format: int = FORMAT
    revision: str = ""
    end: int = 0
    position: int = 0
    bookmarks: tuple[Bookmark, ...] = ()
    merged: int = 0  # history rows that are final
    loose: int = 0  # those after them
    snapshots: list[int] = []
    has_skills: bool = False
    checkpoints: list[int] = []
    learner: str = ""  # the version that took the checkpoints
    checked: bool = False  # that version is known to make this record


class Commit(NamedTuple):
    """What is to be stored of a player. It stays as it is while the player goes on."""

    recording: Recording  # for its recipe and its identity
    history: History
    blobs: dict[str, bytes]
    head: dict[str, Any]

    @classmethod
    def of(cls, player: Player, plugins: str = "") -> "Commit":
        recording = player.recording
        head = {
            "end": recording.end,
            "position": recording.position,
            "bookmarks": recording.bookmarks,
            "snapshots": list(recording.snapshots),
            "has_skills": bool(recording.skills),
            "checkpoints": list(player.checkpoints.packed),
            "learner": learner_version() + plugins,
            "checked": player.checked,
        }
        return cls(recording, recording.history, _blobs(player), head)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Say in plain words what went wrong with stored data."""
    try:
        yield
    except InputError:
        raise
    except (OSError, sqlite3.OperationalError, diskcache.Timeout) as error:
        # diskcache hides the first error behind a timeout, or behind a rollback that fails.
        hidden = isinstance(error, diskcache.Timeout) or "rollback" in str(error)
        first = error.__context__ if hidden else error
        cause = getattr(first, "strerror", None) or str(first)
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "full" in cause
        if "no such" in cause:
            raise _damaged(path, cause) from error
        trouble, remedy = f"The disk is full or cannot be used ({cause})", "Free some space"
        if full:
            trouble = "The disk is full"
        elif isinstance(error, PermissionError) or "readonly" in cause or "Read-only" in cause:
            trouble, remedy = f"The store cannot be written to ({cause})", "Make it writable"
        elif "locked" in cause:
            trouble, remedy = "Another program holds this session", "Close that program"
        raise StoreError(
            f"{trouble}, so nothing more can be saved in {path.parent}. What was saved is safe. "
            f"{remedy}, then go on."
        ) from error
    except (sqlite3.Error, zstandard.ZstdError, ValueError, TypeError, LookupError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise _damaged(path, cause) from error


def _damaged(path: Path, cause: str) -> DamagedError:
    cause = " ".join(cause.split())[:200]
    return DamagedError(
        f"This session is damaged and cannot be opened ({cause}). "
        f"Other sessions are not affected. Its files are in {path}."
    )


class Database:
    """Loads a session, and commits what has changed since.

    Threads may use it one at a time, and each of them closes it.
    """

    def __init__(self, path: Path, *, new: bool = False) -> None:
        if not (new or (path / DBNAME).is_file()):
            raise _damaged(path, f"{DBNAME} is missing")
        self._path = path
        with explained(path):
            self._cache = _Cache(path)
        self._head = _Head()
        self._recording: Recording | None = None
        self._merged = self._written = Lengths()
        self._blobs: dict[str, bytes] = {}

    def close(self) -> None:
        self._cache.close()

    def load(self, plugins: str = "", *, whole: bool = True) -> Player:
        """Read the session. Unless `whole`, without checkpoints, and with one snapshot."""
        with explained(self._path), self._cache.transact():
            head = self._head = self._read_head()
            rows = range(head.merged + head.loose)
            chunks = [history_from(unpack(self._cache[f"history/{row}"])) for row in rows]
            steps = [step for step in head.snapshots if whole or step == head.position]
            recording = self._recording = Recording(
                recipe_from(unpack(self._cache["recipe"])),
                History.joined(chunks),
                Snapshots({step: self._cache[f"snapshots/{step}"] for step in steps}),
                head.end,
                head.position,
                bookmarks=head.bookmarks,
                skills=self._cache["skills"] if head.has_skills else b"",
            )
            for packed in recording.snapshots.packed.values():
                zstandard.decompress(packed)  # for its checksum
            current = whole and head.learner == learner_version() + plugins
            blocks = [key for key in self._cache if str(key).startswith(_BLOCKS)]
            checkpoints = self._read_checkpoints(head, blocks) if current else Checkpoints()
        player = Player(recording, checkpoints, checked=current and head.checked)
        self._written = Lengths.of(recording.history)
        self._merged = Lengths(*map(sum, zip(*map(Lengths.of, chunks[: head.merged]), strict=True)))
        cached = [*blocks, *(f"checkpoints/{step}" for step in head.checkpoints)]
        self._blobs = dict.fromkeys(cached, b"") | _blobs(player)
        return player

    def _read_checkpoints(self, head: _Head, blocks: list[str]) -> Checkpoints:
        return Checkpoints(
            {step: self._cache[f"checkpoints/{step}"] for step in head.checkpoints},
            {key.removeprefix(_BLOCKS): self._cache[key] for key in blocks},
        )

    def _read_head(self) -> _Head:
        head = unpack(self._cache["head"])
        if head["format"] > FORMAT:
            raise StoreError("This session was stored by a newer release. Upgrade to open it.")
        return _Head.model_validate(head)

    def commit(self, commit: Commit) -> None:
        """Store what has changed, all or nothing. After an error, open another `Database`."""
        recording, blobs = commit.recording, commit.blobs
        head = self._head.model_copy(update=commit.head | {"format": FORMAT})
        same_history = recording is self._recording and Lengths.of(commit.history) == self._written
        if same_history and head == self._head and blobs == self._blobs:
            return
        with explained(self._path), self._cache.transact():
            if not self._head.revision:
                self._cache["recipe"] = pack(recipe_parts(recording.recipe))
            elif self._read_head().revision != self._head.revision:
                raise StoreError(
                    "Another workbench has moved this session meanwhile. "
                    "The next command goes on from where that one left it."
                )
            if not same_history:
                self._write_history(head, commit.history, recording is not self._recording)
            for key in self._blobs.keys() - blobs.keys():
                self._cache.delete(key)
            for key, blob in blobs.items():
                if self._blobs.get(key) is not blob:
                    self._cache[key] = blob
            head.revision = secrets.token_hex(8)
            self._cache["head"] = pack(head.model_dump())
        self._head, self._blobs, self._recording = head, blobs, recording

    def _write_history(self, head: _Head, history: History, rewritten: bool) -> None:
        rows = head.merged + head.loose
        if rewritten:
            head.merged, self._merged = 0, Lengths()
        elif len(history.episodes) - self._merged.episodes > _MOST_EPISODES_MERGED:
            head.merged, head.loose, self._merged = rows, 0, self._written
        if rewritten or head.loose == _LOOSE_CHUNKS:
            for row in range(head.merged, rows):
                self._cache.delete(f"history/{row}")
            row, chunk = head.merged, self._merged.rest_of(history)
            head.merged, head.loose, self._merged = row + 1, 0, Lengths.of(history)
        else:
            row, chunk = rows, self._written.rest_of(history)
            head.loose += 1
        self._cache[f"history/{row}"] = pack(history_parts(chunk))
        self._written = Lengths.of(history)


def _blobs(player: Player) -> dict[str, bytes]:
    groups: dict[str, Mapping[Any, bytes]] = {
        "snapshots/": player.recording.snapshots.packed,
        "checkpoints/": player.checkpoints.packed,
        _BLOCKS: player.checkpoints.shared,
    }
    blobs = {f"{prefix}{key}": blob for prefix in groups for key, blob in groups[prefix].items()}
    return blobs | ({"skills": player.recording.skills} if player.recording.skills else {})
