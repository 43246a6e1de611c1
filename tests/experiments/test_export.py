import csv
import json
import re
import shlex
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

import askac_core as askac
from askac_core.cli import main
from askac_core.experiments.export import export, figure
from askac_core.figures.communities import community_colours
from askac_core.figures.palette import COMMUNITY_COLOURS, rgb

NAMES = ["$x_1$ <b>", "=1+1 50% Çavuş"]
RUN = {"episodes": 80, "entropy_threshold": 2}


@pytest.fixture(scope="module")
def run():
    return askac.run("two-rooms", **RUN)


@pytest.fixture(scope="module")
def sweep():
    vary = {"rho": [1, 0.1, 0.5], "entropy_threshold": [0.2, 1.5]}
    return askac.sweep("two-rooms", ["aska", "askac"], seeds=3, vary=vary, episodes=40, jobs=1)


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def assert_legible(sheet, monkeypatch):
    """Every text that is drawn is large enough, on the sheet and clear of the others."""
    texts = []
    monkeypatch.setattr("matplotlib.text.Text.draw", lambda text, _: texts.append(text))
    canvas = FigureCanvasAgg(sheet)
    sheet.set_dpi(200)
    sheet.draw_without_rendering()
    sheet.set_layout_engine("none")
    texts.clear()
    canvas.draw()
    drawn = [text for text in texts if text.get_visible() and text.get_text()]
    boxes = [(text.get_text(), text.get_window_extent().padded(-1.5)) for text in drawn]
    assert min(text.get_size() for text in drawn) >= 5.5
    assert not [word for word, box in boxes if sheet.bbox.count_contains(box.corners()) < 4]
    assert not [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]


@pytest.mark.parametrize("width", ["one", "two"])
@pytest.mark.parametrize("name", ["graph", "entropy", "tree", "dendrogram", "curves", "why"])
def test_figures_of_a_run_are_legible(run, name, width, monkeypatch):
    sheet = run.figure(name, width=width)
    assert sheet.get_figwidth() * 25.4 == pytest.approx({"one": 84, "two": 174}[width])
    assert_legible(sheet, monkeypatch)


@pytest.mark.parametrize("name", ["curves", "robustness", "convergence", "heatmap"])
def test_figures_of_a_sweep_are_legible(sweep, name, monkeypatch):
    assert_legible(sweep.figure(name), monkeypatch)


@pytest.mark.parametrize(
    "world", ["taxi", "pinball-easy", "gym:FrozenLake-v1", "gym:MountainCar-v0"]
)
def test_maps_of_other_worlds_are_legible(world, monkeypatch):
    run = askac.run(world, episodes=3, max_steps=500)
    assert_legible(run.figure("graph"), monkeypatch)


def test_the_command_makes_the_same_files_again(run, sweep, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source, name, to, options in (
        ([run, run], "graph", "-$x_1$ 50% Çavuş.pdf", {"label": NAMES, "episodes": [1, 30]}),
        (sweep, "heatmap", "h.svg", {"where": {"agent": "askac"}, "caption": False}),
        (run, "tree", "t.png", {"episode": 50, "width": "two"}),
    ):
        written = {path: path.read_bytes() for path in export(source, name, to, **options)}
        note = json.loads((tmp_path / f"{to}.json").read_bytes())
        assert note["version"] == askac.__version__
        assert note["sources"][0]["params"]["episodes"] in (40, 80)
        for ending in ("", ".csv", ".json"):
            (tmp_path / f"{to}{ending}").unlink()
        main(shlex.split(note["command"])[1:])
        assert {path: path.read_bytes() for path in written} == written


def test_vector_files_keep_names_as_text_and_the_colours_of_the_screen(run, tmp_path):
    svg, data, *_ = export([run, run], "graph", tmp_path / "g.svg", label=NAMES, width="two")
    assert set(NAMES) <= {text.text for text in ElementTree.parse(svg).iterfind(".//{*}text")}
    on_screen = np.array(COMMUNITY_COLOURS)[community_colours(run.snapshot)]
    assert set(on_screen) <= set(re.findall(r"fill: (#\w+)", svg.read_text(encoding="utf-8")))
    assert [row["colour"] for row in rows(data)] == [*on_screen] * 2
    assert {row["panel"] for row in rows(data)} == {NAMES[0], f"'{NAMES[1]}"}

    pdf = export(run, "entropy", tmp_path / "e.pdf")[0].read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert b"/Subtype /Image" not in pdf


def test_an_earlier_moment_is_what_a_shorter_run_ends_with(run, tmp_path):
    earlier = export(run, "entropy", tmp_path / "a.csv", episode=30)[0]
    shorter = export(
        askac.run("two-rooms", **RUN | {"episodes": 30}), "entropy", tmp_path / "b.csv"
    )
    assert rows(earlier) == rows(shorter[0])


def test_a_session_is_exported_where_it_stands_with_its_changes(tmp_path):
    session = askac.Session("two-rooms", **RUN)
    session.seek(episode=5)
    session.change(rho=0.2)
    session.seek(episode=30)
    session.seek(episode=20)
    assert len(rows(export(session, "curves", tmp_path / "c.csv")[0])) == 19
    caption = figure(session, "graph", episode=10).get_supxlabel()
    assert "ρ = 0.2 from episode 5" in " ".join(caption.split())


def test_a_strip_over_rho_divides_the_same_graph_ever_finer(run, tmp_path):
    table = rows(export(run, "graph", tmp_path / "g.csv", rhos="0.05, 1, 5")[0])
    panels = [[row for row in table if row["panel"] == f"ρ = {rho}"] for rho in (0.05, 1, 5)]
    assert {len(panel) for panel in panels} == {len(run.snapshot.nodes)}
    low, middle, high = (len({row["community"] for row in panel}) for panel in panels)
    assert low < middle < high


def test_the_data_of_a_sweep_are_the_numbers_of_its_runs(sweep, tmp_path):
    for name, options in (("heatmap", {}), ("heatmap", {"y": "agent"}), ("robustness", {})):
        path = export(sweep, name, tmp_path / "s.csv", overwrite=True, **options)[0]
        for row in rows(path):
            where = {key: float(row[key]) for key in ("rho", "entropy_threshold")}
            seeds = sweep.values(row["metric"], agent=row["agent"], **where)
            assert float(row["mean"]) == pytest.approx(seeds.mean())


def test_a_table_of_differences(sweep, tmp_path):
    latex, data, *_ = export(sweep, "table", tmp_path / "t.tex", baseline="ASKA", where="ρ=0.5")
    parts = latex.read_text(encoding="utf-8").split(r"\begin{table}")[1:]
    assert [part.count("ASKAC & 1.5 &") for part in parts] == [1] * len(parts)
    ours, theirs = (sweep.values("final_decisions", agent=a, rho=0.5) for a in ("askac", "aska"))
    found = [float(row["final_decisions_less_aska"]) for row in rows(data)[2:]]
    assert found == pytest.approx((ours - theirs).mean(axis=-1))
    assert [float(row["final_decisions"]) for row in rows(data)[:2]] == pytest.approx(
        theirs.mean(-1)
    )


def test_the_why_sheet_comes_with_the_whole_distribution(run, tmp_path):
    event = next(event for event in run.events if event.kind == "coupling")
    export(run, "why", tmp_path / "w.svg", coupling=f"o{event.complex}")
    pairs = rows(tmp_path / "w.svg.pairs.csv")
    assert [float(row["p"]) for row in pairs] == event.evidence["pairs"]["p"]


def test_networkx_reads_the_graphml(run, tmp_path):
    read, ours = nx.read_graphml(export(run, "graph", tmp_path / "g.graphml")[0], int), run.graph()
    assert nx.utils.edges_equal(read.edges(data="weight"), ours.edges(data="weight"))
    for state, node in ours.nodes(data=True):
        node["x"], node["y"] = node.pop("pos")
        del node["observation"]  # a map's cells have no names
        known = {name: value for name, value in node.items() if value == value}
        assert read.nodes[state] == pytest.approx(known, rel=1e-6)


def test_the_event_log_is_whole_and_in_order(run, tmp_path):
    lines = export(run, "events", tmp_path / "e.jsonl")[0].read_bytes().splitlines()
    log = list(map(json.loads, lines))
    assert [line["step"] for line in log] == sorted(line["step"] for line in log)
    assert len(log) == len(run.events) + len(run.history.edges) + RUN["episodes"]
    coupling = next(line for line in log if line["kind"] == "coupling")
    assert f"became the complex o{coupling['complex']}" in coupling["caption"]


def test_the_animation_ends_in_the_colours_of_the_screen(run, tmp_path):
    with Image.open(export(run, "animation", tmp_path / "a.gif", frames=5)[0]) as gif:
        assert gif.n_frames == 5
        gif.seek(4)
        shown = {colour for _, colour in gif.convert("RGB").getcolors()}
    assert set(map(tuple, rgb(COMMUNITY_COLOURS)[community_colours(run.snapshot)])) <= shown


def test_a_file_is_replaced_only_when_asked(run, tmp_path):
    target = tmp_path / "new" / "c.csv"
    export(run, "curves", target)
    export(run, "curves", target)
    before = target.read_bytes()
    with pytest.raises(askac.InputError, match="exists and would change"):
        export(run, "tree", target)
    assert target.read_bytes() == before
    export(run, "tree", target, overwrite=True)
    assert target.read_bytes() != before


@pytest.mark.parametrize(
    ("source", "name", "to", "options", "complaint"),
    [
        ("run", "grpah", "a.pdf", {}, "figure must be one of graph"),
        ("run", "graph", "a.jpg", {}, "must end in .pdf"),
        ("run", "graph", "a.pdf", {"width": "3"}, "width must be one or two"),
        ("run", "graph", "a.pdf", {"rhos": "0,1"}, "rhos must be up to 12 numbers above 0"),
        ("run", "graph", "a.pdf", {"episode": 81}, "has ended 80 episodes"),
        ("run", "graph", "a.pdf", {"episode": 1, "step": 5}, "episode or step, not both"),
        ("run", "graph", "a.pdf", {"episode": "1.000"}, "episode must be an episode"),
        ("run", "graph", "a.pdf", {"step": True}, "step must be a number of actions"),
        ("run", "tree", "a.pdf", {"rhos": [1]}, "tree has no option rhos"),
        ("run", "why", "a.pdf", {"coupling": "o0"}, "must be a complex of this run"),
        ("run", "heatmap", "a.pdf", {}, "needs a sweep"),
        ("sweep", "curves", "a.pdf", {"where": "rho=0.7"}, "rho must be one of"),
        ("sweep", "curves", "a.pdf", {"where": "rho"}, "where must be like rho=0.5"),
        ("sweep", "heatmap", "a.pdf", {"x": "gamma"}, "x must be one of"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(
    request, tmp_path, source, name, to, options, complaint
):
    with pytest.raises(askac.InputError, match=complaint):
        export(request.getfixturevalue(source), name, tmp_path / to, **options)
    assert not list(tmp_path.iterdir())


def test_the_caption_says_how_runs_with_names_of_their_own_differ(run):
    other = askac.run("two-rooms", **RUN | {"entropy_threshold": 0.2})
    sheet = figure([run, other], "graph", label=["High", "Low"])
    words = " ".join(text.get_text() for text in sheet.findobj(Text)).replace("\xa0", " ").split()
    assert "threshold = 2 against threshold = 0.2" in " ".join(words)


def caption_of(sheet):
    return " ".join(sheet.get_supxlabel().split())


def test_the_caption_names_all_that_is_not_default():
    chosen = {"episodes": 5, "alpha": 0.11, "epsilon": 0.22, "gamma": 0.93, "rho": 0.44}
    session = askac.Session("two-rooms", episodes=5)
    session.seek(episode=3)
    session.change(alpha=0.55)
    session.run()
    caption = caption_of(figure([askac.run("two-rooms", **chosen), session], "curves"))
    for words in ("α = 0.11", "ε = 0.22", "γ = 0.93", "ρ = 0.44", "α = 0.55 from episode 3"):
        assert words in caption


def test_categories_are_not_joined_by_lines(sweep):
    axes = sweep.figure("robustness", x="Agent", where="ρ=1").axes[0]
    points = [line for line in axes.lines if line.get_marker() != "None"]
    assert [line.get_linestyle() for line in points] == ["None"] * 2
    assert [label.get_text() for label in axes.get_xticklabels()] == ["ASKA", "ASKAC"]


def test_no_name_cuts_a_branch_of_the_dendrogram(run):
    sheet = run.figure("dendrogram", episode=50)
    FigureCanvasAgg(sheet).draw()
    (axes,) = sheet.axes
    branches = [path.transformed(axes.transData) for path in axes.collections[0].get_paths()]
    assert len(axes.texts) > 3
    for name in axes.texts:
        box = name.get_window_extent().padded(-1)
        assert not any(branch.intersects_bbox(box, filled=False) for branch in branches)
