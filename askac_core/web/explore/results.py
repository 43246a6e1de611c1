"""The right of the page: one sweep, its progress, its charts and its tables."""

from typing import Any

from dash import (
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
from askac_core.experiments.metrics import COLUMNS, METRICS
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.captions import axis_label, described, parameter_label
from askac_core.params import SETTINGS
from askac_core.web.components import button, field, message, panel
from askac_core.web.context import folder, routes
from askac_core.web.explore import charts, tables
from askac_core.web.explore.library import Library
from askac_core.web.explore.opening import run_url
from askac_core.web.explore.view import VIEW_INPUT, VIEW_STATE, View, chooser, value_label, varied
from askac_core.web.export import SUBJECT
from askac_core.web.plots import plot

_TABS = {"charts": "Charts", "conditions": "Conditions", "runs": "Runs"}
_SWEEP = State("explore-shown", "data")


def controls(result: SweepData) -> html.Div:
    def among(name: str, values: list[Any], chosen: int, width: int = 0) -> Any:
        labels = [value_label(name.removeprefix("at "), value) for value in values]
        fitting = 52 + 7 * min(max(map(len, labels)), 16)
        return chooser(name, dict(enumerate(labels)), chosen, width or fitting)

    def default(name: str, values: list[Any]) -> int:
        usual = SETTINGS[name].default if name in SETTINGS else None
        return values.index(usual) if usual in values else len(values) - 1

    measure = field("Measure", chooser("metric", METRICS, "final_decisions", 190))
    fields = []
    if len(parameters := {name: parameter_label(name) for name in varied(result)}) > 1:
        first, second, *others = parameters
        fields.append(field("Against", chooser("along", parameters, first, 150)))
        if others:
            fields.append(field("and", chooser("across", parameters, second, 150)))
    fields += [
        field(axis_label(name), among(f"at {name}", values, default(name, values)))
        for name, values in result.axes.items()
        if len(values) > 1
    ]
    fields = [html.Div(measure, className="not-for-runs"), html.Div(fields, className="for-charts")]
    if len(agents := result.axes["agent"]) > 1:
        labels = dict(enumerate(value_label("agent", agent) for agent in agents))
        baseline = field("Baseline", chooser("baseline", labels, 0, 130))
        fields.append(html.Div(baseline, className="for-conditions"))
    opening = [
        html.Div(
            field("Seed to open", among("seed", result.seeds, 0, 84)), className="not-for-runs"
        ),
        html.Div(button("Open in Live", id="explore-open"), className="for-charts"),
    ]
    hint = html.Small(
        "Click a heading to sort, and a row to open its run in Live.", className="for-tables"
    )
    return html.Div(
        [*fields, hint, html.Div(opening, className="row opening")], className="row wrap controls"
    )


def tabs() -> dcc.RadioItems:
    return dcc.RadioItems(_TABS, "charts", id="explore-tab", inline=True, className="tabs")


def views() -> list[Any]:
    def chart(name: str, title: str, *actions: Any) -> Any:
        heading = [title, html.Small(id=f"explore-{name}-note")]
        return panel(heading, plot(f"explore-{name}", className="grow"), actions=actions)

    by = {"episode": "by episode", "steps": "by steps"}
    curve_choices = (
        field("Curve", chooser("column", COLUMNS, "decisions", 112)),
        field("Against", chooser("by", by, "episode", 122)),
    )
    four = [
        chart("heat-map", "Heat map"),
        chart("robustness", "Robustness"),
        chart("curves", "Learning", *curve_choices),
        chart("convergence", "Convergence"),
    ]
    return [
        html.Div(four, className="charts grow"),
        html.Div(id="explore-table-view", className="table-view grow"),
        dcc.Store("explore-query"),
    ]


def _current(sweep: str, controls: Any) -> tuple[SweepData, View]:
    try:
        result = Library(folder()).result(sweep)
    except InputError:  # deleted in another tab; the progress line says so
        raise PreventUpdate from None
    return result, View.of(result, controls)


_SHOWN = {
    "sweep": _SWEEP,
    "tab": Input("explore-tab", "value"),
    "controls": VIEW_INPUT,
    "done": Input("explore-done", "data"),
}


@callback(
    [Output(f"explore-{name}", "figure") for name in charts.CHARTS],
    [Output(f"explore-{name}-note", "children") for name in charts.CHARTS],
    inputs=_SHOWN,
    # An answer is thrown away if it is asked for again before it arrives.
    running=[(Output("explore-timer", "disabled"), True, False)],
)
def _draw(sweep: str, tab: str, controls: Any, done: int) -> list[Any]:
    if tab != "charts":
        raise PreventUpdate
    result, view = _current(sweep, controls)
    held_in_cells = described(view.but(view.along, view.across))
    held_in_curves = described(view.but(charts.compared(result, view), "agent"))
    return [
        *(draw(result, view) for draw in charts.CHARTS.values()),
        ", ".join(filter(None, [METRICS[view.metric], held_in_cells])),
        described(view.but(view.along, "agent", charts.robustness_lines(result, view))),
        held_in_curves,
        held_in_curves,
    ]


@callback(Output("explore-table-view", "children"), Output("explore-query", "data"), inputs=_SHOWN)
def _show_table(sweep: str, tab: str, controls: Any, done: int) -> tuple[Any, Any]:
    """The grid's large script is loaded only once a table is asked for."""
    if tab == "charts":
        raise PreventUpdate
    only_grew = list(ctx.triggered_prop_ids.values()) == ["explore-done"]
    grid = no_update if only_grew else tables.grid("explore-table", *_current(sweep, controls), tab)
    return grid, {"sweep": sweep, "tab": tab, "controls": controls, "done": done}


clientside_callback(
    ClientsideFunction("explore", "feedTable"),
    Input("explore-query", "data"),
    # A grid installs its own feed once it is ready. A request to that means that ours is not in.
    Input("explore-table", "getRowsRequest", allow_optional=True),
)


@routes.post("/explore/rows")
def _send_rows() -> Any:
    query = request.get_json()
    try:
        result = Library(folder()).result(query["sweep"])
    except InputError:
        return {"rows": [], "count": 0}
    return tables.rows(result, View.of(result, query["controls"]), query["tab"], query["request"])


@callback(
    Output("url", "href", allow_duplicate=True),
    Output("explore-message", "children", allow_duplicate=True),
    inputs={
        "clicks": [
            Input("explore-heat-map", "clickData"),
            Input("explore-robustness", "clickData"),
            Input("explore-table", "cellClicked", allow_optional=True),
            Input("explore-open", "n_clicks"),
        ],
        "sweep": _SWEEP,
        "controls": VIEW_STATE,
    },
    prevent_initial_call=True,
)
def _open_run(clicks: list[Any], sweep: str, controls: Any) -> tuple[Any, Any]:
    if not (click := ctx.triggered[0]["value"]):
        raise PreventUpdate
    result, view = _current(sweep, controls)
    if ctx.triggered_id == "explore-open":
        run = result.run_numbers(**view.where)[view.seed]
    else:
        run = click["rowId"] if "rowId" in click else click["points"][0]["customdata"]
    try:
        return run_url(result.plan, int(run)), None
    except InputError as error:
        return no_update, message(str(error))


@callback(
    Output(SUBJECT, "data", allow_duplicate=True),
    inputs={
        "clicks": Input("explore-export", "n_clicks"),
        "sweep": _SWEEP,
        "tab": State("explore-tab", "value"),
        "controls": VIEW_STATE,
    },
    prevent_initial_call=True,
)
def _offer_export(clicks: int, sweep: str, tab: str, controls: Any) -> dict[str, Any]:
    if not clicks:
        raise PreventUpdate
    result, view = _current(sweep, controls)
    options: dict[str, Any] = {"metrics": [view.metric], "columns": [view.column], "by": view.by}
    if tab != "charts":
        figure, options = "table", options | {"baseline": view.baseline}
    elif varied(result):
        figure = "robustness" if view.across == "agent" else "heatmap"
        options["y"] = None if view.across == "agent" else view.across
        options |= {"x": view.along, "where": view.but(view.along, view.across, "agent")}
    else:
        figure = "curves"
    return {"sweep": sweep, "click": clicks, "figure": figure, "options": options}
