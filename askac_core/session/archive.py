"""A session as one file: a zip of JSON and .npy members, which docs/sessions.md describes."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from askac_core import __version__
from askac_core.atomic import replacing
from askac_core.errors import InputError
from askac_core.session.consistency import check_recording, check_snapshot
from askac_core.session.parts import (
    Parts,
    as_json,
    history_from,
    history_parts,
    snapshot_from,
    snapshot_parts,
)
from askac_core.session.recording import FORMAT, Bookmark, Recording, recipe_from, recipe_parts

File = str | PathLike[str] | IO[bytes]

SUFFIX = ".askac"
RUN_FILE = f"session{SUFFIX}"  # in the folder of a run
MAX_FILE_BYTES = 500 * 10**6
MAX_UNPACKED_BYTES = 4 * 10**9
MAX_MEMBER_BYTES = 250 * 10**6
MAX_MEMBERS = 20_000
MAX_EXPANSION = 100  # of a file that is not small; sessions unpack to 3 to 15 times their size

_SMALL_BYTES = 20 * 10**6
_KIND = "askac-session"
_MANIFEST = "session.json"
_ZIP_START = b"PK\x03\x04"


class _Manifest(BaseModel):
    name: str
    world: dict[str, Any]
    params: dict[str, Any]
    end: int = Field(ge=0, lt=2**62)
    position: int = Field(ge=0)
    snapshots: list[int] = Field(max_length=MAX_MEMBERS)
    bookmarks: tuple[Bookmark, ...] = Field(max_length=MAX_MEMBERS)


def write(file: File, recording: Recording) -> None:
    with replacing(Path(file)) if isinstance(file, str | PathLike) else nullcontext(file) as opened:
        _write_zip(opened, recording)


def _write_zip(file: IO[bytes], recording: Recording) -> None:
    manifest = {
        "kind": _KIND,
        "format": FORMAT,
        "written_by": __version__,
        "name": recording.name,
        **recipe_parts(recording.recipe),
        "end": recording.end,
        "position": recording.position,
        "snapshots": list(recording.snapshots),
        "bookmarks": recording.bookmarks,
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        # Unlike `writestr`, `open` leaves the clock out, so the same session is the same bytes.
        with archive.open(_MANIFEST, "w") as member:
            member.write(as_json(manifest, orjson.OPT_INDENT_2))
        _write_parts(archive, "history", history_parts(recording.history))
        for step, snapshot in recording.snapshots.items():
            _write_parts(archive, f"snapshots/{step}", snapshot_parts(snapshot))


def _write_parts(archive: zipfile.ZipFile, folder: str, parts: Parts) -> None:
    for name, part in parts.items():
        if isinstance(part, np.ndarray):
            with archive.open(f"{folder}/{name}.npy", "w") as member:
                npy.write_array(member, part, version=(1, 0), allow_pickle=False)
        else:
            with archive.open(f"{folder}/{name}.json", "w") as member:
                member.write(as_json(part))


def read(file: File) -> Recording:
    """Nothing is replayed, imported or unpickled. A file that is not whole is refused."""
    if isinstance(file, str | PathLike):
        try:
            with Path(file).open("rb") as opened:
                return read(opened)
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    with _open_zip(file) as archive, _damage_explained():
        _check_sizes(archive.infolist(), file.seek(0, io.SEEK_END))
        manifest = _read_manifest(archive)
        recording = Recording(
            recipe_from(dict(manifest)),
            history_from(_read_parts(archive, "history", "episodes edges", "events")),
            end=manifest.end,
            position=manifest.position,
            name=manifest.name,
            bookmarks=manifest.bookmarks,
        )
        check_recording(recording)
        for step in set(manifest.snapshots):
            parts = _read_parts(archive, f"snapshots/{step}", "nodes edges options", "agent")
            snapshot = snapshot_from(parts)
            check_snapshot(snapshot, recording)
            recording.snapshots.add(snapshot)
    return recording


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    size = file.seek(0, io.SEEK_END)
    if size > MAX_FILE_BYTES:
        raise InputError(too_large(size))
    file.seek(0)
    if not size:
        raise InputError("The session file is empty.")
    if not _ZIP_START.startswith(file.read(len(_ZIP_START))):
        raise InputError(f"This is not a session file ({SUFFIX}).")
    try:
        return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InputError("The session file is truncated: its end is missing or damaged.") from None


def too_large(size: int) -> str:
    return (
        f"The session file is too large: {size / 1e6:,.0f} MB, "
        f"and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB."
    )


def _check_sizes(members: list[zipfile.ZipInfo], packed: int) -> None:
    sizes = [member.file_size for member in members]
    if (
        len(sizes) > MAX_MEMBERS
        or sum(sizes) > min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, MAX_EXPANSION * packed))
        or max(sizes, default=0) > MAX_MEMBER_BYTES
    ):
        raise InputError(
            f"The session file is too large once unpacked: {sum(sizes) / 1e6:,.0f} MB in "
            f"{len(sizes):,} members. The limits are {MAX_UNPACKED_BYTES / 1e6:,.0f} MB, "
            f"{MAX_EXPANSION} times its packed size, and {MAX_MEMBERS:,} members of "
            f"{MAX_MEMBER_BYTES / 1e6:,.0f} MB."
        )


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(f"The session file is damaged: {where}: {problem['msg']}.") from None
    except Exception as error:  # zipfile, zlib and numpy between them raise a dozen kinds
        cause = "its compressed data is corrupt" if isinstance(error, zlib.error) else error
        raise InputError(f"The session file is damaged: {str(cause)[:200]}.") from None


def _read_manifest(archive: zipfile.ZipFile) -> _Manifest:
    manifest = orjson.loads(_member(archive, _MANIFEST)) if _MANIFEST in archive.namelist() else {}
    if manifest.get("kind") != _KIND:
        raise InputError(f"This is a zip, but not a session file ({SUFFIX}).")
    if manifest["format"] > FORMAT:
        raise InputError(
            f"The session file is of a newer format, {manifest['format']}; this release reads "
            f"up to format {FORMAT}. Upgrade the workbench to open it."
        )
    return _Manifest.model_validate(manifest)


def _read_parts(archive: zipfile.ZipFile, folder: str, tables: str, document: str) -> Parts:
    parts = {name: _array(_member(archive, f"{folder}/{name}.npy")) for name in tables.split()}
    return parts | {document: orjson.loads(_member(archive, f"{folder}/{document}.json"))}


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more is inflated than the directory declares, which `_check_sizes` has seen."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is not compressed with deflate")
    with archive.open(member) as opened:
        return opened.read(member.file_size)


def _array(content: bytes) -> NDArray[Any]:
    """`numpy.load` would first allocate whatever the header asks for."""
    stream = io.BytesIO(content)
    npy.read_magic(stream)
    shape, _, dtype = npy.read_array_header_1_0(stream)
    return np.frombuffer(content, dtype, math.prod(shape), stream.tell()).reshape(shape).copy()
