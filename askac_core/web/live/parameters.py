"""The dialog with all of a session's parameters."""

from typing import Any

from dash import Input, Output, State, callback, clientside_callback, ctx, dcc, html, set_props

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.figures.words import shown
from askac_core.service.commands import Change
from askac_core.service.view import SessionView
from askac_core.web.components import button, closes, dialog, message, once, table
from askac_core.web.context import workbench
from askac_core.web.forms import form_state, form_values, parameter_form, with_plugins
from askac_core.web.live.commands import episodes_of_a_task, restarted
from askac_core.web.live.presets import preset_differences

DIALOG = "live-parameters"
_IN_TOOLBAR = ("agent", "preset")


def parameters_dialog() -> Any:
    actions = [
        html.Div(id="live-form-problem", className="grow"),
        button("Cancel", "quiet", **closes(DIALOG)),
        button("Restart", id="live-form-restart", title="Begin again. This run is kept.", **once()),
        button(
            "Fork", id="live-form-fork", title="Go on from this moment in a new session", **once()
        ),
        button("Apply from here", "primary", id="live-form-apply", **once()),
    ]
    form, done = html.Div(id="live-form", className="grow"), dcc.Store(id="live-form-done")
    return dialog(DIALOG, "Parameters", form, html.Div(actions, className="row"), done)


clientside_callback(
    "({session}) => { import('./assets/modules/live/page.mjs').then((m) => m.show(session)); }",
    Input("live-form-done", "data"),
    prevent_initial_call=True,
)


@callback(
    Output("live-form", "children"),
    Output("live-form-problem", "children"),
    Input("live-more", "n_clicks"),
    State("live-session", "data"),
    prevent_initial_call=True,
)
def _fill(_: int, session_id: str) -> tuple[Any, None]:
    session = workbench().view(session_id)
    recipe = session.recipe
    settings = [
        setting for setting in with_plugins(recipe.settings) if setting.name not in _IN_TOOLBAR
    ]
    form = parameter_form("live", settings, _values(session))
    form.children = [*form.children, _presets(recipe)]
    return form, None


def _values(session: SessionView) -> dict[str, Any]:
    return session.recipe.params.model_dump() | {"episodes": episodes_of_a_task(session)}


def _presets(recipe: Recipe) -> Any:
    differences = preset_differences(recipe).items()
    rows = [[html.Code(name), *map(shown, values)] for name, values in differences]
    listed = table(("", "Default", "The paper's"), rows)
    legend = html.Legend("Where the presets differ")
    return html.Fieldset([legend, listed if rows else "Nowhere, for this agent and world."])


@callback(
    output=Output("live-form-problem", "children", allow_duplicate=True),
    inputs={
        "clicks": [Input(f"live-form-{name}", "n_clicks") for name in ("restart", "fork", "apply")],
        "session_id": State("live-session", "data"),
        "fields": form_state("live"),
    },
    prevent_initial_call=True,
)
def _submit(clicks: list[int], session_id: str, fields: dict[str, Any]) -> Any:
    try:
        session = workbench().view(session_id)
        values, now = form_values(fields), _values(session)
        changes = {name: value for name, value in values.items() if value != now.get(name)}
        if ctx.triggered_id == "live-form-restart":
            blanks = dict.fromkeys({field["setting"] for field in fields["ids"]} - set(values))
            session_id = restarted(workbench(), session, changes | blanks)
        elif ctx.triggered_id == "live-form-fork":
            session_id = workbench().fork(session_id, changes)
        elif changes:
            workbench().send(session_id, Change(changes))
    except InputError as error:
        return message(str(error))
    set_props("live-form-done", {"data": {"session": session_id, "clicks": clicks}})
    return None
