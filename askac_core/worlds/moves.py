"""How a table of moves is stepped. Most worlds are such a table, so agents compile once for all."""

from typing import NamedTuple

import numpy as np

from askac_core.compiled import Flags, Ints, Records, fields, helper
from askac_core.compiled.random import below, new_generator, uniform
from askac_core.errors import InputError
from askac_core.worlds.base import BuiltInSimulation, Simulation, reset, step

MOVE = fields(to=np.int32, ending=np.int32, reward=np.float64)
# In place of an ending: the move has several outcomes, of which `to` is the first in `chances`.
RANDOM = -1
# `up_to` is the probability of this outcome or an earlier one of its move, so the last has 1.
CHANCE = fields(to=np.int32, ending=np.int32, reward=np.float64, up_to=np.float64)
DIRECTIONS = 4  # the first actions of a table are the compass moves, and only those slip


class MoveTable(NamedTuple):
    observation: Ints
    generator: Ints
    moves: Records  # MOVE, by state and action
    chances: Records  # CHANCE
    allowed: Flags  # by state and action; with no columns where all are allowed
    starts: Ints
    slip: float


@helper
def _enter(world: MoveTable, state: int) -> None:
    world.observation[0] = state
    for action in range(world.allowed.shape[1]):
        world.observation[1 + action] = world.allowed[state, action]


@reset.register(MoveTable)
def _reset(world: MoveTable) -> None:
    _enter(world, world.starts[below(world.generator, len(world.starts))])


@step.register(MoveTable)
def _step(world: MoveTable, action: int) -> tuple[float, np.int64]:
    taken = np.int64(action)
    if world.slip > 0 and taken < DIRECTIONS and uniform(world.generator) < world.slip:
        taken = (taken + 1 + below(world.generator, DIRECTIONS - 1)) % DIRECTIONS
    move = world.moves[world.observation[0], taken]
    to, reward, ending = np.int64(move.to), move.reward, np.int64(move.ending)
    if ending == RANDOM:
        drawn = uniform(world.generator)
        while world.chances[to].up_to <= drawn:
            to += 1
        chance = world.chances[to]
        to, reward, ending = np.int64(chance.to), chance.reward, np.int64(chance.ending)
    _enter(world, to)  # type: ignore[arg-type]
    return reward, ending


def simulate_table(
    moves: Records, chances: Records, allowed: Flags, starts: Ints, seed: int, slip: float
) -> Simulation:
    """Start a seeded run through a table of moves."""
    if not 0 <= slip <= 1:
        raise InputError(f"slip must be between 0 and 1, not {slip}.")
    starts = np.array(starts, np.int64)
    observation = np.append(starts[0], np.ones(allowed.shape[1], np.int64))
    generator = new_generator(seed, "world")
    table = MoveTable(observation, generator, moves, chances, allowed, starts, float(slip))
    return BuiltInSimulation(table)
