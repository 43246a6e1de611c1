"""The world on the page, as it travels between browser and server."""

import re
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field

from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.catalog import load_world
from askac_core.worlds.cells import KINDS, MAX_CELLS, Cells, native_text
from askac_core.worlds.grid import GridWorld
from askac_core.worlds.maps import COLLISIONS, Reading

NAMED_BY_USERS = ("grid", "pinball", "table")  # kinds of world


class DraftMap(BaseModel):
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
    """The world on the page, with its name and how it was read."""

    name: str
    origin: str  # where it came from and how it was read
    notes: tuple[str, ...] = ()
    edited: bool = False
    grid: DraftMap | None = None
    # Any other kind of world, as JSON in a text: a browser would turn its 1.0 into 1.
    source: str | None = None

    @classmethod
    def of(cls, world: World, origin: str) -> Self:
        draft = cls(name=world.name, origin=origin, notes=world.notes)
        if isinstance(world, GridWorld):
            draft.grid = DraftMap.of(world)
        else:
            draft.source = world.source.model_dump_json()
        return draft

    @classmethod
    def named(cls, data: dict[str, Any], name: str | None) -> Self:
        draft = cls(**data)
        draft.name = (name or "").strip() or draft.name
        return draft

    def world(self) -> World:
        if self.grid:
            grid = self.grid
            return load_world(GridWorld(grid.cells, self.name, grid.rewards, grid.collisions))
        source = WorldSource.model_validate_json(self.source or "")
        name = self.name if source.kind in NAMED_BY_USERS else source.name
        return load_world(source.model_copy(update={"name": name}))

    def file(self) -> tuple[str, str]:
        """The text and the suffix of a file. A map is saved even if its goal is out of reach."""
        if not self.grid:
            return self.world().source.text, ".cfg"
        rules = f"{COLLISIONS}\n" if self.grid.collisions else ""
        text = native_text(self.grid.cells, self.grid.rewards)
        # Without a sign, these two rewards could be read as floor and wall.
        return rules + re.sub(r"(?<!\S)([01])(?!\S)", r"+\1", text), ".txt"
