"""On a first start, a second process compiles DynaMo while this one compiles its agent."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from askac_core.compiled.cache import folder_of
from askac_core.graphs.dynamo import DynaMo


@contextmanager
def precompile() -> Iterator[None]:
    """Whatever the other process has not cached by the end is compiled here, when it is needed."""
    if folder_of("graphs").exists():
        yield
        return
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE):  # leaving closes the pipe, and waits
        yield


def _rehearse() -> None:
    detector = DynaMo()
    detector.update([(node, node + 1, 1) for node in range(100)])
    detector.update([(0, 2, 1)])
    os._exit(0)


if __name__ == "__main__":
    Thread(target=_rehearse, daemon=True).start()
    sys.stdin.read()  # until the parent has no more use for this, or has died
    os._exit(0)
