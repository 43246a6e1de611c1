"""One layout of a MiniGrid environment, whose state can be read and set."""

from copy import deepcopy
from typing import Any

import gymnasium
from gymnasium import spaces

from askac_core.errors import whole_number
from askac_core.worlds.minigrid.stages import CARRIED, GONE, Stage, node_position

State = tuple[int, int, int, Stage]  # x, y, direction and stage

_CHANGEABLE = ("key", "door", "ball", "box")


class FixedLayout(gymnasium.Wrapper):
    """Every episode has the layout of one seed, and an observation is the whole `State`."""

    def __init__(self, env: Any, layout_seed: Any) -> None:
        self.inner = inner = deepcopy(env.unwrapped)
        super().__init__(inner)
        self.observation_space = spaces.Space()
        self.layout_seed = whole_number("layout_seed", layout_seed, 0)
        self.time_limit, inner.render_mode = inner.max_steps, None
        self.reset()
        inner.gen_obs = _no_view  # which takes most of a step's time

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[State, dict[str, Any]]:
        self.inner.reset(seed=self.layout_seed)
        gymnasium.Env.reset(self.inner, seed=seed)  # for whatever moves at random
        found = [thing for thing in self.inner.grid.grid if thing and thing.type in _CHANGEABLE]
        found += [thing.contains for thing in found if thing.contains]
        self.things = sorted(found, key=lambda thing: _CHANGEABLE.index(thing.type))
        self._stage = self.stage()
        return self.state(self._stage), {}

    def step(self, action: Any) -> tuple[State, Any, bool, bool, dict[str, Any]]:
        _, *outcome = self.inner.step(action)
        return self.state(self.stage()), *outcome  # type: ignore[return-value]

    def state(self, stage: Stage) -> State:
        x, y = self.inner.agent_pos
        return int(x), int(y), int(self.inner.agent_dir), stage

    def stage(self) -> Stage:
        inner = self.inner
        cells = {id(thing): cell for cell, thing in enumerate(inner.grid.grid) if thing}
        stage: list[Any] = []
        for thing in self.things:
            if thing.type == "door":
                stage.append("open" if thing.is_open else "locked" if thing.is_locked else "shut")
            elif id(thing) in cells:
                stage.append(divmod(cells[id(thing)], inner.width)[::-1])
            else:
                stage.append(CARRIED if thing is inner.carrying else GONE)
        return tuple(stage)

    def attempt(self, state: State, action: int) -> tuple[State, float, bool]:
        """What an action leads to from any state: the next, the reward, and whether it ends."""
        inner = self.inner
        self.place(state)
        handles = action > inner.actions.forward and (
            inner.carrying or inner.grid.get(*inner.front_pos)
        )
        _, reward, terminated, *_ = inner.step(action)
        if handles and getattr(handles, "type", None) != "wall":
            self._stage = self.stage()
        return self.state(self._stage), reward, terminated

    def place(self, state: State) -> None:
        inner, (x, y, direction, stage) = self.inner, state
        inner.agent_pos, inner.agent_dir, inner.step_count = (x, y), direction, 0
        if stage == self._stage:
            return
        for place in self._stage:
            if isinstance(place, tuple):
                inner.grid.set(*place, None)
        inner.carrying, self._stage = None, stage
        for thing, place in zip(self.things, stage, strict=True):
            if thing.type == "door":
                thing.is_open, thing.is_locked = place == "open", place == "locked"
            elif place == CARRIED:
                inner.carrying, thing.cur_pos = thing, (-1, -1)
            elif place != GONE:
                inner.grid.set(*place, thing)
                thing.cur_pos = place


def _no_view() -> dict[str, Any]:
    return {}


def whole_state(observation: State) -> State:
    return observation


def position_on_plan(state: State) -> tuple[float, float]:
    return node_position(*state[:3])
