from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest

from askac_core.figures import placement
from askac_core.figures.charts import Panel, Series
from askac_core.figures.curves import smoothed, thinned
from askac_core.figures.evidence import facts, joint, worded
from askac_core.figures.trees import dendrogram, structure


def points(snapshot):
    nodes = placement.placed(snapshot).nodes
    return dict(zip(nodes["state"].tolist(), nodes["x"] + 1j * nodes["y"], strict=True))


def test_a_growing_graph_moves_little_and_ends_unfolded(snapshot_of, lattice):
    graph = lattice(6)
    edges = list(nx.edge_bfs(graph, 0))
    frames = [points(snapshot_of(edges[:count])) for count in range(1, len(edges) + 1)]
    moves = [np.mean([abs(new[at] - old[at]) for at in old]) for old, new in pairwise(frames)]
    assert max(moves) < 1  # edges
    last = frames[-1]
    assert all(0.8 < abs(last[u] - last[v]) < 1.5 for u, v in edges)
    assert min(abs(last[u] - last[v]) for u, v in nx.non_edges(graph)) > 1


@pytest.mark.parametrize("graph", [nx.les_miserables_graph(), nx.karate_club_graph()])
def test_no_node_hides_another(snapshot_of, graph):
    edges = list(nx.edge_bfs(nx.convert_node_labels_to_integers(graph), 0))
    places = points(snapshot_of(edges)).values()
    assert min(abs(one - other) for one, other in combinations(places, 2)) > 0.25


def test_positions_do_not_depend_on_what_was_drawn_before(snapshot_of, lattice):
    edges = list(lattice(4).edges)
    for count in range(len(edges) + 1):
        watched = points(snapshot_of(edges[:count], {99: 0}))
    placement._stage.cache_clear()
    placement._positions.cache_clear()
    assert points(snapshot_of(edges, {99: 0})) == watched
    assert len(set(watched.values())) == 17


def test_the_structure_of_the_papers_figure_7(options_of):
    tree = structure(options_of(5, [(0, 1), (5, 2), (3, 4), (6, 7)]))
    places = {option: (x, y) for option, x, y in tree.nodes[["option", "x", "y"]].tolist()}
    assert [places[skill] for skill in range(5)] == [(x, 1) for x in range(5)]
    assert [places[whole] for whole in range(5, 9)] == [(0.5, 2), (1.25, 3), (3.5, 2), (2.375, 5)]
    assert tree.nodes["option"][tree.links][-2:].tolist() == [[8, 6], [8, 7]]


@pytest.fixture
def hundreds(options_of):
    random = np.random.default_rng(0)
    pairs = [(random.integers(60), random.integers(60 + made)) for made in range(500)]
    options = options_of(60, pairs, sorted(random.integers(10, 3000, 500)))
    options["alive"][-20:] = False
    return options


def test_a_structure_stays_small_has_its_focus_and_says_what_it_leaves_out(hundreds):
    tree = structure(hundreds, leaves=30, focus=[61])
    skills = tree.nodes[tree.nodes["first"] < 0]
    assert 20 < len(skills) <= 30
    assert np.diff(skills["x"]).min() > 0.99
    shown = {option for option in tree.nodes["option"] if 60 <= option < 540}
    assert 61 in shown
    assert tree.note == f"480 complexes, 20 dropped; {480 - len(shown)} not shown"


def test_a_dendrogram_has_each_complex_once_in_its_episode_above_its_parts(hundreds):
    tree = dendrogram(hundreds)
    wholes = tree.nodes[tree.nodes["first"] >= 0]
    assert wholes["option"].tolist() == list(range(60, 560))
    assert np.array_equal(np.floor(2 ** wholes["y"] + 1e-9), hundreds["born_episode"][60:])
    assert (np.diff(tree.nodes["y"][tree.links]) < 0).all()
    assert np.array_equal(wholes["alive"], hundreds["alive"][60:])


@pytest.mark.parametrize("layout", [structure, dendrogram])
def test_no_options_make_an_empty_tree(options_of, layout):
    assert layout(options_of(0, [])).links.shape == (0, 2)


def test_smoothing_keeps_the_ends_and_skips_gaps():
    assert smoothed([9, 0, 3, 6, 0], 3).tolist() == [9, 4, 3, 3, 0]
    np.testing.assert_array_equal(smoothed([1, 3, np.nan, 5], 3), [1, 2, np.nan, 5])


def test_wide_intervals_do_not_flatten_a_curve():
    def limits(reach):
        y = np.array([-10.0, 0, 10])
        return Panel("x", "y", [Series("", [1, 2, 3], y, y - reach, y + reach)]).y_limits

    assert (limits(5), limits(5000)) == (None, (-30, 30))


def test_thinning_keeps_every_spike_and_the_first_episodes():
    values = np.zeros(90_000)
    values[[17, 45_001]] = 5, -5
    kept = thinned(values, 500)
    assert len(kept) <= 500
    assert {*range(10), 17, 45_001, 89_999} <= set(kept)


def test_the_joint_distribution_keeps_the_winning_pair_in_view():
    pairs = {"first": [1, 1, 2, 3], "second": [7, 8, 7, 9], "p": [0.2, 0.3, 0.4, 0.1]}
    found = joint({"pairs": pairs}, most=2, keep=(3, 9))
    assert (found.firsts, found.seconds) == ([1, 3], [7, 9])
    np.testing.assert_array_equal(found.p, [[0.2, np.nan], [np.nan, 0.1]])
    assert found.hidden == pytest.approx(0.7)


def test_the_joint_distribution_has_no_empty_row_or_column():
    pairs = {"first": [1, 1, 2, 2], "second": [7, 8, 5, 6], "p": [0.3, 0.3, 0.2, 0.2]}
    found = joint({"pairs": pairs}, most=2)
    assert (found.firsts, found.seconds, found.p.tolist()) == ([1], [7, 8], [[0.3, 0.3]])


def test_another_criterion_shows_whatever_it_gave():
    evidence = {"times_seen": 3, "note": "<b>", "votes": {"option": [4], "ends_at": [2]}}
    assert joint(evidence) is None
    assert facts(evidence) == {"Times seen": "3", "Note": "<b>"}
    assert worded(evidence["votes"], "cell {}".format) == {"Option": ["o4"], "Ends at": ["cell 2"]}
