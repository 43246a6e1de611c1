"""The `askac` command. Each sub-command imports what it needs only when it is chosen."""

import atexit
import codecs
import gc
import io
import sys
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from askac_core import __version__
from askac_core.cli import workbench
from askac_core.errors import InputError

_BAD_INPUT = 2
_INTERRUPTED = 130
_BATCH_COMMANDS = {
    "run": "Let one agent learn, and save the run.",
    "sweep": "Run worlds × agents × parameters × seeds on all cores.",
    "tune": "Search for good parameters, with the same budget for every method.",
    "reproduce": "Reproduce the paper's tables and figures as one report.",
    "export": "Draw a figure of a saved run or sweep.",
}

app = App(
    name="askac",
    help="A workbench for graph-based hierarchical reinforcement learning. "
    "With no command, it serves the workbench.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.default(workbench.serve)
app.command(workbench.serve)
app.command(workbench.open_folder, name="open")
for _name, _help in _BATCH_COMMANDS.items():
    app.command(f"askac_core.cli.batch:{_name}", help=_help)


def main(arguments: Sequence[str] | None = None) -> None:
    atexit.register(gc.freeze)  # else taking numba's objects apart adds a tenth of a second
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="askac.spell")
    warnings.formatwarning = lambda message, *_, **__: f"askac: {message}\n"
    try:
        app(arguments, print_error=False, exit_on_error=False)
    except UnusedCliTokensError as error:
        extra = " ".join(error.unused_tokens or ())
        _fail(f"There is no command or argument {extra!r}. See askac --help.", _BAD_INPUT)
    except (InputError, CycloptsError) as error:
        _fail(str(error), _BAD_INPUT)
    except KeyboardInterrupt:
        _fail("Interrupted.", _INTERRUPTED)


def _spell(error: Any) -> tuple[str, int]:
    """Write rho for ρ where the output has no Greek, as in a pipe on Windows."""
    names = (unicodedata.name(letter, "") for letter in error.object[error.start : error.end])
    words = (name.split()[-1].lower() if name.startswith("GREEK") else "?" for name in names)
    return "".join(words), error.end


codecs.register_error("askac.spell", _spell)


def _fail(message: str, status: int) -> NoReturn:
    print(f"askac: {message}", file=sys.stderr)
    sys.exit(status)
