import networkx as nx
import numpy as np
import pytest

from askac_core import InputError, load_world, make_env
from askac_core.worlds.base import GOING, SUCCESS
from askac_core.worlds.edit import toggle_wall

MAP = "S.L.#.\n.#H.#.\n...G#.\n"
WORLDS = ["four-rooms", "collision-rooms", MAP, "taxi", "hanoi-3"]


def graph_of(world):
    moves = world.transitions()
    return nx.DiGraph(moves[~moves["terminal"]][["state", "next_state"]].tolist())


@pytest.mark.parametrize("spec", WORLDS)
def test_a_task_moves_the_start_and_the_goal_and_nothing_else(spec):
    world = load_world(spec)
    tasks, graph = world.draw_tasks(8, seed=1), graph_of(world)
    assert tasks[:3] == world.draw_tasks(3, seed=1) != world.draw_tasks(3, seed=2)
    task = world
    for start, goal in tasks:
        task = task.with_task(start, goal)
        assert (task.name, task.defaults, task.starts) == (world.name, world.defaults, [start])
        assert set(task.moves["to"][task.moves["ending"] == SUCCESS]) == {goal}
        assert np.array_equal(task.moves["to"], world.moves["to"])
        assert np.array_equal(load_world(task.source).moves, task.moves)
        if spec != MAP:  # whose shortest path goes round the lava
            assert task.optimal_steps == nx.shortest_path_length(graph, start, goal)


@pytest.mark.parametrize("spec", WORLDS)
def test_nothing_pays_while_wandering(spec):
    wandering = load_world(load_world(spec).with_task(None, None).source)
    assert (wandering.moves["reward"] < 0).all()
    assert SUCCESS not in wandering.moves["ending"]
    assert np.array_equal(wandering.starts, wandering.task_states())


def test_tasks_keep_to_plain_floor_that_can_be_reached():
    world = load_world(MAP)
    assert world.task_states().tolist() == [0, 1, 3, 6, 9, 12, 13, 14, 15]
    assert (world.states, world.reachable) == (14, 11)
    assert load_world(MAP, start="(0, 1)", goal=(2, 0)).optimal_steps == 3


@pytest.mark.parametrize(
    ("spec", "task", "cause"),
    [
        (MAP, (0, 5), "unreachable"),
        (MAP, (0, 4), "on the wall"),
        (MAP, (0, 0), "start at its goal"),
        (MAP, (0, 99), "no state"),
        ("taxi", (1, 2), "unreachable"),
        ("pinball-easy", (0, 1), "cannot have tasks"),
        ("gym:FrozenLake-v1", (0, 1), "cannot have tasks"),
    ],
)
def test_a_task_that_cannot_be_done_is_refused(spec, task, cause):
    with pytest.raises(InputError, match=cause):
        load_world(spec).with_task(*task)


@pytest.mark.parametrize("disks", [2, 5])
def test_hanoi_is_a_triangle_of_legal_moves(disks):
    world = load_world(f"hanoi-{disks}")
    graph = graph_of(world)
    assert (len(graph), graph.number_of_edges()) == (3**disks, 3 * (3**disks - 1))
    assert nx.shortest_path_length(graph, 0, 3**disks - 1) == world.optimal_steps == 2**disks - 1
    for state, then in graph.edges:
        before, after = np.array([world.observation_of(state), world.observation_of(then)])
        (disk,) = np.flatnonzero(before != after)
        assert not {before[disk], after[disk]} & set(before[:disk])
        assert np.hypot(*world.positions[state] - world.positions[then]) == pytest.approx(1)
    assert len(np.unique(world.positions.round(6), axis=0)) == world.states


def test_hanoi_says_which_moves_are_allowed():
    env = make_env("hanoi-3")
    assert env.reset()[1]["action_mask"].tolist() == [1, 1, 0, 0, 0, 0]
    state, *_, info = env.step(1)
    assert (env.world.state_name(state), env.world.state_of("caa")) == ("CAA", state)
    assert info["action_mask"].tolist() == [1, 0, 0, 0, 1, 1]
    assert env.world.moves[state, 1].tolist() == (state, GOING, -1)


def test_only_the_built_in_world_bears_its_name(tmp_path):
    world = load_world("four-rooms")
    assert toggle_wall(world, world.doorways[0]).name == "four-rooms-edited"
    assert load_world("four-rooms", start=(1, 2)).name == "four-rooms-edited"
    assert load_world("four-rooms", start=world.starts[0]).name == "four-rooms"
    for text, name in ((MAP, "four-rooms-edited"), (world.source.text, "four-rooms")):
        (tmp_path / "four-rooms.txt").write_text(text)
        assert load_world(tmp_path / "four-rooms.txt").name == name
        assert load_world(world.source.model_copy(update={"text": text})).name == name
