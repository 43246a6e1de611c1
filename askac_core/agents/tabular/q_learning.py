"""Q-learning, and what all tabular agents share with it: a graph, action values and ε."""

from typing import Any, NamedTuple

import numpy as np

from askac_core.agents import base
from askac_core.compiled import (
    NONE,
    Arrays,
    Floats,
    Ints,
    Record,
    Records,
    fields,
    helper,
    largest,
    new_record,
    restored,
    saved,
)
from askac_core.compiled.random import below, new_generator, random_argmax, uniform
from askac_core.graphs import transitions
from askac_core.graphs.transitions import Transition, TransitionGraph
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import EDGE, NODE, Moment
from askac_core.worlds.base import FAILURE, SUCCESS, DiscreteWorld

_STATUS = fields(
    state=np.int64,
    alpha=float,
    gamma=float,
    epsilon=float,
    epsilon_decay=float,
    decayed=float,  # epsilon_decay to the power of the episodes that have ended
    news=np.int64,  # what the graph made of the last transition
)


class Flat(NamedTuple):
    graph: TransitionGraph
    q: Floats  # by state and action
    status: Record
    generator: Ints


@helper
def arrive(flat: Flat, clock: Record, observation: Ints) -> None:
    """Be placed at the start of an episode."""
    flat.status.state = observation[0]
    flat.status.decayed = flat.status.epsilon_decay ** float(clock.episodes_ended)
    flat.graph.places[observation[0]].visits += 1


@helper
def move(flat: Flat, clock: Record, observation: Ints) -> tuple[Transition, int]:
    """Add the last step to the graph. Returns it, and the signals that it gives."""
    success = clock.ending == SUCCESS
    terminal = success or clock.ending == FAILURE
    seen = Transition(
        flat.status.state, clock.action, clock.last_reward, observation[0], terminal, success
    )
    flat.status.state = seen.next_state
    flat.status.news = news = transitions.record(flat.graph, seen, clock.step)
    signals = base.NEW_EDGE if news & transitions.NEW_EDGE else 0
    return seen, signals | (base.NEEDS_ATTENTION if news & transitions.FULL else 0)


@helper
def explores(flat: Flat) -> bool:
    return uniform(flat.generator) < flat.status.epsilon * flat.status.decayed


@helper
def epsilon_greedy(flat: Flat) -> int:
    values = flat.q[flat.status.state]
    if explores(flat):
        return below(flat.generator, len(values))
    return random_argmax(flat.generator, values)


@helper
def update_action(flat: Flat, seen: Transition, next_value: float) -> None:
    """Eq. 2."""
    target = seen.reward + (0.0 if seen.terminal else flat.status.gamma * next_value)
    flat.q[seen.state, seen.action] += flat.status.alpha * (
        target - flat.q[seen.state, seen.action]
    )


@base.begin.register(Flat)
def _begin(flat: Flat, clock: Record, observation: Ints) -> int:
    arrive(flat, clock, observation)
    return base.DECISION_DUE


@base.act.register(Flat)
def _act(flat: Flat, clock: Record) -> tuple[int, int]:
    return epsilon_greedy(flat), base.CHOSE_ACTION


@base.observe.register(Flat)
def _observe(flat: Flat, clock: Record, observation: Ints) -> int:
    seen, signals = move(flat, clock, observation)
    update_action(flat, seen, largest(flat.q[seen.next_state]))
    return signals | base.DECISION_DUE


@base.whereabouts.register(Flat)
def _whereabouts(flat: Flat) -> int:
    return flat.status.state


class QLearningAgent(base.Agent):
    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        self.params = params
        self.flat = Flat(
            TransitionGraph.empty(world.size, len(world.actions)),
            np.zeros((world.size, len(world.actions))),
            new_record(_STATUS),
            new_generator(params.seed, "agent"),
        )
        self._tune_flat()

    @property
    def arrays(self) -> Any:
        return self.flat

    @property
    def graph(self) -> TransitionGraph:
        return self.flat.graph

    @property
    def state(self) -> int:
        return int(self.flat.status["state"])

    def _tune_flat(self) -> None:
        for name in ("alpha", "gamma", "epsilon", "epsilon_decay"):
            self.flat.status[name] = getattr(self.params, name)

    def attend(self, now: Moment, episode_ended: bool) -> list[Event]:
        if self.flat.status["news"] & transitions.FULL:
            self.flat = self.flat._replace(graph=self.graph.with_room())
        return []

    def retune(self, params: Params, now: Moment) -> list[Event]:
        self.params = params
        self._tune_flat()
        return []

    def notice_change(self) -> None:
        self.graph.totals["era"] += 1

    def save(self) -> Arrays:
        return saved(self.flat)

    def load(self, arrays: Arrays) -> None:
        self.flat = restored(self.flat, arrays)

    def values(self) -> Floats:
        """The value of the best choice, by state."""
        return np.maximum.reduce(np.ascontiguousarray(self.flat.q.T))

    def nodes(self) -> Records:
        states = self.graph.visited()
        nodes = np.zeros(len(states), NODE)
        nodes["state"], nodes["community"], nodes["entropy"] = states, NONE, np.nan
        nodes["value"] = self.values()[states]
        for name in ("visits", "goal"):
            nodes[name] = self.graph.places[name][states]
        return nodes

    def edges(self) -> Records:
        ends = self.graph.edges()
        edges = np.zeros(len(ends), EDGE)
        edges["u"], edges["v"] = ends.T
        edges["transition"] = edges["weight"] = 1
        return edges

    def facts(self) -> dict[str, float]:
        return {"training_steps": 0}

    def action_values(self, state: int) -> list[float]:
        return self.flat.q[state].tolist()
