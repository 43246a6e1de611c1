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
    make_ready,
    random_choice,
    take,
    take_action,
)
from askac_core.agents.tabular.q_learning import (
    Flat,
    arrive,
    episodes_of_task,
    explores,
    has_untried_action,
    learning_rate,
    move,
    untried_action,
    update_action,
)
from askac_core.agents.tabular.skill_agent import SkillAgent
from askac_core.agents.tabular.sweeping import model_q
from askac_core.compiled import NONE, Floats, Ints, Record, helper, largest
from askac_core.compiled.random import below, random_argmax
from askac_core.graphs.transitions import END, NEW_GOAL, REFUTED, Transition
from askac_core.record.events import Event
from askac_core.record.snapshot import Moment
from askac_core.skills.equations import q_update
from askac_core.skills.execution import onward_entry
from askac_core.skills.refusals import wants_coupling
from askac_core.skills.revaluation import is_revaluation_due, revalue
from askac_core.skills.table import best_q, raise_to_best_q, set_q, slots_at
from askac_core.worlds.base import GOING


class Askac(NamedTuple):
    flat: Flat
    skills: Hierarchy


@helper
def state_value(agent: Askac, state: int) -> float:
    """The largest Q of the actions and options that are available at a state."""
    return best_q(agent.skills.table, state, largest(agent.flat.q[state]))


@helper
def update_option(agent: Askac, entry: int, reward: float, discount: float, ahead: float) -> None:
    """Learn the value of an option at one state, by Eq. 3."""
    table = agent.skills.table
    q = q_update(table.entries[entry].q, learning_rate(agent.flat), reward, discount, ahead)
    set_q(table, entry, q)


@helper
def update_consistent_skills(agent: Askac, seen: Transition, next_value: float) -> None:
    """Intra-option learning: every skill that would have taken this action learns from it."""
    flat, skills = agent
    table, gamma = skills.table, 0.0 if seen.terminal else flat.status.gamma
    for slot in slots_at(table, seen.state):
        index = table.available[slot]
        entry = table.entries[index]
        skill = table.options[entry.option]
        if skill.size == 1 and skill.ready and entry.action == seen.action:
            onward = table.entries[onward_entry(table, index, seen.next_state)]
            if entry.onward == END or onward.stops:
                update_option(agent, index, seen.reward, gamma, next_value)
            elif not onward.passing:
                reward = seen.reward * (skills.solver.task.sums_rewards or seen.terminal)
                discount = 0.0 if seen.terminal else skills.settings.intra_gamma
                update_option(agent, index, reward, discount, onward.q)


@helper
def _greedy_entry(agent: Askac, action_value: float) -> int:
    """The best option's entry, or END if the best action is better. Ties are broken at random."""
    table, generator = agent.skills.table, agent.flat.generator
    best, best_value, ties = END, action_value, 1
    for slot in slots_at(table, agent.flat.status.state):
        index = table.available[slot]
        q = table.entries[index].q
        if q > best_value:
            best, best_value, ties = index, q, 1
        elif q == best_value:
            ties += 1
            if below(generator, ties) == 0:
                best = index
    return best


@helper
def _longest_good_entry(agent: Askac) -> int:
    """The entry of the longest option that is within the tie margin of the best choice, or END."""
    table, state = agent.skills.table, agent.flat.status.state
    enough = state_value(agent, state) - agent.skills.settings.tie_margin
    best, most_hops = END, 0
    for slot in slots_at(table, state):
        index = table.available[slot]
        entry = table.entries[index]
        if entry.q >= enough:
            make_ready(agent.flat, agent.skills, entry.option)
            if entry.hops > most_hops:
                best, most_hops = index, entry.hops
    return best


@helper
def _signals_for_decision(agent: Askac, clock: Record) -> int:
    flat, skills = agent
    episodes = episodes_of_task(flat, clock)
    wanted = wants_coupling(skills.table, flat.status.state, skills.rule, episodes)
    return decision_signals(skills, flat.status.state, wanted)


@base.begin.register(Askac)
def _begin(agent: Askac, clock: Record, observation: Ints) -> int:
    arrive(agent.flat, clock, observation)
    agent.skills.run.entry = END
    return _signals_for_decision(agent, clock)


@base.act.register(Askac)
def _act(agent: Askac, clock: Record) -> tuple[int, int]:
    flat, skills = agent
    if skills.run.entry != END:
        return carry_on(flat, skills)
    action, entry = untried_action(flat), END
    if action == NONE and explores(flat):
        action, entry = random_choice(flat, skills)
    elif action == NONE:
        action = random_argmax(flat.generator, flat.q[flat.status.state])
        if skills.settings.tie_margin > 0:
            entry = _longest_good_entry(agent)
        else:
            entry = _greedy_entry(agent, flat.q[flat.status.state, action])
    return take_action(skills, action) if entry == END else take(flat, skills, entry)


@base.observe.register(Askac)
def _observe(agent: Askac, clock: Record, observation: Ints) -> int:
    flat, skills = agent
    run, settings = skills.run, skills.settings
    seen, signals = move(flat, clock, observation)
    running = follow(flat, skills, clock, seen)
    if running and has_untried_action(flat):
        running, run.entry = False, END
    if running and not settings.intra_option:
        return signals

    ahead = state_value(agent, seen.next_state)
    if run.option == NONE or settings.intra_option:
        update_action(flat, seen, ahead)
    if settings.intra_option:
        update_consistent_skills(agent, seen, ahead)
    if running:
        return signals
    if run.option != NONE:
        discount = 0.0 if seen.terminal else run.discount * settings.decision_gamma
        update_option(agent, run.origin, run.reward, discount, ahead)

    signals |= close_choice(flat, skills, clock)
    if clock.ending == GOING:
        return signals | _signals_for_decision(agent, clock)
    revalues = is_revaluation_due(episodes_of_task(flat, clock) + 1, settings.revalue_after)
    return signals | (base.NEEDS_ATTENTION if revalues else 0)


@base.current_state.register(Askac)
def _current_state(agent: Askac) -> int:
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
        refuted = self.pending["reorganise"] and self.flat.status["news"] & REFUTED
        events = super().attend(now, episode_ended)
        if refuted:
            self._lower_unattainable_values()
        if episode_ended and self._revalues(self.episodes_ended(now, episode_ended)):
            self.make_all_ready()
            gamma, scale = float(self.settings["decision_gamma"]), self.params.reward_scale
            revalue(self.repertoire.table, self.values(), gamma, scale)
        return events

    def begin_task(self, now: Moment) -> list[Event]:
        events = super().begin_task(now)
        # Each option starts at its cost. At 0, a long one would look as good as a single step.
        self.make_all_ready()
        entries = self.repertoire.table.filled_entries()
        entries["q"] = entries["reward"]
        self.repertoire.table.clear_boltzmann_cache()
        return events

    def _revalues(self, episodes_ended: int) -> bool:
        """Whether to value options afresh: on schedule, or on finding a late or new goal."""
        first, news, graph = self.params.revalue_after, self.flat.status["news"], self.graph
        found = news & NEW_GOAL and (graph.totals["goals_move"] or episodes_ended > first)
        return bool(first and found) or is_revaluation_due(episodes_ended, first)

    def _lower_unattainable_values(self) -> None:
        """Lower each value to what the model says can still be had.

        Once a way is gone, values that relied on it would take thousands of episodes to fade.
        """
        attainable, table = model_q(self.flat), self.repertoire.table
        np.minimum(self.flat.q, attainable, out=self.flat.q)
        self.make_all_ready()
        entries = table.filled_entries()
        ahead = attainable.max(axis=1)[entries["end"]]
        entries["q"] = np.minimum(entries["q"], entries["reward"] + entries["discount"] * ahead)
        table.clear_boltzmann_cache()

    def option_values(self) -> dict[int, float]:
        entries = self.repertoire.entries_at(self.state)
        return dict(zip(entries["option"].tolist(), entries["q"].tolist(), strict=True))

    def value_at(self, state: int) -> float:
        best_option = self.repertoire.entries_at(state)["q"].max(initial=-math.inf)
        return max(best_option, self.flat.q[state].max())

    def screened(self, states: Ints, rule: Record) -> Ints:
        table, states = self.repertoire.table, states[self.entropies(states) <= rule["threshold"]]
        return states[[wants_coupling(table, state, rule, 0) for state in states.tolist()]]


class AskaAgent(AskacAgent):
    couples = False
