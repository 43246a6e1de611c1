"""What is on the Worlds page."""

import json
from typing import Any

from dash import dcc, html

from askac_core.errors import InputError
from askac_core.figures.palette import THEMES
from askac_core.web.components import aria, button, data, field, icon_button, message, once, panel
from askac_core.web.worlds.draft import Draft
from askac_core.web.worlds.loading import chosen_draft, listed_options
from askac_core.worlds.catalog import load_world
from askac_core.worlds.cells import KINDS
from askac_core.worlds.text import MAX_BYTES

_BRUSHES = ("wall", "floor", "start", "goal", "lava", "hole")
_CANVAS_LABEL = "The world. Arrow keys move the cursor, and the space bar paints."
_HELP = (
    "Drag to paint; right-drag to erase. Drag a start or goal to move it; Shift adds one. "
    "Scroll to zoom; Alt-drag to pan."
)


def layout(session: str | None = None, **_query: str) -> html.Div:
    """Lay out the page. With `session`, it opens on that session's world."""
    first, asked, refusal = Draft.of(load_world("four-rooms"), "Built in"), None, None
    try:
        asked = chosen_draft(f"session {session}").model_dump(mode="json") if session else None
    except InputError as error:
        refusal = message(str(error))
    stores = [
        dcc.Store("worlds-first", data=first.model_dump(mode="json")),
        dcc.Store("worlds-file"),  # from the browser: a file's name and bytes
        dcc.Store("worlds-loaded", data=asked),  # from the server: a draft to show
        dcc.Store("worlds-draft"),  # from the browser: the draft after each stroke
        dcc.Store("worlds-picture"),  # from the server: what to draw over it
        dcc.Download("worlds-saved"),
    ]
    return html.Div(
        [_sources(), _editor(), _report(refusal), *stores], id="worlds", className="page"
    )


def _sources() -> Any:
    listed = dcc.Dropdown(
        listed_options(), id="worlds-listed", placeholder="Choose…", clearable=False
    )
    success = dcc.Input(id="worlds-success", placeholder="reward>0, or state=15")
    directed = dcc.Checklist(["Listed edges are one-way"], [], id="worlds-directed")
    paste = dcc.Textarea(id="worlds-text", placeholder="#####\n#S.G#\n#####", spellCheck=False)
    gym = dcc.Input(id="worlds-gym", placeholder="Taxi-v4?is_rainy=true", spellCheck=False)
    return panel(
        "Start from",
        field("One of yours, or built in", listed),
        html.Hr(),
        # The script enables it, so that no click comes before there is someone to hear it.
        button("Upload a file…", id="worlds-upload", disabled=True, **data(limit=str(MAX_BYTES))),
        html.Small("A map, a Pinball table, a graph or a log of transitions. Or drop it here."),
        field("Paste a map or a table", paste),
        html.Div([directed, button("Read", id="worlds-read")], className="worlds-inline"),
        html.Hr(),
        field("A Gymnasium id", gym),
        html.Div(
            [field("Success, if it does not say", success), button("Load", id="worlds-load")],
            className="worlds-inline",
        ),
        html.Hr(),
        _generator(),
    )


def _generator() -> html.Fieldset:
    def number(label: str, name: str, value: int) -> Any:
        return field(label, dcc.Input(value, "number", id=f"worlds-{name}", step=1))

    kinds = dcc.RadioItems(["Rooms", "Maze", "Empty"], "Rooms", inline=True, id="worlds-kind")
    numbers = [
        number("Rows", "rows", 3),
        number("Columns", "columns", 4),
        number("Room size", "size", 7),
        number("Door width", "door", 1),
        number("Seed", "seed", 0),
        button("Generate", id="worlds-generate"),
    ]
    legend = html.Legend("A new map", className="field-label")
    return html.Fieldset([legend, kinds, html.Div(numbers, className="worlds-numbers")])


def _editor() -> Any:
    brushes = [
        button(
            [html.Span(className="worlds-swatch"), kind.capitalize()],
            "quiet",
            **data(brush=str(KINDS.index(kind))),
        )
        for kind in _BRUSHES
    ]
    tools = [
        html.Div(brushes, className="worlds-brushes", role="group", **aria(label="Brush")),
        button("Undo", "quiet", id="worlds-undo", title="Ctrl+Z"),
        button("Redo", "quiet", id="worlds-redo", title="Ctrl+Shift+Z"),
        icon_button("fit", "Fit to the window", id="worlds-fit"),
    ]
    canvas = html.Canvas(
        id="worlds-canvas",
        tabIndex=0,
        role="application",
        **aria(label=_CANVAS_LABEL),
        **data(themes=json.dumps(THEMES), kinds=json.dumps(KINDS)),
    )
    footer = [html.Small(_HELP, className="grow"), html.Output(id="worlds-cursor")]
    return panel(
        "Preview",
        html.Div(id="worlds-refusal"),
        html.Div(canvas, className="worlds-stage grow"),
        html.Div(footer, className="row worlds-footer"),
        actions=tools,
    )


def _report(refusal: Any) -> Any:
    ends = [
        field("Start", dcc.Input(id="worlds-start", spellCheck=False)),
        field("Goal", dcc.Input(id="worlds-goal", spellCheck=False)),
        button("Set", id="worlds-set"),
    ]
    keeping = [
        button("Save", id="worlds-save", title="List it on every page"),
        button("Download", id="worlds-download"),
        button("Delete", "danger", id="worlds-delete", disabled=True),
    ]
    return panel(
        "This world",
        field("Name", dcc.Input(id="worlds-name", maxLength=80, spellCheck=False)),
        html.Div(ends, id="worlds-ends", hidden=True),
        html.Div(id="worlds-report", className="stack grow"),
        html.Div(refusal, id="worlds-open-refusal"),
        html.Div(keeping, className="worlds-keeping"),
        button("Open in Live", "primary", id="worlds-open", **once()),
    )
