import csv
import json
import math
import os
import pickle
import signal
import threading
from typing import get_args, get_origin, get_type_hints, is_typeddict

import gymnasium
import networkx as nx
import numpy as np
import pytest
from gymnasium.spaces import Discrete
from pydantic import TypeAdapter

import askac_core as askac
from askac_core.agents.recipe import Recipe
from askac_core.experiments import runs
from askac_core.experiments.runs import RunSummary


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


def test_success_that_cannot_be_known_is_unknown_until_the_user_says_what_it_is(tmp_path):
    class Corridor(gymnasium.Env):  # both of its ends pay alike
        observation_space, action_space = Discrete(6), Discrete(2)

        def reset(self, seed=None, options=None):
            self.at = 1
            return self.at, {}

        def step(self, action):
            self.at += 2 * action - 1
            return self.at, -1, self.at in (0, 5), False, {}

    run = askac.run(Corridor(), "q-learning", episodes=20, out=tmp_path / "run")
    assert np.isnan(run.episodes["success"]).all()
    assert [run.summary[name] for name in ("final_success", "converged")] == [None, None]
    assert run.summary["verdict"]["grade"] == "unknown"
    assert askac.load(tmp_path / "run").summary == run.summary
    assert "–" in run._repr_html_()
    swept = askac.sweep(Corridor(), "q-learning", episodes=20, seeds=2, jobs=1, out=tmp_path)
    assert swept.estimate("final_success").n == 0
    for file, column in (("run/episodes.csv", "success"), ("runs.csv", "final_success")):
        rows = csv.DictReader((tmp_path / file).read_text().splitlines())
        assert {row[column] for row in rows} == {""}

    told = askac.sweep(Corridor(), "q-learning", success="state=5", seeds=1, jobs=1)
    assert told.values("final_success").item() < 0.2  # it takes the nearer end
    assert told.run().outcome.success == told.values("final_success").item()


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


def test_skills_too_many_to_take_out_do_not_cost_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr("askac_core.skills.option_set.MAX_POLICY_ROWS", 10)
    with pytest.warns(match="kept without its skills"):
        run = askac.run("two-rooms", episodes=20, out=tmp_path)
    assert askac.load(tmp_path).history == run.history
    with pytest.raises(askac.InputError, match="These are more"):
        run.skills  # noqa: B018


def test_a_pickled_run_keeps_its_skills(result):
    copy = pickle.loads(pickle.dumps(result))
    assert copy.summary == result.summary
    assert copy.skills.to_bytes() == result.skills.to_bytes()


def test_a_recipe_runs_and_keywords_go_before_it(tmp_path):
    (recipe := tmp_path / "mine.toml").write_text('world = "taxi"\nrho = 2\nepisodes = 9')
    assert askac.run(recipe, episodes=3).params == Recipe.make("taxi", rho=2, episodes=3).params
    recipe.write_text('world = "taxi"\nrho = true')
    with pytest.raises(askac.InputError, match="rho must be a number"):
        askac.run(recipe)


@pytest.mark.parametrize(
    ("world", "choices"),
    [("two-rooms", {"tasks": 2, "test_every": 500}), ("pinball-easy", {"max_steps": 20})],
)
def test_a_summary_is_of_its_declared_type(world, choices):
    def check(value, kind):
        if is_typeddict(kind):
            assert type(value) is dict
            fields = get_type_hints(kind)
            assert kind.__required_keys__ <= value.keys() <= fields.keys()
            for name, part in value.items():
                check(part, fields[name])
        elif get_origin(kind) is list:
            for part in value:
                check(part, *get_args(kind))
        else:
            assert TypeAdapter(kind).validate_python(value, strict=True) == value

    check(askac.run(world, episodes=3, **choices).summary, RunSummary)
