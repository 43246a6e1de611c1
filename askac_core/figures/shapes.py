"""The shapes from which the picture of a world is made."""

from dataclasses import dataclass
from typing import Any, Literal

Bounds = tuple[float, float, float, float]  # least x, least y, greatest x, greatest y


@dataclass(frozen=True)
class Shape:
    """One shape of a picture, ready for JSON through `dataclasses.asdict`."""

    kind: Literal["polygon", "line", "circle", "text"]
    role: str  # its colour in a theme
    points: list[Any]  # [x, y] pairs; the centre alone for a circle or a text
    size: float = 0.0  # a line's width, a circle's radius or a text's height
    text: str = ""  # of any other kind, its name in a legend


def box(role: str, left: float, top: float, right: float, bottom: float) -> Shape:
    return Shape("polygon", role, [[left, top], [right, top], [right, bottom], [left, bottom]])
