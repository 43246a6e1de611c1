"""The paper's Taxi (5.1.3), with Gymnasium's state numbers and action order.

Unlike Gymnasium's, it refuses to put the passenger down anywhere but at the destination.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.worlds.base import GOING, SUCCESS, WorldSource
from askac_core.worlds.moves import MOVE
from askac_core.worlds.table import USUAL_MAX_STEPS, TableWorld

SIDE = 5
STANDS = {"R": (0, 0), "G": (0, 4), "Y": (4, 0), "B": (4, 3)}  # (row, column)
IN_TAXI = len(STANDS)
WALLS = ((0, 1), (1, 1), (3, 0), (4, 0), (3, 2), (4, 2))  # cells with a wall to their east
BLOCK_PITCH = SIDE + 2  # of the 25-state blocks in the drawing of the graph

_DIRECTIONS = {"south": (1, 0), "north": (-1, 0), "east": (0, 1), "west": (0, -1)}
_SHAPE = (SIDE, SIDE, IN_TAXI + 1, len(STANDS))
_STEP, _REFUSED, _DELIVERED = -1.0, -10.0, 20.0


class TaxiState(NamedTuple):
    row: int
    column: int
    passenger: int  # an index into STANDS, or IN_TAXI
    destination: int  # an index into STANDS


def decode(state: int) -> TaxiState:
    return TaxiState(*map(int, np.unravel_index(state, _SHAPE)))


def encode(taxi: TaxiState) -> int:
    return int(np.ravel_multi_index(taxi, _SHAPE))


class TaxiWorld(TableWorld):
    """Taxi, drawn as in Fig. 13b: a row of blocks for each destination, a column for each place."""

    source = WorldSource(kind="taxi", name="taxi")
    actions = (*_DIRECTIONS, "pick up", "put down")
    size = states = int(np.prod(_SHAPE))
    can_slip = True

    def __init__(self) -> None:
        taxis = [decode(state) for state in range(self.size)]
        self.moves = np.array([[_move(t, action) for action in self.actions] for t in taxis], MOVE)
        row, column, passenger, destination = np.array(taxis).T
        self.starts = np.flatnonzero((passenger != IN_TAXI) & (passenger != destination))
        self.goals = np.unique(self.moves["to"][self.moves["ending"] == SUCCESS])
        # Every ride passes through the block "in the taxi", so that one goes in the middle.
        block = np.array([0, 1, 3, 4, 2])[passenger]
        self.positions = np.column_stack(
            [block * BLOCK_PITCH + column, destination * BLOCK_PITCH + row]
        ).astype(float)
        self.optimal_steps = self._mean_shortest_path()
        paper = {"gamma": 0.95, "alpha": 0.2, "epsilon": 0.4, "epsilon_decay": 0.9995}
        self.paper_defaults = {**paper, "temperature": 0.3}
        self.defaults = {**paper, "reward_scale": _DELIVERED, "max_steps": USUAL_MAX_STEPS}

    def state_name(self, state: int) -> str:
        taxi, places = decode(state), [*STANDS, "taxi"]
        return f"({taxi.row}, {taxi.column}) {places[taxi.passenger]}→{places[taxi.destination]}"

    def _steps_to_goal(self) -> NDArray[np.float64]:
        """Search breadth first; for so few states, that is quicker than importing scipy."""
        steps, before = np.full(self.size, np.inf), None
        steps[self.goals] = 0
        while not np.array_equal(steps, before):  # type: ignore[arg-type]
            before, steps = steps, np.minimum(steps, 1 + steps[self.moves["to"]].min(axis=1))
        return steps

    def _find_task_states(self) -> NDArray[Any]:
        return self.starts

    def _task_goals(self, start: int) -> NDArray[Any]:
        """The one goal for this start: a random task is one ride."""
        return self.goals[self.goals % len(STANDS) == decode(start).destination]


def _move(taxi: TaxiState, action: str) -> tuple[int, int, float]:
    """A row of the table: the next state, the ending and the reward."""
    here, stands = (taxi.row, taxi.column), list(STANDS.values())
    if action in _DIRECTIONS:
        down, right = _DIRECTIONS[action]
        row, column = taxi.row + down, taxi.column + right
        walled = right != 0 and (row, min(column, taxi.column)) in WALLS
        if 0 <= row < SIDE and 0 <= column < SIDE and not walled:
            taxi = taxi._replace(row=row, column=column)
        return encode(taxi), GOING, _STEP
    if action == "pick up" and taxi.passenger != IN_TAXI and here == stands[taxi.passenger]:
        return encode(taxi._replace(passenger=IN_TAXI)), GOING, _STEP
    if action == "put down" and taxi.passenger == IN_TAXI and here == stands[taxi.destination]:
        return encode(taxi._replace(passenger=taxi.destination)), SUCCESS, _DELIVERED
    return encode(taxi), GOING, _REFUSED
