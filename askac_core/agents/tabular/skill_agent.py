"""The Python half of every tabular agent with skills."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from askac_core.agents.partition import Seen
from askac_core.agents.tabular.hierarchy import AGENDA, Hierarchy, outdate_changed
from askac_core.agents.tabular.organiser import Organiser
from askac_core.agents.tabular.q_learning import QLearningAgent
from askac_core.agents.with_skills import WithSkills
from askac_core.compiled import (
    NONE,
    Arrays,
    Floats,
    Ints,
    Records,
    copied,
    new_record,
    prefixed,
    restored_record,
    section,
)
from askac_core.graphs.transitions import END, REFUTED
from askac_core.params import Params
from askac_core.record.events import Coupled, Event
from askac_core.record.reports import StateReport, Verdict
from askac_core.record.snapshot import Moment
from askac_core.skills import coupling
from askac_core.skills.execution import RUN
from askac_core.skills.repertoire import Repertoire
from askac_core.skills.subpolicy import forecast_from, new_teacher, prepare, route
from askac_core.worlds.base import DiscreteWorld

# Estimated probabilities drift all the time. They are acted on when experience has grown this much.
_REVISION_GROWTH = 1.25


class SkillAgent(WithSkills, QLearningAgent):
    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        super().__init__(world, params)
        self.organiser = Organiser(world, params)
        self.repertoire = Repertoire(world.size)
        self.run = new_record(RUN, option=NONE)
        self.agenda = new_record(AGENDA)
        self._originals: list[tuple[Records, Records]] | None = None  # see `_only_looking`
        self._tune_skills()
        self._make_appointment(episodes_ended=0)

    @abstractmethod
    def value_at(self, state: int) -> float: ...

    @property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.repertoire.table, self.teacher, self.run, self.rule, self.agenda)

    @property
    def skill_params(self) -> Params:
        return self.params

    def _tune_skills(self) -> None:
        params = self.skill_params
        self.teacher = new_teacher(params, *self.flat.q.shape)
        self.rule = self.rule_of(params)
        self.agenda["decision_gamma"] = params.gamma if params.discount == "decision" else 1
        self.agenda["intra_option"] = params.intra_option
        self.repertoire.table.forget_spreads()

    def _make_appointment(self, episodes_ended: int) -> None:
        detector = self.organiser.detector
        self.agenda["appointment"] = detector.next_appointment(episodes_ended, self.params)

    def attend(self, now: Moment, episode_ended: bool) -> list[Event]:
        events = super().attend(now, episode_ended)
        episodes_ended = now.episode - (not episode_ended)
        if self.agenda["reorganise"]:
            refuted = self.flat.status["news"] & REFUTED
            appointed = self.agenda["appointment"] == episodes_ended
            events += self._reorganise(now, episodes_ended, bool(refuted or appointed))
        if self.agenda["couple"]:
            situation = self.situation(self.state, self.params, self.rule)
            if (verdict := self.judge(situation, episodes_ended)).pair:
                events.append(self._couple(situation, verdict, now))
        self.agenda["reorganise"] = self.agenda["couple"] = False
        return events

    def _reorganise(self, now: Moment, episodes_ended: int, afresh: bool) -> list[Event]:
        graph = self.graph
        changed = graph.places["changed"].nonzero()[0]
        graph.places["changed"][changed] = graph.totals["changed"] = False
        self._outdate_subpolicies(changed, now)
        seen = Seen(graph, episodes_ended, self.values)
        if not (afresh or self.organiser.is_behind(seen, changed)):
            return []
        self.run["entry"] = END
        events = self.organiser.reorganise(self.repertoire, seen, self.params, now, afresh)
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

    def _couple(self, situation: coupling.TableSituation, verdict: Verdict, now: Moment) -> Coupled:
        def appraise(option: int) -> float:
            """R + γᵏ V(end) at each state, as if both parts had run."""
            self.make_ready(option)
            table, entries = self.repertoire.table, self.repertoire.entries_of(option)
            ahead = self.agenda["decision_gamma"] * self.value_at(table.options["subgoal"][option])
            entries["q"] = entries["reward"] + entries["discount"] * ahead
            reward, discount, _ = forecast_from(table, option, self.state)
            return reward + discount * ahead

        return coupling.couple(situation, verdict, appraise, now)

    def make_ready(self, option: int) -> None:
        table, generator = self.repertoire.table, self.flat.generator
        if table.options["ready"][option]:
            return
        if self._originals is not None:
            parts = map(self.repertoire.entries_of, {option, *self.repertoire.skills_of(option)})
            self._originals += [(entries, copied(entries)) for entries in parts]
        self.agenda["training_steps"] += prepare(self.teacher, table, self.graph, generator, option)

    @contextmanager
    def _only_looking(self) -> Iterator[None]:
        """Put back the options that a question made ready: later, they might come out otherwise."""
        touched = self.repertoire.table.options["ready"], self.flat.generator
        self._originals = originals = [(array, array.copy()) for array in touched]
        training_steps = self.agenda["training_steps"]
        try:
            yield
        finally:
            self._originals, self.agenda["training_steps"] = None, training_steps
            for array, original in reversed(originals):
                array[:] = original

    def retune(self, params: Params, now: Moment) -> list[Event]:
        before, events = self.params, super().retune(params, now)
        self._tune_skills()
        self._make_appointment(now.episode - 1)
        if params.gamma != before.gamma:
            self.repertoire.table.options["ready"] = False
        if params.rho != before.rho:
            events += self._reorganise(now, now.episode - 1, afresh=True)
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

    def entropies(self, states: Ints) -> Floats:
        return coupling.entropies(self.repertoire, states, self.rule)

    def nodes(self) -> Records:
        nodes, options = super().nodes(), self.repertoire.table.options
        nodes["community"] = self.organiser.communities[nodes["state"]]
        aimed_at = np.bincount(options["subgoal"][options["alive"]], minlength=len(self.flat.q))
        nodes["subgoal"] = aimed_at[nodes["state"]]
        nodes["entropy"] = self.entropies(nodes["state"])
        return nodes

    def facts(self) -> dict[str, float]:
        training_steps = int(self.agenda["training_steps"])
        return {"modularity": self.organiser.modularity, "training_steps": training_steps}

    def option_values(self) -> dict[int, float]:
        with self._only_looking():
            return {choice.option: choice.q for choice in self.choices(self.state)}

    def describe_state(self, state: int, now: Moment) -> StateReport:
        with self._only_looking():
            return super().describe_state(state, now)

    def policy_and_route(self, option: int, start: int | None) -> tuple[list[int], list[int]]:
        with self._only_looking():
            self.make_ready(option)
            entries = self.repertoire.entries_of(option)
            start = int(entries["state"][entries["hops"].argmax()]) if start is None else start
            states = np.empty(len(self.flat.q) + 1, np.int32)
            count = route(self.repertoire.table, self.graph, option, start, states)
            return entries["action"].tolist(), states[:count].tolist()

    def preview_communities(self, rho: float) -> tuple[Ints, float]:
        organiser, params = self.organiser, self.params.changed({"rho": rho})
        seen = Seen(self.graph, organiser.episodes_ended, self.values)
        return organiser.preview(organiser.changes(self.graph), seen, params)

    def preview_couplings(self, threshold: float) -> Ints:
        with self._only_looking():
            return super().preview_couplings(threshold)
