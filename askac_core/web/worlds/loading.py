"""The ways of getting a world onto the page."""

from base64 import b64decode
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from dash import Input, Output, State, callback, no_update
from dash.exceptions import PreventUpdate

from askac_core.errors import InputError
from askac_core.web.components import message
from askac_core.web.worlds.draft import Draft, Grid
from askac_core.worlds import generate
from askac_core.worlds.catalog import BUILT_IN, load_world
from askac_core.worlds.maps import reading_of
from askac_core.worlds.pinball.reader import is_table, table_from
from askac_core.worlds.text import lines_of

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


@_loads(Input("worlds-built-in", "value"))
def _built_in(name: str | None) -> Draft:
    if name is None:
        raise PreventUpdate
    if name not in BUILT_IN:  # anything else could be a path on the server
        raise InputError("There is no such built-in world.")
    draft = Draft.of(load_world(name), "Built in")
    draft.notes = (f"{BUILT_IN[name]}.",)
    return draft


@_loads(Input("worlds-file", "data"))
def _uploaded(file: dict[str, str]) -> Draft:
    try:
        return _read(b64decode(file["base64"]), PurePath(file["name"]).stem[:80])
    except InputError as error:
        raise InputError(f"{file['name']}: {error}") from None


@_loads(Input("worlds-read", "n_clicks"), State("worlds-text", "value"))
def _pasted(_clicks: int, text: str | None) -> Draft:
    if not (text and text.strip()):
        raise InputError("Paste a map or a table into the box first.")
    return _read(text, "pasted")


def _read(content: str | bytes, name: str) -> Draft:
    lines = lines_of(content)
    if is_table(lines):
        return Draft.of(table_from(lines, name), "Read as a Pinball table")
    reading = reading_of(lines)
    origin = f"Read as a map in the {reading.dialect} dialect"
    return Draft(name=name, origin=origin, notes=reading.notes, grid=Grid.of(reading))


@_loads(
    Input("worlds-load", "n_clicks"), Input("worlds-gym", "n_submit"), State("worlds-gym", "value")
)
def _gymnasium(_clicks: int, _submits: int, typed: str | None) -> Draft:
    env_id = (typed or "").strip().removeprefix("gym:")
    if not env_id:
        raise InputError("Type a Gymnasium id first, such as CliffWalking-v1.")
    return Draft.of(load_world(f"gym:{env_id}".replace("\n", "")), "A Gymnasium environment")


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
