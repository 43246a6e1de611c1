"""The folder of sessions. Each has a database of its own, so that none can harm another."""

import os
import re
import secrets
import shutil
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import orjson
from pydantic import TypeAdapter

from askac_core.agents.catalog import LABELS
from askac_core.agents.recipe import Recipe
from askac_core.atomic import patiently, write_whole
from askac_core.errors import InputError
from askac_core.session.breakpoints import Breakpoint
from askac_core.session.checkpoints import learner_version
from askac_core.session.database import Commit, Database, StoreError, explained
from askac_core.session.parts import as_json
from askac_core.session.player import Player
from askac_core.session.recording import Recording
from askac_core.session.session import MAX_NAME_LENGTH

_ID = re.compile(r"[0-9a-f]{10}")
_SUMMARY = "summary.json"
_ABANDONED_SECONDS = 3600


@dataclass(frozen=True)
class Summary:
    """A session's line in the list."""

    id: str
    name: str
    world: str = ""
    agent: str = ""
    choices: dict[str, Any] | None = None  # the parameters that differ from the defaults
    episodes_ended: int = 0
    episodes: int = 0
    updated: float = 0.0  # seconds since 1970
    size: int = 0  # bytes on disk
    problem: str = ""
    speed: int | None = None
    breakpoints: tuple[Breakpoint, ...] = ()
    learner: str = ""  # the version whose defaults `choices` is measured against


_SUMMARIES = TypeAdapter(Summary)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._summary_lock = threading.RLock()  # Windows replaces no file that is being read
        with explained(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def token(self) -> str:
        """The secret that a browser must show. It is made once, so it outlives restarts."""
        path = self.folder / "token"
        with explained(path), os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
            if not (token := file.read().strip()):
                file.write(token := secrets.token_urlsafe(24))
        return token

    def path(self, session: str) -> Path:
        if not (isinstance(session, str) and _ID.fullmatch(session) and self._holds(session)):
            raise InputError("There is no such session. It may have been deleted.")
        return self.folder / session

    @staticmethod
    def is_session(path: Path) -> bool:
        return bool(_ID.fullmatch(path.name)) and (path / _SUMMARY).is_file()

    def _holds(self, session: str) -> bool:
        return (self.folder / session).is_dir()

    def create(self, player: Player, name: str = "", plugins: str = "") -> str:
        """Store a new session, whole or not at all, and return its id."""
        session, recording = secrets.token_hex(5), player.recording
        draft = self.folder / f".{session}"
        name = " ".join((name or recording.name).split()) or default_name(recording.recipe)
        try:
            with explained(draft):
                draft.mkdir(mode=0o700)
                with closing(Database(draft, new=True)) as database:
                    database.commit(Commit.of(player, plugins))
                _write_summary(draft, {"name": name[:MAX_NAME_LENGTH], **facts_of(recording)})
                patiently(draft.rename, self.folder / session)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return session

    def load(self, session: str, plugins: str = "", *, whole: bool = True) -> Player:
        with closing(Database(self.path(session))) as database:
            player = database.load(plugins, whole=whole)
        player.recording.name = self.summary(session).name
        return player

    def delete(self, session: str) -> None:
        """Delete a session whole, or leave it whole and say why."""
        path, hidden = self.path(session), self.folder / f".{session}"
        try:
            with self._summary_lock:
                patiently(path.rename, hidden)
        except PermissionError as error:
            raise StoreError(
                f"The session cannot be deleted ({error.strerror}). Another program may have its "
                f"files open, in {path}."
            ) from None
        except OSError:  # a full disk may have no room even for the new name
            with explained(path):
                shutil.rmtree(path)
        shutil.rmtree(hidden, ignore_errors=True)  # `clear_leftovers` tries again

    def clear_leftovers(self) -> None:
        """Remove what a crash left half made or half deleted."""
        for path in self.folder.glob(".*"):
            with suppress(OSError):
                old = time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
                if old and _ID.fullmatch(path.name[1:]):
                    shutil.rmtree(path)

    def summaries(self) -> list[Summary]:
        """List the sessions, the most recently used first."""
        summaries = []
        for path in self.folder.iterdir():
            with suppress(InputError, OSError):  # not a session, or deleted this moment
                summaries.append(replace(self._current_summary(path.name), size=_size(path)))
        return sorted(summaries, key=lambda summary: -summary.updated)

    def _current_summary(self, session: str) -> Summary:
        """A summary, made again once after an upgrade, which may have changed the defaults."""
        summary = self.summary(session)
        if summary.learner == learner_version() or summary.problem:
            return summary
        with suppress(InputError):
            facts = facts_of(self.load(session, whole=False).recording)
            self.note(session, **facts | {"updated": summary.updated})
        return self.summary(session)

    def summary(self, session: str) -> Summary:
        path = self.path(session)
        try:
            with self._summary_lock:
                stored = orjson.loads((path / _SUMMARY).read_bytes())
            return _SUMMARIES.validate_python(stored | {"id": session})
        except (OSError, ValueError, TypeError):
            return Summary(session, f"Session {session}")

    def update_summary(self, session: str, **fields: Any) -> None:
        with self._summary_lock, explained(path := self.path(session)):
            _write_summary(path, vars(self.summary(session)) | fields)

    def note(self, session: str, **fields: Any) -> None:
        """Update a summary if that can be done, with fields that are no great loss."""
        with suppress(InputError):
            self.update_summary(session, **fields)


def facts_of(recording: Recording) -> dict[str, Any]:
    """The fields of a `Summary` that follow from the record."""
    recipe = recording.recipe_at(recording.end)
    return {
        "world": recipe.world.name,
        "agent": recipe.params.agent,
        "choices": choices_of(recipe),
        "episodes_ended": len(recording.history.episodes),
        "episodes": recording.planned_episodes,
        "updated": time.time(),
        "problem": "",
        "learner": learner_version(),
    }


def choices_of(recipe: Recipe) -> dict[str, Any] | None:
    try:
        choices = recipe.choices
    except InputError:  # it names a plug-in that is not loaded
        return None
    shown = {setting.name for setting in recipe.settings} - {"agent", "episodes"}
    return {name: value for name, value in choices.items() if name in shown}


def default_name(recipe: Recipe) -> str:
    return f"{LABELS[recipe.params.agent]} in {recipe.world.name}"


def _write_summary(path: Path, fields: dict[str, Any]) -> None:
    stored = {name: fields[name] for name in fields.keys() - {"id", "size"}}
    write_whole(path / _SUMMARY, as_json(stored))


def _size(path: Path) -> int:
    size = 0
    for file in path.iterdir():
        with suppress(OSError):  # SQLite's companion files come and go
            size += file.stat().st_size
    return size
