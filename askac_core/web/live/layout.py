"""The Live page's arrangement. All that depends on the moment is painted from frames."""

from typing import Any

from dash import Input, Output, clientside_callback, dcc, html

from askac_core.errors import InputError
from askac_core.service.commands import Seek
from askac_core.web.components import (
    aria,
    button,
    data,
    dialog,
    icon_button,
    message,
    once,
    opens,
    panel,
)
from askac_core.web.context import workbench
from askac_core.web.export import DIALOG, SUBJECT, export_dialog
from askac_core.web.live import frames, parameters  # noqa: F401 (frames adds its route)
from askac_core.web.live.help import help_dialog
from askac_core.web.live.panels import clock_text
from askac_core.web.live.watch import map_view, part
from askac_core.web.plots import plot
from askac_core.web.urls import page_url

_UNITS = {
    "action": "action",
    "decision": "decision",
    "episode": "episode",
    "communities": "community change",
    "coupling": "coupling",
}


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
            _map_panel(),
            _tree_panel(),
            _curves_panel(),
            _inspector_panel(),
            panel("Events", part("events"), className="events-panel"),
            _transport(clock_text(view)),
            parameters.parameters_dialog(),
            dialog("live-breakpoints", "Break on", part("breakpoints"), className="narrow"),
            dialog("live-bookmarks", "Bookmarks", part("bookmarks"), className="narrow"),
            help_dialog("live-help"),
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


def _toolbar() -> html.Div:
    hint = "Every parameter, and how the two presets differ"
    return html.Div(
        [
            part("worlds"),
            part("setup", className="row"),
            part("sliders", className="row"),
            button("All parameters…", id="live-more", title=hint, **opens(parameters.DIALOG)),
            part("name", className="grow"),
            button("Export…", id="live-export", **opens(DIALOG)),
            icon_button("help", "Help and glossary", **opens("live-help")),
        ],
        className="toolbar panel",
    )


def _map_panel() -> html.Section:
    trouble = html.Div(id="live-trouble", className="message error", role="alert", hidden=True)
    over = html.Div([trouble, part("notice")], className="notices")
    fit = icon_button("fit", "Fit the map", id="live-fit")
    return html.Section(
        [
            html.Header([html.H2("Graph"), part("map-tools", className="row grow"), fit]),
            html.Div([map_view("live-graph", over), part("picture")], className="views"),
            part("legend"),
        ],
        className="panel map-panel",
    )


def _tree_panel() -> Any:
    return panel(
        "Coupling tree",
        part("tree"),
        part("stack"),
        actions=[part("tree-tools")],
        className="tree-panel",
    )


def _curves_panel() -> Any:
    by_episode = [html.Small("by episode")]
    return panel("Learning", plot("live-curves"), actions=by_episode, className="curves-panel")


def _inspector_panel() -> html.Section:
    body = part("inspector", className="panel-body", id="live-inspector")
    return html.Section(
        [part("preview"), body], className="panel inspector-panel", **aria(label="Inspector")
    )


def _transport(clock: str) -> html.Fieldset:
    def command(icon: str, label: str, key: str, name: str, **value: str) -> Any:
        return icon_button(icon, label, title=f"{label} ({key})", **data(command=name, **value))

    units = [
        html.Option(text, value=unit, **data(key=str(key)))
        for key, (unit, text) in enumerate(_UNITS.items(), 1)
    ]
    unit = data(view="unit") | aria(label="Step by")
    marks = [html.Li(kind, className=kind) for kind in ("coupling", "communities")]
    controls = [
        button(
            [html.I(className="icon icon-play"), "Play"],
            "primary",
            id="live-play",
            title="Space",
            **data(command="play"),
        ),
        command("pause", "Pause", "Space", "pause"),
        html.Span(className="divider"),
        command("start", "Go to the start", "Home", "seek", value="0"),
        command("back", "Step back", "←", "step", value="-1"),
        command("forward", "Step forward", "→", "step", value="1"),
        command("end", "Go to the end", "End", "end"),
        html.Label(["by", html.Select(units, id="live-unit", **unit)]),
        html.Span(className="divider"),
        part("pace"),
        html.Span(className="divider"),
        button(["Breakpoints", part("breakpoint-count")], "quiet", **opens("live-breakpoints")),
        button("Bookmarks", "quiet", **opens("live-bookmarks")),
        button(
            "Fork",
            "quiet",
            title="Go on from here in a new session",
            **data(command="fork"),
            **once(),
        ),
        html.Span(className="grow"),
        part("status", role="status"),
        html.Span(clock, id="clock", **data(part="clock")),
    ]
    timeline = [part("timeline"), part("scrubber")]
    # The script enables it, so that no click comes before there is someone to hear it.
    return html.Fieldset(
        [
            html.Div(controls, className="row"),
            html.Div(
                [
                    html.Div(timeline, className="timeline grow"),
                    html.Ul(marks, className="keys marks"),
                ],
                className="row",
            ),
        ],
        className="transport panel",
        disabled=True,
    )
