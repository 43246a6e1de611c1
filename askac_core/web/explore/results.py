"""The right of the page: one sweep, its progress, its charts and its tables."""

from typing import Any

from dash import Input, Output, State, callback, clientside_callback, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from askac_core.errors import InputError
from askac_core.experiments.metrics import COLUMNS, METRICS
from askac_core.experiments.sweep_result import SweepResult
from askac_core.figures.captions import parameter_label
from askac_core.params import SETTINGS
from askac_core.web.components import button, field, message, panel
from askac_core.web.context import folder
from askac_core.web.explore import charts, tables
from askac_core.web.explore.library import Library
from askac_core.web.explore.opening import run_url
from askac_core.web.explore.view import (
    VIEW_INPUT,
    VIEW_STATE,
    View,
    chooser,
    condition_label,
    value_label,
    varied,
)
from askac_core.web.export import SUBJECT
from askac_core.web.plots import plot

_TABS = {"charts": "Charts", "conditions": "Conditions", "runs": "Runs"}
_SWEEP = State("explore-shown", "data")


def controls(result: SweepResult) -> html.Div:
    def among(name: str, values: list[Any], chosen: int, width: int = 0) -> Any:
        labels = [value_label(name.removeprefix("at "), value) for value in values]
        fitting = 52 + 7 * min(max(map(len, labels)), 16)
        return chooser(name, dict(enumerate(labels)), chosen, width or fitting)

    def default(name: str, values: list[Any]) -> int:
        usual = SETTINGS[name].default if name in SETTINGS else None
        return values.index(usual) if usual in values else len(values) - 1

    fields = [field("Measure", chooser("metric", METRICS, "final_decisions", 190))]
    if len(parameters := {name: parameter_label(name) for name in varied(result)}) > 1:
        first, second, *others = parameters
        fields.append(field("Against", chooser("along", parameters, first, 150)))
        if others:
            fields.append(field("and", chooser("across", parameters, second, 150)))
    fields += [
        field(parameter_label(name), among(f"at {name}", values, default(name, values)))
        for name, values in result.axes.items()
        if len(values) > 1
    ]
    if len(agents := result.axes["agent"]) > 1:
        labels = dict(enumerate(value_label("agent", agent) for agent in agents))
        baseline = field("Baseline", chooser("baseline", labels, 0, 130))
        fields.append(html.Div(baseline, className="for-conditions"))
    opening = [
        field("Seed to open", among("seed", result.seeds, 0, 84)),
        button("Open in Live", id="explore-open"),
    ]
    return html.Div([*fields, html.Div(className="grow"), *opening], className="row wrap controls")


def tabs() -> dcc.RadioItems:
    return dcc.RadioItems(_TABS, "charts", id="explore-tab", inline=True, className="tabs")


def views() -> list[Any]:
    def chart(name: str, title: str, *actions: Any) -> Any:
        heading = [title, html.Small(id=f"explore-{name}-note")]
        return panel(heading, plot(f"explore-{name}", className="grow"), actions=actions)

    by = {"episode": "by episode", "steps": "by total steps"}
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
        html.Div(tables.grid("explore-table"), className="table-view grow"),
    ]


def _current(sweep: str, controls: Any) -> tuple[SweepResult, View]:
    try:
        result = Library(folder()).result(sweep)
    except InputError:  # deleted in another tab; the progress line says so
        raise PreventUpdate from None
    return result, View.of(result, controls)


@callback(
    [Output(f"explore-{name}", "figure") for name in charts.CHARTS],
    [Output(f"explore-{name}-note", "children") for name in charts.CHARTS],
    Output("explore-table", "columnDefs"),
    inputs={
        "sweep": _SWEEP,
        "tab": Input("explore-tab", "value"),
        "controls": VIEW_INPUT,
        "_": Input("explore-done", "data"),
    },
    # An answer is thrown away if it is asked for again before it arrives.
    running=[(Output("explore-timer", "disabled"), True, False)],
)
def _draw(sweep: str, tab: str, controls: Any, _: int) -> list[Any]:
    result, view = _current(sweep, controls)
    if tab != "charts":
        same = ctx.triggered_id == "explore-done"
        return [no_update] * 2 * len(charts.CHARTS) + [
            no_update if same else tables.headings(result, view, tab)
        ]
    figures = [draw(result, view) for draw in charts.CHARTS.values()]
    at_curves = condition_label(view.but(charts.compared(result, view), "agent"))
    notes = [
        ", ".join(
            filter(None, [METRICS[view.metric], condition_label(view.but(view.along, view.across))])
        ),
        condition_label(view.but(view.along, "agent", charts.robustness_lines(result, view))),
        at_curves,
        at_curves,
    ]
    return [*figures, *notes, no_update]


@callback(
    Output("explore-table", "getRowsResponse"),
    inputs={
        "request": Input("explore-table", "getRowsRequest"),
        "sweep": _SWEEP,
        "tab": State("explore-tab", "value"),
        "controls": VIEW_STATE,
    },
    prevent_initial_call=True,
)
def _send_rows(request: dict[str, Any], sweep: str, tab: str, controls: Any) -> dict[str, Any]:
    if tab == "charts":
        return {"rowData": [], "rowCount": 0}
    return tables.rows(*_current(sweep, controls), tab, request)


clientside_callback(
    """(columns, done, tab) => {
        if (tab === "charts") return;
        const grew = dash_clientside.callback_context.triggered_id === "explore-done";
        dash_ag_grid.getApiAsync("explore-table").then((grid) => {
            if (!grew || !grid.getDisplayedRowCount()) return grid.purgeInfiniteCache();
            grid.setRowCount(grid.getDisplayedRowCount(), false);
            grid.refreshInfiniteCache();
        });
    }""",
    Input("explore-table", "columnDefs"),
    Input("explore-done", "data"),
    State("explore-tab", "value"),
    prevent_initial_call=True,
)


@callback(
    Output("url", "href", allow_duplicate=True),
    Output("explore-message", "children", allow_duplicate=True),
    inputs={
        "clicks": [
            Input("explore-heat-map", "clickData"),
            Input("explore-robustness", "clickData"),
            Input("explore-table", "cellClicked"),
            Input("explore-open", "n_clicks"),
        ],
        "sweep": _SWEEP,
        "controls": VIEW_STATE,
    },
    prevent_initial_call=True,
)
def _open_run(clicks: list[Any], sweep: str, controls: Any) -> tuple[Any, Any]:
    if not any(clicks):
        raise PreventUpdate
    result, view = _current(sweep, controls)
    click = ctx.triggered[0]["value"]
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
    options = {"metrics": [view.metric], "columns": [view.column], "by": view.by}
    if tab != "charts":
        figure, options = "table", options | {"baseline": view.baseline}
    elif varied(result):
        figure = "heatmap" if len(varied(result)) > 1 else "robustness"
        options |= {"x": view.along, "where": view.but(view.along, view.across, "agent")}
    else:
        figure = "curves"
    return {"sweep": sweep, "click": clicks, "figure": figure, "options": options}
