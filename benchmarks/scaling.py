"""How time and memory grow from 1,000 to 100,000 states.

Each run is 100 episodes of `askac.run` with defaults on generated rooms, in a new process that
has loaded its kernels. Memory is that process's peak resident size, Python and numba included.
"""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import askac_core as askac
from askac_core.worlds.generate import rooms
from benchmarks import plain_loop
from benchmarks.harness import Row, clock, duration, speedup

ROOMS_A_SIDE, ROOM_SIZE, EPISODES = (3, 10, 32), 10, 100
MIB = 2**20


class Outcome(NamedTuple):
    states: int
    seconds_a_step: float
    steps: int
    route: float  # the last episode's steps, over the fewest possible
    idle_bytes: int
    peak_bytes: int


def peak_bytes() -> int:
    import resource  # not on Windows

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (sys.platform == "darwin" or 1024)


def _run(agent: str, side: int, now: Callable[[], float]) -> Outcome:
    askac.run(rooms(2, 2, ROOM_SIZE), agent, episodes=EPISODES)
    idle, world = peak_bytes(), rooms(side, side, ROOM_SIZE)
    began = now()
    steps = askac.run(world, agent, episodes=EPISODES).episodes["steps"]
    seconds = (now() - began) / steps.sum()
    route = steps[-1] / world.optimal_steps
    return Outcome(world.states, seconds, steps.sum(), route, idle, peak_bytes())


def measure() -> Iterator[Row]:
    # A spawned process would inherit this one's peak.
    context = multiprocessing.get_context("forkserver")
    for agent in ("q-learning", "askac", "askac-plus"):
        for side in ROOMS_A_SIDE:
            with ProcessPoolExecutor(1, context) as process:
                run = process.submit(_run, agent, side, clock()).result()
            size = f"{run.states:,} states"
            promised = agent == "askac-plus" and side == ROOMS_A_SIDE[-1]
            yield speedup(
                f"{agent} step, {size}",
                "plain CPython loop on six rooms",
                run.seconds_a_step,
                plain_loop.seconds_a_step,
            )
            added = run.peak_bytes - run.idle_bytes
            yield Row(
                f"{agent} memory, {size}",
                "",
                run.peak_bytes / MIB,
                1024 if promised else None,
                f"{added / MIB:.1f} MiB more than idle, {added / run.states:,.0f} bytes a state",
                unit=" MiB",
                at_most=True,
            )
            if agent == "askac-plus":
                detail = f"{run.steps:,} steps in {duration(run.steps * run.seconds_a_step)}"
                work = f"{agent} episode {EPISODES}, {size}"
                yield Row(work, "the shortest path", run.route, 1.02, detail, at_most=True)
