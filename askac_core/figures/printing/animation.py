"""A run as a GIF: the graph grows on its map, beside the coupling tree."""

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text
from PIL import Image, ImageDraw, ImageFont
from scipy.spatial import KDTree

from askac_core.figures.backdrop import actors
from askac_core.figures.communities import partition_summary
from askac_core.figures.palette import COMMUNITY_COLOURS, rgb
from askac_core.figures.placement import placed
from askac_core.figures.printing.canvas import PLOT_MARGIN, Canvas, Scene
from askac_core.figures.printing.maps import MapPanel, draw_agent, draw_graph
from askac_core.figures.printing.sheet import COLOURS, SMALL, WIDTHS, Sheet, house_style, wrapped
from askac_core.figures.printing.trees import draw_tree, frame_tree, printed_tree
from askac_core.record.history import History
from askac_core.worlds.base import WorldSource

_DPI, _NOTE = 140, SMALL - 0.5
_FRAME_MS, _COUPLING_MS, _LAST_FRAME_MS = 130, 600, 3000
_MAP_INCHES, _MARGIN, _HEAD = 3.1, 0.1, 0.4


def frame_steps(history: History, end: int, frames: int) -> list[int]:
    """Steps worth a frame, shared between discoveries and couplings: aimless walking gets none."""
    couplings = [event.step for event in history.events if event.kind == "coupling"]
    late = _spread(couplings, (frames - 1) * 2 // 5)
    early = _spread(history.edges["step"].tolist(), frames - 1 - len(late))
    return sorted({*early, *late, end})


def _spread(steps: list[int], most: int) -> list[int]:
    return [steps[int(at)] for at in np.linspace(0, len(steps) - 1, min(most, len(steps)))]


@house_style()
def gif(panels: Sequence[MapPanel], width: str = "two") -> bytes:
    """Draw a GIF with a frame for each panel.

    The tree is shown at the width of two columns, if there is one.
    """
    panels = [replace(panel, snapshot=placed(panel.snapshot)) for panel in panels]
    animator = _Animator(panels, width)
    last = animator.frame(panels[-1])
    palette = _Palette(last)
    earlier = [palette.indexed(animator.frame(panel)) for panel in panels[:-1]]
    first, *rest = *earlier, palette.indexed(last)
    complexes = [np.count_nonzero(panel.snapshot.options["size"] > 1) for panel in panels[:-1]]
    durations = np.where(np.diff(complexes, prepend=0) > 0, _COUPLING_MS, _FRAME_MS).tolist()
    file, timing = io.BytesIO(), {"duration": [*durations, _LAST_FRAME_MS], "loop": 0}
    first.save(file, "gif", save_all=True, append_images=rest, optimize=False, **timing)
    return file.getvalue()


class _Animator:
    """Draws the frames on one figure: what stands still once, and the rest over a copy."""

    def __init__(self, panels: Sequence[MapPanel], width: str) -> None:
        last, nodes = panels[-1], np.concatenate([panel.snapshot.nodes for panel in panels])
        self._nodes, scene = nodes, Scene(last.world, last.params, nodes, picture=True)
        plot, with_tree = PLOT_MARGIN * scene.backdrop.is_plot, width == "two"
        with_tree &= last.snapshot.counts["tree_height"] > 1
        inches, tall = scene.fitted(_MAP_INCHES + 0.6 * with_tree, tallest=2.8)
        tall = max(tall, 1.8 * with_tree)
        size = np.array([WIDTHS["two" if with_tree else "one"], tall + _HEAD + _MARGIN])
        self._sheet = Sheet(figsize=tuple(size), dpi=_DPI)
        self._agg = FigureCanvasAgg(self._sheet)

        def axes_at(*box: float) -> Axes:
            return self._sheet.add_axes(tuple(box / np.tile(size, 2)))

        left = _MARGIN + plot
        self._map = axes_at(left, left, inches, tall - plot)
        self._canvas = Canvas(self._map, scene, inches)
        self._tree_axes, left = None, left + inches + 0.55
        self._room = size[0] - left - 0.15, tall - 0.42
        if with_tree:
            self._tree_axes = axes_at(left, 0.52, *self._room)
            # The last tree's axis, so that the trees grow against one that stands still.
            self._last_tree = printed_tree(last.snapshot, "structure", self._room[0])
            frame_tree(self._tree_axes, self._last_tree, self._room)
        self._agg.draw()
        self._blank = self._background = self._agg.copy_from_bbox(self._sheet.bbox)
        self._source: WorldSource | None = None
        self._scenery: list[Artist] = []

    def frame(self, panel: MapPanel) -> Image.Image:
        snapshot, canvas = panel.snapshot, self._canvas
        if panel.world.source != self._source:  # the map or the task has changed
            self._set_scene(panel)
        canvas.draw_shapes([*actors(panel.world, snapshot), *panel.marks])
        draw_graph(canvas, snapshot)
        draw_agent(canvas, snapshot)
        artists = [*self._scenery, *_taken_from(self._map)]
        title = (
            f"{panel.title} · episode {min(snapshot.moment.episode, panel.params.total_episodes):,}"
        )
        title = wrapped(title, self._sheet.get_figwidth()).split("\n")[0]
        counts = " · ".join(partition_summary(snapshot, panel.world))
        artists.append(self._heading(_MARGIN, 0.17, title, weight="bold"))
        artists.append(self._heading(_MARGIN, 0.31, counts, size=_NOTE, color=COLOURS["muted"]))
        if axes := self._tree_axes:
            tree = printed_tree(snapshot, "structure", self._room[0])
            if tree.axis == self._last_tree.axis or tree.nodes["y"].max(initial=0) <= 1:
                draw_tree(axes, tree, snapshot, "structure", self._room)
            note = self._heading(axes.bbox.x0 / _DPI, 0.31, tree.note, size=_NOTE)
            artists += [*_taken_from(axes), note]

        self._paint(self._background, [one for one in artists if not isinstance(one, Text)])
        image = Image.fromarray(np.array(self._agg.buffer_rgba()))
        for artist in artists:
            if isinstance(artist, Text):
                _write(image, artist)
        return image

    def _set_scene(self, panel: MapPanel) -> None:
        """Paint into the background all of the world that lies under the graph."""
        self._source = panel.world.source
        self._canvas.scene = Scene(panel.world, panel.params, self._nodes, picture=True)
        self._canvas.draw_world()
        scenery, graph = _taken_from(self._map), 1 if self._canvas.shows_tiles else 2  # its zorder
        self._scenery = [artist for artist in scenery if artist.get_zorder() >= graph]
        self._paint(self._blank, [artist for artist in scenery if artist.get_zorder() < graph])
        self._background = self._agg.copy_from_bbox(self._sheet.bbox)

    def _paint(self, background: Any, artists: list[Artist]) -> None:
        self._agg.restore_region(background)
        for artist in sorted(artists, key=Artist.get_zorder):
            artist.draw(self._agg.get_renderer())

    def _heading(self, left: float, down: float, text: str, **style: Any) -> Text:
        up = self._sheet.get_figheight() - down
        return Text(left, up, text, transform=self._sheet.dpi_scale_trans, **style)


def _taken_from(axes: Axes) -> list[Artist]:
    """Empty the axes. What they held can still be drawn."""
    figure = axes.get_figure(root=True)
    held = [*axes.collections, *axes.patches, *axes.lines, *axes.images, *axes.texts]
    for artist in held:
        artist.remove()
        artist.axes = axes
        artist.set_figure(figure)  # type: ignore[arg-type]
    return list(held)


def _write(image: Image.Image, text: Text) -> None:
    """Paint a text with Pillow, since matplotlib would take ten times as long."""
    mask, baseline = _glyphs(text.get_text(), text.get_fontproperties(), text.get_rotation())
    x, y = text.get_transform().transform(text.get_position())
    left = x - mask.width * {"left": 0, "center": 0.5, "right": 1}[text.get_horizontalalignment()]
    above = {"top": 0, "center": mask.height / 2}.get(text.get_verticalalignment(), baseline)
    ink = np.array(to_rgb(text.get_color())) * (alpha := text.get_alpha() or 1) + 1 - alpha
    colour = (*(255 * ink).round().astype(int).tolist(), 255)
    image.paste(colour, (round(left), round(image.height - y - above)), mask)


@lru_cache(maxsize=1024)
def _glyphs(text: str, style: FontProperties, rotation: float) -> tuple[Image.Image, int]:
    """A text's mask, and how far down its baseline lies."""
    font = _font(findfont(style), style.get_size_in_points() * _DPI / 72)
    ascent, descent = font.getmetrics()
    mask = Image.new("L", (int(font.getlength(text)) + 1, ascent + descent))
    ImageDraw.Draw(mask).text((0, 0), text, 255, font)
    return mask.rotate(rotation, expand=True), ascent


_font = lru_cache(maxsize=16)(ImageFont.truetype)


class _Palette:
    """The palette that all frames share: the screen's exact colours, and one frame's blends."""

    def __init__(self, frame: Image.Image) -> None:
        blends = frame.convert("RGB").quantize(96, Image.Quantize.FASTOCTREE).getpalette()
        exact = rgb([*COMMUNITY_COLOURS, *COLOURS.values()])
        self._colours = np.vstack([exact, np.array(blends, np.uint8).reshape(-1, 3)])
        self._tree = KDTree(self._colours)
        self._places = np.zeros(2**24, np.uint8)  # by colour, counted from 1; 0 until it is seen
        # Of the frame before, from which the next differs in few pixels.
        self._pixels = np.zeros(frame.width * frame.height, "<u4")
        self._indices = np.zeros(len(self._pixels), np.uint8)

    def indexed(self, frame: Image.Image) -> Image.Image:
        """Turn a frame into indices of the palette.

        Pillow's own look-up is coarse, and would turn white to grey.
        """
        pixels = np.asarray(frame).view("<u4").ravel()
        changed = np.flatnonzero(pixels != self._pixels)
        colours = pixels[changed] & 0xFFFFFF
        new = np.unique(colours[self._places[colours] == 0])
        self._places[new] = 1 + self._tree.query(new.view(np.uint8).reshape(-1, 4)[:, :3])[1]
        self._pixels, self._indices[changed] = pixels, self._places[colours] - 1
        image = Image.frombytes("P", frame.size, self._indices.tobytes())
        image.putpalette(self._colours.tobytes())
        return image
