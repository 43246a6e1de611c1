import gymnasium
import networkx as nx
import numpy as np
import pytest

from askac_core import InputError, load_world
from askac_core.worlds import edit, generate, taxi
from askac_core.worlds.base import FAILURE, GOING, SUCCESS
from askac_core.worlds.cells import WALL
from askac_core.worlds.kernels import reset_world, step_world

NORTH, WEST, SOUTH, EAST = range(4)


def floor_graph(world):
    graph = nx.grid_2d_graph(world.height, world.width)
    graph.remove_nodes_from(map(tuple, np.argwhere(world.cells == WALL)))
    return graph


@pytest.mark.parametrize(
    ("name", "states", "shortest", "doorways"),
    [
        ("two-rooms", 201, 32, 1),
        ("four-rooms", 444, 42, 4),
        ("six-rooms", 546, 59, 6),
        ("six-rooms-wide", 558, 57, 18),
        ("collision-open", 121, 13, 0),
    ],
)
def test_the_papers_rooms(name, states, shortest, doorways):
    world = load_world(name)
    assert (world.states, world.optimal_steps, len(world.doorways)) == (states, shortest, doorways)


def test_moves_and_rewards():
    moves = load_world("S.G\nLH#\n").moves
    assert moves[0].tolist() == [(0, GOING, -1), (0, GOING, -1), (3, GOING, -10), (1, GOING, -1)]
    assert moves[1, SOUTH].tolist() == (4, FAILURE, -1000)
    assert moves[1, EAST].tolist() == (2, SUCCESS, 1000)


def test_the_shortest_path_goes_round_lava_unless_it_cannot():
    assert load_world("SLG\n...\n").shortest_path() == [0, 3, 4, 5, 2]
    assert load_world("SLG\n.#.\n").shortest_path() == [0, 1, 2]


def test_several_starts_are_drawn_evenly_and_averaged():
    world = load_world("S.G..S\n")
    arrays, starts = world.simulate(0).arrays, []
    for _ in range(400):
        reset_world(arrays)
        starts.append(arrays.observation[0])
    assert world.optimal_steps == 2.5
    assert np.mean(starts) == pytest.approx(2.5, abs=0.4)


def test_a_slip_goes_each_other_way_equally_often():
    arrays, reached = load_world("...\n.S.\n..G\n").simulate(0, slip=0.3).arrays, []
    for _ in range(3000):
        reset_world(arrays)
        step_world(arrays, NORTH)
        reached.append(arrays.observation[0])
    shares = np.bincount(reached)[[1, 3, 7, 5]] / 3000
    assert shares == pytest.approx([0.7, 0.1, 0.1, 0.1], abs=0.025)


@pytest.mark.parametrize("name", ["collision-rooms", "collision-obstacles", "collision-open"])
def test_from_every_state_the_goal_is_worth_more_than_a_collision(name):
    world = load_world(name)
    moves, value = world.moves, np.zeros(world.size)
    assert moves[world.width + 1, NORTH].tolist() == (world.width + 1, FAILURE, -1)
    for _ in range(200):
        onwards = world.defaults["gamma"] * value[moves["to"]] * (moves["ending"] == GOING)
        value = (moves["reward"] + onwards).max(axis=1)
    assert value[world.starts] == pytest.approx(2 * 0.9**12 - 1)
    assert value[world.cells.ravel() != WALL].min() > -0.7


def test_taxi_equals_gymnasiums_but_for_the_put_down_rule():
    world, theirs = load_world("taxi"), gymnasium.make("Taxi-v4").unwrapped
    assert np.array_equal(world.starts, np.flatnonzero(theirs.initial_state_distrib))
    refused = 0
    for state, action in np.ndindex(world.moves.shape):
        ((_, to, reward, delivered),) = theirs.P[state][action]
        if world.actions[action] == "put down" and to != state and not delivered:
            to, reward, refused = state, -10, refused + 1
        assert world.moves[state, action].tolist() == (to, SUCCESS * delivered, reward)
        assert taxi.decode(state) == tuple(theirs.decode(state))
    assert refused == 4 * 3
    assert world.optimal_steps == pytest.approx(13.07)
    assert len(np.unique(world.positions, axis=0)) == 500


@pytest.mark.parametrize("seed", range(4))
def test_generated_rooms_are_connected_and_measured_rightly(seed):
    world = generate.rooms(3, 4, room_size=7, door_width=2, extra_doors=0.3, seed=seed)
    graph, path = floor_graph(world), list(map(world.cell_of, world.shortest_path()))
    assert nx.is_connected(graph)
    assert nx.is_path(graph, path)
    assert (
        world.optimal_steps
        == len(path) - 1
        == nx.shortest_path_length(graph, *path[:: len(path) - 1])
    )
    assert len(world.doorways) == world.states - 12 * 49


@pytest.mark.parametrize("shape", [(1, 5), (5, 1), (6, 9)])
def test_a_maze_is_a_tree(shape):
    assert nx.is_tree(floor_graph(generate.maze(*shape, seed=1)))


@pytest.mark.parametrize("arguments", [(0, 3), (2, 2, 3, 4), (10**5, 10**5)])
def test_impossible_rooms_are_refused(arguments):
    with pytest.raises(InputError):
        generate.rooms(*arguments)


def test_an_agent_can_leave_a_door_that_closes_on_it():
    world = load_world("S.G\n...\n")
    before = world.simulate(0)
    step_world(before.arrays, EAST)
    closed = edit.toggle_wall(world, 1)
    after = closed.simulate(0)
    after.load(before.save())
    step_world(after.arrays, SOUTH)
    step_world(after.arrays, NORTH)
    assert (closed.optimal_steps, after.arrays.observation[0]) == (4, 4)
    assert edit.toggle_wall(closed, 1).digest == world.digest


def test_moving_the_ends_keeps_the_rules():
    world = edit.move_start(edit.move_goal(load_world("collision-open"), 14), 15)
    assert (world.goals, world.starts, world.collisions) == ([14], [15], True)


@pytest.mark.parametrize(
    ("change", "state", "cause"),
    [
        (edit.toggle_wall, 1, "unreachable"),
        (edit.toggle_wall, 2, "is a goal"),
        (edit.move_goal, 3, "is a wall"),
        (edit.move_goal, 0, "is a start"),
        (edit.move_goal, -1, "no state -1"),
    ],
)
def test_an_edit_that_breaks_the_world_is_refused(change, state, cause):
    with pytest.raises(InputError, match=cause):
        change(load_world("S.G#\n"), state)
