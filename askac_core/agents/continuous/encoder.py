"""What all agents in continuous worlds share: abstract states, their graph, and rewards."""

from typing import NamedTuple

import numpy as np

from askac_core.agents import base
from askac_core.agents.continuous.features import Features, Weights, encode, estimate, is_local
from askac_core.compiled import Floats, Ints, Record, Records, fields, helper
from askac_core.compiled.random import below, random_argmax, uniform
from askac_core.graphs import transitions
from askac_core.graphs.aggregation import Aggregation, aggregate
from askac_core.graphs.transitions import Transition, TransitionGraph
from askac_core.worlds.base import FAILURE, SUCCESS

TUNED = (
    "alpha",
    "alpha_decay",
    "epsilon",
    "epsilon_decay",
    "gamma",
    "trace_decay",
    "reward_scale",
    "goal_worth",
    "max_steps",
)
STATUS = fields(
    cell=np.int64,
    news=np.int64,  # what the graph made of the last transition
    alpha_left=float,  # the shares of α and ε that are left after their decay
    epsilon_left=float,
    largest_step_reward=float,  # the largest reward or cost of a step that did not end an episode
    **dict.fromkeys(TUNED, float),
    steps_pay=np.bool_,  # some such step had a positive reward
)
_LEAST_ALPHA_LEFT = 0.25
_GLOBAL_RATE = 0.1  # each update of such features changes the value of every state


class Encoder(NamedTuple):
    grid: Aggregation
    graph: TransitionGraph
    features: Features
    values: Floats  # scratch: Q of each action
    status: Record
    generator: Ints


@helper
def arrive(encoder: Encoder, clock: Record, observation: Floats) -> None:
    """Take in the first observation of an episode."""
    status, episodes = encoder.status, float(clock.episodes_ended)
    status.cell = aggregate(encoder.grid, observation)
    status.alpha_left = max(status.alpha_decay**episodes, _LEAST_ALPHA_LEFT)
    status.epsilon_left = status.epsilon_decay**episodes
    encoder.graph.places[status.cell].visits += 1


@helper
def move(encoder: Encoder, clock: Record, observation: Floats) -> int:
    """Add the last step to the graph. Returns the signals that it gives."""
    status, terminal = encoder.status, is_terminal(clock.ending)
    origin, status.cell = status.cell, aggregate(encoder.grid, observation)
    if not terminal:
        status.largest_step_reward = max(status.largest_step_reward, abs(clock.last_reward))
        status.steps_pay |= clock.last_reward > 0
    success = clock.ending == SUCCESS
    seen = Transition(origin, clock.action, clock.last_reward, status.cell, terminal, success)
    status.news = transitions.record(encoder.graph, seen, clock.step)
    signals = base.NEW_EDGE if status.news & transitions.NEW_EDGE else 0
    return signals | (base.NEEDS_ATTENTION if status.news & transitions.FULL else 0)


@helper
def is_terminal(ending: int) -> bool:
    return (ending == SUCCESS) | (ending == FAILURE)


@helper
def step_worth(status: Record) -> float:
    """What the largest step reward is worth to the learner, whose goal is worth `reward_scale`."""
    return status.reward_scale / status.goal_worth


@helper
def worth(status: Record, reward: float, ending: int) -> float:
    """A reward as the learner counts it. Success is prized even where the world pays nothing."""
    if ending == SUCCESS:
        return status.reward_scale
    return (
        reward * step_worth(status) / status.largest_step_reward
        if status.largest_step_reward
        else reward
    )


@helper
def value_bounds(status: Record) -> tuple[float, float]:
    """The least and greatest target, which keep a poor fit from feeding on itself."""
    all_steps = step_worth(status) / max(1 - status.gamma, 1 / status.max_steps)
    return -status.reward_scale - all_steps, status.reward_scale + status.steps_pay * all_steps


@helper
def learning_rate(encoder: Encoder) -> float:
    share = 1.0 if is_local(encoder.features) else _GLOBAL_RATE
    return share * encoder.status.alpha * encoder.status.alpha_left


@helper
def encode_here(encoder: Encoder) -> int:
    return encode(encoder.features, encoder.grid.latest[encoder.status.cell])


@helper
def epsilon_greedy(encoder: Encoder, active: Records, weights: Weights) -> int:
    if uniform(encoder.generator) < encoder.status.epsilon * encoder.status.epsilon_left:
        return below(encoder.generator, len(encoder.values))
    for action in range(len(encoder.values)):
        encoder.values[action] = estimate(active, weights, action)
    return random_argmax(encoder.generator, encoder.values)
