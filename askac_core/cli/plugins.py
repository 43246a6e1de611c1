"""The --plugin flag, which most commands take."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Plugins = Annotated[
    tuple[Path, ...],
    Parameter(
        help="A Python file with your own detector, subgoal rule or criterion. May be repeated.",
        metavar="FILE",
        show_default=False,
    ),
]


def load_plugins(paths: Plugins) -> None:
    for path in paths:
        from askac_core.agents import plugins

        plugins.load(path)
