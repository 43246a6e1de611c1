"""The Share button, which downloads sessions as one replay page."""

import io
from typing import Any

from dash import Input, State, clientside_callback, html
from flask import request, send_file
from flask.typing import ResponseReturnValue

from askac_core.figures.words import file_stem
from askac_core.web.components import button, dialog, message, once
from askac_core.web.context import routes, workbench
from askac_core.web.replay.page import replay_html
from askac_core.web.sessions.columns import MOST


def share_controls() -> list[Any]:
    hint = "Download one page that shows this to anyone, with nothing installed"
    problem = dialog(
        "share-problem", "It cannot be shared", message(html.Span()), className="narrow"
    )
    return [button("Share", id="share", title=hint, **once()), problem]


clientside_callback(
    """async (_, session, compared) => (await import('./assets/modules/sessions/share.mjs'))
        .share(compared?.shadows ?? [session])""",
    Input("share", "n_clicks"),
    State("live-session", "data", allow_optional=True),
    State("compare-shown", "data", allow_optional=True),
    prevent_initial_call=True,
)


@routes.get("/share")
def share() -> ResponseReturnValue:
    ids = request.args.get("sessions", "").split(",")[: MOST + 1]
    sessions = [workbench().copy(id) for id in ids]
    page = io.BytesIO(replay_html(sessions).encode())
    name = file_stem(" beside ".join(session.recording.name for session in sessions), "run")
    return send_file(page, "application/octet-stream", True, f"{name}.html")
