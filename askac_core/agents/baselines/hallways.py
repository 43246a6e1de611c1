"""Options (Sutton, Precup and Singh): a skill from each room to each of its hallways."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.baselines.discovery import NONE
from askac_core.agents.baselines.floor_plan import GivenRegions, MappedWorld
from askac_core.params import Params
from askac_core.skills.interfaces import Experience, Subgoals
from askac_core.skills.subgoals import serving
from askac_core.worlds import taxi
from askac_core.worlds.cells import FLOOR, WALL, Cells, find_doorways
from askac_core.worlds.grid import GridWorld

_LARGEST_OBSTACLE = 2  # cells; a larger piece is a wall


class Rooms(GivenRegions):
    """The rooms of a map. A hallway is in none."""

    def draw(self, world: MappedWorld, params: Params) -> NDArray[Any]:
        if isinstance(world, GridWorld):
            rooms = _rooms(world.cells)
            return (rooms if rooms.max() > 0 else _quarters(world.cells)).ravel()
        # The classic skills of Taxi drive to its four stands.
        stands = taxi.STANDS.values()
        return np.array(
            [
                NONE if (row, column) in stands else passenger * len(stands) + destination
                for row, column, passenger, destination in map(taxi.decode, range(world.size))
            ]
        )


def _rooms(cells: Cells) -> NDArray[Any]:
    from scipy import ndimage

    pieces, _ = ndimage.label(cells == WALL)
    walls = (cells == WALL) & (np.bincount(pieces.ravel())[pieces] > _LARGEST_OBSTACLE)
    inside = ~walls
    inside.flat[find_doorways(np.where(walls, WALL, FLOOR))] = False
    return ndimage.label(inside)[0] - 1


def _quarters(cells: Cells) -> NDArray[Any]:
    """For a map that is all one room: four rooms, with a hallway in the middle of each border."""
    (height, width), (rows, columns) = cells.shape, np.indices(cells.shape)
    rooms = 2 * (rows >= height // 2) + (columns >= width // 2)
    rooms[height // 2, [width // 4, 3 * width // 4]] = NONE
    rooms[[height // 4, 3 * height // 4], width // 2] = NONE
    return rooms


def hallway_subgoals(rooms: NDArray[Any], seen: Experience, params: Params) -> Subgoals:
    """A hallway is a subgoal for the rooms beside it, and a goal is one for its own room.

    A skill can also start in any other hallway of those rooms.
    """
    edges, goals = seen.edges(), seen.goals()
    state, neighbour = np.concatenate([edges, edges[:, ::-1]]).T
    opening = (rooms[state] == NONE) & (rooms[neighbour] != NONE)
    hallways, beside = state[opening], rooms[neighbour[opening]]
    subgoals, served = np.concatenate([hallways, goals]), np.concatenate([beside, rooms[goals]])
    # Each hallway counts as a room of one state, served by all the subgoals of the rooms beside it.
    regions = rooms.copy()
    regions[hallways] = rooms.max() + 1 + np.unique(hallways, return_inverse=True)[1]
    subgoals_of_room: dict[int, set[int]] = {}
    for subgoal, room in zip(subgoals.tolist(), served.tolist(), strict=True):
        subgoals_of_room.setdefault(room, set()).add(subgoal)
    onward = [
        (subgoal, region)
        for region, room in zip(regions[hallways].tolist(), beside.tolist(), strict=True)
        for subgoal in subgoals_of_room[room]
    ]
    pairs = np.concatenate([np.column_stack([subgoals, served]), np.reshape(onward, (-1, 2))])
    subgoals, served = pairs.astype(np.int64).T
    return serving(subgoals, served, regions, goals)
