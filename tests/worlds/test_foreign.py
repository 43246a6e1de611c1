import _thread
import random

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from askac_core import InputError
from askac_core.worlds.base import FAILURE, GOING, HALTED, SUCCESS, TRUNCATED, WorldSource
from askac_core.worlds.catalog import load_world
from askac_core.worlds.kernels import reset_world, step_world


class Corridor(gymnasium.Env):
    """Cells 10 to 14: a pit, three cells and a goal. Its actions are -1 and 0."""

    observation_space = spaces.Discrete(5, start=10)
    action_space = spaces.Discrete(2, start=-1)

    def __init__(self, step=-1, pit=-100, goal=-1):
        self.rewards = [pit, step, step, step, goal]
        self.on_step = lambda: None

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = 2
        return 10 + self.cell, {}

    def step(self, action):
        self.on_step()
        self.cell += {-1: -1, 0: 1}[action]
        return 10 + self.cell, self.rewards[self.cell], self.cell in (0, 4), False, {}


def play(world, actions):
    simulation = load_world(world).simulate(0)
    reset_world(simulation.arrays)
    for action in actions:
        reward, ending = step_world(simulation.arrays, action)
        if ending != GOING:
            break
    return simulation, reward, ending


@pytest.mark.parametrize("rewards", [(-1, -100, -1), (-1, -5, 0), (0, 0, 1), (0, -1, 0), (1, 1, 9)])
def test_goal_and_pit_are_told_apart_by_their_rewards(rewards):
    assert play(Corridor(*rewards), [1, 1])[1:] == (rewards[2], SUCCESS)
    assert play(Corridor(*rewards), [0, 0])[1:] == (rewards[1], FAILURE)


@pytest.mark.parametrize(
    ("world", "actions", "ending"),
    [
        ("gym:CliffWalking-v1", [0, *[1] * 11, 2], SUCCESS),
        ("gym:MountainCar-v0", [2] * 25 + [0] * 40 + [2] * 100, SUCCESS),
        ("gym:MountainCar-v0", [1] * 200, TRUNCATED),
        ("gym:CartPole-v1", [0] * 50, FAILURE),
        (gymnasium.make("FrozenLake-v1", is_slippery=False), [1, 2], FAILURE),
        (gymnasium.make("FrozenLake-v1", is_slippery=False), [1, 1, 2, 1, 2, 2], SUCCESS),
    ],
)
def test_endings_of_standard_environments(world, actions, ending):
    assert play(world, actions)[2] == ending


@pytest.mark.parametrize(
    ("name", "scale", "max_steps"),
    [("Taxi-v4", 20, 200), ("FrozenLake-v1", 1, 100), ("CartPole-v1", 100, 500)],
)
def test_fallback_defaults(name, scale, max_steps):
    expected = {"gamma": 0.99, "reward_scale": scale, "max_steps": max_steps}
    assert load_world(f"gym:{name}").defaults == expected


def test_a_tuple_of_discrete_observations_is_one_state():
    world = load_world("gym:Blackjack-v1")
    assert world.size == 32 * 11 * 2
    assert world.state_name((14 * 11 + 3) * 2 + 1) == "(14, 3, 1)"


def test_unbounded_components_get_bounds():
    world = load_world("gym:CartPole-v1")
    assert world.high[0] == pytest.approx(4.8)
    assert 1 < world.high[1] < 10


def test_a_box_of_one_number_becomes_a_plane():
    line = spaces.Box(10, 14, (1,))
    env = gymnasium.wrappers.TransformObservation(Corridor(), lambda x: np.float32([x]), line)
    assert play(env, [1])[0].arrays.observation.tolist() == [13, 0]


def failing():
    raise ZeroDivisionError


@pytest.mark.parametrize(
    ("fault", "error"), [(failing, ZeroDivisionError), (_thread.interrupt_main, KeyboardInterrupt)]
)
def test_an_error_halts_the_run_and_is_raised_afterwards(fault, error):
    env = Corridor()
    simulation, *_ = play(env, [1])
    saved = simulation.save()
    env.on_step = fault
    assert step_world(simulation.arrays, 1)[1] == HALTED
    env.on_step = lambda: None
    assert step_world(simulation.arrays, 1)[1] == HALTED
    with pytest.raises(error):
        simulation.raise_errors()
    simulation.load(saved)
    assert step_world(simulation.arrays, 1)[1] == SUCCESS


def test_an_environment_that_ignores_its_seed_says_so():
    env = gymnasium.wrappers.TransformReward(Corridor(), lambda _: random.random())
    simulation, *_ = play(env, [1])
    assert not load_world(env).repeats
    with pytest.raises(InputError, match="does not repeat"):
        simulation.load(simulation.save())


def test_a_stored_object_can_be_shown_but_not_run():
    world = load_world(load_world(Corridor()).source)
    assert (world.name, world.size, world.state_name(1)) == ("Corridor", 5, "state 11")
    with pytest.raises(InputError, match="Python object"):
        world.simulate(0)


def seeing(space):
    env = Corridor()
    env.observation_space = space
    return env


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("gym:Pendulum-v1", "continuous actions"),
        ("gym:Nowhere-v0", "cannot make"),
        ("gym:some_module:Env-v0", "would import code"),
        (WorldSource(kind="gym", name="x", text="some_module:Env-v0"), "would import code"),
        (WorldSource(kind="object", name="x"), "damaged"),
        (seeing(spaces.Box(0, 255, (84, 84, 3), np.uint8)), "image observations"),
        (seeing(spaces.Box(0, 1, (8,))), "8 dimensions"),
        (seeing(spaces.MultiDiscrete([1000] * 3)), "1,000,000,000 possible"),
        (seeing(spaces.Text(5)), "must be numbers"),
        (seeing(spaces.Discrete(5)), "not in Discrete"),
        (Corridor(step=float("nan")), "reward nan"),
    ],
)
def test_what_cannot_be_learned_is_refused_with_the_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        load_world(spec)
