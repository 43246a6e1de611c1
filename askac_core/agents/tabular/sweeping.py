"""Prioritized sweeping on the counted model, optimistic about whatever is untried."""

import math
from typing import Any, NamedTuple

import numpy as np

from askac_core.agents import base
from askac_core.agents.tabular.q_learning import (
    NEW_MASK,
    Flat,
    QLearningAgent,
    arrive,
    epsilon_greedy,
    move,
)
from askac_core.agents.tabular.queue import Queue, clear, pop, push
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
    largest,
    new_record,
    restored,
    saved,
)
from askac_core.graphs.frontier import action_to_frontier
from askac_core.graphs.transitions import END, GOAL_LOST, REFUTED, REVALUED, Transition
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import Moment
from askac_core.worlds.base import GOING, TRUNCATED, DiscreteWorld

_VALUE = fields(now=float, passed_on=float)  # to the states that lead here
_PLANNING = fields(
    optimism=float,  # the value of an untried action
    tries_needed=np.int64,  # before it is judged by its outcomes
    tries_if_random=np.int64,
    doubt_before=np.int64,  # what was last tried in an earlier era counts as untried
    worst=float,  # the lowest reward so far, or 0
    planning_steps=np.int64,
    steps_since_replanning=np.int64,
)
_NEGLIGIBLE = 1e-10  # times the optimism


class Planner(NamedTuple):
    values: Records  # by state
    queue: Queue
    planning: Record

    @classmethod
    def empty(cls, size: int, **planning: float) -> "Planner":
        planning = {"tries_needed": 1} | planning
        return cls(np.zeros(size, _VALUE), Queue.empty(size), new_record(_PLANNING, **planning))


class Sweeper(NamedTuple):
    flat: Flat
    planner: Planner


@helper
def _expected_q(flat: Flat, planner: Planner, state: int, action: int) -> float:
    pair = flat.graph.pairs[state, action]
    if pair.forbidden:
        return -math.inf
    if pair.tries < planner.planning.tries_needed or pair.era < planner.planning.doubt_before:
        return planner.planning.optimism
    q, index = 0.0, pair.first_outcome
    while index != END:
        outcome = flat.graph.outcomes[index]
        ahead = 0.0 if outcome.terminal else planner.values[outcome.next_state].now
        share = 1.0 if outcome.count == pair.tries else outcome.count / pair.tries
        q += share * (outcome.reward + flat.status.gamma * ahead)
        index = outcome.next_of_pair
    return q


@helper
def _revalue(flat: Flat, planner: Planner, state: int) -> None:
    value = planner.values[state]
    value.now = largest(flat.q[state])
    change = abs(value.now - value.passed_on)
    if change > _NEGLIGIBLE * planner.planning.optimism:
        push(planner.queue, state, change)


@helper
def back_up(flat: Flat, planner: Planner, state: int, action: int) -> None:
    """Set Q to its expectation under the model, and queue the state if its value moved."""
    flat.q[state, action] = _expected_q(flat, planner, state, action)
    _revalue(flat, planner, state)


@kernel
def sweep(flat: Flat, planner: Planner, pops: int) -> None:
    """Pass the largest changes of value on to the states that lead to them."""
    while pops > 0 and planner.queue.used.slots > 0:
        state, pops = pop(planner.queue), pops - 1
        planner.values[state].passed_on = planner.values[state].now
        index = flat.graph.places[state].first_arrival
        while index != END:
            outcome = flat.graph.outcomes[index]
            back_up(flat, planner, outcome.state, outcome.action)
            index = outcome.next_arrival


@kernel
def replan(flat: Flat, planner: Planner) -> None:
    """Back up everything. If no move is random, also solve the model exactly.

    Values that are too high sink by only a little in each backup. Started from below, they are
    swept best first, which is Dijkstra's algorithm.
    """
    states, certain = len(planner.values), not flat.graph.totals.random
    if certain:
        horizon = states if flat.status.gamma == 1 else 1 / (1 - flat.status.gamma)
        clear(planner.queue)
        for state in range(states):
            planner.values[state].now = planner.values[state].passed_on = (
                planner.planning.worst * horizon
            )
    for state in range(states):
        for action in range(flat.q.shape[1]):
            flat.q[state, action] = _expected_q(flat, planner, state, action)
    for state in range(states):
        _revalue(flat, planner, state)
    sweep(flat, planner, 2 * states if certain else 0)
    planner.planning.steps_since_replanning = 0


@helper
def searching_action(flat: Flat, planner: Planner) -> int:
    """While a task's goal is not yet found, an action towards the nearest new state; else NONE."""
    frontier, state = flat.frontier, flat.status.state
    if not frontier.status.searching:
        return NONE
    action = action_to_frontier(frontier, flat.graph, state, flat.generator)
    if action == NONE:
        frontier.status.searching = False
        replan(flat, planner)
    return action


@helper
def apply_mask(flat: Flat, planner: Planner) -> None:
    """Value the present state again, if other actions are allowed there than were thought."""
    if flat.status.news & NEW_MASK:
        for action in range(flat.q.shape[1]):
            flat.q[flat.status.state, action] = _expected_q(
                flat, planner, flat.status.state, action
            )
        _revalue(flat, planner, flat.status.state)


@helper
def learn(flat: Flat, planner: Planner, clock: Record, seen: Transition) -> None:
    """Bring the values up to date after a step, as far as the planning steps allow."""
    planning = planner.planning
    if flat.frontier.status.searching or planning.planning_steps == 0:
        _revise_optimism(flat, planning, clock, seen)
        return
    planning.steps_since_replanning += 1
    apply_mask(flat, planner)
    back_up(flat, planner, seen.state, seen.action)
    # Between episodes, a backlog is cleared at once, if that at most doubles the planning.
    backlog = (
        clock.ending != GOING and planner.queue.used.slots > 0 and not flat.graph.totals.random
    )
    affordable = planning.steps_since_replanning * planning.planning_steps >= len(planner.values)
    if _revise_optimism(flat, planning, clock, seen) or (backlog and affordable):
        replan(flat, planner)
    elif planner.queue.used.slots > 0:
        sweep(flat, planner, planning.planning_steps)


@helper
def _revise_optimism(flat: Flat, planning: Record, clock: Record, seen: Transition) -> bool:
    """Returns whether values all over the graph may now be wrong."""
    totals, news = flat.graph.totals, flat.status.news
    before = planning.optimism, planning.tries_needed, planning.doubt_before
    planning.optimism = max(planning.optimism, seen.reward)
    planning.worst = min(planning.worst, seen.reward)
    if totals.random:
        planning.tries_needed = planning.tries_if_random
    # Since the world changed, the goal has moved or cannot be reached by the known ways.
    if news & GOAL_LOST or clock.ending == TRUNCATED:
        planning.doubt_before = totals.era
    after = planning.optimism, planning.tries_needed, planning.doubt_before
    return news & (REFUTED | REVALUED) != 0 or after != before


@base.begin.register(Sweeper)
def _begin(agent: Sweeper, clock: Record, observation: Ints) -> int:
    arrive(agent.flat, clock, observation)
    apply_mask(agent.flat, agent.planner)
    return base.DECISION_DUE


@base.act.register(Sweeper)
def _act(agent: Sweeper, clock: Record) -> tuple[int, int]:
    action = searching_action(agent.flat, agent.planner)
    return epsilon_greedy(agent.flat) if action == NONE else action, base.CHOSE_ACTION


@base.observe.register(Sweeper)
def _observe(agent: Sweeper, clock: Record, observation: Ints) -> int:
    seen, signals = move(agent.flat, clock, observation)
    learn(agent.flat, agent.planner, clock, seen)
    return signals | base.DECISION_DUE


@base.current_state.register(Sweeper)
def _current_state(agent: Sweeper) -> int:
    return agent.flat.status.state


def model_q(flat: Flat) -> Floats:
    """The optimal Q of the counted model, in which an untried action is worth 0."""
    solved = flat._replace(q=np.zeros_like(flat.q))
    replan(solved, Planner.empty(len(flat.q), worst=flat.graph.outcomes["reward"].min()))
    return solved.q


class SweepingAgent(QLearningAgent):
    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        super().__init__(world, params)
        self.planner = Planner.empty(
            world.size,
            optimism=params.reward_scale,
            tries_if_random=params.optimism_tries,
            planning_steps=params.planning_steps,
        )
        self.flat.q[:] = self.planner.values[:] = params.reward_scale

    @property
    def arrays(self) -> Any:
        return Sweeper(self.flat, self.planner)

    def retune(self, params: Params, now: Moment) -> list[Event]:
        new_gamma = params.gamma != self.params.gamma
        events = super().retune(params, now)
        self.planner.planning["planning_steps"] = params.planning_steps
        if new_gamma:
            replan(self.flat, self.planner)
        return events

    def _prepare_search(self) -> None:
        """Search at once, and again in each episode, since a move may have had no way back."""
        self.flat.frontier.begin_search(self.graph)
        status = self.flat.status
        status["searches_when_cut_off"] = status["searches_after_failure"] = True

    def begin_task(self, now: Moment) -> list[Event]:
        self.planner.values[:] = 0
        return super().begin_task(now)

    def save(self) -> Arrays:
        return super().save() | saved(self.planner, "planner.")

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        self.planner = restored(self.planner, arrays, "planner.")
