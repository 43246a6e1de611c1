"""What the Live page shows is true, legible and whole, on a laptop and in the dark."""

import re

import numpy as np
from playwright.sync_api import expect

from askac_core.figures.palette import THEMES, rgb

# The colour of one of the map's canvases at a point of the world, in cytoscape's units.
PIXEL = """[...document.querySelectorAll(".map > canvas")[{canvas}].getContext("2d").getImageData(
    cy.pan().x + {x} * cy.zoom(), cy.pan().y + {y} * cy.zoom(), 1, 1).data]"""
PLACED = """async (pins) =>
    (await import(new URL("assets/modules/live/overlay.mjs", document.baseURI)))
    .placeLabels(pins, [300, 300])"""


def overlap(one, other):
    return all(
        one[at] < other[at] + other[size] and other[at] < one[at] + one[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


def test_a_run_that_fails_says_so_and_offers_a_better_agent_beside_it(live, page):
    live.open("four-rooms", finished=True, episodes=10, max_steps=45)
    verdict = live.inspector.get_by_role("group", name="Verdict")
    expect(verdict).to_contain_text(re.compile(r"never succeeded in 10 episodes. It saw \d+%"))
    expect(page.locator(".transport")).to_contain_text("Unsolved")
    expect(page.locator(".story.fruitless li").last).to_contain_text("0 of 10 episodes")
    expect(page.locator("#live-curves")).to_contain_text("45, failed")
    live.press("Try ASKAC+ beside it")
    expect(page.locator(".column h2")).to_contain_text(["ASKAC in four-rooms", "ASKAC+ in four"])


def test_nothing_is_cut_off_or_covered_on_a_laptop(live, page):
    live.open("four-rooms", finished=True, episodes=1000, preset="paper", alpha=0.5)
    page.add_style_tag(content=":root { --font: 'DejaVu Sans' }")
    page.get_by_label("Speed").press("Home")
    preview = live.preview("rho", 0.3)
    expect(preview).to_contain_text("communities")
    for selector in ("main", ".toolbar", ".transport", "#clock", "[data-part=legend]"):
        assert page.locator(selector).evaluate("(box) => box.scrollWidth <= box.clientWidth")
    assert not overlap(preview.bounding_box(), page.locator(".tree-panel").bounding_box())

    pins = [{"x": x, "y": y, "radius": 8, "width": 40} for x in (10, 26, 42) for y in (10, 26)]
    boxes = [
        box | {"x": box["x"] - box["width"] / 2, "y": box["y"] - box["height"] / 2}
        for box in page.evaluate(PLACED, pins)
    ]
    assert not any(overlap(one, other) for at, one in enumerate(boxes) for other in boxes[:at])
    assert min(min(box["x"], box["y"]) for box in boxes) >= 0


def test_an_idle_map_asks_for_no_frames_and_draws_again_when_it_is_zoomed(live, page):
    live.open(finished=True, episodes=3)
    live.waits_for("!cy.renderer().renderLoopStarted")
    live.graph("void cy.one('render', () => (window.drawnAgain = true))")
    page.locator(".graph").hover()
    page.mouse.wheel(0, -300)
    live.waits_for("window.drawnAgain && !cy.renderer().renderLoopStarted")
    assert not live.graph("cy.renderer().destroyed || cy.renderer().requestedFrame")


def test_pinballs_edges_target_and_entropy_and_taxis_labels_show_in_the_dark(live, page):
    session = live.open("pinball-easy", finished=True, episodes=15)
    expect(live.legend).to_contain_text(re.compile("compression .* error .* z "))
    for kind in ("transition", "distance", "weight"):
        page.get_by_label("Edges").select_option(kind)
        live.waits_for(f"cy.edges().length == {(session.snapshot.edges[kind] > 0).sum()}")
    live.press("Switch light and dark")
    live.press("Entropy")
    expect(live.legend).to_contain_text("threshold")

    def colour(canvas, x, y):
        units = 20 * session.recipe.params.fineness
        return live.graph(PIXEL.format(canvas=canvas, x=x * units, y=y * units))[:3]

    target, floor = rgb([THEMES["dark"]["target"], THEMES["dark"]["floor"]]).astype(int)
    assert colour(2, *session.recipe.world.target[:2]) == target.tolist()
    nodes = session.snapshot.nodes
    lowest = nodes[np.nanargmin(nodes["entropy"])]
    assert np.abs(colour(0, lowest["x"], lowest["y"]) - floor).max() > 40
    page.locator(".node rect").first.click()
    expect(live.inspector).to_contain_text("Its first action at each of those states")

    live.note_painted_texts()
    live.choose("World", "taxi")
    page.wait_for_function("'in taxi' in texts")
    assert rgb([page.evaluate("texts['in taxi']")]).min() - floor.max() > 100
