import _thread
import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from askac_core import InputError, make_env
from askac_core.worlds.base import FAILURE, GOING, HALTED, SUCCESS, TRUNCATED, WorldSource
from askac_core.worlds.catalog import load_world
from askac_core.worlds.fingerprint import fingerprint, is_installed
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


def play(world, actions, **options):
    simulation = load_world(world, **options).simulate(0)
    reset_world(simulation.arrays)
    for action in actions:
        reward, ending = step_world(simulation.arrays, action)
        if ending != GOING:
            break
    return simulation, reward, ending


@pytest.mark.parametrize("rewards", [(-1, -100, -1), (-1, -5, 0), (0, 0, 1), (0, -1, 0), (1, 1, 9)])
def test_agents_guess_the_goal_from_its_reward_but_success_is_unknown(rewards):
    assert not load_world(Corridor(*rewards)).knows_success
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


def lake(**arguments):
    return gymnasium.make("FrozenLake-v1", **{"is_slippery": False} | arguments)


TO_A_HOLE, TO_THE_GOAL = [1, 2], [1, 1, 2, 1, 2, 2]


@pytest.mark.parametrize("schedule", [(1, 0, -0.01), (10, -1, -1), (-5, 5, 0)])
def test_a_hole_is_no_success_whatever_it_pays(schedule):
    world = load_world(lake(reward_schedule=schedule))
    assert world.knows_success
    assert (play(world, TO_A_HOLE)[2], play(world, TO_THE_GOAL)[2]) == (FAILURE, SUCCESS)


def test_a_world_of_format_1_keeps_its_guess_and_ignores_masks():
    options = {"actions": 6, "states": 500, "bounds": [[0.0, 499.0]], "usual_reward": 30.0}
    options |= {"only_costs": True, "reward_scale": 20.0, "max_steps": 200, "repeats": True}
    world = load_world(WorldSource(kind="gym", name="gym:Taxi-v4", text="Taxi-v4", options=options))
    assert world.knows_success
    assert not world.success_test()(0, 20, {})
    assert play(world, [4])[1] == -10


@pytest.mark.parametrize(
    ("rule", "at_pit", "at_goal"),
    [
        ("terminated", SUCCESS, SUCCESS),
        ("Reward < -50", SUCCESS, FAILURE),
        ("state=14", FAILURE, SUCCESS),
        ("state = 10 or reward>=-1", SUCCESS, SUCCESS),
        ("info.won", FAILURE, FAILURE),
        (lambda observation, reward, info: observation == 10, SUCCESS, FAILURE),
    ],
)
def test_the_user_says_what_success_is(rule, at_pit, at_goal):
    world = load_world(Corridor(), success=rule)
    assert world.knows_success
    assert (play(world, [0, 0])[2], play(world, [1, 1])[2]) == (at_pit, at_goal)


def test_arguments_in_an_id_reach_the_environment_and_are_stored():
    world = load_world("gym:FrozenLake-v1? map_name=8x8 &is_slippery=False", success="state = 19")
    assert world.name == "gym:FrozenLake-v1?is_slippery=false&map_name=8x8&success=state=19"
    assert load_world(world.name).source == world.source
    assert (world.states, play(world.source, [2, 2, 2, 1, 1])[2]) == (64, SUCCESS)


def test_states_are_a_true_count_or_unknown():
    taxi = load_world("gym:Taxi-v4")
    assert (taxi.states, taxi.reachable) == (500, 404)
    assert load_world("gym:Blackjack-v1").states is None


def paying(far_reward):
    """No random walk finds what sets these apart."""
    return gymnasium.wrappers.TransformReward(lake(), lambda r: far_reward if r > 1 else r)


def test_different_environments_are_never_the_same_world():
    class Longer(Corridor):
        def step(self, action):
            return super().step(action) if self.cell < 100 else None

    Longer.__name__ = "Corridor"
    makers = [lake, lambda: lake(is_slippery=True), lambda: lake(max_episode_steps=99)]
    makers += [lambda: paying(1), lambda: paying(2), Corridor, Longer, lambda: Corridor(pit=-99)]
    makers += [lambda: make_env("two-rooms"), lambda: make_env("two-rooms", 1e-9)]
    digests = [load_world(make()).digest for make in makers]
    assert len(set(digests)) == len(makers)
    assert digests == [load_world(make()).digest for make in makers]


def test_an_environment_is_the_same_world_after_use_and_in_another_process():
    env = gymnasium.wrappers.RecordEpisodeStatistics(lake())
    digest = load_world(env).digest
    play(env, TO_THE_GOAL)
    assert load_world(env).digest == digest
    code = (
        "from askac_core.worlds.fingerprint import *; print(fingerprint({'a', 'b', is_installed}))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed.strip() == fingerprint({is_installed, "b", "a"})


def test_a_mask_follows_the_state_and_a_dead_end_is_a_failure():
    class Narrowing(Corridor):
        def step(self, action):
            return *super().step(action)[:4], {"action_mask": [False, self.cell > 2]}

    assert play(Narrowing(), [1])[0].arrays.observation.tolist() == [3, 0, 1]
    assert play(Narrowing(), [0])[2] == FAILURE


def described(env):
    """An observation that no space describes."""
    return gymnasium.wrappers.TransformObservation(env, lambda x: {"at": [x]}, spaces.Text(1))


def test_keyed_states_are_numbered_as_first_seen_and_keep_their_names():
    options = {"state_key": lambda seen: ("é", seen["at"][0]), "positions": lambda key: (key[1], 0)}
    world = load_world(described(Corridor()), **options)
    simulation, *_ = play(world, [1, 0, 0])
    assert (simulation.arrays.observation[0], world.states, world.starts) == (2, None, [0])
    seen = load_world(world.source).as_seen(simulation.state_keys())
    assert [seen.observation_of(state) for state in range(3)] == [("é", 12), ("é", 13), ("é", 11)]
    assert (seen.state_name(1), seen.state_of(("é", 11))) == ("('é', 13)", 2)
    assert seen.positions.tolist() == [[12, 0], [13, 0], [11, 0]]

    reset_world(simulation.arrays)
    resumed = world.simulate(0)
    resumed.load(simulation.save())
    step_world(resumed.arrays, 0)
    assert resumed.arrays.observation[0] == 2


def test_discrete_observations_take_positions_without_a_key():
    world = load_world(lake(), positions={cell: divmod(cell, 4)[::-1] for cell in range(16)})
    seen = world.as_seen(play(world, [1, 1, 2])[0].state_keys())
    assert seen.positions.tolist() == [[0, 0], [0, 1], [0, 2], [1, 2]]
    assert seen.observation_of(3) == 9
    with pytest.raises(InputError, match="positions needs discrete observations"):
        load_world("gym:CartPole-v1", positions={})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"state_key": lambda seen: [seen]}, r"returned \[12\], which cannot be hashed"),
        ({"state_key": lambda _: random.random(), "max_states": 50}, "limit of 50 states"),
        ({"state_key": "position"}, "must be a function"),
        ({"state_key": int, "positions": {}}, "nothing for the state 12"),
        ({"success": "__import__('os')"}, "one of the forms"),
        ({"directed": True}, "does not apply"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        load_world(Corridor(), **options)


def test_an_environment_draws_its_own_picture_of_any_state():
    world = load_world("gym:FrozenLake-v1")
    changed = (world.picture([0]) != world.picture([6])).any(axis=2)
    assert np.flatnonzero(changed.reshape(4, 64, 4, 64).any(axis=(1, 3))).tolist() == [0, 6]
    assert load_world(Corridor()).picture([0]) is None


@pytest.mark.parametrize(
    ("name", "scale", "max_steps"),
    [("Taxi-v4", 20, 200), ("FrozenLake-v1", 1, 100), ("CartPole-v1", 100, 500)],
)
def test_fallback_defaults(name, scale, max_steps):
    expected = {"gamma": 0.99, "reward_scale": scale, "max_steps": max_steps}
    assert load_world(f"gym:{name}").defaults.items() >= expected.items()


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


def returning(change):
    env = Corridor()
    env.step = lambda action: change(*Corridor.step(env, action))
    return gymnasium.wrappers.TimeLimit(env, 10)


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
        (Corridor(step=None), "reward None"),
        (returning(lambda _, *rest: (12.5, *rest)), "12.5, which is not in Discrete"),
        (returning(lambda _, *rest: ("12", *rest)), "'12', which is not in Discrete"),
        (returning(lambda *all: all[:4]), "`step` returns 4 values"),
        (returning(lambda *all: (*all[:4], {"action_mask": [1]})), "each of the 2 actions"),
        ("gym:Taxi-v4?is_rainy=no", "true or false"),
        ("gym:Taxi-v4?is_rainy=os.system", "plain word"),
        ("gym:Taxi-v4?render_mode=human", "cannot be an argument"),
        ("gym:Taxi-v4?rainy=true", "rainy"),
        ("gym:FrozenLake-v1?map_name=9x9", "9x9"),
    ],
)
def test_what_cannot_be_learned_is_refused_with_the_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        load_world(spec)
