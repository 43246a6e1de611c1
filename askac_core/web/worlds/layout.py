"""What is on the Worlds page."""

import json
from typing import Any

from dash import dcc, html

from askac_core.figures.palette import THEMES
from askac_core.web.components import aria, button, data, field, icon_button, panel
from askac_core.web.worlds.draft import Draft
from askac_core.worlds.catalog import BUILT_IN, load_world
from askac_core.worlds.cells import KINDS
from askac_core.worlds.text import MAX_BYTES

_BRUSHES = ("wall", "floor", "start", "goal", "lava", "hole")
_CANVAS_LABEL = "The world. Arrow keys move the cursor, and the space bar paints."
_HELP = (
    "Drag to paint; right-drag to erase. Shift adds a start or goal. "
    "Scroll to zoom; Alt-drag to pan."
)


def layout(**_query: str) -> html.Div:
    first = Draft.of(load_world("four-rooms"), "Built in")
    stores = [
        dcc.Store("worlds-first", data=first.model_dump(mode="json")),
        dcc.Store("worlds-file"),  # from the browser: a file's name and bytes
        dcc.Store("worlds-loaded"),  # from the server: a draft to show
        dcc.Store("worlds-draft"),  # from the browser: the draft after each stroke
        dcc.Store("worlds-picture"),  # from the server: what to draw over it
        dcc.Download("worlds-saved"),
    ]
    return html.Div([_sources(), _editor(), _report(), *stores], id="worlds", className="page")


def _sources() -> Any:
    options: Any = [{"label": name, "value": name, "title": BUILT_IN[name]} for name in BUILT_IN]
    built_in = dcc.Dropdown(options, id="worlds-built-in", placeholder="Choose…", clearable=False)
    paste = dcc.Textarea(id="worlds-text", placeholder="#####\n#S.G#\n#####", spellCheck=False)
    gym = dcc.Input(id="worlds-gym", placeholder="CliffWalking-v1", spellCheck=False)
    return panel(
        "Start from",
        field("A built-in world", built_in),
        html.Hr(),
        # The script enables it, so that no click comes before there is someone to hear it.
        button("Upload a file…", id="worlds-upload", disabled=True, **data(limit=str(MAX_BYTES))),
        html.Small(
            "A map in any dialect, a spreadsheet as CSV, or a Pinball table. Or drop it here."
        ),
        field("Paste a map or a table", paste),
        button("Read", id="worlds-read"),
        html.Hr(),
        html.Div(
            [field("A Gymnasium id", gym), button("Load", id="worlds-load")],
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


def _report() -> Any:
    return panel(
        "This world",
        field("Name", dcc.Input(id="worlds-name", maxLength=80, spellCheck=False)),
        html.Div(id="worlds-report", className="stack grow"),
        html.Div(id="worlds-open-refusal"),
        button("Download", id="worlds-download"),
        button("Open in Live", "primary", id="worlds-open"),
    )
