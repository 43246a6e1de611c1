"""A learner's answers to the debugger's questions. All are ready for JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from askac_core.record.events import Evidence


@dataclass(frozen=True)
class Verdict:
    """A coupling criterion's answer at one state.

    >>> Verdict(None, "Nothing follows the best skill.", {"value": 120.0}).evidence
    {'value': 120.0}
    """

    pair: tuple[int, int] | None  # the options to couple, in order; None refuses
    reason: str  # one sentence
    evidence: Evidence = field(default_factory=dict)


@dataclass(frozen=True)
class StateReport:
    state: int
    action_values: list[float | None]  # None for an action that is not allowed there
    options: list[int]  # those that can start here
    option_values: list[float]
    verdict: Verdict  # what would happen at a decision here, now


@dataclass(frozen=True)
class OptionReport:
    option: int
    skills: list[int]  # flattened, in the order in which they run
    subgoals: list[int]  # where each of those ends; -1 unless it has just one end
    initiation: list[int]  # empty once it is dropped
    actions: list[int]  # its first action at each of those states; -1 while that is unknown
    route: list[int]  # the states that it would pass, from one of them
    ends: list[int] = field(default_factory=list)  # every state in which it is meant to end


class TraceLine(TypedDict):
    """One action of a run: what the agent knew before it, and what came of it."""

    step: int
    episode: int
    state: int
    observation: list[float]
    decision: bool
    action_values: Sequence[float | None]  # None for an action that is not allowed
    option_values: dict[str, float]  # by the option's id; empty unless this is a decision
    action: int
    options: list[int]  # those that took the action, outermost first
    reward: float
    episode_ended: bool
