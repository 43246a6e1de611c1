"""The Dash app."""

import mimetypes
from pathlib import Path

from dash import Dash
from flask import Flask

from askac_core.service.workbench import Workbench
from askac_core.web import places
from askac_core.web.context import routes
from askac_core.web.proxies import DIRECT, PublicAddress
from askac_core.web.security import protect
from askac_core.web.shell import INDEX, shell

# Python takes these from the Windows registry, where other programs may have set them to
# text/plain, and a browser runs no module of that type.
_TYPES = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


def create_app(
    workbench: Workbench,
    folder: Path,
    token: str | None = None,
    public: PublicAddress = DIRECT,
) -> Dash:
    """Make the app. A process makes only one, since Dash keeps pages and callbacks in globals."""
    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    server = Flask(__name__, static_folder=None)
    server.config.update(WORKBENCH=workbench, FOLDER=folder)
    server.wsgi_app = public.unprefixed(server.wsgi_app)  # type: ignore[assignment]
    protect(server, token, public)
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="ASKAC Workbench",
        update_title=None,
        index_string=INDEX.replace("{%prefix%}", public.prefix),
        requests_pathname_prefix=public.prefix,
        routes_pathname_prefix="/",
        use_pages=True,
        pages_folder=str(places.PAGES),
        include_pages_meta=False,
        assets_folder=str(places.ASSETS),
        assets_path_ignore=["modules"],  # these are imported by the scripts beside that folder
        suppress_callback_exceptions=True,
        shared_storage=None,
        enable_mcp=False,
        add_log_handler=False,
    )
    app.layout = shell()
    server.register_blueprint(routes)
    return app
