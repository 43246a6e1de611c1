import math
import re
from collections import defaultdict

import numpy as np
import pytest
from playwright.sync_api import expect

from askac_core.record.events import Coupled
from askac_core.session.breakpoints import Breakpoint

TABLES = """(panel) => Object.fromEntries([...panel.querySelectorAll("table[aria-label]")].map(
    ({ ariaLabel, rows }) => [ariaLabel, [...rows].map((r) => [...r.cells].map((c) => c.innerText))]
))"""


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def fact(live, name):
    return number(live.inspector.locator(f"dt:text-is('{name}') + dd").inner_text())


def tables(live):
    return {
        name: [dict(zip(head, row, strict=True)) for row in rows]
        for name, (head, *rows) in live.inspector.evaluate(TABLES).items()
    }


def boltzmann(values, temperature):
    weights = {key: math.exp((q - max(values.values())) / temperature) for key, q in values.items()}
    return {key: weight / sum(weights.values()) for key, weight in weights.items()}


def couplings(session):
    return [event for event in session.events if isinstance(event, Coupled)]


def clock_at(session, step):
    session.seek(step=step)
    return f"Episode {session.moment.episode} · step {session.moment.episode_step}"


def test_entropy_and_pair_follow_from_what_the_panel_shows_for_every_coupling(live, page):
    events = couplings(live.open("four-rooms", finished=True, entropy_threshold=1.5, episodes=30))
    assert len(events) >= 5
    live.step("coupling", back=True)
    page.get_by_role("button", name="Show all").first.click()
    expect(page.get_by_role("button", name="Show all")).to_have_count(0)
    for event in reversed(events):
        expect(live.inspector.locator(".equation")).to_contain_text(f"= o{event.complex}")
        shown, temperature = tables(live), fact(live, "Temperature")
        firsts = boltzmann(
            {row["Option"]: number(row["Q"]) for row in shown["Skills"]}, temperature
        )
        following = defaultdict(dict)
        for row in shown["Pairs"]:
            following[row["First"]][row["Second"]] = number(row["Q"])
        joint = {
            (first, second): firsts[first] * p
            for first, values in following.items()
            for second, p in boltzmann(values, temperature).items()
        }
        entropy = -sum(p * math.log(p / firsts[first]) for (first, _), p in joint.items())

        assert entropy == pytest.approx(fact(live, "Entropy"), abs=0.005)
        assert fact(live, "Entropy") <= fact(live, "Threshold") == 1.5
        pair = tuple(re.findall(r"o\d+", live.inspector.locator(".equation").inner_text())[:2])
        assert pair == (f"o{event.first}", f"o{event.second}")
        assert joint[pair] == pytest.approx(max(joint.values()), rel=0.005)
        winner = number(live.inspector.locator(".winner").inner_text())
        assert winner == pytest.approx(joint[pair], abs=0.002)
        live.step("coupling", back=True)


def test_stepping_by_each_unit_goes_where_python_goes_and_comes_back(live):
    session = live.open("four-rooms")
    for unit in ("action", "episode", "decision", "communities", "coupling", "coupling"):
        live.step(unit)
        session.step(unit)
        expect(live.clock).to_have_text(clock_at(session, session.moment.step))
    graph = "cy.elements().map((element) => [element.id(), ...element.classes()].join()).sort()"
    there = live.clock.inner_text(), live.graph(graph)
    live.press("Go to the start")
    expect(live.clock).to_have_text("Episode 1 · step 0")
    live.waits_for("cy.edges().length == 0")
    live.press("Go to the end")
    expect(live.clock).to_have_text(there[0])
    live.waits_for(f"{graph}.join() === arg.join()", there[1])


def test_a_breakpoint_stops_at_a_coupling_whose_complex_then_shows_its_stack(live, page):
    first = couplings(session := live.open(finished=True))[0]
    page.keyboard.press("Home")
    live.press("Breakpoints")
    live.press("Any coupling")
    expect(page.get_by_role("dialog", name="Break on")).to_contain_text("A run stops at")
    page.keyboard.press("Escape")
    page.get_by_label("Speed").press("End")
    live.press("Play")
    expect(live.inspector).to_contain_text("Why this coupling?")
    expect(live.clock).to_have_text(clock_at(session, first.step))
    expect(live.inspector).to_contain_text(first.reason)

    while len(session.snapshot.stack) < 2:
        session.step("action")
    page.goto(f"{page.url}&step={session.moment.step}")
    stack = [f"o{option}" for option in session.snapshot.stack]
    expect(page.locator("[data-part=stack] button")).to_have_text(stack)
    expect(page.locator(f".node.running[aria-label={stack[0]}]").first).to_be_visible()
    page.locator(f".node[aria-label={stack[0]}] rect").first.click()
    expect(live.inspector).to_contain_text(f"Complex {stack[0]}")
    expect(live.inspector).to_contain_text("Where it can start")


def test_a_state_says_why_it_does_not_couple(live, page):
    world = live.open(finished=True, episodes=8, epsilon=1, epsilon_decay=1).recipe.world
    state = int(world.starts[0])
    live.click_cell(*world.cell_of(state))
    expect(live.inspector).to_contain_text("Why not here?")
    expect(live.inspector).to_contain_text("too early")
    page.keyboard.press("Shift+ArrowRight")
    expect(live.inspector).to_contain_text(f"State {world.state_name(state + 1)}")
    page.keyboard.press("Escape")
    page.get_by_label("Speed").press("End")
    live.press("Run 40 episodes")
    expect(live.clock).to_contain_text("Episode 40 ")


def test_scrubbing_bookmarks_and_forks(live, page):
    world = live.open(finished=True).recipe.world
    timeline = page.get_by_label("Timeline")
    timeline.click(position={"x": timeline.bounding_box()["width"] / 2, "y": 10})
    expect(live.clock).to_contain_text("Episode 14 ")  # halfway to 200 on a logarithmic axis
    moment = live.clock.inner_text()
    live.press("Bookmarks")
    page.get_by_label("Name of the bookmark").fill("<b>Çavuş</b>")
    page.keyboard.press("Enter")
    address = page.get_by_role("link", name="<b>Çavuş</b>").get_attribute("href")
    page.keyboard.press("Escape")
    page.keyboard.press("b")
    page.keyboard.press("Home")
    expect(live.clock).to_have_text("Episode 1 · step 0")
    expect(page.locator("[data-part=bookmarks] a")).to_have_text(["<b>Çavuş</b>"])

    # Another past, played on beyond the bookmark, must not take its link.
    page.get_by_label("What a click on the map does").select_option("wall")
    live.click_cell(*np.add(world.cell_of(world.starts[0]), 1).tolist())
    expect(page.locator(".event.world")).to_be_visible()
    page.get_by_label("Speed").press("End")
    live.press("Play")
    live.reaches("finished")
    page.goto(address)
    expect(live.clock).to_have_text(moment)
    expect(page.locator(".event").first).to_be_visible()
    expect(live.legend).not_to_contain_text("edited")

    parent = page.url
    live.preview("entropy threshold", 2).get_by_role("button", name="Fork").click()
    expect(page.locator(".event.params")).to_contain_text("threshold = 2")
    expect(live.clock).to_have_text(moment)
    assert page.url != parent
    page.go_back()
    expect(page.locator(".event.params")).to_have_count(0)


def test_two_tabs_agree_and_one_that_was_cut_off_catches_up(live, page, context, problems):
    live.open()
    other = context.new_page()
    other.goto(page.url)
    live.step("episode")
    expect(other.locator("#clock")).to_have_text("Episode 2 · step 0")

    page.route("**/frame", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("connection is lost")
    other.keyboard.press("3")
    other.keyboard.press("ArrowRight")
    expect(other.locator("#clock")).to_have_text("Episode 3 · step 0")
    page.unroute("**/frame")
    expect(live.clock).to_have_text("Episode 3 · step 0")
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(live.legend).to_have_text(other.locator("[data-part=legend]").text_content())
    assert all("ERR_FAILED" in problem for problem in problems)
    problems.clear()


def test_the_inspector_sets_breakpoints_at_a_state(live, page):
    session = live.open(finished=True)
    state, world = couplings(session)[1].state, session.recipe.world
    live.click_cell(*world.cell_of(state))
    page.get_by_label("Speed").press("End")
    for label, kind in (("Entering it", "state"), ("A coupling here", "coupling")):
        live.press(label)
        button = live.inspector.get_by_role("button", name=label)
        expect(button).to_have_attribute("aria-pressed", "true")
        live.press("Go to the start")
        live.press("Play")

        session.seek(0)
        assert session.run(Breakpoint(kind, state=state))
        expect(live.clock).to_have_text(clock_at(session, session.position))
        expect(page.get_by_text("Paused at")).to_contain_text(world.state_name(state))
        if kind == "state":
            live.press(label)
            expect(button).to_have_attribute("aria-pressed", "false")


def test_a_stop_on_a_coupling_shows_it_and_just_before_keeps_its_evidence(live, page):
    session = live.open(finished=True)
    first, world = couplings(session)[0], session.recipe.world
    live.click_cell(*world.cell_of(world.starts[0]))
    live.press("Breakpoints")
    live.press("Any coupling")
    page.keyboard.press("Escape")
    page.get_by_label("Speed").press("End")
    live.press("Play")
    expect(live.inspector).to_contain_text(first.reason)
    expect(live.inspector.locator(".formula")).to_contain_text("H = −Σ p(o, o′) ln p(o′ | o)")
    evidence = tables(live)

    live.press("Just before")
    expect(live.clock).to_have_text(clock_at(session, first.step - 1))
    expect(live.inspector).to_contain_text("The next action makes this coupling")
    assert tables(live) == evidence
    live.preview("entropy threshold", 3)
    expect(live.inspector).to_contain_text("Under a threshold of 3, this entropy would be low")


def test_an_unvisited_goal_can_be_chosen_and_a_run_stops_on_it(live, page):
    session = live.open()
    world = session.recipe.world
    live.click_cell(*world.cell_of(world.goals[0]))
    expect(live.inspector).to_contain_text("has not been here yet")
    live.press("Entering it")
    page.get_by_label("Speed").press("End")
    live.press("Play")
    session.step("episode")
    expect(live.clock).to_have_text(f"Episode 1 · step {session.position}")
    expect(live.inspector.locator(".badge")).to_contain_text(["agent", "goal"])
