"""Shapes for MiniGrid's sheets, and for the pegs and disks of a state of Hanoi."""

import re
from dataclasses import replace

from askac_core.figures.shapes import Bounds, Shape, box
from askac_core.worlds.base import World
from askac_core.worlds.cells import KINDS, SYMBOLS
from askac_core.worlds.hanoi import PEGS, HanoiWorld
from askac_core.worlds.minigrid.stages import CELL, StageSheet, Thing
from askac_core.worlds.minigrid.world import MiniGridWorld

_LETTER_WIDTH = 0.56  # of a text's height


def floor_plans(world: MiniGridWorld) -> tuple[Bounds, list[Shape]]:
    """A titled copy of the floor plan for each sheet, with its doors and things as they are."""
    width, height = CELL * len(world.plan[0]), CELL * len(world.plan)
    longest = max(len(sheet.title) for sheet in world.sheets)
    size = min(max(1.1, width / 14), width / (_LETTER_WIDTH * longest), 2.0)
    shapes = []
    for sheet in world.sheets:
        left, top = sheet.x - 0.5, sheet.y - 0.5
        shapes.append(box("floor", left, top, left + width, top + height))
        for row, symbols in enumerate(world.plan):
            for run in re.finditer(r"([^.])\1*", symbols):
                x, y = left + CELL * run.start(), top + CELL * row
                role = KINDS[SYMBOLS.index(run[1])]
                # A little too tall, so that no seam shows between two rows of wall.
                shapes.append(box(role, x, y - 0.03, x + CELL * len(run[0]), y + CELL + 0.03))
        for thing, place in zip(world.things, sheet.stage, strict=True):
            shapes += _thing(world, sheet, thing, place)
        if len(world.sheets) > 1:
            title = [[left + width / 2, top - 0.2 - size / 2]]
            shapes.append(Shape("text", "ink", title, size, sheet.title))
    right = max(sheet.x for sheet in world.sheets) + width
    bottom = max(sheet.y for sheet in world.sheets) + height
    return (-1.0, -1.0 - size * (len(world.sheets) > 1), right, bottom), shapes


def _thing(world: MiniGridWorld, sheet: StageSheet, thing: Thing, place: object) -> list[Shape]:
    cell = thing.home or place
    if not isinstance(cell, tuple):
        return []
    x = sheet.x + CELL * (cell[0] - world.corner[0]) + 0.5
    y = sheet.y + CELL * (cell[1] - world.corner[1]) + 0.5
    if thing.kind == "door":
        leaf = replace(box("start", x - 1, y - 1, x + 1, y + 1), text="door")
        if place == "open":
            return [Shape("line", "start", [*leaf.points, leaf.points[0]], 0.2, "open door")]
        keyhole = [
            Shape("circle", "ink", [[x, y - 0.2]], 0.26),
            Shape("line", "ink", [[x, y], [x, y + 0.5]], 0.2),
        ]
        return [leaf, *(keyhole if place == "locked" else [])]
    if thing.kind == "key":
        blade = [[x, y - 0.2], [x, y + 0.7], [x + 0.4, y + 0.7]]
        return [
            Shape("line", "highlight", blade, 0.2),
            Shape("line", "highlight", [[x, y + 0.3], [x + 0.35, y + 0.3]], 0.18),
            Shape("circle", "highlight", [[x, y - 0.42]], 0.42, "key"),
            Shape("circle", "floor", [[x, y - 0.42]], 0.18),
        ]
    if thing.kind == "ball":
        return [Shape("circle", "highlight", [[x, y]], 0.65, "ball")]
    return [replace(box("highlight", x - 0.6, y - 0.6, x + 0.6, y + 0.6), text="box")]


def state_shapes(world: World, state: int) -> tuple[Bounds, list[Shape]] | None:
    """A small picture of one state, in a world that has one."""
    if not isinstance(world, HanoiWorld):
        return None
    pegs, tall = world.observation_of(state), world.disks + 0.6
    pitch = max(world.disks + 3, 8)
    shapes = [box("wall", 0, tall, len(PEGS) * pitch, tall + 0.3)]
    for peg, name in enumerate(PEGS):
        x = (peg + 0.5) * pitch
        shapes.append(box("wall", x - 0.15, 0, x + 0.15, tall))
        shapes.append(Shape("text", "muted", [[x, tall + 0.4 + pitch / 10]], pitch / 6, name))
        stack = [disk for disk in reversed(range(world.disks)) if pegs[disk] == peg]
        for level, disk in enumerate(stack):
            reach, y = 0.8 + (pitch / 2 - 1.2) * disk / (world.disks - 1), tall - level
            shapes.append(box("highlight", x - reach, y - 0.95, x + reach, y - 0.08))
    return (0, 0, len(PEGS) * pitch, tall + 0.6 + pitch / 5), shapes
