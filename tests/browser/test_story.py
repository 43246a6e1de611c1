"""What a newcomer sees."""

import re

from playwright.sync_api import expect

import askac_core as askac
from askac_core.session.store import Store

# Notes, whenever cytoscape has drawn, how many nodes it has and whether anything has coupled.
RECORDER = """(window.drawn = [], cy.on("render", () => drawn.push({
    nodes: cy.nodes().length,
    subgoals: cy.nodes(".subgoal").length,
    colours: new Set(cy.nodes().map((node) => node.style("background-color"))).size,
    coupled: !!document.querySelector(".node:not(.skill)"),
})), null)"""


def test_one_press_on_play_tells_the_whole_story(serve, tmp_path, live, page):
    with serve(tmp_path, "--token") as first_start:
        page.goto(first_start.printed_url)
        expect(live.clock).to_have_text("Episode 1 · step 0")
        expect(page.get_by_role("combobox", name="World")).to_have_value("four-rooms")
        expect(page.locator("#live-curves")).to_contain_text("optimum")  # plotly has loaded
        live.graph(RECORDER)
        live.press("Play")
        live.reaches("finished")

        (first,) = Store(tmp_path / "store").summaries()
        assert first.choices == {}  # not even a seed
        steps = askac.run("four-rooms").episodes["steps"][-1]
        drawn = page.evaluate("drawn")
        early = [frame for frame in drawn if not frame["coupled"]]
        assert len({frame["nodes"] for frame in early}) >= 5
        assert any(frame["colours"] >= 4 and frame["subgoals"] for frame in early)
        expect(live.clock).to_have_text(f"Episode 200 · step {steps}")
        expect(live.legend).to_contain_text(re.compile("communities.*at doorways.*modularity"))
        expect(live.legend).to_contain_text("threshold 0.8")
        expect(page.locator(".event").first).to_contain_text("became the complex")
        expect(page.locator("#live-curves")).to_contain_text("optimum 42")
        assert page.locator(".node:not(.skill)").count() >= 2
        live.press("By episode")
        expect(page.locator(".census")).to_contain_text("Episode")
        assert page.evaluate(
            "(({ scrollHeight, scrollWidth, clientHeight, clientWidth }) =>"
            " scrollHeight <= clientHeight && scrollWidth <= clientWidth)"
            "(document.querySelector('main'))"
        )

        shown = live.clock.inner_text()
        page.reload()
        live.reaches("finished")
        expect(live.clock).to_have_text(shown)
        assert live.graph("cy.nodes().length") == drawn[-1]["nodes"]
        page.goto("about:blank")


def test_previews_change_nothing_until_they_are_applied(live, page):
    session = live.open("four-rooms", finished=True, episodes=60)
    before = page.locator(".partition").inner_text()
    assert before.startswith(f"{session.snapshot.counts['communities']} communities")

    labels, _ = session.learner.agent.preview_communities(0.05)
    fewer = f"{len(set(labels))} communities"
    expect(live.preview("rho", 0.05)).to_contain_text(fewer)
    live.press("Cancel the preview")
    expect(page.locator(".partition")).to_have_text(before)

    states = session.learner.agent.preview_couplings(3.0)
    page.get_by_role("slider", name="Threshold").press("End")
    expect(page.get_by_role("group", name="Preview")).to_contain_text(f"{len(states)} states would")
    page.keyboard.press("Escape")

    expect(live.preview("rho", "nan")).to_contain_text("rho must be a number above 0")
    live.preview("rho", 0.05)
    live.press("Apply from here")
    expect(page.locator(".event.params")).to_contain_text(["ρ = 0.05"])
    expect(page.get_by_role("group", name="Preview")).to_have_count(0)


def test_the_form_names_a_bad_value_and_restarts_with_a_good_one(live, page):
    live.open()
    live.press("All parameters…")
    form = page.get_by_role("dialog", name="Parameters")
    expect(form.get_by_role("row", name="gamma")).to_contain_text("0.9")
    form.get_by_label("rho").fill("-1")
    expect(form).to_contain_text("rho must be a number above 0 and at most 100, not '-1'.")
    form.get_by_label("rho").fill("0.25")
    form.get_by_label("seed").fill("7")
    form.get_by_role("button", name="Apply from here").click()
    expect(form.get_by_role("alert")).to_contain_text("seed cannot change in the middle of a run")
    form.get_by_role("button", name="Restart").click()
    expect(page.get_by_label("Exact rho")).to_have_value("0.25")
    expect(form).to_be_hidden()

    preset = page.get_by_role("combobox", name="Preset").locator("option:checked")
    expect(preset).to_have_text("Defaults, 1 changed")
    expect(live.inspector).to_contain_text(re.compile("default parameters, but .*ρ = 0.25"))
    live.choose("Preset", "paper")
    expect(preset).to_have_text("Paper's values")
    expect(page.get_by_label("Exact rho")).not_to_have_value("0.25")
    live.choose("Agent", "askac-plus")
    expect(live.inspector).to_contain_text("ASKAC+ in two-rooms")
    live.choose("World", "taxi")
    expect(live.inspector).to_contain_text("ASKAC+ in taxi")
    live.step()
    expect(live.clock).to_have_text("Episode 1 · step 1")
