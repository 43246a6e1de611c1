"""The look of plotly figures. Text and grid lines take the theme's colours in assets/dash.css."""

from typing import Any

from dash import dcc

GUIDE = {"color": "#8791a5", "width": 1}  # a line that is not data
_AXIS = {"automargin": True, "zeroline": False, "ticks": "", "title": {"standoff": 6}}

# A figure takes this as its `layout.template`.
TEMPLATE: dict[str, Any] = {
    "layout": {
        "font": {"family": "Inter, system-ui, sans-serif", "size": 11},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hoverlabel": {"bgcolor": "#1c2230", "bordercolor": "#1c2230", "font": {"color": "#fff"}},
    }
}
CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "showTips": False}


def plot(id: Any, figure: Any = None, **props: Any) -> dcc.Graph:
    """A graph that fills its parent, unless `style` gives it a height."""
    hidden = {"visible": False}
    blank = {"layout": {"template": TEMPLATE, "xaxis": hidden, "yaxis": hidden}}
    return dcc.Graph(id=id, figure=figure or blank, config=CONFIG, responsive=True, **props)
