"""What Options and MMSC are told of a world beforehand: its layout, but no reward or goal."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.baselines.discovery import NONE
from askac_core.errors import InputError
from askac_core.params import Params
from askac_core.skills.interfaces import Detector, Experience
from askac_core.worlds import taxi
from askac_core.worlds.base import World
from askac_core.worlds.cells import HOLE, LAVA, WALL
from askac_core.worlds.grid import GridWorld

MappedWorld = GridWorld | taxi.TaxiWorld


class FloorPlan(NamedTuple):
    """A world's layout, by row and column. Taxi has a floor for each passenger and fare."""

    states: NDArray[Any]  # NONE at an obstacle
    open_east: NDArray[np.bool_]  # one step leads to the next cell on that side
    open_south: NDArray[np.bool_]

    @classmethod
    def of(cls, world: MappedWorld) -> "FloorPlan":
        columns, rows = np.asarray(world.positions, int).T
        states = np.full((rows.max() + 2, columns.max() + 2), NONE)
        states[rows, columns] = np.arange(world.size)
        if isinstance(world, GridWorld):
            states[:-1, :-1][np.isin(world.cells, (WALL, HOLE, LAVA))] = NONE
        here = states[:-1, :-1]

        def opens(action: str, beyond: NDArray[Any]) -> NDArray[np.bool_]:
            return (here != NONE) & (world.moves["to"][here, world.actions.index(action)] == beyond)

        return cls(here, opens("east", states[:-1, 1:]), opens("south", states[1:, :-1]))


class GivenRegions(Detector):
    """Regions drawn on the map before the run. A state shows its own once it has been visited."""

    def __init__(self, world: World, params: Params) -> None:
        if not isinstance(world, MappedWorld):
            raise InputError(
                f"{params.agent} must be told the map beforehand, and {world.name} has none. "
                "It works on grids and in taxi; bc, scc and aska find their own subgoals anywhere."
            )
        self._regions = self.draw(world, params)

    @abstractmethod
    def draw(self, world: MappedWorld, params: Params) -> NDArray[Any]:
        """The region of each state, or NONE."""

    def detect(self, changes: NDArray[Any], seen: Experience, params: Params) -> NDArray[Any]:
        labels, visited = np.full(seen.size, NONE), seen.edges().ravel()
        labels[visited] = self._regions[visited]
        return labels

    # An edit to the world does not change what the agent was told.
    def save(self) -> dict[str, NDArray[Any]]:
        return {"regions": self._regions.astype(np.int32)}

    def load(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._regions = arrays["regions"].copy()
