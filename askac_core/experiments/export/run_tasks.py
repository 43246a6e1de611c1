"""What each task of a run cost, and how its greedy tests went."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from askac_core.errors import InputError
from askac_core.experiments.export.drawing import (
    TASK_LABELS,
    TEST_LABELS,
    X_LABELS,
    Drawing,
    chosen_columns,
    sentences,
    task_measure,
)
from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.export.run_captions import Runs, labels, setting
from askac_core.experiments.runs import RunData, run_recipe
from askac_core.figures.charts import Panel, Series, run_strokes
from askac_core.figures.palette import DASHES, Stroke
from askac_core.figures.tables import Columns, stacked
from askac_core.record.events import Intervention


def transfer(runs: Runs, options: FigureOptions) -> Drawing:
    """Chart the cost of each task.

    Beside a lone run that keeps its skills stands the same run made again without them.
    """
    if not all(run.history.tasks().max(initial=0) > 1 for run in runs):
        raise InputError("transfer needs a run that is past its first task, as with --tasks 20.")
    first, caption = runs[0], setting(runs, options)
    is_plain = not any(isinstance(event, Intervention) for event in first.events)
    names = labels(runs, options)
    if len(runs) == 1 and is_plain and first.params.keep != "nothing":
        afresh = first.params.changed({"keep": "nothing"})
        runs = [first, run_recipe(replace(first.recipe, params=afresh))]
        _require_same_first_task(*runs)
        names += [f"{names[0]}, keep = nothing"]
    tables = list(map(_task_sums, runs))
    columns = chosen_columns(options, TASK_LABELS, [task_measure(first.params.budget > 0)])
    measures = {name: TASK_LABELS[name] for name in columns}
    return _chart(runs, names, tables, "task", measures, options, caption)


def _require_same_first_task(stored: RunData, afresh: RunData) -> None:
    """Refuse two runs that differ in their first task, in which nothing has been kept yet."""
    first = (run.history.episodes[run.history.tasks() == 1] for run in (stored, afresh))
    if not np.array_equal(*first):
        raise InputError(
            "transfer makes this run again with keep = nothing, but its first task came out "
            "otherwise. A plug-in, the world or the learner has changed since it was made."
        )


def tests(runs: Runs, options: FigureOptions) -> Drawing:
    if not all(len(run.tests["steps"]) for run in runs):
        raise InputError("tests needs a run with test episodes, as with --test-every 1000.")
    tables, caption = [run.tests for run in runs], setting(runs, options)
    measures = {name: TEST_LABELS[name] for name in chosen_columns(options, TEST_LABELS, ["steps"])}
    return _chart(runs, labels(runs, options), tables, "step", measures, options, caption)


def _task_sums(run: RunData) -> Columns:
    tasks, places = np.unique(run.episodes["task"], return_inverse=True)
    sums = {name: np.bincount(places, run.episodes[name]) for name in TASK_LABELS}
    return {"task": tasks, "episodes": np.bincount(places), **sums}


def _strokes(runs: Runs) -> list[Stroke]:
    """Choose a stroke for each run.

    A run that keeps nothing is dashed, in the colour of its twin that keeps its skills.
    """
    twins = [(run.world.name, run.params.model_dump_json(exclude={"keep"})) for run in runs]
    agents = {twin: run.params.agent for twin, run in zip(twins, runs, strict=True)}
    own = dict(zip(agents, run_strokes(list(agents.values())), strict=True))
    strokes = [
        own[twin]._replace(dash=DASHES[1]) if run.params.keep == "nothing" else own[twin]
        for twin, run in zip(twins, runs, strict=True)
    ]
    is_clear = len(set(strokes)) == len(runs)
    return strokes if is_clear else run_strokes([run.params.agent for run in runs])


def _chart(
    runs: Runs,
    names: list[str],
    tables: Sequence[Columns],
    x: str,
    measures: dict[str, str],
    options: FigureOptions,
    caption: str,
) -> Drawing:
    lines = list(zip(names, tables, _strokes(runs), strict=True))
    panels = [
        Panel(
            X_LABELS[x],
            label,
            [Series(name, table[x], table[column], stroke=look) for name, table, look in lines],
            markers=x == "task",
        )
        for column, label in measures.items()
    ]
    data = stacked({"run": name, **table} for name, table, _ in lines)
    return Drawing(panels, data, sentences(options, caption), options.width or "one")
