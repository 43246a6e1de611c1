"""Algorithm 2: ask the criterion, check its pair, and make the complex."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from askac_core.compiled import Floats, Ints, Record, Records, new_record
from askac_core.errors import InputError
from askac_core.params import Params
from askac_core.record.events import Coupled
from askac_core.record.reports import Verdict
from askac_core.record.snapshot import Moment, option_name
from askac_core.skills.entropy import PAIR, SINGLE, fill_entropies, list_terms
from askac_core.skills.interfaces import Choice, Criterion
from askac_core.skills.refusals import RULE, Refusal, judge_entropy, refuse_pair, refuse_state
from askac_core.skills.repertoire import Repertoire

_REASONS = {
    Refusal.NONE: "The entropy here, {entropy:.3g}, is within the threshold of {threshold:.3g}, "
    "and {first} then {second} is the likeliest pair.",
    Refusal.TOO_EARLY: "It is too early: coupling starts after episode {after}.",
    Refusal.NO_SKILL: "No skill can start here.",
    Refusal.CAP_REACHED: "The cap of {cap} complexes is reached.",
    Refusal.ENDS_AT_GOAL: "The best skill here already ends at the goal.",
    Refusal.ENTROPY_TOO_HIGH: "The entropy here, {entropy:.3g}, is above the threshold of "
    "{threshold:.3g}.",
    Refusal.NOTHING_FOLLOWS: "No skill is known to follow those that start here.",
    Refusal.SEEN_TOO_SELDOM: "{first} then {second} has not been seen often enough from here.",
    Refusal.WOULD_LOOP: "{first} then {second} would loop: two of its skills end in one place.",
    Refusal.EXISTS: "A complex that runs {first} then {second} exists already.",
}


def explain(refusal: Refusal, params: Params, pair: tuple[int, int], entropy: float = 0) -> str:
    """The reason for a verdict, in words."""
    return _REASONS[refusal].format(
        first=option_name(pair[0]),
        second=option_name(pair[1]),
        entropy=entropy,
        threshold=params.entropy_threshold,
        after=params.coupling_after,
        cap=params.max_complexes,
    )


def columns(rows: Records) -> dict[str, list]:
    """Records as a table of evidence."""
    return {name: rows[name].tolist() for name in rows.dtype.names}


@dataclass(slots=True)
class TableSituation:
    """A `Situation`, with what our own criteria need in order to run as compiled code."""

    state: int
    params: Params
    repertoire: Repertoire
    rule: Record
    choices: Callable[[int], list[Choice]]


def couple(
    situation: TableSituation,
    judge: Callable[[TableSituation], Verdict],
    value_complex: Callable[[int], float],
    now: Moment,
) -> Coupled | None:
    """Algorithm 2: couple two options at a state, if it is clear enough which follows which."""
    # Lines 1 to 3 and 6: if H(s) ≤ threshold (Eq. 7), take the likeliest pair, unless it exists.
    verdict = judge(situation)
    if verdict.pair is None:
        return None
    first, second = verdict.pair

    # Lines 9 to 11: the complex starts as in Eq. 9, and runs its parts as in Eq. 10 and 11.
    repertoire = situation.repertoire
    option = repertoire.add_complex(first, second, now)

    # Lines 4, 5, 7, 8 and 12 to 15: wherever it starts, its Q is that of taking both parts.
    value = value_complex(option)

    return Coupled(
        step=now.step,
        episode=now.episode,
        state=situation.state,
        first=first,
        second=second,
        complex=option,
        skills=repertoire.skills_of(option),
        value=value,
        first_initiation=repertoire.initiation(first),
        second_initiation=repertoire.initiation(second),
        initiation=repertoire.initiation(option),
        criterion=situation.params.criterion,
        reason=verdict.reason,
        evidence=verdict.evidence,
    )


def entropy_criterion(situation: TableSituation) -> Verdict:
    """The paper's criterion, with every term of Eq. 7 as its evidence."""
    state, params, rule = situation.state, situation.params, situation.rule
    table = situation.repertoire.table
    refusal, first, second = judge_entropy(table, state, rule)
    (entropy,) = entropies(situation.repertoire, np.array([state]), rule).tolist()

    ends = situation.repertoire.entries_at(state)["end"]
    most_pairs = (table.spans["stop"][ends] - table.spans["start"][ends]).sum()
    singles, pairs = np.empty(len(ends), SINGLE), np.empty(most_pairs, PAIR)
    pairs = pairs[: list_terms(table, state, rule, singles, pairs)]
    return Verdict(
        (first, second) if refusal == Refusal.NONE else None,
        explain(refusal, params, (first, second), entropy),
        {
            "entropy": entropy,
            "threshold": params.entropy_threshold,
            "temperature": params.temperature,
            "skills": columns(singles),
            "pairs": columns(pairs),
        },
    )


def entropies(repertoire: Repertoire, states: Ints, rule: Record) -> Floats:
    """Eq. 7 at each state; NaN where there is no option."""
    result = np.empty(len(states))
    fill_entropies(repertoire.table, states.astype(np.int64), rule, result)
    return result


def new_rule(params: Params, enabled: bool = True, in_python: bool = False) -> Record:
    """The parameters of coupling, as a record for compiled code.

    After a change of temperature or normalisation, the table has to `clear_boltzmann_cache`.
    """
    return new_record(
        RULE,
        threshold=params.entropy_threshold,
        temperature=params.temperature,
        after=params.coupling_after,
        max_complexes=params.max_complexes,
        normalised=params.normalised_entropy,
        enabled=enabled,
        in_python=in_python,
    )


def judge(situation: TableSituation, criterion: Criterion, episodes_ended: int) -> Verdict:
    """The criterion's verdict, unless the state or its pair is ruled out. Changes nothing."""
    table, params = situation.repertoire.table, situation.params
    if not situation.rule["enabled"]:
        return Verdict(None, "This agent does not couple skills.")
    if refusal := refuse_state(table, situation.state, situation.rule, episodes_ended):
        return Verdict(None, explain(refusal, params, (0, 0)))
    return checked(situation, criterion(situation))


def checked(situation: TableSituation, verdict: Verdict) -> Verdict:
    """A criterion's verdict, unless its pair would loop or exists already."""
    if verdict.pair is None:
        return verdict
    _check_pair(situation, *verdict.pair)
    if refusal := refuse_pair(situation.repertoire.table, situation.state, *verdict.pair):
        return replace(verdict, pair=None, reason=explain(refusal, situation.params, verdict.pair))
    return verdict


def _check_pair(situation: TableSituation, first: int, second: int) -> None:
    repertoire = situation.repertoire
    here = repertoire.entries_at(situation.state)
    for end in here["end"][(here["option"] == first) & ~here["at_goal"]].tolist():
        if second in repertoire.options_at(end):
            return
    raise InputError(
        f"The criterion {situation.params.criterion!r} chose the pair ({first}, {second}). The "
        "first must be a choice at the present state, and the second a choice where the first ends."
    )
