"""Louvain skills, eigenoptions, covering options and the controls, against networkx."""

import networkx as nx
import numpy as np
import pytest

import askac_core as askac
from askac_core.agents.baselines.spectral import smoothest
from askac_core.agents.recipe import Recipe
from askac_core.graphs.dynamo import louvain_levels
from askac_core.worlds import generate

ROOMS = generate.rooms(2, 3, 5, extra_doors=0.5, seed=3)


def graph_of(world):
    moves = world.transitions()
    graph = nx.Graph()
    graph.add_nodes_from(np.unique(moves["state"]).tolist())
    graph.add_edges_from((u, v) for u, v in moves[["state", "next_state"]].tolist() if u != v)
    return graph


def told(world, agent, **choices):
    return Recipe.make(world, agent=agent, given_graph=True, **choices).learner().skills()


def end_of(world, option, state):
    while True:
        state = int(world.moves["to"][state, option.action(state)])
        if option.has_ended(state):
            return state


def test_louvains_levels_have_the_modularity_of_networkxs():
    graph = graph_of(world := askac.load_world("six-rooms"))

    def modularities(partitions):
        return [nx.community.modularity(graph, level, resolution=0.05) for level in partitions]

    def ours(seed):
        levels = louvain_levels(np.array(graph.edges), world.size, 0.05, seed)
        return [[np.flatnonzero(at == c) for c in range(at.max() + 1)] for at in levels]

    found = [modularities(ours(seed)) for seed in range(20)]
    expected = [
        modularities(nx.community.louvain_partitions(graph, resolution=0.05, seed=seed))
        for seed in range(20)
    ]
    for level in (0, 1, 2, -1):
        mean, oracle = (np.mean([run[level] for run in runs]) for runs in (found, expected))
        assert mean == pytest.approx(oracle, rel=0.01)


def test_a_higher_louvain_skill_chooses_among_the_level_below_and_arrives():
    skills = told(world := askac.load_world("four-rooms"), "louvain")
    levels = {skill: int(skill.name.split()[1].strip(":")) for skill in skills}
    assert max(levels.values()) >= 3
    for skill, level in levels.items():
        assert {levels[part] for part in skill.parts} == ({level - 1} if level > 1 else set())
        assert not skill.starts & skill.ends
        assert all(end_of(world, skill, start) in skill.ends for start in skill.starts)


@pytest.mark.parametrize("world", [ROOMS, generate.rooms(3, 3, 6, seed=1)], ids=["dense", "sparse"])
def test_the_eigenvectors_are_those_of_networkxs_laplacian(world):
    graph = graph_of(world)
    _, expected = np.linalg.eigh(nx.normalized_laplacian_matrix(graph).toarray())
    found = smoothest(nx.to_scipy_sparse_array(graph, dtype=float), 4)
    assert np.abs(found @ expected[:, 1:5]) == pytest.approx(np.eye(4), abs=1e-6)


def test_eigenoptions_agree_with_value_iteration():
    graph = graph_of(ROOMS)
    states, moves = np.array(graph), ROOMS.moves["to"]
    vectors = smoothest(nx.to_scipy_sparse_array(graph, dtype=float), 3)
    skills = told(ROOMS, "eigenoptions", eigenvectors=3)
    for skill, vector in zip(skills, [s * v for v in vectors for s in (1, -1)], strict=True):
        heights, values = np.zeros((2, ROOMS.size))
        heights[states] = vector
        for _ in range(300):
            q = heights[moves] - heights[:, None] + 0.9 * values[moves]
            values = np.maximum(q.max(axis=1), 0)
        assert skill.starts == set(states[values[states] > 1e-9].tolist())
        assert all(q[s, a] == pytest.approx(values[s]) for s, a in skill.policy.items())


def test_eigenoptions_agree_with_simpleoptions():
    pytest.importorskip("simpleoptions", reason="it comes with the extra `peers`")
    from benchmarks.tabular_peers import simpleoptions_eigenoptions

    world = ROOMS.with_task(ROOMS.starts[0], None)
    theirs = {
        frozenset(state for state in option.pvf if option.initiation(state)): option
        for option in simpleoptions_eigenoptions(world, 4)[2:]  # it climbs the constant one too
    }
    for skill in told(ROOMS, "eigenoptions", eigenvectors=3):
        actions = theirs[skill.starts].primitive_policy
        assert np.mean([actions[s] == action for s, action in skill.policy.items()]) > 0.97


def test_covering_options_join_the_extremes_of_each_fiedler_vector():
    graph, skills = graph_of(ROOMS), told(ROOMS, "covering-options", covering_pairs=3)
    for there, back in zip(skills[::2], skills[1::2], strict=True):
        fiedler = np.linalg.eigh(nx.normalized_laplacian_matrix(graph).toarray())[1][:, 1]
        heights = dict(zip(graph, fiedler, strict=True))
        (start,), (end,) = there.starts, there.ends
        assert sorted([heights[start], heights[end]]) == pytest.approx([min(fiedler), max(fiedler)])
        assert (back.starts, back.ends) == ({end}, {start})
        assert len(there.policy) == nx.shortest_path_length(graph_of(ROOMS), start, end)
        graph.add_edge(start, end)


def test_the_controls_are_what_they_say():
    def skills(agent, **choices):
        learner = Recipe.make(ROOMS, agent=agent, episodes=20, **choices).learner()
        learner.advance()
        return learner.skills()

    (to_goal,) = skills("goal-only")
    assert (to_goal.ends, len(to_goal.starts)) == (set(ROOMS.goals), ROOMS.states - 1)
    assert not skills("goal-only", goal_skill=False)

    choices = {"random_subgoals": 5, "skill_reach": 12, "goal_skill": False}
    one, other = (skills("random-subgoals", seed=seed, **choices) for seed in (0, 1))
    assert [len(skill.starts) for skill in one] == [12] * 5
    assert {skill.ends for skill in one} != {skill.ends for skill in other}


@pytest.mark.parametrize("agent", ["eigenoptions", "louvain"])
def test_skills_cover_the_graph_once_it_has_stopped_growing(agent):
    for seed in range(3):
        result = askac.run("four-rooms", agent, seed=seed, episodes=20)
        covered = set().union(*(skill.starts | skill.ends for skill in result.skills))
        assert covered == set(result.snapshot.nodes["state"].tolist())


def test_only_states_where_a_skill_really_ends_are_shown_as_subgoals():
    nodes = askac.run("four-rooms", "louvain", louvain_rho=0.001, episodes=20).snapshot.nodes
    assert 0 < nodes["subgoal"].sum() < len(nodes)
