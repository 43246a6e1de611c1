"""From the start of the process, by the wall clock.

The first step is timed until the page's clock has moved, with Chromium already open and Play
pressed as soon as it can be. A first start has an empty kernel cache (on Linux, which is where
XDG_CACHE_HOME moves it).
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.harness import Row

# With a driver attached, V8 would parse plotly.js three more times to find places in its source.
_PARSE_ONCE = "--js-flags=--no-enable-lazy-source-positions"


def command_seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "askac_core", *arguments], check=True, capture_output=True
    )
    return time.perf_counter() - start


def measure() -> Iterator[Row]:
    from tests.browser.driving import SCREEN, Live, launched, served

    yield Row("`askac --help`", "", min(command_seconds("--help") for _ in range(3)), unit=" s")
    with TemporaryDirectory() as folder, patch.dict(os.environ, XDG_CACHE_HOME=folder):
        for name, target in (("first", 20), ("later", 3)):
            with launched(_PARSE_ONCE) as browser:
                page, start = browser.new_page(viewport=SCREEN), time.perf_counter()
                page.set_default_timeout(300_000)
                with served(Path(folder) / name) as server:
                    page.goto(server.url)
                    live = Live(page, server)
                    live.press("Play")
                    page.wait_for_function(
                        r"/step [1-9]/.test(document.querySelector('#clock').textContent)"
                    )
                    seconds = time.perf_counter() - start
                    live.reaches("finished")
            yield Row(f"First step on the page, {name} start", "", seconds, target, "", " s", True)
        seconds = command_seconds("run", "six-rooms", "--out", f"{folder}/run")
        yield Row("`askac run six-rooms`, later start", "", seconds, unit=" s")
