"""What the tabular agents must achieve, on seeds that were not used to choose their defaults."""

from pathlib import Path

import numpy as np
import pytest

from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.worlds import edit, generate
from askac_core.worlds.base import GOING
from askac_core.worlds.catalog import load_world


def mean_of(world, seeds, last=10, **choices):
    """Each column over the last episodes, and the final counts, averaged over seeds."""
    world, rows = load_world(world), []
    for seed in range(seeds):
        learner = Recipe.make(world, seed=seed, **choices).learner()
        learner.advance()
        episodes = learner.take_history().episodes[-last:]
        columns = {name: episodes[name].mean() for name in ("steps", "decisions", "success")}
        rows.append(columns | learner.snapshot().counts)
    return {name: np.mean([row[name] for row in rows]) for name in rows[0]}


@pytest.mark.parametrize(
    ("world", "steps", "decisions"),
    [("two-rooms", 37.73, 3.3), ("four-rooms", 51.75, 4.1), ("six-rooms", 75, 8)],
)
def test_askac_is_at_or_below_the_papers_table_2(world, steps, decisions):
    ours = mean_of(world, 40)
    assert ours["steps"] <= steps
    assert ours["decisions"] <= decisions


def test_a_higher_threshold_builds_a_higher_tree():
    low, high = (mean_of("six-rooms", 10, entropy_threshold=h)["tree_height"] for h in (0.2, 1.5))
    assert high >= low + 3


def test_coupling_absorbs_oversegmentation():
    def added_decisions(agent):
        few, many = (mean_of("six-rooms-wide", 10, agent=agent, rho=rho) for rho in (0.05, 1))
        return many["decisions"] - few["decisions"]

    assert added_decisions("aska") >= 3 * added_decisions("askac") > 0


@pytest.mark.parametrize("rho", [0.05, 0.4, 1])
@pytest.mark.parametrize(
    "world",
    ["six-rooms", generate.rooms(3, 4, 7, extra_doors=0.5, seed=1), generate.maze(8, 8, 2, seed=1)],
    ids=["six-rooms", "rooms", "maze"],
)
def test_askac_plus_takes_the_shortest_path_in_about_one_decision(world, rho):
    ours = mean_of(world, 3, agent="askac-plus", rho=rho)
    assert ours["steps"] <= 1.02 * load_world(world).optimal_steps
    assert ours["decisions"] <= 1.5


def test_taxi():
    assert mean_of("taxi", 3, last=100, episodes=3200)["decisions"] <= 4.5
    plus = mean_of("taxi", 3, last=500, episodes=3200, agent="askac-plus")
    assert plus["decisions"] <= 2
    assert plus["steps"] <= 1.02 * load_world("taxi").optimal_steps


def test_askac_plus_is_near_value_iteration_where_moves_slip():
    slip = 1 / 3
    recipe = Recipe.make("four-rooms", agent="askac-plus", slip=slip)
    learner, moves = recipe.learner(), recipe.world.moves
    learner.advance()
    happens = np.full((4, 4), slip / 3) + np.eye(4) * (1 - slip - slip / 3)

    def value_of(choose):
        values = np.zeros(len(moves))
        for _ in range(1000):
            ahead = np.where(moves["ending"] == GOING, values[moves["to"]], 0)
            values = choose((moves["reward"] + recipe.params.gamma * ahead) @ happens)
        return values[recipe.world.starts[0]]

    greedy = learner.agent.flat.q.argmax(axis=1)
    learned = value_of(lambda q: q[np.arange(len(q)), greedy])
    assert learned >= 0.95 * value_of(lambda q: q.max(axis=1))


def door_on_the_route(learner):
    path = []
    while not (step := learner.trace()[0])["episode_ended"]:
        path.append(step["state"])
    return next(state for state in reversed(path) if state in learner.world.doorways)


@pytest.mark.parametrize(("agent", "slack"), [("askac-plus", 1), ("askac", 1.35)])
def test_a_new_route_is_found_after_a_door_closes(agent, slack):
    learner = Recipe.make("six-rooms", agent=agent, episodes=1500).learner()
    learner.advance(Until(episodes=200))
    before, door = learner.snapshot(), door_on_the_route(learner)
    learner.take_history()
    learner.change_world(edit.toggle_wall(learner.world, door))
    learner.advance()

    history, after = learner.take_history(), learner.snapshot()
    assert history.episodes["steps"][-20:].mean() <= slack * learner.world.optimal_steps
    removed = history.edges[~history.edges["added"]]
    assert len(removed) > 0
    assert all(door in ends for ends in removed[["u", "v"]].tolist())
    kept = after.options["alive"][: len(before.options)][before.options["alive"]]
    assert 0.3 < kept.mean() < 1


def test_askac_plus_finds_a_goal_that_has_moved():
    learner = Recipe.make("four-rooms", agent="askac-plus").learner()
    learner.advance(Until(episodes=50))
    learner.change_world(edit.move_goal(learner.world, 21 * learner.world.width + 1))
    learner.advance()
    assert learner.take_history().episodes["steps"][-1] == learner.world.optimal_steps


@pytest.mark.parametrize("agent", ["askac", "askac-plus"])
def test_collisions_are_learned_away(agent):
    assert mean_of("collision-obstacles", 3, 1000, episodes=10_000, agent=agent)["success"] >= 0.999


def test_askac_plus_learns_gymnasium_worlds_with_no_reward_for_the_goal_or_with_slip():
    assert mean_of("gym:CliffWalking-v1", 2, agent="askac-plus", episodes=50)["steps"] == 13
    lake = mean_of("gym:FrozenLake-v1", 1, last=500, agent="askac-plus", episodes=1000)
    assert lake["success"] >= 0.6


@pytest.mark.parametrize(
    "name", ["gymnasium_8x8", "room-32-32-8", "hierarch_rooms", "pblocks_grid"]
)
def test_public_maps_need_no_tuning(name):
    path = next((Path(__file__).parents[3] / "shared/maps/public").glob(f"*/{name}.*"), None)
    if path is None:
        pytest.skip("other people's maps are not part of the project")
    ours = mean_of(path, 3, agent="askac-plus")
    assert ours["success"] == 1
    assert ours["steps"] <= 1.05 * load_world(path).optimal_steps
