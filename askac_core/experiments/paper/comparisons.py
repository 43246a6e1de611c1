"""Comparisons that the paper lacks: a contest of tuned agents, an ablation, and transfer."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from askac_core.agents.catalog import LABELS
from askac_core.agents.tabular import DEPARTURES
from askac_core.experiments.paper.cells import Cell, Measured, Part, ResultRow, ResultTable, ratio
from askac_core.experiments.paper.sweep_cache import SweepCache, window_to
from askac_core.experiments.statistics import Floats
from askac_core.experiments.sweeps.arguments import Choices
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.tuning import (
    FIRST_SEED,
    TuningResult,
    finds_subgoals,
    must_find_subgoals,
)
from askac_core.figures.captions import described
from askac_core.worlds import generate
from askac_core.worlds.base import World
from askac_core.worlds.catalog import load_world

_EPISODES = 200
_TASKS, _TUNING_TASKS, _FIRST_COUNTED_TASK, _EPISODES_A_TASK = 20, 8, 6, 50
_NEED_THE_GRAPH = ("louvain", "eigenoptions", "covering-options")  # in their own papers
_DISCOVERERS = ("askac", "aska", *_NEED_THE_GRAPH, "bc", "scc")
_CONTROLS = ("goal-only", "random-subgoals", "q-learning")
_PLANNERS = ("prioritized-sweeping", "askac-plus")
# Turns off the learner's uses of its model, but for solving skills.
_NO_SEARCH = {"frontier_episodes": 0, "search_when_cut_off": False, "revalue_after": 0}
_WITH_SEARCH = {"agent": "q-learning", "frontier_episodes": DEPARTURES["frontier_episodes"]}
_ASKAC, _AFRESH, _PLUS = "ASKAC, defaults", "ASKAC afresh, defaults", "ASKAC+, defaults"
_LIMIT = "The limit"
_LINE = "mean"


def contest(sweeps: SweepCache) -> Part:
    """Every agent on one task, after the same tuning."""
    methods = _by_label((*_DISCOVERERS, "options", "mmsc", *_CONTROLS, *_PLANNERS))
    budget = {"trials": sweeps.size.trials, "seeds": sweeps.size.tuning_seeds}
    tuned = sweeps.tune("contest", methods, **budget, episodes=_EPISODES)
    methods = {_ASKAC: {"agent": "askac"}, **tuned.best}
    study = sweeps.sweep("contest", _worlds("four-rooms"), methods=methods, episodes=_EPISODES)

    def found(**where: Any) -> list[bool]:
        return [finds_subgoals(study.recipe(seed, **where)) for seed in study.seeds]

    world = next(iter(study.worlds))
    bound = [name for name in methods if must_find_subgoals(study.recipe(method=name, world=world))]
    subgoals = _table("contest", "Share of runs that find subgoals", "share", study, bound, found)
    return Part(
        f"One task, over {sweeps.size.seeds} seeds. {_tuning_note(tuned, **budget)}",
        [*_one_task_tables("contest", study, _picks(tuned)), subgoals],
        data={"contest-tuning": tuned.table},
    )


def ablation(sweeps: SweepCache) -> Part:
    """Default ASKAC on one task, with each of its parts taken away in turn."""
    lasting = {"epsilon_decay": 1.0}
    methods: dict[str, Choices] = {
        "ASKAC": {"agent": "askac"},
        "No coupling": {"agent": "aska"},
        "No goal skill": {"goal_skill": False},
        "No communities": {"agent": "goal-only"},
        "Model for subpolicies only": _NO_SEARCH,
        "No skills": _WITH_SEARCH,
        "No skills, no model": {"agent": "q-learning"},
        "No random choices": {"epsilon": 0.0},
        "No random choices, no coupling": {"agent": "aska", "epsilon": 0.0},
        "Lasting random choices": lasting,
        "Lasting random choices, no coupling": {"agent": "aska", **lasting},
        "Actions coupled too": {"couple_actions": True},
    }
    study = sweeps.sweep("ablation", _worlds(), methods=methods, episodes=_EPISODES)
    details = {name: described(choices) for name, choices in methods.items()}
    return Part(
        f"Default ASKAC with one part changed, over {sweeps.size.seeds} seeds. Nothing is tuned "
        "again.",
        _one_task_tables("ablation", study, details),
    )


def transfer(sweeps: SweepCache) -> Part:
    """The discovery methods, controls and planners on many tasks, after the same tuning."""
    whole = _by_label((*_DISCOVERERS, *_CONTROLS, *_PLANNERS))
    for agent in _NEED_THE_GRAPH:
        whole[LABELS[agent]]["given_graph"] = True
    alone = {f"{LABELS[a]} alone": _alone(a) for a in (*_DISCOVERERS, "random-subgoals")}
    budget = {"trials": sweeps.size.trials // 2, "seeds": 1}
    tuned = sweeps.tune(
        "transfer", whole | alone, **budget, tasks=_TUNING_TASKS, episodes=_EPISODES_A_TASK
    )
    methods = {
        _ASKAC: {"agent": "askac"},
        _AFRESH: {"agent": "askac", "keep": "nothing"},
        _PLUS: {"agent": "askac-plus"},
        **tuned.best,
    }
    worlds = _worlds("two-rooms", "four-rooms")
    study = sweeps.sweep(
        "transfer", worlds, methods=methods, tasks=_TASKS, episodes=_EPISODES_A_TASK
    )

    steps, decisions = partial(_steps_a_task, study), partial(_a_task, study, "decisions")
    with_model = [name for name in methods if name not in alone]
    without = [name for name in (*alone, LABELS["q-learning"]) if name in methods]
    tables = [
        _table("transfer", "Steps a task", "steps", study, [*with_model, _LIMIT], steps),
        _table("transfer", "Steps a task, with skills alone", "steps", study, without, steps),
        _ratios(study),
        _table("transfer", "Decisions a task", "decisions", study, with_model, decisions),
    ]
    details = _picks(tuned) | {_LIMIT: f"states / 2 + {_EPISODES_A_TASK - 1} shortest paths"}
    tables[:2] = (_detailed(table, details) for table in tables[:2])
    return Part(
        f"Tasks {_FIRST_COUNTED_TASK} to {_TASKS} of {_EPISODES_A_TASK} episodes each, over "
        f"{sweeps.size.seeds} seeds. Louvain, eigenoptions and covering options are given the "
        "graph. A method “alone” is given it too, but for SCC; it has no skill to the goal, and "
        f"does not search or plan on its model. {_tuning_note(tuned, **budget)}",
        tables,
        data={"transfer-tuning": tuned.table},
    )


def _alone(agent: str) -> Choices:
    """An agent with nothing but the skills that it discovers."""
    # SCC splits the graph by how often each edge was used, which a given graph does not say.
    choices = {"agent": agent, "given_graph": agent != "scc", "goal_skill": False, **_NO_SEARCH}
    # Only the skill to the goal reads ρ in these, so no trial is spent on it.
    return choices | {"rho": 1.0} if agent in (*_NEED_THE_GRAPH, "random-subgoals") else choices


def _a_task(study: SweepData, column: str, **where: Any) -> Floats:
    return study.task_values(column, **where)[..., _FIRST_COUNTED_TASK - 1 :].mean(axis=-1)


def _steps_a_task(study: SweepData, method: str, world: str) -> Floats:
    """Give the steps a task, by seed. The limit knows the map, but has to find the goal once."""
    if method != _LIMIT:
        return _a_task(study, "steps", method=method, world=world)
    shortest = _a_task(study, "optimal_steps", method=_ASKAC, world=world)
    return (load_world(study.worlds[world]).states or 0) / 2 + (_EPISODES_A_TASK - 1) * shortest


def _ratios(study: SweepData) -> ResultTable:
    """Our default agents over the tuned others. Of several, the best in each world counts."""
    pairs = [
        (_PLUS, [_LIMIT]),
        (_PLUS, [LABELS["prioritized-sweeping"]]),
        (_PLUS, [LABELS[agent] for agent in _NEED_THE_GRAPH]),
        (_PLUS, [f"{LABELS[agent]} alone" for agent in _NEED_THE_GRAPH]),
        (_ASKAC, [_AFRESH]),
        *((_ASKAC, [LABELS[a]]) for a in ("q-learning", "louvain", "eigenoptions", "goal-only")),
    ]
    ran = {*study.axes["method"], _LIMIT}  # tuning leaves out a method that finds no subgoals
    named = {
        f"{ours} / {'the best of ' * (len(others) > 1)}{', '.join(others)}": (ours, others)
        for ours, wanted in pairs
        if (others := [name for name in wanted if name in ran])
    }

    def by_seed(method: str, world: str) -> Floats:
        ours, others = named[method]
        best = min((_steps_a_task(study, name, world) for name in others), key=lambda at: at.mean())
        return ratio(_steps_a_task(study, ours, world), best)

    return _table("transfer", "Ratios of steps a task", "ratio", study, named, by_seed)


def _by_label(agents: Iterable[str]) -> dict[str, Choices]:
    """The agents as methods. Q-learning stands twice: with no model, and with our search of one."""
    methods: dict[str, Choices] = {LABELS[agent]: {"agent": agent} for agent in agents}
    methods[LABELS["q-learning"]]["frontier_episodes"] = 0
    return methods | {"Q-learning with search": dict(_WITH_SEARCH)}


def _worlds(*smaller: str) -> list[str | World]:
    """List the worlds of a comparison. Nothing was tuned on its two generated maps."""
    generated = generate.rooms(3, 3, 9, extra_doors=0.5, seed=0), generate.maze(8, 8, 2, seed=0)
    return [*smaller, "six-rooms", *generated, "taxi"]


def _tuning_note(tuned: TuningResult, trials: int, seeds: int) -> str:
    used = f"seeds {FIRST_SEED} to {FIRST_SEED + seeds - 1}" if seeds > 1 else f"seed {FIRST_SEED}"
    note = (
        f"Each method had {trials} trials on three other maps, with {used}. The values that it "
        "chose are under its name. Rows marked “defaults” had no trials, but ASKAC's defaults were "
        f"tuned by hand, on the room worlds among others, with seeds from {FIRST_SEED}."
    )
    return " ".join([note, *tuned.failures])


def _picks(tuned: TuningResult) -> dict[str, str]:
    return {name: described(trial.values) for name, trial in tuned.picks.items()}


def _one_task_tables(name: str, study: SweepData, details: Mapping[str, str]) -> list[ResultTable]:
    (first, last), methods = window_to(_EPISODES), study.axes["method"]
    caption, total = f"All steps of {_EPISODES} episodes", partial(study.values, "total_steps")
    tables = [_detailed(_table(name, caption, "total_steps", study, methods, total), details)]
    for measure in ("steps", "decisions"):
        caption = f"{measure.title()} in episodes {first} to {last}"
        late = partial(study.window, measure, first, last)
        tables.append(_table(name, caption, measure, study, methods, late))
    return tables


def _table(
    name: str,
    caption: str,
    measure: str,
    study: SweepData,
    methods: Iterable[str],
    by_seed: Callable[..., Any],
) -> ResultTable:
    """A row for each method, and a column for each world."""

    def cell(method: str, world: str) -> Cell:
        measured = Measured.of(measure, by_seed(method=method, world=world))
        return Cell(world, method, measure, caption, None, {_LINE: measured})

    rows = [ResultRow(method, "", [cell(method, w) for w in study.worlds]) for method in methods]
    return ResultTable(name, caption, list(study.worlds), {_LINE: ""}, rows)


def _detailed(table: ResultTable, details: Mapping[str, str]) -> ResultTable:
    """The table with a line of small print under each row's title."""
    return replace(table, rows=[r._replace(detail=details.get(r.title, "")) for r in table.rows])
