"""The --plugin flag, which most commands take."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Plugins = Annotated[
    tuple[Path, ...],
    Parameter(
        help="A Python file with your own methods. May be repeated.",
        metavar="FILE",
        show_default=False,
    ),
]
PluginValues = Annotated[
    tuple[str, ...],
    Parameter(
        name="--set",
        help="A plug-in's own parameter, such as mine.k=8. May be repeated.",
        metavar="NAME=VALUE",
        show_default=False,
    ),
]


def load_plugins(paths: Plugins) -> None:
    for path in paths:
        from askac_core.agents import plugins

        plugins.load(path)
