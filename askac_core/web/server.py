"""Serves the workbench on this machine until it is interrupted."""

import logging
import os
import signal
import sys
import time
import webbrowser
from contextlib import ExitStack, closing, suppress
from html import escape
from pathlib import Path
from socket import create_server, socket
from tempfile import TemporaryDirectory
from threading import Thread

import waitress

from askac_core.errors import InputError
from askac_core.service.precompile import precompile
from askac_core.service.workbench import Workbench
from askac_core.web import places
from askac_core.web.proxies import DIRECT, PublicAddress
from askac_core.web.urls import page_url

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8050, 8070)
_THREADS = 48  # each open Live page holds one while it waits for a frame
_REDIRECT_SECONDS = 60  # in which a browser should have started


def serve(
    port: int | None = None,
    browser: bool = True,
    sessions: Path | None = None,
    token: bool = True,
    public_url: str | None = None,
    page: str = page_url(),
) -> None:
    """Serve until interrupted. The port is by default the first free one from 8050; 0 is any."""
    folder = sessions or places.SESSIONS
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        port = listener.getsockname()[1]
        public = PublicAddress.parse(public_url, port) if public_url else DIRECT
        workbench = stack.enter_context(closing(Workbench(folder)))
        stack.enter_context(precompile(every_agent=True))
        secret = workbench.token() if token else None
        url = (public.url if public_url else f"http://{_HOST}:{port}/") + page.removeprefix("./")
        if secret:
            url += f"{'&' if '?' in page else '?'}token={secret}"
        behind = f" (port {port} on this machine)" if public_url else ""
        print(f"The workbench is at {url}{behind}\nPress Ctrl+C to stop it.", flush=True)
        if browser:
            opener = _open_privately if secret else webbrowser.open
            Thread(target=opener, args=[url], daemon=True).start()

        # Imported only now, so that a worker and the browser start while Dash loads.
        from askac_core.web.app import create_app
        from askac_core.web.explore.library import stop_all

        stack.callback(stop_all)
        app = create_app(workbench, folder, secret, public)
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


def _open_privately(url: str) -> None:
    """Open the browser through a private file, since other users can read its command line.

    The file lies briefly in the home folder: a snap reads neither temporary nor hidden folders.
    """
    try:
        folder = TemporaryDirectory(prefix="askac-sign-in-", dir=Path.home())
    except OSError:
        folder = TemporaryDirectory()
    page = Path(folder.name, "open.html")
    page.write_text(f'<meta http-equiv="refresh" content="0; url={escape(url)}">')
    Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
    time.sleep(_REDIRECT_SECONDS)
    folder.cleanup()  # as it also does by itself if the server ends sooner
