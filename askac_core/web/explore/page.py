"""The page as a whole: the form, the list of sweeps, and the progress of the one that is shown."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from dash import Input, Output, State, callback, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate
from flask import request
from plotly.io.json import to_json_plotly

from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.export.selection import setting
from askac_core.experiments.statistics import INTERVALS
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.captions import parameter_label, value_label
from askac_core.web.components import (
    aria,
    badge,
    button,
    closes,
    dialog,
    icon_button,
    message,
    opens,
    panel,
)
from askac_core.web.context import folder, routes
from askac_core.web.explore import form, results
from askac_core.web.explore.choices import Choices, Controls
from askac_core.web.explore.library import Library, Status
from askac_core.web.export import DIALOG, export_dialog
from askac_core.web.urls import sweep_url

# In milliseconds. Once there are results, drawing them takes time from the sweep.
_FIRST_POLL, _LATER_POLL = 400, 1000
_TONES: Any = {"running": "info", "finished": "success", "failed": "error"}
_WELCOME = (
    "A sweep runs each agent with every combination of the values that you vary, once for each "
    "seed, on all cores. Results appear here as they come. Press Start sweep to try ρ against the "
    "entropy threshold."
)


def layout(sweep: str | None = None, **_: str) -> html.Div:
    library = Library(folder())
    if sweep is None:
        sweep = next(iter(library.ids()), None)
    plan, main = None, panel("Results", _empty(_WELCOME))
    try:
        if sweep:
            plan, main = library.result(sweep).plan, _sweep(library, sweep)
    except InputError as error:
        main = panel("Results", message(str(error)))
    earlier = panel("Sweeps", html.Nav(_links(library, sweep), id="explore-list"), className="grow")
    sidebar = html.Div([form.new_sweep(sweep, plan), earlier], className="stack sidebar")
    return html.Div([sidebar, main], className="page with-sidebar explore", key=sweep)


def _empty(text: str) -> html.P:
    return html.P(text, className="empty")


def _links(library: Library, shown: str | None) -> list[Any]:
    links = []
    for sweep in library.ids():
        with suppress(InputError):  # a folder that is gone, perhaps on a drive that will be back
            result, status = library.result(sweep), library.status(sweep)
            agents = ", ".join(
                value_label(result.compared, at) for at in result.axes[result.compared]
            )
            state = None if status.state == "finished" else _badge(status)
            lines = [
                html.Span(_title(result)),
                state,
                html.Small(f"{agents} · {status.total:,} runs"),
            ]
            current = "current" if sweep == shown else ""
            links.append(dcc.Link(lines, href=sweep_url(sweep), className=current))
    return links or [_empty("None yet.")]


def _title(result: SweepData) -> str:
    return " · ".join(filter(None, [result.title, " × ".join(map(parameter_label, result.varied))]))


def _badge(status: Status) -> Any:
    return badge(status.state, _TONES.get(status.state, ""))


def _sweep(library: Library, sweep: str) -> html.Div:
    result = library.result(sweep)
    controls = Controls(sweep, result)
    header = [
        html.H1(_title(result), title=result.command),
        html.Div(id="explore-progress", className="row grow", role="status"),
        button("Cancel", id="explore-cancel", hidden=True),
        button("Resume", "primary", id="explore-resume", hidden=True),
        controls.tabs(),
        button("Export", id="explore-export", **opens(DIALOG)),
        icon_button("help", "About this sweep", **opens("explore-about")),
        icon_button("trash", "Delete this sweep", **opens("explore-confirm")),
    ]
    top = [
        html.Div(header, className="row"),
        controls.bar(),
        html.Div(id="explore-failure"),
        html.Div(id="explore-message"),
    ]
    return html.Div(
        [
            html.Section(top, className="panel sweep-header"),
            *results.views(result, controls),
            export_dialog(),
            _about(result),
            _confirmation(library.is_linked(sweep)),
            dcc.Store("explore-shown", data=sweep),
        ],
        className="stack sweep",
    )


def _about(result: SweepData) -> Any:
    facts = {
        "Final": "The mean over the last tenth of a run's episodes.",
        "Converged": "In ten episodes running, half or more succeeded, at no more than 1.5 "
        "shortest paths a success. A run that never converges counts as its number of episodes.",
        "Bands and brackets": f"{INTERVALS} of the mean over seeds. A difference is taken seed by "
        "seed, and is bold if its interval leaves out 0.",
        "Opening a run": "Click a cell, a point or a row. Live opens it with the chosen seed.",
    }
    return dialog(
        "explore-about",
        "About this sweep",
        html.P(f"{setting(result, {})}."),
        html.P(f"Made by version {result.plan.version}. This command makes it again:"),
        html.Pre(f"{result.command} --out results"),
        *(html.P([html.B(f"{term}. "), text]) for term, text in facts.items()),
    )


def _confirmation(linked: bool) -> Any:
    text = "Its folder stays where it is." if linked else "Its results cannot be brought back."
    verb = "Remove from the list" if linked else "Delete"
    buttons = [
        button(verb, "danger", id="explore-delete", **closes("explore-confirm")),
        button("Keep", **closes("explore-confirm")),
    ]
    row = html.Div(buttons, className="row")
    return dialog("explore-confirm", "Delete this sweep?", html.P(text), row, className="narrow")


@routes.post("/explore/view")
def _send_view() -> Any:
    """Send what has changed since `status`, or without one everything, and when to ask again.

    The page takes an answer whole or not at all, so its status says what it has drawn.
    """
    asked, library = request.get_json(), Library(folder())
    sweep, before = asked["sweep"], asked.get("status") or {}
    props: results.Props = {}
    try:
        status = library.status(sweep)
        if status.done != before.get("done"):
            props = results.drawn(Choices.of(asked), not before)
    except InputError as error:
        status = Status(0, 0, "gone", str(error))
    if asdict(status) != before:
        props |= _progress(status)
    if status.state != before.get("state"):
        props["explore-list"] = {"children": _links(library, sweep)}
    again = None if status.state == "finished" else _LATER_POLL if status.done else _FIRST_POLL
    answer = {"props": props, "status": asdict(status), "again": again}
    return to_json_plotly(answer), {"Content-Type": "application/json"}


def _progress(status: Status) -> results.Props:
    count = f"{status.done:,} of {status.total:,} runs"
    if status.state == "running" and not status.done:
        count = "Starting…"
    elif status.damaged:
        count += f", {status.damaged:,} lost to damage"
    bar = html.Progress(value=str(status.done), max=status.total, **aria(label="Finished runs"))
    line = [_badge(status), None if status.state == "finished" else bar, html.Small(count)]
    return {
        "explore-progress": {"children": line},
        "explore-cancel": {"hidden": status.state != "running"},
        "explore-resume": {"hidden": status.state not in ("stopped", "failed")},
        "explore-failure": {"children": status.failure and message(status.failure)},
    }


@callback(
    Output("url", "href", allow_duplicate=True),
    Output("explore-message", "children"),
    Input("explore-cancel", "n_clicks"),
    Input("explore-resume", "n_clicks"),
    Input("explore-delete", "n_clicks"),
    State("explore-shown", "data"),
    prevent_initial_call=True,
)
def _act(cancel: int, resume: int, delete: int, sweep: str) -> tuple[Any, Any]:
    if not (cancel or resume or delete):
        raise PreventUpdate
    library = Library(folder())
    try:
        with files.writing_to(library.folder(sweep).path):
            if ctx.triggered_id == "explore-cancel":
                library.folder(sweep).cancel()
            elif ctx.triggered_id == "explore-resume":
                library.resume(sweep)
            else:
                library.remove(sweep)
                return sweep_url(next(iter(library.ids()), "")), None
    except InputError as error:
        return no_update, message(str(error))
    return no_update, None
