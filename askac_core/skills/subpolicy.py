"""Learning a skill's policy on the model, and forecasting what an option will bring."""

import math
from typing import Any, NamedTuple

import numpy as np

from askac_core.compiled import (
    Floats,
    Ints,
    Record,
    fields,
    generic,
    helper,
    kernel,
    largest,
    new_record,
    wide,
)
from askac_core.compiled.random import below, random_argmax, uniform
from askac_core.graphs.transitions import END, TransitionGraph
from askac_core.params import Params
from askac_core.skills.region import OUTSIDE, UNREACHED, Region, leads_on, search_back
from askac_core.skills.table import OptionTable, find_entry, skill_of

_TASK = fields(
    step_gamma=float,  # 1 where the discount is applied once a decision
    reward_scale=float,
    gamma=float,
    alpha=float,
    epsilon=float,
    episodes=np.int64,
)
_MAX_SWEEPS = 200
_SETTLED = 1e-5  # relative change in a sweep
_LEAST_COST, _COST_OF_DYING = 1e-6, 1e3  # times the reward scale
_TRAINING_STEPS_PER_STATE = 10
_MAX_HOPS = 2**15 - 1


class Solver(NamedTuple):
    region: Region
    task: Record


class Trainer(NamedTuple):
    region: Region
    task: Record
    q: Floats  # scratch, by state and action


def new_teacher(params: Params, size: int, actions: int) -> Solver | Trainer:
    task = new_record(
        _TASK,
        step_gamma=params.gamma if params.discount == "step" else 1.0,
        reward_scale=params.reward_scale,
        gamma=params.gamma,
        alpha=params.alpha,
        epsilon=params.epsilon,
        episodes=params.subpolicy_episodes,
    )
    if params.subpolicy == "solved":
        return Solver(Region.empty(size), task)
    return Trainer(Region.empty(size), task, np.zeros((size, actions)))


@kernel
def prepare(
    teacher: Any, table: OptionTable, graph: TransitionGraph, generator: Ints, option: int
) -> int:
    """Bring an option's policy and forecast up to date. Returns the training steps that it took."""
    steps = 0
    for position in range(table.options[option].size):
        skill = table.options[skill_of(table, option, position)]
        if skill.ready:
            continue
        entries, cells = table.entries[skill.start : skill.stop], teacher.region.cells
        for entry in entries:
            cells[entry.state].hops = UNREACHED
        subgoal = wide(skill.subgoal)
        states = teacher.region.order[: search_back(teacher.region, graph, subgoal)]
        steps += teach(teacher, graph, subgoal, states, generator)
        _forecast_skill(teacher, graph, subgoal, states)
        for entry in entries:
            cell = cells[entry.state]
            entry.action, entry.hops = cell.action, min(cell.hops, _MAX_HOPS)
            entry.reward, entry.discount = cell.reward, cell.discount
            cell.hops = OUTSIDE
        skill.ready = True

    me = table.options[option]
    if not me.ready:
        for entry in table.entries[me.start : me.stop]:
            state = wide(entry.state)
            entry.reward, entry.discount, entry.hops = forecast_from(table, option, state)
            first = find_entry(table, skill_of(table, option, 0), state)
            entry.action = table.entries[first].action
        me.ready = True
    return steps


@kernel
def forecast_from(table: OptionTable, option: int, state: int) -> tuple[float, float, int]:
    """Reward, discount and hops of an option whose skills are ready, run from a state."""
    reward, discount, hops = 0.0, 1.0, 0
    for position in range(table.options[option].size):
        skill = skill_of(table, option, position)
        entry = table.entries[find_entry(table, skill, state)]
        reward += discount * entry.reward
        discount *= entry.discount
        hops += entry.hops
        state = table.options[skill].subgoal
    return reward, discount, min(hops, _MAX_HOPS)


@kernel
def route(table: OptionTable, graph: TransitionGraph, option: int, state: int, states: Ints) -> int:
    """Write where a ready option goes if each action has its commonest outcome. Counts them."""
    states[0], count = state, 1
    for position in range(table.options[option].size):
        skill = skill_of(table, option, position)
        while state != table.options[skill].subgoal:
            entry = find_entry(table, skill, state)
            if entry == END or count == len(states):
                return count
            index = commonest = graph.pairs[state, table.entries[entry].action].first_outcome
            while index != END:
                if graph.outcomes[index].count > graph.outcomes[commonest].count:
                    commonest = index
                index = graph.outcomes[index].next_of_pair
            if commonest == END:
                return count
            states[count] = state = graph.outcomes[commonest].next_state
            count += 1
    return count


@generic
def teach(teacher: Any, graph: TransitionGraph, subgoal: int, states: Ints, generator: Ints) -> Any:
    """Set the action in the region's cell of each state. Returns the training steps."""


@teach.register(Solver)
def _solve(
    solver: Solver, graph: TransitionGraph, subgoal: int, states: Ints, generator: Ints
) -> int:
    """Value iteration, nearest states first, so that one sweep is enough in a plain grid."""
    cells = solver.region.cells
    for state in states:
        cells[state].cost = math.inf
    for _ in range(_MAX_SWEEPS):
        settled = True
        for state in states:
            best = math.inf
            for action in range(graph.pairs.shape[1]):
                cost = _cost_to_go(solver, graph, subgoal, state, action)
                if cost < best:
                    best, cells[state].action = cost, action
            settled &= abs(best - cells[state].cost) <= _SETTLED * best
            cells[state].cost = best
        if settled:
            break
    return 0


@helper
def _cost_to_go(
    solver: Solver, graph: TransitionGraph, subgoal: int, state: int, action: int
) -> float:
    """Expected penalties until the subgoal. Leaving the region counts as staying put."""
    cells, scale = solver.region.cells, solver.task.reward_scale
    cost, onward, fatal = 0.0, 0, 0
    index = graph.pairs[state, action].first_outcome
    while index != END:
        outcome = graph.outcomes[index]
        after = cells[outcome.next_state]
        cost += outcome.count * max(-outcome.reward, _LEAST_COST * scale)
        if not leads_on(outcome, subgoal):
            cost += outcome.count * _COST_OF_DYING * scale
            fatal += outcome.count
        elif outcome.next_state == subgoal:
            onward += outcome.count
        elif outcome.next_state != state and after.hops > 0 and after.cost < math.inf:
            cost += outcome.count * after.cost
            onward += outcome.count
        index = outcome.next_of_pair
    return cost / (onward + fatal) if onward else math.inf


@teach.register(Trainer)
def _train(
    trainer: Trainer, graph: TransitionGraph, subgoal: int, states: Ints, generator: Ints
) -> int:
    """The paper's way: Q-learning from random starts, here on transitions drawn from the model."""
    task, q, cells, actions = trainer.task, trainer.q, trainer.region.cells, graph.pairs.shape[1]
    for state in states:
        for action in range(actions):
            q[state, action] = 0.0 if graph.pairs[state, action].tries else -math.inf

    steps = 0
    for _ in range(task.episodes):
        state = states[below(generator, len(states))]
        for _ in range(_TRAINING_STEPS_PER_STATE * len(states)):
            action = below(generator, actions)
            if uniform(generator) >= task.epsilon or q[state, action] == -math.inf:
                action = random_argmax(generator, q[state])
            outcome = _draw(graph, graph.pairs[state, action], generator)
            arrived = outcome.next_state == subgoal and leads_on(outcome, subgoal)
            after = outcome.next_state if cells[outcome.next_state].hops > 0 else state
            if arrived:
                target = task.reward_scale
            elif outcome.terminal:
                target = -task.reward_scale
            else:
                target = min(outcome.reward, 0.0) + task.gamma * largest(q[after])
            q[state, action] += task.alpha * (target - q[state, action])
            state, steps = after, steps + 1
            if arrived or outcome.terminal:
                break

    for state in states:
        cells[state].action = random_argmax(generator, q[state])
    return steps


@helper
def _draw(graph: TransitionGraph, pair: Record, generator: Ints) -> Record:
    index, remaining = pair.first_outcome, below(generator, pair.tries)
    while remaining >= graph.outcomes[index].count:
        remaining -= graph.outcomes[index].count
        index = graph.outcomes[index].next_of_pair
    return graph.outcomes[index]


@helper
def _forecast_skill(teacher: Any, graph: TransitionGraph, subgoal: int, states: Ints) -> None:
    """Policy evaluation: the expected reward on the way, and the expected γᵏ on arriving."""
    cells, gamma = teacher.region.cells, teacher.task.step_gamma
    for state in states:
        cells[state].reward = cells[state].discount = 0.0
    for _ in range(_MAX_SWEEPS):
        settled = True
        for state in states:
            cell = cells[state]
            pair = graph.pairs[state, cell.action]
            reward = discount = 0.0
            index = pair.first_outcome
            while index != END:
                outcome = graph.outcomes[index]
                share, after = outcome.count / pair.tries, cells[outcome.next_state]
                after = after if after.hops > 0 else cell
                reward += share * outcome.reward
                if not outcome.terminal and outcome.next_state == subgoal:
                    discount += share * gamma
                elif not outcome.terminal:
                    reward += share * gamma * after.reward
                    discount += share * gamma * after.discount
                index = outcome.next_of_pair
            change = abs(reward - cell.reward) / teacher.task.reward_scale
            settled &= change + abs(discount - cell.discount) <= _SETTLED
            cell.reward, cell.discount = reward, discount
        if settled:
            break
