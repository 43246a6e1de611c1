"""Reading the standard `.cfg` tables: lines of `ball`, `target`, `start` and `polygon`."""

import re
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.pinball.world import PinballWorld
from askac_core.worlds.text import NUMBER, Line, lines_of, skipped_note

FORMS = {
    "ball": "ball RADIUS",
    "target": "target X Y RADIUS",
    "start": "start X Y [X Y …]",
    "polygon": "polygon X Y X Y X Y …",
}
MAX_CORNERS = 2_000
MAX_BALL_RADIUS = 0.25
_MAX_CHARACTERS = 200_000

_COMMENT = re.compile(r"#|//")
_STATEMENT = re.compile(rf"""[\s,;"']*({"|".join(FORMS)})[\s,;:="'(]+[-+.\d]""", re.IGNORECASE)


class _Statement(NamedTuple):
    line: int
    keyword: str
    numbers: NDArray[np.float64]

    def error(self, cause: str) -> InputError:
        return InputError(f"Line {self.line}: {cause}.")


def is_table(lines: list[Line]) -> bool:
    """Whether these lines are a Pinball table. One line such as "start 1 1" may be a map's note."""
    written = [line.text[:200] for line in lines if line.text.strip()]
    statements = sum(bool(_STATEMENT.match(text)) for text in written)
    return statements >= min(2, len(written))


def read_table(content: str | bytes, name: str = "table") -> PinballWorld:
    return table_from(lines_of(content), name)


def table_from(lines: list[Line], name: str, stored: bool = False) -> PinballWorld:
    """Read a table. A `stored` one may start inside its target, as format 1 let it."""
    if sum(len(line.text) for line in lines) > _MAX_CHARACTERS:
        raise InputError(f"The table is longer than the limit of {_MAX_CHARACTERS:,} characters.")
    found: dict[str, list[_Statement]] = {keyword: [] for keyword in FORMS}
    titles = []
    for line in lines:
        words = _words(line.text)
        if words and not any(found.values()) and _is_title(words):
            titles.append(line)
        elif words:
            statement = _statement(line.number, words)
            found[statement.keyword].append(statement)
    for keyword in ("ball", "target", "start"):
        if not found[keyword]:
            raise InputError(f"The table has no {keyword} line. Add `{FORMS[keyword]}`.")
        if keyword != "start" and len(found[keyword]) > 1:
            first, second, *_ = found[keyword]
            raise second.error(f"a second {keyword}; line {first.line} has the first")
    (ball,), (target,), starts, polygons = found.values()
    if sum(len(statement.numbers) for statement in starts + polygons) > 2 * MAX_CORNERS:
        raise InputError(f"The table has more than the limit of {MAX_CORNERS:,} points.")
    _check_places(ball, target, starts, polygons)
    for start in [] if stored else starts:
        gaps = np.hypot(*(start.numbers.reshape(-1, 2) - target.numbers[:2]).T)
        if gaps.min() < target.numbers[2]:
            raise start.error("a start is inside the target, so there is nothing to learn")
    world = PinballWorld(
        ball.numbers[0],
        target.numbers.tolist(),
        np.concatenate([start.numbers for start in starts]),
        [polygon.numbers for polygon in polygons],
        name,
    )
    world.notes = tuple(skipped_note(titles))
    return world


def _words(text: str) -> list[str]:
    text = _COMMENT.split(text, maxsplit=1)[0].lower()
    # Commas are decimal marks where there are no points and something else parts the words.
    if "." not in text and not re.match(r"""[\s,"']*[a-z]+["']?,""", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    return re.findall(r"""[^\s,;:="'()]+""", text)


def _is_title(words: list[str]) -> bool:
    """Whether a line is a title: not mostly numbers, nor a misspelt keyword with a number."""
    numbers = sum(bool(NUMBER.fullmatch(word)) for word in words)
    is_keyword = numbers and get_close_matches(words[0], FORMS, cutoff=0.7)
    has_fraction = any("." in word and NUMBER.fullmatch(word) for word in words[1:])
    return not (2 * numbers > len(words) or (is_keyword and (has_fraction or len(words) == 2)))


def _statement(line: int, words: list[str]) -> _Statement:
    keyword, *numbers = words
    if keyword not in FORMS:
        raise InputError(f"Line {line}: {keyword[:30]!r} is not one of {', '.join(FORMS)}.")
    for word in numbers:
        if not NUMBER.fullmatch(word):
            raise InputError(f"Line {line}: {word[:30]!r} is not a number.")
    statement, count = _Statement(line, keyword, np.array(numbers, float)), len(numbers)
    if keyword in ("start", "polygon") and count % 2:
        raise statement.error(f"the {keyword} has an odd number of coordinates ({count})")
    fits = {"ball": count == 1, "target": count == 3, "start": count >= 2, "polygon": count >= 4}
    if not fits[keyword]:
        raise statement.error(f"expected `{FORMS[keyword]}`, but found {count} numbers")
    if np.any(np.abs(statement.numbers - 0.5) > 1.5):
        raise statement.error("a number lies far off the table, which runs from 0 to 1")
    return statement


def _check_places(
    ball: _Statement, target: _Statement, starts: list[_Statement], polygons: list[_Statement]
) -> None:
    if not 0 < ball.numbers[0] <= MAX_BALL_RADIUS:
        raise ball.error(f"the ball's radius must be above 0 and at most {MAX_BALL_RADIUS}")
    if target.numbers[2] <= 0:
        raise target.error("the target's radius must be above 0")
    for statement in (target, *starts):
        for x, y in statement.numbers[: len(statement.numbers) // 2 * 2].reshape(-1, 2):
            if not (0 <= x <= 1 and 0 <= y <= 1):
                place = f"the {statement.keyword} at ({x:g}, {y:g})"
                raise statement.error(f"{place} is off the table, which runs from 0 to 1")
    # A target may stick out of an obstacle, so only the search for a route can refuse that.
    points = np.concatenate([start.numbers for start in starts]).reshape(-1, 2)
    owners = [start for start in starts for _ in start.numbers[::2]]
    for polygon in polygons:
        for index in np.flatnonzero(_contains(polygon.numbers.reshape(-1, 2), points)):
            place = "the start at ({:g}, {:g})".format(*points[index])
            raise owners[index].error(f"{place} is inside the obstacle on line {polygon.line}")


def _contains(corners: NDArray[np.float64], points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether the corners, seen from each point, go all the way round it."""
    offsets = np.r_[corners, corners[:1]] - points[:, None]
    turned = np.unwrap(np.arctan2(offsets[..., 1], offsets[..., 0]))
    return np.abs(turned[:, -1] - turned[:, 0]) > np.pi
