"""Tables 2, 3 and 4."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from askac_core.agents.catalog import LABELS
from askac_core.experiments.paper import printed
from askac_core.experiments.paper.cells import (
    PRESETS,
    Cell,
    Measured,
    Part,
    Printed,
    ResultRow,
    ResultTable,
    ratio,
)
from askac_core.experiments.paper.printed import PROPOSED
from askac_core.experiments.paper.probes import ENOUGH_TRAINING, changes_in, probe_table
from askac_core.experiments.paper.sweep_cache import OURS, WINDOW, SweepCache, window_to
from askac_core.experiments.sweeps.data import SweepData

_MEASURES = {"decisions": "Decisions", "steps": "Steps", "success": "Success, %"}
_MARK_NOTE = (
    f"A result at an episode is the mean of the {WINDOW} episodes up to it, exploration on."
)


_LINES = {
    "paper": PRESETS["paper"],
    ENOUGH_TRAINING.name: ENOUGH_TRAINING.label,
    "default": PRESETS["default"],
}


class _Runs(NamedTuple):
    """The runs behind one line of a table."""

    sweep: SweepData
    where: dict[str, Any]

    def window(self, measure: str, window: tuple[int, int], agent: str) -> Any:
        values = self.sweep.window(measure, *window, agent=agent, **self.where)
        return values * (100 if measure == "success" else 1)

    def training_steps(self, agent: str) -> Any:
        return self.sweep.values("training_steps", agent=agent, **self.where)


def table_2(sweeps: SweepCache) -> Part:
    worlds = ("two-rooms", "four-rooms", "six-rooms")
    return Part(
        f"Decisions and steps to the goal, over {sweeps.size.seeds} seeds. {_MARK_NOTE} Reduction "
        "is that of ASKAC from ASKA in decisions, and of the better of the two from the best of "
        "Q-learning, BC and SCC in steps.",
        [
            *(_learning_table(sweeps, "table-2", world) for world in worlds),
            _probe(sweeps, "table-2", "six-rooms"),
        ],
    )


def table_4(sweeps: SweepCache) -> Part:
    return Part(
        f"Decisions and steps to deliver the passenger, over {sweeps.size.seeds} seeds. "
        f"{_MARK_NOTE} Reduction is that of the better of ASKA and ASKAC from the best of the "
        "paper's others.",
        [_learning_table(sweeps, "table-4", "taxi"), _probe(sweeps, "table-4", "taxi")],
    )


def table_3(sweeps: SweepCache) -> Part:
    (first, last), tables = printed.COLLISION_WINDOW, []
    for world in dict.fromkeys(world for world, _ in printed.COLLISIONS):
        agents = (*printed.COLLISION_AGENTS, *OURS)
        result = sweeps.sweep(world, world, agents, vary={"preset": PRESETS}, **_schedule(world))
        lines = _by_preset(result)
        rows = [_row(lines, *mark) for mark in _marks(world)]
        tables.append(_table("table-3", lines, [*rows, _training_row(lines)]))
    return Part(
        f"Four rooms in which touching a wall or an obstacle ends the episode. Means over episodes "
        f"{first:,} to {last:,} and {sweeps.size.seeds} seeds.",
        [*tables, _probe(sweeps, "table-3", "collision-rooms")],
    )


def _by_preset(result: SweepData) -> dict[str, _Runs]:
    return {preset: _Runs(result, {"preset": preset}) for preset in PRESETS}


def _learning_table(sweeps: SweepCache, name: str, world: str) -> ResultTable:
    lines, rows = _by_preset(sweeps.learning(world)), []
    trained = sweeps.changed(ENOUGH_TRAINING, world, printed.AGENTS, **_schedule(world))
    lines[ENOUGH_TRAINING.name] = _Runs(trained, {})
    for mark in _marks(world):
        rows.append(_row(lines, *mark))
        rows[-1].cells.append(_reduction_cell(lines, *mark))
    rows.append(_training_row(lines))
    rows[-1].cells.append(None)
    return _table(name, lines, rows, "Reduction, %")


def _table(
    name: str, lines: Mapping[str, _Runs], rows: list[ResultRow], *more_columns: str
) -> ResultTable:
    result = lines["paper"].sweep
    caption = f"{result.world.name}: the shortest path is {result.optimal_steps:.4g} steps"
    columns = [*(LABELS[agent] for agent in result.axes["agent"]), *more_columns]
    labels = {line: label for line, label in _LINES.items() if line in lines}
    return ResultTable(name, caption, columns, labels, rows)


def _marks(world: str) -> list[tuple[str, tuple[int, int], dict[str, float]]]:
    """The paper's rows for a world: a measure, a window of episodes and a value by agent."""
    return [
        (measure, window_to(episode), dict(zip(printed.AGENTS, values, strict=True)))
        for (name, measure, episode), values in printed.LEARNING.items()
        if name == world
    ] + [
        (measure, printed.COLLISION_WINDOW, dict(zip(printed.COLLISION_AGENTS, row, strict=True)))
        for (name, measure), row in printed.COLLISIONS.items()
        if name == world
    ]


def _schedule(world: str) -> dict[str, Any]:
    windows = {window for _, window, _ in _marks(world)}
    return {"episodes": max(last for _, last in windows), "windows": windows}


def _when(window: tuple[int, int]) -> str:
    first, last = window
    return f"episode {last:,}" if window == window_to(last) else f"episodes {first:,}–{last:,}"


def _cells(
    lines: Mapping[str, _Runs],
    measure: str,
    at: str,
    paper: Mapping[str, float],
    by_seed: Callable[[_Runs, str], Any],
) -> list[Cell | None]:
    """A cell for each agent, with a result in each line that ran it."""
    result = lines["paper"].sweep
    return [
        Cell(
            result.world.name,
            agent,
            measure,
            at,
            Printed.of(paper.get(agent)),
            {
                line: Measured.of(measure, by_seed(runs, agent))
                for line, runs in lines.items()
                if agent in runs.sweep.axes["agent"]
            },
        )
        for agent in result.axes["agent"]
    ]


def _row(
    lines: Mapping[str, _Runs], measure: str, window: tuple[int, int], paper: Mapping[str, float]
) -> ResultRow:
    at = _when(window)
    cells = _cells(lines, measure, at, paper, lambda runs, a: runs.window(measure, window, a))
    return ResultRow(_MEASURES[measure], at, cells)


def _training_row(lines: Mapping[str, _Runs]) -> ResultRow:
    cells = _cells(lines, "training_steps", "whole run", {}, _Runs.training_steps)
    return ResultRow("Subpolicy training", "steps in a run", cells)


def reduction(world: str, measure: str, values: Mapping[str, Any]) -> Any:
    """The paper's last column, in percent. Given values by seed, it gives them by seed."""

    def best(agents: Sequence[str]) -> Any:
        return min((values[agent] for agent in agents), key=np.mean)

    if measure == "decisions" and world != "taxi":
        proposed, other = values["askac"], values["aska"]
    else:
        proposed, other = best(PROPOSED), best([a for a in printed.AGENTS if a not in PROPOSED])
    return 100 * (1 - ratio(proposed, other))


def _reduction_cell(
    lines: Mapping[str, _Runs], measure: str, window: tuple[int, int], paper: Mapping[str, float]
) -> Cell:
    world, ours = lines["paper"].sweep.world.name, {}
    for line, runs in lines.items():
        values = {agent: runs.window(measure, window, agent) for agent in paper}
        ours[line] = Measured.of("reduction", reduction(world, measure, values))
    at = f"{measure}, {_when(window)}"
    return Cell(world, "", "reduction", at, Printed.of(reduction(world, measure, paper)), ours)


def _probe(sweeps: SweepCache, name: str, world: str) -> ResultTable:
    changes = changes_in(world)
    lines = {"paper": _Runs(sweeps.results[world], {"preset": "paper"})}
    for change in changes:
        lines[change.name] = _Runs(sweeps.changed(change, world, PROPOSED, **_schedule(world)), {})
    rows = [_row(lines, *mark) for mark in _marks(world) if mark[0] != "success"]
    return probe_table(name, world, changes, rows)
