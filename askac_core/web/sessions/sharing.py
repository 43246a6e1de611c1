"""The Share button, which downloads sessions as one replay page."""

import io
from typing import Any

from dash import html
from flask import Response, request, send_file
from flask.typing import ResponseReturnValue

from askac_core.errors import InputError
from askac_core.figures.words import file_stem
from askac_core.web.components import button, dialog, message, once
from askac_core.web.context import routes, workbench
from askac_core.web.replay.page import replay_html
from askac_core.web.sessions.columns import MOST

# For a clientside callback: give it the ids of the sessions.
SHARE = "import('./assets/modules/sessions/share.mjs').then(({{ share }}) => share({sessions}))"


def share_controls(id: str) -> list[Any]:
    hint = "Download one page that shows this to anyone, with nothing installed"
    problem = dialog(
        "share-problem", "It cannot be shared", message(html.Span()), className="narrow"
    )
    return [button("Share", id=id, title=hint, **once()), problem]


@routes.get("/share")
def share() -> ResponseReturnValue:
    try:
        ids = request.args.get("sessions", "").split(",")[: MOST + 1]
        sessions = [workbench().copy(id) for id in ids]
        page = io.BytesIO(replay_html(sessions).encode())
    except InputError as error:
        return Response(str(error), 400, mimetype="text/plain")
    name = file_stem(" beside ".join(session.recording.name for session in sessions), "run")
    return send_file(page, "application/octet-stream", True, f"{name}.html")
