"""Filling the option table: initiation sets of skills as given, and of complexes by Eq. 9."""

from askac_core.compiled import NONE, Floats, Ints, Records, helper, kernel
from askac_core.graphs.transitions import END
from askac_core.skills.interfaces import Subgoals
from askac_core.skills.table import OptionTable, find_entry, menu, menu_size


@kernel
def coupled_initiation(first: Records, second: Records, result: Ints) -> int:
    """Eq. 9: I₁ \\ I₂, or I₁ if that is empty. Takes sorted entries; returns the result's size."""
    count = other = 0
    for entry in first:
        while other < len(second) and second[other].state < entry.state:
            other += 1
        if other == len(second) or second[other].state != entry.state:
            result[count] = entry.state
            count += 1
    if count > 0:
        return count
    for index in range(len(first)):
        result[index] = first[index].state
    return len(first)


@kernel
def lay_out(
    table: OptionTable,
    options: Ints,
    skills: Subgoals,
    rows: Ints,
    old_entries: Records,
    fresh_q: Floats,
    scratch: Ints,
) -> None:
    """Give entries to `options`, which is sorted, and drop the complexes among them that broke.

    `rows` has the row of `skills` for each skill. What an option had in `old_entries` is kept, and
    at a new state it starts from `fresh_q`.
    """
    for position in range(len(options)):
        option, row = options[position], rows[position]
        me = table.options[option]
        old = old_entries[me.start : me.stop]
        if row != NONE:
            states = skills.members[skills.bounds[row] : skills.bounds[row + 1]]
        elif _is_whole(table, option):
            first, second = table.options[me.first], table.options[me.second]
            count = coupled_initiation(
                table.entries[first.start : first.stop],
                table.entries[second.start : second.stop],
                scratch,
            )
            states = scratch[:count]
            me.subgoal, me.at_goal = second.subgoal, second.at_goal
            me.ready &= first.ready and second.ready
        else:
            me.alive = False
            me.start = me.stop = 0
            continue
        _append_entries(table, option, states, old, fresh_q)


@helper
def _is_whole(table: OptionTable, option: int) -> bool:
    """Both parts are alive, and the second can start where the first ends."""
    me = table.options[option]
    first = table.options[me.first]
    return first.alive and not first.at_goal and find_entry(table, me.second, first.subgoal) != END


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
        if kept < len(old) and old[kept].state == state:
            table.entries[index] = old[kept]
        else:
            entry = table.entries[index]
            entry.state, entry.option, entry.q, entry.action = state, option, fresh_q[state], NONE
            me.ready = False
        table.entries[index].onward = END
        index += 1
    me.stop = table.used.entries = index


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
