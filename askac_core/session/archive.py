"""A session as one file: a zip of JSON and .npy members, which docs/sessions.md describes."""

import io
import math
import zipfile
import zlib
from collections import defaultdict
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
from askac_core.session.parts import Parts, as_json, history_from, history_parts, snapshot_from
from askac_core.session.recording import FORMAT, Bookmark, Recording, recipe_from, recipe_parts

File = str | PathLike[str] | IO[bytes]

SUFFIX = ".askac"
RUN_FILE = f"session{SUFFIX}"  # in the folder of a run
MAX_FILE_BYTES = 500 * 10**6
MAX_UNPACKED_BYTES = 4 * 10**9
MAX_MEMBERS = 20_000
MAX_EXPANSION = 100  # sessions unpack to 3 to 15 times their size

_SMALL_BYTES = 250 * 10**6  # any file may unpack to this: format 1 stored each edited map whole
_KIND = "askac-session"
_MANIFEST = "session.json"
_GIVEN, _LEARNED = "given.skills", "learned.skills"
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
    """Write a session. One past the limits of `read` is refused, and an old file stays."""
    with replacing(Path(file)) if isinstance(file, str | PathLike) else nullcontext(file) as opened:
        members = _write_zip(opened, recording)
        _check_sizes(members, sum(member.compress_size for member in members))


def _write_zip(file: IO[bytes], recording: Recording) -> list[zipfile.ZipInfo]:
    recipe = recipe_parts(recording.recipe)
    files = {_GIVEN: bytes(recipe.pop("given", b"")), _LEARNED: recording.skills}
    manifest = {
        "kind": _KIND,
        "format": FORMAT,
        "written_by": __version__,
        "name": recording.name,
        **recipe,
        "end": recording.end,
        "position": recording.position,
        "snapshots": list(recording.snapshots),
        "bookmarks": recording.bookmarks,
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        # Unlike `writestr`, `open` leaves the clock out, so the same session is the same bytes.
        with archive.open(_MANIFEST, "w") as member:
            member.write(as_json(manifest, orjson.OPT_INDENT_2))
        for name in filter(files.get, files):
            with archive.open(name, "w") as member:
                member.write(files[name])
        history = history_parts(recording.history)
        _write_parts(archive, "history", history | {"events": _abridged(history["events"])})
        for step in recording.snapshots:
            _write_parts(archive, f"snapshots/{step}", recording.snapshots.parts(step))
    return archive.infolist()


def _abridged(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Replace each edited map but the first by the characters that differ from the one before."""
    last = np.zeros(0, "U1")
    for event in events:
        if event["kind"] == "world":
            text = _characters(event["source"]["text"])
            if len(text) == len(last):
                edits = [(place, text[place]) for place in np.flatnonzero(text != last).tolist()]
                event["source"] = event["source"] | {"text": edits}
            last = text
    return events


def _unabridged(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    text, size = np.zeros(0, "U1"), 0
    for source in (event["source"] for event in events if event["kind"] == "world"):
        if isinstance(source["text"], str):
            text = _characters(source["text"])
            continue
        if (size := size + len(text)) > MAX_UNPACKED_BYTES:
            raise ValueError("its edited maps are too large")
        for place, character in source["text"]:
            text[place] = character
        source["text"] = text.tobytes().decode("utf-32-le")
    return events


def _characters(text: str) -> NDArray[np.str_]:
    return np.frombuffer(bytearray(text, "utf-32-le"), "<U1")


def _write_parts(archive: zipfile.ZipFile, folder: str, parts: Parts) -> None:
    for name, part in parts.items():
        if isinstance(part, np.ndarray):
            with archive.open(f"{folder}/{name}.npy", "w") as member:
                npy.write_array(member, part, version=(1, 0), allow_pickle=False)
        else:
            with archive.open(f"{folder}/{name}.json", "w") as member:
                member.write(as_json(part))


def read(file: File) -> Recording:
    """Read a whole session, or refuse it. Nothing is replayed, imported or unpickled."""
    if isinstance(file, str | PathLike):
        try:
            with Path(file).open("rb") as opened:
                return read(opened)
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    with _open_zip(file) as archive, _damage_explained():
        size = file.seek(0, io.SEEK_END)
        _check_sizes(archive.infolist(), size)
        manifest, folders = _read_manifest(archive, size), defaultdict(list)
        for name in archive.namelist():
            folders[name.rpartition("/")[0]].append(name)
        history = _read_parts(archive, folders["history"], size)
        files = {name: _member(archive, name) for name in (_GIVEN, _LEARNED) if name in folders[""]}
        given = {"given": np.frombuffer(files[_GIVEN], np.uint8)} if _GIVEN in files else {}
        recording = Recording(
            recipe_from(dict(manifest) | given),
            history_from(history | {"events": _unabridged(history["events"])}),
            end=manifest.end,
            position=manifest.position,
            name=manifest.name,
            bookmarks=manifest.bookmarks,
            skills=files.get(_LEARNED, b""),
        )
        check_recording(recording)
        for step in set(manifest.snapshots):
            parts = _read_parts(archive, folders[f"snapshots/{step}"], size)
            snapshot = snapshot_from(parts)
            check_snapshot(snapshot, recording)
            recording.snapshots.add_parts(snapshot.moment.step, parts)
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
    if packed > MAX_FILE_BYTES:
        raise InputError(too_large(packed))
    unpacked = sum(member.file_size for member in members)
    most = min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, MAX_EXPANSION * packed))
    if len(members) > MAX_MEMBERS or unpacked > most:
        raise InputError(
            f"The session file is too large once unpacked: {unpacked / 1e6:,.0f} MB in "
            f"{len(members):,} members. The limits are {most / 1e6:,.0f} MB for a file of this "
            f"size, and {MAX_MEMBERS:,} members."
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
    except KeyError as error:
        raise InputError(f"The session file is damaged: {error} is missing.") from None
    except Exception as error:  # zipfile, zlib and numpy between them raise a dozen kinds
        cause = "its compressed data is corrupt" if isinstance(error, zlib.error) else error
        raise InputError(f"The session file is damaged: {str(cause)[:200]}.") from None


def _read_manifest(archive: zipfile.ZipFile, packed: int) -> _Manifest:
    found = _MANIFEST in archive.namelist()
    manifest = _document(_member(archive, _MANIFEST), packed) if found else {}
    if manifest.get("kind") != _KIND:
        raise InputError(f"This is a zip, but not a session file ({SUFFIX}).")
    if manifest["format"] > FORMAT:
        raise InputError(
            f"The session file is of a newer format, {manifest['format']}; this release reads "
            f"up to format {FORMAT}. Upgrade the workbench to open it."
        )
    return _Manifest.model_validate(manifest)


def _read_parts(archive: zipfile.ZipFile, members: list[str], packed: int) -> Parts:
    parts = {}
    for member in members:
        name, _, suffix = member.rpartition("/")[2].partition(".")
        if suffix == "npy":
            parts[name] = _array(_member(archive, member))
        elif suffix == "json":
            parts[name] = _document(_member(archive, member), packed)
    return parts


def _document(content: bytes, packed: int) -> Any:
    """Parse JSON, up to a number of values: they take far more room than their text."""
    if content.count(b",") > max(10**7, MAX_EXPANSION * packed):
        raise InputError("The session file is too large once unpacked: it holds too many values.")
    return orjson.loads(content)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read a member, up to the size that it declares and that `_check_sizes` has seen."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is not compressed with deflate")
    with archive.open(member) as opened:
        return opened.read(member.file_size)


def _array(content: bytes) -> NDArray[Any]:
    """Read a .npy member. `numpy.load` would first allocate whatever its header asks for."""
    stream = io.BytesIO(content)
    npy.read_magic(stream)
    shape, _, dtype = npy.read_array_header_1_0(stream)
    return np.frombuffer(content, dtype, math.prod(shape), stream.tell()).reshape(shape).copy()
