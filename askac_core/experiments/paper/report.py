"""The report as one HTML file that needs no other, and its numbers as CSV."""

from base64 import b64encode
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import jinja2

from askac_core import __version__
from askac_core.agents.recipe import Recipe
from askac_core.experiments.paper.cells import POINTS, PRESETS, TOLERANCE, Cell, Part
from askac_core.experiments.paper.printed import PROPOSED
from askac_core.experiments.paper.reasons import reasons
from askac_core.experiments.paper.sweep_cache import SweepCache
from askac_core.figures.tables import csv_bytes, transposed
from askac_core.figures.words import short_number

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Section:
    """A part as the report shows it, with its numbered reasons and its CSV files."""

    name: str
    title: str
    part: Part

    def reasons(self, cell: Cell, line: str) -> list[str]:
        return reasons(self.part, cell, line)

    @cached_property
    def _results(self) -> list[tuple[Cell, str]]:
        tables = (table for table in self.part.tables if not table.is_probe)
        return [entry for table in tables for entry in table.entries()]

    @property
    def is_of_paper(self) -> bool:
        return bool(self.part.pictures) or any(cell.paper for cell, _ in self._results)

    @cached_property
    def notes(self) -> dict[str, int]:
        """Each reason that some result needs, with its number."""
        needed = dict.fromkeys(why for result in self._results for why in self.reasons(*result))
        return {why: number for number, why in enumerate(needed, 1)}

    def tally(self, preset: str, proposed: bool) -> Counter[str]:
        """Count the matches and differences of ASKA and ASKAC, or else those of the baselines."""
        return Counter(
            cell.standing(line)
            for cell, line in self._results
            if line == preset and cell.paper and cell.agent and (cell.agent in PROPOSED) == proposed
        )

    @cached_property
    def files(self) -> dict[str, bytes]:
        rows = defaultdict(list)
        for table in self.part.tables:
            for cell, line in table.entries():
                record = {
                    "world": cell.world,
                    "agent": cell.agent,
                    "measure": cell.measure,
                    "at": cell.at,
                    "parameters": table.lines[line],
                    "paper": cell.paper.text if cell.paper else "",
                    **cell.ours[line]._asdict(),
                    "verdict": cell.verdict(line),
                    "why": "" if table.is_probe else " ".join(self.reasons(cell, line)),
                }
                rows[table.name].append(record)
        data = {**{name: transposed(own) for name, own in rows.items()}, **self.part.data}
        return {f"{name}.csv": csv_bytes(columns) for name, columns in data.items()}


def html(sections: list[Section], sweeps: SweepCache, quick: bool) -> bytes:
    page = _TEMPLATES.get_template("report.html").render(
        sections=sections,
        presets=PRESETS,
        unprinted=Recipe.make("six-rooms", preset="paper").params,
        size=sweeps.size,
        quick=quick,
        sweeps=sweeps.results,
        runs=sum(result.done for result in sweeps.results.values()),
        version=__version__,
        tolerance=TOLERANCE,
        points=POINTS,
        shown=_shown,
        data_url=_data_url,
    )
    return page.encode()


def _shown(value: float, measure: str) -> str:
    if measure == "training_steps":
        return short_number(round(value))
    decimals = 2 if measure == "success" or abs(value) < 10 else 1 if abs(value) < 100 else 0
    return f"{value:z,.{decimals}f}".replace("-", "−")


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
