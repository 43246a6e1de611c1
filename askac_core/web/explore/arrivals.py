"""Bringing in a folder that `askac run` or `askac sweep` wrote."""

from contextlib import closing
from pathlib import Path

from askac_core.experiments.folders import load
from askac_core.experiments.sweep_result import SweepResult
from askac_core.session.recording import Recording
from askac_core.session.workbench import Workbench
from askac_core.web import places
from askac_core.web.explore.library import Library, sweep_url
from askac_core.web.urls import session_url


def take_in(path: Path, workbench_folder: Path | None) -> str:
    """Returns the address that shows it. A run is copied, so that the original stays as it is."""
    result, folder = load(path), workbench_folder or places.SESSIONS
    if isinstance(result, SweepResult):
        return sweep_url(Library(folder).link(path))
    recording = Recording.of_run(result.recipe, result.history, result.snapshot)
    with closing(Workbench(folder)) as workbench:
        return session_url(workbench.create(recording, path.resolve().name))
