"""A Pinball table, and the index of its edges that makes the physics fast."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askac_core.compiled.random import new_generator
from askac_core.errors import InputError
from askac_core.worlds.base import BuiltInSimulation, ContinuousWorld, Simulation, WorldSource
from askac_core.worlds.cells import UNREACHED, distances_from
from askac_core.worlds.pinball.physics import ACTIONS, EDGE, GOAL_REWARD, PATCHES, Pinball

_TOP_SPEED = np.sqrt(2) + 1e-9  # a bounce can turn the velocity (1, 1) onto one axis


class PinballWorld(ContinuousWorld):
    """A ball among polygons on the unit square, which is drawn with y downwards."""

    actions = ACTIONS
    states = optimal_steps = None
    low = np.array([0, 0, -_TOP_SPEED, -_TOP_SPEED])
    high = np.array([1, 1, _TOP_SPEED, _TOP_SPEED])

    def __init__(
        self,
        ball_radius: float,
        target: Sequence[float],
        starts: ArrayLike,
        polygons: Sequence[ArrayLike],
        name: str = "table",
    ) -> None:
        self.ball_radius = float(ball_radius)
        x, y, radius = map(float, target)
        self.target = (x, y, radius)
        self.starts = np.array(starts, float).reshape(-1, 2)
        self.polygons = [np.array(polygon, float).reshape(-1, 2) for polygon in polygons]
        self.source = WorldSource(kind="pinball", name=name, text=self._text())
        self.defaults = {"gamma": 0.998, "reward_scale": GOAL_REWARD, "max_steps": 10_000}
        self.paper_defaults = {}
        self._edges = _edges_of(self.polygons)
        self._margin = 2 * self.ball_radius  # one step cannot take the ball further off the table
        self._index_edges()

    def simulate(self, seed: int, slip: float = 0.0) -> Simulation:
        self.refuse_slip(slip)
        arrays = Pinball(
            observation=np.array([*self.starts[0], 0, 0]),
            generator=new_generator(seed, "world"),
            starts=self.starts,
            edges=self._edges,
            first_near=self._first_near,
            near_edges=self._near_edges,
            margin=self._margin,
            radius=self.ball_radius,
            target=self.target,
        )
        return BuiltInSimulation(arrays)

    def _text(self) -> str:
        lines: list[tuple[str, ArrayLike]] = [("ball", self.ball_radius), ("target", self.target)]
        lines += [("start", self.starts)]
        lines += [("polygon", polygon) for polygon in self.polygons]
        return "".join(
            " ".join([keyword, *map(str, np.ravel(numbers))]) + "\n" for keyword, numbers in lines
        )

    def _index_edges(self) -> None:
        """List the edges near each patch of the table, and refuse a target that is walled off."""
        side = (1 + 2 * self._margin) / PATCHES
        reach = side * 0.71  # from the centre of a patch to its corners, rounded up
        centres = (np.arange(PATCHES) + 0.5) * side - self._margin
        x, y = centres[None, :], centres[:, None]
        near = np.zeros((len(self._edges), PATCHES**2), bool)
        clearance = np.full(PATCHES**2, np.inf)
        for index, edge in enumerate(self._edges):
            gap = _distance_to(edge, x, y).ravel()
            near[index] = gap <= self.ball_radius + reach
            np.minimum(clearance, gap, out=clearance)
        self._near_edges = np.nonzero(near.T)[1].astype(np.int32)
        self._first_near = np.r_[0, np.cumsum(near.sum(axis=0))].astype(np.int32)

        # A bounce comes after the ball has sunk in a little, so only a deep overlap shuts a patch.
        passable = clearance + reach > 0.9 * self.ball_radius
        in_target = np.hypot(x - self.target[0], y - self.target[1]) < self.target[2] + reach
        distance = distances_from(in_target.ravel() & passable, passable, PATCHES)
        for start in self.starts:
            column, row = ((start + self._margin) / side).astype(int)
            if distance[row * PATCHES + column] == UNREACHED:
                raise InputError(
                    "The target is unreachable: no gap that the ball fits through leads to it "
                    f"from the start at ({start[0]:g}, {start[1]:g})."
                )


def _edges_of(polygons: Sequence[NDArray[np.float64]]) -> NDArray[Any]:
    edges = [
        (*corner, *side, side @ side, index)
        for index, corners in enumerate(polygons)
        for corner, side in zip(corners, np.roll(corners, -1, axis=0) - corners, strict=True)
        if side @ side > 0
    ]
    return np.array(edges, EDGE)


def _distance_to(edge: Any, x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.float64]:
    x, y = x - edge.x, y - edge.y
    along = np.clip((x * edge.dx + y * edge.dy) / edge.length_squared, 0, 1)
    return np.sqrt((x - along * edge.dx) ** 2 + (y - along * edge.dy) ** 2)
