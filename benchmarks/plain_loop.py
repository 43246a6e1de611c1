"""The yardstick: tabular Q-learning in plain CPython, on lists, as tight as it will go."""

import random
from functools import cache

from askac_core.worlds.base import GOING
from askac_core.worlds.catalog import load_world
from askac_core.worlds.grid import GridWorld
from benchmarks.harness import seconds_each

ALPHA, GAMMA, EPSILON, EPSILON_DECAY = 0.05, 0.99, 0.2, 0.9995


def six_rooms() -> GridWorld:
    world = load_world("six-rooms")
    assert isinstance(world, GridWorld)
    return world


def move_table(world: GridWorld) -> list[list[tuple[int, float, bool]]]:
    """(next state, reward, done) by state and action."""
    return [
        [(to, reward, ending != GOING) for to, reward, ending in row]
        for row in world.moves[["to", "reward", "ending"]].tolist()
    ]


def learn(world: GridWorld, episodes: int, seed: int = 0) -> list[int]:
    """The steps of each episode. The world is a look-up, and ties go to the first action."""
    moves = move_table(world)
    q = [[0.0] * 4 for _ in moves]
    chance, start = random.Random(seed).random, int(world.starts[0])
    alpha, gamma, epsilon = ALPHA, GAMMA, EPSILON
    lengths = []
    for _ in range(episodes):
        state, steps, done = start, 0, False
        values = q[state]
        while not done:
            action = int(chance() * 4) if chance() < epsilon else values.index(max(values))
            state, reward, done = moves[state][action]
            ahead = q[state]
            values[action] += alpha * (reward + gamma * max(ahead) - values[action])
            values = ahead
            steps += 1
        lengths.append(steps)
        epsilon *= EPSILON_DECAY
    return lengths


@cache
def seconds_a_step() -> float:
    """On six rooms, over 3,200 episodes."""
    return seconds_each(lambda: sum(learn(six_rooms(), 3200)), warm_up=False)
