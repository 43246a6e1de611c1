"""Figure 17: how decisions and reward change with the resolution."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.catalog import LABELS
from askac_core.experiments.metrics import estimate_of
from askac_core.experiments.paper import printed
from askac_core.experiments.paper.cells import (
    PRESETS,
    Cell,
    Measured,
    Part,
    Picture,
    Printed,
    ResultRow,
    ResultTable,
)
from askac_core.experiments.paper.curves import (
    agent_series,
    curve_table,
    paper_point,
    presets_side_by_side,
)
from askac_core.experiments.paper.probes import ENOUGH_TRAINING, changes_in, probe_table
from askac_core.experiments.paper.structure import WIDE_ROOMS_NOTE
from askac_core.experiments.paper.sweep_cache import OURS, WINDOW, ReportSize, SweepCache, window_to
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.printing.charts import Panel
from askac_core.figures.tables import stacked

_WORLD = "six-rooms-wide"
_AGENTS = ("aska", "askac", *OURS)
_PLANNER = "prioritized-sweeping"
_GAMMA, _GOAL_REWARD = 0.9, 1000
_ENDS = (0, -1)  # of the resolutions
_TITLES = {
    "decisions": "Decisions",
    "reward": "Reward",
    "steps": "Steps",
    "training_steps": "Subpolicy training",
}

Values = dict[tuple[str, str, str], NDArray[Any]]  # by measure, agent and line: (ρ, seed)


def paper_reward(decisions: Any) -> Any:
    """1000·0.9ⁿ − Σ₁ⁿ⁻¹ 0.9ⁱ for n decisions, which fits the four rewards that the paper quotes."""
    return _GOAL_REWARD * _GAMMA**decisions - (_GAMMA - _GAMMA**decisions) / (1 - _GAMMA)


def figure_17(sweeps: SweepCache) -> Part:
    size, values, panels, tables = sweeps.size, _values(sweeps), [], []
    for measure, preset in product(("decisions", "reward"), PRESETS):
        series = [
            paper_point(agent, rho, value)
            for (name, rho), by_agent in printed.ROBUSTNESS.items()
            for agent, value in by_agent.items()
            if name == measure
        ]
        for agent in _AGENTS:
            curve = estimate_of(measure, values[measure, agent, preset])
            series.append(agent_series(agent, size.resolutions, curve))
            tables.append(curve_table(measure, agent, preset, curve, rho=size.resolutions))
        log_y = measure == "decisions"
        panels.append(Panel("Resolution ρ", measure.title(), series, PRESETS[preset], log_y=log_y))
    return Part(
        f"The last {WINDOW} of {size.robustness_episodes:,} episodes, over "
        f"{size.robustness_seeds} seeds at each of {len(size.resolutions)} resolutions. The dots "
        "are the paper's values. It does not define its reward; the four that it quotes fit "
        "1000·0.9ⁿ − Σ₁ⁿ⁻¹ 0.9ⁱ for an episode of n decisions, so that is plotted here. "
        + WIDE_ROOMS_NOTE,
        [_ends_of_curves(values, size.resolutions), _probe(sweeps, values)],
        [Picture("Decisions and reward by resolution", presets_side_by_side(panels))],
        {"figure-17-curves": stacked(tables)},
        cut_short=size.robustness_episodes < printed.ROBUSTNESS_EPISODES,
    )


def _schedule(size: ReportSize) -> dict[str, Any]:
    first, last = window_to(size.robustness_episodes)
    # The reward is not linear in the decisions, so each episode is kept by itself.
    windows = [(episode, episode) for episode in range(first, last + 1)]
    return {"seeds": size.robustness_seeds, "episodes": last, "windows": windows}


def _measures(result: SweepData, size: ReportSize, **where: Any) -> dict[str, NDArray[Any]]:
    first, last = window_to(size.robustness_episodes)
    episodes = range(first, last + 1)
    decisions = np.array([result.window("decisions", at, at, **where) for at in episodes])
    return {
        "decisions": decisions.mean(axis=0),
        "reward": paper_reward(decisions).mean(axis=0),
        "steps": result.window("steps", first, last, **where),
        "training_steps": result.values("training_steps", **where),
    }


def _values(sweeps: SweepCache) -> Values:
    size, shared = sweeps.size, _schedule(sweeps.size)
    agents = [agent for agent in _AGENTS if agent != _PLANNER]
    vary = {"preset": PRESETS, "rho": size.resolutions}
    with_skills = sweeps.sweep("robustness", _WORLD, agents, vary=vary, **shared)
    # It has no communities, so one set of runs stands for every ρ.
    flat = sweeps.sweep("robustness-planner", _WORLD, _PLANNER, vary={"preset": PRESETS}, **shared)

    values, shape = {}, (len(size.resolutions), size.robustness_seeds)
    for agent, preset in product(_AGENTS, PRESETS):
        result = flat if agent == _PLANNER else with_skills
        for measure, by_seed in _measures(result, size, agent=agent, preset=preset).items():
            values[measure, agent, preset] = np.broadcast_to(by_seed, shape)
    return values


def _row(values: Values, measure: str, resolutions: tuple[float, ...], end: int) -> ResultRow:
    rho, cells = resolutions[end], []
    for agent in _AGENTS:
        ours = {
            line: Measured.of(measure, by_resolution[end])
            for (*subject, line), by_resolution in values.items()
            if subject == [measure, agent]
        }
        paper = Printed.of(printed.ROBUSTNESS.get((measure, rho), {}).get(agent))
        cells.append(Cell(_WORLD, agent, measure, f"rho {rho:g}", paper, ours))
    return ResultRow(_TITLES[measure], f"ρ = {rho:g}", [*cells])


def _ends_of_curves(values: Values, resolutions: tuple[float, ...]) -> ResultTable:
    rows = [_row(values, measure, resolutions, end) for measure, end in product(_TITLES, _ENDS)]
    columns = [LABELS[agent] for agent in _AGENTS]
    return ResultTable("figure-17", "The ends of the curves", columns, PRESETS, rows)


def _probe(sweeps: SweepCache, values: Values) -> ResultTable:
    size, values = sweeps.size, dict(values)
    changes = [ENOUGH_TRAINING, *(c for c in changes_in(_WORLD) if "rho" not in c.choices)]
    options = {"vary": {"rho": [size.resolutions[end] for end in _ENDS]}, **_schedule(size)}
    for change, agent in product(changes, printed.PROPOSED):
        result = sweeps.changed(change, _WORLD, printed.PROPOSED, **options)
        for measure, by_seed in _measures(result, size, agent=agent).items():
            values[measure, agent, change.name] = by_seed
    marks = product(("decisions", "reward"), _ENDS)
    rows = [_row(values, measure, size.resolutions, end) for measure, end in marks]
    return probe_table("figure-17", _WORLD, changes, rows)
