import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from askac_core.figures import palette
from askac_core.figures.communities import community_colours, option_colours, partition_counts
from askac_core.figures.layers import LEVELS, NO_VALUE, layer, round_ticks
from askac_core.figures.words import number
from askac_core.record.snapshot import NODE
from askac_core.worlds.catalog import load_world

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def seen(colours, vision):
    linear = (palette.rgb(colours) / 255) ** 2.2 @ np.transpose(VISION[vision])
    return np.cbrt(linear.clip(0, 1) @ np.transpose(TO_CONES)) @ np.transpose(TO_OKLAB)


@pytest.mark.parametrize("vision", VISION)
def test_colours_stay_apart_from_each_other_and_from_both_floors(vision):
    floors = [theme["floor"] for theme in palette.THEMES.values()]
    colours = seen([*palette.CATEGORIES, *floors], vision)
    assert min(np.linalg.norm(one - other) for one, other in combinations(colours, 2)) > 0.07


def test_what_to_draw_needs_no_matplotlib():
    modules = "backdrop, captions, communities, curves, evidence, layers, placement, tables, trees"
    code = (
        f"from askac_core.figures import {modules}; import sys; print('matplotlib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("seed", range(20))
def test_neighbours_differ(snapshot_of, seed):
    graph = nx.random_regular_graph(7, 60, seed=seed)
    ids = np.random.default_rng(seed).permutation(200)[:60]
    colours = community_colours(snapshot_of(graph.edges, dict(enumerate(ids))))
    assert all(colours[u] != colours[v] for u, v in graph.edges)


def test_only_the_later_of_two_that_come_to_touch_changes_colour(snapshot_of):
    communities = {0: 2, 1: 12, 2: 3, 3: -1}
    before = community_colours(snapshot_of([(1, 2), (2, 3)], communities))
    after = community_colours(snapshot_of([(1, 2), (2, 3), (0, 1)], communities))
    assert before.tolist() == [2, 2, 3, palette.NO_COMMUNITY]
    assert after.tolist() == [2, 4, 3, palette.NO_COMMUNITY]


def test_an_option_has_the_colour_that_its_first_skill_leads_to(snapshot_of, options_of):
    options = options_of(3, [(1, 0), (3, 2), (4, 0)])
    options["subgoal"] = [5, 7, -1, 5, -1, 5]
    colours = option_colours(snapshot_of([(5, 7)], {5: 0, 7: 1}, options))
    assert colours.tolist() == [0, 1, palette.NO_COMMUNITY, 1, 1, 1]


def test_a_subgoal_in_or_beside_a_door_counts_as_a_doorway(snapshot_of):
    world = load_world("two-rooms")
    (door,) = world.doorways
    snapshot = snapshot_of([], dict.fromkeys([door, door + 1, door + 2], 0))
    snapshot.nodes["subgoal"] = True
    counts = partition_counts(snapshot, world)
    assert (counts["subgoals"], counts["doorway_subgoals"]) == (3, 2)


def test_no_skill_is_not_zero_entropy_and_the_threshold_is_on_the_bar():
    nodes = np.zeros(4, NODE)
    nodes["entropy"] = [np.nan, 0, 1, 2]
    levels, scale = layer("entropy", nodes, threshold=0.5)
    assert levels.tolist() == [NO_VALUE, 0, LEVELS // 2, LEVELS - 1]
    assert scale.mark == (0.25, "threshold 0.5")
    assert layer("entropy", nodes, threshold=7)[1].mark[0] < 1


def test_the_goals_value_of_zero_does_not_flatten_the_others():
    nodes = np.zeros(3, NODE)
    nodes["value"], nodes["goal"] = [900, 1000, 0], [False, False, True]
    assert layer("value", nodes)[0].tolist() == [0, LEVELS - 1, NO_VALUE]


@pytest.mark.parametrize("name", ["entropy", "value", "visits"])
@pytest.mark.parametrize("count", [0, 1])
def test_a_layer_has_a_scale_before_there_is_anything_on_it(name, count):
    levels, scale = layer(name, np.zeros(count, NODE))
    assert (len(levels), scale.ticks[0][0], scale.ticks[-1][0]) == (count, 0, 1)


def test_numbers():
    assert round_ticks(-3, 870) == [-200, 0, 200, 400, 600, 800, 1000]
    words = [number(value) for value in (-0.0, 0.12345, -41.26, 12345.6)]
    assert words == ["0", "0.123", "−41.3", "12,346"]
