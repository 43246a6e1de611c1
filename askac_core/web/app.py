"""The Dash app."""

from pathlib import Path

from dash import Dash
from flask import Flask

from askac_core.session.workbench import Workbench
from askac_core.web import places
from askac_core.web.context import routes
from askac_core.web.security import protect
from askac_core.web.shell import INDEX, shell


def create_app(workbench: Workbench, folder: Path, token: str | None = None) -> Dash:
    """Dash keeps pages and callbacks in globals, so a process makes one app."""
    server = Flask(__name__, static_folder=None)
    server.config.update(WORKBENCH=workbench, FOLDER=folder)
    protect(server, token)
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="ASKAC Workbench",
        update_title=None,
        index_string=INDEX,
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
