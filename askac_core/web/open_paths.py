"""Bringing in what `askac open` is given."""

from contextlib import closing
from pathlib import Path

from askac_core.experiments import files
from askac_core.experiments.folders import load
from askac_core.service.workbench import Workbench
from askac_core.session import archive
from askac_core.session.opening import open_session
from askac_core.web import places
from askac_core.web.explore.library import Library
from askac_core.web.urls import session_url, sweep_url


def open_path(path: Path, workbench_folder: Path | None) -> str:
    """Link a sweep, or copy a run into the store, and return the address that shows it."""
    path, folder = path.expanduser(), workbench_folder or places.SESSIONS
    if path.name in files.RESULT_FILES:
        path = path.parent
    if not (path.is_file() or (path / archive.RUN_FILE).is_file()):
        load(path)  # raises, unless it is a sweep
        return sweep_url(Library(folder).link(path))
    recording = open_session(path).recording
    with closing(Workbench(folder)) as workbench:
        name = recording.name if path.is_file() else path.resolve().name
        return session_url(workbench.create(recording, name))
