"""An agent in a world. A click on Step, a full-speed run and a sweep all call `advance`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from askac_core.agents import tasks
from askac_core.agents.base import ALARM, DECISION_DUE, NEEDS_ATTENTION, NEW_EDGE, Agent
from askac_core.agents.catalog import agent_kind, settings_of
from askac_core.agents.driver import CLOCK, LIMITS, NEVER, ROUTE_ROWS, drive, is_task_over
from askac_core.agents.saved_skills import Skills
from askac_core.compiled import (
    NONE,
    Arrays,
    copied,
    copies,
    field_getter,
    grown,
    new_record,
    prefixed,
    restored_record,
    section,
)
from askac_core.compiled.callback import PythonCall
from askac_core.params import Params
from askac_core.record.events import (
    Event,
    Intervention,
    ParamsChanged,
    Tested,
    WorldChanged,
)
from askac_core.record.history import EPISODE, History
from askac_core.record.reports import StateReport, TraceLine
from askac_core.record.snapshot import Moment, Snapshot
from askac_core.worlds.base import GOING, TRUNCATED, DiscreteWorld, World, WorldSource
from askac_core.worlds.catalog import load_world

# Under these, an agent neither explores nor learns.
_GREEDY = {
    **dict.fromkeys(("epsilon", "skill_epsilon", "alpha", "planning_steps", "replay_segments"), 0),
    **dict.fromkeys(("frontier_episodes", "max_complexes", "test_every"), 0),
}
_MOMENT = field_getter(CLOCK, "step", "episodes_ended", "ending", "steps", "decisions", "reward")
_TRACED = field_getter(CLOCK, "episodes_ended", "signals", "action", "last_reward")


@dataclass(frozen=True)
class Until:
    """Where `advance` stops: at the first of these, or else at the end of the run."""

    step: int = NEVER  # this many actions since the run began
    episodes: int = NEVER  # this many episodes have ended
    decision: bool = False  # the next time that a decision is due
    discovery: bool = False  # the next new edge
    state: int | None = None  # the next arrival at this node
    event: Callable[[Event], bool] | None = None  # the next event that this accepts


class Learner:
    """One run. However it is cut into calls, paused, inspected or restored, it is the same."""

    def __init__(self, world: World, params: Params, checkpoint: Arrays | None = None) -> None:
        """Start a run, or go on from a checkpoint, which brings its own parameters and world.

        The learner takes the checkpoint's arrays over, and changes them.
        """
        if checkpoint is not None:
            setup = orjson.loads(checkpoint["setup"].tobytes())
            params, source = Params.stored(setup["params"]), WorldSource(**setup["world"])
            world = world if source == world.source else load_world(source)
        self.world = world
        self.params = params
        self.agent = self._new_agent()
        self._simulation = world.simulate(params.seed, params.slip)
        self._clock = new_record(CLOCK, ending=TRUNCATED, action=NONE, task=1)
        self._limits = new_record(LIMITS)
        self._episodes = np.zeros(0, EPISODE)
        self._events: list[Event] = []
        self._route = np.zeros((ROUTE_ROWS, 2), np.float32)
        if checkpoint is not None:
            self._clock = restored_record(checkpoint["clock"], CLOCK)
            self._route[:] = checkpoint["route"]
            self._simulation.load(section(checkpoint, "world."))
            self.agent.load(section(checkpoint, "agent."))
        self._edges_taken = len(self.agent.edge_changes())
        if checkpoint is None:
            self._start()
        self.advance(Until(step=0))

    @property
    def moment(self) -> Moment:
        step, ended, ending, *totals = _MOMENT(self._clock)
        return Moment(step, max(ended + (ending == GOING), 1), *totals)

    @property
    def finished(self) -> bool:
        clock = self._clock
        return bool(clock["done"] or clock["episodes_ended"] >= self.params.total_episodes)

    @property
    def deciding(self) -> bool:
        """Whether the next action starts with a decision."""
        return int(self._clock["signals"]) & DECISION_DUE != 0

    @property
    def arrived(self) -> bool:
        """Whether the last `advance` came to its `until.state`."""
        return bool(self._limits["arrived"])

    def advance(self, until: Until = Until()) -> bool:
        """Run. Returns whether it stopped for something that came before `until.step`.

        Compiled code cannot be interrupted, so a caller that must stay responsive gives a step.
        """
        clock, limits = self._clock, self._limits
        last_episode = min(until.episodes, self.params.total_episodes)
        episodes_left = 0 if clock["done"] else last_episode - clock["episodes_ended"]
        limits["step"] = until.step if episodes_left > 0 else clock["step"]
        limits["episodes_ended"] = last_episode
        limits["signals"] = until.decision * DECISION_DUE | until.discovery * NEW_EDGE
        limits["state"] = NONE if until.state is None else until.state
        limits["arrived"] = False
        limits["max_steps"] = self.params.max_steps
        most_rows = min(episodes_left, until.step - clock["step"])
        self._episodes = grown(self._episodes, limits["logged"] + most_rows)

        while self._drive():
            known = len(self._events)
            self._attend()
            if clock["done"] or (until.event and any(map(until.event, self._events[known:]))):
                limits["step"] = clock["step"]
        return bool(limits["step"] < until.step)

    def _drive(self) -> bool:
        simulation = self._simulation
        self._limits["test_step"] = tasks.next_test_step(self._clock, self.params)
        arrays = simulation.arrays, self.agent.arrays, self._clock, self._limits, self._episodes
        needs_attention = drive(*arrays, self._route)
        simulation.raise_errors()
        return needs_attention

    def _attend(self) -> None:
        """Do what the driver returned for."""
        clock = self._clock
        if clock["signals"] & NEEDS_ATTENTION:
            self._events += self.agent.attend(self.moment, episode_ended=clock["ending"] != GOING)
        if clock["signals"] & ALARM:
            if clock["step"] == self._limits["test_step"]:
                self._events.append(self._greedy_episode())
            if is_task_over(clock):
                self._next_task()

    def _greedy_episode(self) -> Tested:
        """Let a copy run an episode from the start without exploring or learning."""
        twin, now = Learner(self.world, self.params, self.checkpoint()), self.moment
        clock, greedy = twin._clock, self.params.model_copy(update=_GREEDY)
        twin.agent.retune(greedy, twin.moment)
        twin.agent.stop_searching()
        twin.params = greedy.model_copy(update={"episodes": NEVER, "tasks": 0})
        clock["ending"], clock["done"] = TRUNCATED, False
        clock["task_last_step"] = clock["task_last_episode"] = NEVER
        twin.advance(
            Until(episodes=int(clock["episodes_ended"]) + 1, step=now.step + greedy.max_steps)
        )
        row = twin.take_history().episodes[-1]
        measures = {name: row[name].item() for name in ("steps", "decisions", "reward", "success")}
        return Tested(step=now.step, episode=now.episode, **measures)

    def _start(self) -> None:
        """Tell the agent what it is given, and begin to wander or with the first task."""
        self._events += self.agent.start(self.moment, tasks.given_moves(self.world, self.params))
        if self.params.explore_steps:
            self._move_to(tasks.begin_wandering(self._clock, self.world, self.params))
        else:
            self._next_task()

    def _next_task(self) -> None:
        if world := tasks.begin_next(self._clock, self.world, self.params):
            self._move_to(world)
            self._events += self._announce_task(is_first=self._clock["step"] == 0)

    def _announce_task(self, is_first: bool = False) -> list[Event]:
        """Tell the agent that the task has changed, or put a new agent in its place."""
        clock, now = self._clock, self.moment
        if clock["ending"] != GOING:
            now = Moment(now.step, int(clock["episodes_ended"]) + 1, 0, 0, 0.0)
        began = tasks.task_began(self.world, int(clock["task"]), now)
        if is_first:
            return [began]
        if self.params.keep == "skills" or began.task == 1:
            return [began, *self.agent.begin_task(now)]
        previous, self.agent = self.agent, self._new_agent()
        moves = tasks.given_moves(self.world, self.params)
        return [began, *self.agent.take_over(previous, now), *self.agent.start(now, moves)]

    def _new_agent(self) -> Agent:
        return agent_kind(self.params.agent, self.world).build(self.world, self.params)

    def take_history(self) -> History:
        """What has happened since this was last called."""
        edges = self.agent.edge_changes()
        episodes = copied(self._episodes[: self._limits["logged"]])
        history = History(episodes, copied(edges[self._edges_taken :]), self._events)
        self._limits["logged"], self._edges_taken, self._events = 0, len(edges), []
        return history

    def change_params(self, changes: Mapping[str, Any]) -> ParamsChanged:
        """Go on with other values of the parameters that this agent reads."""
        after, now = self.params.changed(changes), self.moment
        read = {setting.name for setting in settings_of(self.world, self.params)}
        checked = {name: getattr(after, name) for name in changes if name in read}
        intervention = ParamsChanged(step=now.step, episode=now.episode, changes=checked)
        self.apply(intervention)
        return intervention

    def change_world(self, world: World) -> WorldChanged:
        """Go on in an edited world. If its start or goal has moved, that is a new task."""
        now, moved = self.moment, tasks.is_new_task(self.world, world)
        source = world.source.model_dump()
        intervention = WorldChanged(
            step=now.step,
            episode=now.episode,
            source=source,
            new_task=moved,
            optimal_steps=world.optimal_steps,
        )
        self.apply(intervention)
        return intervention

    def apply(self, intervention: Intervention) -> None:
        """Do again what `change_params` or `change_world` did at this step."""
        if isinstance(intervention, ParamsChanged):
            self.params = self.params.changed(intervention.changes)
            consequences = self.agent.retune(self.params, self.moment)
        else:
            consequences = self._edit_world(intervention)
        if not self.agent.stack():
            self._clock["signals"] |= DECISION_DUE
        self._events += [intervention, *consequences]
        if self._clock["ending"] != GOING:
            self.advance(Until(step=0))

    def _edit_world(self, change: WorldChanged) -> list[Event]:
        old, new, clock = self.world, load_world(WorldSource(**change.source)), self._clock
        tasks.check_edit(old, new)
        self._move_to(new)
        if not (change.new_task and tasks.has_same_moves(old, new)):
            self.agent.notice_change()
        if not change.new_task:
            return []
        clock["task"] += 1
        if clock["steps"] == 0:
            clock["ending"] = TRUNCATED  # the episode has not begun, so it takes the new start
        return self._announce_task()

    def _move_to(self, world: World) -> None:
        simulation = world.simulate(self.params.seed, self.params.slip)
        simulation.load(self._simulation.save())
        self.world, self._simulation = world, simulation

    def checkpoint(self) -> Arrays:
        """All that a new `Learner` of this very version needs to go on from here."""
        return copies(self.arrays())

    def arrays(self) -> Arrays:
        """What a checkpoint is a copy of. It holds only until the learner goes on."""
        setup = {"params": self.params.model_dump(), "world": self.world.source.model_dump()}
        return {
            "setup": np.frombuffer(orjson.dumps(setup), np.uint8),
            "clock": self._clock,
            "route": self._route,
            **prefixed(self._simulation.save(), "world."),
            **prefixed(self.agent.save(), "agent."),
        }

    @property
    def observation(self) -> list[float]:
        observation = self._simulation.arrays.observation
        return observation.tolist()[: 1 if isinstance(self.world, DiscreteWorld) else None]

    @property
    def stack(self) -> list[int]:
        """The running option, its running part, and so on down to a skill."""
        return [] if self.deciding else self.agent.stack()

    @property
    def route(self) -> NDArray[np.float32]:
        """The latest observations of this episode, or at its step 0 of the one before."""
        steps, last = int(self._clock["steps"]), int(self._clock["observed"])
        if not steps and (steps := int(self._clock["last_steps"])):
            last -= 1  # the start of the new episode
        rows = np.arange(last - min(steps + 1, ROUTE_ROWS - 1), last)
        return self._route.take(rows, axis=0, mode="wrap")

    def snapshot(self) -> Snapshot:
        agent, nodes = self.agent, self.agent.nodes()
        state_keys = self._simulation.state_keys()
        if isinstance(self.world, DiscreteWorld):
            positions = self.world.as_seen(state_keys).positions
            nodes["x"], nodes["y"] = (
                (np.nan, np.nan) if positions is None else positions[nodes["state"]].T
            )
        return Snapshot(
            moment=self.moment,
            state=agent.state,
            observation=self.observation,
            stack=self.stack,
            action=int(self._clock["action"]),
            nodes=nodes,
            edges=agent.edges(),
            options=agent.options(),
            facts=agent.facts(),
            route=self.route,
            names=agent.option_names(),
            parts=agent.option_parts(),
            state_keys=state_keys,
        )

    def skills(self) -> Skills:
        """The options that are alive, for use outside this run."""
        state_keys = self._simulation.state_keys()
        skills = self.agent.skills(self.world.as_seen(state_keys))
        return Skills(skills.header, skills.arrays | {"state_keys": state_keys})

    def describe_state(self, state: int) -> StateReport:
        return self.agent.describe_state(state, self.moment)

    def trace(self, until: Until | None = None) -> list[TraceLine]:
        """Advance, by default one step, and return what the agent knew and did at each."""
        lines: list[TraceLine] = []

        def note(step: int) -> int:
            """End the last line, and begin one for the step after this, unless that is NONE."""
            ended, signals, action, reward = _TRACED(self._clock)
            agent, episode = self.agent, ended + 1
            if lines:
                last = lines[-1]
                last["action"], last["options"], last["reward"] = action, agent.stack(), reward
                last["episode_ended"] = episode > last["episode"]
            if step != NONE:
                state, decides = agent.state, signals & DECISION_DUE != 0
                values = {str(o): q for o, q in agent.option_values().items()} if decides else {}
                line: Any = {
                    "step": step + 1,
                    "episode": episode,
                    "state": state,
                    "observation": self.observation,
                    "decision": decides,
                    "action_values": agent.action_values(state),
                    "option_values": values,
                }
                lines.append(line)
            return 0

        call = PythonCall(note, on_error=1)
        self._limits["before_step"] = call.address
        try:
            self.advance(until or Until(step=self.moment.step + 1))
        finally:
            self._limits["before_step"] = 0
        if call.error:
            raise call.error
        note(NONE)
        return lines
