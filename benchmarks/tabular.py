"""Real steps a second of the tabular agents, on six rooms.

Ours is whole calls of `askac.run` with default parameters, on three seeds: set-up, communities,
subpolicies, planning and the result all count as time, and only steps in the world count as steps.
"""

from collections.abc import Iterator
from functools import cache, partial

import askac_core as askac
from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from benchmarks import plain_loop
from benchmarks.harness import Row, now, seconds_each, speedup
from benchmarks.tabular_peers import door_options, simple_rl_seconds, simpleoptions_seconds

AGAINST_PLAIN_LOOP = {"q-learning": 10, "askac": 1.5, "askac-plus": 2}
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
