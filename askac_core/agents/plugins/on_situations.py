"""Coupling criteria: functions of the situation at a decision."""

from functools import cache
from numbers import Integral
from typing import Any

import orjson

from askac_core.agents.plugins.function import UserFunction
from askac_core.record.events import Evidence
from askac_core.record.reports import Verdict
from askac_core.skills.interfaces import Choice, Situation

_EXPECTED = "None, a pair of choices, or Verdict(pair or None, reason, evidence)"


def plugin_verdict(function: UserFunction, situation: Situation) -> Verdict:
    answer = verdict = function(situation, situation.params)
    if answer is None:
        return _no_pair(function.name)
    if not isinstance(answer, Verdict):
        verdict = Verdict(answer, f"The criterion {function.name} chose this pair.")
    if not isinstance(verdict.reason, str):
        raise function.misread(answer, f"{_EXPECTED}, whose reason is text")
    evidence = _evidence(function, verdict.evidence)
    if verdict.pair is None:
        return Verdict(None, verdict.reason, evidence)
    parts = verdict.pair if isinstance(verdict.pair, tuple | list) else ()
    pair = [part.option if isinstance(part, Choice) else part for part in parts]
    if len(pair) != 2 or not all(isinstance(option, Integral) for option in pair):
        raise function.misread(answer, _EXPECTED)
    return Verdict((int(pair[0]), int(pair[1])), verdict.reason, evidence)


@cache
def _no_pair(name: str) -> Verdict:
    return Verdict(None, f"The criterion {name} chose no pair.")


def _evidence(function: UserFunction, given: Any) -> Evidence:
    """The evidence as it will be stored: plain values, which the function cannot alter later."""
    try:
        evidence = orjson.loads(orjson.dumps(given, default=lambda array: array.tolist()))
    except TypeError:
        evidence = None
    if isinstance(evidence, dict) and all(_is_fact(v) or _is_table(v) for v in evidence.values()):
        return evidence
    raise function.fault(
        f"gave the evidence {given!r:.100}. Evidence is a dict by name, of numbers, texts and "
        "tables; a table is a dict of equally long lists"
    )


def _is_fact(value: Any) -> bool:
    return not isinstance(value, list | dict)


def _is_table(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and all(isinstance(cells, list) and all(map(_is_fact, cells)) for cells in value.values())
        and len(set(map(len, value.values()))) == 1
    )
