"""The charts and tables of the sweep that is shown, and the runs that a click on them opens."""

from typing import Any

from dash import (
    ALL,
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    no_update,
)
from dash.exceptions import PreventUpdate
from flask import request

from askac_core.errors import InputError
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.charts import HeatMap
from askac_core.figures.tables import Table
from askac_core.web.components import message, panel
from askac_core.web.context import routes
from askac_core.web.explore import tables
from askac_core.web.explore.choices import Choices, Controls
from askac_core.web.explore.opening import run_url
from askac_core.web.export import SUBJECT
from askac_core.web.plots import MOST_ABREAST, heat_map_figure, line_figure, plot

Props = dict[str, dict[str, Any]]  # to set, by the id of their component


def _charts(sweep: SweepData) -> dict[str, str]:
    """The titles of a sweep's charts, by the name of their figure."""
    charts = {"heatmap": "Heat map", "robustness": "Robustness"}
    charts |= {"transfer": "Transfer"} if sweep.tasks else {}
    charts |= {"curves": "Learning"} | ({"tests": "Tests"} if sweep.tested else {})
    return charts | ({} if sweep.tasks else {"convergence": "Convergence"})


def views(sweep: SweepData, controls: Controls) -> list[Any]:
    charts = [
        panel(
            [title, html.Small(id=f"explore-{name}-note")],
            plot(f"explore-{name}", className="grow"),
            actions=controls.of_curves() if name == "curves" else (),
        )
        for name, title in _charts(sweep).items()
    ]
    worlds = len(sweep.worlds)
    rows = {"--rows": -(-worlds // MOST_ABREAST)}
    return [
        html.Div(charts, className=f"charts grow {'of-worlds' * (worlds > 1)}", style=rows),
        html.Div(id="explore-table-view", className="table-view grow"),
        dcc.Store("explore-asked"),  # the sweep's id, and the values of the controls by name
        dcc.Store("explore-rows"),  # changes when the table has new rows to fetch
    ]


def drawn(choices: Choices, is_new: bool) -> Props:
    """Draw the open tab. Unless the choices are new, a table only fetches its rows again."""
    if choices.tab != "charts":
        # The grid's large script is loaded only once a table is asked for.
        grid = {"children": tables.grid(_table(choices))} if is_new else {}
        return {"explore-table-view": grid, "explore-rows": {"data": choices.sweep.done}}
    props: Props = {}
    for name in _charts(choices.sweep):
        drawing = choices.view(name).drawing
        chart, note = drawing.content, drawing.held
        if isinstance(chart, HeatMap):
            figure, note = heat_map_figure(chart), ", ".join(filter(None, [chart.label, note]))
        else:
            assert isinstance(chart, list)
            figure = line_figure(chart)
        props[f"explore-{name}"] = {"figure": figure}
        props[f"explore-{name}-note"] = {"children": note, "title": drawing.caption}
    return props


def _table(choices: Choices) -> Table:
    table = choices.view(choices.tab).drawing.content
    assert isinstance(table, Table)
    return table


clientside_callback(
    ClientsideFunction("explore", "follow"),
    Output("explore-asked", "data"),
    Input({"explore-choice": ALL}, "value"),
    State({"explore-choice": ALL}, "id"),
    State("explore-shown", "data"),
)

clientside_callback(
    ClientsideFunction("explore", "feedTable"),
    Input("explore-rows", "data"),
    # A grid installs its own feed once it is ready. A request to that means that ours is not in.
    Input("explore-table", "getRowsRequest", allow_optional=True),
    Input("explore-asked", "data"),
)

clientside_callback(
    "(click, asked) => (click ? { click, ...asked } : dash_clientside.no_update)",
    Output(SUBJECT, "data", allow_duplicate=True),
    Input("explore-export", "n_clicks"),
    State("explore-asked", "data"),
    prevent_initial_call=True,
)


@routes.post("/explore/rows")
def _send_rows() -> Any:
    asked = request.get_json()
    try:
        return tables.rows(_table(Choices.of(asked)), asked["request"])
    except InputError:  # deleted in another tab; the progress line says so
        return {"rows": [], "count": 0}


@callback(
    Output("url", "href", allow_duplicate=True),
    Output("explore-message", "children", allow_duplicate=True),
    inputs={
        "clicks": [
            Input("explore-heatmap", "clickData"),
            Input("explore-robustness", "clickData"),
            Input("explore-table", "cellClicked", allow_optional=True),
            Input("explore-open", "n_clicks"),
        ],
        "asked": State("explore-asked", "data"),
    },
    running=[(Output("explore-open", "disabled"), True, False)],
    prevent_initial_call=True,
)
def _open_run(clicks: list[Any], asked: dict[str, Any]) -> tuple[Any, Any]:
    if not (click := ctx.triggered[0]["value"]):
        raise PreventUpdate
    try:
        choices = Choices.of(asked)
        if ctx.triggered_id == "explore-open":
            run = choices.sweep.run_numbers(**choices.condition)[choices.chosen["seed"]]
        elif ctx.triggered_id == "explore-table":
            run = tables.clicked_run(_table(choices), click)
        else:
            run = click["points"][0]["customdata"]
        return run_url(choices.sweep, int(run)), None
    except InputError as error:
        return no_update, message(str(error))
