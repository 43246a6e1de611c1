"""Filling the option table: initiation sets of skills as given, and of complexes by Eq. 9."""

import numpy as np

from askac_core.compiled import NONE, Floats, Ints, Record, Records, fields, helper, kernel
from askac_core.graphs.transitions import END
from askac_core.skills.interfaces import Subgoals
from askac_core.skills.table import OptionTable, count_available, find_start, slots_at

GIVEN = fields(action=np.int16, passing=np.bool_, stops=np.bool_)


@helper
def coupled_initiation(table: OptionTable, first: int, second: int, result: Ints) -> int:
    """Write Eq. 9, I₁ \\ I₂ or else I₁, and return its size. I₁ is where the second can follow."""
    one, two = table.options[first], table.options[second]
    entries, count, other = table.entries, 0, two.start
    # An action can be taken anywhere, so Eq. 9 would leave a pair with one next to nothing.
    stop = two.start if two.primitive else two.stop
    for entry in entries[one.start : one.stop]:
        while other < stop and entries[other].state < entry.state:
            other += 1
        shared = other < stop and entries[other].state == entry.state and not entries[other].passing
        if not shared and (not one.given or _can_follow(table, entry, second)):
            result[count] = entry.state
            count += 1
    if count == 0:
        for entry in entries[one.start : one.stop]:
            result[count] = entry.state
            count += not one.given or _can_follow(table, entry, second)
    return count


@helper
def _can_follow(table: OptionTable, entry: Record, second: int) -> bool:
    """Whether an option can start at this entry, and may then end where `second` can start."""
    return not entry.passing and (entry.end == NONE or find_start(table, second, entry.end) != END)


@kernel
def lay_out(
    table: OptionTable,
    options: Ints,
    skills: Subgoals,
    rows: Ints,
    policies: Records,
    old_entries: Records,
    fresh_q: Floats,
    scratch: Ints,
) -> None:
    """Give entries to `options`, which is sorted, and drop the complexes among them that broke.

    `rows` has the row of `skills` for each skill. `policies` has a GIVEN row for each of the last
    members of `skills`, which belong to the skills that are given. What an option had in
    `old_entries` is kept, and at a new state it starts from `fresh_q`.
    """
    for position in range(len(options)):
        option, row = options[position], rows[position]
        me = table.options[option]
        old = old_entries[me.start : me.stop]
        if row != NONE:
            states = skills.members[skills.bounds[row] : skills.bounds[row + 1]]
        elif parts_meet(table, me.first, me.second):
            states = scratch[: _join_parts(table, me, scratch)]
        else:
            me.alive = False
            me.start = me.stop = 0
            continue
        _append_entries(table, option, states, old, fresh_q)
        if row != NONE and me.given:
            first = skills.bounds[row] - (len(skills.members) - len(policies))
            _copy_policy(table, me, policies[first:])


@kernel
def parts_meet(table: OptionTable, first: int, second: int) -> bool:
    """Whether both options are alive, and the second can start where the first may end."""
    me = table.options[first]
    if not me.given:
        return me.alive and not me.at_goal and find_start(table, second, me.subgoal) != END
    for entry in table.entries[me.start : me.stop]:
        if _can_follow(table, entry, second):
            return table.options[second].alive
    return False


@helper
def _join_parts(table: OptionTable, me: Record, states: Ints) -> int:
    """Describe a complex by its parts. Writes its initiation set, and returns its size."""
    first, second = table.options[me.first], table.options[me.second]
    me.subgoal, me.at_goal = second.subgoal, second.at_goal
    me.given, me.primitive = first.given or second.given, first.primitive and second.primitive
    me.ready &= first.ready and second.ready
    return coupled_initiation(table, me.first, me.second, states)


@helper
def _append_entries(
    table: OptionTable, option: int, states: Ints, old: Records, fresh_q: Floats
) -> None:
    me = table.options[option]
    me.start = index = table.used.entries
    me.ready &= len(states) == len(old)
    kept = 0
    for state in states:
        while kept < len(old) and old[kept].state < state:
            kept += 1
        entry = table.entries[index]
        if kept < len(old) and old[kept].state == state:
            table.entries[index] = old[kept]
        else:
            entry.state, entry.option, entry.q = state, option, fresh_q[state]
            entry.action = entry.end = NONE
            me.ready = False
        entry.onward = END
        if not me.given:
            entry.end, entry.at_goal = me.subgoal, me.at_goal
        index += 1
    me.stop = table.used.entries = index


@helper
def _copy_policy(table: OptionTable, me: Record, policy: Records) -> None:
    for offset in range(me.stop - me.start):
        entry, given = table.entries[me.start + offset], policy[offset]
        entry.action, entry.passing, entry.stops = given.action, given.passing, given.stops
    me.ready = False


@kernel
def make_available(table: OptionTable, added: Ints) -> None:
    """Put each of these entries first in its state's span, which moves to the end of the list."""
    for entry in added:
        table.spans[table.entries[entry].state].coming += 1
    for entry in added:
        state = table.entries[entry].state
        here = table.spans[state]
        if here.coming:
            start = table.used.available + here.coming
            table.used.available = start + count_available(table, state)
            for place, slot in enumerate(slots_at(table, state)):
                table.available[start + place] = table.available[slot]
            here.start, here.stop, here.coming = start, table.used.available, 0
            table.boltzmann_cache[state].known, table.boltzmann_cache[state].floor = False, 0.0
        here.start -= 1
        table.available[here.start] = entry
