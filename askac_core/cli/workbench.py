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

    token: bool = False
    "Ask for a secret, to keep other users of this machine out."

    plugin: Plugins = ()


def serve(*, server: Server = Server()) -> None:
    """Serve the workbench and open it in a browser."""
    load_plugins(server.plugin)
    _serve(server, "/")


def open_folder(folder: Path, /, *, server: Server = Server()) -> None:
    """Show a saved run or sweep in the workbench.

    Parameters
    ----------
    folder
        What `askac run` or `askac sweep` wrote, here or on another machine; or a session's
        .askac file, or a recipe's .toml.
    """
    from askac_core.web.arrivals import take_in

    load_plugins(server.plugin)
    _serve(server, take_in(folder, server.sessions))


def _serve(server: Server, path: str) -> None:
    from askac_core.web.server import serve

    serve(
        port=server.port,
        browser=not server.no_browser,
        sessions=server.sessions,
        token=server.token,
        path=path,
    )
