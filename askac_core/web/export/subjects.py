"""What an open dialog exports. It is held here, so that a running session stands still in it."""

import secrets
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from askac_core.errors import InputError
from askac_core.experiments.export.drawing import TASK_LABELS, TEST_LABELS
from askac_core.experiments.export.options import KINDS
from askac_core.experiments.export.sources import Result, results_of
from askac_core.experiments.metrics import COLUMNS, CURVES, METRICS, TEST_METRICS
from askac_core.experiments.runs import RunData
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.words import file_stem
from askac_core.web.context import workbench
from askac_core.web.explore.choices import Choices

_MOST_HELD = 6


@dataclass(frozen=True)
class Subject:
    """The results that an open dialog exports, and the choices that were on screen."""

    results: list[Result]
    first_figure: str
    options: dict[str, dict[str, Any]]  # under which each figure shows what is on screen
    # Compare's curves go on past the episode on show, to the end of each run.
    whole_runs: list[Result] = field(default_factory=list)

    @property
    def figures(self) -> list[str]:
        if isinstance(self.results[0], SweepData):
            return sorted(
                (n for n in self.options if n != "replay"),
                key=lambda name: "seed" in KINDS[name].options,
            )
        alone, runs = len(self.results) == 1, [r for r in self.results if isinstance(r, RunData)]
        lacking = {
            "replay": True,  # it has a button of its own, Share
            "transfer": not all(run.history.tasks().max(initial=0) > 1 for run in runs),
            "tests": not all(run.params.test_every for run in runs),
        }
        return [
            n
            for n, kind in KINDS.items()
            if not (kind.needs_sweep or lacking.get(n)) and (kind.compares or alone)
        ]

    def columns(self, figure: str) -> dict[str, str]:
        """The labels of the curves that a figure can have."""
        first = self.results[0]
        if figure in ("transfer", "tests"):
            return TASK_LABELS if figure == "transfer" else TEST_LABELS
        is_unknown = isinstance(first, RunData) and not first.world.knows_success
        return {name: at for name, at in COLUMNS.items() if not (is_unknown and name == "success")}

    @property
    def metrics(self) -> dict[str, str]:
        """The labels of the measures that these results have."""
        first = self.results[0]
        if isinstance(first, SweepData):
            return first.metrics
        return METRICS | (TEST_METRICS if "tests" in self.figures else {})

    def source_of(self, figure: str) -> list[Result]:
        return (figure == "curves" and self.whole_runs) or self.results

    def fields(self, figure: str, form: str) -> set[str]:
        """Those of a figure's options that make sense for these results, in this format."""
        first = self.results[0]
        unsuited = {"label"} if len(self.results) == 1 else set()
        if isinstance(first, RunData):
            unsuited |= {"where", "seed", "baseline"}
        if not (isinstance(first, RunData) and first.snapshot.edges["distance"].any()):
            unsuited.add("edges")
        if form in ("csv", "graphml"):
            unsuited |= {"width", "caption", *(("episodes", "rhos") if form == "graphml" else ())}
        return set(KINDS[figure].options) - unsuited

    def file(self, figure: str, form: str) -> Path:
        first = self.results[0]
        name = first.title if isinstance(first, SweepData) else first.world.name
        return Path(f"{file_stem(name, 'world')}-{figure}.{form}")


_held: dict[str, Subject] = {}
_lock = threading.Lock()


def hold(asked: dict[str, Any]) -> str:
    """Take what a page has put in the store SUBJECT. Returns the key for `held`."""
    if asked.get("sweep"):
        choices = Choices.of(asked)
        subject = Subject([choices.sweep], choices.first_figure, choices.options)
    elif asked.get("sessions"):
        subject = _of_sessions(asked)
    else:
        raise InputError("There is nothing to export yet. Close this, and try again in a moment.")
    key = secrets.token_hex(8)
    with _lock:
        _held[key] = subject
        if len(_held) > _MOST_HELD:
            del _held[next(iter(_held))]
    return key


def held(key: str) -> Subject:
    if (subject := _held.get(key)) is None:
        raise InputError("This export has expired. Close the dialog and open it again.")
    return subject


def _of_sessions(asked: dict[str, Any]) -> Subject:
    sessions = [workbench().copy(id) for id in asked["sessions"]]
    options = dict.fromkeys(KINDS, asked.get("options") or {})
    options["curves"] = options["curves"] | {"columns": CURVES}
    records = [session.recording for session in sessions] if len(sessions) > 1 else []
    whole: list[Result] = [RunData(one.recipe, one.history, one.last_snapshot) for one in records]
    return Subject(results_of(sessions), asked.get("figure", ""), options, whole)
