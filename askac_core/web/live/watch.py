"""The map and the tree of a session, as components that assets/modules/live/watch.mjs paints."""

from typing import Any

import dash_cytoscape
from dash import html

from askac_core.web.components import aria, data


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
