from collections import Counter

import networkx as nx
import numpy as np
import pytest

from askac_core.agents.recipe import Recipe
from askac_core.graphs.modularity import modularity
from askac_core.worlds import generate


def test_the_graph_holds_exactly_what_was_experienced():
    world = generate.rooms(4, 4, room_size=8)  # more outcomes than the graph has room for at first
    learner = Recipe.make(world, agent="q-learning", slip=0.5, max_steps=10**6).learner()
    rows_at_first, seen = len(learner.agent.graph.outcomes), Counter()
    while len(seen) <= rows_at_first:
        step = learner.trace()[0]
        arrived = world.goals[0] if step["episode_ended"] else learner.agent.state
        seen[step["state"], step["action"], arrived] += 1

    graph = learner.agent.graph
    counted = graph.transitions()[["state", "action", "next_state", "count"]].tolist()
    assert {row[:3]: row[3] for row in counted} == seen
    edges = {(min(u, v), max(u, v)) for u, _, v in seen if u != v}
    assert sorted(map(tuple, graph.edges().tolist())) == sorted(edges)


@pytest.mark.parametrize("rho", [0.1, 1, 3])
def test_modularity_agrees_with_networkx(rho):
    graph = nx.gnm_random_graph(40, 120, seed=0)
    labels = np.random.default_rng(0).integers(5, size=40)
    parts = [np.flatnonzero(labels == label).tolist() for label in range(5)]
    expected = nx.community.modularity(graph, parts, resolution=rho)
    assert modularity(np.array(graph.edges), labels, rho) == pytest.approx(expected)
