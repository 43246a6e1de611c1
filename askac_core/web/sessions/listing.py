"""The Sessions page. A row's buttons report to one store, through assets/modules/sessions."""

from typing import Any

from dash import Input, Output, State, callback, clientside_callback, ctx, dcc, html, no_update

from askac_core.errors import InputError
from askac_core.session import archive
from askac_core.session.store import Summary
from askac_core.web.components import (
    aria,
    badge,
    button,
    closes,
    data,
    dialog,
    field,
    icon_button,
    message,
    once,
    opens,
    panel,
    table,
)
from askac_core.web.context import workbench
from askac_core.web.sessions import transfers, words
from askac_core.web.sessions.examples import example_cards
from askac_core.web.urls import compare_url, page_url, session_url

_FIRST_ROWS = 40


def layout(**_: str) -> html.Div:
    limit = data(limit=str(archive.MAX_FILE_BYTES))
    actions = [
        html.Label(
            [html.Span("Find", className="muted"), dcc.Input("", id="sessions-find", debounce=0.2)],
            className="row",
        ),
        button("Upload…", id="sessions-upload", title="A session file or a TOML recipe", **limit),
    ]
    more = button("Show all", id="sessions-all", hidden=True)
    notice = html.Div(id="sessions-notice")
    return html.Div(
        [
            panel("Sessions", notice, html.Div(id="sessions-table"), more, actions=actions),
            panel("Examples", *example_cards()),
            *_dialogs(),
            *(dcc.Store(f"sessions-{name}") for name in ("pressed", "uploaded", "changed", "done")),
            dcc.Store("sessions-mounted"),
        ],
        id="sessions",
        className="page",
        disable_n_clicks=True,
    )


def _dialogs() -> list[Any]:
    def ask(verb: str, title: str, confirm: Any, *body: Any) -> Any:
        id = f"sessions-{verb}"
        buttons = [html.Span(className="grow"), button("Cancel", **closes(id)), confirm]
        rest = html.Div(id=f"{id}-problem"), html.Div(buttons, className="row")
        return dialog(id, title, *body, *rest, className="narrow")

    episodes = [
        field("First episode", dcc.Input("1", id="sessions-first")),
        field("Last episode", dcc.Input("1", id="sessions-last")),
    ]
    return [
        ask(
            "rename",
            "Rename the session",
            button("Rename", "primary", id="sessions-rename-ok"),
            field("Name", dcc.Input("", id="sessions-name", autoComplete="off")),
        ),
        ask(
            "delete",
            "Delete the session?",
            button("Delete", "danger", id="sessions-delete-ok", **once()),
            html.P(["“", html.B(id="sessions-doomed"), "” will be gone for good."]),
        ),
        ask(
            "trace",
            "Download a trace",
            button("Download", "primary", id="sessions-trace-ok", **once()),
            html.P("A line of JSON for each action, with its skills, reward and Q values."),
            html.Div(episodes, className="row"),
        ),
    ]


def _row(summary: Summary) -> list[Any]:
    def does(verb: str) -> dict[str, Any]:
        return data(verb=verb, session=summary.id, name=summary.name, ended=str(ended))

    name, ended = summary.name, summary.episodes_ended
    usable = [
        dcc.Link("Compare", href=compare_url([summary.id]), className="button quiet"),
        button("Trace…", "quiet", disabled=not ended, **does("trace"), **opens("sessions-trace")),
        html.A(
            href=page_url(f"sessions/{summary.id}/file"),
            className="button quiet icon icon-download",
            title="Download as one file",
            **data(download=""),
            **aria(label=f"Download {name}"),
        ),
        icon_button("copy", f"Duplicate {name}", **does("duplicate"), **once()),
        icon_button("edit", f"Rename {name}", **does("rename"), **opens("sessions-rename")),
    ]
    delete = icon_button("trash", f"Delete {name}", **does("delete"), **opens("sessions-delete"))
    about = summary.problem or words.about(summary)
    return [
        [
            dcc.Link(name, href=session_url(summary.id)),
            summary.problem and badge("Damaged", "error"),
            html.Small(about),
        ],
        [
            html.Progress(value=str(ended), max=str(summary.episodes or 1), **aria(hidden="true")),
            f"{ended:,} of {summary.episodes:,}",
        ],
        words.ago(summary.updated),
        words.size(summary.size),
        html.Div([delete] if summary.problem else [*usable, delete], className="row"),
    ]


clientside_callback(
    "async () => (await import('./assets/modules/sessions/listing.mjs')).mount() ?? true",
    Output("sessions-mounted", "data"),  # without an output, Dash would not call it for a new page
    Input("sessions", "id"),
)

clientside_callback(
    "async (done) => (await import('./assets/modules/sessions/listing.mjs')).finish(done)",
    Output("sessions-changed", "data", allow_duplicate=True),
    Input("sessions-done", "data"),
    prevent_initial_call=True,
)


@callback(
    Output("sessions-table", "children"),
    Output("sessions-all", "hidden"),
    Input("sessions-find", "value"),
    Input("sessions-all", "n_clicks"),
    Input("sessions-changed", "data"),
)
def _table(find: str | None, show_all: int | None, _: Any) -> tuple[Any, bool]:
    def matches(summary: Summary) -> bool:
        text = f"{summary.name} {words.about(summary)}"
        return all(word in text.casefold() for word in (find or "").casefold().split())

    found = list(filter(matches, workbench().sessions()))
    if not found:
        start: Any = [
            "No sessions yet. Open an example, or ",
            dcc.Link("go to Live", href=page_url()),
            ".",
        ]
        return html.P("No session matches." if find else start, className="empty"), True
    shown = found if show_all else found[:_FIRST_ROWS]
    headings = ("Name", "Episodes", "Last used", "Size", "Actions")
    return table(headings, map(_row, shown)), len(shown) == len(found)


@callback(
    Output("sessions-notice", "children"),
    Output("sessions-changed", "data"),
    Input("sessions-pressed", "data"),
    Input("sessions-uploaded", "data"),
    prevent_initial_call=True,
)
def _notice(pressed: dict[str, Any], uploaded: dict[str, Any]) -> tuple[Any, Any]:
    if ctx.triggered_id == "sessions-uploaded":
        if "problem" in uploaded:
            text = f"{uploaded['file']} was not added. {uploaded['problem']}"
            if uploaded["waiting"]:
                text += f" These came after it and were not read: {', '.join(uploaded['waiting'])}."
            return message(text), uploaded
        if "url" not in uploaded:
            return message(f"Reading {uploaded['file']}…", "info"), no_update
        link = dcc.Link("Open it", href=uploaded["url"])
        return message([f"{uploaded['file']} was added. ", link], "success"), uploaded
    if "problem" in pressed:
        return message(pressed["problem"]), pressed
    if pressed["verb"] != "duplicate":
        return None, no_update
    try:
        return None, workbench().duplicate(pressed["session"])
    except InputError as error:
        return message(str(error)), pressed


def _on_confirming(verb: str, *triggers: Input) -> Any:
    """Register what a dialog's button does. A problem keeps it open; a URL is downloaded."""

    def register(act: Any) -> Any:
        def confirmed(*values: Any) -> tuple[Any, Any]:
            *presses, pressed, name, first, last = values
            if not any(presses) or not pressed:
                return no_update, no_update
            try:
                url = act(pressed["session"], name=name or "", first=first, last=last)
            except InputError as error:
                return message(str(error)), no_update
            return None, {"dialog": f"sessions-{verb}", "download": url, "presses": presses}

        return callback(
            Output(f"sessions-{verb}-problem", "children"),
            Output("sessions-done", "data", allow_duplicate=True),
            Input(f"sessions-{verb}-ok", "n_clicks"),
            *triggers,
            State("sessions-pressed", "data"),
            *(State(f"sessions-{name}", "value") for name in ("name", "first", "last")),
            prevent_initial_call=True,
        )(confirmed)

    return register


@_on_confirming("rename", Input("sessions-name", "n_submit"))
def _rename(session: str, name: str, **_: str) -> None:
    workbench().rename(session, name)


@_on_confirming("delete")
def _delete(session: str, **_: str) -> None:
    workbench().delete(session)


@_on_confirming("trace")
def _trace(session: str, first: str, last: str, **_: str) -> str:
    return transfers.trace_url(session, first, last)
