"""The present task beside those before it: what it cost, and which options it took over."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.recipe import Recipe
from askac_core.agents.tasks import task_pairs
from askac_core.errors import InputError
from askac_core.figures.words import counted
from askac_core.record.events import ParamsChanged, WorldChanged
from askac_core.service.transfer import StepsAfresh, UsesAt
from askac_core.service.view import SessionView
from askac_core.web.live.context import FrameContext


@dataclass(frozen=True)
class Inheritance:
    carried: frozenset[int] = frozenset()  # living options that earlier tasks made
    reused: frozenset[int] = frozenset()  # those of them that this task has run, alone or as parts
    knows_uses: bool = False  # a moment that is drawn from the record alone does not


def inheritance(context: FrameContext) -> Inheritance:
    """The options that the present task took over from earlier ones."""
    if not (task := context.later_task):
        return Inheritance()
    options = context.snapshot.options
    carried = options["alive"] & (options["born_step"] < task.step)
    before = context.ask(UsesAt(task.step)) if carried.any() else None
    if before is None or (np.append(before, options["uses"]) < 0).any():
        return Inheritance(_marked(carried))
    ran = options["uses"] > np.append(before, np.zeros(len(options)))[: len(options)]
    # Parts are older than their wholes. A skill that chooses among parts need not run them all.
    for whole in np.flatnonzero(options["first"] >= 0)[::-1]:
        ran[context.parts_of(whole)] |= ran[whole]
    return Inheritance(_marked(carried), _marked(carried & ran), knows_uses=True)


def _marked(rows: NDArray[np.bool_]) -> frozenset[int]:
    return frozenset(np.flatnonzero(rows).tolist())


def complexes_of(inherited: Inheritance, sizes: NDArray[Any]) -> Inheritance:
    """Narrow it to what a tree marks: the complexes or, if none was carried over, the skills."""
    complexes = frozenset(option for option in inherited.carried if sizes[option] > 1)
    kept = complexes or inherited.carried
    return replace(inherited, carried=kept, reused=inherited.reused & kept)


def task_line(context: FrameContext) -> str:
    """The present task's cost in words, beside that of a fork which keeps nothing."""
    if not (task := context.later_task):
        return ""
    past = context.past.between(task.step, context.snapshot.moment.step)
    if not len(past.episodes):
        shortest = counted(round(task.optimal_steps), "step")
        return f"Task {task.task:,} has begun. Its shortest path has {shortest}."
    steps, episodes = int(past.episodes["step"][-1]) - task.step, len(past.episodes)
    line = f"Task {task.task:,} took {counted(steps, 'step')} in {counted(episodes, 'episode')}"
    # After a change in the middle of the task, a fork would not have been set the same one.
    is_changed = any(
        isinstance(event, WorldChanged)
        or (isinstance(event, ParamsChanged) and event.changes.keys() != {"episodes"})
        for event in past.events
    )
    is_fair = context.params.keep == "skills" and not is_changed
    # A shared page holds hundreds of moments, too many to fork at each.
    is_wanted = context.outcome if context.read_only else not context.playing
    afresh = context.ask(StepsAfresh(task.step, episodes)) if is_fair and is_wanted else None
    if afresh is None:
        return f"{line}."
    return f"{line}; afresh it takes {'over ' * (afresh[1] < episodes)}{afresh[0]:,}."


def with_one_more_task(session: SessionView, start: int, goal: int) -> Recipe:
    """The recipe of a run that repeats a series of tasks, and then has this one."""
    world, params = session.first_recipe.world, session.first_recipe.params
    is_changed = any(isinstance(e, ParamsChanged | WorldChanged) for e in session.history.events)
    if is_changed or not params.tasks:
        raise InputError("The run has finished, and its length is fixed. Go back, or restart.")
    pairs = [*task_pairs(world, params, params.tasks), (start, goal)]
    listed = {"tasks": len(pairs), "task_pairs": " ".join(f"{one}>{other}" for one, other in pairs)}
    return Recipe.make(world, **{**session.first_recipe.choices, **listed})
