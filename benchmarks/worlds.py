"""Worlds: the Pinball physics, our Gymnasium environments, and reading a large map.

Pinball: random actions on pynball-rl's own hard table, ours in a compiled loop as agents run it.
Environments: random actions from Python through `make_env`, beside Gymnasium's bare FrozenLake
and Taxi. Reading: a million cells, from bytes to a world that knows its shortest path, beside
networkx building the same grid and searching it.
"""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import gymnasium
import networkx as nx
import numpy as np

from askac_core import load_world, make_env
from askac_core.compiled.random import new_generator
from askac_core.worlds import generate
from askac_core.worlds.cells import WALL
from askac_core.worlds.kernels import walk_at_random
from askac_core.worlds.pinball import PinballWorld
from benchmarks.harness import Row, seconds_each, speedup


def measure() -> Iterator[Row]:
    yield _pinball()
    for ours, theirs in (("four-rooms", "FrozenLake8x8-v1"), ("taxi", "Taxi-v4")):
        peer = gymnasium.make(theirs).unwrapped
        seconds = _seconds_a_step(make_env(ours))
        yield speedup(f"A step of `{ours}`", theirs, seconds, lambda p=peer: _seconds_a_step(p), 2)
    yield _reading()


def _pinball() -> Row:
    work, peer = "Pinball physics", "pynball-rl"
    try:
        from pynball_rl import PynBall
    except ModuleNotFoundError:
        return Row(work, peer, None, 300, "pynball-rl is not installed")
    path = Path(str(files("pynball_rl") / "configs" / "hard_config.toml"))
    table = tomllib.loads(path.read_text())
    world = PinballWorld(
        table["ball"]["radius"],
        [*table["target"]["location"], table["target"]["radius"]],
        table["ball"]["starts"],
        [obstacle["points"] for obstacle in table["obstacles"]],
    )
    arrays, generator, steps = world.simulate(0).arrays, new_generator(0, "actions"), 1_000_000

    def walk() -> int:
        walk_at_random(arrays, len(world.actions), steps, generator)
        return steps

    return speedup(
        work, peer, seconds_each(walk), lambda: _seconds_a_step(PynBall(path), 5, 1_000), 300
    )


def _seconds_a_step(env: Any, actions: int | None = None, steps: int = 30_000) -> float:
    choices = np.random.default_rng(0).integers(actions or env.action_space.n, size=steps).tolist()

    def walk() -> int:
        env.reset()
        for action in choices:
            if env.step(action)[2]:
                env.reset()
        return steps

    return seconds_each(walk)


def _reading() -> Row:
    world = generate.rooms(100, 100)
    content = world.source.text.encode()

    def ours() -> None:
        load_world(content)

    def theirs() -> None:
        graph = nx.grid_2d_graph(world.height, world.width)
        graph.remove_nodes_from(map(tuple, np.argwhere(world.cells == WALL).tolist()))
        nx.shortest_path(graph, world.cell_of(world.starts[0]), world.cell_of(world.goals[0]))

    return speedup(
        "Reading a million-cell map",
        "networkx",
        seconds_each(ours),
        lambda: seconds_each(theirs, repeats=1, warm_up=False),
        2,
    )
