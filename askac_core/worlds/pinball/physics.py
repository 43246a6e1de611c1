"""How the ball moves. Its state is (x, y, vx, vy)."""

import math
from typing import NamedTuple

import numpy as np

from askac_core.compiled import NONE, Floats, Ints, Records, fields, helper
from askac_core.compiled.random import below
from askac_core.worlds.base import GOING, SUCCESS, reset, step

ACTIONS = ("+x", "+y", "−x", "−y", "none")
COAST = ACTIONS.index("none")
GOAL_REWARD, THRUST_REWARD, COAST_REWARD = 10_000.0, -5.0, -1.0
IMPULSE = 0.2
DRAG = 0.995
SUBSTEPS = 20
PATCHES = 128  # along each side of the grid that tells which edges are near

# A ball that grazes an edge, or leaves it at a very flat angle, still counts as hitting it.
_GRAZING_COSINE = math.cos(math.pi / 1.99)

# From (x, y) to (x + dx, y + dy).
EDGE = fields(x=float, y=float, dx=float, dy=float, length_squared=float, polygon=np.int64)


class Pinball(NamedTuple):
    observation: Floats
    generator: Ints
    starts: Floats
    edges: Records  # EDGE
    # Patch p can touch only the edges near_edges[first_near[p] : first_near[p + 1]].
    first_near: Ints
    near_edges: Ints
    margin: float  # by which the grid of patches overhangs the table
    radius: float
    target: tuple[float, float, float]  # x, y, radius


@reset.register(Pinball)
def _reset(world: Pinball) -> None:
    start, ball = below(world.generator, len(world.starts)), world.observation
    ball[0], ball[1], ball[2], ball[3] = world.starts[start, 0], world.starts[start, 1], 0.0, 0.0


@step.register(Pinball)
def _step(world: Pinball, action: int) -> tuple[float, int]:
    ball = world.observation
    x, y = ball[0], ball[1]
    vx = min(max(ball[2] + IMPULSE * (int(action == 0) - int(action == 2)), -1.0), 1.0)
    vy = min(max(ball[3] + IMPULSE * (int(action == 1) - int(action == 3)), -1.0), 1.0)
    pace = world.radius / SUBSTEPS
    target_x, target_y, target_radius = world.target
    for substep in range(SUBSTEPS):
        x, y = x + vx * pace, y + vy * pace
        patch = _patch_along(world, y) * PATCHES + _patch_along(world, x)
        if world.first_near[patch] < world.first_near[patch + 1]:
            vx, vy, hit_one_polygon = _bounce(world, patch, x, y, vx, vy)
            if hit_one_polygon and substep == SUBSTEPS - 1:
                x, y = x + vx * pace, y + vy * pace
        if (x - target_x) ** 2 + (y - target_y) ** 2 < target_radius**2:
            ball[0], ball[1], ball[2], ball[3] = x, y, vx, vy
            return GOAL_REWARD, SUCCESS
    ball[0], ball[1], ball[2], ball[3] = _on_table(x), _on_table(y), vx * DRAG, vy * DRAG
    return (COAST_REWARD if action == COAST else THRUST_REWARD), GOING


@helper
def _patch_along(world: Pinball, coordinate: float) -> int:
    patch = int((coordinate + world.margin) * (PATCHES / (1 + 2 * world.margin)))
    return min(max(patch, 0), PATCHES - 1)


@helper
def _bounce(
    world: Pinball, patch: int, x: float, y: float, vx: float, vy: float
) -> tuple[float, float, bool]:
    """The new velocity: one edge reflects it, and several reverse it."""
    hits, last_hit, one_polygon = 0, NONE, False
    for near in range(world.first_near[patch], world.first_near[patch + 1]):
        edge = world.edges[world.near_edges[near]]
        along = ((x - edge.x) * edge.dx + (y - edge.y) * edge.dy) / edge.length_squared
        along = min(max(along, 0.0), 1.0)
        to_x, to_y = edge.x + along * edge.dx - x, edge.y + along * edge.dy - y
        gap_squared = to_x * to_x + to_y * to_y
        if gap_squared > world.radius**2:
            continue
        if vx * to_x + vy * to_y >= _GRAZING_COSINE * math.sqrt(gap_squared * (vx * vx + vy * vy)):
            one_polygon = hits == 0 or (
                one_polygon and edge.polygon == world.edges[last_hit].polygon
            )
            hits, last_hit = hits + 1, world.near_edges[near]
    if hits == 1:
        edge = world.edges[last_hit]
        twice_along = 2 * (vx * edge.dx + vy * edge.dy) / edge.length_squared
        vx, vy = twice_along * edge.dx - vx, twice_along * edge.dy - vy
    elif hits > 1:
        vx, vy = -vx, -vy
    return vx, vy, one_polygon


@helper
def _on_table(coordinate: float) -> float:
    return 0.95 if coordinate > 1 else 0.05 if coordinate < 0 else coordinate
