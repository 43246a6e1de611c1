"""Grid worlds: the paper's rooms (5.1.1), its collision worlds (5.1.2) and users' own maps."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.base import FAILURE, GOING, SUCCESS, WorldSource
from askac_core.worlds.cells import (
    FLOOR,
    GOAL,
    HOLE,
    KINDS,
    LAVA,
    START,
    UNREACHED,
    WALL,
    Cell,
    Cells,
    check_size,
    distances_from,
    find_doorways,
    native_text,
)
from askac_core.worlds.moves import MOVE
from askac_core.worlds.table import PAPER_DEFAULTS, TableWorld, usual_defaults

DIRECTIONS = {"north": (-1, 0), "west": (0, -1), "south": (1, 0), "east": (0, 1)}

# The reward for entering each kind of cell. With collisions, WALL's is for running into one.
REWARDS = (-1.0, -1.0, -1.0, 1000.0, -10.0, -1000.0)
COLLISION_REWARDS = (-0.1, -1.0, -0.1, 1.0, -1.0, -1.0)

_PAPER_COLLISIONS = {"gamma": 0.9, "alpha": 0.1, "epsilon": 1.0, "epsilon_decay": 0.999}


class GridWorld(TableWorld):
    """A map of cells, never changed once made. State = row × width + column, so ids survive edits.

    `rewards` gives some floor cells, by state, a reward of their own. With `collisions`, running
    into a wall ends the episode.
    """

    actions = tuple(DIRECTIONS)
    can_slip = True

    def __init__(
        self,
        cells: Cells,
        name: str = "map",
        rewards: Mapping[int, float] | None = None,
        collisions: bool = False,
    ) -> None:
        check_size(cells.size)
        self.cells = np.array(cells, np.uint8, order="C")
        self.cells.flags.writeable = False
        self.height, self.width = cells.shape
        self.size = cells.size
        self.rewards = dict(rewards or {})
        self.collisions = collisions
        self.starts = np.flatnonzero(cells == START)
        self.goals = np.flatnonzero(cells == GOAL)
        self.states = int(np.count_nonzero(cells != WALL))
        self._distance = self._distances_to_goal()
        self.optimal_steps = float(self._distance[self.starts].mean())
        self.source = WorldSource(
            kind="grid",
            name=name,
            text=native_text(self.cells, self.rewards),
            options={"collisions": True} if collisions else {},
        )
        self.defaults = usual_defaults(self.states, self.optimal_steps)
        if collisions:
            self.paper_defaults = PAPER_DEFAULTS | _PAPER_COLLISIONS
            self.defaults |= {**_PAPER_COLLISIONS, "reward_scale": COLLISION_REWARDS[GOAL]}

    def cell_of(self, state: int) -> Cell:
        return divmod(int(state), self.width)

    def state_name(self, state: int) -> str:
        return str(self.cell_of(state))

    def state_of(self, name: Any) -> int:
        """The state with this number, or at this (row, column)."""
        text = str(name if isinstance(name, str) else np.asarray(name).tolist())
        if cell := re.fullmatch(r"[\s(\[]*(\d{1,9})[\s,]+(\d{1,9})[\s)\]]*", text):
            row, column = map(int, cell.groups())
            if row < self.height and column < self.width:
                return row * self.width + column
        return super().state_of(name)

    @cached_property
    def reachable(self) -> int:
        kinds = self.cells.ravel()
        going = (kinds != WALL) & (kinds != HOLE) & (kinds != GOAL)
        reached = distances_from(self.starts, going, self.width) != UNREACHED
        reached[self.moves["to"][reached]] = True
        return int(reached.sum())

    @cached_property
    def positions(self) -> NDArray[np.float64]:  # type: ignore[override]
        rows, columns = np.divmod(np.arange(self.size), self.width)
        return np.column_stack([columns, rows]).astype(float)

    @cached_property
    def doorways(self) -> NDArray[Any]:
        return find_doorways(self.cells)

    @cached_property
    def moves(self) -> NDArray[Any]:  # type: ignore[override]
        """The moves from every cell: from walls too, since an edit may wall the agent up."""
        kinds = self.cells.ravel()
        reward = np.array(self._rewards_by_kind)[kinds]
        reward[list(self.rewards)] = list(self.rewards.values())
        ending = np.select([kinds == GOAL, kinds == HOLE], [SUCCESS, FAILURE], GOING)
        ids = np.arange(self.size, dtype=np.int32)
        walled = np.pad(self.cells == WALL, 1, constant_values=True)
        moves = np.empty((self.size, len(DIRECTIONS)), MOVE)
        for move, (down, right) in zip(moves.T, DIRECTIONS.values(), strict=True):
            blocked = np.roll(walled, (-down, -right), axis=(0, 1))[1:-1, 1:-1].ravel()
            move["to"] = to = np.where(blocked, ids, ids + (down * self.width + right))
            move["reward"], move["ending"] = reward[to], ending[to]
            if self.collisions:
                move["reward"][blocked], move["ending"][blocked] = COLLISION_REWARDS[WALL], FAILURE
        return moves

    def shortest_path(self) -> list[int]:
        """The states along one shortest safe path from the first start to a goal."""
        row, column = self.cell_of(self.starts[0])
        distance = np.pad(self._distance.reshape(self.cells.shape), 1, constant_values=UNREACHED)
        path = [row * self.width + column]
        for left in reversed(range(self._distance[path[0]])):
            for down, right in DIRECTIONS.values():
                if distance[1 + row + down, 1 + column + right] == left:
                    row, column = row + down, column + right
                    break
            path.append(row * self.width + column)
        return path

    def _find_task_states(self) -> NDArray[Any]:
        """The plain floor of the region that holds the first start."""
        kinds = self.cells.ravel()
        region = distances_from(self.starts[:1], (kinds != WALL) & (kinds != HOLE), self.width)
        plain = (region != UNREACHED) & (kinds != LAVA)
        plain[list(self.rewards)] = False
        return np.flatnonzero(plain)

    def _task_goals(self, start: int) -> NDArray[Any]:
        return self.task_states()

    def _set_task(self, start: int | None, goal: int | None) -> None:
        cells = np.where(np.isin(self.cells, (START, GOAL)), np.uint8(FLOOR), self.cells)
        for kind, state in ((START, start), (GOAL, goal)):
            if state is not None:
                if (there := cells.flat[state]) != FLOOR:
                    place = self.state_name(state)
                    raise InputError(f"A {KINDS[kind]} cannot be on the {KINDS[there]} at {place}.")
                cells.flat[state] = kind
        self.cells = cells
        self.rewards = {state: reward for state, reward in self.rewards.items() if state != goal}
        vars(self).pop("moves", None)
        if goal is not None:
            self._distance = self._distances_to_goal()
            self.optimal_steps = float(self._distance[self.starts].mean())

    @property
    def _rewards_by_kind(self) -> tuple[float, ...]:
        return COLLISION_REWARDS if self.collisions else REWARDS

    def _distances_to_goal(self) -> NDArray[np.int32]:
        """Steps to a goal that avoid lava and other penalties or, if no route does, cross them."""
        for kind, states in (("start", self.starts), ("goal", self.goals)):
            if not len(states):
                raise InputError(f"The map has no {kind}.")
        kinds = self.cells.ravel()
        passable = (kinds != WALL) & (kinds != HOLE)
        safe = passable & (kinds != LAVA)
        step_reward = self._rewards_by_kind[START]
        safe[[state for state, reward in self.rewards.items() if reward < step_reward]] = False
        for allowed in (safe, passable):
            distance = distances_from(self.goals, allowed, self.width)
            cut_off = self.starts[distance[self.starts] == UNREACHED]
            if not len(cut_off):
                return distance
        row, column = self.cell_of(cut_off[0])
        raise InputError(
            f"The goal is unreachable: no path leads to it from the start at row {row}, "
            f"column {column} (counting from 0)."
        )
