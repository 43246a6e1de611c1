"""Real steps a second of the tabular agents, on six rooms.

Ours is whole calls of `askac.run` with default parameters, on three seeds: set-up, communities,
subpolicies, planning and the result all count as time, and only steps in the world count as steps.

A peer's time to an optimal policy is its time for a step, times the steps that Q-learning needs at
its quickest, with α = 1 and ε = 0.
"""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

import askac_core as askac
from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from benchmarks import plain_loop
from benchmarks.harness import Row, duration, now, seconds_each, speedup
from benchmarks.tabular_peers import door_options, simple_rl_seconds, simpleoptions_seconds

AGAINST_PLAIN_LOOP = {"q-learning": 10, "askac": 1.5}
PAPER_EPISODES, DEFAULT_EPISODES = 3200, 200


def seconds_a_step(agent: str, episodes: int) -> float:
    def steps() -> int:
        runs = (askac.run("six-rooms", agent, episodes=episodes, seed=seed) for seed in range(3))
        return sum(run.episodes["steps"].sum() for run in runs)

    return seconds_each(steps)


def seconds_a_step_with_skills() -> float:
    """Only the episodes after the 200th, by when ASKAC has its skills, as the peer does at once."""
    seconds, steps = 0.0, 0
    for seed in range(3):
        learner = Recipe.make("six-rooms", episodes=PAPER_EPISODES, seed=seed).learner()
        learner.advance(Until(episodes=DEFAULT_EPISODES))
        first, start = learner.moment.step, now()
        learner.advance()
        seconds, steps = seconds + now() - start, steps + learner.moment.step - first
    return seconds / steps


def until_optimal(agent: str, seed: int, **choices: float) -> np.ndarray:
    """The steps of each episode, up to the one from which all take the shortest path."""
    run = askac.run("six-rooms", agent, episodes=PAPER_EPISODES, seed=seed, **choices)
    steps = run.episodes["steps"]
    return steps[: np.flatnonzero(steps > run.world.optimal_steps)[-1] + 2]


def seconds_to_optimal(agent: str) -> float:
    lengths = [len(until_optimal(agent, seed)) for seed in range(3)]

    def runs() -> int:
        for seed, episodes in enumerate(lengths):
            askac.run("six-rooms", agent, episodes=episodes, seed=seed)
        return len(lengths)

    return seconds_each(runs)


def criterion_rows() -> Iterator[Row]:
    def nothing(situation: object) -> None:
        return None

    def seconds(criterion: object, episodes: int) -> float:
        run = partial(askac.run, "six-rooms", episodes=episodes, criterion=criterion)
        return seconds_each(lambda: run() and None)

    for episodes in (DEFAULT_EPISODES, PAPER_EPISODES):
        ours, built_in = seconds(nothing, episodes), seconds("entropy", episodes)
        work = f"A criterion in Python that does nothing, {episodes:,} episodes"
        detail = f"{duration(ours)} against {duration(built_in)}"
        yield Row(work, "the built-in run", ours / built_in, 5, detail, at_most=True)


def measure() -> Iterator[Row]:
    loop, ours = ("plain CPython loop", plain_loop.seconds_a_step), {}
    for agent, target in AGAINST_PLAIN_LOOP.items():
        for episodes, wanted in ((PAPER_EPISODES, target), (DEFAULT_EPISODES, None)):
            ours[agent, episodes] = seconds = seconds_a_step(agent, episodes)
            yield speedup(f"{agent} step, {episodes:,} episodes", loop[0], seconds, loop[1], wanted)

    world = plain_loop.six_rooms()
    with_options = cache(partial(simpleoptions_seconds, options=door_options(world)))
    for agent, peer, theirs in (
        ("q-learning", "simple_rl", simple_rl_seconds),
        ("q-learning", "simpleoptions", simpleoptions_seconds),
        ("askac", "simpleoptions with options", with_options),
    ):
        work = f"{agent} step, {PAPER_EPISODES:,} episodes"
        yield speedup(work, peer, ours[agent, PAPER_EPISODES], partial(theirs, world), 200)
    work, peer = "askac step, episodes 201 to 3,200", "simpleoptions with options"
    yield speedup(work, peer, seconds_a_step_with_skills(), partial(with_options, world), 200)

    flat = np.mean([until_optimal("q-learning", n, alpha=1, epsilon=0).sum() for n in range(3)])
    planned = seconds_to_optimal("askac-plus")
    for peer, a_step in (
        loop,
        ("simple_rl", partial(simple_rl_seconds, world)),
        ("simpleoptions", partial(simpleoptions_seconds, world)),
    ):
        theirs = partial(lambda step: flat * step(), a_step)
        yield speedup("askac-plus, time to an optimal policy", peer, planned, theirs, 2)
    yield from criterion_rows()
