"""Agents in continuous worlds: their update rules by hand, their skills, and what they achieve."""

from itertools import pairwise
from pathlib import Path

import gymnasium
import networkx as nx
import numpy as np
import pytest

from askac_core.agents.continuous.features import encode
from askac_core.agents.learner import Learner, Until
from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.worlds.catalog import load_world

TABLES = Path(__file__).parents[3] / "shared" / "pinball"
EASY = load_world("pinball-easy")


def trained(world=EASY, episodes=60, **choices):
    learner = Recipe.make(world, episodes=episodes, **choices).learner()
    learner.advance()
    return learner


def final(world, seeds, **choices):
    """The mean return and decisions over the last ten of 300 episodes."""
    runs = [trained(world, 300, seed=seed, **choices).take_history() for seed in range(seeds)]
    episodes = np.concatenate([run.episodes[-10:] for run in runs])
    return episodes["reward"].mean(), episodes["decisions"].mean()


@pytest.fixture(scope="module")
def askac():
    learner = trained()
    return learner, learner.snapshot(), learner.take_history()


class Corridor(gymnasium.Env):
    """Three steps along a line, whatever is done. The first two cost 2, and the last succeeds."""

    observation_space = gymnasium.spaces.Box(0, 1, (2,), np.float64)
    action_space = gymnasium.spaces.Discrete(1)
    places = (0.1, 0.4, 0.7, 1.0)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.array([self.places[0], 0.5]), {}

    def step(self, action):
        self.steps += 1
        done = self.steps == 3
        return np.array([self.places[self.steps], 0.5]), 100.0 if done else -2.0, done, False, {}


def corridor_values(agent):
    """To the learner the goal is worth 100, and a step −10."""
    rates = {"alpha": 0.5, "gamma": 0.9, "trace_decay": 0.5, "replay_segments": 0}
    learner = trained(Corridor(), 1, agent=agent, reward_scale=100, goal_worth=10, **rates)
    return learner.snapshot().nodes["value"][:3].tolist()


def test_sarsa_by_hand():
    errors, fade = [-10, -10, 100], 0.9 * 0.5
    expected = [0.5 * sum(e * fade**k for k, e in enumerate(errors[first:])) for first in range(3)]
    assert corridor_values("sarsa") == pytest.approx(expected)


def test_the_backward_sweep_by_hand():
    online, last = 0.5 * -10, 0.5 * 100
    middle_target = -10 + 0.9 * (last + 100) / 2
    middle = (online + middle_target) / 2
    first = (online - 10 + 0.9 * (middle + middle_target) / 2) / 2
    assert corridor_values("replay-q") == pytest.approx([first, middle, last])


def test_skills_lead_from_one_community_into_another_or_to_the_goal(askac):
    learner, snapshot, _ = askac
    nodes = {node["state"]: node for node in snapshot.nodes}
    options = snapshot.options
    skills = np.flatnonzero(options["alive"] & (options["size"] == 1))
    assert len(skills) > 10
    for skill in skills:
        report = learner.agent.describe_option(skill, None)
        (home,) = {nodes[cell]["community"] for cell in report.initiation}
        assert len(report.initiation) == (snapshot.nodes["community"] == home).sum()
        end = nodes[report.subgoals[0]]
        assert end["goal"] or (end["subgoal"] and end["community"] != home)
        assert len(report.actions) == len(report.initiation)
        assert set(report.actions) <= {-1, 0, 1, 2, 3, 4}
        assert report.route[0] in report.initiation
        assert report.route[-1] == report.subgoals[0]


def test_a_complex_passes_no_community_twice_and_stands_in_for_its_first_skill(askac):
    learner, snapshot, _ = askac
    community = dict(snapshot.nodes[["state", "community"]].tolist())
    alive = np.flatnonzero(snapshot.options["alive"]).tolist()
    reports = {option: learner.agent.describe_option(option, None) for option in alive}
    assert snapshot.counts["tree_height"] >= 3
    for report in reports.values():
        homes = [community[reports[skill].initiation[0]] for skill in report.skills]
        assert len(set(homes)) == len(homes)
        assert [community[cell] for cell in report.subgoals[:-1]] == homes[1:]
        offered = learner.describe_state(report.initiation[0]).options
        (stand_in,) = [o for o in offered if reports[o].skills[0] == report.skills[0]]
        assert len(reports[stand_in].skills) >= len(report.skills)


def test_every_coupling_follows_from_its_evidence(askac):
    couplings = [event for event in askac[2].events if event.kind == "coupling"]
    assert len(couplings) > 3
    for event in couplings:
        skills, pairs = event.evidence["skills"], event.evidence["pairs"]
        p_first = dict(zip(skills["option"], skills["p"], strict=True))
        joint = np.array(pairs["p"])
        entropy = -joint @ np.log(joint / [p_first[first] for first in pairs["first"]])
        assert entropy == pytest.approx(event.evidence["entropy"], abs=1e-9)
        assert entropy <= event.evidence["threshold"]
        best = joint.argmax()
        assert (pairs["first"][best], pairs["second"][best]) == (event.first, event.second)
        assert event.initiation == sorted(
            set(event.first_initiation) - set(event.second_initiation)
        )


def test_previews_say_what_would_happen():
    learner = trained(coupling_after=1000)
    assert "too early" in learner.describe_state(learner.agent.state).verdict.reason
    low, high = (set(learner.agent.preview_couplings(h)) for h in (0.3, 1.5))
    assert low < high
    communities, modularity = learner.agent.preview_communities(3.0)

    learner.change_params({"entropy_threshold": 1.5, "coupling_after": 0})
    cells = learner.snapshot().nodes["state"].tolist()
    assert {cell for cell in cells if learner.describe_state(cell).verdict.pair} == high
    learner.change_params({"rho": 3.0})
    assert learner.snapshot().nodes["community"].tolist() == communities.tolist()
    assert learner.snapshot().facts["modularity"] == modularity


def test_a_running_complex_follows_the_policy_of_the_skill_on_top_of_its_stack():
    learner = trained()
    learner.change_params({"episodes": 61, "epsilon": 0})
    agent, checked = learner.agent, []
    while not learner.finished:
        features = agent.encoder.features
        point = agent.encoder.grid.latest[agent.state]
        tiles = features.active[: encode(features, point)]["index"].copy()
        values = agent.skillset.weights[:, tiles, :-1].sum(axis=1)
        traced = learner.trace()[0]
        if len(stack := traced["options"]) > 1 and not traced["episode_ended"]:
            parts = agent.options()[["first", "second"]]
            assert all(inner in parts[outer].tolist() for outer, inner in pairwise(stack))
            assert values[agent.skillset.roles["head"][stack[-1]]].argmax() == traced["action"]
            checked.append(stack[-1])
    assert len(set(checked)) >= 2


def test_a_change_of_parameters_in_the_middle_of_a_skill_can_be_resumed():
    learner = Recipe.make(EASY, episodes=40).learner()
    learner.advance(Until(episodes=25))
    learner.advance(Until(step=learner.moment.step + 3))
    assert learner.stack
    learner.change_params({"rho": 0.3, "distance_graph": "knn", "temperature": 300})
    assert learner.deciding
    twin = Learner(EASY, learner.params, learner.checkpoint())
    learner.advance()
    twin.advance()
    assert twin.snapshot() == learner.snapshot()


def test_replay_is_bounded_and_goes_on_alike_after_it_has_wrapped_round():
    learner = Recipe.make(EASY, episodes=40, replay_capacity=500).learner()
    learner.advance(Until(episodes=30))
    checkpoint = learner.checkpoint()
    assert learner.moment.step > 2000
    assert len(checkpoint["agent.replay.steps"]) == len(checkpoint["agent.replay.points"]) == 500
    twin = Learner(EASY, learner.params, checkpoint)
    learner.advance()
    twin.advance()
    assert twin.snapshot() == learner.snapshot()


def test_gsl_detects_once():
    events = trained(agent="gsl", gsl_episodes=7).take_history().events
    assert [(event.kind, event.episode) for event in events] == [("communities", 7), ("skills", 7)]


def test_a_chain_grows_back_from_the_goal_until_it_covers_the_start():
    learner = trained(episodes=150, agent="skill-chaining", chain_reach=30)
    snapshot = learner.snapshot()
    link = dict(snapshot.nodes[["state", "community"]].tolist())
    ends = snapshot.options["subgoal"].tolist()
    assert len(ends) >= 3
    assert ends[0] in snapshot.nodes["state"][snapshot.nodes["goal"]]
    assert all(0 <= link[end] < skill for skill, end in enumerate(ends) if skill)
    assert link[snapshot.state] == len(ends) - 1


def test_a_users_own_methods_are_used():
    def thirds(graph):
        return {node: node % 25 // 9 for node in graph}

    def goal_and_middle(graph):
        middle = max((node for node in graph if node % 25 == 12), key=graph.degree)
        return [middle, *(node for node, goal in graph.nodes(data="goal") if goal)]

    snapshot = trained(detector=thirds, criterion=lambda situation: None).snapshot()
    assert (snapshot.counts["communities"], snapshot.counts["complexes"]) == (3, 0)
    options = trained(detector=thirds, subgoal_rule=goal_and_middle).snapshot().options
    skills = options[options["alive"] & (options["size"] == 1)]
    assert len(skills) == 2
    assert 12 in skills["subgoal"] % 25
    assert trained(detector=nx.community.louvain_communities).snapshot().counts["complexes"]


@pytest.mark.parametrize("choice", [{"criterion": "successions"}, {"detector": "rooms"}])
def test_methods_that_need_a_discrete_world_are_refused(choice):
    with pytest.raises(InputError):
        trained(**choice)


@pytest.mark.parametrize("features", ["tile", "coarse", "fourier", "polynomial"])
def test_every_kind_of_feature_stays_finite(features):
    for agent in ("sarsa", "askac"):
        learner = trained(episodes=12, agent=agent, features=features, feature_order=2)
        assert np.isfinite(learner.snapshot().nodes["value"]).all()


def test_askac_learns_mountain_car():
    episodes = trained("gym:MountainCar-v0", 300).take_history().episodes[-100:]
    assert episodes["success"].mean() > 0.6  # random actions never get there in 200 steps


@pytest.mark.skipif(not TABLES.is_dir(), reason="the standard Pinball tables are not at hand")
@pytest.mark.parametrize(("table", "least"), [("simple", 9550), ("hard", 9150)])
def test_the_standard_tables(table, least):
    world = load_world(TABLES / f"pinball_{table}_single.cfg")
    (reward, decisions), (_, uncoupled) = final(world, 5), final(world, 3, agent="aska")
    assert reward >= least
    assert decisions <= uncoupled / 3
