"""Worlds: the Pinball physics, Gymnasium in both directions, and reading large maps and logs.

Pinball: random actions on pynball-rl's own hard table, ours in a compiled loop as agents run it.
Environments: random actions from Python through `make_env`, beside Gymnasium's bare FrozenLake
and Taxi. Reading: a million cells, from bytes to a world that knows its shortest path, beside
networkx building the same grid and searching it. Through us: Q-learning in a Gymnasium
environment, beside a bare loop that gives `gymnasium.make`'s environment the very same seeds and
actions. Logs: a million rows over 5,000 states, from a file to a world, beside `pandas.read_csv`.
"""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium
import networkx as nx
import numpy as np
import pandas as pd

from askac_core import load_world, make_env, run
from askac_core.compiled import Ints, kernel
from askac_core.compiled.random import below, new_generator
from askac_core.worlds import generate
from askac_core.worlds.base import GOING, reset, step
from askac_core.worlds.cells import WALL
from askac_core.worlds.pinball import PinballWorld
from benchmarks.harness import Row, duration, seconds_each, speedup


def measure() -> Iterator[Row]:
    yield _pinball()
    for ours, theirs in (("four-rooms", "FrozenLake8x8-v1"), ("taxi", "Taxi-v4")):
        peer = gymnasium.make(theirs).unwrapped
        seconds = _seconds_a_step(make_env(ours))
        yield speedup(f"A step of `{ours}`", theirs, seconds, lambda p=peer: _seconds_a_step(p), 2)
    yield _reading()
    yield _through_us("Taxi-v4")
    yield _through_us("Taxi-v4", state_key=int)
    yield _minigrid()
    yield from _logs()
    yield _edge_list()


@kernel
def _walk_at_random(world: Any, actions: int, steps: int, generator: Ints) -> float:
    """The total reward of so many random steps, over as many episodes as they take."""
    total = 0.0
    reset(world)
    for _ in range(steps):
        reward, ending = step(world, below(generator, actions))
        total += reward
        if ending != GOING:
            reset(world)
    return total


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
        _walk_at_random(arrays, len(world.actions), steps, generator)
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


class _Recorder(gymnasium.Wrapper):
    """Notes the seed and the actions of each episode."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self.episodes: list[tuple[int | None, list[int]]] = []

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        self.episodes.append((seed, []))
        return self.env.reset(seed=seed)

    def step(self, action: int) -> Any:
        self.episodes[-1][1].append(action)
        return self.env.step(action)


def _cost(work: str, peer: str, ours: Any, theirs: Any, target: float) -> Row:
    """The two take turns, so that a busy moment slows both."""
    turns = [[seconds_each(each, 1, not turn) for each in (ours, theirs)] for turn in range(5)]
    mine, other = np.min(turns, axis=0).tolist()
    detail = f"{duration(mine)} against {duration(other)}"
    return Row(work, peer, mine / other, target, detail, at_most=True)


def _through_us(env_id: str, **options: Any) -> Row:
    recorder, env = _Recorder(gymnasium.make(env_id)), gymnasium.make(env_id)
    recorded, world = load_world(recorder, **options), load_world(f"gym:{env_id}", **options)
    recorder.episodes.clear()
    steps = run(recorded, "q-learning", episodes=500).summary["total_steps"]

    def ours() -> int:
        run(world, "q-learning", episodes=500)
        return steps

    def theirs() -> int:
        for seed, actions in recorder.episodes:
            env.reset(seed=seed)
            for action in actions:
                env.step(action)
        return steps

    work = f"A step of learning in {env_id}{', by a key' * bool(options)}"
    return _cost(work, "the environment's own step", ours, theirs, 1.3)


def _minigrid() -> Row:
    name = "MiniGrid-DoorKey-8x8-v0"

    def ours() -> int:
        return run(f"gym:{name}", "q-learning").summary["total_steps"]

    def theirs() -> float:
        return _seconds_a_step(gymnasium.make(name), steps=3_000)

    work = f"A step of learning in {name}, loading included"
    if not find_spec("minigrid"):
        return Row(work, "MiniGrid's own step", None, 2, "minigrid is not installed")
    return speedup(work, "MiniGrid's own step", seconds_each(ours), theirs, 2)


def _logs() -> Iterator[Row]:
    random, rows, states = np.random.default_rng(0), 1_000_000, 5_000
    state, action = random.integers(states, size=rows), random.integers(4, size=rows)
    then = (state + 7 * action + random.integers(2, size=rows)) % states
    log = pd.DataFrame({"state": state, "action": action, "next_state": then})
    log["reward"], log["terminated"] = np.where(then == 0, 10.0, -1.0), then == 0
    named = log.assign(**{end: "room " + log[end].astype(str) for end in ("state", "next_state")})
    with TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"

        def ours() -> None:
            load_world(path)

        def theirs() -> None:
            pd.read_csv(path)

        for kind, table in (("numbered", log), ("named", named)):
            table.to_csv(path, index=False)
            yield _cost(f"A log of a million rows, {kind} states", "read_csv", ours, theirs, 2)


def _edge_list() -> Row:
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(316, 316))
    with TemporaryDirectory() as folder:
        nx.write_edgelist(graph, path := Path(folder) / "edges.txt", data=False)

        def ours() -> None:
            load_world(path)

        def theirs() -> None:
            read = nx.read_edgelist(path)
            nx.shortest_path_length(read, next(iter(read)))

        work = "Reading and searching a list of 200,000 edges"
        return speedup(work, "networkx", seconds_each(ours), lambda: seconds_each(theirs), 2)
