"""The tuning procedure: its budget, its cost, and what it refuses to pick."""

import csv
from collections import Counter

import numpy as np
import pytest

import askac_core as askac
from askac_core.agents.recipe import Recipe
from askac_core.experiments.tuning import (
    SPACE,
    finds_subgoals,
    must_find_subgoals,
    tune,
    tuning_maps,
)
from askac_core.worlds import generate

WORLDS = [generate.rooms(1, 2, 4, seed=1), generate.maze(3, 3, seed=1)]
SMALL = {"trials": 8, "seeds": 2, "episodes": 20, "jobs": 1}
AGENTS = ["q-learning", "options"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tuning")


@pytest.fixture(scope="module")
def tuned(folder):
    return tune(WORLDS, AGENTS, out=folder, **SMALL)


def test_every_agent_has_the_same_budget_and_begins_with_the_same_rates(tuned):
    flat, skilled = ([t.values for t in tuned.searches[agent].trials] for agent in AGENTS)
    assert len({str(values) for values in flat}) == len({str(v) for v in skilled}) == 8
    assert [ours.items() < theirs.items() for ours, theirs in zip(flat, skilled, strict=True)][
        :4
    ] == [True] * 4
    assert Counter(values["alpha"] for values in flat[:4]) == Counter(SPACE["alpha"])
    assert "intra_option" not in flat[0]


def test_later_trials_change_each_parameter_of_the_best_in_turn(tuned):
    trials = tuned.searches["q-learning"].trials
    changed = []
    for number in range(4, 8):
        best = min(trials[:number], key=lambda trial: trial.cost)
        ((name, _),) = trials[number].values.items() - best.values.items()
        changed.append(name)
    assert sorted(changed) == ["alpha", "epsilon", "epsilon_decay", "frontier_episodes"]


@pytest.mark.parametrize("agent", AGENTS)
def test_the_pick_is_the_cheapest_and_its_cost_is_that_of_its_runs_made_alone(tuned, agent):
    def steps_a_success(world):
        runs = [askac.run(world, seed=s, episodes=20, **tuned.best[agent]) for s in (1000, 1001)]
        steps, successes = (sum(r.episodes[c].sum() for r in runs) for c in ("steps", "success"))
        return steps / successes

    cost = tuned.picks[agent].cost
    assert cost == pytest.approx(np.sqrt(np.prod([steps_a_success(world) for world in WORLDS])))
    assert cost == min(trial.cost for trial in tuned.searches[agent].trials)


def test_the_same_call_again_runs_nothing_and_the_table_has_every_trial(tuned, folder):
    logs = {path: path.read_bytes() for path in folder.glob("round-*/runs.bin")}
    assert tune(WORLDS, AGENTS, out=folder, **SMALL).best == tuned.best
    assert logs and all(path.read_bytes() == content for path, content in logs.items())
    rows = list(csv.DictReader((folder / "tuning.csv").read_text("utf-8-sig").splitlines()))
    assert Counter(row["method"] for row in rows) == dict.fromkeys(AGENTS, 8)


@pytest.mark.parametrize("name", ["tuning.csv", "tuned.toml"])
def test_a_file_of_the_users_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(askac.InputError, match=f"holds {name} already"):
        tune(WORLDS, AGENTS, out=tmp_path, **SMALL)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_given_values_stay_and_a_small_space_is_not_repeated():
    methods = {"Mine": {"agent": "q-learning", "epsilon": 0.1, "frontier_episodes": 0}}
    vary = {"alpha": "0.01,1", "epsilon_decay": [1]}
    tuned = tune(WORLDS[0], methods=methods, vary=vary, **SMALL)
    assert tuned.best == {"Mine": methods["Mine"] | {"alpha": 1, "epsilon_decay": 1}}
    assert len(tuned.searches["Mine"].trials) == 2


def test_a_planner_to_the_goal_is_not_picked_though_it_is_cheaper():
    rates = {"alpha": 0.5, "epsilon": 0.1, "epsilon_decay": 1, "intra_option": False}
    fixed = {**rates, **SMALL, "discovery_episode": 3, "frontier_episodes": 0}
    tuned = tune("four-rooms", "bc", vary={"skill_reach": [60, 10_000]}, **fixed)
    near, everywhere = sorted(tuned.searches["bc"].trials, key=lambda t: t.values["skill_reach"])
    assert everywhere.cost < near.cost
    assert tuned.picks["bc"] is near
    with pytest.raises(askac.InputError, match="None of the 1 settings of bc found subgoals"):
        tune("four-rooms", "bc", skill_reach=10_000, **fixed)


@pytest.mark.parametrize("agent", ["aska", "louvain", "eigenoptions", "random-subgoals"])
def test_every_method_can_widen_its_goal_skill_but_not_into_a_planner(agent):
    wide, usual = (Recipe.make("two-rooms", agent=agent, rho=r, episodes=5) for r in (0.001, 1))
    assert must_find_subgoals(wide)
    assert finds_subgoals(usual) and not finds_subgoals(wide)


@pytest.mark.parametrize("agent", ["bc", "scc"])
def test_the_defaults_of_bc_and_scc_find_subgoals(agent):
    places = [(world, seed) for world in tuning_maps() for seed in (1000, 1001, 1002)]
    recipes = [Recipe.make(world, agent=agent, seed=seed, episodes=20) for world, seed in places]
    assert np.mean([finds_subgoals(recipe) for recipe in recipes]) >= 2 / 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agent": "q-learning", "trials": 0}, "trials must be from 1"),
        ({}, "either agent or methods"),
        ({"agent": "q-learning", "vary": {"rho": [1, 2]}}, "rho cannot be tuned"),
        ({"agent": "q-learning", "vary": {"alpha": [1, 2]}}, "alpha must be"),
        ({"agent": "q-learning", "max_steps": 1}, "reached the goal"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(askac.InputError, match=message):
        tune(WORLDS, **SMALL | arguments)
