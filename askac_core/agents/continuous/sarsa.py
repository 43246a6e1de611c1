"""Sarsa(λ) with linear features: the usual flat learner for Pinball."""

from typing import NamedTuple

import numpy as np

from askac_core.agents import base
from askac_core.agents.continuous.agent import ContinuousAgent, packed, unpacked
from askac_core.agents.continuous.encoder import (
    Encoder,
    arrive,
    encode_here,
    epsilon_greedy,
    is_terminal,
    learning_rate,
    move,
    value_bounds,
    worth,
)
from askac_core.agents.continuous.features import Weights, estimate, is_local
from askac_core.compiled import (
    Arrays,
    Floats,
    Ints,
    Record,
    fields,
    helper,
    kernel,
    new_record,
    restored_record,
)
from askac_core.params import Params
from askac_core.worlds.base import GOING, ContinuousWorld

_PLAN = fields(action=np.int64, q=float, traced=np.int64)  # the next action, and its value
_FAINTEST_LOCAL_TRACE = 0.01
_FAINTEST_GLOBAL_TRACE = 1e-9  # these start small, since every feature shares each update


class Sarsa(NamedTuple):
    encoder: Encoder
    weights: Weights
    traces: Weights
    traced: Ints  # (feature, action) rows of the traces that are not 0
    plan: Record


@kernel
def _learn_and_plan(agent: Sarsa, clock: Record) -> None:
    encoder, status, plan = agent.encoder, agent.encoder.status, agent.plan
    active = encoder.features.active[: encode_here(encoder)]
    plan.action = epsilon_greedy(encoder, active, agent.weights)
    if clock.steps:
        target = worth(status, clock.last_reward, clock.ending)
        if not is_terminal(clock.ending):
            target += status.gamma * estimate(active, agent.weights, plan.action)
        decay = status.gamma * status.trace_decay if clock.ending == GOING else 0.0
        lowest, highest = value_bounds(status)
        error = min(max(target - plan.q, lowest - highest), highest - lowest)
        _follow_traces(agent, learning_rate(encoder) * error, decay)
    if clock.ending == GOING:
        plan.q = estimate(active, agent.weights, plan.action)
        for feature in active:
            _leave_trace(agent, feature)


@helper
def _follow_traces(agent: Sarsa, change: float, decay: float) -> None:
    local = is_local(agent.encoder.features)
    faintest = _FAINTEST_LOCAL_TRACE if local else _FAINTEST_GLOBAL_TRACE
    kept = 0
    for row in range(agent.plan.traced):
        feature, action = agent.traced[row, 0], agent.traced[row, 1]
        agent.weights[feature, action] += change * agent.traces[feature, action]
        agent.traces[feature, action] *= decay
        if abs(agent.traces[feature, action]) < faintest:
            agent.traces[feature, action] = 0
        else:
            agent.traced[kept, 0], agent.traced[kept, 1] = feature, action
            kept += 1
    agent.plan.traced = kept


@helper
def _leave_trace(agent: Sarsa, feature: Record) -> None:
    """Update the traces: those of local features are replaced, and global ones add up."""
    plan = agent.plan
    earlier = agent.traces[feature.index, plan.action]
    if earlier == 0:
        agent.traced[plan.traced, 0], agent.traced[plan.traced, 1] = feature.index, plan.action
        plan.traced += 1
    local = is_local(agent.encoder.features)
    agent.traces[feature.index, plan.action] = feature.gain if local else feature.gain + earlier


@base.begin.register(Sarsa)
def _begin(agent: Sarsa, clock: Record, observation: Floats) -> int:
    arrive(agent.encoder, clock, observation)
    _learn_and_plan(agent, clock)
    return base.DECISION_DUE


@base.act.register(Sarsa)
def _act(agent: Sarsa, clock: Record) -> tuple[int, int]:
    return agent.plan.action, base.CHOSE_ACTION


@base.observe.register(Sarsa)
def _observe(agent: Sarsa, clock: Record, observation: Floats) -> int:
    signals = move(agent.encoder, clock, observation)
    _learn_and_plan(agent, clock)
    return signals | base.DECISION_DUE


@base.current_state.register(Sarsa)
def _current_state(agent: Sarsa) -> int:
    return agent.encoder.status.cell


class SarsaAgent(ContinuousAgent):
    def __init__(self, world: ContinuousWorld, params: Params) -> None:
        super().__init__(world, params)
        self._weights = np.zeros((self.encoder.features.size, self.actions), np.float32)
        self._traces = np.zeros_like(self._weights)
        self._traced = np.zeros((self._weights.size, 2), np.uint32)
        self._plan = new_record(_PLAN)

    @property
    def arrays(self) -> Sarsa:
        return Sarsa(self.encoder, self._weights, self._traces, self._traced, self._plan)

    @property
    def action_weights(self) -> Weights:
        return self._weights

    def save(self) -> Arrays:
        own = {"plan": self._plan, "traced": self._traced[: self._plan["traced"]]}
        own |= packed(self._weights, "weights") | packed(self._traces, "traces")
        return super().save() | own

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        self._weights, self._traces = unpacked(arrays, "weights"), unpacked(arrays, "traces")
        self._plan = restored_record(arrays["plan"], _PLAN)
        self._traced[: self._plan["traced"]] = arrays["traced"]
