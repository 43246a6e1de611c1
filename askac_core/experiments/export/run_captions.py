"""What runs are called in a figure, and the small print that says how they were made."""

from collections.abc import Sequence
from typing import Any

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.runs import RunData
from askac_core.figures.captions import described, preset_name, with_tasks_named
from askac_core.figures.words import counted
from askac_core.record.events import Intervention, ParamsChanged
from askac_core.record.snapshot import Snapshot
from askac_core.session.recording import Recording

Runs = Sequence[RunData]

_MOST_NAMED = 3  # parameters in the label of a run
_MOST_CHANGES = 3  # in the middle of a run, that a caption spells out


def last_recipe(run: RunData) -> Recipe:
    """The world and the parameters in force at the end of a run."""
    return Recording(run.recipe, run.history).recipe_at(run.snapshot.moment.step)


def labels(runs: Runs, options: FigureOptions) -> list[str]:
    """The names given or, failing that, what sets each run apart."""
    if options.label and len(options.label) != len(runs):
        raise InputError(f"label must be given {counted(len(runs), 'time')}: once for each run.")
    names = options.label or [
        described({"agent": run.params.agent} | dict(list(own.items())[:_MOST_NAMED]))
        for run, own in zip(runs, _apart(runs)[1], strict=True)
    ]
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def setting(runs: Runs, options: FigureOptions, snapshots: Sequence[Snapshot] = ()) -> str:
    """Name the world, the moment, and every parameter that is not its preset's.

    `snapshots` are the moments that are shown, run by run, if these are not the runs' ends.
    """
    shared, apart = _apart(runs)
    preset = shared.pop("preset", "default") if "preset" not in apart[0] else ""
    if options.rhos:
        shared.pop("rho", None)
    shared.pop("world", None)
    snapshots = snapshots or [run.snapshot for run in runs]
    each = len(snapshots) // len(runs)
    parts = [described(shared)]
    if any(apart) and (options.label or max(map(len, apart)) > _MOST_NAMED):
        parts.append(" against ".join(described(own) or "none" for own in apart))
    parts.append(f"otherwise {preset_name(preset)}" if preset else "")
    for place, (label, run) in enumerate(zip(labels(runs, options), runs, strict=True)):
        until = max(shot.moment.step for shot in snapshots[place * each : (place + 1) * each])
        if changes := _changes(run, until):
            parts.append(f"{label}: {changes}" if len(runs) > 1 else changes)
    parts.append(f"a preview of {described(options.choices['preview'])}" if options.preview else "")
    times = {_time(snapshot) for snapshot in snapshots}
    worlds = ", ".join(dict.fromkeys(run.world.name for run in runs))
    return f"{worlds}{times.pop() if len(times) == 1 else ''}: {'; '.join(filter(None, parts))}"


def _apart(runs: Runs) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The parameters worth naming that all runs share, and those of each that they do not.

    Worth naming are the agent, ρ, the threshold, the seed and whatever else was chosen.
    """
    chosen = [name for run in runs for name in run.recipe.choices if name != "episodes"]
    chosen += ["episodes"] * any(run.params.tasks > 1 and not run.params.budget for run in runs)
    chosen += ["given_graph"] * any(run.params.given_graph for run in runs)
    names = dict.fromkeys(["agent", "rho", "entropy_threshold", *chosen, "seed"])
    values = []
    for run in runs:
        params, read = run.params.model_dump(), {setting.name for setting in run.recipe.settings}
        own = with_tasks_named({name: params[name] for name in names if name in read}, run.world)
        values.append({"world": run.world.name} | own)
    everything = {name: value for own in values for name, value in own.items()}
    shared = {n: at for n, at in everything.items() if all(own.get(n, at) == at for own in values)}
    return shared, [{n: at for n, at in own.items() if n not in shared} for own in values]


def _changes(run: RunData, until: int) -> str:
    changes = (e for e in run.events if isinstance(e, Intervention) and e.step <= until)
    words = list(dict.fromkeys(map(_change, changes)))
    earlier = [counted(len(words) - _MOST_CHANGES, "earlier change")] * (len(words) > _MOST_CHANGES)
    return "; ".join([*earlier, *words[-_MOST_CHANGES:]])


def _change(event: Intervention) -> str:
    if isinstance(event, ParamsChanged):
        return f"{described(event.changes)} from episode {event.episode:,}"
    what = "a new task was set" if event.new_task else "the map was edited"
    return f"{what} in episode {event.episode:,}"


def _time(snapshot: Snapshot) -> str:
    moment = snapshot.moment
    if moment.episode_step or moment.episode == 1:
        return f" in episode {moment.episode:,}, step {moment.episode_step:,}"
    return f" after episode {moment.episode - 1:,}"
