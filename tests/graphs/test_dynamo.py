import random

import igraph
import networkx as nx
import numpy as np
import pytest

from askac_core import DynaMo, InputError
from askac_core.graphs.dynamo import stable_labels
from askac_core.graphs.dynamo.louvain import Objective
from askac_core.graphs.dynamo.rules import merging_pays
from askac_core.worlds.catalog import load_world
from askac_core.worlds.cells import WALL


def rooms(name):
    cells = load_world(name).cells
    graph = nx.grid_2d_graph(*cells.shape)
    graph.remove_nodes_from(map(tuple, np.argwhere(cells == WALL).tolist()))
    return nx.convert_node_labels_to_integers(graph)


def explored(graph, rng):
    """The edges in the order in which a random walk finds them."""
    neighbours, found, node = nx.to_dict_of_lists(graph), {}, 0
    total = graph.number_of_edges()
    while len(found) < total:
        node, last = rng.choice(neighbours[node]), node
        found[min(node, last), max(node, last)] = None
    return list(found)


def batches(edges, size, weight=1):
    return [[(u, v, weight) for u, v in edges[i : i + size]] for i in range(0, len(edges), size)]


def feed(detector, graph, batch):
    detector.update(batch)
    for u, v, change in batch:
        weight = graph.get_edge_data(u, v, {"weight": 0})["weight"] + change
        graph.add_edge(u, v, weight=weight)
        if weight < 1e-9:
            graph.remove_edge(u, v)


def check(detector, graph):
    """What must hold after every update."""
    labels = detector.labels
    assert set(np.flatnonzero(labels >= 0)) == {node for node, degree in graph.degree if degree}
    parts = [set(np.flatnonzero(labels == label)) for label in set(labels) - {-1}]
    assert all(nx.is_connected(graph.subgraph(part)) for part in parts)
    parts += [{node} for node in nx.isolates(graph)]
    expected = 0
    if graph.number_of_edges():
        expected = nx.community.modularity(graph, parts, resolution=detector.resolution)
    assert detector.modularity == pytest.approx(expected, abs=1e-9)


def leiden(graph, rho):
    random.seed(0)
    peer = igraph.Graph.from_networkx(graph)
    found = peer.community_leiden("modularity", weights="weight", resolution=rho)
    return peer.modularity(found.membership, weights="weight", resolution=rho)


def random_batch(graph, rng, nodes):
    """Edges of any weight, loops too, that come, weaken and go, and nodes that go."""
    batch = [
        (u := rng.randrange(nodes), (u + rng.randrange(5)) % nodes, rng.choice([1, rng.random()]))
        for _ in range(rng.randrange(6))
    ]
    edges = list(graph.edges(data="weight"))
    if edges and rng.random() < 0.1:
        return batch + [(u, v, -w) for u, v, w in graph.edges(rng.choice(edges)[0], data="weight")]
    weakened = rng.sample(edges, min(len(edges), rng.randrange(3)))
    return batch + [(v, u, -w * rng.choice([1, 0.5])) for u, v, w in weakened]


def cliques(count=30, size=6):
    """A detector on a ring of cliques, large enough for a change to be repaired locally."""
    graph, detector = nx.Graph(), DynaMo(resolution=2)
    feed(detector, graph, [(u, v, 1) for u, v in nx.ring_of_cliques(count, size).edges])
    assert len(set(detector.labels)) == count
    return detector, graph


@pytest.mark.parametrize("rho", [0.05, 0.2, 0.5, 1.0, 2.0])
@pytest.mark.parametrize("name", ["four-rooms", "six-rooms-wide"])
def test_stays_within_one_percent_of_leiden(name, rho):
    rng, graph, detector = random.Random(0), nx.Graph(), DynaMo(rho)
    edges = explored(rooms(name), rng)
    removed = rng.sample(edges, len(edges) // 5)
    for number, batch in enumerate(batches(edges, 12) + batches(removed, 5, -1), 1):
        feed(detector, graph, batch)
        if number % 10 == 0:
            check(detector, graph)
            assert detector.modularity >= 0.99 * leiden(graph, rho)


def test_ends_on_every_graph_of_the_atlas():
    ours = theirs = 0
    for whole in nx.graph_atlas_g():
        graph, detector = nx.Graph(), DynaMo()
        for batch in batches(list(whole.edges), 4):
            feed(detector, graph, batch)
        check(detector, graph)
        if graph:
            ours, theirs = ours + detector.modularity, theirs + leiden(graph, 1.0)
    assert ours >= theirs  # on any one graph this small, either may be the luckier


@pytest.mark.parametrize("rho", [0.1, 1.0, 60.0])
def test_random_changes_keep_every_promise(rho):
    rng, graph, detector = random.Random(1), nx.Graph(), DynaMo(rho)
    shuffled, restored = DynaMo(rho), DynaMo(rho)
    for number in range(300):
        batch = random_batch(graph, rng, 120)
        feed(detector, graph, batch)
        shuffled.update([(v, u, w) for u, v, w in rng.sample(batch, len(batch))])
        restored.update(batch)
        arrays, restored = restored.save(), DynaMo(seed=9)
        restored.load(arrays)
        for twin in (shuffled, restored):
            assert np.array_equal(twin.labels, detector.labels)
            assert twin.modularity == detector.modularity
        if number % 3 == 0:
            check(detector, graph)
    feed(detector, graph, [(u, v, -w) for u, v, w in graph.edges(data="weight")])
    check(detector, graph)
    feed(detector, graph, [(3, 4, 1)])
    check(detector, graph)


@pytest.mark.parametrize(("rho", "threshold"), [(1, 5), (0.7, 2.231), (0.5, 1)])
def test_threshold_for_merging_two_joined_triangles(rho, threshold):
    for added in (threshold - 0.01, threshold + 0.01):
        graph = nx.barbell_graph(3, 0)
        graph[2][3]["weight"] = 1 + added
        apart, together = (
            nx.community.modularity(graph, parts, resolution=rho)
            for parts in ([{0, 1, 2}, {3, 4, 5}], [set(graph)])
        )
        pays = merging_pays(added, 1, 7, 7, Objective(rho, 14))
        assert pays == (together > apart) == (added > threshold)


@pytest.mark.parametrize(
    ("batch", "together", "apart"),
    [
        pytest.param([(2, 3, 1)], (2, 5), (2, 8), id="strengthened inside"),
        pytest.param([(2, 8, 0.1)], (2, 5), (2, 8), id="weak edge across"),
        pytest.param([(2, 8, 2), (3, 9, 2), (4, 10, 2)], (5, 11), (5, 14), id="merged"),
        pytest.param([(2, 60, 8)], (2, 60), (2, 14), id="drawn across"),
        pytest.param(
            [(u, v, -1) for u in (0, 1, 2) for v in (3, 4, 5)], (3, 5), (2, 3), id="cut inside"
        ),
        pytest.param([(1, 6, -1)], (1, 5), (1, 6), id="removed across"),
        pytest.param([(180, 2, 1), (180, 8, 2)], (180, 8), (180, 2), id="node added"),
        pytest.param([(2, v, -1) for v in (0, 1, 3, 4, 5)], (3, 5), (2, 3), id="node removed"),
    ],
)
def test_each_kind_of_change_is_repaired_where_it_happened(batch, together, apart):
    detector, graph = cliques()
    before = detector.labels
    feed(detector, graph, batch)
    check(detector, graph)
    after = detector.labels
    assert after[together[0]] == after[together[1]]
    assert after[apart[0]] != after[apart[1]]
    assert np.array_equal(after[72:160], before[72:160])


def test_changes_too_slight_to_disband_still_cut_communities_and_remove_nodes():
    detector, graph = cliques()
    feed(detector, graph, [(2, 180, 1e-4), (180, 181, 1e-8), (3, 182, 1e-4), (4, 182, 1e-4)])
    for batch in ([(2, 180, -1e-4)], [(3, 182, -1e-4), (4, 182, -1e-4)], [(2, 3, 1e-3)] * 9):
        feed(detector, graph, batch)
        check(detector, graph)


def test_a_large_grid_stays_good_through_many_small_batches():
    rng, graph, detector = random.Random(0), nx.Graph(), DynaMo(0.05)
    edges = list(nx.convert_node_labels_to_integers(nx.grid_2d_graph(60, 60)).edges)
    feed(detector, graph, [(u, v, 1) for u, v in edges])
    for number, batch in enumerate(batches(rng.sample(edges, 2400), 6, -1), 1):
        feed(detector, graph, batch)
        if number % 50 == 0:
            check(detector, graph)
            assert detector.modularity >= 0.99 * leiden(graph, 0.05)


def test_communities_that_are_as_good_as_any_do_not_churn():
    detector = DynaMo()
    detector.update([(u, v, 1) for u, v in rooms("six-rooms").edges])
    changes = 0
    for number in range(200):
        before = detector.labels
        detector.update([(0, 1, -0.5 if number % 2 else 0.5)])
        changes += not np.array_equal(before, detector.labels)
    assert changes <= 4


def test_a_new_resolution_detects_again_and_a_copy_leaves_the_original():
    graph, detector = nx.Graph(), DynaMo(1.0)
    feed(detector, graph, [(u, v, 1) for u, v in rooms("six-rooms").edges])
    before = detector.labels
    preview = detector.copy()
    for rho in (0.2, 3.0, 0.05):
        ids = set(preview.labels)
        preview.resolution = rho
        check(preview, graph)
        assert preview.modularity >= 0.99 * leiden(graph, rho)
        assert len(ids & set(preview.labels)) == min(len(ids), len(set(preview.labels)))
    assert np.array_equal(detector.labels, before)
    assert detector.resolution == 1.0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([(0, 1)], "three numbers"),
        ([(0, 1, 1), (2, 3)], "three numbers"),
        ([("a", "b", "c")], "two nodes and a number"),
        (None, "three numbers"),
        ([(0, 1, 1), (-1, 2, 1)], "change 1"),
        ([(0.5, 2, 1)], "whole numbers"),
        ([(10**9, 2, 1)], "20,000,000"),
        ([(0, 1, float("nan"))], "weight change"),
        ([(500, 501, 1), (0, 1, -2)], r"\(0, 1\), whose weight is 1"),
        ([(0, 900, -1)], "whose weight is 0"),
    ],
)
def test_a_refused_batch_changes_nothing(changes, message):
    detector, _ = cliques()
    before = detector.save()
    with pytest.raises(InputError, match=message):
        detector.update(changes)
    assert all(np.array_equal(array, before[name]) for name, array in detector.save().items())


@pytest.mark.parametrize("rho", [0, -1, float("nan"), float("inf"), "1"])
def test_a_bad_resolution_is_named_with_its_range(rho):
    with pytest.raises(InputError, match=r"resolution .* above 0"):
        DynaMo(rho)


def test_rounding_does_not_leave_an_edge_behind():
    detector = DynaMo()
    for change in (0.1, 0.2, -0.3):
        detector.update([(0, 1, change)])
    assert detector.labels.tolist() == [-1, -1]


def test_the_larger_overlap_keeps_an_id_and_a_dead_id_is_not_reused_at_once():
    assert stable_labels([0, 0, 0, 1, 1], [5, 9, 9, 9, 7]).tolist() == [2, 0, 0, 0, 1]
    assert stable_labels([0, 1, 1, -1], [3, 3, 3, 4]).tolist() == [1, 1, 1, 2]
    assert stable_labels([], [-1, 8]).tolist() == [-1, 0]
    assert stable_labels([3, 3, 3], [-1]).tolist() == [-1]


def test_a_networkx_graph_keeps_its_names():
    graph, detector = nx.les_miserables_graph(), DynaMo()
    graph.add_node("Nobody")
    detector.update(graph)
    assert detector.nodes == list(graph)
    assert {"Nobody"} in detector.communities
    assert detector.modularity == pytest.approx(
        nx.community.modularity(graph, detector.communities)
    )
    best = nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0))
    assert detector.modularity >= 0.99 * best


def test_a_changed_graph_and_named_rows_are_the_same_changes():
    graph, whole, by_rows = nx.les_miserables_graph(), DynaMo(), DynaMo()
    whole.update(graph)
    by_rows.update(graph.edges(data="weight"))
    gone = [(u, v, -weight) for u, v, weight in graph.edges("Valjean", data="weight")]
    graph.remove_edges_from(gone)
    graph.add_edge("Myriel", ("a", "newcomer"))
    whole.update(graph)
    by_rows.update([*gone, ("Myriel", ("a", "newcomer"), 1)])
    for detector in (whole, by_rows.copy()):
        assert {"Valjean"} in detector.communities
        expected = nx.community.modularity(graph, detector.communities)
        assert detector.modularity == pytest.approx(expected)

    with pytest.raises(InputError, match="cannot take"):
        whole.update([("Myriel", "Stranger", -1)])
    assert "Stranger" not in whole.nodes
