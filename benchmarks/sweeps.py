"""Sweeps, and what `askac.run` adds to the learner.

The sweep is ASKAC in four rooms with 10 values of ρ, 5 thresholds, 10 seeds and 200 episodes. It
is timed by the wall clock, with compiled kernels on disk. One core means `jobs=1`. Two cores
are the calling process and one worker, timed with the worker's start and with one that an earlier
sweep left waiting. `askac sweep` is timed from the start of its process.

The page's charts are drawn from 10,000 runs: 2 agents, the same grid and 100 seeds, which are
copies of one seed's results.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from plotly.io.json import to_json_plotly

import askac_core as askac
from askac_core.agents.recipe import Recipe
from askac_core.experiments.sweeps.folder import SweepFolder
from askac_core.web.explore.choices import Choices
from askac_core.web.explore.results import drawn
from benchmarks.harness import Row, duration, seconds_each

GRID = {"rho": np.linspace(0.1, 1, 10).round(1), "entropy_threshold": [0.2, 0.5, 0.8, 1.1, 1.5]}


def measure() -> Iterator[Row]:
    yield _overhead()
    one, _ = _sweep(jobs=1)
    for workers in ("new worker", "waiting worker"):
        two, first = _sweep(jobs=2)
        detail = f"{duration(two)} against {duration(one)}"
        yield Row(
            f"A sweep of 500 runs on two cores, {workers}", "one core", one / two, 1.7, detail
        )
        yield Row(f"Its first result, {workers}", "", first, 2, unit="s", at_most=True)
    one, two = _command(jobs=1), _command(jobs=2)
    detail = f"{duration(two)} against {duration(one)}"
    yield Row("The same by `askac sweep`, start-up included", "one core", one / two, 1.7, detail)
    yield _page()


def _overhead() -> Row:
    recipe = Recipe.make("four-rooms")

    def bare() -> None:
        recipe.learner().advance()

    def whole() -> None:
        askac.run("four-rooms").summary  # noqa: B018

    ours, learner = seconds_each(whole, 10), seconds_each(bare, 10)
    detail = f"{duration(ours)} against {duration(learner)}"
    return Row("Time of `askac.run`", "the bare learner", ours / learner, 1.1, detail, at_most=True)


def _sweep(jobs: int) -> tuple[float, float]:
    """Seconds until its end, and until its first result."""
    times, start = {}, time.perf_counter()
    askac.sweep(
        "four-rooms",
        vary=GRID,
        jobs=jobs,
        progress=lambda done, _: times.setdefault(done, time.perf_counter() - start),
    )
    return time.perf_counter() - start, times[1]


def _command(jobs: int) -> float:
    varied = [f"--vary={name}={','.join(map(str, values))}" for name, values in GRID.items()]
    with TemporaryDirectory() as folder:
        words = ["sweep", "four-rooms", *varied, f"--jobs={jobs}", f"--out={folder}"]
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "askac_core", *words], check=True, capture_output=True
        )
        return time.perf_counter() - start


def _page() -> Row:
    with TemporaryDirectory() as folder:
        write_large_sweep(Path(folder))

        def draw() -> None:
            result = askac.load(folder)
            to_json_plotly(drawn(Choices(result, {}), is_new=True))

        seconds = seconds_each(draw)
    work = "Open 10,000 runs and work out Explore's charts"
    return Row(work, "", seconds * 1000, 100, unit="ms", at_most=True)


def write_large_sweep(path: Path) -> None:
    askac.sweep("two-rooms", ["aska", "askac"], vary=GRID, seeds=1, out=path)
    folder = SweepFolder(path)
    plan = folder.plan()
    records = np.tile(folder.records(plan), 100)
    records["run"] += np.arange(len(records)) // plan.size * plan.size
    folder.prepare(plan.model_copy(update={"seeds": list(range(100))}))
    folder.log.write_bytes(b"".join(plan.layout.sealed(row, [row["run"]]) for row in records))
