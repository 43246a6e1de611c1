"""What an open dialog exports. It is held here, so that a running session stands still in it."""

import secrets
import threading
from typing import Any

from askac_core.errors import InputError
from askac_core.experiments.drawings.request import KINDS
from askac_core.experiments.drawings.sources import Result, results_of
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.words import file_stem
from askac_core.web.context import folder, workbench
from askac_core.web.explore.library import Library

_MOST_HELD = 6
_held: dict[str, list[Result]] = {}
_lock = threading.Lock()


def hold(subject: dict[str, Any]) -> str:
    """Returns the key for `held`."""
    if subject.get("sweep"):
        results = results_of(Library(folder()).result(subject["sweep"]))
    elif subject.get("sessions"):
        results = results_of([workbench().copy(id) for id in subject["sessions"]])
    else:
        raise InputError("There is nothing to export yet. Close this, and try again in a moment.")
    key = secrets.token_hex(8)
    with _lock:
        _held[key] = results
        if len(_held) > _MOST_HELD:
            del _held[next(iter(_held))]
    return key


def held(key: str) -> list[Result]:
    if (results := _held.get(key)) is None:
        raise InputError("This export has expired. Close the dialog and open it again.")
    return results


def figures_for(results: list[Result]) -> list[str]:
    if isinstance(results[0], SweepData):
        return sorted(KINDS, key=lambda name: "seed" in KINDS[name].options)
    return [
        name
        for name, kind in KINDS.items()
        if not kind.needs_sweep and (kind.compares or len(results) == 1)
    ]


def options_for(results: list[Result], figure: str, form: str) -> set[str]:
    """Those of a figure's options that make sense for these results, in this format."""
    if isinstance(results[0], SweepData):
        unsuited = {"label"}
    else:
        unsuited = {"where", "seed", "baseline", *(["label"] if len(results) == 1 else [])}
    if form in ("csv", "graphml"):
        unsuited |= {"width", "caption", *(("episodes", "rhos") if form == "graphml" else ())}
    return set(KINDS[figure].options) - unsuited


def file_name(results: list[Result], figure: str, form: str) -> str:
    return f"{file_stem(results[0].world.name, 'world')}-{figure}.{form}"
