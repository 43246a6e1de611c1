"""What the user has chosen to see of a sweep, and the controls that choose it."""

from dataclasses import dataclass
from typing import Any

from dash import ALL, Input, State, dcc

from askac_core.agents.catalog import LABELS
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.captions import parameter_label
from askac_core.figures.words import shown

_CHOICE = {"explore-view": ALL}
# One argument of a callback, to be given to `View.of`.
VIEW_INPUT = {"ids": State(_CHOICE, "id"), "values": Input(_CHOICE, "value")}
VIEW_STATE = {"ids": State(_CHOICE, "id"), "values": State(_CHOICE, "value")}


@dataclass(frozen=True)
class View:
    metric: str
    column: str
    by: Any
    along: str  # the axis of the sweep that runs from left to right
    across: str | None  # the one that runs up the heat map
    baseline: str | None
    seed: int  # its place among the seeds
    where: dict[str, Any]  # a value on every axis

    @classmethod
    def of(cls, result: SweepData, controls: dict[str, list[Any]]) -> "View":
        names = (control["explore-view"] for control in controls["ids"])
        chosen = dict(zip(names, controls["values"], strict=True))
        agents = result.axes["agent"]
        along = chosen.get("along", next(iter(varied(result)), "agent"))
        others = [name for name in (*varied(result), "agent") if name != along]
        return cls(
            chosen["metric"],
            chosen["column"],
            chosen["by"],
            along,
            chosen["across"] if chosen.get("across") in others else next(iter(others), None),
            agents[chosen["baseline"]] if "baseline" in chosen else None,
            chosen.get("seed", 0),
            {name: values[chosen.get(f"at {name}", 0)] for name, values in result.axes.items()},
        )

    def but(self, *free: str | None) -> dict[str, Any]:
        """The chosen values on all axes but these."""
        return {name: value for name, value in self.where.items() if name not in free}


def varied(result: SweepData) -> list[str]:
    return list(result.axes)[1:]


def chooser(name: str, options: dict[Any, str], value: Any, width: int) -> dcc.Dropdown:
    return dcc.Dropdown(
        [{"label": label, "value": option} for option, label in options.items()],
        value,
        id={"explore-view": name},
        clearable=False,
        searchable=len(options) > 20,
        maxHeight=420,
        style={"width": width},
    )


def value_label(name: str, value: Any) -> str:
    return LABELS.get(value, value) if name == "agent" else shown(value)


def sweep_title(result: SweepData) -> str:
    return " · ".join(
        filter(None, [result.world.name, " × ".join(map(parameter_label, varied(result)))])
    )
