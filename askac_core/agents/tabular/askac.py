"""ASKA and ASKAC: SMDP Q-learning over actions, skills and complexes."""

import math
from typing import Any, NamedTuple

import numpy as np

from askac_core.agents import base
from askac_core.agents.tabular.hierarchy import (
    Hierarchy,
    carry_on,
    close_choice,
    decision_signals,
    follow,
    random_choice,
    take,
    take_action,
)
from askac_core.agents.tabular.q_learning import Flat, arrive, explores, move, update_action
from askac_core.agents.tabular.skill_agent import SkillAgent
from askac_core.agents.tabular.sweeping import model_q
from askac_core.compiled import NONE, Floats, Ints, Record, helper, largest
from askac_core.compiled.random import below, random_argmax
from askac_core.graphs.transitions import END, REFUTED, Transition
from askac_core.record.events import Event
from askac_core.record.snapshot import Moment
from askac_core.skills.refusals import wants_coupling
from askac_core.skills.table import best_q, find_entry, menu, raise_to_best_q, set_q
from askac_core.worlds.base import GOING


class Askac(NamedTuple):
    flat: Flat
    skills: Hierarchy


@helper
def state_value(agent: Askac, state: int) -> float:
    """The largest Q of the actions and options that are available at a state."""
    return best_q(agent.skills.table, state, largest(agent.flat.q[state]))


@helper
def update_option(agent: Askac, entry: int, reward: float, discounted_ahead: float) -> None:
    """Eq. 3."""
    q = agent.skills.table.entries[entry].q
    set_q(agent.skills.table, entry, q + agent.flat.status.alpha * (reward + discounted_ahead - q))


@helper
def update_consistent_skills(agent: Askac, seen: Transition, next_value: float) -> None:
    """Intra-option learning: every skill that would have taken this action learns from it."""
    table, gamma = agent.skills.table, agent.flat.status.gamma
    for offer in menu(table, seen.state):
        index = table.offers[offer]
        entry = table.entries[index]
        skill = table.options[entry.option]
        if skill.size == 1 and skill.ready and entry.action == seen.action:
            onward = find_entry(table, entry.option, seen.next_state)
            ahead = next_value if onward == END else table.entries[onward].q
            update_option(agent, index, seen.reward, 0.0 if seen.terminal else gamma * ahead)


@helper
def _greedy_entry(agent: Askac, action_value: float) -> int:
    """The best option's entry, or END if the best action is better. Ties are broken at random."""
    table, generator = agent.skills.table, agent.flat.generator
    best, best_value, ties = END, action_value, 1
    for offer in menu(table, agent.flat.status.state):
        index = table.offers[offer]
        q = table.entries[index].q
        if q > best_value:
            best, best_value, ties = index, q, 1
        elif q == best_value:
            ties += 1
            if below(generator, ties) == 0:
                best = index
    return best


@helper
def _signals_for_decision(agent: Askac, clock: Record) -> int:
    skills, state = agent.skills, agent.flat.status.state
    wanted = wants_coupling(skills.table, state, skills.rule, clock.episodes_ended)
    return decision_signals(skills, wanted)


@base.begin.register(Askac)
def _begin(agent: Askac, clock: Record, observation: Ints) -> int:
    arrive(agent.flat, clock, observation)
    return _signals_for_decision(agent, clock)


@base.act.register(Askac)
def _act(agent: Askac, clock: Record) -> tuple[int, int]:
    flat, skills = agent
    if skills.run.entry != END:
        return carry_on(flat, skills)
    if explores(flat):
        action, entry = random_choice(flat, skills)
    else:
        action = random_argmax(flat.generator, flat.q[flat.status.state])
        entry = _greedy_entry(agent, flat.q[flat.status.state, action])
    return take_action(skills, action) if entry == END else take(flat, skills, entry)


@base.observe.register(Askac)
def _observe(agent: Askac, clock: Record, observation: Ints) -> int:
    flat, skills = agent
    run, agenda = skills.run, skills.agenda
    seen, signals = move(flat, clock, observation)
    running = follow(flat, skills, clock, seen)
    if running and not agenda.intra_option:
        return signals

    ahead = state_value(agent, seen.next_state)
    if run.option == NONE or agenda.intra_option:
        update_action(flat, seen, ahead)
    if agenda.intra_option:
        update_consistent_skills(agent, seen, ahead)
    if running:
        return signals
    if run.option != NONE:
        discount = 0.0 if seen.terminal else run.discount * agenda.decision_gamma
        update_option(agent, run.origin, run.reward, discount * ahead)

    signals |= close_choice(flat, skills, clock)
    return signals | (_signals_for_decision(agent, clock) if clock.ending == GOING else 0)


@base.whereabouts.register(Askac)
def _whereabouts(agent: Askac) -> int:
    return agent.flat.status.state


class AskacAgent(SkillAgent):
    @property
    def arrays(self) -> Any:
        return Askac(self.flat, self.hierarchy)

    def values(self) -> Floats:
        values = super().values()
        raise_to_best_q(self.repertoire.table, values)
        return values

    def attend(self, now: Moment, episode_ended: bool) -> list[Event]:
        refuted = self.agenda["reorganise"] and self.flat.status["news"] & REFUTED
        events = super().attend(now, episode_ended)
        if refuted:
            self._lower_unattainable_values()
        return events

    def _lower_unattainable_values(self) -> None:
        """Once a way is gone, values that relied on it would take thousands of episodes to fade."""
        attainable, table = model_q(self.flat), self.repertoire.table
        np.minimum(self.flat.q, attainable, out=self.flat.q)
        for option in np.flatnonzero(table.options["alive"]).tolist():
            self.make_ready(option)
        entries = table.filled_entries()
        ahead = attainable.max(axis=1)[table.options["subgoal"][entries["option"]]]
        entries["q"] = np.minimum(entries["q"], entries["reward"] + entries["discount"] * ahead)
        table.forget_spreads()

    def value_at(self, state: int) -> float:
        best_option = self.repertoire.entries_at(state)["q"].max(initial=-math.inf)
        return max(best_option, self.flat.q[state].max())

    def screened(self, states: Ints, rule: Record) -> Ints:
        table, states = self.repertoire.table, states[self.entropies(states) <= rule["threshold"]]
        return states[[wants_coupling(table, state, rule, 0) for state in states.tolist()]]


class AskaAgent(AskacAgent):
    couples = False
