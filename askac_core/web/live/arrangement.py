"""The components that Live, Compare and a shared page have in common. Frames fill them in."""

from collections.abc import Collection
from typing import Any

import dash_cytoscape
from dash import html

from askac_core.session.session import UNITS
from askac_core.web.components import aria, button, data, icon_button, panel

_UNITS = {
    "action": "action",
    "decision": "decision",
    "episode": "episode",
    "communities": "community change",
    "coupling": "coupling",
}


def part(name: str, **props: Any) -> html.Div:
    """An element that shows the part of each frame that has this name."""
    return html.Div(disable_n_clicks=True, **data(part=name), **props)


def map_view(id: str, *over: Any) -> html.Div:
    # With constant elements and a preset layout, dash-cytoscape leaves direct edits alone.
    graph = dash_cytoscape.Cytoscape(
        id=id,
        elements=[],
        layout={"name": "preset", "fit": False},
        autoRefreshLayout=False,
        autoungrabify=True,
        autounselectify=True,
        className="graph",
        style={"position": "absolute", "inset": 0},
    )
    layers = [html.Canvas(), graph, html.Canvas(), html.Canvas(), *over]
    return html.Div(layers, className="map", role="group", **aria(label="The graph on its map"))


def panels(curves: Any) -> list[Any]:
    """Every panel but the toolbar and the transport, around a component that draws the curves."""
    return [
        _map_panel(),
        _tree_panel(),
        panel(
            "Learning",
            part("task"),
            curves,
            actions=[html.Small("by episode")],
            className="curves-panel",
        ),
        _inspector_panel(),
        panel("Events", part("events"), className="events-panel"),
    ]


def _map_panel() -> html.Section:
    trouble = html.Div(id="live-trouble", className="message error", role="alert", hidden=True)
    over = html.Div([trouble, part("notice")], className="notices")
    fit = icon_button("fit", "Fit the map", id="live-fit")
    return html.Section(
        [
            html.Header([html.H2("Graph"), part("map-tools", className="row grow"), fit]),
            html.Div([map_view("live-graph", over), part("picture")], className="views"),
            part("legend"),
            part("skills"),
        ],
        className="panel map-panel",
    )


def _tree_panel() -> Any:
    return panel(
        "Coupling tree",
        part("tree"),
        part("stack"),
        actions=[part("tree-tools")],
        className="tree-panel",
    )


def _inspector_panel() -> html.Section:
    body = part("inspector", className="panel-body", id="live-inspector")
    return html.Section(
        [part("preview"), body], className="panel inspector-panel", **aria(label="Inspector")
    )


def play_buttons() -> list[Any]:
    """Play, Pause, and the four buttons that move through a run."""

    def command(icon: str, label: str, key: str, name: str, **value: str) -> Any:
        return icon_button(icon, label, title=f"{label} ({key})", **data(command=name, **value))

    return [
        button(
            [html.I(className="icon icon-play"), "Play"],
            "primary",
            id="live-play",
            title="Space",
            **data(command="play"),
        ),
        command("pause", "Pause", "Space", "pause"),
        html.Span(className="divider"),
        command("start", "Go to the start", "Home", "seek", value="0"),
        command("back", "Step back", "←", "step", value="-1"),
        command("forward", "Step forward", "→", "step", value="1"),
        command("end", "Go to the end", "End", "end"),
    ]


def transport(clock: str, *buttons: Any, units: Collection[str] = UNITS) -> html.Fieldset:
    steps = [
        html.Option(text, value=unit, **data(key=str(key)))
        for key, (unit, text) in enumerate(_UNITS.items(), 1)
        if unit in units
    ]
    unit = data(view="unit") | aria(label="Step by")
    marks = [html.Li(kind, className=kind) for kind in ("coupling", "communities")]
    controls = [
        *play_buttons(),
        html.Label(["by", html.Select(steps, id="live-unit", **unit)]),
        html.Span(className="divider"),
        part("pace"),
        html.Span(className="divider"),
        *buttons,
        html.Span(className="grow"),
        part("status", role="status"),
        html.Span(clock, id="clock", **data(part="clock")),
    ]
    timeline = [part("timeline"), part("scrubber")]
    # The script enables it, so that no click comes before there is someone to hear it.
    return html.Fieldset(
        [
            html.Div(controls, className="row"),
            html.Div(
                [
                    html.Div(timeline, className="timeline grow"),
                    html.Ul(marks, className="keys marks"),
                ],
                className="row",
            ),
        ],
        className="transport panel",
        disabled=True,
    )
