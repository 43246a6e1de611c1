"""Filling the option table: initiation sets of skills as given, and of complexes by Eq. 9."""

import numpy as np

from askac_core.compiled import NONE, Floats, Ints, Record, Records, fields, helper, kernel, wide
from askac_core.graphs.transitions import END
from askac_core.skills.interfaces import Subgoals
from askac_core.skills.table import OptionTable, find_start, menu, menu_size

GIVEN = fields(action=np.int16, passing=np.bool_, stops=np.bool_)


@kernel
def coupled_initiation(first: Records, second: Records, result: Ints) -> int:
    """Eq. 9: I₁ \\ I₂, or I₁ if that is empty. Takes sorted entries; returns the result's size."""
    count = other = 0
    for entry in first:
        while other < len(second) and second[other].state < entry.state:
            other += 1
        in_both = other < len(second) and second[other].state == entry.state
        if not (entry.passing or (in_both and not second[other].passing)):
            result[count] = entry.state
            count += 1
    if count == 0:
        for entry in first:
            result[count] = entry.state
            count += not entry.passing
    return count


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
        elif parts_meet(table, wide(me.first), wide(me.second)):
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
        if entry.end == NONE or find_start(table, second, entry.end) != END:
            return table.options[second].alive
    return False


@helper
def _join_parts(table: OptionTable, me: Record, states: Ints) -> int:
    """Describe a complex by its parts. Writes its initiation set, and returns its size."""
    first, second = table.options[me.first], table.options[me.second]
    me.subgoal, me.at_goal = second.subgoal, second.at_goal
    me.given, me.primitive = first.given or second.given, first.primitive and second.primitive
    me.ready &= first.ready and second.ready
    # An action can be taken anywhere, so Eq. 9 would leave a pair with one next to nothing.
    stop = second.start if second.primitive else second.stop
    return coupled_initiation(
        table.entries[first.start : first.stop], table.entries[second.start : stop], states
    )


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
def add_to_menus(table: OptionTable, added: Ints) -> None:
    """Put each of these entries first on its state's menu, which moves to the end of `offers`."""
    for entry in added:
        table.menus[table.entries[entry].state].coming += 1
    for entry in added:
        state = table.entries[entry].state
        here = table.menus[state]
        if here.coming:
            start = table.used.offers + here.coming
            table.used.offers = start + menu_size(table, state)
            for place, offer in enumerate(menu(table, state)):
                table.offers[start + place] = table.offers[offer]
            here.start, here.stop, here.coming = start, table.used.offers, 0
            table.spreads[state].known, table.spreads[state].floor = False, 0.0
        here.start -= 1
        table.offers[here.start] = entry
