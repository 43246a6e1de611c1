"""What the page says of its draft, and the ways out: to a file, or to a session."""

from dataclasses import asdict
from typing import Any

import numpy as np
from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    dcc,
    html,
    no_update,
)

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.figures.backdrop import backdrop
from askac_core.figures.words import file_stem
from askac_core.params import Params
from askac_core.web.components import message
from askac_core.web.context import workbench
from askac_core.web.urls import session_url
from askac_core.web.worlds.draft import Draft
from askac_core.worlds.base import ContinuousWorld, World
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.pinball import PinballWorld

_SUFFIXES = {"grid": ".txt", "pinball": ".cfg"}

clientside_callback(
    ClientsideFunction("worlds", "show"),
    Output("worlds-refusal", "children"),
    Input("worlds-loaded", "data"),
    State("worlds-first", "data"),
)
clientside_callback(ClientsideFunction("worlds", "overlay"), Input("worlds-picture", "data"))


@callback(
    Output("worlds-report", "children"),
    Output("worlds-picture", "data"),
    Output("worlds-open", "disabled"),
    Output("worlds-download", "disabled"),
    Output("worlds-name", "disabled"),
    Input("worlds-draft", "data"),
    prevent_initial_call=True,
)
def _judge(data: dict[str, Any]) -> tuple[list[Any], dict[str, Any], bool, bool, bool]:
    draft = Draft(**data)
    origin = f"{draft.origin}, then edited." if draft.edited else f"{draft.origin}."
    report = [html.P(origin), *(message(note, "info") for note in draft.notes)]
    try:
        world = draft.world()
    except InputError as error:
        return [*report, message(str(error))], {}, True, False, False
    rows = [html.Tr([html.Th(name), html.Td(fact)]) for name, fact in _facts(world).items()]
    has_no_file = world.source.kind not in _SUFFIXES
    report.append(html.Table(html.Tbody(rows), className="table"))
    return report, _picture(world), False, has_no_file, has_no_file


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
    return facts | {
        "Actions": str(len(world.actions)),
        "Default γ": f"{world.defaults['gamma']:.6g}",
        "Reward scale": f"{world.defaults['reward_scale']:,g}",
        "Episode cap": f"{world.defaults['max_steps']:,} steps",
    }


def _picture(world: World) -> dict[str, Any]:
    """What the browser cannot draw from the draft alone."""
    if isinstance(world, GridWorld):
        return {"path": world.shortest_path()}
    if world.source.kind == "gym":
        return {"caption": "This world has no map. Live draws its graph as the agent explores."}
    scene = backdrop(world, Params(), np.empty(0))
    return {"bounds": scene.bounds, "shapes": list(map(asdict, scene.shapes))}


def _named(data: dict[str, Any], name: str | None) -> Draft:
    draft = Draft(**data)
    draft.name = (name or "").strip() or draft.name
    return draft


@callback(
    Output("worlds-saved", "data"),
    Input("worlds-download", "n_clicks"),
    State("worlds-draft", "data"),
    State("worlds-name", "value"),
    prevent_initial_call=True,
)
def _download(_clicks: int, data: dict[str, Any], name: str | None) -> dict[str, Any]:
    draft = _named(data, name)
    suffix = _SUFFIXES[draft.source.kind if draft.source else "grid"]
    return dcc.send_string(draft.text(), file_stem(draft.name, "world") + suffix)


@callback(
    Output("url", "href", allow_duplicate=True),
    Output("worlds-open-refusal", "children"),
    Input("worlds-open", "n_clicks"),
    State("worlds-draft", "data"),
    State("worlds-name", "value"),
    running=[(Output("worlds-open", "children"), "Opening…", "Open in Live")],
    prevent_initial_call=True,
)
def _open(clicks: int | None, data: dict[str, Any], name: str | None) -> tuple[Any, Any]:
    if not clicks:
        return no_update, None
    try:
        session = workbench().create(Recipe.make(_named(data, name).world()))
    except InputError as error:
        return no_update, message(str(error))
    return session_url(session), None
