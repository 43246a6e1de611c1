"""Serves the workbench on this machine until it is interrupted."""

import logging
import os
import secrets
import signal
import sys
import webbrowser
from contextlib import ExitStack, closing, suppress
from html import escape
from pathlib import Path
from socket import create_server, socket
from tempfile import TemporaryDirectory
from threading import Thread

import waitress

from askac_core.errors import InputError
from askac_core.session.workbench import Workbench
from askac_core.web import places

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8050, 8070)
_THREADS = 48  # each open Live page holds one while it waits for a frame


def serve(
    port: int | None = None,
    browser: bool = True,
    sessions: Path | None = None,
    token: bool = False,
    path: str = "/",
) -> None:
    """Without a port, take the first free one from 8050; with 0, any free one."""
    folder = sessions or places.SESSIONS
    secret = secrets.token_urlsafe(24) if token else None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        workbench = stack.enter_context(closing(Workbench(folder)))
        url = f"http://{_HOST}:{listener.getsockname()[1]}{path}"
        if secret:
            url += f"{'&' if '?' in path else '?'}token={secret}"
        print(f"The workbench is at {url}\nPress Ctrl+C to stop it.", flush=True)
        if browser:
            if secret:
                url = _private_redirect(url, Path(stack.enter_context(TemporaryDirectory())))
            Thread(target=webbrowser.open, args=[url], daemon=True).start()

        # Imported only now, so that a worker and the browser start while Dash loads.
        from askac_core.web.app import create_app
        from askac_core.web.explore.library import stop_all

        stack.callback(stop_all)
        app = create_app(workbench, folder, secret)
        server = waitress.create_server(app.server, sockets=[listener], threads=_THREADS)
        server.run()


def _listen(port: int | None) -> socket:
    if port is None:
        for usual in _USUAL_PORTS:
            with suppress(OSError):
                return create_server((_HOST, usual))
    try:
        return create_server((_HOST, port or 0))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {os.strerror(error.errno or 0)}.") from None


def _private_redirect(url: str, folder: Path) -> str:
    """Other users can read a browser's command line, so the token goes through a file."""
    page = folder / "open.html"
    page.write_text(f'<meta http-equiv="refresh" content="0; url={escape(url)}">')
    return page.as_uri()
