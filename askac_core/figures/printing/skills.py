"""A sheet of small maps, one for each skill."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Patch
from numpy.lib.recfunctions import unstructured_to_structured

from askac_core.figures.palette import CATEGORIES
from askac_core.figures.printing.canvas import Canvas, Scene
from askac_core.figures.printing.maps import MapPanel, draw_edges
from askac_core.figures.printing.sheet import (
    COLOURS,
    LINE_HEIGHT,
    SMALL,
    WIDTHS,
    Sheet,
    dot,
    house_style,
    new_sheet,
    wrapped,
)
from askac_core.figures.skills import SkillMap

_START, _END = "#bfe0f5", CATEGORIES[6]
_LEAST_ARROW = 3.0  # points; on a finer map, one arrow stands for a block of states
_ROOM_FOR_ARROWS = 1.55  # inches, of a panel


@house_style()
def skills_sheet(skills: Sequence[SkillMap], where: MapPanel, width: str, caption: str) -> Sheet:
    """Draw a small map of each skill.

    `where` gives the world and a snapshot whose nodes have been placed.
    """
    scene, sheet_inches = Scene(where.world, where.params, where.snapshot.nodes), WIDTHS[width]
    has_titles = scene.backdrop.has_titles
    widest = _ROOM_FOR_ARROWS * (2 if has_titles else 1.4 if scene.aspect < 0.7 else 1)
    rows = -(-len(skills) // max(int(sheet_inches / widest), 2 - has_titles))
    columns = -(-len(skills) // rows)
    gap = 0.3 if has_titles else 0.1  # a world of several sheets must not run into the next
    room = sheet_inches / columns - gap
    inches, tall = scene.fitted(room, tallest=2.4)
    titles = [wrapped(skill.title, room, SMALL) for skill in skills]
    title_lines = max(len(title.splitlines()) for title in titles)
    sheet = new_sheet(width, rows * (tall + LINE_HEIGHT * title_lines + gap))
    sheet.set_layout_engine("constrained", w_pad=gap / 2.4, h_pad=gap / 2.4)
    for place, (skill, title) in enumerate(zip(skills, titles, strict=True)):
        canvas = Canvas(sheet.add_subplot(rows, columns, place + 1), scene, inches)
        canvas.axes.set_title(title, size=SMALL)
        legend = _draw_skill(canvas, skill, where)
    keys = {
        "can start here": Patch(color=_START),
        "first move": dot(6, "$→$", mew=0, color=COLOURS["ink"]),
        "ends here": dot(mew=0, color=_END),
    }
    if any(len(skill.joints) for skill in skills):
        keys["a part ends"] = dot(3.5, mfc="none", mec=_END)
    sheet.add_legend(keys | legend)
    sheet.add_caption(caption)
    return sheet


def _draw_skill(canvas: Canvas, skill: SkillMap, where: MapPanel) -> dict[str, Any]:
    starts, ends, joints = (
        unstructured_to_structured(at, names=["x", "y"])
        for at in (skill.starts, skill.ends, skill.joints)
    )
    if canvas.scene.backdrop.is_tiled:
        canvas.fill(starts, np.zeros(len(starts), int), [_START])
    else:
        draw_edges(canvas, where.snapshot)
        canvas.marks(starts, max(1.1 * canvas.pitch, 2.5), _START, _START, zorder=3)
    size = float(np.clip(0.75 * canvas.pitch, 3.5 if len(ends) < 10 else 0.8, 6))
    canvas.marks(ends, size, _END, COLOURS["paper"])
    canvas.marks(joints, 3, COLOURS["paper"], _END)
    _draw_arrows(canvas, skill)
    return canvas.draw_world()


def _draw_arrows(canvas: Canvas, skill: SkillMap) -> None:
    """Draw the first moves, with shafts and heads as one path.

    Lengths are worked out on paper, in points.
    """
    scene, length = canvas.scene, max(0.8 * canvas.pitch, _LEAST_ARROW)
    per_unit = canvas.unit * np.array([1, scene.aspect * scene.span[0] / scene.span[1]])
    moving = skill.headings.any(axis=1)
    points, headings = skill.starts[moving], skill.headings[moving]
    if scene.backdrop.is_tiled and canvas.pitch < _LEAST_ARROW:
        block = np.ceil(1.25 * _LEAST_ARROW / canvas.pitch) * np.array(scene.backdrop.pitch)
        kept = np.unique((points - scene.corner) // block, axis=0, return_index=True)[1]
        points, headings = points[kept], headings[kept]
    along, across = headings * length / per_unit, headings[:, ::-1] * (1, -1) * length / per_unit
    tips = points + along / 2
    tails = [points - along / 2, *(tips - 0.4 * along + side * across for side in (-0.25, 0.25))]
    lines = np.concatenate([np.stack([tail, tips], axis=1) for tail in tails])
    canvas.segments(lines, COLOURS["ink"], min(0.09 * length, 0.6), zorder=4)
