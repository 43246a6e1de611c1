"""Algorithm 1 and the subpolicies, on what real runs have seen, against networkx."""

import networkx as nx
import numpy as np
import pytest

from askac_core.agents.recipe import Recipe
from askac_core.skills import subgoals


def learned(world, **choices):
    learner = Recipe.make(world, agent="aska", **choices).learner()
    learner.advance()
    return learner


def directed_graph(agent):
    moves = agent.graph.transitions()
    return nx.DiGraph(zip(moves["state"].tolist(), moves["next_state"].tolist(), strict=True))


def skills_of(agent):
    alive = np.flatnonzero(agent.options()["alive"]).tolist()
    return {
        report.subgoals[0]: report for report in (agent.describe_option(o, None) for o in alive)
    }


@pytest.mark.parametrize(("world", "episodes"), [("four-rooms", 2), ("taxi", 40)])
def test_algorithm_1_less_the_states_that_cannot_reach_the_subgoal(world, episodes):
    agent = learned(world, episodes=episodes).agent
    graph, community = directed_graph(agent), agent.builder.communities
    served = {goal: {community[goal]} for goal in agent.graph.goals().tolist()}
    for u, v in graph.edges:
        if community[u] != community[v]:
            for end in (u, v):
                served.setdefault(end, set()).update(community[[u, v]])
    expected = {
        subgoal: nx.ancestors(graph.subgraph(n for n in graph if community[n] in near), subgoal)
        for subgoal, near in served.items()
    }
    found = {subgoal: set(report.initiation) for subgoal, report in skills_of(agent).items()}
    assert found == {subgoal: states for subgoal, states in expected.items() if states}


def test_solved_subpolicies_take_shortest_known_paths():
    agent = learned("four-rooms", episodes=5).agent
    graph = directed_graph(agent)
    for subgoal, report in skills_of(agent).items():
        region = graph.subgraph([*report.initiation, subgoal])
        assert report.route[-1] == subgoal
        assert len(report.route) - 1 == nx.shortest_path_length(region, report.route[0], subgoal)


def test_trained_subpolicies_arrive_and_their_steps_are_counted():
    learner = learned("two-rooms", episodes=12, preset="paper")
    arrived = [report.route[-1] == end for end, report in skills_of(learner.agent).items()]
    assert np.mean(arrived) > 0.9
    by_episode = learner.take_history().episodes["training_steps"]
    assert by_episode.sum() > 10_000
    assert by_episode.sum() <= learner.snapshot().facts["training_steps"]


def test_no_skill_leads_into_a_hole(tmp_path):
    path = tmp_path / "lake.txt"
    path.write_text("SFFFFF\nFHFHFF\nFFFFFH\nHFFHFF\nFFFFFG\n")
    learner = learned(path, episodes=300)
    holes = {7, 9, 17, 18, 21}
    assert holes <= set(learner.snapshot().nodes["state"].tolist())
    assert not holes & {state for r in skills_of(learner.agent).values() for state in r.route}


def test_borders_are_thinned_to_fit_but_the_goal_stays(monkeypatch):
    monkeypatch.setattr(subgoals, "MAX_MEMBERS", 2_000)
    learner = learned("four-rooms", episodes=5)
    skills = skills_of(learner.agent)
    assert 1_500 < sum(len(report.initiation) for report in skills.values()) <= 2_000
    assert learner.world.goals[0] in skills
