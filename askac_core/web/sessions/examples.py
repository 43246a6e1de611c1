"""The ready examples, as cards that start sessions."""

from typing import Any

from dash import ALL, Input, Output, callback, ctx, html, no_update

from askac_core.errors import InputError
from askac_core.service.commands import Seek
from askac_core.session.recipes import RecipeFile, examples
from askac_core.session.store import choices_of
from askac_core.web.components import aria, button, message, once
from askac_core.web.context import workbench
from askac_core.web.sessions.words import setup
from askac_core.web.urls import compare_url, session_url


def example_cards(*, pairs_only: bool = False) -> list[Any]:
    known = examples()
    cards = [
        _card(stem, example, known.get(example.against))
        for stem, example in known.items()
        if example.against or not pairs_only
    ]
    return [*cards, html.Div(id="example-problem")]


def _card(stem: str, example: RecipeFile, other: RecipeFile | None) -> html.Div:
    recipe, named = example.recipe, aria(label=f"Open {example.name}") | once()
    buttons = [button("Open", id={"example": stem, "beside": ""}, **named)]
    if other:
        buttons.append(
            button(
                f"Beside “{other.name}”", id={"example": stem, "beside": example.against}, **once()
            )
        )
    return html.Div(
        [
            html.H2(example.name),
            html.Small(setup(recipe.params.agent, recipe.world.name, choices_of(recipe))),
            html.P(example.description),
            html.Div(buttons, className="row wrap"),
        ],
        className="example",
    )


@callback(
    Output("url", "href", allow_duplicate=True),
    Output("example-problem", "children"),
    Input({"example": ALL, "beside": ALL}, "n_clicks"),
    prevent_initial_call=True,
)
def _open_example(clicks: list[int | None]) -> tuple[Any, Any]:
    if not any(clicks):
        return no_update, no_update
    known, pressed = examples(), ctx.triggered_id
    chosen = [known[pressed[key]] for key in ("example", "beside") if pressed[key] in known]
    try:
        sessions = [workbench().create(example.recipe, example.name) for example in chosen]
    except InputError as error:
        return no_update, message(str(error))
    if len(sessions) == 1:
        return session_url(sessions[0]), None
    end = chosen[0].recipe.params.total_episodes + 1
    for session in sessions:  # Compare shows them as finished, so they are
        workbench().send(session, Seek(episode=end))
    return compare_url(sessions, end), None
