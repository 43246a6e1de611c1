"""Runs side by side, as components that assets/modules/sessions/columns.mjs moves."""

from collections.abc import Sequence
from typing import Any

from dash import html

from askac_core.figures.charts import run_strokes
from askac_core.figures.palette import Stroke
from askac_core.web.components import aria, data
from askac_core.web.live.arrangement import map_view, part, play_buttons

MOST = 3
_LOOKS = {
    "layer": {"none": "Communities", "entropy": "Entropy", "value": "Value", "visits": "Visits"},
    "tree": {"structure": "Structure", "dendrogram": "By episode"},
}


def switches() -> list[html.Div]:
    def switch(look: str) -> html.Div:
        buttons = [
            html.Button(text, **data(look=look, value=value), **aria(pressed=str(not at).lower()))
            for at, (value, text) in enumerate(_LOOKS[look].items())
        ]
        return html.Div(buttons, className="switch", role="group", **aria(label=look.capitalize()))

    return list(map(switch, _LOOKS))


def body(
    names: Sequence[str], abouts: Sequence[str], agents: Sequence[str], curves: Any, key: str = ""
) -> list[Any]:
    """A column for each run, their curves, and the timeline. `key` keeps graphs' ids apart."""
    described = enumerate(zip(names, abouts, run_strokes(agents), strict=True))
    columns = [
        _column(name, about, stroke, f"compare-graph-{key}-{place}")
        for place, (name, about, stroke) in described
    ]
    return [
        html.Div(columns, className="columns"),
        html.Div(curves, className="panel curves"),
        _transport(),
    ]


def _column(name: str, about: str, stroke: Stroke, graph_id: str) -> html.Section:
    line = {"solid": "solid", "dot": "dotted"}.get(stroke.dash, "dashed")
    title = [
        html.I(style={"--colour": stroke.colour, "--line-style": line}),
        html.H2(html.A(name, href="#", title=f"Open {name} at this moment")),
        html.Small(about, className="grow", title=about),
        part("status"),
    ]
    notice = html.Div(className="message warning", role="status", hidden=True)
    graph = map_view(graph_id, html.Div(notice, className="notices"))
    return html.Section(
        [
            html.Header(title),
            html.Div([graph, part("tree"), part("clock")], className="pictures"),
            part("legend"),
        ],
        className="panel column",
        **aria(label=name),
    )


def _transport() -> html.Fieldset:
    controls = [
        *play_buttons(),
        html.Span(id="compare-timeline", className="grow"),
        html.Span("Episode", id="clock"),
    ]
    # The script enables it, so that no click comes before there is someone to hear it.
    return html.Fieldset(html.Div(controls, className="row"), className="panel", disabled=True)
