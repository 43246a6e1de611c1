import networkx as nx
import numpy as np
import pytest

from askac_core.record.snapshot import EDGE, NODE, OPTION, Moment, Snapshot


def snapshot_of(edges, communities=None, options=None):
    """Nodes have no position. `communities` maps a state to its own."""
    edges = np.array(list(edges), int).reshape(-1, 2)
    states = np.union1d(edges, list(communities or ())).astype(int)
    nodes, rows = np.zeros(len(states), NODE), np.zeros(len(edges), EDGE)
    nodes["state"], nodes["x"], nodes["y"] = states, np.nan, np.nan
    nodes["community"] = [(communities or {}).get(state, -1) for state in states]
    rows["u"], rows["v"] = np.sort(edges).T
    options = np.zeros(0, OPTION) if options is None else options
    return Snapshot(Moment(0, 1, 0, 0, 0.0), 0, [0], [], -1, nodes, rows, options, {})


def options_of(skills, pairs, episodes=None):
    options = np.zeros(skills + len(pairs), OPTION)
    options["first"] = options["second"] = -1
    options["size"], options["alive"], options["born_episode"] = 1, True, 1
    for option, (first, second) in enumerate(pairs, skills):
        options["first"][option], options["second"][option] = first, second
        options["size"][option] = options["size"][[first, second]].sum()
    options["born_episode"][skills:] = episodes or 10
    return options


@pytest.fixture(name="snapshot_of")
def _snapshot_of():
    return snapshot_of


@pytest.fixture(name="options_of")
def _options_of():
    return options_of


@pytest.fixture
def lattice():
    return lambda side: nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
