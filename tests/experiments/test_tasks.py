"""Tasks, budgets, greedy tests and skills, as runs and sweeps report them."""

import json
import shlex
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import askac_core as askac
from askac_core.agents import given_skills
from askac_core.cli import main

MAP = "#########\n#S..#...#\n#.......#\n#...#..G#\n#########\n"
METHODS = {"Flat": {"agent": "q-learning"}, "Skills": {"agent": "askac"}}


def test_a_run_reports_each_task():
    run = askac.run(MAP, tasks=[(10, 34), (16, 15)], episodes=30)
    episodes, summary = run.episodes, json.loads(json.dumps(run.summary))
    assert episodes["task"].tolist() == [1] * 30 + [2] * 30
    assert [(t["start"], t["goal"], t["optimal_steps"]) for t in summary["tasks"]] == [
        (10, 34, 8),
        (16, 15, 1),
    ]
    assert summary["tasks"][1]["total_steps"] == episodes["steps"][30:].sum()
    final = episodes["steps"][[27, 28, 29, 57, 58, 59]]
    assert summary["final_steps"] == final.mean()
    assert run.outcome.above_shortest == pytest.approx(final.sum() / (3 * 8 + 3 * 1) - 1)
    assert "last 6 episodes of its 2 tasks" in run.outcome.text


def test_a_sweep_keeps_the_cost_of_each_task_and_gives_every_method_the_same_ones():
    vary = {"keep": ["skills", "nothing"]}
    swept = askac.sweep([MAP], methods=METHODS, vary=vary, tasks=3, episodes=5, seeds=2, jobs=1)
    where = {"method": "Skills", "keep": "nothing"}
    runs = [swept.run(seed, **where) for seed in (0, 1)]
    costs = np.array([run.episodes["steps"].reshape(3, 5).sum(axis=1) for run in runs])
    np.testing.assert_array_equal(swept.task_values("steps", world="map", **where), costs)
    tasks, cost = swept.by_task("steps", **where)
    assert (tasks.tolist(), cost.mean.tolist()) == ([1, 2, 3], costs.mean(axis=0).tolist())
    shortest = swept.task_values("optimal_steps")
    assert (shortest == [[task[2] for task in run.recipe.tasks] for run in runs]).all()
    assert swept.optimum(world="map") is None  # the map's own task was never run


def test_with_a_budget_every_curve_runs_to_it_and_its_area_is_the_metric():
    swept = askac.sweep(MAP, methods=METHODS, tasks=2, budget=1500, test_every=500, seeds=2, jobs=1)
    assert (swept.values("total_steps") == 3000).all()
    for method in METHODS:
        run, (x, y) = swept.run(method=method), swept.curve("reward", by="steps", method=method)
        assert x[-1] == swept.steps_reached(method=method) == 3000
        assert np.isfinite(y.mean).all()
        area = swept.estimate("area_under_curve", method=method).mean
        assert y.mean.mean() == pytest.approx(area)
        episodes, _ = swept.curve("steps", method=method)
        assert 0.9 < episodes[-1] / swept.values("total_episodes", method=method).min() <= 1

        x, y = swept.test_curve("steps", method=method)
        both = run.tests["steps"], swept.run(1, method=method).tests["steps"]
        assert x.tolist() == run.tests["step"].tolist() == list(range(500, 3001, 500))
        np.testing.assert_array_equal(y.mean, np.mean(both, axis=0))
        assert run.summary["test_steps"] == run.tests["steps"][[2, 5]].mean()


def test_tasks_are_listed_by_the_users_own_names(tmp_path):
    graph, tasks = nx.les_miserables_graph(), [("Myriel", "Gavroche")]
    swept = askac.sweep(graph, "q-learning", tasks=tasks, episodes=5, seeds=1, jobs=1, out=tmp_path)
    run = askac.load(tmp_path).run()
    assert [(task["start"], task["goal"]) for task in run.summary["tasks"]] == tasks
    assert "Myriel" in dict(run.graph().nodes(data="observation")).values()
    assert swept.task_values("optimal_steps").item() == nx.shortest_path_length(graph, *tasks[0])


def test_listed_tasks_go_through_the_command_line(tmp_path):
    swept = askac.sweep("two-rooms", tasks=[(24, 30), (30, 47)], episodes=3, seeds=1, jobs=1)
    main([*shlex.split(swept.command)[1:], "--jobs=1", f"--out={tmp_path / 'sweep'}"])
    np.testing.assert_equal(askac.load(tmp_path / "sweep").runs, swept.runs)
    for name, tasks in (("ids", "24>30 30>47"), ("json", "[[24, 30], [30, 47]]")):
        main(["run", "two-rooms", f"--tasks={tasks}", "--episodes=3", f"--out={tmp_path / name}"])
        assert askac.load(tmp_path / name).history == swept.run().history


@pytest.mark.parametrize(
    ("worlds", "arguments", "message"),
    [
        (["two-rooms", "pinball-easy"], {"tasks": 2}, "pinball-easy cannot have tasks"),
        (["#######\n#S.G#.#\n#######\n"], {"tasks": [(8, 9), (8, 12)]}, "Task 2"),
        (["two-rooms"], {"tasks": "[[1, 2"}, "tasks must be like"),
        (["two-rooms"], {"budget": 10**6, "test_every": 10}, "at most 10,000 tests"),
    ],
)
def test_an_impossible_study_is_refused_before_any_work(worlds, arguments, message, tmp_path):
    with pytest.raises(askac.InputError, match=message):
        askac.sweep(worlds, out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


def test_skills_come_from_a_saved_run_and_stay_with_the_sweep_that_was_given_them(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    learned = askac.run("two-rooms", episodes=30, out="run")
    with monkeypatch.context() as patch:
        patch.setattr("askac_core.agents.learner.Learner.advance", None)
        skills = askac.load("run").skills
    assert len(replace(learned, fetch_skills=None).skills) == len(skills)  # as in the first format
    assert [option.name for option in skills] == [option.name for option in learned.skills] != []
    skills.save("mine.skills")

    flags = ["two-rooms", "--skills=mine.skills", "--episodes=5"]
    main(["run", *flags, "--out=given"])
    main(["sweep", *flags, "--seeds=1", "--jobs=1", "--out=sweep"])
    expected = askac.run("two-rooms", skills=skills, episodes=5).history
    monkeypatch.setattr(given_skills, "_KNOWN", {})  # as in another process
    assert askac.load("sweep").run().history == askac.load("given").history == expected
