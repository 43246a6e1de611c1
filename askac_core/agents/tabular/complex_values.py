"""The value that a new complex starts with: Algorithm 2, lines 7 and 8."""

from collections.abc import Callable

import numpy as np

from askac_core.compiled import Floats, Ints, Records
from askac_core.skills.forecast import forecast_from
from askac_core.skills.repertoire import Repertoire


def by_forecast(
    repertoire: Repertoire,
    option: int,
    here: int,
    values_at: Callable[[Ints], Floats],
    decision_gamma: float,
    sums_rewards: bool,
) -> Floats:
    """Q = r + γᵏ V(end), as if both parts had run: at each of its starts, and lastly `here`."""
    entries = repertoire.entries_of(option)
    reward, discount, _, end, _ = forecast_from(repertoire.table, option, here, sums_rewards)
    ahead = decision_gamma * values_at(np.append(entries["end"], end))
    return np.append(entries["reward"], reward) + np.append(entries["discount"], discount) * ahead


def by_update(
    repertoire: Repertoire,
    option: int,
    states: Ints,
    values_at: Callable[[Ints], Floats],
    decision_gamma: float,
    phi: float,
) -> Floats:
    """Q of a complex at some states, from that of its parts o₁ and o₂, which end in s₁ and s₂.

    Q′ = Q(s₁, o₂) + φ [r₂ + γᵏ² V(s₂) − Q(s₁, o₂)]
    Q  = Q(s, o₁) + φ [r₁ + γᵏ¹ max(Q′, V(s₁)) − Q(s, o₁)]
    """

    def entries_at(part: int, at: Ints) -> Records:
        entries = repertoire.entries_of(part)
        return entries.take(entries["state"].searchsorted(at), mode="clip")

    def updated(entries: Records, ahead: Floats) -> Floats:
        target = entries["reward"] + decision_gamma * entries["discount"] * ahead
        return entries["q"] + phi * (target - entries["q"])

    row = repertoire.table.options[option]
    first = entries_at(row["first"], states)
    second = entries_at(row["second"], first["end"])
    onward = updated(second, values_at(second["end"]))
    onward[second["state"] != first["end"]] = -np.inf  # the second part cannot start there
    return updated(first, np.maximum(onward, values_at(first["end"])))


def lower_first_part(repertoire: Repertoire, option: int, amount: float) -> None:
    """Lower the Q of a complex's first part wherever the complex can start.

    The two would tie otherwise, which Eq. 7 takes for doubt about what to do next.
    """
    states = repertoire.entries_of(option)["state"]
    first = repertoire.entries_of(repertoire.table.options["first"][option])
    first["q"][first["state"].searchsorted(states)] -= amount
