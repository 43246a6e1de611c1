"""Every figure and table on every page leaves with the numbers that are on screen."""

import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import askac_core as askac
from askac_core.figures.tables import with_interval
from askac_core.figures.words import number, short_number
from askac_core.session.store import Store
from askac_core.web.explore.library import Library
from tests.browser.exporting import Dialog, choose, lines_of, settled

THRESHOLDS = [0.1, 0.2, 0.3, 0.5, 0.8, 1.1, 1.5, 2]
CURVES = ("steps", "decisions", "skills", "reward")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    vary, out = {"rho": [1, 0.1], "entropy_threshold": THRESHOLDS}, tmp_path_factory.mktemp("sweep")
    askac.sweep("two-rooms", ["aska", "askac"], seeds=3, vary=vary, episodes=40, jobs=1, out=out)
    return out


@pytest.fixture
def explore(page, server):
    library, linked = Library(server.folder), []

    def explore(folder):
        linked.append(library.link(folder))
        page.goto(f"/explore?sweep={linked[-1]}")
        settled(page)

    yield explore
    page.goto("about:blank")
    for sweep in linked:
        library.remove(sweep)


def column(rows, name, **where):
    return [float(row[name]) for row in rows if all(row[k] == v for k, v in where.items())]


def assert_lines(lines, rows, y, by="agent"):
    names = list(dict.fromkeys(row[by] for row in rows))
    assert len(lines) == len(names) > 1
    for line, name in zip(lines, names, strict=True):
        assert line["y"] == pytest.approx(column(rows, y, **{by: name}), rel=1e-6)


def assert_colours(lines, svg):
    """Lines are painted in order, so the first use of each colour says which line has it."""
    colours = [line["colour"] for line in lines]
    assert sorted(colours, key=lambda colour: svg.index(f"stroke: {colour}")) == colours


def grid_rows(page):
    rows = {}
    for cell in page.locator(".ag-row .ag-cell").evaluate_all(
        "cells => cells.map(c => [c.parentElement.getAttribute('row-index'), "
        "c.getAttribute('col-id'), c.textContent])"
    ):
        rows.setdefault(int(cell[0]), {})[cell[1]] = cell[2]
    return rows


def assert_cells(page, rows, names):
    expect(page.locator(f'.ag-row[row-index="0"] [col-id="{names[0]}"]')).not_to_be_empty()
    on_screen = grid_rows(page)
    assert len(on_screen) > 10
    for place, cells in on_screen.items():
        for name in names:
            ends = (rows[place].get(name + end) or "nan" for end in ("", "_low", "_high"))
            assert cells[name] == with_interval(*map(float, ends))


def test_explores_charts(page, explore, folder):
    explore(folder)
    for name, text in {
        "metric": "Final steps",
        "at entropy_threshold": "0.1",
        "at rho": "0.1",
        "at agent": "ASKA",
        "seed": "2",
        "column": "Reward",
        "by": "by steps",
    }.items():
        choose(page, name, text)
    settled(page)
    expect(page.locator("#explore-curves .xtitle")).to_contain_text("Total steps")
    dialog = Dialog(page)
    expect(dialog.root.get_by_alt_text("Preview: Heat map")).to_be_visible()
    pdf = dialog.download()
    assert pdf.suggested_filename == "two-rooms-heatmap.pdf"
    assert pdf.path().read_bytes().startswith(b"%PDF")

    cells = page.locator("#explore-heatmap .heatmap-label text").all_text_contents()
    assert cells == list(map(short_number, column(dialog.rows("Heat map", "heatmap"), "mean")))
    for label, figure, y in (
        ("Robustness curves", "robustness", "mean"),
        ("Learning curves", "curves", "mean"),
        ("Convergence", "convergence", "share_converged"),
    ):
        lines, rows = lines_of(page, f"explore-{figure}"), dialog.rows(label, figure)
        assert {row["entropy_threshold"] for row in rows} == {"0.1"}
        assert_lines(lines, rows, y)
    assert_colours(lines, dialog.text("Convergence", "convergence", "SVG"))

    run = askac.run("two-rooms", "aska", episodes=40, rho=0.1, seed=2)
    assert column(dialog.rows("Graph", "graph"), "visits") == run.snapshot.nodes["visits"].tolist()

    # A download takes what was just typed, in the screen's words.
    dialog.show("Learning curves", "curves", "CSV")
    dialog.root.get_by_label("Hold fixed").fill("ASKAC, ρ=0.1 threshold = 2")
    _, *lines = dialog.download().path().read_text().splitlines()
    assert {tuple(line.split(",")[:3]) for line in lines} == {("askac", "0.1", "2.0")}


def test_explores_tables(page, explore, folder):
    explore(folder)
    page.get_by_label("Conditions").check()
    choose(page, "metric", "Final reward")
    choose(page, "baseline", "ASKAC")
    settled(page)
    dialog = Dialog(page)
    names = ["final_reward_less_askac", "final_reward"]
    assert_cells(page, dialog.rows("Table", "table"), names)
    latex = dialog.text("Table", "table", "LaTeX")
    expect(dialog.root.locator("pre")).to_contain_text("ASKA & 1 & 0.1 &")
    assert grid_rows(page)[0]["final_reward"].split()[0].replace("−", "$-$") in latex
    dialog.close()

    page.get_by_label("Runs", exact=True).check()
    settled(page)
    dialog.open("--figure runs")
    rows = dialog.rows("Table of runs", "runs")
    assert len(rows) == 96
    assert_cells(page, rows, ["final_steps", "seed"])


def test_a_sweep_of_agents_alone_exports_what_it_shows(page, explore, tmp_path):
    shared = {"seeds": 3, "budget": 2000, "test_every": 500, "max_steps": 300, "jobs": 1}
    askac.sweep("two-rooms", ["q-learning", "askac"], out=tmp_path, **shared)
    explore(tmp_path)
    expect(page.locator("#explore-heatmap .heatmap-label text")).to_have_count(6)
    choose(page, "column", "Reward")
    expect(page.locator("#explore-tests .ytitle")).to_have_text("Reward in a test")
    dialog, points = Dialog(page), lines_of(page, "explore-robustness")
    assert_lines(lines_of(page, "explore-tests"), dialog.rows("Test episodes", "tests"), "mean")
    assert {point["mode"] for point in points} == {"markers"}
    assert_lines(points, dialog.rows("Robustness curves", "robustness"), "mean")
    cells = page.locator("#explore-heatmap .heatmap-label text").all_text_contents()
    assert cells == list(map(short_number, column(dialog.rows("Heat map", "heatmap"), "mean")))


def test_a_late_answer_does_not_leave_another_measure_in_the_table(page, explore, folder):
    explore(folder)
    held = []
    page.route("**/explore/view", lambda route: held.append(route), times=1)
    with page.expect_request("**/explore/view"):
        page.get_by_label("Conditions").check()
    choose(page, "metric", "Tree height")
    expect(page.get_by_role("columnheader").nth(4)).to_have_text("Tree height")
    for route in held:
        route.continue_()
    mean, low, high, _ = askac.load(folder).estimate("tree_height")
    first = page.locator('.ag-row[row-index="0"] [col-id="tree_height"]')
    expect(first).to_have_text(with_interval(mean.flat[0], low.flat[0], high.flat[0]))


def test_a_request_that_fails_is_made_again(page, explore, folder, problems):
    for address in ("**/explore/view", "**/explore/rows"):
        page.route(address, lambda route: route.abort(), times=1)
    explore(folder)
    expect(page.locator("#explore-progress")).to_contain_text("finished")
    page.get_by_label("Runs", exact=True).check()
    expect(page.locator('.ag-row[row-index="0"] [col-id="agent"]')).to_have_text("ASKA")
    assert len(problems) == 2
    problems.clear()


def test_back_from_live_finds_the_tab_and_the_seed(page, explore, folder):
    explore(folder)
    choose(page, "seed", "2")
    page.get_by_label("Conditions").check()
    page.locator('.ag-row[row-index="1"] [col-id="agent"]').click()
    expect(page.get_by_text("ASKA, ρ = 1, threshold = 0.2, seed = 2").first).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Conditions")).to_be_checked()
    expect(page.locator(".opening")).to_contain_text("2")
    expect(page.locator('.ag-row[row-index="0"] [col-id="agent"]')).to_have_text("ASKA")


def svg_texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_lives_map_curves_tree_and_evidence(page, live):
    session = live.open(finished=True, episodes=120, entropy_threshold=2, seed=3)
    page.get_by_role("button", name="Visits", exact=True).click()
    expect(live.legend).to_contain_text("Visits")
    dialog = Dialog(page)
    expect(dialog.command).to_contain_text("--figure visits")
    visits = session.snapshot.nodes["visits"].tolist()
    assert column(dialog.rows("Visits map", "visits"), "visits") == visits
    value, entropy = (
        next(
            row[name]
            for row in dialog.rows(f"{name.title()} map", name)
            if row["x"] == "3.0" == row["y"]
        )
        for name in ("value", "entropy")
    )
    couplings = {
        f"o{row['option']}"
        for row in dialog.rows("Dendrogram", "dendrogram")
        if row["first"] != "-1"
    }
    dialog.close()
    live.click_cell(3, 3)
    expect(live.inspector).to_contain_text(f"Value{number(float(value), 4)}")
    expect(live.inspector).to_contain_text(f"Entropy{number(float(entropy), 4)}")
    live.press("By episode")
    for name in couplings or [None]:
        expect(page.locator("[data-part=tree]")).to_contain_text(name)
    live.press("Structure")

    expect(live.preview("rho", 4)).to_contain_text("communities")
    counts = re.search(r"(\d+) communities\W+(\d+) subgoals", live.legend.inner_text())
    assert int(counts[1]) > session.snapshot.counts["communities"]
    dialog.open("--figure graph --preview=rho=4")
    expect(dialog.root.get_by_label("As Live previews it with")).to_have_value("ρ = 4")
    nodes = dialog.rows("Graph", "graph")
    assert len({node["community"] for node in nodes}) == int(counts[1])
    assert sum(column(nodes, "subgoal")) == int(counts[2])

    rows = dialog.rows("Learning curves", "curves")
    for line, name in zip(lines_of(page, "live-curves"), CURVES, strict=True):
        assert line["y"] == pytest.approx(column(rows, f"{name}_smoothed"), rel=1e-6)
    dialog.close()

    live.step("coupling", back=True)
    expect(page.locator("table.heat")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("group", name="Preview")).to_have_count(0)
    chances = page.locator("table.heat td:not(.none)").all_text_contents()
    dialog.open("--figure why")
    printed = svg_texts(dialog.text("Why this coupling?", "why", "SVG"))
    assert chances and Counter(chances) <= Counter(printed)  # print has room for more
    newest = re.search(r"--coupling=(\d+)", dialog.command.text_content())[1]
    expect(page.locator("[data-part=tree]")).to_contain_text(f"o{newest}")
    assert f"o{newest}" in svg_texts(dialog.text("Coupling tree", "tree", "SVG"))


def test_compares_curves_and_maps(page, server):
    ids = []
    for agent, rho in (("aska", 0.1), ("askac", 3)):
        session = askac.Session("two-rooms", agent=agent, rho=rho, episodes=120)
        session.run()
        ids.append(Store(server.folder / "store").create(session.player))
    page.goto(f"/compare?sessions={','.join(ids)}&episode=30")
    for place in range(2):
        expect(page.locator(".column [data-part=clock]").nth(place)).to_contain_text("Episode 30")
    expect(page.locator("#compare-curves .scatterlayer .trace")).to_have_count(8)
    dialog, lines = Dialog(page), lines_of(page, "compare-curves")

    rows = dialog.rows("Learning curves", "curves")
    for place, name in enumerate(CURVES):
        assert_lines(lines[2 * place : 2 * place + 2], rows, f"{name}_smoothed", by="run")
    assert_colours(lines[:2], dialog.text("Learning curves", "curves", "SVG"))
    nodes = dialog.rows("Graph", "graph")
    for place, panel in enumerate(dict.fromkeys(node["panel"] for node in nodes)):
        communities = len(set(column(nodes, "community", panel=panel)) - {-1})
        expect(page.locator("[data-part=legend]").nth(place)).to_contain_text(f"{communities} comm")


def test_a_study_is_started_shown_and_exported(page, server):
    page.goto("/explore?sweep=")
    page.locator("#explore-worlds").click()
    page.get_by_role("option", name="two-rooms", exact=True).click()
    page.keyboard.press("Escape")
    page.get_by_text("Named methods").click()
    page.locator("#explore-methods").fill("Flat, <b>α=.5: agent = Q-learning, α = 0.5")
    for row in (1, 0):
        page.locator(".vary").nth(row).locator(".dash-dropdown-clear").click()
    page.get_by_label("Seeds", exact=True).fill("2")
    page.get_by_label("Episodes", exact=True).fill("12")
    page.get_by_label("Tasks", exact=True).fill("2")
    expect(page.locator("#explore-size")).to_have_text("12 runs")
    page.get_by_role("button", name="Start sweep").click()
    expect(page.locator("#explore-progress")).to_contain_text("12 of 12 runs")
    expect(page.locator("#explore-curves .scatterlayer .trace")).to_have_count(2 * 3 * 2)
    dialog = Dialog(page)
    for label, figure in (("Transfer", "transfer"), ("Learning curves", "curves")):
        lines, rows = lines_of(page, f"explore-{figure}"), dialog.rows(label, figure)
        for place, world in enumerate(["four-rooms", "two-rooms"]):
            ours = [row for row in rows if row["world"] == world]
            assert_lines(lines[3 * place : 3 * place + 3], ours, "mean", by="method")
    cells = page.locator("#explore-heatmap .heatmap-label text").all_text_contents()
    assert cells == list(map(short_number, column(dialog.rows("Heat map", "heatmap"), "mean")))
    points = [point["y"][0] for point in lines_of(page, "explore-robustness")]
    assert points == pytest.approx(column(dialog.rows("Robustness curves", "robustness"), "mean"))
    dialog.show("Transfer", "transfer", "CSV")  # which offers no curve that it would refuse
    expect(dialog.root.locator("#export-columns").get_by_role("checkbox")).to_have_count(4)
    flat = askac.run("two-rooms", "q-learning", tasks=2, episodes=12, alpha=0.5, seed=1)
    dialog.close()

    page.get_by_label("Conditions").check()
    choose(page, "seed", "1")
    cell = page.locator('.ag-row[row-index="2"] [col-id="total_steps 1"]')
    expect(cell).not_to_be_empty()
    dialog.open("--figure table")
    row = dialog.rows("Table", "table")[5]
    assert (row["world"], row["method"]) == ("two-rooms", "Flat, <b>α=.5")
    ends = (float(row[f"total_steps{end}"]) for end in ("", "_low", "_high"))
    expect(cell).to_have_text(with_interval(*ends))
    dialog.close()
    cell.click()
    page.wait_for_url(re.compile(r"session="))
    stored = Store(server.folder / "store").load(page.url.rpartition("=")[2])
    assert stored.recording.history == flat.history
