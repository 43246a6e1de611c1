"""From a file or a folder to a session."""

from os import PathLike
from pathlib import Path
from typing import IO

from askac_core.session import archive
from askac_core.session.recipes import read_recipe
from askac_core.session.recording import Recording
from askac_core.session.session import Session
from askac_core.session.store import Store
from askac_core.worlds.text import MAX_BYTES, content_of


def open_session(path: str | PathLike[str]) -> Session:
    """Open a session's file, a TOML recipe, a folder of `askac run`, or one in the store.

    Nothing is replayed until the session is moved, and nothing at `path` is ever changed.

    >>> session = Session("two-rooms")
    >>> session.seek(100).step
    100
    >>> session.save("mine.askac")
    >>> open_session("mine.askac").position
    100
    """
    path = Path(path).expanduser()
    if path.suffix.lower() == ".toml":
        return Session(_from_recipe(content_of(path), path.stem, path.parent))
    if Store.is_session(path):
        return Session(Store(path.parent).load(path.name))
    return Session(archive.read(path / archive.RUN_FILE if path.is_dir() else path))


def read_upload(file: IO[bytes], file_name: str) -> Recording:
    """Read a session file or a recipe from the browser. It can name no path and bring no code."""
    name = Path(file_name)
    if name.suffix.lower() in (".toml", ".txt"):
        return _from_recipe(file.read(MAX_BYTES + 1), name.stem, None)
    recording = archive.read(file)
    recording.name = recording.name or name.stem
    return recording


def _from_recipe(content: bytes, name: str, folder: Path | None) -> Recording:
    read = read_recipe(content, folder)
    return Recording(read.recipe, name=read.name or name)
