"""How well default ASKAC learns one task, on maps and seeds that its defaults were not chosen on.

Every run has 200 episodes. A route is the mean steps of the last ten, with exploration on, over the
shortest path. Q-learning's total is that of its best setting on each map: its tuned defaults, α = 1
with ε = 0, or ASKAC's own way of exploring. Other people's maps count where they are present.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import gmean

import askac_core as askac
from askac_core.worlds import generate
from askac_core.worlds.base import World
from benchmarks.harness import Row

SEEDS, MOST_STATES = 10, 5000
PUBLIC_MAPS = Path(__file__).parents[2] / "shared/maps/public"
Q_LEARNING = ({}, {"alpha": 1, "epsilon": 0}, {"alpha": 1, "epsilon": 0, "frontier_episodes": 128})
# Every departure undone that is not in the paper's method.
PLAIN = {"alpha": 0.05, "epsilon": 0.2, "epsilon_decay": 0.9995, "frontier_episodes": 0}
PLAIN |= {"prefer_longer": False, "revalue_after": 0, "complex_lead": 0}


def maps() -> list[World]:
    generated = [
        generate.rooms(3, 3, 7, extra_doors=0.5, seed=1),
        generate.rooms(4, 5, 9, extra_doors=0.3, seed=2),
        generate.rooms(7, 7, 9, extra_doors=0.5, seed=3),
        generate.maze(12, 12, 1, seed=4),
        generate.maze(15, 15, 3, seed=5),
        generate.empty(37, 53),
    ]
    files = [path for path in sorted(PUBLIC_MAPS.glob("*/*")) if path.name != "SOURCES.txt"]
    public = [world for world in map(askac.load_world, files) if world.states <= MOST_STATES]
    return generated + public


def means(world: Any, agent: str = "askac", **choices: Any) -> dict[str, float]:
    runs = [askac.run(world, agent, seed=seed, episodes=200, **choices) for seed in range(SEEDS)]
    return {
        "steps": np.mean([run.episodes["steps"][-10:] for run in runs]),
        "success": np.mean([run.episodes["success"][-10:] for run in runs]),
        "total": np.mean([run.episodes["steps"].sum() for run in runs]),
        "seen": np.mean([len(run.snapshot.nodes) / run.world.states for run in runs]),
    }


def measure() -> Iterator[Row]:
    routes, shares, controls = {}, {}, {}
    for world in maps():
        ours = means(world)
        routes[world.name] = ours["steps"] / world.optimal_steps
        flat = min(means(world, "q-learning", **choices)["total"] for choices in Q_LEARNING)
        shares[world.name] = ours["total"] / flat
        controls[world.name] = ours["total"] / means(world, "goal-only")["total"]
    for work, against, ratios, target in (
        ("route", "the shortest path", routes, 1.02),
        ("total steps", "Q-learning at its best", shares, 1 / 3),
        ("total steps", "goal-only", controls, None),
    ):
        worst = max(ratios, key=ratios.__getitem__)
        detail = f"geometric mean of {len(ratios)} maps; worst {ratios[worst]:.3f}, on {worst}"
        mean = gmean(list(ratios.values()))
        yield Row(f"askac {work}", against, mean, target, detail, at_most=True)

    yield Row("askac, six rooms seen", "", 100 * means("six-rooms")["seen"], 95, unit="%")
    cliff = means("gym:CliffWalking-v1")["steps"]
    yield Row("askac, CliffWalking", "", cliff, 16, unit=" steps", at_most=True)
    success = 100 * means("collision-rooms")["success"]
    yield Row("askac success, collision-rooms", "", success, 90, unit="%")
    for name, slip in (("four-rooms", 0.1), ("four-rooms", 1 / 3), ("six-rooms", 0.2)):
        ours, plain = (means(name, slip=slip, **choices)["steps"] for choices in ({}, PLAIN))
        work, detail = f"askac route, {name}, slip {slip:.2g}", f"{ours:.0f} against {plain:.0f}"
        yield Row(work, "askac without its departures", ours / plain, 1, detail, at_most=True)
