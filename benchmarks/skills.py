"""The field's methods and the controls: their steps, their discovery and their memory.

Steps are those of 3,200 episodes on six rooms, by an agent that was told the graph and has built
its options. simpleoptions gets the same options. The detail has the step of a whole default run,
discovery included.
Memory is the peak of a new process that is told a graph of over
100,000 states, builds its skills there and learns for three episodes.
"""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import askac_core as askac
from askac_core.agents.recipe import Recipe
from askac_core.worlds.generate import rooms
from benchmarks import plain_loop
from benchmarks.harness import Row, duration, now, seconds_each, speedup
from benchmarks.scaling import MIB, peak_bytes
from benchmarks.tabular import PAPER_EPISODES, seconds_a_step
from benchmarks.tabular_peers import simpleoptions_eigenoptions, simpleoptions_seconds

AGENTS = ("louvain", "eigenoptions", "covering-options", "goal-only", "random-subgoals")
PEER_STEPS, EIGENVECTORS = 5_000, 4


def _large_run(agent: str) -> tuple[int, int, float, int]:
    """States, skills, seconds and peak bytes."""
    world = rooms(32, 32, 10)
    began = now()
    result = askac.run(world, agent, episodes=3, given_graph=True)
    return world.states, result.summary["skills"], now() - began, peak_bytes()


def _building_eigenoptions() -> Row:
    world = rooms(5, 5, 9)
    recipe = Recipe.make(world, agent="eigenoptions", given_graph=True, eigenvectors=EIGENVECTORS)
    ours = seconds_each(lambda: recipe.learner().skills() and None)

    def theirs() -> float:
        wandering = world.with_task(world.starts[0], None)
        build = partial(simpleoptions_eigenoptions, wandering, EIGENVECTORS)
        return seconds_each(lambda: build() and None, repeats=1, warm_up=False)

    work = f"building {2 * EIGENVECTORS} eigenoptions, {world.states:,} states"
    return speedup(work, "simpleoptions", ours, theirs, 50)


def _steps(agent: str) -> Row:
    world, times = plain_loop.six_rooms(), []
    for _ in range(3):
        recipe = Recipe.make(world, agent=agent, given_graph=True, episodes=PAPER_EPISODES)
        learner = recipe.learner()
        options, began = learner.skills(), now()
        learner.advance()
        times.append((now() - began) / learner.moment.step)
    theirs = partial(simpleoptions_seconds, world, options, PEER_STEPS)
    peer = "simpleoptions with the same options"
    row = speedup(f"{agent} step", peer, min(times), theirs, 200)
    whole = duration(seconds_a_step(agent, PAPER_EPISODES))
    return replace(row, detail=f"{row.detail}; {whole} with discovery")


def measure() -> Iterator[Row]:
    yield from map(_steps, AGENTS)
    yield _building_eigenoptions()

    # A spawned process would inherit this one's peak.
    context = multiprocessing.get_context("forkserver")
    for agent in AGENTS:
        with ProcessPoolExecutor(1, context) as process:
            states, skills, seconds, peak = process.submit(_large_run, agent).result()
        detail = f"{skills:,} skills, {duration(seconds)}"
        work = f"{agent} memory, {states:,} states"
        yield Row(work, "", peak / MIB, 1024, detail, unit=" MiB", at_most=True)
