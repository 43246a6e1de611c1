"""The sortable tables. The server sorts, and sends only the rows that are in sight."""

from typing import Any

import numpy as np
from dash_ag_grid import AgGrid

from askac_core.experiments.metrics import METRICS
from askac_core.experiments.statistics import mean
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.captions import axis_label
from askac_core.figures.tables import with_interval
from askac_core.figures.words import number
from askac_core.web.explore.view import View, value_label

_FEWEST_TRUSTED_SEEDS = 6  # of five, all fall on one side by chance once in 16
# By the column that shows them, the columns that hold the ends of an interval.
_INTERVALS = {"mean": ("low", "high"), "difference": ("difference_low", "difference_high")}


def grid(id: str, result: SweepData, view: View, kind: str) -> AgGrid:
    return AgGrid(
        id=id,
        rowModelType="infinite",
        getRowId="params.data.run",
        defaultColDef={"wrapHeaderText": True, "autoHeaderHeight": True, "flex": 1, "minWidth": 96},
        columnDefs=_headings(result, view, kind),
        dashGridOptions={
            "maxBlocksInCache": 4,
            "animateRows": False,
            # Requests made before our feed is attached are never answered, and would use up a cap.
            "maxConcurrentDatasourceRequests": -1,
        },
        style={"height": "100%"},
    )


def _headings(result: SweepData, view: View, kind: str) -> list[dict[str, Any]]:
    names = {name: axis_label(name) for name in result.axes}
    if kind == "runs":
        names |= {"seed": "Seed"} | METRICS
    else:
        names |= {"seeds": "Seeds", "mean": f"{METRICS[view.metric]}, with 95% interval"}
        if view.baseline:
            names["difference"] = f"Difference from {value_label('agent', view.baseline)}"
        names |= {name: label for name, label in METRICS.items() if name != view.metric}
    return [
        {"field": name, "headerName": label}
        | ({"pinned": "left", "width": 130} if name == "agent" else {"type": "rightAligned"})
        | ({"minWidth": 190} if name in _INTERVALS else {})
        | (
            {"cellClassRules": {"clear": "params.data && params.data.clear"}}
            if name == "difference"
            else {}
        )
        for name, label in names.items()
    ]


def rows(result: SweepData, view: View, kind: str, request: dict[str, Any]) -> dict[str, Any]:
    """The answer to the grid's request for a stretch of rows."""
    columns = _runs(result) if kind == "runs" else _conditions(result, view)
    order = np.arange(len(columns["run"]))
    for sort in reversed(request.get("sortModel") or []):
        if (column := columns.get(sort["colId"])) is not None:
            keys = column if column.dtype.kind == "f" else np.unique_inverse(column)[1]
            # Negated, not reversed, so that what is missing stays last.
            order = order[
                np.argsort(keys[order] * (-1 if sort["sort"] == "desc" else 1), stable=True)
            ]
    wanted = order[request["startRow"] : request["endRow"]]
    records = zip(*(column[wanted].tolist() for column in columns.values()), strict=True)
    data = [_worded(dict(zip(columns, record, strict=True)), result) for record in records]
    return {"rows": data, "count": len(order)}


def _runs(result: SweepData) -> dict[str, Any]:
    return result.runs | {"run": result.run_numbers()[~np.isnan(result.values("total_steps"))]}


def _conditions(result: SweepData, view: View) -> dict[str, Any]:
    means = {name: mean(result.values(name)).ravel() for name in METRICS}
    runs = result.run_numbers()[..., view.seed].ravel()
    return result.table(view.metric, view.baseline) | means | {"run": runs}


def _worded(row: dict[str, Any], result: SweepData) -> dict[str, Any]:
    words: dict[str, Any] = {
        name: str(row[name]) for name in ("run", "seed", "seeds") if name in row
    }
    words |= {name: value_label(name, row[name]) for name in result.axes}
    words |= {name: "" if np.isnan(row[name]) else number(row[name]) for name in METRICS}
    for name, (low, high) in _INTERVALS.items():
        if name in row:
            words[name] = with_interval(row[name], row[low], row[high])
    if "difference" in row:
        apart = row["difference_low"] > 0 or row["difference_high"] < 0
        words["clear"] = apart and row["seeds"] >= _FEWEST_TRUSTED_SEEDS
    return words
