"""Eq. 10 and 11: running an option, one skill after another."""

import numpy as np

from askac_core.compiled import NONE, Record, fields, helper
from askac_core.graphs.transitions import END
from askac_core.skills.table import OptionTable, find_entry, find_start, skill_of

RUN = fields(
    option=np.int64,  # that took the last action; NONE if that was chosen by itself
    origin=np.int64,  # its entry at the state where it was chosen
    position=np.int64,  # of the running skill in its sequence
    subgoal=np.int64,  # of that skill; NONE if it was given its policy
    entry=np.int64,  # that skill's entry at the present state; END once the option has ended
    acted_in=np.int64,  # the state of the last action
    steps_left=np.int64,
    between=np.bool_,  # a part has just ended, and `entry` is that of the next
    arrived=np.bool_,  # it ran to its end
    reward=float,  # discounted, since it was chosen
    discount=float,
)
_STEPS_PER_HOP = 10  # a policy that was learned badly, or in a world that has changed, can loop


@helper
def start_option(table: OptionTable, run: Record, entry: int) -> None:
    run.option, run.origin = table.entries[entry].option, entry
    run.reward, run.discount, run.arrived = 0.0, 1.0, False
    table.options[run.option].uses += 1
    if table.options[run.option].size > 1:
        entry = find_entry(table, skill_of(table, run.option, 0), table.entries[entry].state)
    _start_skill(table, run, 0, entry)
    run.acted_in = table.entries[entry].state


@helper
def next_action(table: OptionTable, run: Record, state: int) -> int:
    """Eq. 11: the action of whichever part is running."""
    if run.between:
        _start_skill(table, run, run.position + 1, run.entry)
    run.acted_in = state
    return table.entries[run.entry].action


@helper
def goes_on(table: OptionTable, run: Record, state: int) -> bool:
    """Eq. 10: an option ends where its last part does, unless one strays or runs out of time."""
    run.steps_left -= 1
    ended = run.subgoal == state
    if not ended:
        onward = onward_entry(table, run.entry, state)
        ended = run.subgoal == NONE and (onward == END or table.entries[onward].stops)
        run.entry = onward if run.steps_left > 0 else END
    if ended and run.position + 1 < table.options[run.option].size:
        run.entry = find_start(table, skill_of(table, run.option, run.position + 1), state)
        run.between = True
    elif ended:
        run.entry, run.arrived = END, True
    return run.entry != END


@helper
def onward_entry(table: OptionTable, entry: int, state: int) -> int:
    """The same skill's entry at the state that it has led to."""
    last = table.entries[entry]
    if last.onward == END or table.entries[last.onward].state != state:
        last.onward = find_entry(table, last.option, state)
    return last.onward


@helper
def _start_skill(table: OptionTable, run: Record, position: int, entry: int) -> None:
    skill = table.options[table.entries[entry].option]
    run.position, run.entry, run.between = position, entry, False
    run.subgoal = NONE if skill.given else skill.subgoal
    run.steps_left = _STEPS_PER_HOP * (table.entries[run.entry].hops + 1)
