"""Eq. 6 and 7: how uncertain it is which option follows which."""

import math

import numpy as np

from askac_core.compiled import NONE, Floats, Ints, Record, Records, fields, helper, kernel
from askac_core.graphs.transitions import END
from askac_core.skills.table import OptionTable

SINGLE = fields(option=np.int64, q=float, p=float, ends_at=np.int64, entropy_there=float)
PAIR = fields(first=np.int64, second=np.int64, q=float, p=float)


@helper
def boltzmann(table: OptionTable, entry: int, spread: Record, temperature: float) -> float:
    """Eq. 6: the probability of an option among those at its state."""
    advantage = table.entries[entry].q - table.entries[spread.best].q
    return math.exp(advantage / temperature) / spread.total


@kernel
def conditional_entropy(
    table: OptionTable, state: int, rule: Record, limit: float
) -> tuple[float, int, int]:
    """Eq. 7: H(O′ | O) = Σ p(o) H(O′ | o). Also returns the likeliest pair (o, o′), or NONEs.

    No term is negative, so the sum stops as soon as it is past `limit`.
    """
    here = spread_at(table, state, rule)
    entropy, likeliest, first, second = 0.0, -1.0, NONE, NONE
    index = table.first_entry[state]
    while index != END and entropy <= limit:
        entry = table.entries[index]
        p = boltzmann(table, index, here, rule.temperature)
        entropy += p * entropy_after(table, entry.option, here, rule)
        if has_successor(table, entry.option):
            there = table.spreads[table.options[entry.option].subgoal]
            joint = p * (1.0 / there.total)
            if joint > likeliest:
                likeliest, first, second = joint, entry.option, table.entries[there.best].option
        index = entry.next_here
    return entropy, first, second


@helper
def entropy_after(table: OptionTable, option: int, here: Record, rule: Record) -> float:
    """H(O′ | o). Nothing follows the goal, and anything may follow an end that is not yet known."""
    me = table.options[option]
    if has_successor(table, option):
        return spread_at(table, me.subgoal, rule).entropy
    if me.subgoal == NONE and not me.at_goal and here.choices > 1:
        return 1.0 if rule.normalised else math.log(here.choices)
    return 0.0


@helper
def has_successor(table: OptionTable, option: int) -> bool:
    me = table.options[option]
    return not me.at_goal and me.subgoal != NONE and table.first_entry[me.subgoal] != END


@helper
def spread_at(table: OptionTable, state: int, rule: Record) -> Record:
    if not table.spreads[state].known:
        _measure_spread(table, state, rule)
    return table.spreads[state]


@kernel
def _measure_spread(table: OptionTable, state: int, rule: Record) -> None:
    """Eq. 5 over Eq. 6, as ln Z − Σ p·x, where p = exp(x) / Z."""
    entries, spread = table.entries, table.spreads[state]
    spread.best = index = table.first_entry[state]
    spread.choices = 0
    while index != END:
        if entries[index].q > entries[spread.best].q:
            spread.best = index
        spread.choices += 1
        index = entries[index].next_here

    total = weighted = 0.0
    index = table.first_entry[state]
    while index != END:
        exponent = (entries[index].q - entries[spread.best].q) / rule.temperature
        weight = math.exp(exponent)
        total += weight
        weighted += weight * exponent
        index = entries[index].next_here
    spread.total = total
    spread.entropy = math.log(total) - weighted / total
    if rule.normalised and spread.choices > 1:
        spread.entropy /= math.log(spread.choices)
    spread.known = True


@kernel
def fill_entropies(table: OptionTable, states: Ints, rule: Record, result: Floats) -> None:
    """Eq. 7 at each state; NaN where there is no option."""
    for row in range(len(states)):
        result[row] = math.nan
        if table.first_entry[states[row]] != END:
            result[row] = conditional_entropy(table, states[row], rule, math.inf)[0]


@kernel
def list_terms(
    table: OptionTable, state: int, rule: Record, singles: Records, pairs: Records
) -> int:
    """Write out Eq. 7, a SINGLE row for each option and a PAIR row for each pair. Counts pairs."""
    here = spread_at(table, state, rule)
    index, count = table.first_entry[state], 0
    for single in singles:
        entry = table.entries[index]
        single.option, single.q = entry.option, entry.q
        single.p = boltzmann(table, index, here, rule.temperature)
        single.ends_at = end = table.options[entry.option].subgoal
        single.entropy_there = entropy_after(table, entry.option, here, rule)
        after = table.first_entry[end] if has_successor(table, entry.option) else END
        while after != END:
            pair, follower = pairs[count], table.entries[after]
            pair.first, pair.second, pair.q = entry.option, follower.option, follower.q
            pair.p = single.p * boltzmann(table, after, table.spreads[end], rule.temperature)
            after, count = follower.next_here, count + 1
        index = entry.next_here
    return count
