"""Figure 17: how decisions and reward change with the resolution."""

from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.catalog import LABELS
from askac_core.experiments.paper import printed
from askac_core.experiments.paper.cells import Cell, Measured, Part, Picture, Printed, Row, Table
from askac_core.experiments.paper.curves import add_rows, agent_series, paper_point, share_rows
from askac_core.experiments.paper.lab import OURS, PRESETS, WINDOW, Lab, window_to
from askac_core.experiments.paper.structure import WIDE_ROOMS_NOTE
from askac_core.experiments.statistics import estimate
from askac_core.figures.printing.charts import Panel, line_chart
from askac_core.figures.printing.sheet import rendered

_WORLD = "six-rooms-wide"
_AGENTS = ("aska", "askac", *OURS)
_PLANNER = "prioritized-sweeping"
_GAMMA, _GOAL_REWARD = 0.9, 1000

Values = dict[tuple[str, str, str], NDArray[Any]]  # by measure, agent and preset: (ρ, seed)


def paper_reward(decisions: Any) -> Any:
    """1000·0.9ⁿ − Σ₁ⁿ⁻¹ 0.9ⁱ for n decisions, which fits the four rewards that the paper quotes."""
    return _GOAL_REWARD * _GAMMA**decisions - (_GAMMA - _GAMMA**decisions) / (1 - _GAMMA)


def figure_17(lab: Lab) -> Part:
    scale, values, panels = lab.scale, _values(lab), []
    data: dict[str, list[Any]] = defaultdict(list)
    for measure, preset in product(("decisions", "reward"), PRESETS):
        series = [
            paper_point(agent, rho, value)
            for (name, rho), by_agent in printed.ROBUSTNESS.items()
            for agent, value in by_agent.items()
            if name == measure
        ]
        for agent in _AGENTS:
            curve = estimate(values[measure, agent, preset])
            series.append(agent_series(agent, scale.resolutions, curve))
            labels = {"measure": measure, "agent": agent, "preset": preset}
            add_rows(data, labels, {"rho": scale.resolutions}, curve)
        log_y = measure == "decisions"
        panels.append(Panel("Resolution ρ", measure.title(), series, PRESETS[preset], log_y=log_y))
    sheet = line_chart(panels, "two")
    share_rows(sheet)
    return Part(
        f"The last {WINDOW} of {scale.robustness_episodes:,} episodes, over "
        f"{scale.robustness_seeds} seeds at each of {len(scale.resolutions)} resolutions. The dots "
        "are the paper's values. It does not define its reward; the four that it quotes fit "
        "1000·0.9ⁿ − Σ₁ⁿ⁻¹ 0.9ⁱ for an episode of n decisions, so that is plotted here. "
        + WIDE_ROOMS_NOTE,
        [_ends_of_curves(values, scale.resolutions)],
        [Picture("Decisions and reward by resolution", rendered(sheet, "svg"))],
        {"figure-17-curves": data},
        cut_short=scale.robustness_episodes < printed.ROBUSTNESS_EPISODES,
    )


def _values(lab: Lab) -> Values:
    scale = lab.scale
    first, last = window_to(scale.robustness_episodes)
    # The reward is not linear in the decisions, so each episode is kept by itself.
    windows = [(episode, episode) for episode in range(first, last + 1)]
    shared = {"seeds": scale.robustness_seeds, "episodes": last, "windows": windows}
    agents = [agent for agent in _AGENTS if agent != _PLANNER]
    vary = {"preset": PRESETS, "rho": scale.resolutions}
    with_skills = lab.sweep("robustness", _WORLD, agents, vary=vary, **shared)
    # It has no communities, so one set of runs stands for every ρ.
    flat = lab.sweep("robustness-planner", _WORLD, _PLANNER, vary={"preset": PRESETS}, **shared)

    values, shape = {}, (len(scale.resolutions), scale.robustness_seeds)
    for agent, preset in product(_AGENTS, PRESETS):
        result, where = (
            flat if agent == _PLANNER else with_skills,
            {"agent": agent, "preset": preset},
        )
        decisions = np.array([result.window("decisions", at, at, **where) for at, _ in windows])
        measured = {
            "decisions": decisions.mean(axis=0),
            "reward": paper_reward(decisions).mean(axis=0),
            "steps": result.window("steps", first, last, **where),
            "training_steps": result.values("training_steps", **where),
        }
        for measure, by_seed in measured.items():
            values[measure, agent, preset] = np.broadcast_to(by_seed, shape)
    return values


def _ends_of_curves(values: Values, resolutions: tuple[float, ...]) -> Table:
    titles = {
        "decisions": "Decisions",
        "reward": "Reward",
        "steps": "Steps",
        "training_steps": "Subpolicy training",
    }
    rows = []
    for (measure, title), end in product(titles.items(), (0, -1)):
        paper = printed.ROBUSTNESS.get((measure, resolutions[end]), {})
        cells: list[Cell | None] = [
            Cell(
                _WORLD,
                agent,
                measure,
                f"rho {resolutions[end]:g}",
                Printed.of(paper.get(agent)),
                {preset: Measured.of(values[measure, agent, preset][end]) for preset in PRESETS},
            )
            for agent in _AGENTS
        ]
        rows.append(Row(title, f"ρ = {resolutions[end]:g}", cells))
    columns = [LABELS[agent] for agent in _AGENTS]
    return Table("figure-17", "The ends of the curves", columns, PRESETS, rows)
