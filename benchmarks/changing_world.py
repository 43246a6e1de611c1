"""What a closed door costs, against starting afresh on the changed map.

The agent learns six rooms for 200 episodes, then the last doorway on its route is walled up. The
cost is the steps until ten episodes in a row average within 5% of the new shortest path for
ASKAC+, or 35% for ASKAC. Ten seeds; a run that never gets there counts all of its 3,200 episodes.

Stalls are counted in four rooms, where after 100 episodes the goal moves to a random state or a
door closes. 100 episodes later, a run has stalled if one of its last ten episodes fails, and takes
a detour if their median is over twice the shortest path.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np

from askac_core.agents.catalog import agents_for
from askac_core.agents.learner import Learner, Until
from askac_core.agents.recipe import Recipe
from askac_core.worlds.catalog import load_world
from askac_core.worlds.edit import move_goal, toggle_wall
from askac_core.worlds.grid import GridWorld
from benchmarks.harness import Row

STALL_SEEDS = 100
SEEDS, BEFORE, AFTER, WINDOW = 10, 200, 3200, 10


def last_door_on_route(learner: Learner, world: GridWorld) -> int:
    route = []
    while not (step := learner.trace()[0])["episode_ended"]:
        route.append(step["state"])
    return next(state for state in reversed(route) if state in world.doorways)


def steps_until_good(learner: Learner, slack: float) -> int:
    learner.take_history()
    learner.advance()
    steps = learner.take_history().episodes["steps"]
    means = np.convolve(steps, np.ones(WINDOW) / WINDOW, "valid")
    good = np.flatnonzero(means <= slack * (learner.world.optimal_steps or 0))
    return int(steps[: good[0] if len(good) else None].sum())


def last_episodes(agent: str, world: GridWorld, changed: GridWorld, seed: int) -> np.ndarray:
    learner = Recipe.make(world, agent=agent, seed=seed, episodes=200).learner()
    learner.advance(Until(episodes=100))
    learner.change_world(changed)
    learner.advance()
    return learner.take_history().episodes[-10:]


def stall_rows() -> Iterator[Row]:
    world = load_world("four-rooms")
    floor = np.setdiff1d(world.task_states(), world.starts)
    goals = np.random.default_rng(0).choice(floor, STALL_SEEDS).tolist()
    doors = np.resize(world.doorways, STALL_SEEDS).tolist()
    agents = [name for name, kind in agents_for(world).items() if "goal skill" in kind.groups]
    for change, worlds in (
        ("the goal moves", [move_goal(world, goal) for goal in goals]),
        ("a door closes", [toggle_wall(world, door) for door in doors]),
    ):
        stalls, detours = Counter(), Counter()
        for agent, (seed, changed) in product(agents, enumerate(worlds)):
            last = last_episodes(agent, world, changed, seed)
            stalls[agent] += not last["success"].all()
            detours[agent] += bool(np.median(last["steps"]) > 2 * changed.optimal_steps)
        for name, counts, target in (("Stalls", stalls, 0), ("Detours", detours, None)):
            named = "".join(f"; {agent} {count}" for agent, count in (+counts).items())
            detail = f"{len(agents)} agents with skills × {STALL_SEEDS} seeds{named}"
            yield Row(f"{name} after {change}", "", counts.total(), target, detail, " runs", True)


def measure() -> Iterator[Row]:
    yield from stall_rows()
    for agent, slack in (("askac-plus", 1.05), ("askac", 1.35)):
        costs = []
        for seed in range(SEEDS):
            recipe = Recipe.make("six-rooms", agent=agent, seed=seed, episodes=BEFORE + AFTER)
            learner, world = recipe.learner(), recipe.world
            assert isinstance(world, GridWorld)
            learner.advance(Until(episodes=BEFORE))
            changed = toggle_wall(world, last_door_on_route(learner, world))
            learner.change_world(changed)
            afresh = Recipe.make(changed, agent=agent, seed=seed, episodes=AFTER).learner()
            costs.append([steps_until_good(each, slack) for each in (learner, afresh)])
        going_on, starting = np.mean(costs, axis=0)
        detail = f"{going_on:,.0f} steps against {starting:,.0f}"
        yield Row(f"{agent}: a door closes", "starting afresh", starting / going_on, detail=detail)
