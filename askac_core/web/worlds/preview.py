"""What the Worlds page draws of a world, where the browser cannot tell it from the draft."""

from base64 import b64encode
from dataclasses import asdict
from io import BytesIO
from typing import Any

import numpy as np

from askac_core.figures.backdrop import backdrop
from askac_core.figures.shapes import Bounds, Shape
from askac_core.params import Params
from askac_core.worlds.base import ContinuousWorld, World
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.hanoi import HanoiWorld
from askac_core.worlds.listed.world import ListedWorld
from askac_core.worlds.minigrid.world import MiniGridWorld

_MOST_LAID_OUT, _MOST_EDGES, _MOST_LABELS = 300, 5_000, 40
_NO_MAP = {"caption": "This world has no map. Live draws its graph as the agent explores."}


def preview(world: World) -> dict[str, Any]:
    """A path over a map, shapes within bounds, an image, or else a caption."""
    if isinstance(world, GridWorld):
        return {"path": world.shortest_path()}
    if world.source.kind in ("gym", "object"):
        return _own_picture(world)
    if isinstance(world, HanoiWorld | ListedWorld) and not isinstance(world, MiniGridWorld):
        drawn = _graph(world)
    else:
        scene = backdrop(world, Params(), np.empty(0))
        drawn = scene.bounds, [*scene.shapes]
        if isinstance(world, MiniGridWorld) and world.positions is not None:
            drawn[1].append(Shape("circle", "agent", world.positions[world.starts].tolist(), 0.5))
    return {"bounds": drawn[0], "shapes": list(map(asdict, drawn[1]))} if drawn else _NO_MAP


def _own_picture(world: World) -> dict[str, Any]:
    from PIL import Image

    first = [*getattr(world, "starts", ()), 0][:1]
    if isinstance(world, ContinuousWorld):
        first = ((world.low + world.high) / 2).tolist()
    if (pixels := world.picture(first)) is None:
        return _NO_MAP
    Image.fromarray(pixels).save(file := BytesIO(), "png")
    return {"image": f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"}


def _graph(world: HanoiWorld | ListedWorld) -> tuple[Bounds, list[Shape]] | None:
    """The nodes and edges that can be reached, with the starts and goals marked."""
    import networkx as nx

    if world.states > (_MOST_LAID_OUT if world.positions is None else _MOST_EDGES):
        return None
    graph = nx.Graph(world.transitions()[["state", "next_state"]].tolist())
    if graph.number_of_edges() > _MOST_EDGES:
        return None
    layout = nx.kamada_kawai_layout(graph) if world.positions is None else world.positions
    at = {node: layout[node].tolist() for node in graph}
    least, most = np.min([*at.values()], axis=0), np.max([*at.values()], axis=0)
    span = float((most - least).max()) or 1.0
    radius = span / max(70, 4 * len(graph) ** 0.5)
    shapes = [Shape("line", "edge", [at[u], at[v]], radius / 6) for u, v in graph.edges]
    roles = dict.fromkeys(world.starts.tolist(), "highlight")
    roles |= dict.fromkeys(world.goals.tolist(), "target")
    for node, (x, y) in at.items():
        shapes.append(
            Shape(
                "circle", roles.get(node, "muted"), [[x, y]], radius * (0.7 + 0.6 * (node in roles))
            )
        )
    for node, (x, y) in at.items():
        if len(graph) <= _MOST_LABELS or (node in roles and len(roles) <= _MOST_LABELS):
            outwards = span / 28 * (1 if 2 * y > least[1] + most[1] else -1)
            name = world.state_name(node)
            shapes.append(Shape("text", "ink", [[x, y + outwards]], span / 32, name))
    left, top, right, bottom = np.append(least - span / 10, most + span / 10).tolist()
    return (left, top, right, bottom), shapes
