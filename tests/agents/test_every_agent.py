"""One contract and one determinism test, over every agent in every built-in world."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from askac_core.agents.catalog import agents_for
from askac_core.agents.learner import Learner, Until
from askac_core.agents.recipe import Recipe
from askac_core.record.history import History
from askac_core.worlds.catalog import BUILT_IN, load_world

WORLDS = {name: load_world(name) for name in BUILT_IN}
CASES = [(name, agent, {}) for name, world in WORLDS.items() for agent in agents_for(world)] + [
    ("two-rooms", "askac", {"preset": "paper", "subpolicy_episodes": 30}),
    ("two-rooms", "askac", {"intra_option": True}),
    ("two-rooms", "askac", {"discount": "decision"}),
    ("two-rooms", "askac", {"slip": 0.2}),
    ("two-rooms", "askac-plus", {"slip": 0.2}),
    ("two-rooms", "askac", {"discovery": "louvain"}),
    ("two-rooms", "askac", {"discovery": "eigenoptions", "entropy_threshold": 3, "slip": 0.1}),
    ("two-rooms", "askac", {"couple_actions": True, "entropy_threshold": 3, "max_complexes": 20}),
    ("two-rooms", "askac", {"complex_value": "update", "skill_reward": "last"}),
    ("two-rooms", "askac-plus", {"discovery": "covering"}),
    ("two-rooms", "askac", {"tasks": 5, "episodes": 5, "test_every": 700}),
    ("two-rooms", "askac", {"tasks": 5, "episodes": 5, "keep": "nothing", "given_graph": True}),
    ("two-rooms", "askac-plus", {"tasks": 5, "episodes": 5, "given_graph": True}),
    ("hanoi-3", "askac", {}),
    ("hanoi-3", "askac-plus", {"tasks": 5, "episodes": 5}),
]
SINGLE_STEPS = 300


@pytest.fixture(params=CASES, ids=lambda case: "-".join([*case[:2], *case[2]]))
def recipe(request):
    world, agent, choices = request.param
    short = {"seed": 3, "episodes": 25, "max_steps": 1500, "coupling_after": 2, "revalue_after": 8}
    return Recipe.make(WORLDS.get(world, world), agent=agent, **short | choices)


def look_around(learner):
    snapshot, agent = learner.snapshot(), learner.agent
    reports = [learner.describe_state(snapshot.state)]
    reports += [agent.describe_option(o, None) for o in range(len(snapshot.options))[-3:]]
    communities, _ = agent.preview_communities(0.3)
    assert len(communities) == len(snapshot.nodes)
    assert np.isin(agent.preview_couplings(2.0), snapshot.nodes["state"]).all()
    json.dumps([asdict(report) for report in reports], allow_nan=False)


def test_the_record_adds_up(recipe):
    learner = recipe.learner()
    learner.advance()
    history, snapshot = learner.take_history(), learner.snapshot()
    episodes = history.episodes
    assert learner.finished
    assert episodes["episode"].tolist() == list(range(1, 26))
    assert episodes["step"].tolist() == episodes["steps"].cumsum().tolist()
    assert episodes["step"][-1] == snapshot.moment.step
    assert (episodes["skills"] <= episodes["decisions"]).all()
    assert (episodes["decisions"] <= episodes["steps"]).all()
    assert (episodes["steps"] <= 1500).all()
    assert np.isfinite(snapshot.nodes["value"]).all()
    assert np.isin([snapshot.edges["u"], snapshot.edges["v"]], snapshot.nodes["state"]).all()
    couplings = [event for event in history.events if event.kind == "coupling"]
    assert [event.complex for event in couplings] == np.flatnonzero(
        snapshot.options["size"] > 1
    ).tolist()


def test_single_steps_bulk_and_checkpoints_agree_and_looking_changes_nothing(recipe):
    bulk = recipe.learner()
    bulk.advance()
    history = bulk.take_history()

    learner, parts = recipe.learner(), []
    for episodes in (1, 12, 22):
        learner.advance(Until(episodes=episodes))
        for _ in range(SINGLE_STEPS):
            learner.advance(Until(step=learner.moment.step + 1))
        look_around(learner)
        parts.append(learner.take_history())
        before = learner.snapshot()
        learner = Learner(recipe.world, recipe.params, learner.checkpoint())
        assert learner.snapshot() == before
    learner.advance()

    assert History.joined([*parts, learner.take_history()]) == history
    assert learner.snapshot() == bulk.snapshot()
    ours, theirs = learner.agent.save(), bulk.agent.save()
    assert [name for name in ours if ours[name].tobytes() != theirs[name].tobytes()] == []
