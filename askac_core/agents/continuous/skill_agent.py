"""The Python half of an agent with skills, wherever they come from: coupling, and the debugger."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from askac_core.agents import given_skills
from askac_core.agents.continuous.export import GivenSkills, exported
from askac_core.agents.continuous.learning import sweep
from askac_core.agents.continuous.replay_q import ReplayAgent
from askac_core.agents.continuous.skillset import WantedSkill
from askac_core.agents.saved_skills import Skills
from askac_core.agents.with_skills import WithSkills
from askac_core.compiled import NONE, Floats, Ints, Record, Records
from askac_core.graphs.connectivity import most_travelled_path, transition_counts
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.reports import Verdict
from askac_core.record.snapshot import Moment
from askac_core.skills import coupling
from askac_core.skills.refusals import Refusal, judge_entropy, wants_coupling
from askac_core.worlds.base import ContinuousWorld

_SLACK = 0.01  # of reward_scale: by how much a complex's next skill may trail the best one


class ContinuousSkillAgent(WithSkills, ReplayAgent):
    def __init__(self, world: ContinuousWorld, params: Params) -> None:
        super().__init__(world, params)
        self.given = GivenSkills([], {})
        if params.skills:
            self.given = GivenSkills.of(given_skills.by_name(params.skills), world, params)

    def start(self, now: Moment, moves: Records | None) -> list[Event]:
        events = self.adopt([], now) if self.given.wanted else []
        for target, weights in self.given.weights.items():
            self.skillset.set_action_weights(target, weights)
        return events

    @abstractmethod
    def reorganise(self, now: Moment) -> list[Event]:
        """Decide after an episode whether other skills are wanted, and if so `adopt` them."""

    def _tune(self) -> None:
        super()._tune()
        self.run["reviews"] = True
        self.repertoire.table.clear_boltzmann_cache()
        self.rule = self.rule_of(self.params)

    def attend(self, now: Moment, episode_ended: bool) -> list[Event]:
        events = super().attend(now, episode_ended)
        if episode_ended:
            slack = _SLACK * self.params.reward_scale
            return events + self.skillset.review(slack, now) + self.reorganise(now)
        deciding, episodes_ended = self.run["next_position"] == NONE, now.episode - 1
        if deciding and self._may_couple(self.state, self.rule, episodes_ended):
            events += self.couple(now, episodes_ended)
        return events

    def adopt(self, wanted: list[WantedSkill], now: Moment) -> list[Event]:
        """Keep just these and the given skills. If any is new, replay all that is remembered."""
        counts, known = transition_counts(self.graph.transitions(), self.cells), len(self.options())
        events = self.skillset.replace([*self.given.wanted, *wanted], counts, now)
        self.run["next_position"] = NONE
        if len(self.options()) > known:
            agent, newest = self.arrays, self.replay.marks["newest"]
            sweep(agent.encoder, agent.replay, agent.table, agent.heads, 0, newest)
        self.skillset.estimate_values(self.estimates)
        return events

    def _may_couple(self, cell: int, rule: Record, episodes_ended: int) -> bool:
        """A quick screen, which gathers no evidence: false only where `judge` would refuse."""
        table = self.repertoire.table
        if not wants_coupling(table, cell, rule, episodes_ended):
            return False
        if rule["in_python"]:
            return True
        _, first, second = judge_entropy(table, cell, rule)
        return not self.skillset.returns_to(cell, first, second)

    def screened(self, states: Ints, rule: Record) -> Ints:
        return states[[self._may_couple(cell, rule, 0) for cell in states.tolist()]]

    def judge(self, situation: coupling.TableSituation, episodes_ended: int) -> Verdict:
        verdict = super().judge(situation, episodes_ended)
        if verdict.pair and self.skillset.returns_to(situation.state, *verdict.pair):
            reason = coupling.explain(Refusal.WOULD_LOOP, self.params, verdict.pair)
            return replace(verdict, pair=None, reason=reason)
        return verdict

    def value_complex(self, option: int) -> float:
        first = self.repertoire.entries_of(self.repertoire.table.options["first"][option])
        value = first["q"][first["state"] == self.state].item()
        self.skillset.refresh()
        return value

    def values(self) -> Floats:
        values, entries = super().values(), self.repertoire.table.filled_entries()
        values[entries["state"]] = -np.inf
        np.maximum.at(values, entries["state"], entries["q"])
        return values

    def nodes(self) -> Records:
        nodes = super().nodes()
        nodes["subgoal"] = self.skillset.borders[nodes["state"]]
        nodes["entropy"] = coupling.entropies(self.repertoire, nodes["state"], self.rule)
        return nodes

    def _skill_estimates(self, option: int, cells: Ints | list[int]) -> Floats:
        return self.estimates(self.skillset.weights[self.skillset.roles["head"][option]], cells)

    def _action_values_of(self, option: int, cells: list[int]) -> Floats:
        return self._skill_estimates(option, cells)[:, :-1]

    def skills(self, world: Any) -> Skills:
        return exported(self.skillset, self._action_values_of, world, self.params)

    def option_values(self) -> dict[int, float]:
        options = self.repertoire.options_at(self.state)
        return {option: self._skill_estimates(option, [self.state]).item(-1) for option in options}

    def policy_and_route(self, option: int, start: int | None) -> tuple[list[int], list[int]]:
        repertoire = self.repertoire
        values = self._action_values_of(option, repertoire.initiation(option))
        actions = np.where(np.ptp(values, axis=1) > 0, values.argmax(axis=1), NONE)
        counts = transition_counts(self.graph.transitions(), self.cells)
        route = [] if start is None else [start]
        for skill in repertoire.skills_of(option):
            through = repertoire.initiation(skill)
            subgoal = int(repertoire.table.options["subgoal"][skill])
            route[-1:] = most_travelled_path(counts, route[-1:] or through, subgoal, through)
            if route[-1] != subgoal:
                break
        return actions.tolist(), route
