"""What is highlighted on the map, for whatever the inspector or a preview shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.palette import CATEGORIES
from askac_core.figures.skills import skill_map
from askac_core.record.events import Coupled
from askac_core.record.reports import OptionReport
from askac_core.record.snapshot import option_name
from askac_core.web.live.context import FrameContext

FIRST, SECOND, RESULT = CATEGORIES[4], CATEGORIES[6], CATEGORIES[2]


@dataclass(frozen=True)
class Area:
    points: NDArray[np.float32]
    colour: str
    filled: bool = False
    outlined: float = 2  # pixels


@dataclass(frozen=True)
class Highlight:
    areas: list[Area] = field(default_factory=list)  # all else is veiled
    pins: list[dict[str, Any]] = field(default_factory=list)
    route: NDArray[np.float32] = field(default_factory=lambda: np.zeros(0, np.float32))
    arrows: dict[str, NDArray[np.float32]] | None = None


def of_state(context: FrameContext, state: int) -> Highlight:
    return Highlight(pins=_pins(context, [(state, "")]))


def of_states(context: FrameContext, states: Any) -> Highlight:
    return Highlight([Area(context.points(states), RESULT)])


def of_option(context: FrameContext, report: OptionReport) -> Highlight:
    """Highlight an option's starts, its first action at each, its route and its subgoals."""
    skill = skill_map(report, context.world, context.snapshot)
    areas = [Area(skill.starts, FIRST, filled=True)] if len(skill.starts) else []
    if areas and len(skill.ends) > 1:
        areas.append(Area(skill.ends, SECOND, filled=True))
    arrows = {"points": skill.starts, "headings": skill.headings.astype(np.float32)}
    return Highlight(
        areas,
        _pins(context, zip(report.subgoals, map(option_name, report.skills), strict=True)),
        context.points(report.route),
        arrows if skill.headings.any() else None,
    )


def of_coupling(context: FrameContext, event: Coupled) -> Highlight:
    ends = context.snapshot.options["subgoal"]
    parts = [part for part in (event.first, event.second) if part < len(ends)]
    return Highlight(
        [
            Area(context.points(event.initiation), RESULT, filled=True, outlined=0),
            Area(context.points(event.first_initiation), FIRST, outlined=4.5),
            Area(context.points(event.second_initiation), SECOND),
        ],
        _pins(
            context, [(event.state, "here"), *((ends[part], option_name(part)) for part in parts)]
        ),
    )


def _pins(context: FrameContext, labels: Iterable[tuple[int, str]]) -> list[dict[str, Any]]:
    """One pin a state, with all its labels."""
    by_state: dict[int, list[str]] = {}
    for state, label in labels:
        by_state.setdefault(state, []).append(label)
    return [
        {"at": at, "label": ", ".join(words)}
        for state, words in by_state.items()
        if (at := context.point(state))
    ]
