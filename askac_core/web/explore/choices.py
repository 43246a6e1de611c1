"""What the user has chosen to see of a sweep: the controls, and the views that they describe."""

from collections.abc import Mapping
from typing import Any

from dash import dcc, html

from askac_core.experiments.export.drawing import (
    TABLE_METRICS,
    TASK_LABELS,
    TEST_LABELS,
    task_measure,
)
from askac_core.experiments.export.options import KINDS
from askac_core.experiments.export.selection import usual
from askac_core.experiments.export.sweep_charts import free_axes, is_study, main_metric, usual_x
from askac_core.experiments.export.views import FigureView
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.captions import axis_label, parameter_label, value_label
from askac_core.web.components import button, field
from askac_core.web.context import folder
from askac_core.web.explore.library import Library

_TABS = {"charts": "Charts", "table": "Conditions", "runs": "Runs"}
_MOST_WORLDS = 8  # that are shown together at first
_NO_PLACE = -1  # all worlds, or no baseline


class Choices:
    """What the controls ask to see of a sweep.

    `chosen` holds the controls' values by name. That of an axis is a place on the axis.
    """

    def __init__(self, sweep: SweepData, chosen: Mapping[str, Any]) -> None:
        self.sweep, self.chosen = sweep, _defaults(sweep) | dict(chosen)
        self.tab, self.seed = self.chosen["tab"], sweep.seeds[self.chosen["seed"]]
        places = {name: self.chosen[f"at {name}"] for name in sweep.axes}
        self.held = {name: sweep.axes[name][at] for name, at in places.items() if at != _NO_PLACE}

    @classmethod
    def of(cls, asked: Mapping[str, Any]) -> "Choices":
        """Read what the page sends: the id of a sweep, and the values of its controls."""
        return cls(Library(folder()).result(asked["sweep"]), asked["chosen"])

    @property
    def condition(self) -> dict[str, Any]:
        """A value on every axis: that of the run which Live opens, and whose map is exported."""
        return {name: values[0] for name, values in self.sweep.axes.items()} | self.held

    @property
    def options(self) -> dict[str, dict[str, Any]]:
        """For each figure, the options under which it shows what is on screen."""
        sweep, chosen, compared = self.sweep, self.chosen, self.sweep.compared
        x, metric = chosen["x"], chosen["metric"]
        y = next(name for name in (chosen["y"], *free_axes(sweep)) if name != x)

        def but(*free: str) -> dict[str, Any]:
            return {name: value for name, value in self.held.items() if name not in free}

        def lines(otherwise: str) -> str:
            return compared if len(sweep.axes[compared]) > 1 else otherwise

        one_run = {"where": self.condition, "seed": self.seed}
        baseline = dict(enumerate(sweep.axes[compared])).get(chosen["baseline"])
        others = () if "world" in sweep.axes else TABLE_METRICS
        column = chosen["column"]
        transfer = {"columns": [column] * (column in TASK_LABELS), "where": but(lines(x), "keep")}
        tests = {"columns": [column] * (column in TEST_LABELS), "where": but(lines(x))}
        return {name: one_run for name, kind in KINDS.items() if "seed" in kind.options} | {
            "heatmap": {"metrics": [metric], "x": x, "y": y, "where": but(x, y)},
            "robustness": {
                "metrics": [metric],
                "x": x,
                "where": but(x, y if x == compared else lines(y)),
            },
            "curves": {"columns": [chosen["column"]], "by": chosen["by"], "where": but(lines(x))},
            "convergence": {"where": but(lines(x))},
            "table": {"metrics": list(dict.fromkeys([metric, *others])), "baseline": baseline},
            "runs": {},
            "methods": {},
            **({"transfer": transfer} if sweep.tasks else {}),
            **({"tests": tests} if sweep.tested else {}),
        }

    @property
    def first_figure(self) -> str:
        """The figure that the export dialog offers first."""
        if self.tab != "charts":
            return self.tab
        charts = ("curves", "robustness", "heatmap")
        return "transfer" if self.sweep.tasks else charts[min(len(self.sweep.varied), 2)]

    def view(self, figure: str) -> FigureView:
        """Describe a figure as it is on screen.

        A click on any of its points or rows opens a run of the chosen seed.
        """
        view = FigureView.of([self.sweep], figure, self.options[figure])
        return FigureView(view.results, figure, view.options.model_copy(update={"seed": self.seed}))


def _defaults(sweep: SweepData) -> dict[str, Any]:
    places = {f"at {name}": at.index(usual(name, at)) for name, at in sweep.axes.items()}
    if len(sweep.axes.get("world", ())) <= _MOST_WORLDS:
        places["at world"] = _NO_PLACE
    x, y, *_ = free_axes(sweep)
    return places | {
        "tab": "charts",
        "metric": main_metric(sweep),
        "column": task_measure(sweep.has_budget) if is_study(sweep) else "decisions",
        "by": usual_x(sweep),
        "x": x,
        "y": y,
        "baseline": 0 if len(sweep.axes[sweep.compared]) > 1 else _NO_PLACE,
        "seed": 0,
    }


class Controls:
    """The controls of one sweep. A browser tab remembers their values, so that Back finds them."""

    def __init__(self, sweep_id: str, sweep: SweepData) -> None:
        self._sweep, self._values = sweep, _defaults(sweep)
        self._memory: Any = {"persistence": sweep_id, "persistence_type": "session"}

    def tabs(self) -> dcc.RadioItems:
        id = {"explore-choice": "tab"}
        return dcc.RadioItems(_TABS, "charts", id=id, inline=True, className="tabs", **self._memory)

    def of_curves(self) -> list[Any]:
        by = {"episode": "by episode", "steps": "by steps"}
        return [self._menu("Curve", "column", self._sweep.columns, 112), self._menu("By", "by", by)]

    def bar(self) -> html.Div:
        sweep, compared = self._sweep, self._sweep.compared
        axes = {
            name: parameter_label(name)
            for name in free_axes(sweep)[:-1]
            if len(sweep.axes[name]) > 1
        }
        sides = [("Against", "x"), ("and", "y")][: (len(axes) > 1) + (len(axes) > 3)]
        of_charts = [self._menu(label, name, axes) for label, name in sides]
        of_charts += [
            self._among(axis_label(name), f"at {name}", name, "All" if name == "world" else "")
            for name in sweep.axes
            if name in axes
        ]
        baseline = (
            self._among("Baseline", "baseline", compared, "None") if compared in axes else None
        )
        seeds = dict(enumerate(map(str, sweep.seeds)))
        opening = [
            html.Div(self._menu("Seed to open", "seed", seeds, 84), className="not-for-runs"),
            html.Div(button("Open in Live", id="explore-open"), className="for-charts"),
        ]
        hint = "Click a heading to sort, and a row to open its run in Live."
        parts = [
            html.Div(self._menu("Measure", "metric", sweep.metrics, 190), className="not-for-runs"),
            html.Div(of_charts, className="for-charts"),
            html.Div(baseline, className="for-conditions"),
            html.Small(hint, className="for-tables"),
            html.Div(opening, className="row opening"),
        ]
        return html.Div(parts, className="row wrap controls")

    def _among(self, label: str, name: str, axis: str, no_place: str) -> Any:
        places = dict(enumerate(value_label(axis, value) for value in self._sweep.axes[axis]))
        return self._menu(label, name, ({_NO_PLACE: no_place} if no_place else {}) | places)

    def _menu(self, label: str, name: str, options: Mapping[Any, str], width: int = 0) -> Any:
        menu = dcc.Dropdown(
            [{"label": text, "value": option} for option, text in options.items()],
            self._values[name],
            id={"explore-choice": name},
            clearable=False,
            searchable=len(options) > 20,
            maxHeight=420,
            style={"width": width or 52 + 7 * min(max(map(len, options.values())), 16)},
            **self._memory,
        )
        return field(label, menu)
