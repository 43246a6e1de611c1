"""A layout whose moves are listed. It runs, and is drawn, without MiniGrid itself."""

import threading
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.keys import key_from
from askac_core.worlds.listed.listing import Listing
from askac_core.worlds.listed.world import ListedWorld
from askac_core.worlds.minigrid.stages import DIRECTIONS, StageSheet, Thing, described
from askac_core.worlds.table import USUAL_MAX_STEPS

_DRAWING = threading.Lock()


class MiniGridWorld(ListedWorld):
    """One layout of MiniGrid as a table of moves, with its floor plan and its stages."""

    has_names = False

    def __init__(self, listing: Listing, name: str, text: str | None = None) -> None:
        drawn: Any = listing.minigrid
        self.plan: list[str] = drawn["plan"]  # rows in the native dialect
        self.corner: tuple[int, int] = tuple(drawn["corner"])  # the (x, y) of its first cell
        self.things = [Thing(*map(key_from, thing)) for thing in drawn["things"]]  # type: ignore[arg-type]
        self.sheets = [StageSheet(*map(key_from, sheet)) for sheet in drawn["sheets"]]  # type: ignore[arg-type]
        self._id = drawn["id"]
        super().__init__(listing, name, text)
        self.states = self.reachable  # without those that lie beyond the goal

    @property
    def task_defaults(self) -> dict[str, Any]:
        """Allow longer episodes, since MiniGrid's time limit suits only its own goal."""
        return {"max_steps": max(self.defaults["max_steps"], USUAL_MAX_STEPS)}

    def observation_of(self, state: int) -> Any:
        """x, y, direction, and the place of each of `things`."""
        return super().observation_of(state)

    def state_name(self, state: int) -> str:
        x, y, direction, stage = self.observation_of(state)
        first = self.observation_of(0)[3]
        change = "" if stage == first else f", {described(self.things, first, stage)}"
        return f"({x}, {y}) {DIRECTIONS[direction]}{change}"

    def picture(self, observation: list[float]) -> NDArray[np.uint8] | None:
        with _DRAWING, suppress(ValueError):  # another release of MiniGrid may have other things
            if layout := self._layout:
                layout.place(self.observation_of(int(observation[0])))
                return layout.inner.get_frame(highlight=False, tile_size=16)
        return None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_layout"}

    @cached_property
    def _layout(self) -> Any:
        from askac_core.worlds.gym.ids import make_described  # Gymnasium is slow to import

        with suppress(InputError):  # MiniGrid is not installed
            return make_described(self._id)[0] if self._id else None
        return None
