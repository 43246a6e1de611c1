"""The parts of a frame that are painted on the map."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.backdrop import Backdrop, actors, backdrop, frame
from askac_core.figures.communities import community_colours, edge_rows, partition_summary
from askac_core.figures.edits import edit_marks
from askac_core.figures.layers import LEVELS, layer
from askac_core.figures.palette import COMMUNITY_COLOURS, RAMPS, THEMES, ramp
from askac_core.figures.shapes import Shape
from askac_core.figures.words import shortened
from askac_core.web.live.context import FrameContext
from askac_core.web.live.markup import render
from askac_core.worlds.base import ContinuousWorld
from askac_core.worlds.cells import KINDS
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.pinball import PinballWorld
from askac_core.worlds.table import TableWorld

# With more nodes in sight than this, cytoscape is too slow, and the tiles are all that is drawn.
_MOST_NODES = 2000
_MOST_CELLS_ACROSS = 150  # on a wider grid, nodes are too small to see until one zooms in
_MOST_LABELLED, _LONGEST_LABEL = 600, 20  # nodes; characters
_TRAIL = 24  # actions
_PLAIN, _SUBGOAL, _GOAL = range(3)
_USUAL_WIDTH, _WIDTHS = 2, 4
_UNDER_NODES = {"light": 0.34, "dark": 0.6}  # a dark floor swallows more of a colour

_PALETTE = {
    "themes": THEMES,
    "kinds": KINDS,
    "communities": COMMUNITY_COLOURS,
    "ramps": {name: ramp(name, LEVELS) for name in RAMPS},
}


def map_parts(context: FrameContext) -> dict[str, Any]:
    snapshot, nodes = context.previewed, context.snapshot.nodes
    name = context.layer
    params, levels, scale = context.previewed_params, None, None
    if name != "none":
        levels, scale = layer(name, nodes, params.entropy_threshold, params.criterion)
    is_table = isinstance(context.world, PinballWorld)  # which shows its own target
    roles = np.select(
        [nodes["goal"] & (not is_table), snapshot.nodes["subgoal"]], [_GOAL, _SUBGOAL], _PLAIN
    )
    scene = backdrop(context.world, context.params, nodes)
    detail, agent = _detail(context, scene), agent_part(context)
    # Under nodes a layer is paler, so that their colours can still be told apart.
    opacity = _UNDER_NODES if len(detail["rows"]) or not len(nodes) else dict.fromkeys(THEMES, 1.0)
    return {
        "palette": _PALETTE,
        "scene": vars(scene),
        "nodes": {field: nodes[field] for field in ("state", "x", "y")},
        "tints": {"community": community_colours(snapshot), "role": roles.astype(np.uint8)},
        # Until a layer has a value anywhere, the tiles show communities.
        "layer": {"name": name, "levels": levels, "opacity": opacity}
        if scale and np.isfinite(nodes[name]).any()
        else None,
        "detail": detail,
        "agent": agent,
        "labels": _labels(context, detail["rows"]),
        "map-tools": render(
            "map_tools",
            view=context.view,
            layers=context.layers + ["skills"] * context.offers_skills,
            layer="skills" if context.shows_skills else name,
            has_distances=isinstance(context.world, ContinuousWorld)
            and context.has_skills
            and not (context.read_only or context.shows_skills),
            tools=_tools(context),
        ),
        "legend": render(
            "legend",
            scale=scale,
            actors=agent["actors"],
            marks=agent["marks"],
            opacity=opacity,
            summary=partition_summary(snapshot, context.world),
            facts=snapshot.facts,
            has_skills=context.has_skills,
            tiles_only=len(nodes) and not len(detail["rows"]),
        ),
    }


def _tools(context: FrameContext) -> dict[str, str]:
    """What a click on the map can do."""
    tools = {"inspect": "Click: inspect"}
    if isinstance(context.world, GridWorld):
        tools["wall"] = "Click: wall or door"
    if isinstance(context.world, TableWorld):
        tools["goal"] = "Click: new goal"
    return {} if context.read_only or context.shows_skills or len(tools) == 1 else tools


def _detail(context: FrameContext, scene: Backdrop) -> dict[str, NDArray[Any]]:
    """The nodes and edges for cytoscape: all of a small graph, or what is in sight of a large."""
    nodes, edges = context.snapshot.nodes, context.snapshot.edges
    shown = np.ones(len(nodes), bool)
    if len(nodes) > _MOST_NODES and context.view.window:
        for axis, ends in zip("xy", np.reshape(context.view.window, (2, 2)).T, strict=True):
            shown &= (ends.min() - 1 <= nodes[axis]) & (nodes[axis] <= ends.max() + 1)
    too_fine = scene.cells is not None and max(scene.cells.shape) > _MOST_CELLS_ACROSS
    if shown.sum() > _MOST_NODES or (too_fine and not context.view.window):
        shown, edges = shown[:0], edges[:0]
    elif not shown.all():
        edges = edges[shown[edge_rows(context.snapshot)].all(axis=1)]
    widths = np.full(len(edges), _USUAL_WIDTH)
    if isinstance(context.world, ContinuousWorld) and len(edges):
        edges = edges[edges[context.view.edges] > 0]
        weights = edges[context.view.edges]
        widths = np.searchsorted(np.sort(weights), weights) * _WIDTHS // max(len(weights), 1)
        widths *= context.layer == "none"  # so many edges would hide a layer, unless they are fine
    return {
        "rows": np.flatnonzero(shown).astype(np.int32),
        "u": edges["u"],
        "v": edges["v"],
        "widths": widths.astype(np.uint8),
    }


def _labels(context: FrameContext, rows: NDArray[Any]) -> list[tuple[float, float, str, bool]]:
    """The user's names for the nodes in sight, with whether each is an end of the task.

    The ends come first, then the nodes with most edges, since there may not be room for all.
    """
    if not getattr(context.world, "has_names", False) or len(rows) > _MOST_LABELLED:
        return []
    nodes, edges = context.snapshot.nodes[rows], context.snapshot.edges
    degrees = np.bincount(
        np.r_[edges["u"], edges["v"]], minlength=nodes["state"].max(initial=0) + 1
    )
    is_end = nodes["goal"] | np.isin(nodes["state"], getattr(context.world, "starts", ()))
    order = np.lexsort((-degrees[nodes["state"]], ~is_end))
    places = nodes[["state", "x", "y"]][order].tolist()
    return [
        (x, y, shortened(context.state_name(state), _LONGEST_LABEL), ends)
        for (state, x, y), ends in zip(places, is_end[order].tolist(), strict=True)
    ]


def agent_part(context: FrameContext) -> dict[str, Any]:
    """The agent, where it is heading, and whatever else in the world moves with it."""
    snapshot, world = context.snapshot, context.world
    node = context.point(snapshot.state)
    continuous = isinstance(world, ContinuousWorld)
    at = (snapshot.observation[:2] or None) if continuous else node
    return {
        "node": node,
        "at": at,
        "is_ball": isinstance(world, PinballWorld),  # which is drawn among the actors
        "aim": context.point(snapshot.options["subgoal"][snapshot.stack[0]])
        if snapshot.stack
        else None,
        "actors": [*actors(world, snapshot), *_unfound_goals(context)]
        if snapshot.observation
        else [],
        "marks": edit_marks(context.first_world, world),
        "trail": snapshot.route[-min(_TRAIL, snapshot.moment.episode_step) - 1 :].tolist()
        * continuous,
    }


def _unfound_goals(context: FrameContext) -> list[Shape]:
    """A frame around a new task's goal on a grid, whose cell is hidden under a known node."""
    world, nodes = context.world, context.snapshot.nodes
    if not (isinstance(world, GridWorld) and context.later_task):
        return []
    points = context.points(np.setdiff1d(world.goals, nodes["state"][nodes["goal"]]))
    return [replace(frame("target", point, 0.6), text="goal") for point in points]
