"""The criterion of ASKAC+: entropy over the pairs of options that were seen to follow each other.

Under oversegmentation many skills tie in value. That keeps Eq. 7 high just where coupling would
help most, although the agent takes the same pair every time.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from askac_core.compiled import NONE, Floats, Ints, Record, Records, fields, helper, kernel
from askac_core.graphs.transitions import END
from askac_core.record.reports import Verdict
from askac_core.skills.coupling import TableSituation, explain
from askac_core.skills.refusals import Refusal
from askac_core.skills.table import OptionTable, find_start

REMEMBERED = 8  # pairs at each state, latest first
NEEDED = 3  # sightings of a pair before it couples
_SUCCESSION = fields(first=np.int32, second=np.int32, filled=np.bool_)


def new_successions(size: int) -> Records:
    return np.zeros((size, REMEMBERED), _SUCCESSION)


@helper
def remember(recent: Records, first: int, second: int) -> None:
    for age in range(REMEMBERED - 1, 0, -1):
        recent[age] = recent[age - 1]
    recent[0].first, recent[0].second, recent[0].filled = first, second, True


@helper
def _sightings(recent: Records, of: Record) -> tuple[int, int]:
    """How often this pair was seen, and how often its first option."""
    pairs = firsts = 0
    for seen in recent:
        if seen.filled and seen.first == of.first:
            firsts += 1
            pairs += seen.second == of.second
    return pairs, firsts


@kernel
def succession_entropy(recent: Records, rule: Record) -> float:
    """Eq. 7 with frequencies in place of Eq. 6: the mean of −ln p(o′ | o). NaN before any pair."""
    surprise, count = 0.0, 0
    for seen in recent:
        if seen.filled:
            pairs, firsts = _sightings(recent, seen)
            surprise += math.log(firsts / pairs) if pairs < firsts else 0.0
            count += 1
    return surprise / count / (math.log(REMEMBERED) if rule.normalised else 1.0)


@kernel
def judge_successions(
    table: OptionTable, state: int, recent: Records, rule: Record
) -> tuple[Refusal, int, int]:
    """The latest pair from this state, if it was seen often enough and the entropy is low."""
    first, second = recent[0].first, recent[0].second
    entry = find_start(table, first, state) if recent[0].filled else END
    at_goal, end = table.entries[entry].at_goal, table.entries[entry].end
    if entry == END or at_goal or find_start(table, second, end) == END:
        return Refusal.NOTHING_FOLLOWS, NONE, NONE
    if _sightings(recent, recent[0])[0] < NEEDED:
        return Refusal.SEEN_TOO_SELDOM, first, second
    if succession_entropy(recent, rule) > rule.threshold:
        return Refusal.ENTROPY_TOO_HIGH, first, second
    return Refusal.NONE, first, second


@kernel
def fill_succession_entropies(
    successions: Records, states: Ints, rule: Record, result: Floats
) -> None:
    for row in range(len(states)):
        result[row] = succession_entropy(successions[states[row]], rule)


@dataclass(slots=True)
class SuccessionSituation(TableSituation):
    successions: Records


def succession_criterion(situation: SuccessionSituation) -> Verdict:
    state, params, rule = situation.state, situation.params, situation.rule
    recent = situation.successions[state]
    refusal, first, second = judge_successions(situation.repertoire.table, state, recent, rule)
    seen = [(one, other) for one, other, filled in recent.tolist() if filled]
    if not seen:
        return Verdict(None, "No skill taken from here has yet been followed by another.")

    entropy, pairs = succession_entropy(recent, rule), list(dict.fromkeys(seen))
    reason = explain(refusal, params, (first, second), entropy)
    evidence: dict[str, Any] = {
        "entropy": entropy,
        "threshold": params.entropy_threshold,
        "sightings_needed": NEEDED,
        "pairs": {
            "first": [one for one, _ in pairs],
            "second": [other for _, other in pairs],
            "seen": [seen.count(pair) for pair in pairs],
            "p": [seen.count(pair) / len(seen) for pair in pairs],
        },
    }
    if refusal != Refusal.NONE:
        return Verdict(None, reason, evidence)
    return Verdict((first, second), reason.replace("likeliest pair", "latest habit"), evidence)
