"""Where the baselines' skills come from, and that they learn."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

import askac_core as askac
from askac_core.agents.baselines.betweenness import BetweennessPeaks, betweenness, peak_subgoals
from askac_core.agents.baselines.components import StrongComponents
from askac_core.agents.baselines.hallways import Rooms, hallway_subgoals
from askac_core.agents.baselines.macrostates import Blocks, best_state_subgoals
from askac_core.params import Params
from askac_core.worlds import taxi
from askac_core.worlds.catalog import load_world
from askac_core.worlds.cells import WALL

BASELINES = ("options", "bc", "scc", "mmsc")


def experience(counts, size, goals=(), values=None, episodes_ended=100):
    """Of an agent that has gone from u to v so many times."""
    rows = [(u, v, count) for (u, v), count in counts.items()]
    moves = np.array(rows, [("state", "i4"), ("next_state", "i4"), ("count", "i8")])
    edges = np.array(sorted({(min(edge), max(edge)) for edge in counts}), np.int32)
    return SimpleNamespace(
        size=size,
        episodes_ended=episodes_ended,
        transitions=lambda: moves,
        edges=lambda: edges,
        goals=lambda: np.array(goals, int),
        values=lambda: np.array(values, float),
    )


def both_ways(edges, count=1):
    return {pair: count for u, v in edges for pair in ((u, v), (v, u))}


def whole_map(world):
    floor = np.flatnonzero(world.cells != WALL).tolist()
    edges = [(u, v) for u in floor for v in world.moves["to"][u].tolist() if u != v]
    return experience(both_ways(edges), world.size, world.goals)


def initiation_sets(skills):
    sets = np.split(skills.members, skills.bounds[1:-1])
    return {s: set(members.tolist()) - {s} for s, members in zip(skills.states, sets, strict=True)}


@pytest.mark.parametrize("seed", range(10))
def test_betweenness_is_that_of_networkx(seed):
    graph = nx.gnp_random_graph(30, 0.04 + seed / 100, seed=seed, directed=True)
    expected = nx.betweenness_centrality(graph, normalized=False)
    found = betweenness(csr_array(nx.to_scipy_sparse_array(graph)), np.arange(30))
    assert found == pytest.approx([expected[node] for node in graph])


def test_betweenness_survives_more_paths_than_a_float_can_count():
    if np.finfo(np.longdouble).max == np.finfo(float).max:
        pytest.skip("this platform has no wider float")
    diamonds = 1100
    graph = nx.DiGraph()
    graph.add_nodes_from(range(3 * diamonds + 1))
    for joint in range(0, 3 * diamonds, 3):
        nx.add_path(graph, (joint, joint + 1, joint + 3))
        nx.add_path(graph, (joint, joint + 2, joint + 3))
    found = betweenness(csr_array(nx.to_scipy_sparse_array(graph)), np.array([0]))
    assert found[3] == pytest.approx(3 * (diamonds - 1))


def test_bc_aims_at_the_bridge_and_the_goal_from_the_nearest_states():
    graph = nx.barbell_graph(4, 1)  # the bridge is 4
    seen, params = experience(both_ways(graph.edges), 9, goals=[8]), Params(skill_reach=2)
    labels = BetweennessPeaks(None, params).detect(None, seen, params)
    assert np.flatnonzero(labels >= 0).tolist() == [4, 8]
    sets = initiation_sets(peak_subgoals(labels, seen, params))
    assert sets[4] == {3, 5}
    assert len(sets[8]) == 2 and sets[8] < {5, 6, 7}


def test_scc_cuts_the_rare_edges_once_and_attaches_later_states():
    triangles = both_ways([(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)], count=9)
    counts, params = triangles | both_ways([(2, 3)]), Params(smallest_component=3)
    detector = StrongComponents(None, params)
    for too_early in (experience(counts, 8, [5], episodes_ended=4), experience(counts, 8)):
        assert (detector.detect(None, too_early, params) == -1).all()
    first = detector.detect(None, experience(counts, 8, [5]), params)
    left, right = first[0], first[5]
    assert left != right
    assert first.tolist() == [left] * 3 + [right] * 3 + [-1, -1]
    later = experience(counts | both_ways([(2, 3), (0, 6)], count=99), 8, [5])
    assert detector.detect(None, later, params).tolist() == [left] * 3 + [right] * 3 + [left, -1]


@pytest.mark.parametrize("name", ["collision-rooms", "collision-obstacles"])
def test_options_lead_from_each_room_and_its_hallways_to_its_hallways(name):
    world, params = load_world(name), Params()
    seen = whole_map(world)
    rooms = Rooms(world, params).detect(None, seen, params)
    sets = {
        world.cell_of(subgoal): set(map(world.cell_of, members))
        for subgoal, members in initiation_sets(hallway_subgoals(rooms, seen, params)).items()
    }
    assert set(sets) == {(3, 6), (6, 2), (7, 9), (10, 6), (8, 9)}
    floor = set(map(tuple, np.argwhere(world.cells != WALL).tolist()))
    upper = {(row, column) for row, column in floor if row <= 6}
    assert sets[3, 6] == upper - {(3, 6)} | {(7, 9)}


def test_options_drive_to_the_stands_of_taxi():
    nodes = askac.run("taxi", "options", episodes=100).snapshot.nodes
    places = {taxi.decode(state)[:2] for state in nodes["state"][nodes["subgoal"]]}
    assert places == set(taxi.STANDS.values())


@pytest.mark.parametrize("name", ["collision-obstacles", "six-rooms-wide", "taxi"])
@pytest.mark.parametrize("side", [1, 3, 12])
def test_blocks_are_open_rectangles_that_cover_the_floor(name, side):
    world, params = load_world(name), Params(block_size=side)
    blocks = Blocks(world, params).draw(world, params)
    assert (blocks >= 0).sum() == world.states
    for block in range(blocks.max() + 1):
        states = np.flatnonzero(blocks == block)
        width, height = np.ptp(world.positions[states], axis=0) + 1
        assert len(states) == width * height and max(width, height) <= side
        to = world.moves["to"][states]
        inner_moves = (blocks[to] == block) & (to != states[:, None])
        assert inner_moves.sum() == 2 * (2 * width * height - width - height)


def test_mmsc_aims_at_the_best_state_in_or_beside_each_block():
    blocks, values = np.array([0, 0, 0, 1, 1, 1, 2, 2]), [0, 9, 1, 2, 3, 4, 5, 0]
    seen = experience(both_ways(nx.path_graph(8).edges), 8, [7], values)
    sets = initiation_sets(best_state_subgoals(blocks, seen, Params()))
    assert sets == {1: {0, 2}, 6: {3, 4, 5}, 7: {6}}


@pytest.mark.parametrize("agent", BASELINES)
def test_four_rooms_are_learned_to_within_30_percent_with_skills(agent):
    runs = [askac.run("four-rooms", agent, episodes=3200, seed=seed) for seed in range(3)]
    assert np.mean([run.episodes["steps"][-10:] for run in runs]) <= 1.3 * 42
    for run in runs:
        assert run.summary["subgoals"] > 0 and run.summary["complexes"] == 0
        assert run.episodes["decisions"][-100:].mean() < 0.5 * 42


@pytest.mark.parametrize(("agent", "detector"), [("options", "rooms"), ("mmsc", "blocks")])
def test_a_world_without_a_map_is_refused(agent, detector):
    with pytest.raises(askac.InputError, match=agent):
        askac.run("gym:CliffWalking-v1", agent)
    with pytest.raises(askac.InputError, match="must be told the map"):
        askac.run("gym:CliffWalking-v1", "aska", detector=detector)
