"""The compiled parts that ASKAC and ASKAC+ share: starting, following and ending options."""

from typing import Any, NamedTuple

import numpy as np

from askac_core.agents import base
from askac_core.agents.tabular.q_learning import (
    Flat,
    allowed_action,
    count_allowed,
    episodes_of_task,
)
from askac_core.compiled import NONE, Ints, Record, fields, helper, kernel
from askac_core.compiled.callback import call_python
from askac_core.compiled.random import below, random_argmax
from askac_core.graphs.transitions import END, REFUTED, Transition
from askac_core.skills.execution import goes_on, next_action, start_option
from askac_core.skills.forecast import prepare
from askac_core.skills.table import OptionTable, count_available, slots_at
from askac_core.worlds.base import GOING

SETTINGS = fields(
    decision_gamma=float,  # 1 where the discount is applied at each step
    intra_gamma=float,  # for a step after which a skill goes on
    revalue_after=np.int64,
    tie_margin=float,  # of choices this close in value, the longest is taken; 0 if any is
    intra_option=np.bool_,
    ask_criterion=np.int64,  # the address of a `PythonCall`, where the criterion is a user's
)
PENDING = fields(
    next_detection=np.int64,  # the detector wants to be asked when this many episodes have ended
    revision_step=np.int64,  # where moves are random, subpolicies are solved again after this
    training_steps=np.int64,
    training_logged=np.int64,  # how many of those belong to episodes that have ended
    reorganise=np.bool_,  # what `attend` is to do
    couple=np.bool_,
)


class Hierarchy(NamedTuple):
    """All that a tabular agent with skills has beyond a flat one."""

    table: OptionTable
    solver: Any
    run: Record
    rule: Record
    settings: Record
    pending: Record


@helper
def make_ready(flat: Flat, skills: Hierarchy, option: int) -> None:
    if not skills.table.options[option].ready:
        steps = prepare(skills.solver, skills.table, flat.graph, flat.generator, option)
        skills.pending.training_steps += steps


@helper
def take(flat: Flat, skills: Hierarchy, entry: int) -> tuple[int, int]:
    """Choose an option by its entry. Returns what `act` does."""
    make_ready(flat, skills, skills.table.entries[entry].option)
    start_option(skills.table, skills.run, entry)
    if _is_forbidden(flat, skills):
        skills.run.entry = END
        return take_action(skills, random_argmax(flat.generator, flat.q[flat.status.state]))
    return skills.table.entries[skills.run.entry].action, base.CHOSE_OPTION


@helper
def _is_forbidden(flat: Flat, skills: Hierarchy) -> bool:
    """Whether the running option's next action is one that the world does not allow here."""
    state, action = flat.status.state, skills.table.entries[skills.run.entry].action
    return flat.graph.places[state].masked and flat.graph.pairs[state, action].forbidden


@helper
def take_action(skills: Hierarchy, action: int) -> tuple[int, int]:
    skills.run.option = NONE
    return action, base.CHOSE_ACTION


@helper
def random_choice(flat: Flat, skills: Hierarchy) -> tuple[int, int]:
    """An action and END, or an entry: each action and option here is as likely as any other."""
    table, state, actions = skills.table, flat.status.state, count_allowed(flat)
    drawn = below(flat.generator, actions + count_available(table, state))
    if drawn < actions:
        return allowed_action(flat, drawn), END
    return drawn, table.available[table.spans[state].start + drawn - actions]


@helper
def carry_on(flat: Flat, skills: Hierarchy) -> tuple[int, int]:
    return next_action(skills.table, skills.run, flat.status.state), base.CONTINUED


@helper
def follow(flat: Flat, skills: Hierarchy, clock: Record, seen: Transition) -> bool:
    """Move the running option on by a step. Returns whether it is still running."""
    run = skills.run
    if run.entry == END:
        return False
    run.reward = run.reward * skills.solver.task.sums_rewards + run.discount * seen.reward
    run.discount *= skills.solver.task.step_gamma
    going = goes_on(skills.table, run, seen.next_state)
    if (
        not going
        or clock.ending != GOING
        or flat.status.news & REFUTED
        or _is_forbidden(flat, skills)
    ):
        run.entry = END
    return run.entry != END


@helper
def close_choice(flat: Flat, skills: Hierarchy, clock: Record) -> int:
    """Signals for the end of an action or option that was chosen.

    Skills are revised between episodes, and at once when a way that they use is gone.
    """
    pending = skills.pending
    if clock.ending != GOING:
        clock.training_steps = pending.training_steps - pending.training_logged
        pending.training_logged = pending.training_steps
    drifted = flat.graph.totals.random and clock.step >= pending.revision_step
    due = (
        flat.graph.totals.changed
        or drifted
        or pending.next_detection == episodes_of_task(flat, clock) + 1
    )
    pending.reorganise = (due and clock.ending != GOING) or flat.status.news & REFUTED != 0
    return base.NEEDS_ATTENTION if pending.reorganise else 0


@helper
def decision_signals(skills: Hierarchy, state: int, couple: bool) -> int:
    """Signal that a decision is due, and call for Python if a coupling may come first."""
    if couple and skills.rule.in_python and not skills.pending.reorganise:
        couple = call_python(skills.settings.ask_criterion, state) != 0
    skills.pending.couple = couple
    return base.DECISION_DUE | (base.NEEDS_ATTENTION if couple else 0)


@kernel
def outdate_changed(table: OptionTable, changed: Ints) -> None:
    """Mark the skills that pass through changed states, and all complexes on them, as not ready."""
    for state in changed:
        for slot in slots_at(table, state):
            table.options[table.entries[table.available[slot]].option].ready = False
    for option in table.complexes:
        me = table.options[option]
        me.ready &= table.options[me.first].ready and table.options[me.second].ready
