"""What a session costs beside a plain run, through a real store and worker.

Seeking: random steps of a finished session, each from wherever the last one led, with the time
from the command to the published state. Watching: a flat-out session whose every published state
is read, beside `Learner.advance` on the same recipe; for a run of under a second, the time that it
adds. Sizes are of the store's folder, checkpoints included. Memory is the worker's, after a seek.
These rows always use wall time, since the work is in another process.
"""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.service.commands import Command, Play, Seek, SetSpeed, Step
from askac_core.service.pace import SPEEDS
from askac_core.service.workbench import Workbench
from askac_core.session.session import Session
from askac_core.web.replay.page import replay_html
from askac_core.worlds.generate import rooms
from benchmarks.harness import Row, duration
from tests.browser.driving import launched

_PAINTED = "document.querySelector('[data-part=legend] b') && performance.now()"
_RESTING_SECONDS = 1.5  # the last session stores a checkpoint, and a spare worker may start


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _plain_run(recipe: Recipe) -> float:
    time.sleep(_RESTING_SECONDS)
    recipe.learner().advance(Until(step=5_000))
    return _seconds(recipe.learner().advance)


def _watched_run(workbench: Workbench, recipe: Recipe) -> tuple[str, float]:
    session = workbench.create(recipe)
    workbench.send(session, SetSpeed(len(SPEEDS) - 1))
    workbench.settled(session)

    def watch() -> None:
        workbench.send(session, Play())
        view = workbench.view(session)
        while view.busy:
            view = workbench.wait(session, view.version, 1)

    return session, _seconds(watch)


def _command(workbench: Workbench, session: str, command: Command) -> float:
    return _seconds(lambda: (workbench.send(session, command), workbench.settled(session)))


def _seeks(workbench: Workbench, session: str, count: int) -> list[float]:
    steps = random.Random(0).sample(range(workbench.view(session).end), count)
    return [_command(workbench, session, Seek(step)) for step in steps]


def _size(workbench: Workbench, session: str, work: str, target: float | None) -> Row:
    size = next(summary.size for summary in workbench.sessions() if summary.id == session)
    return Row(f"{work}: size", "on disk", size / 1e6, target, unit="MB", at_most=True)


def _milliseconds(work: str, seconds: float, target: float | None, detail: str = "") -> Row:
    return Row(work, "command to state", seconds * 1e3, target, detail, "ms", at_most=True)


def _overhead(workbench: Workbench, recipe: Recipe, work: str, repeats: int = 3) -> tuple[str, Row]:
    runs = [(_plain_run(recipe), *_watched_run(workbench, recipe)) for _ in range(repeats)]
    plain, watched = min(run[0] for run in runs), min(run[2] for run in runs)
    detail = f"{duration(watched)} against {duration(plain)}"
    if plain < 1:  # a share of so little says nothing of what a user waits for
        extra = (watched - plain) * 1e3
        return runs[-1][1], Row(f"{work}: watching", "a plain run", extra, 100, detail, "ms", True)
    share = 100 * (watched / plain - 1)
    return runs[-1][1], Row(f"{work}: watching", "a plain run", share, 20, detail, "%", True)


def _recording_cost(recipe: Recipe, work: str) -> Row:
    """A session in this process, with its snapshots and checkpoints, beside a bare learner."""
    runs = [(_plain_run(recipe), _seconds(Session(recipe).run)) for _ in range(3)]
    plain, recorded = map(min, zip(*runs, strict=True))
    detail = f"{duration(recorded)} against {duration(plain)}"
    return Row(
        f"{work}: recording", "a plain run", 100 * (recorded / plain - 1), 10, detail, "%", True
    )


def _shared_page(recipe: Recipe, work: str, folder: Path) -> Iterator[Row]:
    session, file = Session(recipe), folder / "run.html"
    session.run()
    made = _seconds(lambda: file.write_text(replay_html([session]), "utf-8"))
    size = file.stat().st_size / 1e6
    yield Row(f"{work}: its page", "size", size, 3, f"made in {duration(made)}", "MB", True)
    with launched() as browser:
        waits = []
        for _ in range(3):
            page = browser.new_page()
            page.goto(file.as_uri())
            waits.append(page.wait_for_function(_PAINTED).json_value())
            page.close()
    yield Row(f"{work}: its page", "opening to first frame", median(waits), 1000, "", "ms", True)


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as folder, closing(Workbench(Path(folder))) as workbench:
        for work, recipe in {
            "Six rooms, 200 episodes": Recipe.make("six-rooms"),
            "pinball-easy, 100 episodes": Recipe.make("pinball-easy", episodes=100),
        }.items():
            yield from _shared_page(recipe, work, Path(folder))

        work, recipe = "Six rooms, 3,200 episodes", Recipe.make("six-rooms", episodes=3_200)
        session, overhead = _overhead(workbench, recipe, work)
        yield overhead
        seeks = _seeks(workbench, session, 100)
        detail = f"median {duration(median(seeks))}"
        yield _milliseconds(f"{work}: slowest of 100 seeks", max(seeks), 50, detail)
        steps = [_command(workbench, session, Step()) for _ in range(100)]
        yield _milliseconds(f"{work}: a step", median(steps), None)
        yield _size(workbench, session, work, 20)

        work, recipe = "Six rooms, 90,000 episodes", Recipe.make("six-rooms", episodes=90_000)
        session, overhead = _overhead(workbench, recipe, work)
        yield overhead
        yield _milliseconds(f"{work}: a seek", median(_seeks(workbench, session, 30)), None)
        yield _size(workbench, session, work, None)

        recipe = Recipe.make("six-rooms", episodes=1_000_000)
        yield _recording_cost(recipe, "Six rooms, 1,000,000 episodes")
        yield _overhead(workbench, recipe, "Six rooms, 1,000,000 episodes")[1]

        work, recipe = "pinball-maze, 300 episodes", Recipe.make("pinball-maze", episodes=300)
        yield _recording_cost(recipe, work)
        session, overhead = _overhead(workbench, recipe, work)
        yield overhead
        yield _milliseconds(f"{work}: a seek", median(_seeks(workbench, session, 20)), None)
        yield _size(workbench, session, work, 100)

    # With a worker of its own, whose memory holds no other session.
    with TemporaryDirectory() as folder, closing(Workbench(Path(folder))) as workbench:
        work = "101,000 states, askac-plus, 100 episodes"
        recipe = Recipe.make(rooms(35, 35), agent="askac-plus", episodes=100)
        session, overhead = _overhead(workbench, recipe, work, repeats=1)
        yield overhead
        yield _milliseconds(f"{work}: a seek", median(_seeks(workbench, session, 7)), 150)
        memory = max(psutil.Process(pid).memory_info().rss for pid in workbench.worker_pids)
        yield Row(f"{work}: memory", "", memory / 2**20, 600, "", " MiB", True)
        for name, count in (("a step", 1), ("a step back", -1)):
            steps = [_command(workbench, session, Step(count=count)) for _ in range(9)]
            yield _milliseconds(f"{work}: {name}", median(steps), None)
        yield _size(workbench, session, work, None)
