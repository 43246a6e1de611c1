"""What a view shows, with the data behind it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from askac_core.errors import one_of
from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.metrics import COLUMNS, CURVES, TEST_COLUMNS
from askac_core.figures.charts import HeatMap, Panel
from askac_core.figures.tables import Columns, Table

if TYPE_CHECKING:
    from askac_core.figures.printing.sheet import Sheet

TABLE_METRICS = ("final_steps", "final_decisions", "final_reward", "convergence_episodes")
X_LABELS = {"episode": "Episode", "steps": "Total steps, with subpolicy training"}
X_LABELS |= {"task": "Task", "step": "Steps in the world"}
TASK_LABELS = {name: f"{COLUMNS[name]} in the task" for name in CURVES}
TEST_LABELS = {name: f"{COLUMNS[name]} in a test" for name in TEST_COLUMNS}


@dataclass(frozen=True)
class Drawing:
    """The content of a figure or table, its data and its caption."""

    # A map or a tree is for print alone: a function of the width and the caption.
    content: list[Panel] | HeatMap | Table | Callable[[str, str], "Sheet"]
    data: Columns
    caption: str
    width: str = "one"
    more_data: dict[str, Columns] = field(default_factory=dict)
    held: str = ""  # the values at which a sweep's other axes are held


def sentences(options: FigureOptions, *parts: str) -> str:
    return " ".join(f"{part}." for part in parts if part) if options.caption else ""


def chosen_columns(
    options: FigureOptions, known: Mapping[str, str], usual: Sequence[str] = CURVES
) -> list[str]:
    """The curves that were asked for, or as many of the usual ones as suit the width."""
    default = usual[: 4 if options.width == "two" else 2]
    return [one_of("columns", name, known) for name in dict.fromkeys(options.columns or default)]


def task_measure(has_budget: bool) -> str:
    """The column that tells tasks apart. Under a budget, all take the same number of steps."""
    return "reward" if has_budget else "steps"


def chosen_metrics(
    options: FigureOptions, known: Mapping[str, str], default: Iterable[str]
) -> list[str]:
    return [one_of("metrics", name, known) for name in dict.fromkeys(options.metrics or default)]
