"""Changing a map. The result is a new world of the same shape, so every state keeps its id."""

from collections.abc import Mapping

from askac_core.errors import InputError
from askac_core.worlds.cells import FLOOR, GOAL, KINDS, START, WALL
from askac_core.worlds.grid import GridWorld


def edited_name(name: str) -> str:
    """The name of a changed world. Results are labelled by name, so it must be a new one."""
    return f"{name.removesuffix('-edited')}-edited"


def painted(world: GridWorld, kinds: Mapping[int, int]) -> GridWorld:
    """The world with these states given these kinds. Refuses to cut a start off from the goal."""
    cells = world.cells.copy()
    for state, kind in kinds.items():
        _kind_at(world, state)
        cells.flat[state] = kind
    rewards = {state: reward for state, reward in world.rewards.items() if state not in kinds}
    return GridWorld(cells, edited_name(world.name), rewards, world.collisions)


def toggle_wall(world: GridWorld, state: int) -> GridWorld:
    """Open a wall, or wall a cell up: this is how a door is closed."""
    kind = _kind_at(world, state)
    if kind in (START, GOAL):
        raise InputError(f"{world.state_name(state)} is a {KINDS[kind]}; move that first.")
    return painted(world, {state: FLOOR if kind == WALL else WALL})


def move_goal(world: GridWorld, state: int) -> GridWorld:
    """Make this state the only goal."""
    return _moved(world, GOAL, state)


def move_start(world: GridWorld, state: int) -> GridWorld:
    """Make this state the only start."""
    return _moved(world, START, state)


def _moved(world: GridWorld, kind: int, state: int) -> GridWorld:
    there = _kind_at(world, state)
    old, other = (world.starts, GOAL) if kind == START else (world.goals, START)
    if there in (WALL, other):
        place = world.state_name(state)
        raise InputError(f"The {KINDS[kind]} cannot go to {place}: it is a {KINDS[there]}.")
    return painted(world, {**dict.fromkeys(old.tolist(), FLOOR), state: kind})


def _kind_at(world: GridWorld, state: int) -> int:
    if not 0 <= state < world.size:
        raise InputError(f"There is no state {state} on a map of {world.size:,} cells.")
    return int(world.cells.flat[state])
