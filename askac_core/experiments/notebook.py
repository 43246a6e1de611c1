"""How results show themselves in a notebook: a table, a few figures and a run's replay page."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from askac_core.experiments.export import figure
from askac_core.experiments.metrics import METRICS
from askac_core.experiments.runs import RunData
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.printing.sheet import rendered
from askac_core.figures.tables import with_interval
from askac_core.figures.words import word
from askac_core.session.session import Session

_SHOWN = ("final_steps", "final_decisions", "final_success", "convergence_episodes", "tree_height")
_MOST_ROWS = 20


def run_html(result: RunData) -> str:
    names = (*_SHOWN, "communities", "skills", "complexes")
    columns = {METRICS[name]: [word(result.summary.get(name))] for name in names}
    session = Session(result.recording())
    # The pictures stay where frames are stripped, as on GitHub.
    return _card(result, columns, ("graph", "curves")) + session._repr_html_()


def sweep_html(result: SweepData) -> str:
    tables = {name: result.table(name) for name in _SHOWN}
    columns: dict[str, Any] = {name: tables[_SHOWN[0]][name] for name in (*result.axes, "seeds")}
    for name, table in tables.items():
        parts = (table[part][: _MOST_ROWS + 1] for part in ("mean", "low", "high"))
        columns[METRICS[name]] = list(map(with_interval, *parts))
    figures = ("curves", "robustness", "heatmap")[: 1 + len(result.varied)]
    return _card(result, columns, figures if result.done else ())


def _card(result: Any, columns: Mapping[str, Any], figures: Iterable[str]) -> str:
    rows = list(zip(*columns.values(), strict=False))
    body = "".join(_row("td", row) for row in rows[:_MOST_ROWS])
    more = _row("td", "…" * len(columns)) if len(rows) > _MOST_ROWS else ""
    images = "".join(_image(result, name) for name in figures)
    title = escape(repr(result).strip("<>"))
    table = f"<table>{_row('th', columns)}{body}{more}</table>"
    # Jupyter leaves this class alone, so that a name such as $x_1$ stays text.
    return f'<div class="mathjax_ignore"><p><b>{title}</b></p>{table}<p>{images}</p></div>'


def _row(tag: str, cells: Iterable[Any]) -> str:
    marked = (f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells)
    return f"<tr>{''.join(marked)}</tr>"


def _image(result: Any, name: str) -> str:
    svg = b64encode(rendered(figure(result, name), "svg")).decode()
    return f'<img alt="{name}" src="data:image/svg+xml;base64,{svg}" style="vertical-align: top">'
