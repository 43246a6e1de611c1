"""The Towers of Hanoi with three pegs. Digit d of a state, in base 3, is the peg of disk d."""

from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.worlds.base import GOING, SUCCESS, WorldSource
from askac_core.worlds.moves import MOVE
from askac_core.worlds.table import GOAL_REWARD, STEP_REWARD, TableWorld, usual_defaults

PEGS = "ABC"
DISKS_BY_NAME = {f"hanoi-{disks}": disks for disks in range(2, 11)}

_MOVES = tuple(permutations(range(len(PEGS)), 2))  # (from, to)
# Of the triangle, by peg, so that the shortest path runs along its base.
_CORNERS = np.array([(0, np.sqrt(3) / 2), (0.5, 0), (1, np.sqrt(3) / 2)])


class HanoiWorld(TableWorld):
    """The Towers of Hanoi. All disks start on peg A and must go to C; disk 0 is the smallest."""

    actions = tuple(f"{PEGS[source]}→{PEGS[target]}" for source, target in _MOVES)
    masked = has_names = True

    def __init__(self, name: str) -> None:
        self.source = WorldSource(kind="hanoi", name=name, text=name)
        self.disks = disks = DISKS_BY_NAME[name]
        self.size = self.states = 3**disks
        states = np.arange(self.size)
        pegs = states[:, None] // 3 ** np.arange(disks) % 3
        top = [np.where(pegs == peg, np.arange(disks), disks).min(axis=1) for peg in range(3)]
        self.allowed = np.column_stack([top[source] < top[target] for source, target in _MOVES])
        shifts = np.column_stack(
            [(target - source) * 3 ** top[source] for source, target in _MOVES]
        )
        self.starts, self.goals = states[:1], states[-1:]
        self.moves = np.zeros(self.allowed.shape, MOVE)
        self.moves["to"] = states[:, None] + shifts * self.allowed
        won = self.moves["to"] == self.goals[0]
        self.moves["reward"] = np.where(won, GOAL_REWARD, STEP_REWARD)
        self.moves["ending"] = np.where(won, SUCCESS, GOING)
        self.positions = _triangle(pegs)
        self.optimal_steps = 2.0**disks - 1
        self.defaults = usual_defaults(self.states, self.optimal_steps)

    def observation_of(self, state: int) -> tuple[int, ...]:
        """The peg of each disk, from the smallest."""
        return tuple(int(state) // 3**disk % 3 for disk in range(self.disks))

    def state_name(self, state: int) -> str:
        return "".join(PEGS[peg] for peg in self.observation_of(state))

    def state_of(self, name: Any) -> int:
        """The state with this number, these pegs, such as (0, 0, 2), or this name, such as AAC."""
        pegs = name
        if isinstance(name, str) and name.strip().isalpha():
            pegs = [PEGS.find(letter) for letter in name.strip().upper()]
        if np.shape(pegs) == (self.disks,) and set(pegs) <= {0, 1, 2}:
            return int(np.dot(pegs, 3 ** np.arange(self.disks)))
        return super().state_of(name)


def _triangle(pegs: NDArray[Any]) -> NDArray[np.float64]:
    """Place each state: the largest disk picks a third of the triangle, and so on down."""
    positions = np.zeros((len(pegs), 2))
    corner_of = np.tile(np.arange(3), (len(pegs), 1))  # by state and peg
    for disk in reversed(range(pegs.shape[1])):
        corner = np.take_along_axis(corner_of, pegs[:, [disk]], axis=1)
        positions += 2**disk * _CORNERS[corner[:, 0]]
        corner_of = (2 * corner - corner_of) % 3  # each third is a mirror image of the whole
    return positions
