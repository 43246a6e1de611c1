"""Driving the workbench in Chromium, for tests, benchmarks and the manual's screenshots."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from askac_core.session.session import Session
from askac_core.session.store import Store

SCREEN = {"width": 1366, "height": 768}
ROOT = Path(__file__).parents[2]
CY = "document.querySelector('.graph')._cyreg.cy"
PATIENCE_MS = int(os.environ.get("ASKAC_PATIENCE_MS", 90_000))  # a first start compiles kernels
QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
_NOTE_TEXTS = """() => {
    window.texts = {};
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        texts[text] = this.fillStyle;
        fillText.call(this, text, ...place);
    };
}"""

expect.set_options(timeout=PATIENCE_MS)


@dataclass
class Server:
    url: str  # with no slash at its end
    printed_url: str
    folder: Path
    process: subprocess.Popen


@contextmanager
def served(folder, *flags, command=("serve",), cwd=ROOT, token=False):
    arguments = [*command, "--no-browser", "--sessions", folder, *flags]
    if not token and "--token" not in flags:
        arguments.append("--no-token")
    if "--port" not in flags:
        arguments += ["--port", 0]
    process = subprocess.Popen(
        [sys.executable, "-m", "askac_core", *map(str, arguments)],
        cwd=cwd,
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


@contextmanager
def launched(*flags):
    """The program that ASKAC_CHROMIUM names, else one on the PATH, else Playwright's own."""
    on_path = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    program = os.environ.get("ASKAC_CHROMIUM") or next(filter(None, on_path), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[*QUIET_FLAGS, *flags])
        yield browser
        browser.close()


class Live:
    """The Live page, in a user's terms."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.clock = page.locator("#clock")
        self.inspector = page.get_by_role("region", name="Inspector")
        self.legend = page.locator("[data-part=legend]")

    def open(self, world="two-rooms", finished=False, **choices):
        """A new session, at its start or at its end. Returns it as it was stored."""
        session = Session(world, **choices)
        if finished:
            session.run()
        return self.show(session, "finished" if finished else "paused")

    def show(self, session, status="paused"):
        stored = Store(self.server.folder / "store").create(session.player)
        self.page.goto(f"{self.server.url}/?session={stored}")
        self.reaches(status)
        return session

    def choose(self, menu, value):
        self.page.get_by_role("combobox", name=menu, exact=True).select_option(value)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def reaches(self, status):
        expect(self.page.get_by_role("status").filter(has_text=status.capitalize())).to_be_visible()

    def step(self, by="action", back=False):
        before = self.clock.inner_text()
        self.choose("Step by", by)
        self.press("Step back" if back else "Step forward")
        expect(self.clock).not_to_have_text(before)

    def graph(self, expression):
        """Evaluate JavaScript in which `cy` is the graph as it is drawn."""
        return self.page.evaluate(f"() => {{ const cy = {CY}; return {expression} }}")

    def waits_for(self, condition, arg=None):
        """Wait until JavaScript is true, in which `cy` is the graph and `arg` is the argument."""
        self.page.wait_for_function(f"(arg) => {{ const cy = {CY}; return {condition} }}", arg=arg)

    def note_painted_texts(self):
        """From now on, the page's `texts` has the colour of each text that is put on a canvas."""
        self.page.evaluate(_NOTE_TEXTS)

    def click_cell(self, row, column):
        zoom, pan = self.graph("[cy.zoom(), cy.pan()]")
        position = {"x": pan["x"] + column * 20 * zoom, "y": pan["y"] + row * 20 * zoom}
        self.page.locator(".graph").click(position=position)

    def preview(self, name, value):
        self.page.get_by_label(f"Exact {name}").fill(str(value))
        self.page.keyboard.press("Enter")
        return self.page.get_by_role("group", name="Preview")
