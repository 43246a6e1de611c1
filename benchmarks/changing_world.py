"""What a closed door costs, against starting afresh on the changed map.

The agent learns six rooms for 200 episodes, then the last doorway on its route is walled up. The
cost is the steps until ten episodes in a row average within 5% of the new shortest path for
ASKAC+, or 35% for ASKAC. Ten seeds; a run that never gets there counts all of its 3,200 episodes.
"""

from collections.abc import Iterator

import numpy as np

from askac_core.agents.learner import Learner, Until
from askac_core.agents.recipe import Recipe
from askac_core.worlds.edit import toggle_wall
from askac_core.worlds.grid import GridWorld
from benchmarks.harness import Row

SEEDS, BEFORE, AFTER, WINDOW = 10, 200, 3200, 10


def last_door_on_route(learner: Learner, world: GridWorld) -> int:
    route = []
    while not (step := learner.traced_step())["episode_ended"]:
        route.append(step["state"])
    return next(state for state in reversed(route) if state in world.doorways)


def steps_until_good(learner: Learner, slack: float) -> int:
    learner.take_history()
    learner.advance()
    steps = learner.take_history().episodes["steps"]
    means = np.convolve(steps, np.ones(WINDOW) / WINDOW, "valid")
    good = np.flatnonzero(means <= slack * (learner.world.optimal_steps or 0))
    return int(steps[: good[0] if len(good) else None].sum())


def measure() -> Iterator[Row]:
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
