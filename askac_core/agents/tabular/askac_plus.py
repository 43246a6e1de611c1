"""ASKAC+: prioritized sweeping decides where to go, and options say it in few words.

An option is valued on demand from its forecast. It is taken only if it is as good as the best
action, and given up as soon as it is not, so the hierarchy saves decisions and never costs steps.
"""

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
from askac_core.agents.tabular.q_learning import Flat, arrive, episodes_of_task, explores, move
from askac_core.agents.tabular.skill_agent import SkillAgent
from askac_core.agents.tabular.sweeping import (
    Planner,
    SweepingAgent,
    apply_mask,
    learn,
    searching_action,
)
from askac_core.compiled import (
    NONE,
    Arrays,
    Floats,
    Ints,
    Record,
    Records,
    fields,
    helper,
    kernel,
    new_record,
    restored,
    saved,
)
from askac_core.compiled.random import random_argmax
from askac_core.graphs.transitions import END
from askac_core.params import Params
from askac_core.skills import successions
from askac_core.skills.interfaces import Choice
from askac_core.skills.refusals import is_accepted, is_open
from askac_core.skills.successions import SuccessionSituation, judge_successions, remember
from askac_core.skills.table import slots_at
from askac_core.worlds.base import GOING, DiscreteWorld

# Values this close, times the optimism, are equal. Forecasts are kept in single precision.
_SAME_ACTION_VALUE, _SAME_OPTION_VALUE = 1e-7, 1e-5
_SAME_ESTIMATE = 2e-3  # the same, where moves are random and values are only estimates
_LAST_CHOICE = fields(state=np.int64, option=np.int64)  # NONE unless it was a greedy option


class SuccessionLog(NamedTuple):
    successions: Records  # by state
    last: Record


class AskacPlus(NamedTuple):
    flat: Flat
    planner: Planner
    skills: Hierarchy
    log: SuccessionLog


@helper
def option_value(agent: AskacPlus, entry: Record) -> float:
    """R + γᵏ V(end)."""
    make_ready(agent.flat, agent.skills, entry.option)
    if entry.end == NONE:
        return -math.inf
    return entry.reward + entry.discount * agent.planner.values[entry.end].now


@helper
def _good_enough(agent: AskacPlus, tolerance: float) -> float:
    """The least value that counts as equal to the best one here."""
    tolerance = _SAME_ESTIMATE if agent.flat.graph.totals.random else tolerance
    return (
        agent.planner.values[agent.flat.status.state].now
        - tolerance * agent.planner.planning.optimism
    )


@helper
def _is_greedy(agent: AskacPlus, action: int) -> bool:
    return agent.flat.q[agent.flat.status.state, action] >= _good_enough(agent, _SAME_ACTION_VALUE)


@helper
def _longest_greedy_entry(agent: AskacPlus) -> int:
    table, state = agent.skills.table, agent.flat.status.state
    enough = _good_enough(agent, _SAME_OPTION_VALUE)
    best, most_hops = END, 0
    for slot in slots_at(table, state):
        index = table.available[slot]
        entry = table.entries[index]
        good = option_value(agent, entry) >= enough
        if good and entry.hops > most_hops and _is_greedy(agent, entry.action):
            best, most_hops = index, entry.hops
    return best


@helper
def _note_choice(agent: AskacPlus, option: int) -> None:
    last = agent.log.last
    if last.option != NONE and option != NONE and agent.skills.run.arrived:
        remember(agent.log.successions[last.state], last.option, option)
    last.state, last.option = agent.flat.status.state, option


@kernel
def wants_coupling(skills: Hierarchy, log: SuccessionLog, state: int, episodes_ended: int) -> bool:
    table, rule = skills.table, skills.rule
    return is_open(table, state, rule, episodes_ended) and (
        rule.in_python
        or is_accepted(table, state, judge_successions(table, state, log.successions[state], rule))
    )


@helper
def _signals_for_decision(agent: AskacPlus, clock: Record) -> int:
    state, episodes = agent.flat.status.state, episodes_of_task(agent.flat, clock)
    wanted = wants_coupling(agent.skills, agent.log, state, episodes)
    return decision_signals(agent.skills, state, wanted)


@base.begin.register(AskacPlus)
def _begin(agent: AskacPlus, clock: Record, observation: Ints) -> int:
    arrive(agent.flat, clock, observation)
    apply_mask(agent.flat, agent.planner)
    agent.log.last.option, agent.skills.run.entry = NONE, END
    return _signals_for_decision(agent, clock)


@base.act.register(AskacPlus)
def _act(agent: AskacPlus, clock: Record) -> tuple[int, int]:
    flat, skills = agent.flat, agent.skills
    if skills.run.entry != END:
        return carry_on(flat, skills)
    action, entry = searching_action(flat, agent.planner), END
    if action != NONE:
        _note_choice(agent, NONE)
    elif explores(flat):
        action, entry = random_choice(flat, skills)
        _note_choice(agent, NONE)
    else:
        action = random_argmax(flat.generator, flat.q[flat.status.state])
        # No option ties with an untried action, so exploring never has to make them ready.
        untried = flat.q[flat.status.state, action] >= agent.planner.planning.optimism
        entry = END if untried else _longest_greedy_entry(agent)
        _note_choice(agent, NONE if entry == END else skills.table.entries[entry].option)
    return take_action(skills, action) if entry == END else take(flat, skills, entry)


@base.observe.register(AskacPlus)
def _observe(agent: AskacPlus, clock: Record, observation: Ints) -> int:
    flat, skills = agent.flat, agent.skills
    seen, signals = move(flat, clock, observation)
    learn(flat, agent.planner, clock, seen)
    if follow(flat, skills, clock, seen):
        if _is_greedy(agent, skills.table.entries[skills.run.entry].action):
            return signals
        skills.run.entry = END
    signals |= close_choice(flat, skills, clock)
    return signals | (_signals_for_decision(agent, clock) if clock.ending == GOING else 0)


@base.current_state.register(AskacPlus)
def _current_state(agent: AskacPlus) -> int:
    return agent.flat.status.state


class AskacPlusAgent(SkillAgent, SweepingAgent):
    own_criterion = "successions"

    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        super().__init__(world, params)
        last = new_record(_LAST_CHOICE, option=NONE)
        self.log = SuccessionLog(successions.new_successions(world.size), last)

    @property
    def arrays(self) -> Any:
        return AskacPlus(self.flat, self.planner, self.hierarchy, self.log)

    @property
    def skill_params(self) -> Params:
        """The parameters for its options, whose forecasts have to agree with the planner."""
        return self.params.model_copy(update={"discount": "step", "subpolicy": "solved"})

    def save(self) -> Arrays:
        return super().save() | saved(self.log, "log.")

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        self.log = restored(self.log, arrays, "log.")

    def value_at(self, state: int) -> float:
        return self.planner.values["now"][state]

    def situation(self, state: int, params: Params, rule: Record) -> SuccessionSituation:
        recent = self.log.successions
        return SuccessionSituation(state, params, self.repertoire, rule, self.choices, recent)

    def choices(self, state: int) -> list[Choice]:
        for option in self.repertoire.options_at(state):
            self.make_ready(option)
        entries = self.repertoire.entries_at(state)
        ahead = self.planner.values["now"][entries["end"]]
        entries["q"] = entries["reward"] + entries["discount"] * ahead
        return self.repertoire.as_choices(entries)

    def entropies(self, states: Ints) -> Floats:
        result = np.empty(len(states))
        recent = self.log.successions
        successions.fill_succession_entropies(recent, states.astype(np.int64), self.rule, result)
        return result

    def screened(self, states: Ints, rule: Record) -> Ints:
        skills, log = self.hierarchy._replace(rule=rule), self.log
        states = states[self.entropies(states) <= rule["threshold"]]
        return states[[wants_coupling(skills, log, state, 0) for state in states.tolist()]]
