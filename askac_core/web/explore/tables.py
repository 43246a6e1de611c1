"""The sortable tables. The server sorts, and sends only the rows that are in sight."""

from typing import Any

import numpy as np
from dash_ag_grid import AgGrid

from askac_core.figures.tables import Table

_ROWS_MEASURED = 500  # for the width of a column


def grid(table: Table) -> AgGrid:
    groups: dict[str, list[Any]] = {}
    for place, (name, column) in enumerate(table.columns.items()):
        heading: dict[str, Any] = {"field": name, "headerName": column.heading}
        heading |= {"type": "rightAligned"} if place else {"pinned": "left", "width": 130}
        if column.low is not None:
            # The rule is an expression, so a user's name must not be part of it.
            clear = {"clear": f"params.data && params.data.clear.includes({place})"}
            letters = max(map(len, column.words(slice(_ROWS_MEASURED))))
            heading |= {"minWidth": max(175, 36 + 8 * letters), "cellClassRules": clear}
        groups.setdefault(column.group, []).append(heading)
    headings = [*groups.pop(""), *({"headerName": n, "children": of} for n, of in groups.items())]
    return AgGrid(
        id="explore-table",
        rowModelType="infinite",
        getRowId="params.data.run",
        defaultColDef={
            "wrapHeaderText": True,
            "autoHeaderHeight": True,
            "flex": 1,
            "minWidth": 108,
        },
        columnDefs=headings,
        dashGridOptions={
            "maxBlocksInCache": 4,
            "animateRows": False,
            "suppressFieldDotNotation": True,
            # Requests made before our feed is attached are never answered, and would use up a cap.
            "maxConcurrentDatasourceRequests": -1,
        },
        style={"height": "100%"},
    )


def rows(table: Table, request: dict[str, Any]) -> dict[str, Any]:
    """The answer to the grid's request for a stretch of rows."""
    runs = _row_runs(table)
    order = np.arange(len(runs))
    for sort in reversed(request.get("sortModel") or []):
        if column := table.columns.get(sort["colId"]):
            values = column.values
            keys = values if values.dtype.kind == "f" else np.unique_inverse(values)[1]
            # Negated, not reversed, so that what is missing stays last.
            sign = -1 if sort["sort"] == "desc" else 1
            order = order[np.argsort(sign * keys[order], stable=True)]
    wanted = order[request["startRow"] : request["endRow"]]
    cells = {name: column.words(wanted) for name, column in table.columns.items()}
    cells["run"] = list(map(str, runs[wanted]))
    found: list[dict[str, Any]] = [
        dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)
    ]
    for row, at in zip(found, wanted, strict=True):
        columns = enumerate(table.columns.values())
        row["clear"] = [place for place, column in columns if column.is_clear_difference(at)]
    return {"rows": found, "count": len(order)}


def clicked_run(table: Table, click: dict[str, Any]) -> int:
    """A row's run or, where a study has a column for each world, the cell's."""
    column, run = table.columns[click["colId"]], int(click["rowId"])
    return run if column.runs is None else int(column.runs[_row_runs(table) == run][0])


def _row_runs(table: Table) -> Any:
    return next(iter(table.columns.values())).runs
