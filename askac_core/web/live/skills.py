"""The Skills layer: a page of small maps, each with a skill's starts, first moves and ends."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.backdrop import Backdrop, backdrop
from askac_core.figures.palette import CATEGORIES
from askac_core.figures.skills import SkillMap, most_used_options, skill_map
from askac_core.figures.words import counted
from askac_core.record.snapshot import option_name
from askac_core.service.commands import DescribeOptions
from askac_core.web.live.context import FrameContext
from askac_core.web.live.highlights import SECOND
from askac_core.web.live.markup import render

_MAPS_A_PAGE = 6
_MOST_SQUARES_ACROSS = 100  # on a finer map, one square stands for a block of states
_WIDE = 1.4  # a map with this many times its height across goes in two columns, not three


class SkillsPage(NamedTuple):
    options: list[int]
    note: str  # which they are, of how many
    number: int = 0
    is_last: bool = True
    is_of_one: bool = False  # an option and its parts


def skills_page(context: FrameContext) -> SkillsPage:
    """The chosen option with its parts, or else a page of all options, the most used first."""
    snapshot, chosen = context.snapshot, context.chosen_option
    alive = snapshot.options["alive"]
    if chosen is not None and chosen < len(alive) and alive[chosen]:
        parts = [part for part in context.parts_of(chosen) if alive[part]]
        fitting = parts[: _MAPS_A_PAGE - 1]
        some = f"{len(fitting)} of " * (len(fitting) < len(parts))
        note = f" and {some}its {counted(len(parts), 'part')}" * bool(parts)
        return SkillsPage([chosen, *fitting], option_name(chosen) + note, is_of_one=True)
    if not (count := int(alive.sum())):
        return SkillsPage([], "No skills yet")
    before = min(context.view.skills_page, (count - 1) // _MAPS_A_PAGE) * _MAPS_A_PAGE
    earlier = set(most_used_options(snapshot, before))
    options = [
        one for one in most_used_options(snapshot, before + _MAPS_A_PAGE) if one not in earlier
    ]
    note, last = counted(count, "option"), before + len(options)
    if count > _MAPS_A_PAGE:
        note = f"{before + 1:,} to {last:,} of {note}, the most used of each kind first"
    return SkillsPage(options, note, before // _MAPS_A_PAGE, last == count)


def skills_parts(context: FrameContext) -> dict[str, Any]:
    """The page's HTML, and what assets/modules/live/skills.mjs paints on its canvases."""
    if not context.shows_skills:
        return {"skills": ""}
    page, world, snapshot = skills_page(context), context.world, context.snapshot
    reports = context.ask(DescribeOptions(tuple(page.options))) if page.options else []
    if reports is None and context.unanswered:
        return {}  # what is on screen stays until the answer has come
    maps = [skill_map(report, world, snapshot) for report in reports or []]
    scene = backdrop(world, context.params, snapshot.nodes, picture=False)
    width, height = np.subtract(scene.bounds[2:], scene.bounds[:2]) / scene.pitch
    block = int(np.ceil(max(width, height) / _MOST_SQUARES_ACROSS))
    colours = {"start": CATEGORIES[0], "end": SECOND}
    html = render(
        "skills",
        context=context,
        page=page,
        maps=maps,
        columns=min(len(maps), 2 if width > _WIDE * height or len(maps) <= 4 else 3),
        colours=colours,
        has_arrows=any(one.headings.any() for one in maps),
        has_joints=any(len(one.joints) for one in maps),
        why_none=context.no_answer if page.options else "Skills appear as the agent finds them.",
    )
    drawn = {str(one.option): _thinned(one, scene, block) for one in maps}
    painted = {"scene": vars(scene), "block": block, "colours": colours, "maps": drawn}
    return {"skills": html, "skill-maps": painted}


def _thinned(skill: SkillMap, scene: Backdrop, block: int) -> dict[str, NDArray[np.float32]]:
    """A map's points, with at most one start and one end in each block of tiles."""

    def kept(points: NDArray[np.float32]) -> Any:
        if block == 1:
            return slice(None)
        across, down = ((points - scene.bounds[:2]) // np.multiply(scene.pitch, block)).T
        return np.unique(across + down * (_MOST_SQUARES_ACROSS + 1), return_index=True)[1]

    starts = kept(skill.starts)
    points = {
        "starts": skill.starts[starts],
        "headings": skill.headings[starts],
        "ends": skill.ends[kept(skill.ends)],
        "joints": skill.joints,
    }
    return {name: rows.astype(np.float32) for name, rows in points.items()}
