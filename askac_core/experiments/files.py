"""Writing results without losing earlier ones."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from askac_core.atomic import write_whole
from askac_core.errors import InputError
from askac_core.figures.tables import csv_bytes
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


@contextmanager
def writing_to(folder: Path, flag: str = "out") -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise InputError(f"{flag}: {folder} must be a folder, but it is a file.") from None
    except OSError as error:
        raise InputError(f"{flag}: cannot write to {folder}: {error.strerror}.") from None


def write_json(path: Path, value: Any) -> None:
    write_whole(path, orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def write_csv(path: Path, columns: Mapping[str, Any]) -> None:
    write_whole(path, csv_bytes(columns))
