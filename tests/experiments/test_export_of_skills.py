"""Exports of skills, tasks, studies, and worlds whose states have names."""

import json
import shlex
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import askac_core as askac
from askac_core.cli import main
from askac_core.experiments.export import export
from askac_core.figures.skills import skill_map
from askac_core.figures.trees import structure
from tests.experiments.test_export import assert_legible, caption_of, rows

METHODS = {
    f"Method {at}, ρ = {rho}": {"rho": rho} for at, rho in enumerate([0.1, 0.2, 0.5, 1, 2, 3])
}
METHODS |= {"Louvain": {"agent": "louvain", "given_graph": True}}
WORLDS = {
    "One": "S...#....\n.........\n....#...G",
    "Two": "S..\n.#.\n..G",
    "Three": "S....G\n......",
}


@pytest.fixture(scope="module")
def louvain():
    return askac.run("four-rooms", "louvain", episodes=3, given_graph=True)


@pytest.fixture(scope="module")
def study():
    shared = {"tasks": 3, "episodes": 5, "test_every": 50, "seeds": 2, "jobs": 1}
    return askac.sweep(WORLDS, methods=METHODS, vary={"keep": ["skills", "nothing"]}, **shared)


def test_following_a_skills_arrows_leads_to_its_ends():
    session = askac.Session("four-rooms", agent="louvain", episodes=2, given_graph=True)
    session.run()
    top = int(session.snapshot.options["level"].argmax())
    skill = skill_map(session.describe_option(top), session.recipe.world, session.snapshot)
    arrows = dict(zip(map(tuple, skill.starts), skill.headings, strict=True))
    assert len(arrows) > 20
    for point in arrows:
        for _ in arrows:
            point = tuple(point + arrows[point]) if point in arrows else point
        assert point in set(map(tuple, skill.ends))


@pytest.mark.parametrize("agent", ["louvain", "askac", "mmsc"])
def test_the_skills_that_a_run_kept_are_those_of_its_replay(agent, tmp_path):
    run = askac.run("six-rooms", agent)  # its parts are not always older than their wholes
    only = np.flatnonzero(run.snapshot.options["alive"])[::-3][:48].tolist()
    kept = export(run, "skills", tmp_path / "a.csv", only=only)[0]
    replayed = export(replace(run, fetch_skills=None), "skills", tmp_path / "b.csv", only=only)[0]
    assert rows(kept) == rows(replayed)


def test_the_sheet_of_skills_is_legible(louvain, monkeypatch):
    sheet = louvain.figure("skills")
    assert "given graph = true" in caption_of(sheet)
    assert_legible(sheet, monkeypatch)


def test_the_tree_shows_every_level_and_all_the_parts_of_what_it_unfolds(louvain, monkeypatch):
    snapshot = louvain.snapshot
    tree = structure(snapshot.options, parts=snapshot.parts)
    assert set(tree.nodes["y"]) == set(range(1, snapshot.counts["tree_height"] + 1))
    for whole in set(tree.links[:, 0]):
        drawn = tree.nodes["option"][tree.links[tree.links[:, 0] == whole, 1]]
        assert drawn.tolist() == snapshot.parts[tree.nodes["option"][whole]]
    assert_legible(louvain.figure("tree"), monkeypatch)


def test_the_transfer_of_a_run_is_against_the_same_run_afresh(tmp_path):
    choices = {"tasks": 3, "episodes": 4, "seed": 2}
    table = rows(export(askac.run("two-rooms", **choices), "transfer", tmp_path / "t.csv")[0])
    for keep, part in (("skills", table[:3]), ("nothing", table[3:])):
        steps = askac.run("two-rooms", keep=keep, **choices).episodes["steps"]
        assert [float(row["steps"]) for row in part] == steps.reshape(3, 4).sum(axis=1).tolist()


def test_a_run_that_would_come_out_otherwise_is_not_drawn_as_its_own_control():
    run = askac.run("two-rooms", tasks=2, episodes=4)
    other = replace(run.recipe, params=run.params.changed({"epsilon": 0.5}))
    with pytest.raises(askac.InputError, match="first task came out otherwise"):
        replace(run, recipe=other).figure("transfer")


def test_the_curve_of_many_tasks_is_not_smeared_over_their_beginnings():
    run = askac.run("two-rooms", tasks=21, episodes=50)
    (axes,) = run.figure("curves", columns="steps").axes
    assert axes.lines[0].get_ydata().tolist() == run.episodes["steps"].tolist()
    assert axes.get_xscale() == "linear"


def test_under_a_budget_no_default_figure_shows_the_steps_that_all_share(tmp_path):
    shared = {"tasks": 2, "budget": 300, "seeds": 2, "jobs": 1}
    study = askac.sweep(WORLDS, ["q-learning", "askac"], **shared)
    assert "area_under_curve" in rows(export(study, "table", tmp_path / "t.csv")[0])[0]
    assert study.figure("transfer").axes[0].get_ylabel() == "Reward in the task"
    assert rows(export(study, "curves", tmp_path / "c.csv")[0])[-1]["steps"] == "600.0"
    *_, note = export(study, "curves", tmp_path / "e.csv", by="episode")[:2]
    assert "--by=episode" in json.loads(note.read_text())["command"]


@pytest.mark.parametrize("name", ["curves", "transfer", "tests", "robustness", "convergence"])
def test_no_method_or_world_is_left_out_of_a_default_figure(study, name, tmp_path):
    table = rows(export(study, name, tmp_path / "f.csv")[0])
    assert {(row["world"], row["method"]) for row in table} == {
        (w, m) for w in WORLDS for m in METHODS
    }


def test_the_transfer_of_a_study(study, tmp_path, monkeypatch):
    sheet = study.figure("transfer")
    assert [axes.get_title() for axes in sheet.axes] == list(WORLDS)
    assert "Louvain (given graph = true)" in caption_of(sheet)
    assert "intervals are in the data" in caption_of(sheet)
    assert len({axes.get_yscale() for axes in sheet.axes}) == 1
    assert_legible(sheet, monkeypatch)
    where = "Two, Method 1, ρ = 0.2, keep = nothing"
    table = rows(export(study, "transfer", tmp_path / "t.csv", where=where)[0])
    sums = study.task_values("steps", world="Two", method="Method 1, ρ = 0.2", keep="nothing")
    assert [float(row["mean"]) for row in table] == sums.mean(axis=0).tolist()


def test_a_studys_table_has_a_column_for_each_world(study, tmp_path):
    latex, data, *_ = export(
        study, "table", tmp_path / "t.tex", baseline="Louvain", where="keep=skills"
    )
    means, differences = latex.read_text().split(r"\begin{table}")[1:]
    assert all("Method & Seeds & One & Two & Three" in part for part in (means, differences))
    assert "less Louvain" in differences
    for row in rows(data):
        where = {"world": row["world"], "keep": "skills"}
        ours, theirs = (
            study.values("total_steps", method=m, **where) for m in (row["method"], "Louvain")
        )
        assert float(row["total_steps"]) == ours.mean()
        assert float(row["total_steps_less_Louvain"] or 0) == (ours - theirs).mean()


def test_a_study_exports_its_methods_with_their_references(study, tmp_path):
    text, references, _ = export(study, "methods", tmp_path / "m.tex")[:3]
    assert text.read_text().isascii()
    assert "Evans" in text.read_text()
    assert "Evans" in references.read_text(encoding="utf-8")


def test_nodes_keep_their_names_in_every_export(tmp_path):
    names = ["Çavuş", "<b>&", "$x_1$", "=SUM(1)", "Привет"]
    run = askac.run(nx.path_graph(names), start=names[0], goal=names[-1], episodes=3)
    svg, nodes, edges, *_ = export(run, "graph", tmp_path / "g.svg")
    assert all(name in svg.read_text("utf-8") for name in ("Çavuş", "&lt;b&gt;&amp;", "$x_1$"))
    assert {row["observation"].lstrip("'") for row in rows(nodes)} == set(names)
    assert (rows(edges)[0]["u_observation"], rows(edges)[0]["v_observation"]) == tuple(names[:2])
    graph = nx.read_graphml(export(run, "graph", tmp_path / "g.graphml")[0])
    assert {name for _, name in graph.nodes(data="observation")} == set(names)
    assert "Привет" in export(run, "events", tmp_path / "e.jsonl")[0].read_text("utf-8")


def test_a_replay_page_has_the_whole_session_and_a_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = askac.Session("two-rooms", episodes=6)
    session.run()
    session.bookmark("The very end")
    session.seek(episode=2)
    page, note, copy = export(session, "replay", "run.html")
    assert [mark.name for mark in askac.open_session(copy).bookmarks] == ["The very end"]
    made = page.read_bytes()
    page.unlink()
    main(shlex.split(json.loads(note.read_bytes())["command"])[1:])
    assert page.read_bytes() == made


@pytest.mark.parametrize("world", ["hanoi-4", "graph"])
def test_no_name_is_struck_through_by_the_frame_of_the_start_or_the_goal(world, monkeypatch):
    choices = {"tasks": [("Myriel", "Gavroche")]} if world == "graph" else {}
    run = askac.run(nx.les_miserables_graph() if choices else world, episodes=60, **choices)
    sheet = run.figure("graph", width="two")
    assert_legible(sheet, monkeypatch)
    (axes,) = sheet.axes
    frames = [line for line in axes.lines if line.get_linestyle() == "-"]
    names = {text.get_text(): text.get_window_extent().padded(-2) for text in axes.texts}
    assert len(frames) == 2
    assert names.keys() >= ({"Myriel", "Gavroche"} if choices else {"AAAA", "CCCC"})
    for frame in frames:
        assert not frame.get_window_extent().count_overlaps(list(names.values()))


@pytest.mark.parametrize(
    ("graph", "width"), [(nx.les_miserables_graph(), "two"), ("hanoi-3", "one")]
)
def test_a_graph_with_many_names_takes_two_columns(graph, width):
    run = askac.run(graph, episodes=20)
    assert run.figure("graph").get_figwidth() == run.figure("graph", width=width).get_figwidth()
