"""Eq. 6 and 7 on the option table, with a cache. `equations.py` has their plain forms."""

import math

import numpy as np

from askac_core.compiled import NONE, Floats, Ints, Record, Records, fields, helper, kernel
from askac_core.skills.table import OptionTable, count_available, slots_at

SINGLE = fields(option=np.int64, q=float, p=float, ends_at=np.int64, entropy_there=float)
PAIR = fields(first=np.int64, second=np.int64, q=float, p=float)
_ROUNDING = 1e-9


@helper
def boltzmann(table: OptionTable, entry: Record, cached: Record, temperature: float) -> float:
    """Eq. 6: the probability of an option among those at its state."""
    advantage = entry.q - table.entries[cached.best].q
    return math.exp(advantage / temperature) / cached.total


@kernel
def conditional_entropy(
    table: OptionTable, state: int, rule: Record, limit: float
) -> tuple[float, int, int]:
    """Eq. 7: H(O′ | O) = Σ p(o) H(O′ | o). Also returns the likeliest pair (o, o′), or NONEs.

    No term is negative, so the sum stops as soon as it is past `limit`.
    """
    here = boltzmann_at(table, state, rule)
    entropy, likeliest, first, second = 0.0, -1.0, NONE, NONE
    for slot in slots_at(table, state):
        entry = table.entries[table.available[slot]]
        p = boltzmann(table, entry, here, rule.temperature)
        entropy += p * entropy_after(table, entry, rule)
        if has_successor(table, entry):
            there = table.boltzmann_cache[entry.end]
            joint = p * (1.0 / there.total)
            if joint > likeliest:
                likeliest, first, second = joint, entry.option, table.entries[there.best].option
        if entropy > limit:
            break
    return entropy, first, second


@helper
def surely_exceeds(table: OptionTable, state: int, rule: Record, limit: float) -> bool:
    """Whether every term of Eq. 7 exceeds a limit, and so their mean, mostly by a cached bound."""
    limit += _ROUNDING
    for slot in slots_at(table, state):
        entry = table.entries[table.available[slot]]
        if (
            entry.end != NONE
            and table.boltzmann_cache[entry.end].floor > limit
            and not entry.at_goal
        ):
            continue
        if not (
            has_successor(table, entry) and boltzmann_at(table, entry.end, rule).entropy > limit
        ):
            return False
    return True


@helper
def entropy_after(table: OptionTable, entry: Record, rule: Record) -> float:
    """H(O′ | o). Nothing follows the goal, and anything may follow an end that is not yet known."""
    if has_successor(table, entry):
        return boltzmann_at(table, entry.end, rule).entropy
    if entry.end == NONE and not entry.at_goal and count_available(table, entry.state) > 1:
        return 1.0 if rule.normalised else math.log(count_available(table, entry.state))
    return 0.0


@helper
def has_successor(table: OptionTable, entry: Record) -> bool:
    return not entry.at_goal and entry.end != NONE and count_available(table, entry.end) > 0


@helper
def boltzmann_at(table: OptionTable, state: int, rule: Record) -> Record:
    """The cached distribution of the options at a state, brought up to date."""
    if not table.boltzmann_cache[state].known:
        _fill_boltzmann(table, state, rule)
    return table.boltzmann_cache[state]


@kernel
def _fill_boltzmann(table: OptionTable, state: int, rule: Record) -> None:
    """Eq. 5 over Eq. 6, as ln Z − Σ p·x, where p = exp(x) / Z."""
    entries, cached = table.entries, table.boltzmann_cache[state]
    best, highest = table.available[table.spans[state].start], -math.inf
    for slot in slots_at(table, state):
        index = table.available[slot]
        q = entries[index].q
        best, highest = (index, q) if q > highest else (best, highest)

    total = weighted = 0.0
    for slot in slots_at(table, state):
        exponent = (entries[table.available[slot]].q - highest) / rule.temperature
        weight = math.exp(exponent)
        total += weight
        weighted += weight * exponent
    most = math.log(count_available(table, state))
    unit = most if rule.normalised and most > 0 else 1.0
    cached.entropy = cached.floor = (math.log(total) - weighted / total) / unit
    # |∂H/∂x| = p·|ln p + H|, which is below (2 + ln n) / 4 for every p.
    cached.slope = (2 + most) / 4 / rule.temperature / unit
    cached.best, cached.total, cached.known = best, total, True


@kernel
def fill_entropies(table: OptionTable, states: Ints, rule: Record, result: Floats) -> None:
    """Eq. 7 at each state; NaN where there is no option."""
    for row in range(len(states)):
        result[row] = math.nan
        if count_available(table, states[row]):
            result[row] = conditional_entropy(table, states[row], rule, math.inf)[0]


@kernel
def list_terms(
    table: OptionTable, state: int, rule: Record, singles: Records, pairs: Records
) -> int:
    """Write out Eq. 7, a SINGLE row for each option and a PAIR row for each pair. Counts pairs."""
    here, count = boltzmann_at(table, state, rule), 0
    for row, slot in enumerate(slots_at(table, state)):
        single, entry = singles[row], table.entries[table.available[slot]]
        single.option, single.q = entry.option, entry.q
        single.p = boltzmann(table, entry, here, rule.temperature)
        single.ends_at = end = entry.end
        single.entropy_there = entropy_after(table, entry, rule)
        if not has_successor(table, entry):
            continue
        for later in slots_at(table, end):
            pair, follower = pairs[count], table.entries[table.available[later]]
            pair.first, pair.second, pair.q = entry.option, follower.option, follower.q
            pair.p = single.p * boltzmann(
                table, follower, table.boltzmann_cache[end], rule.temperature
            )
            count += 1
    return count
