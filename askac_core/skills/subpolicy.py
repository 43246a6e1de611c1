"""Learning a skill's policy on the model: by value iteration, or by Q-learning as in the paper."""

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
    largest,
    new_record,
)
from askac_core.compiled.random import below, random_argmax, uniform
from askac_core.graphs.transitions import END, TransitionGraph
from askac_core.params import Params
from askac_core.skills.region import SkillRegion, leads_on

_TASK = fields(
    step_gamma=float,  # 1 where the discount is applied once a decision
    sums_rewards=np.bool_,  # or else a decision is paid its last reward only
    reward_scale=float,
    gamma=float,
    alpha=float,
    epsilon=float,
    episodes=np.int64,
)
MAX_SWEEPS = 200
SETTLED = 1e-5  # relative change in a sweep
_LEAST_COST, _COST_OF_DYING = 1e-6, 1e3  # times the reward scale
_TRAINING_STEPS_PER_STATE = 10


class Solver(NamedTuple):
    region: SkillRegion
    task: Record


class Trainer(NamedTuple):
    region: SkillRegion
    task: Record
    q: Floats  # scratch, by state and action


def new_subpolicy_solver(params: Params, size: int, actions: int) -> Solver | Trainer:
    task = new_record(
        _TASK,
        step_gamma=params.gamma if params.discount == "step" else 1.0,
        sums_rewards=params.skill_reward == "sum",
        reward_scale=params.reward_scale,
        gamma=params.gamma,
        alpha=params.alpha,
        epsilon=params.epsilon,
        episodes=params.subpolicy_episodes,
    )
    if params.subpolicy == "solved":
        return Solver(SkillRegion.empty(size), task)
    return Trainer(SkillRegion.empty(size), task, np.zeros((size, actions)))


@generic
def find_policy(solver: Any, graph: TransitionGraph, states: Ints, generator: Ints) -> Any:
    """Set the action in the region's cell of each state. Returns the training steps."""


@find_policy.register(Solver)
def _solve(solver: Solver, graph: TransitionGraph, states: Ints, generator: Ints) -> int:
    """Value iteration, nearest states first, so that one sweep is enough in a plain grid."""
    cells = solver.region.cells
    for state in states:
        cells[state].cost = math.inf
    for _ in range(MAX_SWEEPS):
        settled = True
        for state in states:
            best = math.inf
            for action in range(graph.pairs.shape[1]):
                cost = _cost_to_go(solver, graph, state, action)
                if cost < best:
                    best, cells[state].action = cost, action
            settled &= abs(best - cells[state].cost) <= SETTLED * best
            cells[state].cost = best
        if settled:
            break
    return 0


@helper
def _cost_to_go(solver: Solver, graph: TransitionGraph, state: int, action: int) -> float:
    """Expected penalties until a target. Leaving the region counts as staying put."""
    cells, scale = solver.region.cells, solver.task.reward_scale
    cost, onward, fatal = 0.0, 0, 0
    index = graph.pairs[state, action].first_outcome
    while index != END:
        outcome = graph.outcomes[index]
        after = cells[outcome.next_state]
        cost += outcome.count * max(-outcome.reward, _LEAST_COST * scale)
        if not leads_on(outcome, cells):
            cost += outcome.count * _COST_OF_DYING * scale
            fatal += outcome.count
        elif after.target:
            onward += outcome.count
        elif outcome.next_state != state and after.hops > 0 and after.cost < math.inf:
            cost += outcome.count * after.cost
            onward += outcome.count
        index = outcome.next_of_pair
    return cost / (onward + fatal) if onward else math.inf


@find_policy.register(Trainer)
def _train(trainer: Trainer, graph: TransitionGraph, states: Ints, generator: Ints) -> int:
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
            arrived = cells[outcome.next_state].target and leads_on(outcome, cells)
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
