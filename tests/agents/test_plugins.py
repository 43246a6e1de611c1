import random
import re
import subprocess
import sys
import threading
import traceback
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import askac_core as askac
from askac_core.agents import plugins
from askac_core.agents.learner import Learner, Until
from askac_core.agents.methods import METHODS
from askac_core.agents.recipe import Recipe

ROOT = Path(__file__).parents[2]
EXAMPLE = re.search(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.S)[1]
CHOSEN = {"detector": "greedy", "subgoal_rule": "busy", "criterion": "confident"}


@pytest.fixture
def example(tmp_path):
    (tmp_path / "mine.py").write_text(EXAMPLE)
    return tmp_path / "mine.py"


def run(episodes=15, **choices):
    return askac.run("two-rooms", episodes=episodes, **choices)


def same_run(one, other):
    return np.array_equal(one.episodes["steps"], other.episodes["steps"])


def halves(graph):
    nodes = sorted(graph)
    return [nodes[: len(nodes) // 2], nodes[len(nodes) // 2 :]]


def test_the_example_in_the_docs_learns_and_explains_its_couplings(example):
    plugins.load(example)
    result = run(episodes=200, **CHOSEN)
    assert result.episodes["steps"][-10:].mean() < 1.5 * result.summary["optimal_steps"]
    assert CHOSEN.items() <= result.summary["params"].items()
    couplings = [event for event in result.events if event.kind == "coupling"]
    assert couplings
    for coupling in couplings:
        assert (coupling.criterion, coupling.reason) == ("confident", "What follows is worth 500.")
        assert coupling.evidence["value"] >= 500


def test_the_command_line_gives_the_same_run(example, tmp_path):
    flags = [f"--{kind.replace('_', '-')}={name}" for kind, name in CHOSEN.items()]
    command = ["run", "two-rooms", "--episodes=15", "--plugin", example, "--out", tmp_path / "out"]
    subprocess.run([sys.executable, "-m", "askac_core", *command, *flags], cwd=ROOT, check=True)
    stored = askac.load(tmp_path / "out")  # without the plug-in
    plugins.load(example)
    assert same_run(stored, run(**CHOSEN))


def test_a_sweep_carries_functions_to_its_workers_and_tracebacks_back(example):
    def broken(graph):
        return {}["absent"]

    plugins.load(example)
    shared = {"episodes": 15, "criterion": "confident", "jobs": 2}
    swept = askac.sweep("two-rooms", vary={"detector": ["greedy", halves]}, seeds=1, **shared)
    alone = [run(detector=detector, criterion="confident") for detector in ("greedy", halves)]
    assert swept.axes["detector"] == ["greedy", "halves"]
    assert list(swept.runs["total_steps"]) == [one.episodes["steps"].sum() for one in alone]
    with pytest.raises(KeyError) as caught:
        askac.sweep("two-rooms", detector=broken, seeds=2, **shared)
    assert 'return {}["absent"]' in "".join(traceback.format_exception(caught.value))


def test_every_form_of_communities_means_the_same():
    def as_dict(graph):
        return {node: f"half {n}" for n, half in enumerate(halves(graph)) for node in half}

    def as_array(graph):
        return np.arange(len(graph)) >= len(graph) // 2

    first = run(detector=halves)
    assert first.summary["communities"] == 2
    for detector in (as_dict, as_array, lambda graph: map(set, halves(graph))):
        assert same_run(first, run(detector=detector))


def test_algorithm_one_as_a_plugin_equals_ours():
    def borders(graph):
        community = graph.nodes(data="community")
        return [
            node
            for node, goal in graph.nodes(data="goal")
            if goal or any(community[other] != community[node] for other in graph[node])
        ]

    assert same_run(run(episodes=40), run(episodes=40, subgoal_rule=borders))


def test_a_rule_may_give_its_own_initiation_sets():
    def around_goal(graph):
        goals = [node for node, goal in graph.nodes(data="goal") if goal]
        return {goal: nx.ego_graph(graph, goal, 3).nodes for goal in goals}

    assert run(subgoal_rule=around_goal).summary["skills"] == 1


def test_a_function_gets_the_parameters_that_it_names():
    seen = []

    def detector(graph, resolution, params, seed=None, alpha="its own"):
        seen.append((resolution, params.episodes, seed, alpha))
        return [set(graph)]

    run(episodes=1, rho=0.3, seed=4, detector=detector)
    run(episodes=1, rho=0.3, detector=partial(detector, seed=9))
    assert seen == [(0.3, 1, 4, "its own"), (0.3, 1, 9, "its own")]


def test_a_random_detector_repeats_through_previews_and_checkpoints():
    def coin(graph):
        return list(nx.community.fast_label_propagation_communities(graph))

    recipe, outside = Recipe.make("two-rooms", episodes=8, detector=coin), random.getstate()
    whole, parted = recipe.learner(), recipe.learner()
    whole.advance()
    assert random.getstate() == outside
    random.random()
    parted.advance(Until(episodes=1))
    parted.agent.preview_communities(0.3)
    parted = Learner(recipe.world, recipe.params, parted.checkpoint())
    parted.advance()
    assert parted.moment == whole.moment
    assert np.array_equal(parted.agent.nodes()["community"], whole.agent.nodes()["community"])


def test_functions_with_one_name_stay_apart():
    first, second = (lambda graph: [set(graph)]), (lambda graph: halves(graph))
    names = [plugins.named({"detector": f})["detector"] for f in (first, second, first)]
    assert names == ["custom", "custom-2", "custom"]


@pytest.mark.parametrize(
    ("kind", "function", "message"),
    [
        ("detector", lambda graph: None, "returned None. It must return a list of sets"),
        ("detector", lambda graph: [0, 1], r"returned \[0, 1\]"),
        ("detector", lambda graph: halves(graph)[:1], "out of every community"),
        ("detector", lambda graph: [set(graph), {min(graph)}], "in two communities"),
        ("detector", lambda graph: [{*graph, -5}], "-5, which is not a node"),
        ("detector", lambda graph, size: [], "must take the graph.*size"),
        ("subgoal_rule", lambda graph: 7, "returned 7. It must return a list of nodes"),
        ("subgoal_rule", lambda graph: [10**9], "not a node"),
        ("subgoal_rule", lambda graph: {min(graph): [(1, 2)]}, "not a node"),
        ("criterion", lambda situation: True, "returned True. It must return None, a pair"),
        ("criterion", lambda situation: (10**30, -1), "must be a choice at the present state"),
        ("criterion", lambda situation: askac.Verdict(None, "no", {"x": [1]}), "Evidence is a"),
        ("criterion", lambda situation: askac.Verdict(None, "no", {"x": {1}}), "Evidence is a"),
    ],
)
def test_a_bad_answer_is_explained(kind, function, message):
    with pytest.raises(askac.InputError, match=f"'custom'.*{message}"):
        run(**{kind: function})


@pytest.mark.parametrize("kind", METHODS)
def test_an_exception_keeps_its_traceback(kind):
    def broken(subject):
        yield 1 / 0

    with pytest.raises(ZeroDivisionError) as caught:
        run(**{kind: broken})
    assert traceback.extract_tb(caught.tb)[-1].line == "yield 1 / 0"
    assert plugins.traceback_text(caught.value).splitlines()[1].endswith("in broken")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "Cannot read"),
        ("def f(:", "not valid Python.*line 1"),
        ("def f(graph): pass", "has no plug-in"),
        ("import askac_core\n@askac_core.detector\ndef dynamo(graph): pass", "built-in"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    if text:
        (tmp_path / "bad.py").write_text(text)
    with pytest.raises(askac.InputError, match=message):
        plugins.load(tmp_path / "bad.py")


def test_a_name_never_loads_code(example):
    with pytest.raises(askac.InputError, match="--plugin"):
        run(detector=str(example))


def test_a_function_that_cannot_travel_is_named_and_hinders_no_other():
    lock = threading.Lock()
    plugins.named({"detector": lambda graph: lock, "subgoal_rule": halves})
    assert plugins.bundle(["halves"])
    with pytest.raises(askac.InputError, match="'custom' cannot be sent"):
        plugins.bundle()


def test_a_fingerprint_follows_the_file(example):
    plugins.load(example)
    before = plugins.fingerprints(["busy", "dynamo"])
    example.write_text(EXAMPLE.replace(">= 5", ">= 6"))
    plugins.load(example)
    assert plugins.fingerprints(["busy"]).keys() == before.keys() == {"subgoal_rule busy"}
    assert plugins.fingerprints(["busy"]) != before


@pytest.mark.parametrize("agent", ["askac", "askac-plus"])
def test_a_criterion_is_asked_once_for_each_coupling(agent):
    asked = []

    def numbered(situation):
        asked.append(len(asked))
        if len(asked) % 7 == 0:
            for first in situation.choices(situation.state):
                for second in [] if first.ends_at_goal else situation.choices(first.ends_at):
                    return askac.Verdict((first.option, second.option), str(len(asked)))
        return None

    couplings = [e for e in run(agent=agent, criterion=numbered).events if e.kind == "coupling"]
    assert len(couplings) > 1
    assert all(int(coupling.reason) % 7 == 0 for coupling in couplings)
