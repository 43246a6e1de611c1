"""What the page says of its draft, and the ways out: to a file, or to a session."""

from typing import Any

from dash import (
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    no_update,
)
from dash.exceptions import PreventUpdate

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.figures.words import file_stem
from askac_core.web.components import message
from askac_core.web.context import workbench
from askac_core.web.urls import session_url
from askac_core.web.worlds.choices import choice_of, library
from askac_core.web.worlds.draft import NAMED_BY_USERS, Draft
from askac_core.web.worlds.loading import listed_options
from askac_core.web.worlds.preview import preview
from askac_core.worlds.base import ContinuousWorld, World
from askac_core.worlds.catalog import is_built_in
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.library import key_of
from askac_core.worlds.pinball import PinballWorld
from askac_core.worlds.table import TableWorld

_CONTROLS = ("open", "save", "delete", "download", "name")
_EDITOR = "(await import('./assets/modules/world-editor.mjs'))"

clientside_callback(
    f"async (loaded, first) => {_EDITOR}.show(loaded, first)",
    Output("worlds-refusal", "children"),
    Input("worlds-loaded", "data"),
    State("worlds-first", "data"),
)
clientside_callback(
    f"async (picture) => {_EDITOR}.overlay(picture)", Input("worlds-picture", "data")
)


@callback(
    output={
        "report": Output("worlds-report", "children"),
        "picture": Output("worlds-picture", "data"),
        "off": {name: Output(f"worlds-{name}", "disabled") for name in _CONTROLS},
        "has_no_ends": Output("worlds-ends", "hidden"),
        "ends": [Output(f"worlds-{end}", "value") for end in ("start", "goal")],
    },
    inputs=[Input("worlds-draft", "data")],
    prevent_initial_call=True,
)
def _report(data: dict[str, Any]) -> dict[str, Any]:
    draft = Draft(**data)
    origin = f"{draft.origin}, then edited." if draft.edited else f"{draft.origin}."
    report = [html.P(origin), *(message(note, "info") for note in draft.notes)]
    page = {"report": report, "picture": {}, "has_no_ends": True, "ends": ["", ""]}
    try:
        world = draft.world()
    except InputError as error:
        report.append(message(str(error)))
        return page | {"off": {name: name not in ("download", "name") for name in _CONTROLS}}
    rows = [html.Tr([html.Th(name), html.Td(fact)]) for name, fact in _facts(world).items()]
    report.append(html.Table(html.Tbody(rows), className="table"))
    if isinstance(world, TableWorld) and world.has_names:
        names = [world.state_name(s[0]) if len(s) == 1 else "" for s in (world.starts, world.goals)]
        page |= {"has_no_ends": False, "ends": names}
    offered = {
        "open": True,
        "save": True,
        "delete": (choice_of(world.source) or "").startswith("kept"),
        "download": world.source.kind in ("grid", "pinball"),
        "name": world.source.kind in NAMED_BY_USERS,
    }
    return page | {"picture": preview(world), "off": {n: not on for n, on in offered.items()}}


def _facts(world: World) -> dict[str, str]:
    facts = {}
    if isinstance(world, GridWorld):
        facts["Size"] = f"{world.height:,} rows of {world.width:,}"
        for name, states in (("Start", world.starts), ("Goal", world.goals)):
            others = f" and {len(states) - 1:,} more" if len(states) > 1 else ""
            facts[name] = world.state_name(states[0]) + others
        if world.collisions:
            facts["Walls"] = "end the episode"
    elif isinstance(world, PinballWorld):
        facts["Obstacles"] = str(len(world.polygons))
        facts["Ball radius"] = f"{world.ball_radius:g}"
        facts["Start"] = ", ".join(f"({x:g}, {y:g})" for x, y in world.starts[:3])
        facts["Target"] = "({:g}, {:g}), radius {:g}".format(*world.target)
    elif isinstance(world, ContinuousWorld):
        for index, (low, high) in enumerate(zip(world.low, world.high, strict=True)):
            facts[f"Component {index}"] = f"{low:.3g} to {high:.3g}"
    if world.optimal_steps:
        mean = "" if world.optimal_steps % 1 == 0 else " on average"
        facts["Shortest path"] = f"{round(world.optimal_steps, 2):,.10g} steps{mean}"
    if world.states:
        facts["States"] = f"{world.states:,}"
    if not world.knows_success:
        facts["Success"] = "unknown"
    return facts | {
        "Actions": "up to " * world.masked + str(len(world.actions)),
        "Default γ": f"{world.defaults['gamma']:.6g}",
        "Reward scale": f"{world.defaults['reward_scale']:,g}",
        "Episode cap": f"{world.defaults['max_steps']:,} steps",
    }


@callback(
    Output("worlds-saved", "data"),
    Input("worlds-download", "n_clicks"),
    State("worlds-draft", "data"),
    State("worlds-name", "value"),
    prevent_initial_call=True,
)
def _download(_clicks: int, data: dict[str, Any], name: str | None) -> dict[str, Any]:
    draft = Draft.named(data, name)
    text, suffix = draft.file()
    return dcc.send_string(text, file_stem(draft.name, "world") + suffix)


@callback(
    Output("url", "href", allow_duplicate=True),
    Output("worlds-loaded", "data", allow_duplicate=True),
    Output("worlds-listed", "options"),
    Output("worlds-open-refusal", "children"),
    [Input(f"worlds-{name}", "n_clicks") for name in ("open", "save", "delete")],
    State("worlds-draft", "data"),
    State("worlds-name", "value"),
    running=[(Output("worlds-open", "children"), "One moment…", "Open in Live")],
    prevent_initial_call=True,
)
def _keep_or_open(*values: Any) -> tuple[Any, ...]:
    """Save, delete or open the world. Opening saves it too; a deleted one stays on the page."""
    *clicks, data, name = values
    if not any(clicks):
        raise PreventUpdate
    url: Any = no_update
    try:
        if ctx.triggered_id == "worlds-delete":
            world = Draft(**data).world()
            library().delete(key_of(world.source))
            draft = Draft.of(world, "Deleted from your list. Save brings it back")
        else:
            world = library().keep(Draft.named(data, name).world())
            draft = Draft.of(world, "Built in" if is_built_in(world.source) else "Saved")
        if ctx.triggered_id == "worlds-open":
            url = session_url(workbench().create(Recipe.make(world)))
    except InputError as error:
        return no_update, no_update, no_update, message(str(error))
    return url, draft.model_dump(mode="json"), listed_options(), None
