"""Comparisons that the paper lacks: a contest of tuned agents, an ablation, and transfer."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from askac_core.agents.catalog import LABELS
from askac_core.agents.tabular import DEPARTURES
from askac_core.experiments.paper.cells import Cell, Measured, Part, Row, Table
from askac_core.experiments.paper.sweep_cache import SweepCache, window_to
from askac_core.experiments.sweeps.arguments import Choices
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.tuning import FIRST_SEED, TuningResult
from askac_core.figures.captions import described
from askac_core.worlds import generate
from askac_core.worlds.catalog import load_world

Methods = Mapping[str, Mapping[str, Any]]

_EPISODES = 200
_TASKS, _TUNING_TASKS, _FIRST_COUNTED_TASK, _EPISODES_A_TASK = 20, 8, 6, 50
_NEED_THE_GRAPH = ("louvain", "eigenoptions", "covering-options")  # in their own papers
_DISCOVERERS = ("askac", "aska", *_NEED_THE_GRAPH, "bc", "scc")
_CONTROLS = ("goal-only", "random-subgoals", "q-learning")
_PLANNERS = ("prioritized-sweeping", "askac-plus")
# Our learner's other uses of its model, which would hide what the skills are worth.
_SKILLS_ALONE = {"goal_skill": False, "frontier_episodes": 0, "revalue_after": 0}
_WITH_SEARCH = {"agent": "q-learning", "frontier_episodes": DEPARTURES["frontier_episodes"]}
_LINE = "mean"


def contest(sweeps: SweepCache) -> Part:
    agents = (*_DISCOVERERS, "options", "mmsc", *_CONTROLS, *_PLANNERS)
    methods = _by_label(agents)
    budget = {"trials": sweeps.scale.trials, "seeds": 2}
    tuned = sweeps.tune("contest", methods, **budget, episodes=_EPISODES)
    methods = {"ASKAC, defaults": {"agent": "askac"}, **tuned.best}
    study = sweeps.sweep("contest", _worlds("four-rooms"), methods=methods, episodes=_EPISODES)
    return Part(
        f"One task, over {sweeps.scale.seeds} seeds. {_tuning_note(tuned, **budget)}",
        _one_task_tables("contest", study, _picks(tuned)),
        data={"contest-tuning": tuned.table},
    )


def ablation(sweeps: SweepCache) -> Part:
    methods: Methods = {
        "ASKAC": {"agent": "askac"},
        "No coupling": {"agent": "aska"},
        "No goal skill": {"goal_skill": False},
        "No communities": {"agent": "goal-only"},
        "Random subgoals": {"agent": "random-subgoals"},
        "Model for subpolicies only": {"frontier_episodes": 0, "revalue_after": 0},
        "No skills": _WITH_SEARCH,
        "No skills, no model": {"agent": "q-learning"},
        "No random choices": {"epsilon": 0.0},
        "No random choices, no coupling": {"agent": "aska", "epsilon": 0.0},
        "Actions coupled too": {"couple_actions": True},
    }
    study = sweeps.sweep("ablation", _worlds(), methods=methods, episodes=_EPISODES)
    details = {name: described(choices) for name, choices in methods.items()}
    return Part(
        f"Default ASKAC with a part taken away, over {sweeps.scale.seeds} seeds. Nothing is tuned "
        "again.",
        _one_task_tables("ablation", study, details),
    )


def transfer(sweeps: SweepCache) -> Part:
    whole = _by_label((*_DISCOVERERS, *_CONTROLS, *_PLANNERS))
    for agent in _NEED_THE_GRAPH:
        whole[LABELS[agent]]["given_graph"] = True
    whole["ASKAC afresh"] = {"agent": "askac", "keep": "nothing"}
    # SCC splits the graph by how often each edge was used, which a given graph does not say.
    alone = {
        f"{LABELS[agent]} alone": {"agent": agent, "given_graph": agent != "scc", **_SKILLS_ALONE}
        for agent in (*_DISCOVERERS, "random-subgoals")
    }
    budget = {"trials": sweeps.scale.trials // 2, "seeds": 1}
    tuned = sweeps.tune(
        "transfer", whole | alone, **budget, tasks=_TUNING_TASKS, episodes=_EPISODES_A_TASK
    )
    methods = {"ASKAC, defaults": {"agent": "askac"}, **tuned.best}
    worlds = _worlds("two-rooms", "four-rooms")
    study = sweeps.sweep(
        "transfer", worlds, methods=methods, tasks=_TASKS, episodes=_EPISODES_A_TASK
    )

    def table(caption: str, names: list[str], column: str = "steps") -> Table:
        rows = _rows(study, column, caption, partial(_a_task, study, column), _picks(tuned))
        return _table("transfer", caption, study, [row for row in rows if row.title in names])

    with_model = [name for name in methods if name not in alone]
    tables = [
        table("Steps a task", with_model),
        table("Steps a task, with skills alone", [*alone, LABELS["q-learning"]]),
        table("Decisions a task", with_model, "decisions"),
    ]
    tables[0].rows.append(_limits(study))
    return Part(
        f"Tasks {_FIRST_COUNTED_TASK} to {_TASKS} of {_EPISODES_A_TASK} episodes each, over "
        f"{sweeps.scale.seeds} seeds. Louvain, eigenoptions and covering options are given the "
        "graph. A method “alone” is given it too, but for SCC; it has no skill to the goal, and "
        f"does not search or plan on its model. {_tuning_note(tuned, **budget)}",
        tables,
        data={"transfer-tuning": tuned.table},
    )


def _a_task(study: SweepData, column: str, **where: Any) -> Any:
    return study.task_values(column, **where)[..., _FIRST_COUNTED_TASK - 1 :].mean(axis=-1)


def _limits(study: SweepData) -> Row:
    """What a task costs an agent that knows the map, but has to find the goal once."""
    cells = []
    for name, source in study.worlds.items():
        shortest = _a_task(study, "optimal_steps", world=name, method=study.axes["method"][0])
        limit = (load_world(source).states or 0) / 2 + (_EPISODES_A_TASK - 1) * shortest
        cells.append(_cell(name, "The limit", "steps", "Steps a task", limit))
    return Row("The limit", f"states / 2 + {_EPISODES_A_TASK - 1} shortest paths", [*cells])


def _by_label(agents: Iterable[str]) -> dict[str, Choices]:
    """Q-learning stands twice: as it is known, with no model, and with our search of the model."""
    methods: dict[str, Choices] = {LABELS[agent]: {"agent": agent} for agent in agents}
    methods[LABELS["q-learning"]]["frontier_episodes"] = 0
    return methods | {"Q-learning with search": dict(_WITH_SEARCH)}


def _worlds(*smaller: str) -> list[Any]:
    return [*smaller, "six-rooms", generate.maze(8, 8, 2, seed=0), "taxi"]


def _tuning_note(tuned: TuningResult, trials: int, seeds: int) -> str:
    note = (
        f"Each method had {trials} trials on three other maps, with {seeds} of the seeds from "
        f"{FIRST_SEED}. The values that it chose are under its name."
    )
    return " ".join([note, *tuned.failures])


def _picks(tuned: TuningResult) -> dict[str, str]:
    return {name: described(trial.values) for name, trial in tuned.picks.items()}


def _one_task_tables(name: str, study: SweepData, details: Mapping[str, str]) -> list[Table]:
    first, last = window_to(_EPISODES)
    caption = f"All steps of {_EPISODES} episodes"
    rows = _rows(study, "total_steps", caption, partial(study.values, "total_steps"), details)
    tables = [_table(name, caption, study, rows)]
    for measure in ("steps", "decisions"):
        caption = f"{measure.title()} in episodes {first} to {last}"
        rows = _rows(study, measure, caption, partial(study.window, measure, first, last), {})
        tables.append(_table(name, caption, study, rows))
    return tables


def _rows(
    study: SweepData, measure: str, at: str, by_seed: Callable[..., Any], details: Mapping[str, str]
) -> list[Row]:
    """One for each method, with a cell for each world."""
    return [
        Row(
            method,
            details.get(method, ""),
            [_cell(w, method, measure, at, by_seed(method=method, world=w)) for w in study.worlds],
        )
        for method in study.axes["method"]
    ]


def _cell(world: str, method: str, measure: str, at: str, by_seed: Any) -> Cell:
    return Cell(world, method, measure, at, None, {_LINE: Measured.of(measure, by_seed)})


def _table(name: str, caption: str, study: SweepData, rows: list[Row]) -> Table:
    return Table(name, caption, list(study.worlds), {_LINE: ""}, rows)
