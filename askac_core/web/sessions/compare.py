"""Two or three sessions on one timeline. What moves are their shadows, never they themselves."""

from contextlib import suppress
from typing import Any

from dash import Input, Output, State, callback, clientside_callback, dcc, html, no_update
from flask import request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field, ValidationError

from askac_core.errors import InputError
from askac_core.figures.palette import stroke
from askac_core.service.commands import Seek
from askac_core.session.store import Summary
from askac_core.web.components import aria, button, data, icon_button, message, opens
from askac_core.web.context import routes, workbench
from askac_core.web.export import DIALOG, SUBJECT, export_dialog
from askac_core.web.live.watch import map_view, part
from askac_core.web.plots import plot
from askac_core.web.sessions import words
from askac_core.web.sessions.curves import side_by_side_curves
from askac_core.web.sessions.examples import example_cards
from askac_core.web.urls import compare_url, session_url

MOST = 3
_PATIENCE = 0.1  # seconds for which an answer waits for each shadow
_LOOKS = {
    "layer": {"none": "Communities", "entropy": "Entropy", "value": "Value", "visits": "Visits"},
    "tree": {"structure": "Structure", "dendrogram": "Dendrogram"},
}


def layout(sessions: str = "", episode: str = "", **_: str) -> html.Div:
    summaries = {one.id: one for one in workbench().sessions()}
    names = {id: one.name for id, one in summaries.items() if not one.problem}
    chosen = list(dict.fromkeys(filter(None, str(sessions).split(",")))) or list(names)[:2]
    views, problems = {}, []
    for session in chosen[:MOST]:
        try:
            views[session] = workbench().view(workbench().shadow(session))
        except InputError as error:
            problems.append(message(str(error)))
    if len(chosen) > MOST:
        problems.append(message(f"Up to {MOST} sessions can be seen side by side.", "warning"))
    toolbar = _toolbar(names, list(views))
    if not views:
        hint = html.P("Choose two or three sessions above, or start from a pair of examples.")
        empty = html.Div([hint, *example_cards(pairs_only=True)], className="panel starters")
        return html.Div([toolbar, *problems, empty], id="compare", className="page")

    last = max(view.episodes for view in views.values()) + 1
    furthest = max(len(view.history.episodes) for view in views.values()) + 1
    start = min(max(1, int(episode)), last) if str(episode).isdecimal() else furthest
    columns = [_column(place, summaries[id], views[id].id) for place, id in enumerate(views)]
    shadows = [view.id for view in views.values()]
    shown = {"shadows": shadows, "names": [view.name for view in views.values()]}
    return html.Div(
        [
            toolbar,
            *problems,
            html.Div(columns, className="columns"),
            html.Div(plot("compare-curves"), className="panel curves"),
            _transport(),
            export_dialog(),
            dcc.Store(id="compare-shown", data=shown | {"episode": start, "last": last}),
            dcc.Store(id="compare-mounted"),
        ],
        id="compare",
        key=",".join(shadows),
        className="page",
        disable_n_clicks=True,
    )


def _toolbar(names: dict[str, str], chosen: list[str]) -> html.Div:
    full = len(chosen) >= MOST
    options: Any = [
        {"label": name, "value": id, "disabled": full and id not in chosen}
        for id, name in names.items()
    ]
    picker = dcc.Dropdown(
        options, chosen, id="compare-sessions", multi=True, debounce=True, placeholder="Choose…"
    )
    controls: list[Any] = [
        html.Label([html.Span("Sessions", className="muted"), picker], className="row picker"),
        dcc.Store(id="compare-chosen", data=chosen),
    ]
    if chosen:
        export = button("Export…", id="compare-export", **opens(DIALOG))
        controls += [html.Span(className="grow"), *map(_switch, _LOOKS), export]
    return html.Div(controls, className="panel bar")


def _switch(look: str) -> html.Div:
    buttons = [
        html.Button(text, **data(look=look, value=value), **aria(pressed=str(not place).lower()))
        for place, (value, text) in enumerate(_LOOKS[look].items())
    ]
    return html.Div(buttons, className="switch", role="group", **aria(label=look.capitalize()))


def _column(place: int, summary: Summary, shadow: str) -> html.Section:
    name, about = summary.name, words.about(summary)
    title = [
        html.I(style={"background": stroke(place).colour}),
        html.H2(html.A(name, href=session_url(summary.id), title=f"Open {name} at this moment")),
        html.Small(about, className="grow", title=about),
        part("status"),
    ]
    notice = html.Div(className="message warning", role="status", hidden=True)
    graph = map_view(
        f"compare-graph-{shadow.replace('~', '-')}", html.Div(notice, className="notices")
    )
    return html.Section(
        [
            html.Header(title),
            html.Div([graph, part("tree"), part("clock")], className="pictures"),
            part("legend"),
        ],
        className="panel column",
        **aria(label=name),
    )


def _transport() -> html.Fieldset:
    def moves(icon: str, label: str, move: str) -> Any:
        return icon_button(icon, label, **data(move=move))

    controls = [
        button([html.I(className="icon icon-play"), "Play"], "primary", **data(move="play")),
        moves("pause", "Pause", "pause"),
        moves("start", "Go to the start", "start"),
        moves("back", "Step back", "back"),
        moves("forward", "Step forward", "forward"),
        moves("end", "Go to the end", "end"),
        html.Span(id="compare-timeline", className="grow"),
        html.Span("Episode", id="clock"),
    ]
    # The script enables it, so that no click comes before there is someone to hear it.
    return html.Fieldset(html.Div(controls, className="row"), className="panel", disabled=True)


clientside_callback(
    "async (shown) => (await import('./assets/modules/sessions/compare.mjs')).mount(shown) ?? true",
    Output("compare-mounted", "data"),
    Input("compare-shown", "data"),
)

clientside_callback(
    "(click, shown) => ({ click, sessions: shown.shadows, options: { label: shown.names } })",
    Output(SUBJECT, "data", allow_duplicate=True),
    Input("compare-export", "n_clicks"),
    State("compare-shown", "data"),
    prevent_initial_call=True,
)


@callback(
    Output("url", "href", allow_duplicate=True),
    Input("compare-sessions", "value"),
    State("compare-chosen", "data"),
    prevent_initial_call=True,
)
def _choose(sessions: list[str], before: list[str]) -> Any:
    return compare_url(sessions) if sessions and sessions != before else no_update


class _Move(BaseModel):
    shadows: list[str] = Field(min_length=1, max_length=MOST)
    episode: int = Field(ge=1)
    curves: str | None  # the versions of those on show, or None if none are wanted now


@routes.post("/compare/move")
def move() -> ResponseReturnValue:
    """Hold the shadows at an episode. One that is refused, as when deleted, stops no other."""
    try:
        asked = _Move.model_validate_json(request.get_data())
    except ValidationError as error:
        return str(error), 400, {"Content-Type": "text/plain"}
    messages, views, busy = {}, {}, False
    for shadow in asked.shadows:
        try:
            workbench().hold(shadow, Seek(episode=asked.episode))
        except InputError as error:
            messages[shadow] = str(error)
    for shadow in asked.shadows:
        with suppress(InputError):
            if shadow not in messages:
                views[shadow] = view = workbench().carried_out(shadow, _PATIENCE)
                messages[shadow], busy = view.message, busy or not workbench().is_idle(shadow)
    versions = " ".join(str(view.version) for view in views.values())
    stale = views and asked.curves not in (None, versions)
    return {
        "busy": busy,
        "columns": [
            {"message": messages.get(shadow, ""), "gone": shadow not in views}
            for shadow in asked.shadows
        ],
        "versions": versions,
        "curves": side_by_side_curves(list(views.values()), asked.episode) if stale else None,
    }
