import csv
import json
import math
import os
import signal
import threading

import networkx as nx
import numpy as np
import pytest

import askac_core as askac
from askac_core.agents.recipe import Recipe
from askac_core.experiments import runs


@pytest.fixture(scope="module")
def result():
    return askac.run("four-rooms", agent="askac", episodes=100, seed=3)


def test_slices_leave_the_run_as_it_is_in_one_piece(result, monkeypatch):
    learner = Recipe.make("four-rooms", agent="askac", episodes=100, seed=3).learner()
    learner.advance()
    monkeypatch.setattr(runs, "_FIRST_SLICE_STEPS", 7)
    seen = []
    sliced = runs.run_recipe(result.recipe, lambda *progress: seen.append(progress))
    assert sliced.history == result.history == learner.take_history()
    assert len(seen) > 5
    assert seen == sorted(seen)
    assert seen[-1] == (100, 100)


def test_the_summary_agrees_with_the_episodes_and_the_graph(result):
    summary, graph = json.loads(json.dumps(result.summary, allow_nan=False)), result.graph()
    assert result.episodes["episode"].tolist() == list(range(1, 101))
    assert summary["final_steps"] == result.episodes["steps"][-10:].mean()
    assert summary["total_steps"] == result.episodes["steps"].sum()
    assert summary["params"]["seed"] == 3
    assert summary["communities"] == len(set(dict(graph.nodes(data="community")).values()) - {-1})
    assert summary["subgoals"] == sum(subgoal for _, subgoal in graph.nodes(data="subgoal"))
    assert nx.is_connected(graph)
    assert len(graph) <= summary["states"]
    assert all(math.dist(graph.nodes[u]["pos"], graph.nodes[v]["pos"]) == 1 for u, v in graph.edges)


def test_a_saved_run_loads_whole_without_its_map_file(tmp_path):
    map_file = tmp_path / "mine.txt"
    map_file.write_text("#########\n#S..#...#\n#.......#\n#...#..G#\n#########\n")
    saved = askac.run(map_file, episodes=30, out=tmp_path / "out")
    map_file.unlink()
    loaded = askac.load((tmp_path / "out").rename(tmp_path / "moved"))
    assert (loaded.history, loaded.snapshot) == (saved.history, saved.snapshot)
    assert loaded.summary == json.loads((tmp_path / "moved/summary.json").read_text())
    rows = list(csv.DictReader((tmp_path / "moved/episodes.csv").read_text().splitlines()))
    for name, column in saved.episodes.items():
        np.testing.assert_array_equal([float(row[name]) for row in rows], column)


def test_earlier_results_are_never_overwritten(result, tmp_path):
    result.save(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(askac.InputError, match="earlier results"):
        askac.run("two-rooms", out=tmp_path)
    with pytest.raises(askac.InputError, match="earlier results"):
        askac.sweep("two-rooms", out=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_ctrl_c_stops_a_long_run():
    done = []

    def progress(episodes, _):
        if not done:
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        done.append(episodes)

    with pytest.raises(KeyboardInterrupt):
        askac.run("six-rooms", "q-learning", episodes=10**6, epsilon=1, progress=progress)
    assert done[-1] < 10**6


def test_results_show_themselves_in_a_notebook_with_names_as_text(tmp_path):
    map_file = tmp_path / "<b>Çavuş.txt"
    map_file.write_text("#######\n#S...G#\n#######\n")
    run = askac.run(map_file, episodes=12)
    swept = askac.sweep(map_file, episodes=12, seeds=2, vary={"rho": [0.5, 1]}, jobs=1)
    for shown in (run._repr_html_(), swept._repr_html_()):
        assert "&lt;b&gt;Çavuş" in shown
        assert "Final steps" in shown
        assert shown.count("<img") == 2
    assert swept.figure("robustness").axes[-1].get_xlabel() == "ρ"
