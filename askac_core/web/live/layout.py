"""The Live page. All that depends on the moment is painted from frames."""

from typing import Any

from dash import Input, Output, clientside_callback, dcc, html
from plotly.io.json import to_json_plotly

from askac_core.errors import InputError
from askac_core.service.commands import Seek
from askac_core.web.components import (
    button,
    data,
    dialog,
    icon_button,
    message,
    once,
    opens,
)
from askac_core.web.context import workbench
from askac_core.web.export import DIALOG, SUBJECT, export_dialog
from askac_core.web.live import frames, parameters  # noqa: F401 (frames adds its route)
from askac_core.web.live.arrangement import panels, part, transport
from askac_core.web.live.help import help_dialog
from askac_core.web.live.panels import clock_text
from askac_core.web.plots import plot
from askac_core.web.sessions.sharing import share_controls
from askac_core.web.urls import page_url


def layout(session: str = "", step: str = "", episode: str = "", mark: str = "", **_: str) -> Any:
    try:
        if mark:
            session = workbench().holder_of(str(session), str(mark))
        view = workbench().view(str(session) or workbench().latest())
        if step:
            workbench().send(view.id, Seek(_whole("step", step)))
        elif episode:
            workbench().send(view.id, Seek(episode=_whole("episode", episode)))
    except InputError as error:
        others = dcc.Link("See all sessions", href=page_url("sessions"))
        return html.Div([message(str(error)), others], className="empty stack")
    return html.Div(
        [
            _toolbar(),
            *panels(_curves()),
            transport(clock_text(view), *_transport_buttons()),
            parameters.parameters_dialog(),
            dialog("live-breakpoints", "Break on", part("breakpoints"), className="narrow"),
            dialog("live-bookmarks", "Bookmarks", part("bookmarks"), className="narrow"),
            help_dialog(),
            export_dialog(),
            dcc.Store(id="live-session", data=view.id),  # a fork or a restart changes it
            dcc.Store(id="live-opened", data=view.id),
        ],
        id="live",
        key=view.id,
        disable_n_clicks=True,
    )


def _whole(name: str, text: str) -> int:
    if not str(text).isdecimal():
        raise InputError(f"{name} must be a whole number, not {text!r}.")
    return int(text)


clientside_callback(
    "async (id) => (await import('./assets/modules/live/page.mjs')).mount(id)",
    Output("live-session", "data"),
    Input("live-opened", "data"),
)


clientside_callback(
    "async (click) => ({ click, ...(await import('./assets/modules/live/page.mjs')).onShow() })",
    Output(SUBJECT, "data", allow_duplicate=True),
    Input("live-export", "n_clicks"),
    prevent_initial_call=True,
)


def _curves() -> html.Div:
    """The place of the curves. The script puts the plot in it, once the map has been drawn."""
    graph = to_json_plotly(plot("live-plot"))
    return html.Div(id="live-curves", disable_n_clicks=True, **data(plot=graph))


def _toolbar() -> html.Div:
    hint = "Every parameter, and how the two presets differ"
    return html.Div(
        [
            part("worlds"),
            part("setup", className="row"),
            part("sliders", className="row"),
            button("All parameters…", id="live-more", title=hint, **opens(parameters.DIALOG)),
            part("name"),
            html.Span(className="grow"),
            *share_controls(),
            button("Export…", id="live-export", **opens(DIALOG)),
            icon_button("help", "Help and glossary", **opens("live-help")),
        ],
        className="toolbar panel",
    )


def _transport_buttons() -> list[Any]:
    return [
        button(["Breakpoints", part("breakpoint-count")], "quiet", **opens("live-breakpoints")),
        button("Bookmarks", "quiet", **opens("live-bookmarks")),
        part("new-task"),
        button(
            "Fork",
            "quiet",
            title="Go on from here in a new session",
            **data(command="fork"),
            **once(),
        ),
    ]
