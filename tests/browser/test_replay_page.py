"""The page that Share and `--figure replay` make, opened from a file."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import askac_core as askac
from askac_core import cli
from askac_core.agents.learner import Learner
from askac_core.session.store import Store
from askac_core.web.replay import page as replay
from docs import demo
from tests.browser.driving import CY, ROOT
from tests.browser.firefox import firefox

FORMAT_1 = Path(__file__).parents[1] / "session" / "format-1.askac"
MARKUP = '</script><img src=x onerror="throw 1"><!-- <b>&amp;'
CHOICES = {"episodes": 40, "entropy_threshold": 3, "coupling_after": 3, "rho": 0.3}
# What a moment shows in figures, without the controls that only Live has.
SHOWN = f"""() => {{
  const texts = (which) => [...document.querySelectorAll(which)].map((one) => one.textContent);
  const panels = "#live-inspector :is(.message, .facts, table, .keys), .census, #clock, .event";
  const nodes = {CY}.nodes().map((node) => node.id() + node.classes()).sort();
  return [...[panels, "[data-part=legend]", ".node title"].map(texts), nodes, {CY}.edges().length];
}}"""


@pytest.fixture(scope="module")
def session():
    session = askac.Session("two-rooms", max_complexes=6, **CHOICES)
    session.run()
    session.seek(session.couplings[1].step)
    session.bookmark(MARKUP)
    session.seek(0)
    session.recording.name = MARKUP
    return session


@pytest.fixture(scope="module")
def file(session, tmp_path_factory):
    path = tmp_path_factory.mktemp("shared") / "run.html"
    path.write_text(replay.replay_html([session]), "utf-8")
    return path


def shared(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Share").dblclick()
    download.value.save_as(path)
    tab = page.context.new_page()
    tab.goto(path.as_uri())
    return tab


def test_at_every_coupling_the_page_shows_what_live_shows(live, page, session, tmp_path):
    live.show(session)
    tab = shared(page, tmp_path / "run.html")
    assert str(live.server.folder) not in (tmp_path / "run.html").read_text("utf-8")
    expect(tab.locator("#clock")).to_have_text("Episode 1 · step 0")
    for coupling in session.couplings:
        for one in (page, tab):
            one.bring_to_front()
            one.keyboard.press("5")
            one.keyboard.press("ArrowRight")
            expect(one.locator("#live-inspector .equation")).to_contain_text(
                re.compile(rf"= o{coupling.complex}$")
            )
        assert tab.evaluate(SHOWN) == page.evaluate(SHOWN)
    for control in ("Value", "By episode", re.compile("Show all")):
        for one in (page, tab):
            before = one.evaluate(SHOWN)
            one.get_by_role("button", name=control).first.click()
            one.wait_for_function(f"(was) => `${{({SHOWN})()}}` !== `${{was}}`", arg=before)
        assert tab.evaluate(SHOWN) == page.evaluate(SHOWN)


@pytest.mark.parametrize("width", [1366, 390])
def test_markup_stays_text_and_the_page_fits(page, session, file, width):
    page.set_viewport_size({"width": width, "height": 768})
    page.goto(file.as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    assert page.title() == MARKUP
    page.get_by_role("button", name="Next chapter").click()
    expect(page.locator("[data-part=chapters] p")).to_have_text(MARKUP)
    expect(page.locator("#live-inspector")).to_contain_text(session.couplings[1].reason)
    page.locator("#live-inspector .equation .chip").first.click()
    expect(page.locator("#live-inspector h2")).to_contain_text(f"o{session.couplings[1].first}")
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press(" ")
    expect(page.locator("[data-part=status]")).to_contain_text("Finished")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_page_works_in_firefox(session, file, tmp_path):
    with firefox(tmp_path) as tab:
        tab.open(file.as_uri())
        tab.shows("#clock", "Episode 1 · step 0")
        tab.click("[data-part=chapters] .primary")
        tab.shows("#live-inspector", "Why this coupling?")
        assert tab.value(f"{CY}.nodes().length") > 50
        assert not tab.value("errors")


def test_compare_shares_its_columns_and_each_opens(page, server, session, tmp_path):
    other = askac.Session("two-rooms", agent="aska", episodes=30)
    store = Store(server.folder / "store")
    ids = [store.create(session.player), store.create(other.player, "Not yet run")]
    page.goto(f"/compare?sessions={','.join(ids)}")
    expect(page.locator(".column [data-part=status]")).to_contain_text(["Finished"] * 2)
    tab = shared(page, tmp_path / "both.html")
    expect(tab.locator(".column h2")).to_have_text([MARKUP, "Not yet run"])
    expect(tab.locator(".column .census")).to_have_text(page.locator(".census").all_inner_texts())
    tab.keyboard.press("Home")
    tab.keyboard.press("ArrowRight")
    expect(tab.locator(".column [data-part=clock]")).to_have_text(["Episode 2 · step 0"] * 2)
    tab.get_by_role("link", name="Not yet run").click()
    expect(tab.locator("#live #clock")).to_have_text("Episode 2 · step 0")
    tab.get_by_role("button", name="Side by side").click()
    expect(tab.locator("#clock")).to_have_text("Episode 2 of 40")


def test_a_file_of_format_1_is_shared_without_a_learner(page, tmp_path, monkeypatch):
    def missing(*_):
        raise askac.InputError(f"There is no plug-in in {tmp_path}.")

    monkeypatch.setattr(Learner, "__init__", missing)
    session = askac.open_session(FORMAT_1)
    (tmp_path / "old.html").write_text(replay.replay_html([session]), "utf-8")
    page.goto(f"{(tmp_path / 'old.html').as_uri()}#step=0")
    expect(page.locator("#replay-note")).to_contain_text("Drawn from the record")
    page.keyboard.press("5")
    for coupling in session.couplings:
        page.keyboard.press("ArrowRight")
        expect(page.locator("#live-inspector")).to_contain_text(coupling.reason)
    page.locator("#live-inspector .equation .chip").first.click()
    expect(page.locator("#live-inspector")).not_to_contain_text(str(tmp_path))


def test_a_page_past_the_limit_is_thinned_and_says_so(page, session, file, tmp_path, monkeypatch):
    empty = len(replay.replay_html([askac.Session("two-rooms")]).encode())
    monkeypatch.setattr(replay, "MOST_BYTES", empty + (file.stat().st_size - empty) * 2 // 3)
    (tmp_path / "thin.html").write_text(replay.replay_html([session]), "utf-8")
    assert (tmp_path / "thin.html").stat().st_size <= replay.MOST_BYTES
    page.goto((tmp_path / "thin.html").as_uri())
    expect(page.locator("#replay-note")).to_contain_text(re.compile(r"Thinned.* \d+ of \d+ co"))
    page.get_by_role("button", name="Next chapter").click()
    expect(page.locator("#live-inspector")).to_contain_text(session.couplings[1].reason)


def test_a_notebook_shows_the_page_in_a_frame(page, tmp_path):
    session = askac.Session("two-rooms", episodes=3)
    session.run()
    shown = session._repr_html_() + askac.run("two-rooms", episodes=2)._repr_html_()
    (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{shown}', "utf-8")
    page.goto((tmp_path / "notebook.html").as_uri())
    for frame, episode in zip(page.locator("iframe").all(), (3, 2), strict=True):
        expect(frame.content_frame.locator("#clock")).to_contain_text(f"Episode {episode} ·")


def test_the_guided_story_tells_the_stages_in_order():
    example = askac.open_session(ROOT / "sessions" / "examples" / f"{demo.STORY}.toml")
    example.run()
    marks = demo.guided(example).bookmarks
    assert len(marks) >= 6
    assert marks[0].step == 0
    assert marks[-1].episode == 200


def test_the_manuals_story_opens_at_its_first_chapter(page, tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "sharing.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(manual.split("```python")[1].split("```")[0], {})
    cli.app(manual.split("```sh")[1].split("```")[0].split()[1:], exit_on_error=False)
    page.goto((tmp_path / "story.html").as_uri())
    page.get_by_role("button", name="Next chapter").click()
    expect(page.locator("[data-part=chapters] p")).to_contain_text("each room has a colour")
    expect(page.locator("[data-part=legend]")).to_contain_text("4 communities")


def test_each_link_of_the_demo_has_its_page(page, tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "replay_html", lambda shown: f"{len(shown)} runs")
    demo.build(tmp_path)
    page.set_viewport_size({"width": 390, "height": 768})
    page.goto((tmp_path / "index.html").as_uri())
    links = [link.get_attribute("href") for link in page.get_by_role("link").all()]
    assert {*links, "index.html"} == {path.name for path in tmp_path.iterdir()}
    assert (tmp_path / "low-threshold-beside.html").read_text() == "2 runs"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
