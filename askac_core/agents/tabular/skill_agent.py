"""The Python half of every tabular agent with skills."""

from abc import abstractmethod
from copy import copy
from typing import ClassVar, Self

import numpy as np

from askac_core.agents.methods import CRITERIA, OWN_CRITERIA
from askac_core.agents.tabular.hierarchy import AGENDA, Hierarchy, outdate_changed
from askac_core.agents.tabular.organiser import Organiser, Seen
from askac_core.agents.tabular.q_learning import QLearningAgent
from askac_core.compiled import (
    NONE,
    Arrays,
    Floats,
    Ints,
    Record,
    Records,
    copied,
    new_record,
    prefixed,
    restored_record,
    section,
)
from askac_core.errors import InputError
from askac_core.graphs.transitions import END, REFUTED
from askac_core.params import Params
from askac_core.record.events import Coupled, Event
from askac_core.record.reports import OptionReport, StateReport, Verdict
from askac_core.record.snapshot import Moment
from askac_core.skills import coupling
from askac_core.skills.execution import RUN
from askac_core.skills.interfaces import Choice
from askac_core.skills.repertoire import Repertoire
from askac_core.skills.subpolicy import forecast_from, new_teacher, prepare, route
from askac_core.worlds.base import DiscreteWorld

# Estimated probabilities drift all the time. They are acted on when experience has grown this much.
_REVISION_GROWTH = 1.25


class SkillAgent(QLearningAgent):
    own_criterion: ClassVar[str]  # the one that its compiled half screens for
    couples: ClassVar[bool] = True

    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        super().__init__(world, params)
        if params.criterion in OWN_CRITERIA and params.criterion != self.own_criterion:
            raise InputError(
                f"criterion must be {self.own_criterion} or a plug-in for {params.agent}, "
                f"not {params.criterion!r}."
            )
        self.organiser = Organiser(world, params)
        self.repertoire = Repertoire(world.size)
        self.run = new_record(RUN, option=NONE)
        self.agenda = new_record(AGENDA)
        self._tune_skills()
        self._make_appointment(episodes_ended=0)

    @abstractmethod
    def value_at(self, state: int) -> float: ...

    @abstractmethod
    def screens(self, state: int, rule: Record) -> bool:
        """Whether the compiled half would ask for a coupling here, were it not too early."""

    @property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.repertoire.table, self.teacher, self.run, self.rule, self.agenda)

    @property
    def skill_params(self) -> Params:
        return self.params

    def _tune_skills(self) -> None:
        params = self.skill_params
        self.teacher = new_teacher(params, *self.flat.q.shape)
        self.rule = coupling.new_rule(params, self.couples, params.criterion not in OWN_CRITERIA)
        self.agenda["decision_gamma"] = params.gamma if params.discount == "decision" else 1
        self.agenda["intra_option"] = params.intra_option
        self.repertoire.table.forget_spreads()

    def _make_appointment(self, episodes_ended: int) -> None:
        detector = self.organiser.detector
        self.agenda["appointment"] = detector.next_appointment(episodes_ended, self.params)

    def attend(self, now: Moment, episode_ended: bool) -> list[Event]:
        events, episodes_ended = (
            super().attend(now, episode_ended),
            now.episode - (not episode_ended),
        )
        if self.agenda["reorganise"]:
            refuted = self.flat.status["news"] & REFUTED
            appointed = self.agenda["appointment"] == episodes_ended
            events += self._reorganise(now, episodes_ended, bool(refuted or appointed))
        if self.agenda["couple"] and (verdict := self._judge(self.state, episodes_ended)).pair:
            events.append(self._couple(verdict, now))
        self.agenda["reorganise"] = self.agenda["couple"] = False
        return events

    def _reorganise(self, now: Moment, episodes_ended: int, thoroughly: bool) -> list[Event]:
        graph = self.graph
        changed = np.flatnonzero(graph.places["changed"])
        graph.places["changed"][changed] = graph.totals["changed"] = False
        self._outdate_subpolicies(changed, now)
        if not (thoroughly or self.organiser.is_behind(graph, changed)):
            return []
        self.run["entry"] = END
        seen = Seen(graph, episodes_ended, self.values)
        events = self.organiser.reorganise(self.repertoire, seen, self.params, now)
        self._make_appointment(episodes_ended)
        return events

    def _outdate_subpolicies(self, changed: Ints, now: Moment) -> None:
        totals, table = self.graph.totals, self.repertoire.table
        # The paper trains a subpolicy once, but a world that has changed leaves no choice.
        revisable = self.skill_params.subpolicy == "solved" or totals["era"]
        if totals["random"] and now.step >= self.agenda["revision_step"]:
            self.agenda["revision_step"] = _REVISION_GROWTH * now.step
            table.options["ready"] &= not revisable
        elif revisable and not totals["random"]:
            outdate_changed(table, changed)

    def situation(self, state: int) -> coupling.TableSituation:
        return coupling.TableSituation(state, self.params, self.repertoire, self.rule, self.choices)

    def choices(self, state: int) -> list[Choice]:
        return self.repertoire.as_choices(self.repertoire.entries_at(state))

    def _judge(self, state: int, episodes_ended: int) -> Verdict:
        criterion = CRITERIA[self.params.criterion]
        return coupling.judge(self.situation(state), criterion, episodes_ended)

    def _couple(self, verdict: Verdict, now: Moment) -> Coupled:
        def appraise(option: int) -> float:
            """R + γᵏ V(end) at each state, as if both parts had run."""
            self.make_ready(option)
            table, entries = self.repertoire.table, self.repertoire.entries_of(option)
            ahead = self.agenda["decision_gamma"] * self.value_at(table.options["subgoal"][option])
            entries["q"] = entries["reward"] + entries["discount"] * ahead
            reward, discount, _ = forecast_from(table, option, self.state)
            return reward + discount * ahead

        return coupling.couple(self.situation(self.state), verdict, appraise, now)

    def make_ready(self, option: int) -> None:
        table, generator = self.repertoire.table, self.flat.generator
        if not table.options["ready"][option]:
            self.agenda["training_steps"] += prepare(
                self.teacher, table, self.graph, generator, option
            )

    def retune(self, params: Params, now: Moment) -> list[Event]:
        before, events = self.params, super().retune(params, now)
        self._tune_skills()
        self._make_appointment(now.episode - 1)
        if params.gamma != before.gamma:
            self.repertoire.table.options["ready"] = False
        if params.rho != before.rho:
            events += self._reorganise(now, now.episode - 1, thoroughly=True)
            self.run["option"] = NONE
        return events

    def save(self) -> Arrays:
        records = {"run": copied(self.run), "agenda": copied(self.agenda)}
        organiser = prefixed(self.organiser.save(), "organiser.")
        return super().save() | prefixed(self.repertoire.save(), "table.") | records | organiser

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        self.repertoire.load(section(arrays, "table."))
        self.organiser.load(section(arrays, "organiser."))
        self.run = restored_record(arrays["run"], RUN)
        self.agenda = restored_record(arrays["agenda"], AGENDA)

    def _double(self) -> Self:
        """A stand-in for answering questions, whose options can be made ready without effect."""
        double = copy(self)
        double.repertoire = Repertoire(len(self.flat.q)); double.repertoire.load(self.repertoire.save())
        double.flat = self.flat._replace(generator=self.flat.generator.copy())
        double.agenda = restored_record(self.agenda, AGENDA)
        return double

    def entropies(self, states: Ints) -> Floats:
        return coupling.entropies(self.repertoire, states, self.rule)

    def nodes(self) -> Records:
        nodes, options = super().nodes(), self.repertoire.table.options
        nodes["community"] = self.organiser.communities[nodes["state"]]
        nodes["subgoal"] = np.isin(nodes["state"], options["subgoal"][options["alive"]])
        nodes["entropy"] = self.entropies(nodes["state"])
        return nodes

    def options(self) -> Records:
        return self.repertoire.rows()

    def stack(self) -> list[int]:
        option = int(self.run["option"])
        return [] if option == NONE else self.repertoire.stack(option, int(self.run["position"]))

    def facts(self) -> dict[str, float]:
        training_steps = int(self.agenda["training_steps"])
        return {"modularity": self.organiser.modularity, "training_steps": training_steps}

    def option_values(self) -> dict[int, float]:
        return {choice.option: choice.q for choice in self._double().choices(self.state)}

    def describe_state(self, state: int, now: Moment) -> StateReport:
        action_values, double = super().describe_state(state, now).action_values, self._double()
        choices = double.choices(state)
        options, values = [choice.option for choice in choices], [choice.q for choice in choices]
        verdict = double._judge(state, now.episode - 1)
        return StateReport(state, action_values, options, values, verdict)

    def describe_option(self, option: int, start: int | None) -> OptionReport:
        if not 0 <= option < len(self.repertoire.table.options):
            return super().describe_option(option, start)
        double = self._double()
        table, skills = double.repertoire.table, double.repertoire.skills_of(option)
        subgoals = table.options["subgoal"][skills].tolist()
        if not table.options["alive"][option]:
            return OptionReport(option, skills, subgoals, [], [], [])
        double.make_ready(option)
        entries = double.repertoire.entries_of(option)
        initiation = entries["state"].tolist()
        if start is None or start not in initiation:
            start = initiation[entries["hops"].argmax()]
        states = np.empty(len(self.flat.q) + 1, np.int32)
        states = states[: route(table, self.graph, option, start, states)]
        actions = entries["action"].tolist()
        return OptionReport(option, skills, subgoals, initiation, actions, states.tolist())

    def preview_communities(self, rho: float) -> tuple[Ints, float]:
        seen = Seen(self.graph, self.organiser.episodes_ended, self.values)
        communities, modularity = self.organiser.preview(seen, self.params.changed({"rho": rho}))
        return communities[self.graph.visited()], modularity

    def preview_couplings(self, threshold: float) -> Ints:
        double, states = self._double(), self.graph.visited()
        double.params = self.params.changed({"entropy_threshold": threshold, "coupling_after": 0})
        double._tune_skills()
        if double.rule["in_python"]:
            return states[[bool(double._judge(state, 0).pair) for state in states.tolist()]]
        states = states[double.entropies(states) <= threshold]
        return states[[double.screens(state, double.rule) for state in states.tolist()]]
