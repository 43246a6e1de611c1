import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

import askac_core as askac
from askac_core.session.store import Store
from askac_core.web.explore.library import Library
from benchmarks.sweeps import write_large_sweep

MAP = "###########\n#S...#....#\n#.........#\n#....#...G#\n###########\n"


def fill_in(page, seeds, episodes, rho):
    page.goto("/explore?sweep=")
    page.get_by_label("Seeds", exact=True).fill(seeds)
    page.get_by_label("Episodes", exact=True).fill(episodes)
    page.get_by_label("over", exact=True).nth(0).fill(rho)
    page.get_by_label("over", exact=True).nth(1).fill("0.2 1.5")


def shown(page, name):
    page.wait_for_url(re.compile(rf"\?{name}=\w"))
    return parse_qs(urlsplit(page.url).query)[name][0]


def progress(page):
    return page.locator("#explore-progress")


def cells(page):
    return page.locator("#explore-heatmap .heatmap-label text")


def test_a_cell_a_python_run_and_a_live_session_are_one_run(page, server):
    fill_in(page, seeds="1", episodes="40", rho="0.1, 0")
    page.get_by_role("button", name="Start sweep").click()
    expect(page.get_by_role("alert")).to_contain_text("rho must be a number above 0")
    page.get_by_label("over", exact=True).nth(0).fill("1, 0.1, 0.5")
    page.get_by_role("button", name="More…").click()
    page.get_by_role("textbox", name=re.compile("^alpha ?α")).fill("0.1")
    expect(page.get_by_role("textbox", name="fineness")).to_have_count(0)  # only Pinball reads it
    page.get_by_role("button", name="Done").click()
    expect(page.locator("#explore-fixed")).to_have_text("alpha = 0.1")
    expect(page.locator("#explore-size")).to_have_text("12 runs")
    page.get_by_role("button", name="Start sweep").click()
    folder = Library(server.folder).folder(shown(page, "sweep"))
    expect(progress(page)).to_contain_text("12 of 12 runs")
    expect(cells(page)).to_have_count(6)

    # The first row, from below, and the second column.
    alone = askac.run("four-rooms", "askac", episodes=40, alpha=0.1, rho=0.5, entropy_threshold=0.2)
    cell = cells(page).nth(1)
    assert float(cell.text_content()) == pytest.approx(alone.summary["final_decisions"], rel=0.01)
    swept = askac.load(folder.path)
    curve = swept.curve("steps", agent="askac", rho=0.5, entropy_threshold=0.2)
    np.testing.assert_array_equal(curve.y.mean, alone.episodes["steps"])

    cell.click(force=True)
    session = shown(page, "session")
    expect(page.locator("#clock")).to_contain_text("Episode 40")
    expect(page.get_by_text("Finished", exact=True)).to_be_visible()
    assert Store(server.folder / "store").load(session).recording.history == alone.history


def test_a_sweep_is_cancelled_reopened_resumed_and_deleted(page, server):
    fill_in(page, seeds="2000", episodes="20", rho="1")
    page.get_by_role("button", name="Start sweep").click()
    sweep, library = shown(page, "sweep"), Library(server.folder)
    expect(cells(page)).to_have_count(4)

    live = page.context.new_page()
    live.goto("/")
    expect(live.locator("#clock")).to_contain_text("Episode")
    live.close()

    expect(progress(page)).to_contain_text("running")
    page.get_by_role("button", name="Cancel").click()
    expect(progress(page)).to_contain_text("stopped")
    kept = library.folder(sweep).log.read_bytes()

    page.goto("/explore")
    page.get_by_role("button", name="Resume").click()
    expect(progress(page)).to_contain_text("running")
    expect(progress(page)).not_to_contain_text(f"running{library.result(sweep).done:,} of")
    assert library.folder(sweep).log.read_bytes().startswith(kept)

    page.get_by_role("button", name="Delete this sweep").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    page.wait_for_url(re.compile(r"\?sweep="))
    assert not library.folder(sweep).path.exists()


def test_ten_thousand_runs_are_sorted_on_the_server(page, server, tmp_path):
    write_large_sweep(tmp_path)
    library = Library(server.folder)
    sweep = library.link(tmp_path)
    page.goto(f"/explore?sweep={sweep}")
    expect(cells(page)).to_have_count(50)

    page.get_by_label("Runs", exact=True).check()
    heading = page.get_by_role("columnheader", name="Final steps")
    heading.click()
    first = page.locator('.ag-row[row-index="0"] [col-id="final_steps"]')
    steps = askac.load(tmp_path).runs["final_steps"]
    expect(first).to_have_text(f"{steps.min():.3g}")
    assert page.locator(".ag-row").count() < 200

    page.get_by_label("Conditions").check()
    expect(page.get_by_role("columnheader", name="Final decisions, less ASKA")).to_be_visible()
    expect(page.locator('.ag-row[row-index="0"] [col-id="seeds"]')).to_have_text("100")

    library.remove(sweep)
    assert askac.load(tmp_path).finished


def test_open_shows_folders_whose_map_is_gone(page, serve, tmp_path):
    map_file = tmp_path / "<b>50% Çavuş.txt"
    map_file.write_text(MAP)
    askac.run(map_file, episodes=15, out=tmp_path / "run")
    askac.sweep(map_file, ["aska", "askac"], episodes=15, seeds=3, jobs=1, out=tmp_path / "sweep")
    map_file.unlink()

    with serve(tmp_path / "store", command=("open", tmp_path / "sweep")) as server:
        page.goto(server.printed_url)
        expect(page.get_by_role("heading", level=1)).to_have_text("<b>50% Çavuş")
        expect(cells(page)).to_have_count(2 * 3)
        page.get_by_role("button", name="Open in Live").click()
        expect(page.locator("#clock")).to_contain_text("Episode 15")
        page.goto("about:blank")
    with serve(tmp_path / "store", command=("open", tmp_path / "run")) as server:
        page.goto(server.printed_url)
        expect(page.locator("#clock")).to_contain_text("Episode 15")
        page.goto("about:blank")
