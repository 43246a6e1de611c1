"""What an export is made from: runs, sessions or a sweep, in memory or on disk."""

import io
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from askac_core.errors import InputError
from askac_core.experiments.export.options import MOST_PANELS
from askac_core.experiments.folders import load
from askac_core.experiments.runs import RunData
from askac_core.experiments.sweeps.data import SweepData
from askac_core.record.events import Intervention
from askac_core.session import archive
from askac_core.session.opening import open_session
from askac_core.session.session import Session

Result = RunData | SweepData
Source = Result | Session | str | PathLike[str]  # the last two name a folder or a session file
Sources = Source | Sequence[Source]


def results_of(sources: Sources) -> list[Result]:
    listed = _listed(sources)
    if not 1 <= len(listed) <= MOST_PANELS:
        raise InputError(f"Give one sweep, or from 1 to {MOST_PANELS} runs.")
    results = list(map(_result, listed))
    if len(results) > 1 and any(isinstance(result, SweepData) for result in results):
        raise InputError("Several runs can go side by side, but a sweep is drawn alone.")
    return results


def places_of(sources: Sources, to: Path) -> list[Path]:
    """Where each source is or, if it is only in memory, where it will be saved."""
    listed, places = _listed(sources), []
    for number, source in enumerate(listed, 1):
        name = f"{to}.{number}" if len(listed) > 1 else to
        ending = "sweep" if isinstance(source, SweepData) else "askac"
        places.append(Path(source if isinstance(source, str | PathLike) else f"{name}.{ending}"))
    return places


def copies_of(
    sources: Sources, results: Sequence[Result], to: Path, whole: bool
) -> dict[Path, bytes]:
    """The files for the sources that are only in memory. A `whole` session keeps its future."""
    copies: dict[Path, bytes] = {}
    for source, result, place in zip(
        _listed(sources), results, places_of(sources, to), strict=True
    ):
        if isinstance(source, SweepData):
            with TemporaryDirectory() as folder:
                source.save(folder)
                copies |= {place / file.name: file.read_bytes() for file in Path(folder).iterdir()}
        elif isinstance(result, RunData) and not isinstance(source, str | PathLike):
            file = io.BytesIO()
            if whole and isinstance(source, Session):
                archive.write(file, source.recording_to_keep())
            else:
                archive.write(file, result.recording())
            copies[place] = file.getvalue()
    return copies


def sessions_of(sources: Sources, runs: Sequence[RunData]) -> list[Session]:
    """Each source as a whole session, with its bookmarks. `runs` are what they stand for."""
    sessions = []
    for source, run in zip(_listed(sources), runs, strict=True):
        if isinstance(source, str | PathLike) and Path(source).expanduser().is_file():
            source = open_session(source)
        sessions.append(source if isinstance(source, Session) else Session(run.recording()))
    return sessions


def provenance(result: Result) -> dict[str, Any]:
    """Describe how a run or a sweep was made, ready for JSON."""
    if isinstance(result, SweepData):
        plan = result.plan.model_dump(include={"version", "axes", "seeds", "params", "methods"})
        return {"world": ", ".join(result.worlds), **plan, "finished_runs": result.done}
    return {
        "world": result.world.name,
        "params": result.params.model_dump(),
        "changes": [dict(event) for event in result.events if isinstance(event, Intervention)],
    }


def _listed(sources: Sources) -> list[Source]:
    return list(sources) if isinstance(sources, list | tuple) else [sources]  # type: ignore[list-item]


def _result(source: Source) -> Result:
    """Load a source. A session counts as the run up to where it stands."""
    if isinstance(source, Result):
        return source
    if not isinstance(source, Session):
        if not (path := Path(source).expanduser()).is_file():
            return load(path)
        source = Session(archive.read(path))
    return RunData.of_recording(source.recording, source.snapshot)
