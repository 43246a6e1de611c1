"""The Live page in headless Chromium, at 1366×768. Times are taken inside the page, by the wall.

A click is timed until the frame after its result was drawn, as the median of several. Both pages
show the graph that ASKAC+ has found when it has seen so many states of a generated map of rooms.
The peer is a plain Dash page whose callback returns all cytoscape elements with the agent moved.
Frames a second are changes of the clock while ASKAC plays six rooms at the default speed.
"""

import logging
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from askac_core.agents.learner import Until
from askac_core.record.snapshot import Snapshot
from askac_core.session.session import Session
from askac_core.worlds.generate import rooms
from benchmarks.harness import Row, duration

_TARGETS = {2_500: 5, 10_000: 20}
_PLAY_SECONDS = 8

# Resolves to seconds. `act` does something, and `done` resolves when its result has been drawn.
_TIMED = """async (index) => {{
    await new Promise((resolve) => setTimeout(resolve, 300));
    const start = performance.now();
    const done = new Promise((resolve) => {{ {done} }});
    {act}
    await done;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return (performance.now() - start) / 1000;
}}"""
_CHANGED = """new MutationObserver(resolve).observe(
    document.querySelector("{}"), {{ childList: true, subtree: true }});"""
_STEP = _TIMED.format(
    act="""document.querySelector("[aria-label='Step forward']").click();""",
    done=_CHANGED.format("#clock"),
)
_PREVIEW = _TIMED.format(
    act="""const slider = document.querySelector("[type=range][data-view=rho]");
        slider.value = index + 2;
        slider.dispatchEvent(new Event("input", { bubbles: true }));""",
    done=_CHANGED.format("[data-part=preview]"),
)
_SKILLS = _TIMED.format(
    act="""const next = document.querySelector("[data-view=skills_page]:last-child");
        (next ?? document.querySelector("[data-view=layer][value=skills]")).click();""",
    done=_CHANGED.format("[data-part=skills]"),
)
_PEER_STEP = _TIMED.format(
    act="""document.querySelector("#step").click();""",
    done="""const cy = document.querySelector("#graph")._cyreg.cy, before = cy.$(".agent").id();
        cy.on("render", () => cy.$(".agent").id() !== before && resolve());""",
)
_FRAMES = """(seconds) => new Promise((resolve) => {
    let frames = 0, last = "";
    const clock = document.querySelector("#clock"), start = performance.now();
    requestAnimationFrame(function count(now) {
        frames += clock.textContent !== last;
        last = clock.textContent;
        if (now - start < 1000 * seconds) requestAnimationFrame(count);
        else resolve((1000 * frames) / (now - start));
    });
})"""


def measure() -> Iterator[Row]:
    from tests.browser.driving import CY, SCREEN, Live, launched, served

    with TemporaryDirectory() as folder, served(Path(folder)) as server, launched() as browser:
        page = browser.new_page(viewport=SCREEN)
        page.set_default_timeout(300_000)
        live = Live(page, server)

        def median(script: str, times: int = 9) -> float:
            return statistics.median([page.evaluate(script, at) for at in range(times + 1)][1:])

        live.open("six-rooms")
        live.step()
        page.get_by_text("Why not here?").wait_for()  # the page and the learner have loaded
        page.locator("#live-curves").get_by_text("optimum").wait_for()
        live.press("Play")
        frames = page.evaluate(_FRAMES, _PLAY_SECONDS)
        yield Row("Frames a second, six rooms", "", frames, 30, unit="")
        live.press("Pause")
        live.reaches("paused")
        for work, script in (("Step", _STEP), ("The ρ preview", _PREVIEW)):
            milliseconds = 1000 * median(script)
            yield Row(f"{work} to painted, six rooms", "", milliseconds, 100, "", " ms", True)
        live.open("six-rooms", finished=True)
        milliseconds = 1000 * median(_SKILLS)
        yield Row("A page of small maps to painted", "", milliseconds, 100, "", " ms", True)

        for states, target in _TARGETS.items():
            session = live.show(_explored(states))
            ours = median(_STEP)
            with _peer(session.snapshot) as url:
                page.goto(url)
                page.wait_for_function(f"document.querySelector('.graph') && {CY}.nodes().length")
                theirs = median(_PEER_STEP, times=3)
            yield Row(
                f"Click on Step to painted, {states:,} states",
                "Dash resending the elements",
                theirs / ours,
                target,
                f"{duration(ours)} against {duration(theirs)}",
            )


def _explored(states: int) -> Session:
    side = round((states / 50) ** 0.5)
    session = Session(rooms(side, side), agent="askac-plus")
    while len(session.snapshot.nodes) < states:
        session.advance(Until(step=session.moment.step + states // 20))
    return session


@contextmanager
def _peer(snapshot: Snapshot) -> Iterator[str]:
    from dash import Dash, Input, Output, html
    from dash_cytoscape import Cytoscape
    from werkzeug.serving import make_server

    nodes = [
        {"data": {"id": str(state)}, "position": {"x": 20 * x, "y": 20 * y}, "classes": ""}
        for state, x, y in snapshot.nodes[["state", "x", "y"]].tolist()
    ]
    edges = [
        {"data": {"id": f"{u}-{v}", "source": str(u), "target": str(v)}}
        for u, v in snapshot.edges[["u", "v"]].tolist()
    ]
    styles = [
        {"selector": "node", "style": {"width": 10, "height": 10}},
        {"selector": "edge", "style": {"curve-style": "haystack"}},
        {"selector": ".agent", "style": {"background-color": "red"}},
    ]
    graph = Cytoscape(
        id="graph", className="graph", layout={"name": "preset"}, stylesheet=styles, elements=[]
    )
    app = Dash(__name__, add_log_handler=False)
    app.layout = html.Div([html.Button("Step", id="step", n_clicks=0), graph])

    @app.callback(Output("graph", "elements"), Input("step", "n_clicks"))
    def step(clicks: int) -> list[Any]:
        return [*nodes[:clicks], nodes[clicks] | {"classes": "agent"}, *nodes[clicks + 1 :], *edges]

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, app.server, threaded=True)
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
