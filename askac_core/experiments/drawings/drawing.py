"""A figure with the data behind it, and what the figures of runs and of sweeps have in common."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from askac_core.errors import one_of
from askac_core.experiments.drawings.request import Options
from askac_core.experiments.metrics import COLUMNS, CURVES, METRICS
from askac_core.figures.printing.sheet import Sheet
from askac_core.figures.tables import Columns

TABLE_METRICS = ("final_steps", "final_decisions", "final_reward", "convergence_episodes")
X_LABELS = {"episode": "Episode", "steps": "Total steps, with subpolicy training"}


@dataclass(frozen=True)
class Drawing:
    figure: Sheet | None  # a table has none
    data: Columns
    more_data: dict[str, Columns] = field(default_factory=dict)
    latex: str = ""


def sentences(options: Options, *parts: str) -> str:
    return " ".join(f"{part}." for part in parts if part) if options.caption else ""


def chosen_columns(options: Options) -> list[str]:
    default = CURVES[: 4 if options.width == "two" else 2]
    return [one_of("columns", name, COLUMNS) for name in dict.fromkeys(options.columns or default)]


def chosen_metrics(options: Options, default: Iterable[str]) -> list[str]:
    return [one_of("metrics", name, METRICS) for name in dict.fromkeys(options.metrics or default)]


def stacked(parts: Iterable[Columns]) -> Columns:
    """Tables with the same headings, one under another. A single value fills its column."""
    tables = [
        dict(zip(part, np.broadcast_arrays(*map(np.atleast_1d, part.values())), strict=True))
        for part in parts
    ]
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
