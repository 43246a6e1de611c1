"""Writing results without losing earlier ones."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from askac_core.atomic import create_together, write_whole
from askac_core.errors import InputError
from askac_core.session.archive import RUN_FILE

PLAN_FILE = "sweep.json"
RESULT_FILES = (RUN_FILE, "episodes.csv", "summary.json", PLAN_FILE, "runs.csv", "runs.bin")


def require_unused(out: str | PathLike[str]) -> Path:
    """Make the folder, unless it holds results already."""
    folder = Path(out).expanduser()
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        taken = [name for name in RESULT_FILES if (folder / name).exists()]
    if taken:
        raise InputError(
            f"out: {folder} holds earlier results ({', '.join(taken)}). "
            "Choose another folder, or delete those first."
        )
    return folder


def save_results(out: str | PathLike[str], contents: Mapping[str, bytes]) -> None:
    """Write all of these files or none, in a folder that holds no results yet."""
    folder = require_unused(out)
    with writing_to(folder):
        try:
            create_together({folder / name: content for name, content in contents.items()})
        except FileExistsError:
            raise InputError(f"out: other results were saved in {folder} meanwhile.") from None


@contextmanager
def writing_to(folder: Path, flag: str = "out") -> Iterator[None]:
    """Turn what the system says of a failed write into an `InputError`."""
    try:
        yield
    except FileExistsError:
        raise InputError(f"{flag}: {folder} must be a folder, but it is a file.") from None
    except OSError as error:
        if isinstance(error, PermissionError) and error.filename2:
            raise InputError(
                f"{flag}: cannot replace {error.filename2}. If it is open in another program, "
                "close it there and try again."
            ) from None
        raise InputError(f"{flag}: cannot write to {folder}: {error.strerror}.") from None


def json_bytes(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def write(path: Path, content: bytes) -> None:
    """Write or replace one file of an `out` folder, whole."""
    with writing_to(path.parent):
        write_whole(path, content)
