"""The ways of getting a world onto the page."""

from base64 import b64decode
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from dash import Input, Output, State, callback, no_update
from dash.exceptions import PreventUpdate

from askac_core.errors import InputError
from askac_core.web.components import message
from askac_core.web.worlds.choices import chosen_world, world_choices
from askac_core.web.worlds.draft import Draft, DraftMap
from askac_core.worlds import generate
from askac_core.worlds.catalog import BUILT_IN, load_world, read_world
from askac_core.worlds.forms import form_of
from askac_core.worlds.maps import reading_of
from askac_core.worlds.text import MAX_BYTES, lines_of

_FORMS = {
    "Pinball": "a Pinball table",
    "log": "a log of transitions",
    "GraphML": "GraphML",
    "edge list": "an edge list",
}
_NUMBERS = ("rows", "columns", "size", "door", "seed")
# What the form offers for each kind of map; None disables a field.
_SUGGESTED: dict[str, dict[str, int | None]] = {
    "Rooms": {"rows": 3, "columns": 4, "size": 7, "door": 1},
    "Maze": {"rows": 10, "columns": 14, "size": 1, "door": None},
    "Empty": {"rows": 15, "columns": 21, "size": None, "door": None},
}


def _loads(*inputs: Any) -> Callable[[Callable[..., Draft]], Any]:
    """Register a function whose draft goes onto the page, or whose refusal is shown above it."""

    def register(make: Callable[..., Draft]) -> Any:
        @callback(
            Output("worlds-loaded", "data", allow_duplicate=True),
            Output("worlds-refusal", "children", allow_duplicate=True),
            *inputs,
            prevent_initial_call=True,
        )
        def load(*values: Any) -> tuple[Any, Any]:
            try:
                return make(*values).model_dump(mode="json"), None
            except InputError as error:
                return no_update, message(f"{error}\nThe world below is unchanged.")

    return register


def listed_options() -> Any:
    return [
        {"label": label, "value": value, "title": BUILT_IN.get(value, label)}
        for value, label in world_choices().items()
    ]


def chosen_draft(choice: str) -> Draft:
    origin = {"kept": "Saved", "session": "From a session"}.get(choice.split(" ")[0], "Built in")
    draft = Draft.of(chosen_world(choice), origin)
    if choice in BUILT_IN:
        draft.notes = (f"{BUILT_IN[choice]}.",)
    return draft


@_loads(Input("worlds-listed", "value"))
def _listed(choice: str | None) -> Draft:
    if choice is None:
        raise PreventUpdate
    return chosen_draft(str(choice))


@_loads(Input("worlds-file", "data"), State("worlds-directed", "value"))
def _uploaded(file: dict[str, str], directed: list[str]) -> Draft:
    try:
        return _read(b64decode(file["base64"]), PurePath(file["name"]).stem[:80], bool(directed))
    except InputError as error:
        raise InputError(f"{file['name']}: {error}") from None


@_loads(
    Input("worlds-read", "n_clicks"),
    State("worlds-text", "value"),
    State("worlds-directed", "value"),
)
def _pasted(_clicks: int, text: str | None, directed: list[str]) -> Draft:
    if not (text and text.strip()):
        raise InputError("Paste a map or a table into the box first.")
    return _read(text, "pasted", bool(directed))


def _read(content: str | bytes, name: str, directed: bool) -> Draft:
    if len(content) > MAX_BYTES:  # the browser has sent only its beginning
        raise InputError(f"The file is larger than this page's limit of {MAX_BYTES // 10**6} MB.")
    form = form_of(content)
    if form != "map":
        options = {"directed": True} if directed and form == "edge list" else {}
        return Draft.of(read_world(content, name, **options), f"Read as {_FORMS[form]}")
    reading = reading_of(lines_of(content))
    origin = f"Read as a map in the {reading.dialect} dialect"
    return Draft(name=name, origin=origin, notes=reading.notes, grid=DraftMap.of(reading))


@_loads(
    Input("worlds-load", "n_clicks"),
    Input("worlds-gym", "n_submit"),
    Input("worlds-success", "n_submit"),
    State("worlds-gym", "value"),
    State("worlds-success", "value"),
)
def _gymnasium(*values: Any) -> Draft:
    typed, success = (" ".join(str(value or "").split()) for value in values[-2:])
    if not (env_id := typed.removeprefix("gym:")):
        raise InputError("Type a Gymnasium id first, such as CliffWalking-v1.")
    world = load_world(f"gym:{env_id}", success=success or None)
    return Draft.of(world, "A Gymnasium environment")


@_loads(
    Input("worlds-set", "n_clicks"),
    State("worlds-draft", "data"),
    State("worlds-name", "value"),
    State("worlds-start", "value"),
    State("worlds-goal", "value"),
)
def _with_ends(_clicks: int, data: dict[str, Any], name: str, start: str, goal: str) -> Draft:
    draft = Draft.named(data, name)
    world = load_world(draft.world(), start=start or None, goal=goal or None)
    changed = Draft.of(world, draft.origin)
    changed.edited = True
    return changed


@_loads(
    Input("worlds-generate", "n_clicks"),
    State("worlds-kind", "value"),
    [State(f"worlds-{name}", "value") for name in _NUMBERS],
)
def _generated(_clicks: int, kind: str, *numbers: Any) -> Draft:
    given = dict(zip(_NUMBERS, numbers, strict=True))
    for name, suggested in {**_SUGGESTED[kind], "seed": 0}.items():
        if suggested is not None and not (isinstance(given[name], int) and given[name] >= 0):
            raise InputError(f"The {name} must be a whole number, and not negative.")
    rows, columns, size, door, seed = numbers
    if kind == "Rooms":
        world = generate.rooms(rows, columns, size, door, seed=seed)
    elif kind == "Maze":
        world = generate.maze(rows, columns, size, seed)
    else:
        world = generate.empty(rows, columns)
    return Draft.of(world, "Generated")


@callback(
    [Output(f"worlds-{name}", "value") for name in _SUGGESTED["Rooms"]],
    [Output(f"worlds-{name}", "disabled") for name in _SUGGESTED["Rooms"]],
    Input("worlds-kind", "value"),
    prevent_initial_call=True,
)
def _suggest_numbers(kind: str) -> list[Any]:
    values = list(_SUGGESTED[kind].values())
    return [*values, *(value is None for value in values)]
