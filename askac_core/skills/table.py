"""Skills and complexes, together called options, as compiled code sees them.

An option owns one entry for each state of its policy: a run of `entries`, sorted by state. A skill
either aims at one subgoal, and its policy is then solved when needed, or is given its policy.
Each state has a span of `available`, which lists the entries that can be chosen there.
"""

from typing import NamedTuple

import numpy as np

from askac_core.compiled import Floats, Ints, Record, Records, fields, helper, kernel, new_record
from askac_core.graphs.transitions import END

OPTION_ROW = fields(
    key=np.int64,  # what makes a skill the same skill after the communities change
    born_step=np.int64,
    uses=np.int64,
    born_episode=np.int32,
    first=np.int32,  # the parts of a complex
    second=np.int32,
    subgoal=np.int32,  # NONE unless it has just one end
    level=np.int32,  # above 1 if it chooses among parts
    size=np.int32,  # how many skills it runs
    sequence=np.int32,  # where those start in `sequences`
    start=np.int32,  # its run of entries
    stop=np.int32,
    alive=np.bool_,
    at_goal=np.bool_,
    given=np.bool_,  # it or a part was given its policy, so only a forecast says where it ends
    primitive=np.bool_,  # it is made of single actions
    ready=np.bool_,  # the policy and forecast in its entries are up to date
)
ENTRY = fields(
    q=float,
    state=np.int32,
    option=np.int32,
    onward=np.int32,  # the entry that this one last led to, which saves searching for it
    # The forecast: taking the option here is worth reward + discount × V(end).
    reward=np.float32,
    discount=np.float32,
    end=np.int32,  # NONE while that is unknown
    hops=np.int16,
    action=np.int16,
    at_goal=np.bool_,
    passing=np.bool_,  # the option cannot start here
    stops=np.bool_,  # the option ends on arriving here
    spare=np.bool_,  # keeps each q aligned
)
SPAN = fields(start=np.int32, stop=np.int32, coming=np.int32)  # a run of `available`
# The Boltzmann distribution at a state, kept until a Q there changes.
BOLTZMANN = fields(
    entropy=float,
    total=float,
    floor=float,  # the entropy is at least this, even after such changes
    slope=float,  # the most that it can fall when a Q changes by 1
    best=np.int32,
    known=np.bool_,
)
_USED = fields(entries=np.int64, available=np.int64)


class OptionTable(NamedTuple):
    """Every option that an agent has or had, with its values, policy and forecasts."""

    options: Records
    entries: Records
    available: Ints  # indices of entries
    spans: Records  # by state
    boltzmann_cache: Records  # by state
    sequences: Ints  # the skills of every option, flattened
    complexes: Ints  # those that are alive
    used: Record

    @classmethod
    def empty(cls, size: int) -> "OptionTable":
        return cls(
            np.zeros(0, OPTION_ROW),
            np.zeros(1, ENTRY),
            np.zeros(0, np.int32),
            np.zeros(size, SPAN),
            np.zeros(size, BOLTZMANN),
            np.zeros(0, np.int32),
            np.zeros(0, np.int32),
            new_record(_USED, entries=1),
        )

    def filled_entries(self) -> Records:
        return self.entries[1 : self.used["entries"]]

    def clear_boltzmann_cache(self) -> None:
        """Forget the cached distributions, after changing τ, or a Q other than by `set_q`."""
        self.boltzmann_cache.view(np.uint8).fill(0)


@helper
def find_entry(table: OptionTable, option: int, state: int) -> int:
    """An option's entry at a state, or END."""
    low = table.options[option].start
    width = table.options[option].stop - low
    if width == 0:
        return END
    while width > 1:
        half = width // 2
        # As arithmetic: a comparison becomes a branch, which the processor cannot predict.
        low += half & (table.entries[low + half].state - state - 1) >> 63
        width -= half
    return low if table.entries[low].state == state else END


@helper
def find_start(table: OptionTable, option: int, state: int) -> int:
    """An option's entry at a state, or END if it cannot start there."""
    entry = find_entry(table, option, state)
    return END if table.entries[entry].passing else entry


@helper
def skill_of(table: OptionTable, option: int, position: int) -> int:
    """The skill that an option runs at this position, counted from 0."""
    return table.sequences[table.options[option].sequence + position]


@helper
def slots_at(table: OptionTable, state: int) -> range:
    """Where `available` lists the entries of the options that can start at a state."""
    return range(table.spans[state].start, table.spans[state].stop)


@helper
def count_available(table: OptionTable, state: int) -> int:
    return table.spans[state].stop - table.spans[state].start


@helper
def best_q(table: OptionTable, state: int, at_least: float) -> float:
    for slot in slots_at(table, state):
        at_least = max(at_least, table.entries[table.available[slot]].q)
    return at_least


@helper
def set_q(table: OptionTable, entry: int, q: float) -> None:
    cached = table.boltzmann_cache[table.entries[entry].state]
    cached.floor -= cached.slope * abs(q - table.entries[entry].q)
    table.entries[entry].q, cached.known = q, False


@kernel
def raise_to_best_q(table: OptionTable, values: Floats) -> None:
    """Raise each state's value to that of its best option."""
    for index in range(1, table.used.entries):
        entry = table.entries[index]
        if not entry.passing:
            values[entry.state] = max(values[entry.state], entry.q)
