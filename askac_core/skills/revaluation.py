"""Valuing options afresh from their forecasts, so that a better chain of them is noticed."""

import math

import numpy as np

from askac_core.compiled import NONE, Floats, Ints, Record, helper, kernel
from askac_core.graphs.transitions import END
from askac_core.skills.table import OptionTable, set_q

_MAX_SWEEPS = 200
SAME_VALUE = 1e-6  # times the reward scale; forecasts are kept in single precision


@helper
def is_revaluation_due(episodes_ended: int, first: int) -> bool:
    """After `first` episodes, twice as many, four times as many, and so on. Never if that is 0."""
    if first == 0 or episodes_ended < first or episodes_ended % first:
        return False
    times = episodes_ended // first
    return times & (times - 1) == 0


def revalue(table: OptionTable, learned: Floats, gamma: float, reward_scale: float) -> None:
    """Wherever a chain of ready options is worth more than any learned value, raise its first.

    Of equally good chains, that with the longest first option is chosen. All other values stay as
    they were learned. `gamma` is applied once for each option.
    """
    # A value of 0 may be the one that it started with, so only a higher one is known to be earned.
    values = np.where(learned > 0, learned, -math.inf)
    _revalue(
        table, learned, values, np.zeros(len(values), np.int32), gamma, SAME_VALUE * reward_scale
    )


@helper
def _forecast_value(entry: Record, values: Floats, gamma: float) -> float:
    if entry.passing or entry.end == NONE or entry.hops <= 0:
        return -math.inf
    if entry.discount == 0:
        return float(entry.reward)
    return entry.reward + gamma * entry.discount * values[entry.end]


@kernel
def _revalue(
    table: OptionTable, learned: Floats, values: Floats, best: Ints, gamma: float, same: float
) -> None:
    """Value iteration over options alone, and then the update. `best` is scratch, all END."""
    entries, last = table.entries, table.used.entries - 1
    for sweep in range(_MAX_SWEEPS):
        rise = 0.0
        for count in range(last):
            entry = entries[last - count if sweep % 2 else count + 1]
            value = _forecast_value(entry, values, gamma)
            if value > values[entry.state]:
                rise, values[entry.state] = max(rise, value - values[entry.state]), value
        if rise <= same:
            break
    for index in range(1, last + 1):
        entry, state = entries[index], entries[index].state
        value = _forecast_value(entry, values, gamma)
        good = value >= values[state] - same and value > learned[state] + 10 * same
        if good and (best[state] == END or entry.hops > entries[best[state]].hops):
            best[state] = index
    for index in best:
        if index != END:
            set_q(table, index, _forecast_value(entries[index], values, gamma))
