"""What the Python halves of all agents with skills share, in discrete and continuous worlds."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from typing import ClassVar

from askac_core.agents.base import Agent
from askac_core.agents.methods import CRITERIA, OWN_CRITERIA
from askac_core.compiled import NONE, Ints, Record, Records
from askac_core.errors import InputError
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.reports import OptionReport, StateReport, Verdict
from askac_core.record.snapshot import Moment
from askac_core.skills import coupling
from askac_core.skills.interfaces import Choice
from askac_core.skills.repertoire import Repertoire


class WithSkills(Agent):
    """Adds coupling and the debugger's answers to an agent. It comes first among the bases."""

    own_criterion: ClassVar[str] = "entropy"  # the one that its compiled half screens for
    couples: ClassVar[bool] = True

    params: Params
    repertoire: Repertoire
    rule: Record  # of coupling
    run: Record  # with the `option` that took the last action, and the `position` in it

    def rule_of(self, params: Params) -> Record:
        own = params.criterion in OWN_CRITERIA
        if own and params.criterion != self.own_criterion:
            raise InputError(
                f"criterion must be {self.own_criterion} or a plug-in for {params.agent}, "
                f"not {params.criterion!r}."
            )
        return coupling.new_rule(params, self.couples, in_python=not own)

    def choices(self, state: int) -> list[Choice]:
        return self.repertoire.as_choices(self.repertoire.entries_at(state))

    def situation(self, state: int, params: Params, rule: Record) -> coupling.TableSituation:
        return coupling.TableSituation(state, params, self.repertoire, rule, self.choices)

    def judge(self, situation: coupling.TableSituation, episodes_ended: int) -> Verdict:
        return coupling.judge(situation, CRITERIA[self.params.criterion], episodes_ended)

    def couple(self, now: Moment, episodes_ended: int) -> list[Event]:
        """Run Algorithm 2 where the agent is."""
        situation = self.situation(self.state, self.params, self.rule)
        judge = partial(self.judge, episodes_ended=episodes_ended)
        coupled = coupling.couple(situation, judge, self.value_complex, now)
        return [coupled] if coupled else []

    @abstractmethod
    def value_complex(self, option: int) -> float:
        """Give a new complex its Q wherever it starts, and return its value where the agent is."""

    @abstractmethod
    def screened(self, states: Ints, rule: Record) -> Ints:
        """The states at which the agent's own criterion would couple, without any evidence."""

    @abstractmethod
    def policy_and_route(self, option: int, start: int | None) -> tuple[list[int], list[int]]:
        """The `actions` and the `route` of an `OptionReport`."""

    def options(self) -> Records:
        return self.repertoire.rows()

    def option_names(self) -> dict[int, str]:
        return self.repertoire.names()

    def option_parts(self) -> dict[int, list[int]]:
        return self.repertoire.parts()

    def stack(self) -> list[int]:
        option = int(self.run["option"])
        return [] if option == NONE else self.repertoire.stack(option, int(self.run["position"]))

    def describe_state(self, state: int, now: Moment) -> StateReport:
        report, choices = super().describe_state(state, now), self.choices(state)
        situation = self.situation(state, self.params, self.rule_of(self.params))
        return replace(
            report,
            options=[choice.option for choice in choices],
            option_values=[choice.q for choice in choices],
            verdict=self.judge(situation, self.episodes_ended(now)),
        )

    def describe_option(self, option: int, start: int | None) -> OptionReport:
        options = self.repertoire.table.options
        if not 0 <= option < len(options):
            return super().describe_option(option, start)
        skills, initiation = self.repertoire.skills_of(option), self.repertoire.initiation(option)
        subgoals = options["subgoal"][skills].tolist()
        ends = self.repertoire.ends(option).tolist()
        if not (options["alive"][option] and initiation):
            return OptionReport(option, skills, subgoals, [], [], [], ends)
        actions, route = self.policy_and_route(option, start if start in initiation else None)
        return OptionReport(option, skills, subgoals, initiation, actions, route, ends)

    def preview_couplings(self, threshold: float) -> Ints:
        params = self.params.changed({"entropy_threshold": threshold, "coupling_after": 0})
        rule, states = self.rule_of(params), self.graph.visited()
        if not rule["in_python"]:
            return self.screened(states, rule)
        situations = (self.situation(state, params, rule) for state in states.tolist())
        return states[[self.judge(situation, 0).pair is not None for situation in situations]]
