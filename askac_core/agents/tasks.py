"""The tasks of a run: which they are, when each ends, and which edits of a world make a new one."""

import re
from typing import Any

import numpy as np

from askac_core.agents.driver import NEVER
from askac_core.compiled import NONE, Record, Records
from askac_core.errors import InputError
from askac_core.params import Params
from askac_core.record.events import TaskBegan
from askac_core.record.snapshot import Moment
from askac_core.worlds.base import DiscreteWorld, World
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.table import TableWorld


def pairs_text(tasks: Any, world: World) -> str:
    """The parameter `task_pairs` for (start, goal) pairs of anything that names a state.

    As text, a pair is `start>goal`. Semicolons part the pairs, or spaces if no name has one.
    """
    if isinstance(tasks, str):
        text = re.sub(r"\s*-?>\s*", ">", tasks)
        parts = text.split(";") if ";" in text or text.count(">") == 1 else text.split()
        tasks = [part.strip().split(">") for part in parts if part.strip()]
    pairs = [
        list(pair) if np.iterable(pair) and not isinstance(pair, str) else [] for pair in tasks
    ]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise InputError("tasks must be a count, or a list of (start, goal) pairs.")
    world.task_states()  # refuses a world that cannot have tasks
    assert isinstance(world, DiscreteWorld)
    return " ".join(">".join(str(world.state_of(name)) for name in pair) for pair in pairs)


def listed_pairs(text: str) -> list[tuple[int, int]]:
    pairs = text.split()
    if not all(re.fullmatch(r"\d{1,9}>\d{1,9}", pair) for pair in pairs):
        raise InputError(f"task_pairs must be states such as 26>120 30>45, not {text!r:.60}.")
    return [(int(start), int(goal)) for start, _, goal in (pair.partition(">") for pair in pairs)]


def task_pairs(world: World, params: Params, count: int) -> list[tuple[int, int]]:
    """The first tasks of a run. They depend on the world and the seed, and never on the agent."""
    if params.task_pairs:
        return listed_pairs(params.task_pairs)[:count]
    return world.draw_tasks(count, params.seed) if count else []


def check_tasks(world: World, params: Params) -> None:
    """Refuse, before any work, a world that cannot have tasks and a goal that cannot be reached."""
    if params.tasks or params.given_graph or params.explore_steps:
        world.task_states()
    for number, pair in enumerate(listed_pairs(params.task_pairs), 1):
        try:
            world.with_task(*pair)
        except InputError as error:
            raise InputError(f"Task {number}: {error}") from None


def given_moves(world: World, params: Params) -> Records | None:
    """What an agent is told of the world beforehand, if anything."""
    return world.transitions() if params.given_graph and isinstance(world, TableWorld) else None


def begin_wandering(clock: Record, world: World, params: Params) -> World:
    """Set the clock for the steps with no task, and return the world in which to take them."""
    clock["wanders_until"] = clock["task_last_step"] = params.explore_steps
    clock["task_last_episode"] = NEVER
    return world.with_task(None, None)


def begin_next(clock: Record, world: World, params: Params) -> World | None:
    """Set the clock for the recipe's next task, or as done. Returns its world, if new."""
    if clock["tasks_begun"] == max(params.tasks, 1):
        clock["done"] = True
        return None
    clock["task"] += clock["tasks_begun"] > 0
    clock["tasks_begun"] += 1
    clock["task_last_step"] = clock["step"] + params.budget if params.budget else NEVER
    # With no tasks, `episodes` may yet be raised.
    clock["task_last_episode"] = (
        clock["episodes_ended"] + params.episodes if params.tasks else NEVER
    )
    if params.tasks:
        return world.with_task(*task_pairs(world, params, int(clock["tasks_begun"]))[-1])
    return world.without_task() if params.explore_steps else None


def next_test_step(clock: Record, params: Params) -> int:
    """Tests are evenly spaced from the first step of the first episode."""
    if not params.test_every:
        return NEVER
    tests = max(clock["step"] - clock["wanders_until"], 0) // params.test_every
    return int(clock["wanders_until"] + (tests + 1) * params.test_every)


def task_began(world: World, number: int, now: Moment) -> TaskBegan:
    assert isinstance(world, TableWorld)
    start, goal = (int(ends[0]) if len(ends) == 1 else NONE for ends in (world.starts, world.goals))
    return TaskBegan(
        step=now.step,
        episode=now.episode,
        task=number,
        start=start,
        goal=goal,
        optimal_steps=world.optimal_steps,
    )


def check_edit(old: World, new: World) -> None:
    """Refuse a world that is not the old one with other walls or another task."""
    if isinstance(old, GridWorld) and isinstance(new, GridWorld):
        fits = old.cells.shape == new.cells.shape
    else:
        fits = (
            isinstance(old, TableWorld) and old.without_task().digest == new.without_task().digest
        )
    if not fits:
        raise InputError("During a run, only the task or a grid can change, and not its size.")


def is_new_task(old: Any, new: Any) -> bool:
    """Whether an edit moves the start or the goal."""
    check_edit(old, new)
    return not (np.array_equal(old.starts, new.starts) and np.array_equal(old.goals, new.goals))


def has_same_moves(old: Any, new: Any) -> bool:
    """Whether two worlds differ in their tasks at most."""
    return np.array_equal(*(world.with_task(None, None).moves for world in (old, new)))
