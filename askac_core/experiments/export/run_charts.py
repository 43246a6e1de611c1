"""The learning curves and the table of one run, or of a few side by side."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments.export.drawing import (
    TABLE_METRICS,
    X_LABELS,
    Drawing,
    chosen_columns,
    chosen_metrics,
    sentences,
)
from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.export.run_captions import Runs, labels, last_recipe, setting
from askac_core.experiments.metrics import COLUMNS, METRICS, TEST_METRICS, measure
from askac_core.figures.charts import Panel, Series, run_strokes
from askac_core.figures.curves import LONG_RUN, settled_range, smoothed, smoothing_window
from askac_core.figures.palette import COMMUNITY_COLOURS, NO_COMMUNITY, Stroke
from askac_core.figures.tables import Column, Table, stacked
from askac_core.record.events import Event, TaskBegan, WorldChanged

_GUIDE = Stroke(COMMUNITY_COLOURS[NO_COMMUNITY], "dash")


class RunSoFar(NamedTuple):
    """What a learning curve needs of a run, which may be under way."""

    label: str
    recipe: Recipe  # as it is now
    episodes: NDArray[Any]
    events: Sequence[Event]
    first_optimum: float | None  # the shortest path as the run began

    @property
    def tasks(self) -> list[TaskBegan]:
        return [event for event in self.events if isinstance(event, TaskBegan)]

    @property
    def optima(self) -> tuple[tuple[int, float | None], ...]:
        """The shortest path from each of some episodes on: a task or an edit changes it."""
        changes = (event for event in self.events if isinstance(event, TaskBegan | WorldChanged))
        later = ((change.episode, change.optimal_steps) for change in changes)
        return tuple(dict([(1, self.first_optimum), *later]).items())


def window_of(runs: Sequence[RunSoFar], options: FigureOptions) -> int:
    """The episodes in the moving mean, an odd number. By default it suits the length of a task."""
    longest = max(len(run.episodes) // max(len(run.tasks), 1) for run in runs)
    return (options.smooth or smoothing_window(longest)) // 2 * 2 + 1


def curve_panels(runs: Sequence[RunSoFar], options: FigureOptions) -> list[Panel]:
    """A panel for each measure. Live and Compare draw these too."""
    window = window_of(runs, options)
    strokes = run_strokes([run.recipe.params.agent for run in runs])
    is_long = options.by != "steps" and any(
        run.recipe.params.total_episodes > LONG_RUN and run.recipe.params.tasks < 2 for run in runs
    )
    optimum, *others = {steps for run in runs for _, steps in run.optima}
    panels = []
    for column in chosen_columns(options, COLUMNS):
        lines = [
            Series(
                run.label,
                _along(run, options),
                smoothed(run.episodes[column], window),
                stroke=stroke,
                raw=run.episodes[column] if window > 1 and len(runs) == 1 else None,
            )
            for run, stroke in zip(runs, strokes, strict=True)
        ]
        if column == "steps" and others:
            lines += _changing_optimum(runs, options)
        panels.append(
            Panel(
                X_LABELS[options.by or "episode"],
                COLUMNS[column],
                lines,
                optimum=optimum if column == "steps" and not others else None,
                log_x=is_long,
                y_range=settled_range([line.y for line in lines]) if column == "reward" else None,
            )
        )
    return panels


def _changing_optimum(runs: Sequence[RunSoFar], options: FigureOptions) -> list[Series]:
    """The shortest path as a line of steps, if it is the same for all runs at each place."""
    if len({run.optima for run in runs}) > 1 or (len(runs) > 1 and options.by == "steps"):
        return []
    run = max(runs, key=lambda run: len(run.episodes))
    firsts, optima = np.array(run.optima, float).T
    y = optima[firsts.searchsorted(run.episodes["episode"], "right") - 1]
    return [Series("shortest path", _along(run, options), y, stroke=_GUIDE)]


def curves(runs: Runs, options: FigureOptions) -> Drawing:
    if not any(len(run.history.episodes) for run in runs):
        raise InputError("There are no curves yet: no episode has ended.")
    named = zip(labels(runs, options), runs, strict=True)
    shown = [
        RunSoFar(
            label,
            last_recipe(run),
            run.history.episodes,
            run.events,
            run.recipe.world.optimal_steps,
        )
        for label, run in named
    ]
    if "success" in options.columns and not all(run.world.knows_success for run in runs):
        raise InputError(
            "There is no curve of success: this world does not say what counts as one."
        )
    panels, window = curve_panels(shown, options), window_of(shown, options)
    drawn = dict(zip(chosen_columns(options, COLUMNS), panels, strict=True)) if window > 1 else {}
    data = stacked(
        {"run": progress.label, **run.episodes, "total_steps": _total_steps(progress)}
        | {f"{column}_smoothed": panel.series[place].y for column, panel in drawn.items()}
        for place, (progress, run) in enumerate(zip(shown, runs, strict=True))
    )
    smoothing = f"A moving mean of {window:,} episodes" if window > 1 else ""
    caption = sentences(options, setting(runs, options), smoothing)
    return Drawing(panels, data, caption, options.width or "one")


def table(runs: Runs, options: FigureOptions) -> Drawing:
    if not all(len(run.history.episodes) for run in runs):
        raise InputError("There is no table yet: no episode has ended.")
    known = METRICS | (TEST_METRICS if all(run.params.test_every for run in runs) else {})
    metrics, names = chosen_metrics(options, known, TABLE_METRICS), labels(runs, options)
    measured = [measure(run.recipe, run.history, run.snapshot) for run in runs]
    data = {name: [own[name] for own in measured] for name in metrics}
    columns = {"run": Column("Run", np.array(names), str)}
    columns |= {name: Column(known[name], np.array(data[name], float)) for name in metrics}
    return Drawing(
        Table(columns), {"run": names, **data}, sentences(options, setting(runs, options))
    )


def _along(run: RunSoFar, options: FigureOptions) -> NDArray[Any]:
    return _total_steps(run) if options.by == "steps" else run.episodes["episode"]


def _total_steps(run: RunSoFar) -> NDArray[Any]:
    return np.cumsum(run.episodes["steps"] + run.episodes["training_steps"])
