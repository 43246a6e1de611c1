import copy
from functools import cache

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from askac_core import InputError, make_env
from askac_core.worlds.base import FAILURE, GOING, DiscreteWorld, WorldSource
from askac_core.worlds.catalog import BUILT_IN, load_world
from askac_core.worlds.kernels import reset_world, step_world

GYM_IDS = ["FrozenLake-v1", "CliffWalking-v1", "Taxi-v4", "Blackjack-v1", "CartPole-v1"]
EVERY = [*BUILT_IN, "hanoi-3", *(f"gym:{name}" for name in GYM_IDS)]
world_named = cache(load_world)


def started(world, seed):
    simulation = world.simulate(seed, 0.3 if world.source.kind in ("grid", "taxi") else 0)
    reset_world(simulation.arrays)
    return simulation


def walk(world, simulation, steps=150):
    history = []
    for action in np.random.default_rng(0).integers(len(world.actions), size=steps):
        reward, ending = step_world(simulation.arrays, action)
        history.append((simulation.arrays.observation.tolist(), reward, ending))
        if ending != GOING:
            reset_world(simulation.arrays)
    simulation.raise_errors()
    return history


@pytest.mark.parametrize("name", EVERY)
def test_contract(name):
    world = world_named(name)
    assert world.name == name
    assert world.repeats
    assert 0 < world.defaults["gamma"] <= 1
    assert world.defaults["reward_scale"] > 0
    assert world.defaults["max_steps"] > (world.optimal_steps or 0)
    for observation, reward, ending in walk(world, started(world, 0)):
        assert GOING <= ending <= FAILURE
        assert np.isfinite(reward)
        if isinstance(world, DiscreteWorld):
            assert 0 <= observation[0] < world.size
            assert world.state_name(observation[0])
        else:
            assert np.all((world.low <= observation) & (observation <= world.high))


@pytest.mark.parametrize("name", EVERY)
def test_determinism(name):
    """The same seed, a stored source and a saved simulation all give the same steps."""
    world = world_named(name)
    rebuilt = load_world(WorldSource.model_validate_json(world.source.model_dump_json()))
    assert rebuilt.defaults == world.defaults
    first, twin, elsewhere = started(world, 3), started(world, 3), started(rebuilt, 3)
    assert walk(world, first) == walk(world, twin) == walk(rebuilt, elsewhere)
    resumed = started(rebuilt, 3)
    resumed.load(first.save())
    assert walk(world, first) == walk(rebuilt, resumed)


@pytest.mark.parametrize("name", ["four-rooms", "taxi", "gym:FrozenLake-v1"])
def test_seeds_differ(name):
    world = world_named(name)
    assert walk(world, started(world, 0)) != walk(world, started(world, 1))


@pytest.mark.filterwarnings("error", "ignore:.*not having a spec")
@pytest.mark.parametrize("name", BUILT_IN)
def test_passes_gymnasiums_own_check(name):
    check_env(make_env(name))


def test_an_environment_starts_from_a_given_state_and_can_be_copied():
    env = make_env("pinball-easy")
    env.reset(options={"state": [0.2, 0.8, 0.5, 0]})
    twin = copy.deepcopy(env)
    assert env.step(4)[0] == pytest.approx([0.21, 0.8, 0.4975, 0])
    assert twin.step(4)[0] == pytest.approx([0.21, 0.8, 0.4975, 0])
    with pytest.raises(InputError, match="not in"):
        env.reset(options={"state": [0.2, 0.8]})
    with pytest.raises(InputError, match="not in"):
        env.step(5)


def test_an_environment_is_truncated_at_the_cap():
    env = make_env("two-rooms")
    env.reset()
    assert [env.step(0)[3] for _ in range(10_000)] == [False] * 9_999 + [True]


def test_slip_is_refused_where_it_means_nothing():
    with pytest.raises(InputError, match="slip"):
        make_env("pinball-easy", slip=0.1)
