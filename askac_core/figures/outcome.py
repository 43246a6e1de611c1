"""How well a run ended, in plain words, and what to try if it fell short."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.catalog import LABELS, agents_for
from askac_core.figures.words import counted, number
from askac_core.params import SETTINGS, Params
from askac_core.record.events import TaskBegan
from askac_core.record.history import History
from askac_core.record.snapshot import Snapshot
from askac_core.skills.option_set import joined_rows
from askac_core.worlds.base import World
from askac_core.worlds.table import TableWorld

Grade = Literal["solved", "slow", "unreliable", "failed", "unknown"]

_RELIABLE = 0.9  # of the last episodes succeed
_NEAR = 0.25  # above the shortest path
_LONGER = 5  # times as many episodes or steps
_PLANNERS = ("askac-plus", "prioritized-sweeping")


@dataclass(frozen=True)
class NextStep:
    """Something to try after a run that fell short."""

    label: str  # for a button
    changes: dict[str, int | str]  # to parameters; one that cannot change midway needs a new run


@dataclass(frozen=True)
class Outcome:
    """The verdict on the last tenth of a run's episodes.

    None stands for what cannot be known in this world.
    """

    grade: Grade
    text: str
    success: float | None = None  # the share of those episodes
    above_shortest: float | None = None  # of the successful ones: 0.1 is 10% more steps
    coverage: float | None = None  # the share of the world's states that were seen
    next_steps: tuple[NextStep, ...] = ()


class TaskEpisodes(NamedTuple):
    all: NDArray[Any]
    final: NDArray[Any]  # the last tenth, leaving out one that the budget cut short
    shortest: float | None


def outcome(world: World, params: Params, history: History, snapshot: Snapshot) -> Outcome:
    """Judge a run as far as it has come. Several tasks are judged together."""
    seen = coverage(world, snapshot)
    coverage_note = "" if seen is None else f" It saw {_percent(seen)} of the states."
    tasks = [task for task in episodes_by_task(world, params, history) if len(task.all)]
    if not tasks:
        return Outcome("unknown", "No episode has ended yet.", coverage=seen)
    final = final_episodes(tasks)
    span = "the last episode" if len(final) == 1 else f"the last {len(final):,} episodes"
    span += f" of its {len(tasks):,} tasks" if tasks[1:] else ""
    if not world.knows_success:
        reward = number(final["reward"].mean())
        text = f"Success is unknown in this world. The mean reward was {reward} in {span}."
        return Outcome("unknown", text + coverage_note, coverage=seen)

    steps = final["steps"][final["success"]]
    success = len(steps) / len(final)
    least = sum((task.shortest or 0) * int(task.final["success"].sum()) for task in tasks)
    above = float(steps.sum() / least - 1) if least else None
    if not any(task.all["success"].any() for task in tasks):
        text = f"It never succeeded in {counted(sum(len(task.all) for task in tasks), 'episode')}."
    elif not len(steps):
        text = f"It did not succeed in {span}, though it had before."
    else:
        how_often = "" if success == 1 else f"{len(steps):,} of "
        text = f"It succeeded in {how_often}{span}, in {number(steps.mean())} steps"
        text += "." if above is None else f": {_against_shortest(above, least / len(steps))}."
    is_random = params.slip or (isinstance(world, TableWorld) and len(world.chances))
    grade = _grade(success, None if is_random else above)  # chance lengthens even the best route
    advice = () if grade == "solved" else _next_steps(world, params)
    return Outcome(grade, text + coverage_note, success, above, seen, advice)


def episodes_by_task(world: World, params: Params, history: History) -> list[TaskEpisodes]:
    """Split the episodes among the tasks that have begun.

    A run without tasks has one: that of its world.
    """
    began = [event for event in history.events if isinstance(event, TaskBegan)]
    parts, shortest = [history.episodes], [world.optimal_steps]
    if began:
        firsts = np.searchsorted(history.tasks(), [event.task for event in began])
        parts = np.split(history.episodes, firsts)[1:]
        shortest = [event.optimal_steps for event in began]
    tasks = []
    for rows, path in zip(parts, shortest, strict=True):
        is_cut = params.budget and len(rows) > 1 and not rows["success"][-1]
        tasks.append(TaskEpisodes(rows, last_tenth(rows[:-1] if is_cut else rows), path))
    return tasks


def final_episodes(tasks: list[TaskEpisodes]) -> NDArray[Any]:
    """The last tenth of each task, one after another."""
    return joined_rows((task.final for task in tasks), tasks[0].final.dtype)


def last_tenth(episodes: NDArray[Any]) -> NDArray[Any]:
    return episodes[-max(len(episodes) // 10, 1) :]


def coverage(world: World, snapshot: Snapshot) -> float | None:
    """The share that the agent has been in of the states that it could get to."""
    states = world.reachable or world.states
    return min(int((snapshot.nodes["visits"] > 0).sum()) / states, 1.0) if states else None


def _grade(success: float, above_shortest: float | None) -> Grade:
    if success < _RELIABLE:
        return "unreliable" if success else "failed"
    return "slow" if (above_shortest or 0) > _NEAR else "solved"


def _against_shortest(above: float, shortest: float) -> str:
    path = f"the shortest path of {number(shortest)}"
    if above >= 1:
        return f"{number(above + 1, 2)} times {path}"
    if above < 0:  # the starts are random, and these were near ones
        return f"the shortest path is {number(shortest)} on average"
    return f"{_percent(above)} above {path}" if above else "the shortest path"


def _percent(share: float) -> str:
    """Word a share as a percentage that is never rounded to none or to all."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def _next_steps(world: World, params: Params) -> tuple[NextStep, ...]:
    if params.max_steps < (world.optimal_steps or 0):
        limit = world.defaults["max_steps"]
        return (NextStep(f"Allow {limit:,} steps an episode", {"max_steps": limit}),)
    steps = []
    name, unit = ("budget", "steps") if params.budget else ("episodes", "episodes")
    most = int(SETTINGS[name].le or 0) // max(params.tasks, 1)
    if (longer := min(getattr(params, name) * _LONGER, most)) > getattr(params, name):
        label = f"Run {longer:,} {unit}" + (" a task" if params.tasks else "")
        steps.append(NextStep(label, {name: longer}))
    if params.agent not in _PLANNERS and (planner := _PLANNERS[0]) in agents_for(world):
        steps.append(NextStep(f"Try {LABELS[planner]}", {"agent": planner}))
    return tuple(steps)
