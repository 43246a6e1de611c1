"""A worker process: one thread for each session that it holds. It ends when the server does."""

import os
import sys
import threading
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
    from askac_core.service.warming import warm

    lock = threading.Lock()

    def send(message: object) -> None:
        with lock:
            try:
                messages.send(updates, message)
            except OSError:
                os._exit(0)

    def get_ready() -> None:
        try:
            warm("askac", "grid")
        finally:
            send(messages.Ready())

    threading.Thread(target=get_ready, daemon=True).start()
    runners: dict[int, Runner] = {}
    for message in messages.received(commands):
        if isinstance(message, messages.Attach):
            runners[message.ticket] = Runner(message, send)
            threading.Thread(target=runners[message.ticket].serve, daemon=True).start()
        else:
            runners[message.ticket].post(message)
            if isinstance(message.wish, messages.Release):
                del runners[message.ticket]


if __name__ == "__main__":
    main()
