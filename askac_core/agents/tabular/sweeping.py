"""Prioritized sweeping on the counted model, optimistic about whatever is untried."""

from typing import Any, NamedTuple

import numpy as np

from askac_core.agents import base
from askac_core.agents.tabular.q_learning import Flat, QLearningAgent, arrive, epsilon_greedy, move
from askac_core.agents.tabular.queue import Queue, pop, push
from askac_core.compiled import (
    Arrays,
    Ints,
    Record,
    Records,
    fields,
    helper,
    kernel,
    largest,
    new_record,
    restored,
    saved,
)
from askac_core.graphs.transitions import END, GOAL_LOST, REFUTED, Transition
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import Moment
from askac_core.worlds.base import TRUNCATED, DiscreteWorld

_VALUE = fields(now=float, passed_on=float)  # to the states that lead here
_OUTLOOK = fields(
    optimism=float,  # the value of an untried action
    tries_needed=np.int64,  # before it is judged by its outcomes
    tries_if_random=np.int64,
    doubt_before=np.int64,  # what was last tried in an earlier era counts as untried
    planning_steps=np.int64,
)
_NEGLIGIBLE = 1e-10  # times the optimism


class Plan(NamedTuple):
    values: Records  # by state
    queue: Queue
    outlook: Record


class Sweeper(NamedTuple):
    flat: Flat
    plan: Plan


@helper
def back_up(flat: Flat, plan: Plan, state: int, action: int) -> None:
    """Set Q to its expectation under the model, and queue the state if its value moved."""
    pair, q = flat.graph.pairs[state, action], plan.outlook.optimism
    if pair.tries >= plan.outlook.tries_needed and pair.era >= plan.outlook.doubt_before:
        q, index = 0.0, pair.first_outcome
        while index != END:
            outcome = flat.graph.outcomes[index]
            ahead = 0.0 if outcome.terminal else plan.values[outcome.next_state].now
            share = 1.0 if outcome.count == pair.tries else outcome.count / pair.tries
            q += share * (outcome.reward + flat.status.gamma * ahead)
            index = outcome.next_of_pair
    flat.q[state, action] = q
    value = plan.values[state]
    value.now = largest(flat.q[state])
    change = abs(value.now - value.passed_on)
    if change > _NEGLIGIBLE * plan.outlook.optimism:
        push(plan.queue, state, change)


@kernel
def sweep(flat: Flat, plan: Plan, pops: int) -> None:
    """Pass the largest changes of value on to the states that lead to them."""
    while pops > 0 and plan.queue.used.slots > 0:
        state, pops = pop(plan.queue), pops - 1
        plan.values[state].passed_on = plan.values[state].now
        index = flat.graph.places[state].first_arrival
        while index != END:
            outcome = flat.graph.outcomes[index]
            back_up(flat, plan, int(outcome.state), int(outcome.action))
            index = outcome.next_arrival


@kernel
def reconsider(flat: Flat, plan: Plan) -> None:
    """Back up everything once, after a change of outlook."""
    for state in range(flat.q.shape[0]):
        for action in range(flat.q.shape[1]):
            back_up(flat, plan, state, action)


@helper
def learn(flat: Flat, plan: Plan, clock: Record, seen: Transition) -> None:
    outlook, totals, news = plan.outlook, flat.graph.totals, flat.status.news
    tries_needed = outlook.tries_if_random if totals.random else 1
    # Since the world changed, the goal has moved or cannot be reached by the known ways.
    lost = outlook.doubt_before < totals.era and (news & GOAL_LOST or clock.ending == TRUNCATED)
    if (
        lost
        or news & REFUTED
        or seen.reward > outlook.optimism
        or tries_needed != outlook.tries_needed
    ):
        outlook.optimism = max(outlook.optimism, seen.reward)
        outlook.tries_needed = tries_needed
        if lost:
            outlook.doubt_before = totals.era
        reconsider(flat, plan)
    back_up(flat, plan, seen.state, seen.action)
    if plan.queue.used.slots > 0:
        sweep(flat, plan, outlook.planning_steps)


@base.begin.register(Sweeper)
def _begin(agent: Sweeper, clock: Record, observation: Ints) -> int:
    arrive(agent.flat, clock, observation)
    return base.DECISION_DUE


@base.act.register(Sweeper)
def _act(agent: Sweeper, clock: Record) -> tuple[int, int]:
    return epsilon_greedy(agent.flat), base.CHOSE_ACTION


@base.observe.register(Sweeper)
def _observe(agent: Sweeper, clock: Record, observation: Ints) -> int:
    seen, signals = move(agent.flat, clock, observation)
    learn(agent.flat, agent.plan, clock, seen)
    return signals | base.DECISION_DUE


@base.whereabouts.register(Sweeper)
def _whereabouts(agent: Sweeper) -> int:
    return agent.flat.status.state


class SweepingAgent(QLearningAgent):
    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        super().__init__(world, params)
        outlook = new_record(
            _OUTLOOK,
            optimism=params.reward_scale,
            tries_needed=1,
            tries_if_random=params.optimism_tries,
            planning_steps=params.planning_steps,
        )
        self.plan = Plan(np.zeros(world.size, _VALUE), Queue.empty(world.size), outlook)
        self.flat.q[:] = self.plan.values[:] = params.reward_scale

    @property
    def arrays(self) -> Any:  # type: ignore[override]
        return Sweeper(self.flat, self.plan)

    def retune(self, params: Params, now: Moment) -> list[Event]:
        new_gamma = params.gamma != self.params.gamma
        events = super().retune(params, now)
        self.plan.outlook["planning_steps"] = params.planning_steps
        if new_gamma:
            reconsider(self.flat, self.plan)
        return events

    def save(self) -> Arrays:
        return super().save() | saved(self.plan, "plan.")

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        self.plan = restored(self.plan, arrays, "plan.")
