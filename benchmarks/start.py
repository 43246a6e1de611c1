"""From the start of the process, by the wall clock.

The first step is timed until the page's clock has moved, with Chromium already open and Play
pressed as soon as it can be. A first start has an empty kernel cache. That workbench is then left
idle until it has compiled every agent, or for two minutes, and each agent's first step is timed
from the making of its session.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from askac_core.agents.catalog import KINDS
from askac_core.agents.recipe import Recipe
from askac_core.service.commands import Step
from askac_core.service.workbench import Workbench
from benchmarks.harness import Row

_IDLE_SECONDS = 120
_WORLDS = {"discrete": "four-rooms", "continuous": "pinball-easy"}


def command_seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "askac_core", *arguments], check=True, capture_output=True
    )
    return time.perf_counter() - start


def _start(name: str, target: float, folder: Path) -> Iterator[Row]:
    from tests.browser.driving import SCREEN, Live, launched, served

    with launched() as browser:
        page, start = browser.new_page(viewport=SCREEN), time.perf_counter()
        page.set_default_timeout(300_000)
        with served(folder / name) as server:
            page.goto(server.url)
            Live(page, server).press("Play")
            page.wait_for_function(
                r"/step [1-9]/.test(document.querySelector('#clock').textContent)"
            )
            idle = time.perf_counter()
            yield Row(
                f"First step on the page, {name} start", "", idle - start, target, "", " s", True
            )
            page.close()
            if name == "first":
                while (waited := time.perf_counter() - idle) < _IDLE_SECONDS:
                    if any(folder.glob("askac/kernels/*/*.compiled")):
                        break
                    time.sleep(1)
                late = "not all were compiled by then" * (waited >= _IDLE_SECONDS)
                work = "Compiling every other agent, while idle"
                yield Row(work, "", waited, _IDLE_SECONDS, late, " s", True)


def _other_agents(folder: Path) -> Row:
    with closing(Workbench(folder)) as workbench:
        workbench.settled(workbench.latest())
        waits = {}
        for kind in KINDS:
            start, world = time.perf_counter(), _WORLDS[kind.space]
            session = workbench.create(Recipe.make(world, agent=kind.name))
            workbench.send(session, Step())
            workbench.settled(session)
            waits[f"{kind.name} in {world}"] = time.perf_counter() - start
    slowest = max(waits, key=waits.__getitem__)
    work = f"First step of each of {len(waits)} agents after that"
    return Row(work, "the slowest", waits[slowest], 1, slowest, " s", True)


def measure() -> Iterator[Row]:
    yield Row("`askac --help`", "", min(command_seconds("--help") for _ in range(3)), unit=" s")
    with TemporaryDirectory() as name, patch.dict(os.environ, NUMBA_CACHE_DIR=name):
        folder = Path(name)
        yield from _start("first", 8, folder)
        yield _other_agents(folder / "others")
        yield from _start("later", 3, folder)
        seconds = command_seconds("run", "six-rooms", "--out", f"{folder}/run")
        yield Row("`askac run six-rooms`, later start", "", seconds, unit=" s")
