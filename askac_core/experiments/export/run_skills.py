"""The `skills` figure of a run."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from askac_core.errors import InputError
from askac_core.experiments.export import moments
from askac_core.experiments.export.drawing import Drawing, sentences
from askac_core.experiments.export.options import MOST_PANELS, FigureOptions
from askac_core.experiments.export.run_captions import Runs, setting
from askac_core.experiments.runs import RunData
from askac_core.figures.backdrop import backdrop
from askac_core.figures.names import observations
from askac_core.figures.placement import placed
from askac_core.figures.printing.skills import skills_sheet
from askac_core.figures.skills import most_used_options, option_title, skill_map
from askac_core.figures.tables import stacked
from askac_core.figures.trees import halves
from askac_core.figures.words import counted
from askac_core.record.parts import parts_first
from askac_core.record.reports import OptionReport
from askac_core.record.snapshot import Snapshot, option_name
from askac_core.session.session import Session
from askac_core.skills.option import Option
from askac_core.worlds.base import DiscreteWorld


def skills(runs: Runs, options: FigureOptions) -> Drawing:
    (run,) = runs
    (where,) = moments.chosen(run, options)
    snapshot, world = placed(where.snapshot), where.world
    alive = np.flatnonzero(snapshot.options["alive"]).tolist()
    if not alive:
        raise InputError("There are no skills to draw: the agent has none at this moment.")
    if unknown := set(options.only) - set(alive):
        raise InputError(
            f"only must name options that the agent has, such as {option_name(alive[0])}, "
            f"not {option_name(min(unknown))}."
        )
    is_large = backdrop(world, where.params, snapshot.nodes).has_titles
    most = MOST_PANELS // (1 + (options.width == "one")) // (1 + is_large)
    chosen = list(dict.fromkeys(options.only)) or most_used_options(snapshot, most)
    reports = _reports(run, snapshot, alive, chosen)
    rows = []
    for report in reports:
        ends = report.ends or [end for end in report.subgoals[-1:] if end >= 0]
        actions = np.array([*world.actions, ""])[[*report.actions, *[-1] * len(ends)]]
        states = np.array([*report.initiation, *ends], int)
        roles = np.repeat(["start", "end"], [len(report.initiation), len(ends)])
        about = {"option": report.option, "title": option_title(world, snapshot, report.option)}
        rows.append(
            about
            | {"role": roles, "state": states, "action": actions}
            | observations(world, states)
        )
    how = "" if options.only else ": the most used of each kind"
    count = f"{len(chosen):,} of {counted(len(alive), 'option')}{how}" * (len(chosen) < len(alive))
    maps = [skill_map(report, world, snapshot) for report in reports]
    return Drawing(
        partial(skills_sheet, maps, replace(where, snapshot=snapshot)),
        stacked(rows),
        sentences(options, setting(runs, options, [snapshot]), count),
        options.width or "two",
    )


def _reports(
    run: RunData, shown: Snapshot, alive: list[int], chosen: list[int]
) -> list[OptionReport]:
    """Describe the chosen options, from the skills that the run ended with or from a replay."""

    def parts_of(option: int) -> list[int]:
        return shown.parts.get(option) or halves(shown.options, option)

    is_end = shown.moment.step == run.snapshot.moment.step
    if is_end and run.fetch_skills and isinstance(run.world, DiscreteWorld):
        with suppress(InputError):  # there may be too many to take out of the learner
            order = list(parts_first(alive, parts_of))  # which is that of `Skills`
            if len(order) == len(run.skills):
                return [_report(option, run.skills[order.index(option)]) for option in chosen]
    session = Session(run.recording())
    session.seek(shown.moment.step)
    return list(map(session.describe_option, chosen))


def _report(number: int, option: Option) -> OptionReport:
    def action(acting: Option, state: int) -> int:
        choice = acting.policy.get(state, -1)
        return action(choice, state) if isinstance(choice, Option) else choice

    starts = sorted(option.starts)
    actions = [action(option, state) for state in starts]
    subgoals = [min(skill.ends) if len(skill.ends) == 1 else -1 for skill in option.skills]
    return OptionReport(number, [], subgoals, starts, actions, [], sorted(option.ends))
