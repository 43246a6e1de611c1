"""Q-learning, and what all tabular agents share with it: a graph, action values and ε."""

import math
from typing import Any, NamedTuple, Self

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
from askac_core.graphs import goals, transitions
from askac_core.graphs.frontier import Frontier, action_to_frontier, count_new
from askac_core.graphs.transitions import Transition, TransitionGraph
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import EDGE, NODE, Moment
from askac_core.skills.equations import q_update
from askac_core.worlds.base import FAILURE, SUCCESS, TRUNCATED, DiscreteWorld

NEW_MASK = 128  # among the news of a step
_STATUS = fields(
    state=np.int64,
    alpha=float,
    alpha_random=float,
    gamma=float,
    epsilon=float,
    epsilon_decay=float,
    epsilon_decay_random=float,
    decayed=float,  # the decay to the power of this task's episodes
    episodes_before=np.int64,  # this task
    episodes=np.int64,  # of this task, when this episode began
    frontier_episodes=np.int64,
    succeeded=np.bool_,  # in this task
    searches_when_cut_off=np.bool_,  # for a task's goal that has not been found
    searches_after_failure=np.bool_,
    news=np.int64,  # what the graph made of the last transition
)


class Flat(NamedTuple):
    """The arrays of an agent without skills."""

    graph: TransitionGraph
    q: Floats  # by state and action; −∞ for an action that is forbidden
    status: Record
    generator: Ints
    frontier: Frontier


@helper
def episodes_of_task(flat: Flat, clock: Record) -> int:
    return clock.episodes_ended - flat.status.episodes_before


@helper
def arrive(flat: Flat, clock: Record, observation: Ints) -> None:
    """Take in the first state of an episode."""
    flat.status.state, flat.status.news = observation[0], 0
    flat.status.episodes = episodes_of_task(flat, clock)
    slowest = flat.status.epsilon_decay_random if _is_random(flat) else 0.0
    flat.status.decayed = max(flat.status.epsilon_decay, slowest) ** float(flat.status.episodes)
    flat.graph.places[observation[0]].visits += 1
    if len(observation) > 1:
        _obey_mask(flat, observation)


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
    if success:
        flat.status.succeeded, flat.frontier.status.searching = True, False
    elif clock.ending == TRUNCATED and not flat.status.succeeded:
        flat.frontier.status.searching |= flat.status.searches_when_cut_off
    elif terminal and not flat.status.succeeded:
        flat.frontier.status.searching |= flat.status.searches_after_failure
    if len(observation) > 1 and not terminal:
        _obey_mask(flat, observation)
    signals = base.NEW_EDGE if news & transitions.NEW_EDGE else 0
    return seen, signals | (base.NEEDS_ATTENTION if news & transitions.FULL else 0)


@helper
def _obey_mask(flat: Flat, observation: Ints) -> None:
    """Take in an observation of a state and then a 1 for each action that is allowed there."""
    state, masked = observation[0], False
    for action in range(len(observation) - 1):
        pair, forbidden = flat.graph.pairs[state, action], observation[1 + action] == 0
        if pair.forbidden != forbidden:
            pair.forbidden, flat.q[state, action] = forbidden, -math.inf if forbidden else 0.0
            flat.status.news |= NEW_MASK
        masked |= forbidden
    flat.graph.places[state].masked = masked


@helper
def count_allowed(flat: Flat) -> int:
    """How many actions the agent may take where it is."""
    count, state = flat.q.shape[1], flat.status.state
    if flat.graph.places[state].masked:
        for action in range(flat.q.shape[1]):
            count -= flat.graph.pairs[state, action].forbidden
    return count


@helper
def allowed_action(flat: Flat, rank: int) -> int:
    """The action that has this many allowed ones before it."""
    state, action = flat.status.state, 0
    if not flat.graph.places[state].masked:
        return rank
    while rank > 0 or flat.graph.pairs[state, action].forbidden:
        rank -= not flat.graph.pairs[state, action].forbidden
        action += 1
    return action


@helper
def explores(flat: Flat) -> bool:
    return uniform(flat.generator) < flat.status.epsilon * flat.status.decayed


@helper
def _puts_untried_first(flat: Flat) -> bool:
    status = flat.status
    seeks_goal = status.frontier_episodes > 0 or flat.frontier.status.searching
    return status.episodes < status.frontier_episodes or (seeks_goal and not status.succeeded)


@helper
def untried_action(flat: Flat) -> int:
    """An untried action, or one towards the nearest; NONE if values are to decide."""
    if not _puts_untried_first(flat):
        return NONE
    return action_to_frontier(flat.frontier, flat.graph, flat.status.state, flat.generator)


@helper
def has_untried_action(flat: Flat) -> bool:
    """Whether a running option is to be interrupted here."""
    return _puts_untried_first(flat) and count_new(flat.frontier, flat.graph, flat.status.state) > 0


@helper
def epsilon_greedy(flat: Flat) -> int:
    if explores(flat):
        return allowed_action(flat, below(flat.generator, count_allowed(flat)))
    return random_argmax(flat.generator, flat.q[flat.status.state])


@helper
def _is_random(flat: Flat) -> bool:
    """Whether a move or a reward has turned out to be random."""
    return flat.graph.totals.random or flat.graph.totals.random_rewards


@helper
def learning_rate(flat: Flat) -> float:
    return min(flat.status.alpha, flat.status.alpha_random if _is_random(flat) else 1.0)


@helper
def update_action(flat: Flat, seen: Transition, next_value: float) -> None:
    """Learn the value of the action that was just taken, by Eq. 2."""
    q, discount = flat.q[seen.state, seen.action], 0.0 if seen.terminal else flat.status.gamma
    if q > -math.inf:
        q = q_update(q, learning_rate(flat), seen.reward, discount, next_value)
        flat.q[seen.state, seen.action] = q


@base.begin.register(Flat)
def _begin(flat: Flat, clock: Record, observation: Ints) -> int:
    arrive(flat, clock, observation)
    return base.DECISION_DUE


@base.act.register(Flat)
def _act(flat: Flat, clock: Record) -> tuple[int, int]:
    action = untried_action(flat)
    return epsilon_greedy(flat) if action == NONE else action, base.CHOSE_ACTION


@base.observe.register(Flat)
def _observe(flat: Flat, clock: Record, observation: Ints) -> int:
    seen, signals = move(flat, clock, observation)
    update_action(flat, seen, largest(flat.q[seen.next_state]))
    return signals | base.DECISION_DUE


@base.current_state.register(Flat)
def _current_state(flat: Flat) -> int:
    return flat.status.state


class QLearningAgent(base.Agent):
    def __init__(self, world: DiscreteWorld, params: Params) -> None:
        self.params = params
        self.flat = Flat(
            TransitionGraph.empty(world.size, len(world.actions)),
            np.zeros((world.size, len(world.actions))),
            new_record(_STATUS),
            new_generator(params.seed, "agent"),
            Frontier.empty(world.size),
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
        rates = ("alpha", "alpha_random", "epsilon", "epsilon_decay", "epsilon_decay_random")
        for name in (*rates, "gamma", "frontier_episodes"):
            self.flat.status[name] = getattr(self.params, name)

    def episodes_ended(self, now: Moment, episode_ended: bool = False) -> int:
        before = int(self.flat.status["episodes_before"])
        return super().episodes_ended(now, episode_ended) - before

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

    def start(self, now: Moment, moves: Records | None) -> list[Event]:
        if moves is not None:
            self.flat = self.flat._replace(graph=goals.told(self.graph, moves, now.step))
            self._prepare_search()
        return []

    def _prepare_search(self) -> None:
        """Count states as unvisited from now on, in case the goal has to be searched for."""
        self.flat.frontier.begin_search(self.graph)
        self.stop_searching()
        self.flat.status["searches_when_cut_off"] = self.params.search_when_cut_off

    def stop_searching(self) -> None:
        self.flat.frontier.status["searching"] = False

    def begin_task(self, now: Moment) -> list[Event]:
        goals.forget_goals(self.graph)
        self.flat.q[:] = np.where(self.graph.pairs["forbidden"], -np.inf, 0)
        self.flat.status["succeeded"], self.flat.status["episodes"] = False, 0
        self.flat.status["episodes_before"] = now.episode - 1
        self._prepare_search()
        return []

    def take_over(self, previous: Self, now: Moment) -> list[Event]:
        graph, generator = goals.emptied(previous.graph, now.step), previous.flat.generator
        self.flat = self.flat._replace(graph=graph, generator=generator)
        self.flat.status["episodes_before"] = now.episode - 1
        self.flat.status["state"] = state = previous.state
        if now.episode_step:  # it goes on from where the other stood
            forbidden = graph.pairs["forbidden"][state] = previous.graph.pairs["forbidden"][state]
            graph.places[["visits", "masked"]][state] = 1, forbidden.any()
            self.flat.q[state, forbidden] = -np.inf
        return []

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

    def action_values(self, state: int) -> list[float | None]:
        values = self.flat.q[state].tolist()
        return [None if q == -math.inf else q for q in values] if -math.inf in values else values
