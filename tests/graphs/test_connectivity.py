"""State aggregation (Eq. 2 to 5) and the connectivity graph (Eq. 1), against values by hand."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from askac_core.graphs.aggregation import Aggregation, aggregate
from askac_core.graphs.connectivity import (
    connectivity_graph,
    most_travelled_path,
    transition_counts,
    weight_changes,
)
from askac_core.graphs.modularity import modularity
from askac_core.params import Params


def moves(*rows):
    return np.array(list(rows), [("state", "i4"), ("next_state", "i4"), ("count", "i8")])


def by_ends(edges, column):
    return {(int(edge["u"]), int(edge["v"])): float(edge[column]) for edge in edges}


def random_moves(seed, count):
    ends = np.random.default_rng(seed).integers(1, 25, (count, 3))
    return moves(*map(tuple, ends))


def test_compression_ratio_representation_error_and_z():
    grid = Aggregation.over(np.array([0, 10, -1]), np.array([4, 14, 1]), fineness=2)
    observations = [(1, 11, 0), (1.3, 11.4, 1), (3, 13, -1), (4, 13, 0)]
    assert [aggregate(grid, np.array(o)) for o in observations] == [0, 0, 3, 3]
    assert grid.centres(np.array([0, 1, 3])).tolist() == [[1, 11], [3, 11], [3, 13]]
    error = (0 + 0.5 + 0 + 1) / 4
    assert grid.measures() == pytest.approx(
        {"compression_ratio": 2, "representation_error": error, "z": 2 / error}
    )


# Cells 0, 1 and 2 lie in a row. Staying in a cell is no edge, and counts add up over actions.
ROW = moves((0, 0, 50), (0, 1, 4), (1, 0, 1), (1, 2, 1), (1, 2, 2))


def test_equation_1_with_the_power_law():
    edges = connectivity_graph(ROW, Params(fineness=5, transition_share=0.25))
    transition = {(0, 1): (1 + 1 / 4) / 2, (0, 2): 0, (1, 2): 3 / 4 / 2}
    distance = {(0, 1): (4 / 5 + 1 / 2) / 2, (0, 2): 1 / 5, (1, 2): (1 / 2 + 4 / 5) / 2}
    weight = {ends: 0.25 * transition[ends] + 0.75 * distance[ends] for ends in distance}
    assert by_ends(edges, "transition") == pytest.approx(transition)
    assert by_ends(edges, "distance") == pytest.approx(distance)
    assert by_ends(edges, "weight") == pytest.approx(weight, abs=1e-6)


def test_nearest_neighbours():
    edges = connectivity_graph(ROW, Params(fineness=5, distance_graph="knn", neighbours=1))
    assert by_ends(edges, "distance") == {(0, 1): 1, (1, 2): 0.5}


@pytest.mark.parametrize("kind", ["power-law", "knn"])
def test_no_distance_edge_goes_through_a_wall(kind):
    around = [0, 5, 10, 11, 6, 1]  # 0 and 1 touch, but are five moves apart
    path = moves(*((u, v, 1) for u, v in pairwise(around)))
    ends = by_ends(connectivity_graph(path, Params(fineness=5, distance_graph=kind)), "weight")
    assert (0, 10) in ends
    assert (0, 1) not in ends


def test_a_graph_with_no_edges():
    edges = connectivity_graph(moves((3, 3, 1)), Params())
    assert len(edges) == len(weight_changes(edges, edges)) == 0


def test_changes_add_up_to_the_graph_exactly():
    total, before = np.zeros((25, 25)), connectivity_graph(moves(), Params(fineness=5))
    for seed in range(20):
        after = connectivity_graph(random_moves(seed, 15), Params(fineness=5))
        u, v, change = weight_changes(before, after).T
        total[u.astype(int), v.astype(int)] += change
        expected = np.zeros_like(total)
        expected[after["u"], after["v"]] = after["weight"]
        assert np.array_equal(total, expected)
        before = after


def test_weighted_modularity_is_that_of_networkx():
    edges = connectivity_graph(random_moves(0, 60), Params(fineness=5))
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges[["u", "v", "weight"]].tolist())
    parts = [{node for node in graph if node % 3 == part} for part in range(3)]
    ours = modularity(np.c_[edges["u"], edges["v"]], np.arange(25) % 3, 0.7, edges["weight"])
    assert ours == pytest.approx(nx.community.modularity(graph, parts, resolution=0.7))


def test_a_route_keeps_to_travelled_edges_inside_its_region():
    counts = transition_counts(moves((0, 3, 1), (0, 1, 9), (1, 3, 9), (0, 2, 99), (2, 3, 99)), 5)
    assert most_travelled_path(counts, [0], 3, through=[0, 1]) == [0, 1, 3]
    assert most_travelled_path(counts, [1, 0, 2], 3, through=[0, 1, 2]) == [0, 2, 3]
    assert most_travelled_path(counts, [4], 3, through=[4]) == [4]
