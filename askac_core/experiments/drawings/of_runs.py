"""Maps, trees, curves and "why" sheets of one run, or of a few side by side."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askac_core.errors import InputError
from askac_core.experiments.drawings import moments
from askac_core.experiments.drawings.drawing import (
    TABLE_METRICS,
    X_LABELS,
    Drawing,
    chosen_columns,
    chosen_metrics,
    sentences,
    stacked,
)
from askac_core.experiments.drawings.request import MOST_PANELS, Options
from askac_core.experiments.metrics import COLUMNS, METRICS
from askac_core.experiments.runs import RunData
from askac_core.figures import evidence
from askac_core.figures.captions import assignment, described, preset_name
from askac_core.figures.communities import community_colours, partition_summary
from askac_core.figures.curves import smoothed, smoothing_window
from askac_core.figures.palette import COMMUNITY_COLOURS, agent_stroke, stroke
from askac_core.figures.placement import placed
from askac_core.figures.printing.charts import Panel, Series, line_chart
from askac_core.figures.printing.maps import MapPanel, map_sheet
from askac_core.figures.printing.trees import tree_sheet
from askac_core.figures.printing.why import why_sheet
from askac_core.figures.tables import Columns, latex_text
from askac_core.figures.words import counted
from askac_core.record.events import Coupled, ParamsChanged
from askac_core.record.snapshot import Snapshot, option_name
from askac_core.session.recording import Recording

Runs = Sequence[RunData]

_MOST_NAMED = 3  # parameters in the label of a run


def maps(runs: Runs, options: Options, shown: str) -> Drawing:
    panels = _panels(runs, options)
    if shown == "communities":
        summaries = [partition_summary(panel.snapshot, panel.world) for panel in panels]
    else:
        summaries = [[] for _ in panels]
    titled = [
        replace(panel, title="\n".join([panel.title, *summary[:1]]) if len(panels) > 1 else "")
        for panel, summary in zip(panels, summaries, strict=True)
    ]
    counts = "; ".join(summaries[0]) if len(panels) == 1 else ""
    caption = sentences(options, _setting(runs, options, panels), counts)
    width = options.width or ("two" if len(panels) > 2 else "one")
    return Drawing(
        map_sheet(titled, shown, width, caption),
        _by_panel(panels, [_node_table(panel.snapshot) for panel in panels]),
        {"edges": _by_panel(panels, [_columns(panel.snapshot.edges) for panel in panels])},
    )


def trees(runs: Runs, options: Options, form: str) -> Drawing:
    panels = _panels(runs, options)
    caption = sentences(options, _setting(runs, options, panels))
    snapshots = {panel.title: panel.snapshot for panel in panels}
    rows = [panel.snapshot.options for panel in panels]
    tables = [{"option": np.arange(len(table)), **_columns(table)} for table in rows]
    sheet = tree_sheet(snapshots, form, options.width or "one", caption)
    return Drawing(sheet, _by_panel(panels, tables))


def curves(runs: Runs, options: Options) -> Drawing:
    labels, agents = _labels(runs, options), [run.params.agent for run in runs]
    strokes = map(agent_stroke, agents) if len(set(agents)) == len(runs) else map(stroke, range(99))
    longest = max(len(run.history.episodes) for run in runs)
    if not longest:
        raise InputError("There are no curves yet: no episode has ended.")
    window = (options.smooth or smoothing_window(longest)) // 2 * 2 + 1
    tables = [
        {"run": label, **run.episodes, "total_steps": _total_steps(run)}
        for label, run in zip(labels, runs, strict=True)
    ]
    lines = list(zip(labels, tables, strokes, strict=False))
    x = "episode" if options.by == "episode" else "total_steps"
    optima = {run.world.optimal_steps for run in runs}
    panels = [
        Panel(
            X_LABELS[options.by],
            COLUMNS[column],
            [
                Series(label, table[x], smoothed(table[column], window), stroke=look)
                for label, table, look in lines
            ],
            optimum=next(iter(optima)) if column == "steps" and len(optima) == 1 else None,
        )
        for column in chosen_columns(options)
    ]
    smoothing = f"A moving mean of {window:,} episodes" if window > 1 else ""
    caption = sentences(options, _setting(runs, options), smoothing)
    return Drawing(line_chart(panels, options.width or "one", caption), stacked(tables))


def why(runs: Runs, options: Options) -> Drawing:
    (run,) = runs
    couplings = {event.complex: event for event in run.events if isinstance(event, Coupled)}
    if not couplings:
        raise InputError("There is no coupling to explain: nothing was coupled in this run.")
    event = couplings.get(max(couplings) if options.coupling is None else options.coupling)
    if event is None:
        raise InputError(
            f"coupling must be a complex of this run, such as {option_name(min(couplings))} or "
            f"{option_name(max(couplings))}, not {option_name(options.coupling or 0)}."
        )
    where = moments.panel(Recording(run.recipe, run.history).recipe_at(event.step), run.snapshot)
    sheet = why_sheet(
        event, where, options.width or "two", sentences(options, _setting(runs, options))
    )
    facts = event.model_dump(include={"step", "episode", "state", "first", "second", "complex"})
    facts |= {"value": event.value, "criterion": event.criterion, "reason": event.reason}
    facts |= {name: at for name, at in event.evidence.items() if not isinstance(at, dict)}
    sets = {"first": event.first_initiation, "second": event.second_initiation}
    sets |= {"complex": event.initiation}
    more: dict[str, Columns] = {
        "initiation": stacked({"of": of, "state": np.array(at, int)} for of, at in sets.items()),
        **evidence.tables(event.evidence),
    }
    return Drawing(sheet, {"name": list(facts), "value": list(facts.values())}, more)


def table(runs: Runs, options: Options) -> Drawing:
    if options.baseline:
        raise InputError("baseline needs a sweep: one run has no seeds to pair.")
    if not all(len(run.history.episodes) for run in runs):
        raise InputError("There is no table yet: no episode has ended.")
    metrics = chosen_metrics(options, TABLE_METRICS)
    labels = _labels(runs, options)
    data = {name: [run.summary[name] for run in runs] for name in metrics}
    printed = {"Run": labels} | {METRICS[name]: column for name, column in data.items()}
    caption = sentences(options, _setting(runs, options))
    return Drawing(None, {"run": labels, **data}, latex=latex_text(printed, caption))


def _panels(runs: Runs, options: Options) -> list[MapPanel]:
    """A panel for each run, and in each for each episode or ρ."""
    if len(runs) * len(options.episodes or options.rhos or [0]) > MOST_PANELS:
        raise InputError(f"A figure has at most {MOST_PANELS} panels.")
    panels = []
    for label, run in zip(_labels(runs, options), runs, strict=True):
        if options.episodes:
            found = moments.after_episodes(run, options.episodes)
            titles = [f"Episode {episode:,}" for episode in options.episodes]
        elif options.rhos:
            now = moments.chosen(run, options)
            found = [moments.at_resolution(now, rho) for rho in options.rhos]
            titles = [assignment("rho", rho) for rho in options.rhos]
        else:
            found, titles = [moments.chosen(run, options)], [""]
        named = [label] if len(runs) > 1 or options.label else []
        for panel, title in zip(found, titles, strict=True):
            panels.append(replace(panel, title="\n".join(filter(None, [*named, title]))))
    return panels


def _labels(runs: Runs, options: Options) -> list[str]:
    """The names given or, failing that, what sets each run apart."""
    if options.label and len(options.label) != len(runs):
        raise InputError(f"label must be given {counted(len(runs), 'time')}: once for each run.")
    names = [name for name in _named_parameters(runs) if not _is_shared(runs, name)][:_MOST_NAMED]
    labels = options.label or [
        described({name: getattr(run.params, name) for name in ("agent", *names)}) for run in runs
    ]
    return [
        f"{label} ({labels[: place + 1].count(label)})" if labels.count(label) > 1 else label
        for place, label in enumerate(labels)
    ]


def _named_parameters(runs: Runs) -> list[str]:
    """The agent, ρ and the threshold where they matter, whatever else was chosen, and the seed."""
    matter = {setting.name for run in runs for setting in run.recipe.settings}
    chosen = [name for run in runs for name in run.recipe.choices]
    names = dict.fromkeys(["agent", "rho", "entropy_threshold", *chosen, "seed"])
    return [name for name in names if name in matter - {"episodes"}]


def _is_shared(runs: Runs, name: str) -> bool:
    return len({getattr(run.params, name) for run in runs}) == 1


def _setting(runs: Runs, options: Options, panels: Sequence[MapPanel] = ()) -> str:
    """What the runs have in common, and when the picture was taken."""
    first = runs[0]
    hidden = ("preset", "rho") if options.rhos else ("preset",)
    shared = [n for n in _named_parameters(runs) if _is_shared(runs, n) and n not in hidden]
    parts = [described({name: getattr(first.params, name) for name in shared})]
    # Names of the user's own, unlike ours, do not say what sets the runs apart.
    differing = [name for name in _named_parameters(runs) if not _is_shared(runs, name)]
    if options.label and differing:
        own = (described({name: getattr(run.params, name) for name in differing}) for run in runs)
        parts.append(" against ".join(own))
    if _is_shared(runs, "preset"):
        parts.append(f"otherwise {preset_name(first.params.preset)}")
    until = panels[-1].snapshot.moment.step if panels else first.snapshot.moment.step
    changes = [e for e in first.events if isinstance(e, ParamsChanged) and e.step <= until]
    if len(runs) == 1 and changes:
        parts += [f"{described(e.changes)} from episode {e.episode:,}" for e in changes[-2:]]
        parts += [counted(len(changes) - 2, "earlier change")] if len(changes) > 2 else []
    times = {_time(panel.snapshot) for panel in panels}
    worlds = ", ".join(dict.fromkeys(run.world.name for run in runs))
    return f"{worlds}{times.pop() if len(times) == 1 else ''}: {'; '.join(filter(None, parts))}"


def _time(snapshot: Snapshot) -> str:
    moment = snapshot.moment
    if moment.episode_step or moment.episode == 1:
        return f" in episode {moment.episode:,}, step {moment.episode_step:,}"
    return f" after episode {moment.episode - 1:,}"


def _total_steps(run: RunData) -> Any:
    return np.cumsum(run.episodes["steps"] + run.episodes["training_steps"])


def _node_table(snapshot: Snapshot) -> Columns:
    colours = np.array(COMMUNITY_COLOURS)[community_colours(snapshot)]
    return {**_columns(placed(snapshot).nodes), "colour": colours}


def _columns(rows: Any) -> Columns:
    return {name: rows[name] for name in rows.dtype.names}


def _by_panel(panels: Sequence[MapPanel], tables: Sequence[Columns]) -> Columns:
    if len(panels) == 1:
        return tables[0]
    titles = (panel.title.replace("\n", ", ") for panel in panels)
    return stacked({"panel": title, **table} for title, table in zip(titles, tables, strict=True))
