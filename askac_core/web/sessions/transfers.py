"""Sessions and traces as files, to and from the browser."""

import shutil
from tempfile import TemporaryFile
from typing import IO

from flask import Response, request, send_file
from flask.typing import ResponseReturnValue

from askac_core.errors import InputError
from askac_core.figures.words import file_stem
from askac_core.session import archive
from askac_core.session.opening import read_upload
from askac_core.session.recording import Recording
from askac_core.web.context import folder, refusal, routes, workbench
from askac_core.web.urls import page_url, session_url

MAX_TRACE_STEPS = 500_000


def trace_url(session: str, first: object, last: object) -> str:
    """The address of a trace. Raises an `InputError` unless these episodes can be traced."""
    low, high = _traceable(workbench().copy(session).recording, first, last)
    return page_url(f"sessions/{session}/trace/{low}-{high}")


def _traceable(recording: Recording, first: object, last: object) -> tuple[int, int]:
    ended = len(recording.history.episodes)
    if not ended:
        raise InputError("No episode of this session has ended yet.")
    try:
        low, high = (int(str(typed).replace(",", "")) for typed in (first, last))
    except ValueError:
        low = high = 0
    if not 1 <= low <= high <= ended:
        raise InputError(f"Give two episodes from 1 to {ended:,}, the earlier one first.")
    steps = recording.start_of(high + 1) - recording.start_of(low)
    if steps > MAX_TRACE_STEPS:
        raise InputError(
            f"These episodes hold {steps:,} actions; a download may hold {MAX_TRACE_STEPS:,}. "
            "Choose fewer, or use Session.write_trace in Python."
        )
    return low, high


@routes.get("/sessions/<session>/file")
def download(session: str) -> ResponseReturnValue:
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        workbench().export_file(session, file)
    except InputError as error:
        return refusal(error, 404)
    return _attachment(file, session, archive.SUFFIX)


@routes.get("/sessions/<session>/trace/<int:first>-<int:last>")
def trace(session: str, first: int, last: int) -> ResponseReturnValue:
    copy = workbench().copy(session)
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    copy.write_trace(file, *_traceable(copy.recording, first, last))
    return _attachment(file, session, f"-episodes-{first}-{last}.jsonl")


def _attachment(file: IO[bytes], session: str, ending: str) -> Response:
    names = (summary.name for summary in workbench().sessions() if summary.id == session)
    name = next(names, "")  # it may have been deleted this moment
    file.seek(0)
    return send_file(file, "application/octet-stream", True, file_stem(name, "session") + ending)


@routes.post("/sessions/upload")
def upload() -> ResponseReturnValue:
    """Add the file that is the request's body. A refusal is an answer for the page to show."""
    try:
        if (request.content_length or 0) > archive.MAX_FILE_BYTES:
            raise InputError(archive.too_large(request.content_length or 0))
        with TemporaryFile(dir=folder()) as file:
            shutil.copyfileobj(request.stream, file)
            file.seek(0)
            recording = read_upload(file, request.args.get("name", ""))
        return {"url": session_url(workbench().create(recording))}
    except InputError as error:
        return {"problem": str(error)}
    except OSError as error:
        return {"problem": f"The file cannot be stored: {error.strerror}."}
