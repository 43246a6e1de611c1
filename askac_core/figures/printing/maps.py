"""The graph on its world: communities and subgoals, or a layer such as entropy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.markers import CARETRIGHT, MarkerStyle
from matplotlib.patches import Patch
from numpy.typing import NDArray

from askac_core.figures.backdrop import Shape, actors
from askac_core.figures.communities import community_colours, edge_rows, rows_of
from askac_core.figures.layers import LEVELS, NO_VALUE, ColourScale, layer
from askac_core.figures.names import node_labels
from askac_core.figures.palette import COMMUNITY_COLOURS, ramp
from askac_core.figures.placement import placed
from askac_core.figures.printing.canvas import Canvas, Scene
from askac_core.figures.printing.sheet import (
    COLOURS,
    LINE_HEIGHT,
    SMALL,
    WIDTHS,
    Sheet,
    dot,
    house_style,
    new_sheet,
    text_width,
    wrapped,
)
from askac_core.figures.words import number
from askac_core.params import Params
from askac_core.record.snapshot import Snapshot
from askac_core.worlds.base import World

_BAR_INCHES = 0.55


@dataclass(frozen=True)
class MapPanel:
    """A world and its graph at one moment."""

    world: World
    params: Params
    snapshot: Snapshot
    title: str = ""
    marks: Sequence[Shape] = ()  # such as frames around the cells that were edited


@house_style()
def map_sheet(
    panels: Sequence[MapPanel], shown: str = "communities", width: str = "one", caption: str = ""
) -> Sheet:
    """One map or a strip of them. `shown` is "communities" or one of LAYERS, on one scale."""
    panels = [replace(panel, snapshot=placed(panel.snapshot)) for panel in panels]
    every_node = np.concatenate([panel.snapshot.nodes for panel in panels])
    picture = len(panels) == 1 and shown == "communities"
    scenes = [Scene(p.world, p.params, every_node, picture) for p in panels]
    rows = -(-len(panels) // (2 if width == "one" else 4))
    columns = -(-len(panels) // rows)
    room = (WIDTHS[width] - 0.02 - _BAR_INCHES * (shown != "communities")) / columns - 0.09
    titles = [wrapped(panel.title, room, SMALL) for panel in panels]
    title_lines = max(len(title.splitlines()) for title in titles)
    tallest = 4.6 if scenes[0].backdrop.is_tiled else 6.4  # a graph needs room for its names
    inches, tall = scenes[0].fitted(room, tallest=min(1.1 * WIDTHS[width], tallest))
    sheet = new_sheet(width, rows * (tall + LINE_HEIGHT * title_lines + 0.1))

    legend: dict[str, Artist] = {}
    if shown != "communities":
        thresholds = sorted({panel.params.entropy_threshold for panel in panels})
        levels, scale = layer(shown, every_node, thresholds[-1], panels[-1].params.criterion)
        if scale.no_value and (levels == NO_VALUE).any():
            legend[scale.no_value] = Patch(color=COLOURS["no_value"])
    for place, (panel, scene) in enumerate(zip(panels, scenes, strict=True)):
        canvas = Canvas(sheet.add_subplot(rows, columns, place + 1), scene, inches)
        canvas.axes.set_title(titles[place], size=SMALL)
        if shown == "communities":
            legend |= draw_graph(canvas, panel.snapshot)
        else:
            ours, levels = np.split(levels, [len(panel.snapshot.nodes)])
            legend |= _draw_layer(canvas, panel.snapshot, ours, shown)
        moving = actors(panel.world, panel.snapshot)
        moving = [shape for shape in moving if scene.picture or shape.text in ("start", "goal")]
        canvas.label(*node_labels(panel.world, panel.snapshot), frames=moving)
        legend |= canvas.draw_world([*moving, *panel.marks])
    if shown != "communities":
        _add_colour_bar(sheet, shown, scale, thresholds, rows * tall)
    sheet.add_legend(legend)
    sheet.add_caption(caption)
    return sheet


def draw_graph(canvas: Canvas, snapshot: Snapshot) -> dict[str, Artist]:
    """Draw the nodes, edges and subgoals, and return what a legend should say."""
    nodes, colours = snapshot.nodes, community_colours(snapshot)
    if canvas.shows_tiles:
        canvas.fill(nodes, colours, COMMUNITY_COLOURS)
    else:
        draw_edges(canvas, snapshot)
        canvas.dots(nodes, colours, COMMUNITY_COLOURS)
    return _draw_subgoals(canvas, nodes, np.array(COMMUNITY_COLOURS)[colours], 0.8)


def draw_agent(canvas: Canvas, snapshot: Snapshot) -> None:
    here = rows_of(snapshot.nodes, [snapshot.state])
    size = max(canvas.pitch * 0.9, 5)
    canvas.marks(snapshot.nodes[here[here >= 0]], size, COLOURS["agent"], COLOURS["paper"])


def _draw_layer(
    canvas: Canvas, snapshot: Snapshot, levels: NDArray[np.uint8], name: str
) -> dict[str, Artist]:
    nodes, colours = snapshot.nodes, [*ramp(name, LEVELS), COLOURS["no_value"]]
    if not canvas.scene.backdrop.is_tiled:
        draw_edges(canvas, snapshot)
        canvas.dots(nodes, levels, colours)
        return _draw_subgoals(canvas, nodes, np.array(colours)[levels], 0.8)
    canvas.fill(nodes, levels, colours)
    legend = {"community border": border} if (border := canvas.borders(nodes)) else {}
    return legend | _draw_subgoals(canvas, nodes, np.full(len(nodes), COLOURS["paper"]), 0.4)


def draw_edges(canvas: Canvas, snapshot: Snapshot) -> None:
    points = np.column_stack([snapshot.nodes["x"], snapshot.nodes["y"]])
    crowding = max(len(snapshot.edges) / (2 * len(points) or 1), 1)  # a grid's is 1
    width = float(np.clip(canvas.pitch * 0.09 / crowding, 0.2, 0.9))
    ends, ground = points[edge_rows(snapshot)], canvas.scene.backdrop
    # A long edge bends, or it would hide among the short ones along its way.
    long = ground.is_tiled & (np.abs(ends[:, 1] - ends[:, 0]) > np.multiply(ground.pitch, 4)).any(1)
    canvas.segments(ends[~long], COLOURS["edge"], width, zorder=2)
    canvas.arcs(ends[long], COLOURS["edge"], width)


def _draw_subgoals(
    canvas: Canvas, nodes: NDArray[Any], fills: NDArray[np.str_], share: float
) -> dict[str, Artist]:
    subgoals, fills = nodes[nodes["subgoal"]], fills[nodes["subgoal"]]
    size = float(np.clip(canvas.pitch * share, 0.3, 11))
    if len(subgoals) < 200:  # few enough to be larger than their cells
        size = max(size, 3 * share)
    for fill in np.unique(fills):
        canvas.marks(subgoals[fills == fill], size, fill, COLOURS["subgoal"], zorder=5)
    return {"subgoal": dot(mfc="none", mec=COLOURS["subgoal"])} if len(subgoals) else {}


def _add_colour_bar(
    sheet: Sheet, name: str, scale: ColourScale, thresholds: list[float], inches: float
) -> None:
    colours = ScalarMappable(cmap=ListedColormap(ramp(name, LEVELS)))
    shrink = min(1, 2.4 / inches)
    bar = sheet.add_colour_bar(colours, shrink=shrink, aspect=shrink * inches / 0.1)
    ticks = scale.ticks if inches > 0.8 else [scale.ticks[0], scale.ticks[-1]]
    bar.set_ticks([place for place, _ in ticks], labels=[word for _, word in ticks])
    label = scale.label
    if scale.mark:
        for threshold in thresholds:
            _mark_threshold(bar.ax, threshold and scale.mark[0] * threshold / thresholds[-1])
        marked = f"▸ threshold {', '.join(map(number, thresholds))}"
        fits = text_width(f"{label}  ({marked})") < shrink * inches
        label += f"  ({marked})" if fits else "\n▸ threshold"
    bar.set_label(label, size=SMALL + 0.5)


def _mark_threshold(bar: Axes, place: float) -> None:
    bar.axhline(place, color=COLOURS["paper"], linewidth=1.4)
    bar.add_artist(
        Line2D([0], [place], marker=MarkerStyle(CARETRIGHT), ms=4, c=COLOURS["ink"], clip_on=False)
    )
