"""A worker process: one thread for each session that it holds. It ends when the server does."""

import gc
import os
import sys
import threading
from collections.abc import Callable
from typing import IO


def main() -> None:
    # Whatever a plug-in or an environment prints or reads must stay out of the pipes.
    commands, updates = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        _serve(commands, updates)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)  # all that was shown is stored, so no thread need be waited for


def _serve(commands: IO[bytes], updates: IO[bytes]) -> None:
    from askac_core.service import messages
    from askac_core.service.runner import Runner

    lock = threading.Lock()

    def send(message: object) -> None:
        with lock:
            try:
                messages.send(updates, message)
            except OSError:
                os._exit(0)

    def get_ready(prepare: Callable[[], None]) -> None:
        usual = gc.get_threshold()
        gc.set_threshold(50_000)  # else collecting takes a tenth of a compilation
        try:
            prepare()
        finally:
            gc.set_threshold(*usual)
            send(messages.Ready())

    runners: dict[int, Runner] = {}
    for message in messages.received(commands):
        if callable(message):
            threading.Thread(target=get_ready, args=[message], daemon=True).start()
        elif isinstance(message, messages.Attach):
            runners[message.ticket] = Runner(message, send)
            threading.Thread(target=runners[message.ticket].serve, daemon=True).start()
        else:
            runners[message.ticket].post(message)
            if isinstance(message.content, messages.Release):
                del runners[message.ticket]


if __name__ == "__main__":
    main()
