"""The coupling tree on paper, as a structure (Fig. 7) or a dendrogram (Fig. 16)."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.markers import MarkerStyle

from askac_core.figures.communities import option_colours
from askac_core.figures.palette import COMMUNITY_COLOURS, DROPPED_OPACITY
from askac_core.figures.printing.sheet import (
    COLOURS,
    SMALL,
    WIDTHS,
    Sheet,
    dot,
    house_style,
    new_sheet,
    text_width,
    wrapped,
)
from askac_core.figures.trees import Tree, dendrogram, hierarchy_ticks, structure
from askac_core.record.snapshot import Snapshot, option_name

_LABEL = SMALL - 1
_LEAF_INCHES = 0.15
_AXIS_INCHES = 0.55


@house_style()
def tree_sheet(
    snapshots: Mapping[str, Snapshot],
    form: str = "structure",
    width: str = "one",
    caption: str = "",
    focus: int | None = None,
) -> Sheet:
    """A panel for each title, one above another and on one scale.

    `form` is "structure" or "dendrogram". A structure always has the complex `focus`.
    """
    inches = WIDTHS[width] - _AXIS_INCHES
    trees = [printed_tree(snapshot, form, inches, focus) for snapshot in snapshots.values()]
    levels = max(tree.nodes["y"].max(initial=0) for tree in trees)
    if form == "structure":
        trees = [replace(tree, ticks=hierarchy_ticks(int(levels))) for tree in trees]
    tall = float(np.clip(0.2 * levels, 1.1, 2.8)) if form == "structure" else 1.6 + inches / 6
    sheet = new_sheet(width, len(trees) * (tall + 0.7))
    for place, ((title, snapshot), tree) in enumerate(zip(snapshots.items(), trees, strict=True)):
        axes = sheet.add_subplot(len(trees), 1, place + 1)
        if len(tree.nodes):
            frame_tree(axes, tree, (inches, tall))
            draw_tree(axes, tree, snapshot, form, (inches, tall))
        else:
            axes.set_axis_off()
            axes.text(0.5, 0.5, "Nothing is coupled.", ha="center", transform=axes.transAxes)
        axes.set_title(wrapped(f"{title}: {tree.note}" if title else tree.note, inches))
    wholes = "skill of skills" if trees[0].axis == "Level" else "complex"
    key = partial(dot, 4, mew=0, color=COLOURS["muted"])
    legend = {"skill": key("o"), wholes: key("s")}
    if not all(tree.nodes["alive"].all() for tree in trees):
        legend["dropped"] = key("s", alpha=DROPPED_OPACITY)
    sheet.add_legend(legend)
    sheet.add_caption(caption)
    return sheet


def printed_tree(snapshot: Snapshot, form: str, inches: float, focus: int | None = None) -> Tree:
    """Lay out as much of a tree as fits.

    A structure always has `focus` or, failing that, the complex that was chosen most often.
    """
    options = snapshot.options
    if form == "dendrogram":
        return dendrogram(options)
    uses = options["uses"] * (options["alive"] & (options["size"] > 1))
    if focus is None or not 0 <= focus < len(options):
        focus = int(uses.argmax()) if uses.any() else None
    return structure(
        options, int(inches / _LEAF_INCHES), [] if focus is None else [focus], snapshot.parts
    )


def frame_tree(axes: Axes, tree: Tree, inches: tuple[float, float]) -> None:
    """Draw the axis against which a tree stands."""
    axes.set_yticks([y for y, _ in tree.ticks], [word for _, word in tree.ticks])
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.grid(axis="y")
    low, high = tree.nodes["y"].min(), max(tree.nodes["y"].max(), tree.ticks[-1][0])
    margin = (high - low) * 0.07 / inches[1]
    axes.set(
        ylabel=wrapped(tree.axis, inches[1] + 0.4),
        xticks=[],
        ylim=(low - margin, high + 2 * margin),
    )


def draw_tree(
    axes: Axes, tree: Tree, snapshot: Snapshot, form: str, inches: tuple[float, float]
) -> None:
    nodes, (wholes, parts) = tree.nodes, tree.links.T
    if not len(nodes):
        return
    axes.set_xlim(-0.7, nodes["x"].max() + 0.7)
    colours = to_rgba_array(COMMUNITY_COLOURS)[option_colours(snapshot)[nodes["option"]]]
    colours[:, 3] = np.where(nodes["alive"], 1, DROPPED_OPACITY)
    points = np.column_stack([nodes["x"], nodes["y"]])
    crowded = len(wholes) > 120
    if form == "dendrogram":
        elbows = np.column_stack([nodes["x"][parts], nodes["y"][wholes]])
        paths, inks = np.stack([points[wholes], elbows, points[parts]], axis=1), colours[wholes]
    else:
        paths, inks = points[tree.links], to_rgba_array(COLOURS["muted"], colours[wholes, 3])
    axes.add_collection(
        LineCollection(list(paths), colors=inks, lw=0.45 if crowded else 0.8), autolim=False
    )

    is_skill = tree.at_bottom
    apart = inches[0] / (nodes["x"].max() + 1.4)
    size = min(5.0, 0.8 * 72 * apart)
    for rows, marker, wide in ((is_skill, "o", size), (~is_skill, "s", 2.2 if crowded else 4.2)):
        x, y = points[rows].T
        axes.scatter(x, y, wide**2, colours[rows], marker=MarkerStyle(marker), lw=0, zorder=3)
    _name_skills(axes, nodes[is_skill], apart)
    if form == "structure" or len(wholes) <= 40:
        scale = np.divide(inches, (np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())))
        _name_complexes(axes, tree, points * scale, paths * scale, scale)


def _name_skills(axes: Axes, skills: np.ndarray, apart: float) -> None:
    names, below = list(map(option_name, skills["option"])), axes.get_xaxis_transform()
    style: Any = {"size": _LABEL, "ha": "center", "va": "top", "transform": below}
    if apart <= _LABEL / 72:
        axes.text(skills["x"].mean(), -0.01, f"{len(names):,} skills", **style)
        return
    upright = text_width(max(names, key=len), _LABEL) + 0.04 > apart
    for x, name in zip(skills["x"], names, strict=True):
        axes.text(x, -0.01, name, rotation=90 * upright, **style)


def _name_complexes(
    axes: Axes, tree: Tree, points: np.ndarray, paths: np.ndarray, scale: np.ndarray
) -> None:
    """Name complexes from the top down, each where it covers no node, branch or other name.

    `points` and `paths` are in inches, of which a unit of each axis has `scale`.
    """
    along = np.linspace(0, 1, 120)[:, None, None, None]
    branches = (paths[:, :-1] * along + paths[:, 1:] * (1 - along)).reshape(-1, 2)
    taken = [(x, y, 0.03, 0.03) for x, y in points.tolist()]  # a centre, and half of each side
    nodes, right = tree.nodes, points[:, 0].max() + 0.1
    for row in sorted(np.flatnonzero(~tree.at_bottom), key=lambda row: -nodes["y"][row]):
        name = option_name(nodes["option"][row])
        half = np.array([text_width(name, _LABEL) / 2 + 0.012, 0.04])
        for side, up in ((1, 0.05), (-1, 0.05), (0, 0.09), (1, 0), (-1, 0), (0, -0.09)):
            offset = np.array([side * (half[0] + 0.035), up])
            centre, boxes = points[row] + offset, np.array(taken)
            covers = (np.abs(boxes[:, :2] - centre) < boxes[:, 2:] + half).all(axis=1).any()
            cuts = (np.abs(branches - centre) < half).all(axis=1).any()
            if not covers and not cuts and half[0] - 0.1 < centre[0] < right - half[0]:
                taken.append((*centre, *half))
                alpha = 1 if nodes["alive"][row] else 2 * DROPPED_OPACITY
                x, y = centre / scale
                axes.text(x, y, name, size=_LABEL, ha="center", va="center", alpha=alpha)
                break
