"""Off-policy learning along a remembered trajectory, for actions and for every skill at once.

Weights come in heads. Head 0 holds Q of each action in the world's own task. Each other head
belongs to one target, and to all the skills that aim at it: it holds Q of each action in the task
of getting there and, in a last column, Q of the skill in the world's task.
"""

import math
from typing import NamedTuple

import numpy as np

from askac_core.agents.continuous.encoder import (
    Encoder,
    is_terminal,
    learning_rate,
    step_worth,
    value_bounds,
    worth,
)
from askac_core.agents.continuous.features import Weights, encode, estimate, is_local
from askac_core.agents.continuous.replay import Replay, oldest
from askac_core.compiled import NONE, Flags, Record, Records, fields, helper, kernel
from askac_core.skills.table import OptionTable, count_available, slots_at
from askac_core.worlds.base import SUCCESS

ACTION_HEAD, GOAL_HEAD = 0, 1

TUNED = (
    "action_gap",
    "subgoal_worth",
    "exit_value",
    "skill_gamma",
    "skill_epsilon",
    "replay_segments",
)
TUNING = fields(**dict.fromkeys(TUNED, float))
ROLE = fields(
    skill=np.int32,  # the first one that the option runs
    head=np.int32,  # of that skill
    ending=np.int32,  # in a skill: the cell where it mostly arrives, by a running majority vote
    votes=np.int32,
)
# A skill's λ-returns from one state of a sweep, in its own task and in the world's.
RETURNS = fields(state=np.int64, own=float, overall=float)

_SKILL_TRACE_DECAY = 0.65
# Each local weight is also drawn towards the value that it is part of. Without that, weights that
# cancel each other grow, and off-policy learning collapses.
_ANCHOR = 0.1


class Heads(NamedTuple):
    weights: Weights  # by head, feature and column
    targets: Flags  # by head and cell
    roles: Records  # by option
    returns: Records  # scratch, by option
    tuning: Record


class _Update(NamedTuple):
    """What the updates at one state have in common."""

    active: Records
    action: int  # NONE if there is no step to learn from, and values are only read
    alpha: float
    anchor: float
    gap: float
    lowest: float
    highest: float


@kernel
def sweep(
    encoder: Encoder, replay: Replay, table: OptionTable, heads: Heads, first: int, last: int
) -> None:
    """Learn from the steps between two states, last one first, with Peng's λ-returns."""
    status, tuning, features = encoder.status, heads.tuning, encoder.features
    alpha, anchor = learning_rate(encoder), _ANCHOR * is_local(features)
    lowest, highest = value_bounds(status)
    prize = tuning.subgoal_worth * step_worth(status)
    flat_return = best_return = 0.0
    next_cell = 0
    for state in range(last, max(first, oldest(replay)) - 1, -1):
        row = state % len(replay.steps)
        step = replay.steps[row]
        active = features.active[: encode(features, replay.points[row])]
        action = NONE if state == last else step.action
        update = _Update(active, action, alpha, anchor, tuning.action_gap, lowest, highest)
        reward = worth(status, step.reward, step.ending)
        gamma = 0.0 if is_terminal(step.ending) else status.gamma

        target = reward + gamma * flat_return
        # What a skill is paid if this step ends it, at its target or elsewhere.
        onward = reward if step.ending == SUCCESS else gamma * flat_return
        left_with = tuning.exit_value * onward
        _, flat_return = _learn_action(update, heads.weights[0], target, status.trace_decay)

        # Where skills can start, their values must not lean on a policy that is seldom followed.
        best_here = -math.inf if count_available(table, step.cell) else flat_return
        for slot in slots_at(table, step.cell):
            role = heads.roles[table.entries[table.available[slot]].option]
            ahead, weights = heads.returns[role.skill], heads.weights[role.head]
            arrived = has_arrived(heads, role.head, next_cell, step.ending)
            own, overall = left_with, best_return
            if arrived:
                own += prize
            elif ahead.state == state + 1 and gamma > 0:
                own, overall = tuning.skill_gamma * ahead.own, ahead.overall
            own += 0.0 if step.ending == SUCCESS else reward
            consistent, ahead.own = _learn_action(update, weights, own, _SKILL_TRACE_DECAY)
            target = reward + gamma * overall
            ahead.overall = _learn_skill(update, weights, consistent, target, status.trace_decay)
            ahead.state, best_here = state, max(best_here, ahead.overall)
        best_return, next_cell = best_here, step.cell


@helper
def has_arrived(heads: Heads, head: int, cell: int, ending: int) -> bool:
    return ending == SUCCESS if head == GOAL_HEAD else heads.targets[head, cell]


@helper
def _learn_action(
    update: _Update, weights: Weights, target: float, trace_decay: float
) -> tuple[bool, float]:
    """Q-learning. Returns whether the action was the greedy one, and the λ-return from here."""
    taken, best_other = 0.0, -math.inf
    for action in range(weights.shape[1] - 1):
        q = estimate(update.active, weights, action)
        if action == update.action:
            taken = q
        else:
            best_other = max(best_other, q)
    if update.action == NONE:
        return False, best_other
    # Advantage learning: the best action of a moment is otherwise lost in the error of the fit.
    lowered = target - update.gap * max(best_other - taken, 0.0)
    value = max(_move_towards(update, weights, update.action, taken, lowered), best_other)
    return taken >= best_other, value + trace_decay * (target - value)


@helper
def _learn_skill(
    update: _Update, weights: Weights, consistent: bool, target: float, trace_decay: float
) -> float:
    """Intra-option learning: a skill learns from any step that it would have taken itself."""
    column = weights.shape[1] - 1
    q = estimate(update.active, weights, column)
    if consistent:
        q = _move_towards(update, weights, column, q, target)
        q += trace_decay * (target - q)
    return q


@helper
def _move_towards(update: _Update, weights: Weights, column: int, q: float, target: float) -> float:
    """One gradient step on a value that is now `q`. Returns what it is afterwards."""
    target = min(max(target, update.lowest), update.highest)
    pull = np.float32(update.alpha * (target - q + update.anchor * q))
    decay = np.float32(update.alpha * update.anchor)
    for feature in update.active:
        weight = weights[feature.index, column]
        weights[feature.index, column] = weight + feature.gain * (pull - decay * weight)
    return q + update.alpha * (target - q)
