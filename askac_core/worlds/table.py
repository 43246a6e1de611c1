"""A world given as a table of moves. Grids and Taxi share it, so agents compile once for all."""

from typing import NamedTuple

import numpy as np

from askac_core.compiled import Ints, Records, fields
from askac_core.compiled.random import below, new_generator, uniform
from askac_core.errors import InputError
from askac_core.worlds.base import BuiltInSimulation, Simulation, reset, step

MOVE = fields(to=np.int32, ending=np.int32, reward=np.float64)
DIRECTIONS = 4  # the first actions of a table are the compass moves, and only those slip


class Table(NamedTuple):
    observation: Ints
    generator: Ints
    moves: Records  # MOVE, by state and action
    starts: Ints
    slip: float


@reset.register(Table)
def _reset(world: Table) -> None:
    world.observation[0] = world.starts[below(world.generator, len(world.starts))]


@step.register(Table)
def _step(world: Table, action: int) -> tuple[float, np.int64]:
    taken = np.int64(action)
    if world.slip > 0 and taken < DIRECTIONS and uniform(world.generator) < world.slip:
        taken = (taken + 1 + below(world.generator, DIRECTIONS - 1)) % DIRECTIONS
    move = world.moves[world.observation[0], taken]
    world.observation[0] = move.to
    return move.reward, np.int64(move.ending)


def simulate_table(moves: Records, starts: Ints, seed: int, slip: float) -> Simulation:
    if not 0 <= slip <= 1:
        raise InputError(f"slip must be between 0 and 1, not {slip}.")
    starts = np.array(starts, np.int64)
    generator = new_generator(seed, "world")
    return BuiltInSimulation(Table(starts[:1].copy(), generator, moves, starts, float(slip)))
