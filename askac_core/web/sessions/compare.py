"""Two or three sessions on one timeline. It moves unsaved copies of them, called shadows."""

from contextlib import suppress
from typing import Any

import orjson
from dash import Input, Output, State, callback, clientside_callback, dcc, html, no_update
from flask import request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field

from askac_core.errors import InputError
from askac_core.service.commands import Seek
from askac_core.service.view import SessionView
from askac_core.web.components import button, message, opens
from askac_core.web.context import routes, workbench
from askac_core.web.curves import learning_panels
from askac_core.web.export import DIALOG, SUBJECT, export_dialog
from askac_core.web.plots import GUIDE, plot, small_curves
from askac_core.web.sessions import words
from askac_core.web.sessions.columns import MOST, body, switches
from askac_core.web.sessions.examples import example_cards
from askac_core.web.sessions.sharing import share_controls
from askac_core.web.urls import compare_url

_PATIENCE = 0.1  # seconds for which an answer waits for each shadow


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
    shadows = [view.id for view in views.values()]
    shown = {"shadows": shadows, "names": [view.name for view in views.values()]}
    abouts = [words.about(summaries[id]) for id in views]
    agents = [view.recipe.params.agent for view in views.values()]
    return html.Div(
        [
            toolbar,
            *problems,
            *body(shown["names"], abouts, agents, plot("compare-curves"), shadows[0].split("~")[1]),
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
        controls += [html.Span(className="grow"), *switches(), export]
        controls += share_controls()
    return html.Div(controls, className="panel bar")


clientside_callback(
    "async (shown) => (await import('./assets/modules/sessions/compare.mjs')).mount(shown) ?? true",
    Output("compare-mounted", "data"),  # without an output, Dash would not call it for a new page
    Input("compare-shown", "data"),
)

clientside_callback(
    """(click, shown) => {
        const { value } = document.querySelector("[data-look=layer][aria-pressed=true]").dataset;
        const figure = value === "none" ? "graph" : value;
        return { click, figure, sessions: shown.shadows, options: { label: shown.names } };
    }""",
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
    asked = _Move.model_validate_json(request.get_data())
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
    answer = {
        "busy": busy,
        "columns": [
            {"message": messages.get(shadow, ""), "gone": shadow not in views}
            for shadow in asked.shadows
        ],
        "versions": versions,
        "curves": _curves(list(views.values()), asked.episode) if stale else None,
    }
    text = orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)
    return text, {"Content-Type": "application/json"}


def _curves(views: list[SessionView], episode: int) -> dict[str, Any]:
    """A plotly figure of the whole runs in one row, with a line at the episode on show."""
    panels = learning_panels(views)
    figure = small_curves(panels, len(panels), max(view.episodes for view in views) + 1)
    now = {"type": "line", "line": GUIDE, "x0": episode, "x1": episode, "y0": 0, "y1": 1}
    axes = dict.fromkeys(trace["xaxis"] for trace in figure["data"])
    figure["layout"]["shapes"] += [now | {"xref": axis, "yref": "paper"} for axis in axes]
    return figure
