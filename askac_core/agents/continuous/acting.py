"""The compiled half of every agent with replay. One that has no skills is `replay-q`."""

import math
from typing import NamedTuple

import numpy as np

from askac_core.agents import base
from askac_core.agents.continuous import replay as memory
from askac_core.agents.continuous.encoder import Encoder, arrive, encode_here, epsilon_greedy, move
from askac_core.agents.continuous.features import estimate
from askac_core.agents.continuous.learning import ACTION_HEAD, Heads, has_arrived, sweep
from askac_core.compiled import NONE, Floats, Record, Records, fields, helper
from askac_core.compiled.random import uniform
from askac_core.graphs.transitions import END
from askac_core.skills.refusals import wants_coupling
from askac_core.skills.table import OptionTable, find_entry, set_q, skill_of, slots_at
from askac_core.worlds.base import GOING, SUCCESS

RUN = fields(
    option=np.int64,  # that took the last action; NONE if that was chosen by itself
    position=np.int64,  # in its sequence, of the skill that took it
    next_position=np.int64,  # of the skill that takes the next; NONE if a decision is due
    furthest=np.int64,  # position so far
    steps_left=np.int64,  # to get further than that
    reviews=np.bool_,  # Python is wanted after each episode
)
SKILL_TIMEOUT = 200  # steps
_GOOD_EPISODES = 3  # replayed after each episode
_COMMITMENT = 0.2  # by this share of an action's value, an option may trail it and still be taken
_MOST_VOTES = 10
_CELL_VALUE_RATE = 0.1


class ReplayLearner(NamedTuple):
    encoder: Encoder
    replay: memory.Replay
    table: OptionTable
    heads: Heads
    run: Record
    rule: Record  # of coupling


@base.begin.register(ReplayLearner)
def _begin(agent: ReplayLearner, clock: Record, observation: Floats) -> int:
    arrive(agent.encoder, clock, observation)
    _remember_state(agent)
    agent.replay.marks.episode_start = agent.replay.marks.newest
    agent.run.next_position = NONE
    return _decision_signals(agent, clock)


@base.act.register(ReplayLearner)
def _act(agent: ReplayLearner, clock: Record) -> tuple[int, int]:
    encoder, run, heads = agent.encoder, agent.run, agent.heads
    active = encoder.features.active[: encode_here(encoder)]
    _update_cell_values(agent, active)
    choice, head = base.CONTINUED, ACTION_HEAD
    if run.next_position == NONE:
        run.option = _choose_option(agent, active)
        choice = base.CHOSE_ACTION
        if run.option != NONE:
            agent.table.options[run.option].uses += 1
            choice, run.steps_left = base.CHOSE_OPTION, SKILL_TIMEOUT
            run.next_position = run.furthest = 0
    if run.option != NONE:
        run.position = run.next_position
        head = heads.roles[skill_of(agent.table, run.option, run.position)].head
    return epsilon_greedy(encoder, active, heads.weights[head]), choice


@base.observe.register(ReplayLearner)
def _observe(agent: ReplayLearner, clock: Record, observation: Floats) -> int:
    signals = move(agent.encoder, clock, observation)
    memory.remember_step(agent.replay, clock)
    _remember_state(agent)
    if clock.ending == SUCCESS:
        memory.remember_success(agent.replay, clock.reward)
    _learn(agent, clock.ending != GOING)
    if agent.run.option != NONE:
        agent.run.next_position = _next_position(agent, clock.ending)
    if clock.ending != GOING:
        return signals | (base.NEEDS_ATTENTION if agent.run.reviews else 0)
    return signals | (_decision_signals(agent, clock) if agent.run.next_position == NONE else 0)


@base.current_state.register(ReplayLearner)
def _current_state(agent: ReplayLearner) -> int:
    return agent.encoder.status.cell


@helper
def _remember_state(agent: ReplayLearner) -> None:
    cell = agent.encoder.status.cell
    memory.remember_state(agent.replay, cell, agent.encoder.grid.latest[cell])


@helper
def _learn(agent: ReplayLearner, episode_ended: bool) -> None:
    """Learn from the last step, or from the episode, some stretches and some good episodes."""
    replay, generator = agent.replay, agent.encoder.generator
    segments = int(agent.heads.tuning.replay_segments)
    good_episodes = _GOOD_EPISODES if segments else 0
    last = replay.marks.newest
    first = replay.marks.episode_start if episode_ended else last - 1
    for turn in range(1 + segments + good_episodes if episode_ended else 1):
        if turn > segments:
            first, last = memory.some_good_episode(replay, generator)
        elif turn > 0:
            first, last = memory.some_segment(replay, generator)
        sweep(agent.encoder, replay, agent.table, agent.heads, first, last)


@helper
def _decision_signals(agent: ReplayLearner, clock: Record) -> int:
    cell = agent.encoder.status.cell
    may_couple = wants_coupling(agent.table, cell, agent.rule, clock.episodes_ended)
    return base.DECISION_DUE | (base.NEEDS_ATTENTION if may_couple else 0)


@helper
def _skill_value(agent: ReplayLearner, active: Records, option: int) -> float:
    """The value of an option here. A complex has that of its first skill."""
    weights = agent.heads.weights[agent.heads.roles[option].head]
    return estimate(active, weights, weights.shape[1] - 1)


@helper
def _update_cell_values(agent: ReplayLearner, active: Records) -> None:
    """Keep a running mean of each skill's value in this cell, since coupling works on cells."""
    table, cell = agent.table, agent.encoder.status.cell
    for slot in slots_at(table, cell):
        index = table.available[slot]
        entry = table.entries[index]
        q = entry.q + _CELL_VALUE_RATE * (_skill_value(agent, active, entry.option) - entry.q)
        set_q(table, index, q)
        set_q(table, find_entry(table, agent.heads.roles[entry.option].skill, cell), q)


@helper
def _choose_option(agent: ReplayLearner, active: Records) -> int:
    """ε-greedy among the options that can start here; NONE if a single action is much better."""
    table, status, generator = agent.table, agent.encoder.status, agent.encoder.generator
    explores = uniform(generator) < agent.heads.tuning.skill_epsilon * status.epsilon_left
    best, best_score = NONE, -math.inf
    for slot in slots_at(table, status.cell):
        option = table.entries[table.available[slot]].option
        score = uniform(generator) if explores else _skill_value(agent, active, option)
        if score > best_score:
            best, best_score = option, score
    if best != NONE and not explores:
        for action in range(len(agent.encoder.values)):
            q = estimate(active, agent.heads.weights[ACTION_HEAD], action)
            if q - _COMMITMENT * abs(q) > best_score:
                return NONE
    return best


@helper
def _next_position(agent: ReplayLearner, ending: int) -> int:
    """Eq. 10 and 11: the last part that can start here goes on, until the last of all arrives.

    An option also ends where no part can start, and when it has long made no headway.
    """
    table, run, cell = agent.table, agent.run, agent.encoder.status.cell
    role = agent.heads.roles[skill_of(table, run.option, run.position)]
    position = table.options[run.option].size - 1
    run.steps_left -= 1
    if has_arrived(agent.heads, role.head, cell, ending):
        _vote_for_ending(role, cell)
        if run.position == position:
            return NONE
    while position >= 0 and find_entry(table, skill_of(table, run.option, position), cell) == END:
        position -= 1
    if position > run.furthest:
        run.furthest, run.steps_left = position, SKILL_TIMEOUT
    return position if run.steps_left else NONE


@helper
def _vote_for_ending(role: Record, cell: int) -> None:
    if role.votes == 0:
        role.ending = cell
    role.votes = min(role.votes + 1, _MOST_VOTES) if role.ending == cell else role.votes - 1
