import gymnasium
import numpy as np
import pytest

from askac_core import load_world, make_env
from askac_core.agents.recipe import Recipe
from askac_core.worlds.kernels import reset_world, step_world

minigrid = pytest.importorskip("minigrid")


@pytest.mark.parametrize(
    "name", ["DoorKey-5x5-v0", "KeyCorridorS3R1-v0", "LavaGapS5-v0", "MultiRoom-N2-S4-v0"]
)
def test_the_table_moves_pays_and_looks_as_minigrid_does(name):
    ours = make_env(load_world(f"gym:MiniGrid-{name}", layout_seed=3).source)
    theirs = gymnasium.make(f"MiniGrid-{name}").unwrapped
    world, random = ours.world, np.random.default_rng(0)
    steps_to_goal = world._steps_to_goal()
    steps_to_goal[world.goals] = 0
    for _ in range(5):
        theirs.reset(seed=3)
        (state, info), total, ended = ours.reset(), 0, False
        while not ended:
            allowed = np.flatnonzero(info.get("action_mask", np.ones(7)))
            best = allowed[steps_to_goal[world.moves[state, allowed]["to"]].argmin()]
            action = random.choice(allowed) if random.random() < 0.5 else best
            state, reward, ended, _, info = ours.step(action)
            _, paid, terminated, *_ = theirs.step(action)
            total += reward
            assert (*theirs.agent_pos, theirs.agent_dir) == world.observation_of(state)[:3]
            assert ended == terminated
        assert info["is_success"] == (paid != 0)
        assert total == pytest.approx(paid) or not paid
        picture = theirs.get_frame(highlight=False, tile_size=16)
        assert np.array_equal(world.picture([state]), picture)


def test_each_stage_has_a_sheet_and_each_state_a_place():
    world = load_world("gym:MiniGrid-DoorKey-6x6-v0")
    titles = [sheet.title for sheet in world.sheets]
    assert titles[:3] == ["at the start", "has the key", "has the key, door open"]
    assert len(np.unique(world.positions, axis=0)) == world.size
    assert world.digest != load_world("gym:MiniGrid-DoorKey-6x6-v0?layout_seed=1").digest
    assert world.states < load_world("gym:MiniGrid-DoorKey-6x6-v0?drop=true").states


def test_under_another_task_the_goals_square_is_floor():
    world = load_world("gym:MiniGrid-Empty-5x5-v0")
    assert (world.states, world.size) == (4 * 8 + 2, 4 * 9)
    task = world.with_task(world.state_of("(3, 2) south"), world.state_of("(2, 3) west"))
    assert task.optimal_steps == 3


def test_a_shared_sheet_shows_its_things_inside_the_walls():
    world = load_world("gym:MiniGrid-KeyCorridorS3R1-v0")
    assert world.sheets[0].stage == world.observation_of(world.starts[0])[3]
    assert world.plan == ["#######", "#.....#", "#######"]


def test_an_environment_object_is_counted_truly():
    env = minigrid.wrappers.FullyObsWrapper(gymnasium.make("MiniGrid-FourRooms-v0"))
    assert load_world(env).states == 4 * 260


def test_a_layout_with_moving_obstacles_is_numbered_as_it_is_seen():
    world = load_world(load_world("gym:MiniGrid-Dynamic-Obstacles-5x5-v0").source)
    simulation = world.simulate(0)
    reset_world(simulation.arrays)
    step_world(simulation.arrays, 1)
    simulation.raise_errors()
    seen = world.as_seen(simulation.state_keys())
    assert [seen.observation_of(state)[:3] for state in (0, 1)] == [(1, 1, 0), (1, 1, 1)]
    assert (world.states, world.knows_success, world.defaults["max_steps"]) == (None, True, 100)


def test_tasks_get_more_steps_than_minigrids_own_goal():
    world = load_world("gym:MiniGrid-Empty-5x5-v0")
    choices = ({}, {"tasks": 2}, {"tasks": 2, "max_steps": 50})
    assert [Recipe.make(world, **own).params.max_steps for own in choices] == [100, 10_000, 50]
