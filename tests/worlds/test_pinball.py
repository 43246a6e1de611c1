import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askac_core import InputError
from askac_core.worlds.base import GOING, SUCCESS
from askac_core.worlds.catalog import load_world
from askac_core.worlds.kernels import step_world
from askac_core.worlds.pinball import PinballWorld, read_table

STANDARD_TABLES = Path(__file__).parents[3] / "shared" / "pinball"
RIGHT, DOWN, COAST = 0, 1, 4
WALL = [0.6, 0.2, 0.7, 0.2, 0.7, 0.8, 0.6, 0.8]
TABLE = "ball 0.02\ntarget 0.9 0.2 0.04\nstart 0.2 0.9\npolygon 0.4 0.4 0.6 0.4 0.5 0.6\n"


def roll(world, state, action):
    ball = world.simulate(0).arrays
    ball.observation[:] = state
    reward, ending = step_world(ball, action)
    return ball.observation, reward, ending


def table(*polygons):
    return PinballWorld(0.02, (0.1, 0.1, 0.04), [0.3, 0.3], polygons)


def test_thrust_moves_the_ball_and_drag_slows_it():
    state, reward, ending = roll(table(), [0.5, 0.5, 0.3, 0], DOWN)
    assert state == pytest.approx([0.506, 0.504, 0.3 * 0.995, 0.2 * 0.995])
    assert (reward, ending) == (-5, GOING)


def test_both_components_of_the_velocity_are_clipped():
    state, *_ = roll(table(), [0.5, 0.5, 0.9, -1.3], RIGHT)
    assert state == pytest.approx([0.52, 0.48, 0.995, -0.995])


def test_one_edge_reflects():
    # It touches at the fifth substep, and comes back for fifteen.
    state, reward, _ = roll(table(WALL), [0.5755, 0.5, 1, 0.5], COAST)
    assert state == pytest.approx([0.5655, 0.51, -0.995, 0.4975])
    assert reward == -1


def test_a_hit_on_the_last_substep_adds_a_move():
    state, *_ = roll(table(WALL), [0.5605, 0.5, 1, 0], COAST)
    assert state[0] == pytest.approx(0.5795)


def test_a_slanted_edge_can_lift_a_component_above_one():
    rise = 0.3 * np.tan(np.pi / 8)
    slope = [0.3, 0.5 - rise, 0.9, 0.5 + rise, 0.3, 0.9]
    state, *_ = roll(table(slope), [0.6, 0.475, 1, 1], COAST)
    assert state[2:] == pytest.approx([np.sqrt(2) * 0.995, 0])


def test_a_corner_reverses():
    state, *_ = roll(table(WALL), [0.58, 0.18, 1, 0.8], COAST)
    assert state[2:] == pytest.approx([-0.995, -0.796])


def test_two_polygons_reverse_with_no_extra_move():
    floor = [0.3, 0.6, 0.6, 0.6, 0.6, 0.7, 0.3, 0.7]
    state, *_ = roll(table(WALL, floor), [0.5605, 0.5703, 1, 0.5], COAST)
    assert state == pytest.approx([0.5805, 0.5803, -0.995, -0.4975])


def test_the_goal_ends_the_step_with_no_cost_and_no_drag():
    state, reward, ending = roll(table(), [0.0555, 0.1, 0.8, 0], RIGHT)
    assert state == pytest.approx([0.0605, 0.1, 1, 0])
    assert (reward, ending) == (10_000, SUCCESS)


def test_a_ball_off_the_table_is_put_back():
    state, *_ = roll(table(), [0.995, 0.005, 1, -1], COAST)
    assert state[:2] == pytest.approx([0.95, 0.05])


def test_culling_edges_changes_nothing():
    world = load_world("pinball-maze")
    culled, whole = world.simulate(0).arrays, world.simulate(0).arrays
    edges, patches = len(whole.edges), len(whole.first_near) - 1
    whole = whole._replace(
        first_near=np.arange(patches + 1, dtype=np.int32) * edges,
        near_edges=np.tile(np.arange(edges, dtype=np.int32), patches),
    )
    for action in np.random.default_rng(0).integers(5, size=10_000):
        assert step_world(culled, action) == step_world(whole, action)
    assert np.array_equal(culled.observation, whole.observation)


@pytest.mark.skipif(not STANDARD_TABLES.exists(), reason="needs rlpy's tables in ../shared/pinball")
def test_matches_transitions_recorded_from_rlpy():
    tables = {path.stem: load_world(path) for path in STANDARD_TABLES.glob("*.cfg")}
    for case in json.loads((STANDARD_TABLES / "transitions.json").read_text())["transitions"]:
        world = tables[f"pinball_{case['table']}"]
        state, reward, ending = roll(world, case["state"], case["action"])
        assert state == pytest.approx(case["next_state"], abs=1e-9, rel=0)
        assert (reward, ending == SUCCESS) == (case["reward"], case["done"])


@pytest.mark.parametrize(
    "content",
    [
        TABLE.replace("\n", "\r\n\r\n").replace(" ", "\t").encode("utf-8-sig"),
        TABLE.upper().encode("utf-16"),
        "Table 2\n" + TABLE.replace("\n", "  # a note\n"),
        TABLE.replace(" ", ","),
        TABLE.replace(" ", ";").replace(".", ","),
        TABLE.replace(".", ","),
        TABLE.replace("0.5 0.6", "5e-1 .6"),
    ],
)
def test_ordinary_ways_of_saving_make_no_difference(content):
    assert read_table(content).source.text == TABLE


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("target 0.9 0.2 0.04\n", "", "no target line"),
        ("0.5 0.6", "0.5", "Line 4: the polygon has an odd number"),
        ("0.2 0.9", "0.9 0.21", "Line 3: a start is inside the target"),
        ("ball", "obstacle 0.1 0.1 0.2 0.1 0.2 0.2\nball", "Line 1: 'obstacle' is not one of"),
        ("0.2 0.9", "0.5 0.45", "Line 3: the start .* inside the obstacle on line 4"),
        ("0.2 0.9", "1.2 0.9", "Line 3: the start .* off the table"),
        ("0.04", "nan", "Line 2: 'nan' is not a number"),
        ("ball", "bal", "Line 1: 'bal' is not one of"),
        ("0.02", "0", "Line 1: the ball's radius"),
        ("start", "ball 0.1\nstart", "Line 3: a second ball"),
        ("0.9 0.2 0.04", "0.5 0.47 0.01", "unreachable"),
    ],
)
def test_a_bad_table_gets_its_line_and_cause(old, new, message):
    with pytest.raises(InputError, match=message):
        read_table(TABLE.replace(old, new))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, len(TABLE)), st.integers(0, 6), st.text("0159.,-e \n#x", max_size=6))
def test_any_damage_gives_a_table_or_an_input_error(at, cut, inserted):
    try:
        world = read_table(TABLE[:at] + inserted + TABLE[at + cut :])
    except InputError:
        return
    assert load_world(world.source).source == world.source
