"""The Python half of an agent with skills, wherever they come from: coupling, and the debugger."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np

from askac_core.agents.continuous.learning import sweep
from askac_core.agents.continuous.replay_q import ReplayAgent
from askac_core.agents.continuous.skillset import Plan
from askac_core.agents.methods import CRITERIA, OWN_CRITERIA
from askac_core.compiled import NONE, Floats, Ints, Records
from askac_core.errors import InputError
from askac_core.graphs.connectivity import beaten_path, transition_counts
from askac_core.params import Params
from askac_core.record.events import Coupled, Event
from askac_core.record.reports import OptionReport, StateReport, Verdict
from askac_core.record.snapshot import Moment
from askac_core.skills import coupling
from askac_core.skills.interfaces import Choice
from askac_core.skills.refusals import Refusal, judge_entropy, wants_coupling
from askac_core.skills.repertoire import Repertoire
from askac_core.worlds.base import ContinuousWorld

_SLACK = 0.01  # of reward_scale: by how much a complex's next skill may trail the best one


class SkillAgent(ReplayAgent):
    couples: ClassVar[bool] = False

    def __init__(self, world: ContinuousWorld, params: Params) -> None:
        if params.criterion in OWN_CRITERIA and params.criterion != "entropy":
            raise InputError(
                f"criterion must be entropy or a plug-in in {world.name}, not {params.criterion!r}."
            )
        super().__init__(world, params)

    @abstractmethod
    def reorganise(self, now: Moment) -> list[Event]:
        """After an episode: call `adopt` if other skills are wanted now."""

    @property
    def repertoire(self) -> Repertoire:
        return self.skillset.repertoire

    def _tune(self) -> None:
        super()._tune()
        self.run["reviews"] = True
        self.repertoire.table.forget_spreads()
        self._rule = self._rule_of(self.params)

    def _rule_of(self, params: Params) -> Records:
        return coupling.new_rule(params, self.couples, params.criterion not in OWN_CRITERIA)

    def attend(self, now: Moment, episode_ended: bool) -> list[Event]:
        events = super().attend(now, episode_ended)
        if episode_ended:
            slack = _SLACK * self.params.reward_scale
            return events + self.skillset.review(slack, now) + self.reorganise(now)
        deciding, episodes_ended = self.run["next_position"] == NONE, now.episode - 1
        if deciding and self._may_couple(self.state, self._rule, episodes_ended):
            verdict = self._judge(self._situation(self.state, self.params), episodes_ended)
            if verdict.pair:
                events.append(self._couple(verdict, now))
        return events

    def adopt(self, plans: list[Plan], now: Moment) -> list[Event]:
        """Make these the only skills. If any is new, teach them all that is remembered."""
        counts, known = transition_counts(self.graph.transitions(), self.cells), len(self.options())
        events = self.skillset.replace(plans, counts, now)
        self.run["next_position"] = NONE
        if len(self.options()) > known:
            agent, newest = self.arrays, self.replay.marks["newest"]
            sweep(agent.senses, agent.replay, agent.table, agent.heads, 0, newest)
        self.skillset.appraise(self.estimates)
        return events

    def _may_couple(self, cell: int, rule: Records, episodes_ended: int) -> bool:
        """False only where `_judge` would refuse, and far quicker, as it gathers no evidence."""
        table = self.repertoire.table
        if not wants_coupling(table, cell, rule, episodes_ended):
            return False
        if rule["in_python"]:
            return True
        _, first, second = judge_entropy(table, cell, rule)
        return not self.skillset.returns_to(cell, first, second)

    def _choices(self, state: int) -> list[Choice]:
        return self.repertoire.as_choices(self.repertoire.entries_at(state))

    def _situation(self, state: int, params: Params) -> coupling.TableSituation:
        rule = self._rule_of(params)
        return coupling.TableSituation(state, params, self.repertoire, rule, self._choices)

    def _judge(self, situation: coupling.TableSituation, episodes_ended: int) -> Verdict:
        verdict = coupling.judge(situation, CRITERIA[self.params.criterion], episodes_ended)
        if verdict.pair and self.skillset.returns_to(situation.state, *verdict.pair):
            reason = coupling.explain(Refusal.WOULD_LOOP, self.params, verdict.pair)
            return replace(verdict, pair=None, reason=reason)
        return verdict

    def _couple(self, verdict: Verdict, now: Moment) -> Coupled:
        assert verdict.pair is not None
        value = {choice.option: choice.q for choice in self._choices(self.state)}[verdict.pair[0]]
        situation = self._situation(self.state, self.params)
        coupled = coupling.couple(situation, verdict, lambda _: value, now)
        self.skillset.offer()
        return coupled

    def values(self) -> Floats:
        values, entries = super().values(), self.repertoire.table.filled_entries()
        values[entries["state"]] = -np.inf
        np.maximum.at(values, entries["state"], entries["q"])
        return values

    def nodes(self) -> Records:
        nodes = super().nodes()
        nodes["subgoal"] = self.skillset.borders[nodes["state"]]
        nodes["entropy"] = coupling.entropies(self.repertoire, nodes["state"], self._rule)
        return nodes

    def options(self) -> Records:
        return self.repertoire.rows()

    def stack(self) -> list[int]:
        option = int(self.run["option"])
        return [] if option == NONE else self.repertoire.stack(option, int(self.run["position"]))

    def _skill_estimates(self, option: int, cells: Ints | list[int]) -> Floats:
        return self.estimates(self.skillset.weights[self.skillset.roles["head"][option]], cells)

    def option_values(self) -> dict[int, float]:
        options = self.repertoire.entries_at(self.state)["option"].tolist()
        return {option: self._skill_estimates(option, [self.state]).item(-1) for option in options}

    def describe_state(self, state: int, now: Moment) -> StateReport:
        report, choices = super().describe_state(state, now), self._choices(state)
        return replace(
            report,
            options=[choice.option for choice in choices],
            option_values=[choice.q for choice in choices],
            verdict=self._judge(self._situation(state, self.params), now.episode - 1),
        )

    def describe_option(self, option: int, start: int | None) -> OptionReport:
        options = self.repertoire.table.options
        if not 0 <= option < len(options):
            return super().describe_option(option, start)
        skills, cells = self.repertoire.skills_of(option), self.repertoire.initiation(option)
        subgoals = options["subgoal"][skills].tolist()
        if not options["alive"][option]:
            return OptionReport(option, skills, subgoals, [], [], [])
        values = self._skill_estimates(option, cells)[:, :-1]
        actions = np.where(np.ptp(values, axis=1) > 0, values.argmax(axis=1), NONE)
        counts = transition_counts(self.graph.transitions(), self.cells)
        route = [start] if start is not None and start in cells else []
        for skill, subgoal in zip(skills, subgoals, strict=True):
            through = self.repertoire.initiation(skill)
            route[-1:] = beaten_path(counts, route[-1:] or through, subgoal, through)
            if route[-1] != subgoal:
                break
        return OptionReport(option, skills, subgoals, cells, actions.tolist(), route)

    def preview_couplings(self, threshold: float) -> Ints:
        params = self.params.changed({"entropy_threshold": threshold, "coupling_after": 0})
        rule, cells = self._rule_of(params), self.graph.visited()

        def couples_at(cell: int) -> bool:
            screened = self._may_couple(cell, rule, 0)
            return screened and self._judge(self._situation(cell, params), 0).pair is not None

        return cells[[couples_at(cell) for cell in cells.tolist()]]
