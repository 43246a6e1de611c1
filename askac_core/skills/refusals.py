"""Whether to couple, in compiled code, so that Python is called only when the answer is yes."""

from enum import IntEnum

import numpy as np

from askac_core.compiled import NONE, Record, fields, helper, kernel
from askac_core.graphs.transitions import END
from askac_core.skills.entropy import boltzmann_at, conditional_entropy, surely_exceeds
from askac_core.skills.table import OptionTable, count_available, find_entry, skill_of

RULE = fields(
    threshold=float,
    temperature=float,
    after=np.int64,  # episodes
    max_complexes=np.int64,
    normalised=np.bool_,
    enabled=np.bool_,
    in_python=np.bool_,  # a user's criterion, which is asked at every decision
)


class Refusal(IntEnum):
    NONE = 0
    TOO_EARLY = 1
    NO_SKILL = 2
    CAP_REACHED = 3
    ENDS_AT_GOAL = 4
    ENTROPY_TOO_HIGH = 5
    NOTHING_FOLLOWS = 6
    SEEN_TOO_SELDOM = 7
    WOULD_LOOP = 8
    EXISTS = 9


@kernel
def refuse_state(table: OptionTable, state: int, rule: Record, episodes_ended: int) -> Refusal:
    """What rules out coupling at a state under any criterion."""
    if episodes_ended < rule.after:
        return Refusal.TOO_EARLY
    if count_available(table, state) == 0:
        return Refusal.NO_SKILL
    if len(table.complexes) >= rule.max_complexes:
        return Refusal.CAP_REACHED
    return Refusal.NONE


@kernel
def judge_entropy(table: OptionTable, state: int, rule: Record) -> tuple[Refusal, int, int]:
    """Algorithm 2, lines 1 to 3: the likeliest pair, if the state's entropy is low enough."""
    if table.entries[boltzmann_at(table, state, rule).best].at_goal:
        return Refusal.ENDS_AT_GOAL, NONE, NONE
    entropy, first, second = conditional_entropy(table, state, rule, rule.threshold)
    if entropy > rule.threshold:
        return Refusal.ENTROPY_TOO_HIGH, NONE, NONE
    return Refusal.NOTHING_FOLLOWS if first == NONE else Refusal.NONE, first, second


@kernel
def refuse_pair(table: OptionTable, state: int, first: int, second: int) -> Refusal:
    """What rules out a pair that starts at this state, under any criterion."""
    if _would_loop(table, state, first, second):
        return Refusal.WOULD_LOOP
    size = table.options[first].size + table.options[second].size
    for known in table.complexes:
        if table.options[known].size == size and _runs_both(table, known, first, second):
            return Refusal.EXISTS
    return Refusal.NONE


@helper
def _would_loop(table: OptionTable, state: int, first: int, second: int) -> bool:
    """Whether a skill of the second option would end where one of the first does."""
    later = state
    for early in range(table.options[first].size):
        later = _end_of(table, skill_of(table, first, early), later)
    for late in range(table.options[second].size):
        skill, earlier = skill_of(table, second, late), state
        later = _end_of(table, skill, later)
        if later == state and table.options[skill].given:
            return True
        for early in range(table.options[first].size):
            earlier = _end_of(table, skill_of(table, first, early), earlier)
            if earlier == later:
                return True
    return False


@helper
def _end_of(table: OptionTable, skill: int, state: int) -> int:
    if not table.options[skill].given:
        return table.options[skill].subgoal
    entry = find_entry(table, skill, state)
    return NONE if entry == END else table.entries[entry].end


@helper
def _runs_both(table: OptionTable, known: int, first: int, second: int) -> bool:
    split = table.options[first].size
    for position in range(table.options[known].size):
        part, offset = (first, 0) if position < split else (second, split)
        if skill_of(table, known, position) != skill_of(table, part, position - offset):
            return False
    return True


@helper
def is_open(table: OptionTable, state: int, rule: Record, episodes_ended: int) -> bool:
    """Whether the criterion gets a say at this state."""
    return rule.enabled and refuse_state(table, state, rule, episodes_ended) == Refusal.NONE


@helper
def is_accepted(table: OptionTable, state: int, judgement: tuple[Refusal, int, int]) -> bool:
    refusal, first, second = judgement
    return refusal == Refusal.NONE and refuse_pair(table, state, first, second) == Refusal.NONE


@kernel
def wants_coupling(table: OptionTable, state: int, rule: Record, episodes_ended: int) -> bool:
    """A quick screen for the entropy criterion: false only where `coupling.judge` would refuse."""
    if not is_open(table, state, rule, episodes_ended):
        return False
    return rule.in_python or (
        not surely_exceeds(table, state, rule, rule.threshold)
        and is_accepted(table, state, judge_entropy(table, state, rule))
    )
