"""The field's methods and the controls: their steps, their discovery and their memory.

Steps are those of whole runs on six rooms, discovery included. simpleoptions gets the options that
our run ended with, ready-made. Memory is the peak of a new process that is told a graph of over
100,000 states, builds its skills there and learns for three episodes.
"""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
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


def measure() -> Iterator[Row]:
    world = plain_loop.six_rooms()
    for agent in AGENTS:
        options = askac.run(world, agent).skills
        theirs = partial(simpleoptions_seconds, world, options, PEER_STEPS)
        work, ours = (
            f"{agent} step, {PAPER_EPISODES:,} episodes",
            seconds_a_step(agent, PAPER_EPISODES),
        )
        yield speedup(work, f"simpleoptions with its {len(options)} options", ours, theirs, 200)
    yield _building_eigenoptions()

    # A spawned process would inherit this one's peak.
    context = multiprocessing.get_context("forkserver")
    for agent in AGENTS:
        with ProcessPoolExecutor(1, context) as process:
            states, skills, seconds, peak = process.submit(_large_run, agent).result()
        detail = f"{skills:,} skills, {duration(seconds)}"
        work = f"{agent} memory, {states:,} states"
        yield Row(work, "", peak / MIB, 1024, detail, unit=" MiB", at_most=True)
