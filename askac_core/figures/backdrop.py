"""The picture of a world, under its graph. All of it is in the units of the nodes' positions."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.communities import rows_of
from askac_core.figures.scenery import floor_plans
from askac_core.figures.shapes import Bounds, Shape, box
from askac_core.params import Params
from askac_core.record.snapshot import Snapshot
from askac_core.worlds import taxi
from askac_core.worlds.base import ContinuousWorld, DiscreteWorld, World
from askac_core.worlds.cells import WALL
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.minigrid.world import MiniGridWorld
from askac_core.worlds.pinball import PinballWorld

# Taxi's own picture stands to the left of its graph.
_TAXI_CELL = 2.6
_TAXI_LEFT, _TAXI_TOP = -18.0, 6.0
_TAXI_TEXT = 1.35
_MOST_FRAMED = 4  # starts or goals; more would hide the graph


@dataclass(frozen=True, eq=False)
class Backdrop:
    """The bounds, cells and shapes of a world's picture."""

    bounds: Bounds
    pitch: tuple[float, float] = (1.0, 1.0)  # from one node to the next, in x and y
    # A grid's cells, centred on whole numbers. `worlds.cells.KINDS` gives the role of each.
    cells: NDArray[np.uint8] | None = None
    shapes: list[Shape] = field(default_factory=list)  # painted in order
    # A foreign box of observations is a plot: y points up, and the axes are scaled apart.
    is_plot: bool = False
    is_tiled: bool = True  # each node lies in a tile of its own, one pitch in size

    @property
    def has_titles(self) -> bool:
        """Whether it is made of several titled parts, as MiniGrid and Taxi are."""
        return any(shape.kind == "text" for shape in self.shapes)


def backdrop(world: World, params: Params, nodes: NDArray[Any], picture: bool = True) -> Backdrop:
    """Work out the picture of a world.

    `nodes` matter only in a world with no map, whose bounds follow the placed graph.

    Without `picture`, Taxi has its graph alone.
    """
    if isinstance(world, GridWorld):
        return Backdrop((-0.5, -0.5, world.width - 0.5, world.height - 0.5), cells=world.cells)
    if isinstance(world, taxi.TaxiWorld):
        right, bottom = np.max(world.positions, axis=0).tolist()  # type: ignore[arg-type]
        bounds = (_TAXI_LEFT - 0.5 if picture else -4.5, -2.5, right + 1.5, bottom + 1.5)
        return Backdrop(
            bounds, shapes=[*(_taxi_picture() if picture else []), *_taxi_blocks(world)]
        )
    if isinstance(world, MiniGridWorld):
        bounds, shapes = floor_plans(world)
        return Backdrop(bounds, shapes=shapes)
    if isinstance(world, ContinuousWorld):
        (left, top), (right, bottom) = world.low[:2].tolist(), world.high[:2].tolist()
        fineness = params.fineness
        pitch = ((right - left) / fineness, (bottom - top) / fineness)
        table = _table(world) if isinstance(world, PinballWorld) else []
        shapes = [box("floor", left, top, right, bottom), *table]
        return Backdrop((left, top, right, bottom), pitch, shapes=shapes, is_plot=not table)
    assert isinstance(world, DiscreteWorld)
    xy = np.column_stack([nodes["x"], nodes["y"]]) if world.positions is None else world.positions
    unit = 1.0 if world.positions is None else _spacing(xy)
    xy = xy[np.isfinite(xy[:, 0])] if np.isfinite(xy).any() else np.zeros((1, 2))
    half = unit / 2  # the bounds move in steps, so that a growing graph is seldom fitted anew
    left, top = (half * np.floor(xy.min(axis=0) / half - 0.8)).tolist()
    right, bottom = (half * np.ceil(xy.max(axis=0) / half + 0.8)).tolist()
    # Where there is room, nodes are small beside their edges, which leaves some for labels.
    size = float(np.clip(max(right - left, bottom - top) / 22, 0.4 * unit, unit))
    return Backdrop((left, top, right, bottom), (size, size), is_tiled=False)


def _spacing(positions: NDArray[Any]) -> float:
    """The usual distance to the nearest other node. Users' positions come in any units."""
    sample = positions[:: 1 + len(positions) // 20]
    gaps = np.hypot(*(positions - sample[:, None]).T)
    nearest = np.median(np.where(gaps > 0, gaps, np.inf).min(axis=0))
    return float(nearest) if np.isfinite(nearest) else 1.0


def state_at(world: World, x: float, y: float) -> int | None:
    """The state that is drawn at a point of a map, whether or not it has been visited."""
    if (positions := getattr(world, "positions", None)) is None:
        return None
    gaps = np.abs(positions - (x, y)).max(axis=1)
    state = int(np.nanargmin(gaps))
    is_wall = isinstance(world, GridWorld) and world.cells.flat[state] == WALL
    return None if is_wall or gaps[state] > 0.5 else state


def actors(world: World, snapshot: Snapshot) -> list[Shape]:
    """What lies over the graph: a ball and its target, a taxi and its fare, or start and goal."""
    if isinstance(world, PinballWorld):
        x, y, radius = world.target
        return [
            Shape("circle", "target", [[x, y]], radius, "target"),
            Shape("circle", "agent", [snapshot.observation[:2]], world.ball_radius, "ball"),
        ]
    if not isinstance(world, taxi.TaxiWorld):
        return _start_and_goal(world, snapshot.nodes)
    now, stands = taxi.decode(int(snapshot.observation[0])), list(taxi.STANDS.values())
    here = (now.row, now.column)
    row, column = here if now.passenger == taxi.IN_TAXI else stands[now.passenger]
    end_row, end_column = stands[now.destination]
    body = (*_on_picture(here[0] + 0.04, here[1] - 0.34), *_on_picture(*np.add(here, 0.38)))
    return [
        replace(
            frame("target", _on_picture(end_row, end_column), 0.44 * _TAXI_CELL), text="destination"
        ),
        replace(box("agent", *body), text="taxi"),
        Shape(
            "circle", "highlight", [_on_picture(row + 0.21, column)], 0.13 * _TAXI_CELL, "passenger"
        ),
    ]


def _start_and_goal(world: World, nodes: NDArray[Any]) -> list[Shape]:
    """Frame the starts and goals of a graph. A grid shows them as cells."""
    if isinstance(world, GridWorld | ContinuousWorld) or not len(nodes):
        return []
    reach = max(np.ptp(nodes["x"]), np.ptp(nodes["y"]), 8) / 40  # as large in any graph
    if (positions := getattr(world, "positions", None)) is not None:
        reach = max(np.ptp(positions, axis=0).max(), 8 * _spacing(positions)) / 40
    goals = getattr(world, "goals", nodes["state"][nodes["goal"]])
    ends = (("start", "ink", getattr(world, "starts", ())), ("goal", "target", goals))
    return [
        replace(frame(role, point, reach), text=name)
        for name, role, states in ends
        if len(states) <= _MOST_FRAMED
        for point in points_of(world, nodes, states)
    ]


def frame(role: str, centre: Any, reach: float) -> Shape:
    """The outline of a square."""
    corners = reach * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
    return Shape("line", role, (centre + corners).tolist(), reach / 4)


def points_of(world: World, nodes: NDArray[Any], states: Any) -> NDArray[np.float32]:
    """A row of x and y for each of these states that has a place in the picture."""
    states = np.asarray(states, np.intp)
    if (positions := getattr(world, "positions", None)) is not None:
        return positions[states[(states >= 0) & (states < len(positions))]].astype(np.float32)
    rows = rows_of(nodes, states)
    return np.column_stack([nodes[axis][rows[rows >= 0]] for axis in "xy"])


def _table(world: PinballWorld) -> list[Shape]:
    x, y, radius = world.target
    return [
        *(Shape("polygon", "wall", polygon.tolist()) for polygon in world.polygons),
        *(Shape("circle", "start", [start], world.ball_radius) for start in world.starts.tolist()),
        Shape("circle", "goal", [[x, y]], radius),
    ]


def _taxi_picture() -> list[Shape]:
    first, last = -0.5, taxi.SIDE - 0.5
    floor = box("floor", *_on_picture(first, first), *_on_picture(last, last))
    shapes = [floor]
    for at in np.arange(first + 1, last):
        shapes.append(Shape("line", "rule", [_on_picture(at, first), _on_picture(at, last)], 0.08))
        shapes.append(Shape("line", "rule", [_on_picture(first, at), _on_picture(last, at)], 0.08))
    for row, column in taxi.WALLS:
        ends = [_on_picture(row + down, column + 0.5) for down in (-0.5, 0.5)]
        shapes.append(Shape("line", "wall", ends, 0.3))
    shapes.append(Shape("line", "wall", [*floor.points, floor.points[0]], 0.3))
    for name, (row, column) in taxi.STANDS.items():
        shapes.append(Shape("text", "ink", [_on_picture(row - 0.16, column)], _TAXI_TEXT, name))
    return shapes


def _taxi_blocks(world: taxi.TaxiWorld) -> list[Shape]:
    assert world.positions is not None
    shapes, reach = [], taxi.SIDE - 0.4
    for destination, goal in enumerate(taxi.STANDS):
        for passenger, place in enumerate([*(f"at {stand}" for stand in taxi.STANDS), "in taxi"]):
            corner = taxi.encode(taxi.TaxiState(0, 0, passenger, destination))
            x, y = world.positions[corner].tolist()
            shapes.append(box("floor", x - 0.6, y - 0.6, x + reach, y + reach))
            if y == 0:
                shapes.append(Shape("text", "muted", [[x + 2, -1.7]], _TAXI_TEXT, place))
            if x == 0:
                shapes.append(Shape("text", "muted", [[-2.4, y + 2]], _TAXI_TEXT, f"to {goal}"))
    return shapes


def _on_picture(row: float, column: float) -> list[float]:
    return [
        float(_TAXI_LEFT + (column + 0.5) * _TAXI_CELL),
        float(_TAXI_TOP + (row + 0.5) * _TAXI_CELL),
    ]
