"""Why a coupling happened, on one sheet: the criterion's evidence, and Eq. 9 on the map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patches import Patch, Rectangle

from askac_core.figures import evidence
from askac_core.figures.captions import caption as event_caption
from askac_core.figures.captions import state_name
from askac_core.figures.palette import CATEGORIES
from askac_core.figures.placement import placed
from askac_core.figures.printing.canvas import Canvas, Scene
from askac_core.figures.printing.charts import draw_matrix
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
    text_width,
    wrapped,
)
from askac_core.figures.words import counted, number
from askac_core.record.events import Coupled
from askac_core.record.snapshot import option_name

_MOST_ROWS, _MOST_COLUMNS, _MOST_TABLES = 8, 6, 4
_ROW_INCHES = 0.16


@house_style()
def why_sheet(event: Coupled, where: MapPanel, width: str, caption: str) -> Sheet:
    """Draw the evidence for a coupling.

    `where` gives the map: the world at the coupling, and a snapshot from then or later.
    """
    inches, abreast = WIDTHS[width], 1 if width == "one" else 2
    snapshot = placed(where.snapshot)
    scene = Scene(where.world, where.params, snapshot.nodes)
    map_inches, map_height = scene.fitted(inches / 3 - 0.1, tallest=2.0)
    story = _story(event, where, inches - 0.1)
    joint = evidence.joint(event.evidence, _MOST_ROWS, keep=(event.first, event.second))
    tables = {
        name: evidence.worded(_ranked(table, event), lambda at: state_name(where.world, at))
        for name, table in list(evidence.tables(event.evidence).items())[:_MOST_TABLES]
        if table
    }
    if joint and len(tables) > 1:
        tables.pop("pairs", None)
    heights = [
        _ROW_INCHES * (min(_length(table), _MOST_ROWS) + 2) + 0.2 for table in tables.values()
    ]
    heights += [0.2 * len(joint.firsts) + 0.75] if joint else []
    bands = [max(heights[at : at + abreast]) for at in range(0, len(heights), abreast)]
    bands = [LINE_HEIGHT * len(story.splitlines()) + 0.12, *bands, map_height + 0.42]

    sheet = new_sheet(width, sum(bands))
    top, *middle, bottom = sheet.subfigures(len(bands), squeeze=False, height_ratios=bands).flat
    top.text(0.05 / inches, 0.5, story, va="center", linespacing=1.35)
    slots = [part for band in middle for part in band.subfigures(1, abreast, squeeze=False)[0]]
    for place, (name, table) in enumerate(tables.items()):
        room = inches / abreast - 0.15, bands[1 + place // abreast] - 0.3
        _draw_table(slots[place].add_subplot(), evidence.heading(name), table, *room)
    if joint:
        _draw_joint(slots[len(tables)].add_subplot(), joint, event, inches / abreast - 0.7)

    sets = [
        (f"First: {option_name(event.first)}", event.first, event.first_initiation),
        (f"Second: {option_name(event.second)}", event.second, event.second_initiation),
        (f"Eq. 9: {option_name(event.complex)}", event.complex, event.initiation),
    ]
    nodes, paint = snapshot.nodes, (COLOURS["floor"], CATEGORIES[0])
    for axes, (title, option, states) in zip(bottom.subplots(1, 3), sets, strict=True):
        canvas = Canvas(axes, scene, map_inches)
        axes.set_title(f"{title}\n{counted(len(states), 'state')}", size=SMALL)
        inside = np.isin(nodes["state"], states)
        if scene.backdrop.is_tiled:
            canvas.fill(nodes[inside], np.ones(inside.sum(), int), paint)
        else:
            draw_edges(canvas, snapshot)
            canvas.dots(nodes, inside.astype(int), (COLOURS["no_value"], paint[1]))
        canvas.draw_world()
        size = float(np.clip(canvas.pitch, 3.5, 7))
        for state, fill, ring in (
            (snapshot.options["subgoal"][option], "paper", "subgoal"),
            (event.state, "agent", "paper"),
        ):
            canvas.marks(nodes[nodes["state"] == state], size, COLOURS[fill], COLOURS[ring])
    legend = {
        "can start here": Patch(color=paint[1]),
        "ends here": dot(mfc="none", mec=COLOURS["subgoal"]),
        "coupled here": dot(color=COLOURS["agent"], mew=0),
    }
    sheet.add_legend(legend)
    sheet.add_caption(caption)
    return sheet


def _story(event: Coupled, where: MapPanel, inches: float) -> str:
    facts = {
        "Criterion": event.criterion,
        **evidence.facts(event.evidence),
        f"Q of {option_name(event.complex)}": number(event.value, 4),
    }
    lines = [
        f"Episode {event.episode:,}. {event_caption(event, where.world)}",
        event.reason,
        ";  ".join(evidence.formula(where.params)),
        ";  ".join(f"{name} = {value}" for name, value in facts.items()),
    ]
    return wrapped("\n".join(filter(None, lines)), inches)


def _length(table: dict[str, list[Any]]) -> int:
    return len(next(iter(table.values())))


def _ranked(table: dict[str, list[Any]], event: Coupled) -> dict[str, list[Any]]:
    """Sort the rows, since few fit: the option that was coupled, then the likeliest."""
    blank = [0] * _length(table)
    others = np.not_equal(table.get("option", blank), event.first)
    order = np.lexsort((-np.array(table.get("p", blank), float), others))
    return {name: [column[row] for row in order] for name, column in table.items()}


def _draw_table(
    axes: Axes, title: str, table: dict[str, list[str]], inches: float, tall: float
) -> None:
    columns = [[name, *cells[:_MOST_ROWS]] for name, cells in table.items()][:_MOST_COLUMNS]
    letters = np.array([max(map(len, column)) + 2 for column in columns])
    longest = int(inches / text_width("n", SMALL)) - 1
    while letters.sum() > longest:
        letters[letters.argmax()] -= 1
    hidden = _length(table) - _MOST_ROWS
    axes.set_title(title + (f" ({hidden:,} more in the data)" if hidden > 0 else ""))
    axes.set(xlim=(0, letters.sum()), ylim=(max(len(columns[0]), tall / _ROW_INCHES) - 0.5, -0.5))
    axes.set_axis_off()
    for y, width in ((-0.5, 0.7), (0.5, 0.4), (len(columns[0]) - 0.5, 0.7)):
        axes.axhline(y, color=COLOURS["ink"], linewidth=width, clip_on=False)
    for column, room, right in zip(columns, letters, letters.cumsum(), strict=True):
        for row, cell in enumerate(column):
            word = cell if len(cell) < room - 1 else cell[: room - 3] + "…"
            axes.text(right - 0.3, row, word, size=SMALL, ha="right", va="center_baseline")


def _draw_joint(axes: Axes, joint: evidence.Joint, event: Coupled, inches: float) -> None:
    cell = (inches / len(joint.seconds), 0.2)
    columns, rows = (list(map(option_name, ids)) for ids in (joint.seconds, joint.firsts))
    draw_matrix(axes, joint.p, columns, rows, cell, Normalize(0), "probability", _chance)
    axes.invert_yaxis()
    rest = f" ({number(joint.hidden, 2)} not shown)" if joint.hidden >= 0.005 else ""
    axes.set(title=f"p(o, o′){rest}", xlabel="Second, o′", ylabel="First, o")
    if event.first in joint.firsts and event.second in joint.seconds:
        corner = joint.seconds.index(event.second) - 0.5, joint.firsts.index(event.first) - 0.5
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, color=COLOURS["agent"], clip_on=False))


def _chance(p: float) -> str:
    return f"{p:.3f}".removeprefix("0") if p >= 0.0005 else "·"
