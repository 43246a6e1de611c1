"""Tables 2, 3 and 4."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from askac_core.agents.catalog import LABELS
from askac_core.agents.recipe import both_presets
from askac_core.experiments.paper import printed
from askac_core.experiments.paper.cells import Cell, Measured, Part, Printed, Row, Table
from askac_core.experiments.paper.lab import OURS, PRESETS, WINDOW, Lab, window_to
from askac_core.experiments.paper.printed import PROPOSED
from askac_core.experiments.sweeps.data import SweepData
from askac_core.params import SETTINGS

_MEASURES = {"decisions": "Decisions", "steps": "Steps", "success": "Success, %"}
_MARK_NOTE = (
    f"A result at an episode is the mean of the {WINDOW} episodes up to it, exploration on."
)


def table_2(lab: Lab) -> Part:
    worlds = ("two-rooms", "four-rooms", "six-rooms")
    return Part(
        f"Decisions and steps to the goal, over {lab.scale.seeds} seeds. {_MARK_NOTE} Reduction "
        "is that of ASKAC from ASKA in decisions, and of the better of the two from the best of "
        "Q-learning, BC and SCC in steps.",
        [
            *(_learning_table(lab, "table-2", world) for world in worlds),
            _probe(lab, "table-2", "six-rooms"),
        ],
    )


def table_4(lab: Lab) -> Part:
    return Part(
        f"Decisions and steps to deliver the passenger, over {lab.scale.seeds} seeds. {_MARK_NOTE} "
        "Reduction is that of the better of ASKA and ASKAC from the best of the paper's others.",
        [_learning_table(lab, "table-4", "taxi"), _probe(lab, "table-4", "taxi")],
    )


def table_3(lab: Lab) -> Part:
    (first, last), tables = printed.COLLISION_WINDOW, []
    for world in dict.fromkeys(world for world, _ in printed.COLLISIONS):
        agents = (*printed.COLLISION_AGENTS, *OURS)
        result = lab.sweep(world, world, agents, vary={"preset": PRESETS}, **_schedule(world))
        rows = [_row(result, *mark) for mark in _marks(world)]
        tables.append(_table("table-3", result, [*rows, _training_row(result)]))
    return Part(
        f"Four rooms in which touching a wall or an obstacle ends the episode. Means over episodes "
        f"{first:,} to {last:,} and {lab.scale.seeds} seeds.",
        [*tables, _probe(lab, "table-3", "collision-rooms")],
    )


def _learning_table(lab: Lab, name: str, world: str) -> Table:
    result, rows = lab.learning(world), []
    for measure, window, paper in _marks(world):
        rows.append(_row(result, measure, window, paper))
        rows[-1].cells.append(_reduction_cell(result, measure, window, paper))
    rows.append(_training_row(result))
    rows[-1].cells.append(None)
    return _table(name, result, rows, "Reduction, %")


def _table(name: str, result: SweepData, rows: list[Row], *more_columns: str) -> Table:
    caption = f"{result.world.name}: the shortest path is {result.optimal_steps:.4g} steps"
    columns = [*(LABELS[agent] for agent in result.axes["agent"]), *more_columns]
    return Table(name, caption, columns, PRESETS, rows)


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


def _measured(result: SweepData, measure: str, window: tuple[int, int], **where: Any) -> Measured:
    return Measured.of(
        result.window(measure, *window, **where) * (100 if measure == "success" else 1)
    )


def _when(window: tuple[int, int]) -> str:
    first, last = window
    return f"episode {last:,}" if window == window_to(last) else f"episodes {first:,}–{last:,}"


def _row(
    result: SweepData, measure: str, window: tuple[int, int], paper: Mapping[str, float]
) -> Row:
    cells: list[Cell | None] = [
        Cell(
            result.world.name,
            agent,
            measure,
            _when(window),
            Printed.of(paper.get(agent)),
            {
                name: _measured(result, measure, window, agent=agent, preset=name)
                for name in PRESETS
            },
        )
        for agent in result.axes["agent"]
    ]
    return Row(_MEASURES[measure], _when(window), cells)


def _training_row(result: SweepData) -> Row:
    cells: list[Cell | None] = [
        Cell(
            result.world.name,
            agent,
            "training_steps",
            "whole run",
            None,
            {
                name: Measured.of(result.values("training_steps", agent=agent, preset=name))
                for name in PRESETS
            },
        )
        for agent in result.axes["agent"]
    ]
    return Row("Subpolicy training", "steps in a run", cells)


def reduction(world: str, measure: str, values: Mapping[str, Any]) -> Any:
    """The paper's last column, in percent. Given values by seed, it gives them by seed."""

    def best(agents: Sequence[str]) -> Any:
        return min((values[agent] for agent in agents), key=np.mean)

    if measure == "decisions" and world != "taxi":
        proposed, other = values["askac"], values["aska"]
    else:
        proposed, other = best(PROPOSED), best([a for a in printed.AGENTS if a not in PROPOSED])
    # A ratio of means. Its first-order change with each seed gives the interval.
    ratio = np.mean(proposed) / np.mean(other)
    return 100 * (1 - ratio - (proposed - ratio * other) / np.mean(other))


def _reduction_cell(
    result: SweepData, measure: str, window: tuple[int, int], paper: Mapping[str, float]
) -> Cell:
    world, ours = result.world.name, {}
    for preset in PRESETS:
        values = {a: result.window(measure, *window, agent=a, preset=preset) for a in paper}
        ours[preset] = Measured.of(reduction(world, measure, values))
    at = f"{measure}, {_when(window)}"
    return Cell(world, "", "reduction", at, Printed.of(reduction(world, measure, paper)), ours)


def _probe(lab: Lab, name: str, world: str) -> Table:
    """ASKA and ASKAC with the printed parameters, but for one at a time. It tests the reasons."""
    ours, theirs = both_presets(world)
    changes = {key: getattr(ours, key) for key in ("gamma", "temperature", "subpolicy")}
    changes = {key: value for key, value in changes.items() if value != getattr(theirs, key)}
    changes["discount"] = "decision"
    results = {"paper": (lab.results[world], {"preset": "paper"})}
    lines = {"paper": PRESETS["paper"]}
    for key, value in changes.items():
        options = {"preset": "paper", key: value, **_schedule(world)}
        results[key] = lab.sweep(f"{world}-{key}", world, PROPOSED, **options), {}
        shown = f"{value:.4g}" if isinstance(value, float) else value
        lines[key] = f"but {SETTINGS[key].symbol or key} = {shown}"

    marks = [mark for mark in _marks(world) if mark[0] != "success"]
    rows = [
        Row(
            LABELS[agent],
            "",
            [
                Cell(
                    world,
                    agent,
                    measure,
                    _when(window),
                    Printed.of(paper[agent]),
                    {
                        line: _measured(result, measure, window, agent=agent, **where)
                        for line, (result, where) in results.items()
                    },
                )
                for measure, window, paper in marks
            ],
        )
        for agent in PROPOSED
    ]
    columns = [f"{_MEASURES[measure]}, {_when(window)}" for measure, window, _ in marks]
    caption = f"What explains a gap? The printed parameters in {world}, with one change at a time"
    return Table(f"{name}-one-change", caption, columns, lines, rows, is_probe=True)
