"""The one loop that connects any agent to any world."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.base import (
    ALARM,
    CHOSE_OPTION,
    CONTINUED,
    DECISION_DUE,
    NEEDS_ATTENTION,
    act,
    begin,
    current_state,
    observe,
)
from askac_core.compiled import Record, Records, fields, helper, long_running
from askac_core.compiled.callback import call_python
from askac_core.worlds.base import GOING, HALTED, SUCCESS, TRUNCATED, reset, step

NEVER = 2**62  # as a step or an episode
ROUTE_ROWS = 1024  # a power of two

CLOCK = fields(
    step=np.int64,
    episodes_ended=np.int64,
    tasks_begun=np.int64,  # of those in the recipe
    task=np.int64,  # the number of the present one, among those and the user's own
    task_last_step=np.int64,  # it ends here at the latest, and so does its episode
    task_last_episode=np.int64,
    wanders_until=np.int64,  # the steps up to this one are in no episode
    done=np.bool_,  # the last task has ended
    # Totals of the episode under way. Agents add to `training_steps` themselves.
    steps=np.int64,
    decisions=np.int64,
    skills=np.int64,
    reward=float,
    training_steps=np.int64,
    # The last action and what came of it. Any ending but GOING means that a reset is due.
    action=np.int64,
    last_reward=float,
    ending=np.int64,
    signals=np.int64,
    observed=np.int64,  # rows written to the route, which is a ring
    last_steps=np.int64,  # of the episode before
)
LIMITS = fields(
    step=np.int64,
    episodes_ended=np.int64,
    signals=np.int64,
    state=np.int64,
    arrived=np.bool_,  # at that state
    max_steps=np.int64,
    test_step=np.int64,
    before_step=np.int64,  # the address of a `PythonCall` to make before each step, or 0
    logged=np.int64,  # rows of the episode log that are filled
)


@long_running
def drive(
    world: Any, agent: Any, clock: Record, limits: Record, log: Records, route: NDArray[Any]
) -> bool:
    """Run to a limit, and return False; or until Python is needed, and return True.

    Any other limit stops the run by pulling `limits.step` in, so that a due reset still happens.
    """
    while True:
        if clock.ending != GOING:
            reset(world)
            _start_episode(clock)
            clock.signals = begin(agent, clock, world.observation)
        elif clock.step < limits.step:
            if limits.before_step and call_python(limits.before_step, clock.step):
                return False
            action, choice = act(agent, clock)
            reward, ending = step(world, action)
            if ending == HALTED:
                return False
            _count_step(clock, action, choice, reward)
            out_of_time = clock.steps >= limits.max_steps or clock.step == clock.task_last_step
            clock.ending = TRUNCATED if ending == GOING and out_of_time else ending
            clock.signals = observe(agent, clock, world.observation)
            if clock.ending != GOING:
                _end_episode(clock, limits, log)
            if clock.step == limits.test_step:
                clock.signals |= ALARM
        else:
            return False

        _note_observation(clock, route, world.observation)
        limits.arrived |= current_state(agent) == limits.state
        if limits.arrived or clock.signals & limits.signals:
            limits.step = clock.step
        if clock.signals & (NEEDS_ATTENTION | ALARM):
            return True


@helper
def _note_observation(clock: Record, route: NDArray[Any], observation: Any) -> None:
    row = clock.observed & (ROUTE_ROWS - 1)
    route[row, 0], route[row, 1] = observation[0], observation[min(1, len(observation) - 1)]
    clock.observed += 1


@helper
def _start_episode(clock: Record) -> None:
    clock.last_steps = clock.steps
    clock.steps = clock.decisions = clock.skills = clock.training_steps = 0
    clock.reward = 0.0
    clock.ending = GOING


@helper
def _count_step(clock: Record, action: int, choice: int, reward: float) -> None:
    clock.step += 1
    clock.steps += 1
    clock.decisions += choice != CONTINUED
    clock.skills += choice == CHOSE_OPTION
    clock.reward += reward
    clock.action = action
    clock.last_reward = reward


@helper
def is_task_over(clock: Record) -> bool:
    ended = clock.episodes_ended == clock.task_last_episode or clock.step == clock.task_last_step
    return ended and clock.ending != GOING


@helper
def _end_episode(clock: Record, limits: Record, log: Records) -> None:
    if clock.step > clock.wanders_until:
        _log_episode(clock, limits, log)
    clock.signals |= DECISION_DUE | (ALARM if is_task_over(clock) else 0)


@helper
def _log_episode(clock: Record, limits: Record, log: Records) -> None:
    clock.episodes_ended += 1
    row = log[limits.logged]
    row.episode = clock.episodes_ended
    row.steps = clock.steps
    row.decisions = clock.decisions
    row.skills = clock.skills
    row.reward = clock.reward
    row.success = clock.ending == SUCCESS
    row.training_steps = clock.training_steps
    row.step = clock.step
    limits.logged += 1
    if clock.episodes_ended >= limits.episodes_ended:
        limits.step = clock.step
