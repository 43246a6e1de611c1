"""The world on the page, as it travels between browser and server."""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.catalog import load_world
from askac_core.worlds.cells import KINDS, MAX_CELLS, Cells, native_text
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.maps import COLLISIONS, Reading


class Grid(BaseModel):
    """A map being drawn, which need not be a world yet."""

    width: int = Field(ge=1)
    kinds: str = Field(max_length=MAX_CELLS, pattern=f"^[0-{len(KINDS) - 1}]+$")  # a digit a cell
    rewards: dict[int, float] = {}
    collisions: bool = False

    @classmethod
    def of(cls, grid: GridWorld | Reading) -> Self:
        return cls(
            width=grid.cells.shape[1],
            kinds=(grid.cells + ord("0")).tobytes().decode(),
            rewards=grid.rewards,
            collisions=grid.collisions,
        )

    @property
    def cells(self) -> Cells:
        return np.frombuffer(self.kinds.encode(), np.uint8).reshape(-1, self.width) - ord("0")


class Draft(BaseModel):
    name: str
    origin: str  # where it came from and how it was read
    notes: tuple[str, ...] = ()
    edited: bool = False
    grid: Grid | None = None
    source: WorldSource | None = None  # of any other kind of world

    @classmethod
    def of(cls, world: World, origin: str) -> Self:
        draft = cls(name=world.name, origin=origin, notes=world.notes)
        if isinstance(world, GridWorld):
            draft.grid = Grid.of(world)
        else:
            draft.source = world.source
        return draft

    def world(self) -> World:
        if self.grid:
            return GridWorld(self.grid.cells, self.name, self.grid.rewards, self.grid.collisions)
        if self.source and self.source.kind == "pinball":
            return load_world(self.source.model_copy(update={"name": self.name}))
        return load_world(self.source)

    def text(self) -> str:
        """As a file. A map is saved even if its goal cannot be reached yet."""
        if self.grid:
            rules = f"{COLLISIONS}\n" if self.grid.collisions else ""
            return rules + native_text(self.grid.cells, self.grid.rewards)
        return self.world().source.text
