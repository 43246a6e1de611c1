"""A served workbench, and Chromium pages that fail their test on any error or outside request."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE_MS = 90_000  # a first start compiles kernels
QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]

expect.set_options(timeout=PATIENCE_MS)


@dataclass
class Server:
    url: str  # with no slash at its end
    printed_url: str
    folder: Path
    process: subprocess.Popen


@contextmanager
def served(folder, *flags, command=("serve",)):
    arguments = [*command, "--no-browser", "--sessions", folder, *flags]
    if "--port" not in flags:
        arguments += ["--port", 0]
    process = subprocess.Popen(
        [sys.executable, "-m", "askac_core", *map(str, arguments)],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        found = next(
            filter(None, (re.search(r"http://\S+", line) for line in process.stdout)), None
        )
        assert found, "The server ended before it gave its address."
        yield Server(f"http://{urlsplit(found[0]).netloc}", found[0], Path(folder), process)
    finally:
        process.terminate()
        process.wait()
        process.stdout.close()


@pytest.fixture(scope="session")
def serve():
    """For a server of a test's own: `with serve(folder, "--token") as server`."""
    return served


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server that all tests share, on a scratch folder."""
    with served(tmp_path_factory.mktemp("sessions")) as running:
        yield running


@pytest.fixture(scope="session")
def chromium():
    """The program that ASKAC_CHROMIUM names, else one on the PATH, else Playwright's own."""
    on_path = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    program = os.environ.get("ASKAC_CHROMIUM") or next(filter(None, on_path), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def problems():
    """What went wrong in the browser. A test that expects some clears this after checking it."""
    found = []
    yield found
    assert not found


@pytest.fixture
def context(chromium, server, problems):
    def note_request(request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob") and address.hostname != "127.0.0.1":
            problems.append(f"A request left the machine: {request.url}")

    def note_message(message):
        if message.type == "error":
            problems.append(f"{message.text} ({message.location.get('url')})")

    context = chromium.new_context(base_url=server.url, viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_MS)
    context.on("request", note_request)
    context.on("console", note_message)
    context.on("weberror", lambda failure: problems.append(failure.error.stack))
    yield context
    context.close()


@pytest.fixture
def page(context):
    """`page.goto("/")` opens the shared server. `context.new_page()` is a second tab."""
    return context.new_page()
