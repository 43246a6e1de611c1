"""The Python half of every tabular agent with skills."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from askac_core.agents.methods import CRITERIA
from askac_core.agents.partition import Seen
from askac_core.agents.saved_skills import Skills
from askac_core.agents.tabular.complex_values import by_forecast, by_update, lower_first_part
from askac_core.agents.tabular.export import exported
from askac_core.agents.tabular.hierarchy import PENDING, SETTINGS, Hierarchy, outdate_changed
from askac_core.agents.tabular.q_learning import QLearningAgent
from askac_core.agents.tabular.skill_builder import SkillBuilder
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
from askac_core.compiled.callback import PythonCall
from askac_core.graphs.transitions import END, REFUTED, REVALUED
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.reports import StateReport, Verdict
from askac_core.record.snapshot import Moment
from askac_core.skills import coupling
from askac_core.skills.execution import RUN
from askac_core.skills.forecast import prepare, prepare_all, route
from askac_core.skills.interfaces import NO_SKILLS
from askac_core.skills.repertoire import Repertoire
from askac_core.skills.revaluation import SAME_VALUE
from askac_core.skills.subpolicy import new_subpolicy_solver
from askac_core.worlds.base import DiscreteWorld

# Estimated probabilities drift all the time. They are acted on when experience has grown this much.
_REVISION_GROWTH = 1.25


class SkillAgent(WithSkills, QLearningAgent):
    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        super().__init__(world, params)
        self.builder = SkillBuilder(world, params)
        self.repertoire = Repertoire(world.size)
        self.run = new_record(RUN, option=NONE)
        self.pending = new_record(PENDING)
        self._originals: list[tuple[Records, Records]] | None = None  # see `_only_looking`
        self._verdict: Verdict | None = None  # that the driver has returned to act on
        self._tune_skills()
        self._schedule_detection(episodes_ended=0)

    @abstractmethod
    def value_at(self, state: int) -> float: ...

    def values_at(self, states: Ints) -> Floats:
        """The value of the best choice at each of some states, most of which are the same."""
        if (states == states[0]).all():
            return np.full(len(states), self.value_at(int(states[0])))
        return self.values()[states]

    @property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(
            self.repertoire.table, self.solver, self.run, self.rule, self.settings, self.pending
        )

    @property
    def skill_params(self) -> Params:
        return self.params

    def _tune_skills(self) -> None:
        params = self.skill_params
        self.solver = new_subpolicy_solver(params, *self.flat.q.shape)
        self.rule = self.rule_of(params)
        each_step = params.discount == "step" or params.intra_discount == "step"
        self._ask = PythonCall(self._criterion_couples, True) if self.rule["in_python"] else None
        self.settings = new_record(
            SETTINGS,
            decision_gamma=params.gamma if params.discount == "decision" else 1,
            intra_gamma=params.gamma if each_step else 1,
            revalue_after=params.revalue_after,
            tie_margin=params.prefer_longer * SAME_VALUE * params.reward_scale,
            intra_option=params.intra_option,
            ask_criterion=self._ask.address if self._ask else 0,
        )
        self.repertoire.table.clear_boltzmann_cache()

    def _schedule_detection(self, episodes_ended: int) -> None:
        self.pending["next_detection"] = self.builder.next_detection(episodes_ended, self.params)

    def attend(self, now: Moment, episode_ended: bool) -> list[Event]:
        if self._ask and (error := self._ask.error):
            self._ask.error = None
            raise error
        events = super().attend(now, episode_ended)
        episodes_ended = self.episodes_ended(now, episode_ended)
        if self.pending["reorganise"]:
            refuted = self.flat.status["news"] & REFUTED
            scheduled = self.pending["next_detection"] == episodes_ended
            events += self._reorganise(now, episodes_ended, bool(refuted or scheduled))
        if self.pending["couple"]:
            events += self.couple(now, episodes_ended)
        self.pending["reorganise"] = self.pending["couple"] = False
        return events

    def start(self, now: Moment, moves: Records | None) -> list[Event]:
        events = super().start(now, moves)
        if moves is not None or self.params.skills:
            events += self._reorganise(now, 0, afresh=True)
        return events

    def begin_task(self, now: Moment) -> list[Event]:
        events = super().begin_task(now)
        self.repertoire.table.entries["q"] = 0
        events += self._reorganise(now, 0, afresh=True)
        self.run["option"] = NONE
        return events

    def take_over(self, previous: Self, now: Moment) -> list[Event]:
        events = super().take_over(previous, now)
        self.builder.take_over(previous.builder, self.graph)
        self.repertoire = previous.repertoire
        for name in ("training_steps", "training_logged"):
            self.pending[name] = previous.pending[name]
        no_states, no_values = NO_SKILLS.states, np.zeros(len(self.flat.q))
        gone = self.repertoire.set_skills(no_states, NO_SKILLS, no_states > 0, no_values, now)
        return [*events, *filter(None, [gone]), *self._reorganise(now, 0, afresh=True)]

    def _reorganise(self, now: Moment, episodes_ended: int, afresh: bool) -> list[Event]:
        graph, events = self.graph, []
        changed = graph.places["changed"].nonzero()[0]
        graph.places["changed"][changed] = graph.totals["changed"] = False
        drifted = self._outdate_subpolicies(changed, now)
        seen = Seen(graph, episodes_ended, self.values)
        if afresh or self.builder.is_behind(seen, changed, drifted):
            self.run["entry"] = END
            events = self.builder.reorganise(
                self.repertoire, seen, self.params, now, afresh, drifted
            )
            self._schedule_detection(episodes_ended)
        # Eq. 7 needs to know where each option ends, and for some only the forecast says.
        if len(self.repertoire.given_ids):
            self.make_all_ready(only_given=True)
        return events

    def _outdate_subpolicies(self, changed: Ints, now: Moment) -> bool:
        """Mark the options that pass through changed states as not ready.

        Returns whether estimated probabilities have drifted since they were last acted on.
        """
        totals, table = self.graph.totals, self.repertoire.table
        # The paper trains a subpolicy once, but a world that has changed leaves no choice.
        revisable = bool(
            self.skill_params.subpolicy == "solved" or totals["era"] or totals["goals_move"]
        )
        drifted = bool(totals["random"] and now.step >= self.pending["revision_step"])
        if drifted:
            self.pending["revision_step"] = _REVISION_GROWTH * now.step
        if drifted or (totals["random"] and self.flat.status["news"] & REVALUED):
            table.options["ready"] &= not revisable
        elif revisable and not totals["random"]:
            outdate_changed(table, changed)
        table.options["ready"] &= ~table.options["given"] | (not drifted and not len(changed))
        return drifted

    def _criterion_couples(self, state: int) -> bool:
        situation = self.situation(state, self.params, self.rule)
        verdict = coupling.checked(situation, CRITERIA[self.params.criterion](situation))
        self._verdict = None if verdict.pair is None else verdict
        return verdict.pair is not None

    def judge(self, situation: coupling.TableSituation, episodes_ended: int) -> Verdict:
        # A user's criterion has said yes already. Asked twice, a random one might take that back.
        verdict, self._verdict = self._verdict, None
        return verdict or super().judge(situation, episodes_ended)

    def value_complex(self, option: int) -> float:
        self.make_ready(option)
        repertoire, params = self.repertoire, self.params
        entries, gamma = repertoire.entries_of(option), float(self.settings["decision_gamma"])
        if params.complex_value == "update":
            states = np.append(entries["state"], self.state)
            values = by_update(repertoire, option, states, self.values_at, gamma, params.phi)
        else:
            sums = self.solver.task["sums_rewards"]
            values = by_forecast(repertoire, option, self.state, self.values_at, gamma, sums)
        entries["q"] = values[:-1]
        if params.complex_lead:
            lower_first_part(repertoire, option, params.complex_lead * params.temperature)
        return float(values[-1])

    def make_all_ready(self, only_given: bool = False) -> None:
        table, generator = self.repertoire.table, self.flat.generator
        steps = prepare_all(self.solver, table, self.graph, generator, only_given)
        self.pending["training_steps"] += steps

    def make_ready(self, option: int) -> None:
        table, generator = self.repertoire.table, self.flat.generator
        if table.options["ready"][option]:
            return
        if self._originals is not None:
            parts = map(self.repertoire.entries_of, {option, *self.repertoire.skills_of(option)})
            self._originals += [(entries, copied(entries)) for entries in parts]
        self.pending["training_steps"] += prepare(self.solver, table, self.graph, generator, option)

    @contextmanager
    def _only_looking(self) -> Iterator[None]:
        """Put back the options that a question made ready: later, they might come out otherwise."""
        touched = self.repertoire.table.options["ready"], self.flat.generator
        self._originals = originals = [(array, array.copy()) for array in touched]
        training_steps = self.pending["training_steps"]
        try:
            yield
        finally:
            self._originals, self.pending["training_steps"] = None, training_steps
            for array, original in reversed(originals):
                array[:] = original

    def retune(self, params: Params, now: Moment) -> list[Event]:
        before, events = self.params, super().retune(params, now)
        self._tune_skills()
        self._schedule_detection(self.episodes_ended(now))
        if params.gamma != before.gamma:
            self.repertoire.table.options["ready"] = False
        if params.rho != before.rho:
            events += self._reorganise(now, self.episodes_ended(now), afresh=True)
            self.run["option"] = NONE
        return events

    def save(self) -> Arrays:
        records = {"run": self.run, "pending": self.pending}
        builder = prefixed(self.builder.save(), "builder.")
        return super().save() | prefixed(self.repertoire.save(), "table.") | records | builder

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        self.repertoire.load(section(arrays, "table."))
        self.builder.load(section(arrays, "builder."))
        self.run = restored_record(arrays["run"], RUN)
        self.pending = restored_record(arrays["pending"], PENDING)

    def entropies(self, states: Ints) -> Floats:
        return coupling.entropies(self.repertoire, states, self.rule)

    def nodes(self) -> Records:
        nodes, options = super().nodes(), self.repertoire.table.options
        nodes["community"] = self.builder.communities[nodes["state"]]
        ends = options["subgoal"][options["alive"] & ~options["given"]]
        if len(self.repertoire.given_ids):
            # Only where they are forecast to end: one that ends in a whole cluster has a border.
            entries = self.repertoire.table.filled_entries()
            counted = options["given"] & ~options["primitive"] & (options["size"] == 1)
            ends = np.append(ends, entries["end"][counted[entries["option"]]])
        ends = ends[ends != NONE]
        nodes["subgoal"] = np.bincount(ends, minlength=len(self.flat.q))[nodes["state"]]
        nodes["entropy"] = self.entropies(nodes["state"])
        return nodes

    def facts(self) -> dict[str, float]:
        training_steps = int(self.pending["training_steps"])
        return {"modularity": self.builder.modularity, "training_steps": training_steps}

    def stack(self) -> list[int]:
        stack = super().stack()
        if stack and len(self.repertoire.given_ids):
            stack += self.repertoire.parts_acting(stack[-1], int(self.run["acted_in"]))
        return stack

    def skills(self, world: Any) -> Skills:
        solver = new_subpolicy_solver(self.skill_params, *self.flat.q.shape)
        return exported(self.repertoire, solver, self.flat, world)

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
            entries = entries[~entries["passing"]]
            start = int(entries["state"][entries["hops"].argmax()]) if start is None else start
            states = np.empty(len(self.flat.q) + 1, np.int32)
            count = route(self.repertoire.table, self.graph, option, start, states)
            return entries["action"].tolist(), states[:count].tolist()

    def preview_communities(self, rho: float) -> tuple[Ints, float]:
        builder, params = self.builder, self.params.changed({"rho": rho})
        seen = Seen(self.graph, builder.episodes_ended, self.values)
        return builder.preview(builder.changes(self.graph), seen, params)

    def preview_couplings(self, threshold: float) -> Ints:
        with self._only_looking():
            return super().preview_couplings(threshold)
