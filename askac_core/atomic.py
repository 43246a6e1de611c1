"""Writing files so that a crash leaves the old ones or the new ones, never half of either."""

import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

_PAUSES = (0.01, 0.03, 0.1, 0.3)  # seconds


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` once it is whole."""
    with _partial(path) as partial:
        with partial.open("wb") as file:
            yield file
        patiently(partial.replace, path)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def create_together(contents: Mapping[Path, bytes]) -> None:
    """Create all of these files or none. Raises `FileExistsError` if one exists."""
    with ExitStack() as partials, ExitStack() as undo:
        written = {path: partials.enter_context(_partial(path)) for path in contents}
        for path, partial in written.items():
            partial.write_bytes(contents[path])
        for path, partial in written.items():
            if path.exists():
                raise FileExistsError(path)
            undo.callback(path.unlink, missing_ok=True)  # first: Ctrl-C may come at any line
            try:
                path.touch(exist_ok=False)
            except FileExistsError:  # another process was quicker, by an instant
                undo.pop_all()
                raise
            patiently(partial.replace, path)
        undo.pop_all()


@contextmanager
def _partial(path: Path) -> Iterator[Path]:
    partial = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def patiently(act: Callable[..., object], *arguments: object) -> None:
    """Rename or delete a file. Windows refuses while it is open, which is mostly for an instant."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            act(*arguments)
            return
        time.sleep(pause)
    act(*arguments)
