"""Commands that serve the workbench."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from askac_core.cli.plugins import Plugins, load_plugins


@Parameter(name="*")
@dataclass(frozen=True)
class Server:
    port: Annotated[int | None, Parameter(validator=validators.Number(gte=0, lte=65535))] = None
    "The port on 127.0.0.1 to serve on."

    no_browser: bool = False
    "Do not open a browser."

    sessions: Path | None = None
    "The folder that keeps sessions and sweeps."

    token: Annotated[bool, Parameter(negative="--no-token")] = True
    "Ask browsers for a secret. Without it, any user of this machine can read and delete sessions."

    public_url: str | None = None
    "Behind a proxy, the address at which browsers reach it. {port} stands for the port."

    plugin: Plugins = ()


def serve(*, server: Server = Server()) -> None:
    """Serve the workbench and open it in a browser."""
    load_plugins(server.plugin)
    _serve(server, "")


def open_folder(folder: Path, /, *, server: Server = Server()) -> None:
    """Show a saved run or sweep in the workbench.

    Parameters
    ----------
    folder
        What `askac run` or `askac sweep` wrote, here or on another machine; or a session's
        .askac file, or a recipe's .toml.
    """
    from askac_core.web.open_paths import open_path

    load_plugins(server.plugin)
    _serve(server, open_path(folder, server.sessions))


def _serve(server: Server, page: str) -> None:
    from askac_core.web.server import serve

    serve(
        port=server.port,
        browser=not server.no_browser,
        sessions=server.sessions,
        token=server.token,
        public_url=server.public_url,
        page=page,
    )
