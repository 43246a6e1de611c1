"""Compiled entry points for Python: driving any world by hand, and searching a grid."""

from collections.abc import Callable
from typing import Any

from numba import typeof

from askac_core.compiled import NONE, Flags, Ints, kernel
from askac_core.worlds.base import reset, step


def specialised(function: Any, *examples: Any) -> Callable[..., Any]:
    """Compile a kernel for the types of these arguments, which saves looking them up each call."""
    return function.compile(tuple(map(typeof, examples)))


@kernel
def reset_world(world: Any) -> None:
    reset(world)


@kernel
def step_world(world: Any, action: int) -> tuple[float, int]:
    return step(world, action)


@kernel
def spread_distances(passable: Flags, width: int, distance: Ints, queue: Ints) -> None:
    """Search a flattened grid breadth first, from the cells at distance 0 to those below 0."""
    size = len(passable)
    head = tail = 0
    for cell in range(size):
        if distance[cell] == 0:
            queue[tail] = cell
            tail += 1
    while head < tail:
        cell = queue[head]
        head += 1
        column = cell % width
        west = cell - 1 if column > 0 else NONE
        east = cell + 1 if column < width - 1 else NONE
        for near in (cell - width, west, cell + width, east):
            if 0 <= near < size and passable[near] and distance[near] < 0:
                distance[near] = distance[cell] + 1
                queue[tail] = near
                tail += 1
