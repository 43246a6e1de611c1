"""Axes that show a world, and the marks on it. Like things make one path, to keep files small."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch, PathPatch, Polygon, Rectangle
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from askac_core.figures.backdrop import Shape, backdrop
from askac_core.figures.palette import rgb
from askac_core.figures.printing.charts import label_numbers
from askac_core.figures.printing.sheet import COLOURS, SMALL, text_width
from askac_core.figures.words import shortened
from askac_core.params import Params
from askac_core.worlds.base import ContinuousWorld, World
from askac_core.worlds.cells import FLOOR, HOLE, KINDS, LAVA, START, WALL

PLOT_MARGIN = 0.45  # inches that the ticks and labels of a plot take
_MOST_RECTANGLES = 150_000  # past this, tiles go into the file as a picture, one pixel each
_LEAST_PITCH = 2.6  # points between nodes, below which tiles stand in for dots and edges
_NAME, _MOST_LETTERS = SMALL - 1, 24  # the size of a node's name in points, and its length
_ZORDERS = {"floor": 0, "start": 0.5, "goal": 0.5}  # of polygons that lie under the tiles
# Where a name may stand beside its node, the best place first.
_SIDES = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 0.7), (-1, 0.7), (1, -0.7), (-1, -0.7))
_EMPTY = -1
_ENDS = {"start": ("s", 0.8), "goal": ("*", 1.35)}  # a marker, and its size in pitches


class Scene:
    """A backdrop, with its size on paper."""

    def __init__(
        self, world: World, params: Params, nodes: NDArray[Any], picture: bool = False
    ) -> None:
        self.backdrop, self.picture = backdrop(world, params, nodes, picture), picture
        left, top, right, bottom = self.backdrop.bounds
        self.origin, self.span = np.array([left, top]), np.array([right - left, bottom - top])
        # Tiles of one unit are centred on whole numbers, wherever the picture begins.
        whole = self.backdrop.pitch == (1, 1) and not isinstance(world, ContinuousWorld)
        self.corner = np.floor(self.origin + 0.5) - 0.5 if whole else self.origin
        self.aspect = 0.8 if self.backdrop.is_plot else self.span[1] / self.span[0]

    def fitted(self, room: float, tallest: float) -> tuple[float, float]:
        """How wide the world is drawn in so many inches, and what height that takes."""
        margin = PLOT_MARGIN * self.backdrop.is_plot
        inches = min(room - margin, tallest / self.aspect)
        return inches, max(inches * self.aspect, 0.5) + margin


class Canvas:
    """Draws a scene, and marks on it, in one pair of axes."""

    def __init__(self, axes: Axes, scene: Scene, inches: float) -> None:
        self.axes, self.scene = axes, scene
        ground = scene.backdrop
        self.unit = 72 * inches / scene.span[0]  # points
        self.pitch = 72 * inches * float(min((1, scene.aspect) * (ground.pitch / scene.span)))
        self.shows_tiles = ground.is_tiled and self.pitch < _LEAST_PITCH
        left, top, right, bottom = ground.bounds
        axes.set(xlim=(left, right), ylim=(top, bottom) if ground.is_plot else (bottom, top))
        axes.set_box_aspect(scene.aspect)
        if ground.is_plot:
            axes.set(xlabel="Observation 0", ylabel="Observation 1")
            label_numbers(axes.xaxis, int(inches * 1.5) + 1)
            label_numbers(axes.yaxis, int(inches * 1.5) + 1)
        else:
            axes.set_axis_off()

    def draw_world(self, moving: Sequence[Shape] = ()) -> dict[str, Artist]:
        """Draw the backdrop, and return what a legend should say."""
        ground = self.scene.backdrop
        self.draw_shapes(shapes := [*ground.shapes, *moving])
        roles = {shape.role for shape in ground.shapes if not shape.text}
        legend: dict[str, Artist] = {
            shape.text: Patch(color=COLOURS[shape.role], fill=shape.kind != "line")
            for shape in shapes
            if shape.text and shape.kind != "text"
        }
        if ground.cells is not None:
            cells, colours = ground.cells.astype(np.int16), [COLOURS[kind] for kind in KINDS]
            floor = Rectangle(tuple(self.scene.origin), *self.scene.span, lw=0, zorder=0)
            self.axes.add_artist(floor).set(facecolor=colours[FLOOR])
            self._draw_tiles(np.where(cells == WALL, WALL, _EMPTY), colours, zorder=1.5)
            self._draw_tiles(np.where(np.isin(cells, (LAVA, HOLE)), cells, _EMPTY), colours, 0.5)
            legend |= self._draw_ends(cells)
            roles = {KINDS[kind] for kind in (LAVA, HOLE) if (cells == kind).any()}
        return {
            role: Patch(color=COLOURS[role]) for role in KINDS[START:] if role in roles
        } | legend

    def draw_shapes(self, shapes: Sequence[Shape]) -> None:
        for shape in shapes:
            self._draw_shape(shape)

    def fill(self, nodes: NDArray[Any], levels: NDArray[Any], colours: Sequence[str]) -> None:
        """Colour the tile of each node."""
        self._draw_tiles(self._tiled(nodes, levels), colours, zorder=1)

    def dots(self, nodes: NDArray[Any], levels: NDArray[Any], colours: Sequence[str]) -> None:
        size = float(np.clip(self.pitch * 0.6, 0.8, 9))
        for level in np.unique(levels):
            x, y = nodes["x"][levels == level], nodes["y"][levels == level]
            self._circles(x, y, color=colours[level], ms=size, mew=0, zorder=3)

    def marks(
        self, nodes: NDArray[Any], size: float, fill: str, ring: str, zorder: float = 7
    ) -> None:
        style: Any = {"mfc": fill, "mec": ring, "mew": min(0.17 * size, 1.0), "zorder": zorder}
        self._circles(nodes["x"], nodes["y"], ms=size, **style)

    def _circles(self, x: NDArray[Any], y: NDArray[Any], **style: Any) -> None:
        self.axes.add_artist(Line2D(x, y, marker="o", linestyle="", **style))

    def label(self, points: NDArray[Any], names: Sequence[str], frames: Sequence[Shape]) -> None:
        """Write names beside their points, in order, each where it covers no other name or node.

        A node with one of the `frames` around it counts as that large.
        """
        paper, extent = (points - self.scene.origin) * self.unit, self.scene.span * self.unit
        radii = np.full(len(paper), 0.3 * self.pitch)
        for frame in frames if len(names) else ():
            low, high = np.min(frame.points, axis=0), np.max(frame.points, axis=0)
            inside = np.abs(points - (low + high) / 2).sum(axis=1).argmin()
            radii[inside] = (high[0] - low[0] + frame.size) / 2 * self.unit
        taken = np.column_stack([paper, 0.8 * radii, 0.8 * radii])
        style: Any = {"size": _NAME, "ha": "center", "va": "center", "zorder": 2.5}
        style["bbox"] = {"color": COLOURS["paper"], "alpha": 0.75, "pad": 0.3, "linewidth": 0}
        for at, radius, name in zip(paper, radii, names, strict=False):
            name = shortened(name, _MOST_LETTERS)
            half = np.array([36 * text_width(name, _NAME) + 1, 0.58 * _NAME])
            for side in _SIDES:
                centre = np.clip(
                    at + side * (half + radius + 0.5), half * (1, -1), extent - half * (1, -1)
                )
                if not (np.abs(taken[:, :2] - centre) < taken[:, 2:] + half).all(axis=1).any():
                    taken = np.vstack([taken, [*centre, *half]])
                    x, y = self.scene.origin + centre / self.unit
                    self.axes.text(x, y, name, **style)
                    break

    def segments(self, ends: NDArray[Any], colour: str, width: float, zorder: float) -> PathPatch:
        """Draw straight lines. `ends` has two points for each."""
        return self._stroke(ends, [Path.MOVETO, Path.LINETO], colour, width, zorder)

    def arcs(self, ends: NDArray[Any], colour: str, width: float) -> None:
        start, end = ends[:, 0], ends[:, 1]
        bend = (start + end) / 2 + np.abs(end - start)[:, ::-1] * (0.15, -0.15)
        codes = [Path.MOVETO, Path.CURVE3, Path.CURVE3]
        self._stroke(np.stack([start, bend, end], axis=1), codes, colour, width, zorder=2)

    def _stroke(
        self, points: NDArray[Any], codes: list[Any], colour: str, width: float, zorder: float
    ) -> PathPatch:
        path = Path(points.reshape(-1, 2), np.tile(codes, len(points)))
        lines = PathPatch(path, fill=False, color=colour, linewidth=width)
        lines.set(zorder=zorder, capstyle="round")
        self.axes.add_artist(lines)
        return lines

    def borders(self, nodes: NDArray[Any]) -> Artist | None:
        """Lines between tiles of different communities. Returns their key, if there are any."""
        labels, sides = self._tiled(nodes, nodes["community"]), []
        for tiles, order in ((labels, [0, 1]), (labels.T, [1, 0])):
            left, right = tiles[:, :-1], tiles[:, 1:]
            row, column = np.nonzero((left != right) & (left >= 0) & (right >= 0))
            ends = np.array([(column + 1, row), (column + 1, row + 1)]).transpose(2, 0, 1)
            sides.append(ends[..., order])
        ends = self.scene.corner + np.concatenate(sides) * self.scene.backdrop.pitch
        if not len(ends):
            return None
        width = float(np.clip(self.pitch * 0.1, 0.15, 0.9))
        lines = self.segments(ends, COLOURS["ink"], width, zorder=2)
        lines.set_path_effects([withStroke(linewidth=2.2 * width, foreground=COLOURS["paper"])])
        return Line2D([], [], color=COLOURS["ink"], linewidth=0.9)

    def _tiled(self, nodes: NDArray[Any], values: NDArray[Any]) -> NDArray[np.int32]:
        pitch = self.scene.backdrop.pitch
        shape = np.round(self.scene.span / pitch).astype(int)
        places = (np.column_stack([nodes["x"], nodes["y"]]) - self.scene.corner) // pitch
        column, row = np.clip(places.astype(int), 0, shape - 1).T
        tiles = np.full(shape[::-1], _EMPTY, np.int32)
        tiles[row, column] = values
        return tiles

    def _draw_tiles(self, tiles: NDArray[Any], colours: Sequence[str], zorder: float) -> None:
        """Draw tiles, with one rectangle for each run of like ones in a row."""
        row, column = np.nonzero(np.diff(tiles, prepend=_EMPTY - 1, append=_EMPTY - 1))
        runs = np.flatnonzero(column < tiles.shape[1])
        if len(runs) > _MOST_RECTANGLES:
            left, top, right, bottom = self.scene.backdrop.bounds
            pixels = np.dstack([rgb(list(colours))[tiles], np.uint8(255) * (tiles != _EMPTY)])
            style: Any = {"interpolation": "none", "aspect": "auto", "zorder": zorder}
            self.axes.imshow(pixels, extent=(left, right, bottom, top), **style)
            return
        y, start, end = row[runs], column[runs], column[runs + 1]
        corners = np.array([(start, y), (end, y), (end, y + 1), (start, y + 1)])
        corners = self.scene.corner + corners.transpose(2, 0, 1) * self.scene.backdrop.pitch
        levels = tiles[y, start]
        # A hairline of the same colour hides the seams that viewers leave between shapes.
        hairline = min(0.2, 0.05 * self.pitch)
        for level in np.unique(levels[levels != _EMPTY]):
            outline = Path.make_compound_path_from_polys(corners[levels == level])
            patch = PathPatch(outline, color=colours[level], linewidth=hairline, zorder=zorder)
            self.axes.add_artist(patch).set_snap(False)

    def _draw_ends(self, cells: NDArray[Any]) -> dict[str, Artist]:
        legend: dict[str, Artist] = {}
        for role, (marker, pitches) in _ENDS.items():
            y, x = np.nonzero(cells == KINDS.index(role))
            size = pitches * float(np.clip(self.pitch, 4 if len(x) < 10 else 0, 12))
            style: Any = {"marker": marker, "mfc": COLOURS[role], "mec": COLOURS["ink"], "ls": ""}
            self.axes.plot(x, y, ms=size, mew=size / 16, zorder=6, clip_on=False, **style)
            legend[role] = Line2D([], [], ms=5.5 * pitches, mew=0.5, **style)
        return legend

    def _draw_shape(self, shape: Shape) -> None:
        colour, (x, y) = COLOURS[shape.role], shape.points[0]
        # Obstacles cover the tiles that reach into them, but not the graph.
        zorder = _ZORDERS.get(shape.role, 1.5) if shape.kind == "polygon" else 4
        if shape.kind == "polygon":
            self.axes.add_artist(Polygon(shape.points, color=colour, lw=0.2, zorder=zorder))
        elif shape.kind == "circle":
            self.axes.add_artist(Circle((x, y), shape.size, color=colour, lw=0, zorder=zorder))
        elif shape.kind == "line":
            width, zorder = shape.size * self.unit, 1.2 if shape.role == "rule" else zorder
            xs, ys = np.transpose(shape.points)
            self.axes.plot(xs, ys, color=colour, lw=width, clip_on=False, zorder=zorder)
        elif (size := min(shape.size * self.unit, SMALL + 2)) >= 4.2:
            self.axes.text(
                x, y, shape.text, size=max(size, 5), color=colour, ha="center", va="center"
            )
