"""Continuous agents: what a whole run costs, and how much room its session takes.

Each run is 300 episodes of `askac` with its defaults, from building the agent to the last episode,
as the mean of seeds 0 to 4. Its time is given in steps of the plain CPython Q-learning loop. The
session is that of seed 0, with the checkpoints that it has kept, as the bytes that are stored.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from askac_core import load_world
from askac_core.agents.recipe import Recipe
from askac_core.session.session import Session
from askac_core.session.store import Store
from askac_core.worlds.base import World
from benchmarks import plain_loop
from benchmarks.harness import Row, duration, seconds_each

HARD_TABLE = Path(__file__).parents[2] / "shared" / "pinball" / "pinball_hard_single.cfg"
EPISODES, SEEDS = 300, 5


def measure() -> Iterator[Row]:
    plain_step = plain_loop.seconds_a_step()
    for name, source in (("pinball-maze", "pinball-maze"), ("hard_single", HARD_TABLE)):
        work, against = f"{EPISODES} episodes of `askac` on {name}", "the plain loop"
        if isinstance(source, Path) and not source.exists():
            yield Row(work, against, None, 2, "rlpy's tables are not in ../shared/pinball")
            continue
        world = load_world(source)
        seconds = _seconds_a_run(world)
        millions = seconds / plain_step / 1e6
        yield Row(work, against, millions, 2, duration(seconds), unit="M steps", at_most=True)
        megabytes = _session_bytes(world) / 1e6
        yield Row(f"Their session on {name}", "", megabytes, 100, unit="MB", at_most=True)


def _seconds_a_run(world: World) -> float:
    def run(seeds: int) -> int:
        for seed in range(seeds):
            Recipe.make(world, episodes=EPISODES, seed=seed).learner().advance()
        return seeds

    run(1)
    return seconds_each(lambda: run(SEEDS), repeats=1, warm_up=False)


def _session_bytes(world: World) -> int:
    session = Session(world, episodes=EPISODES)
    session.run()
    with TemporaryDirectory() as folder:
        store = Store(Path(folder))
        store.create(session.player)
        return store.summaries()[0].size
