"""A run as it was at an earlier moment, or as it would look at another ρ."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from askac_core.agents.learner import Until
from askac_core.errors import InputError
from askac_core.experiments.drawings.request import Options
from askac_core.experiments.results import RunResult
from askac_core.figures.communities import edge_rows
from askac_core.figures.printing.maps import MapPanel
from askac_core.graphs.dynamo import DynaMo, stable_labels
from askac_core.record.events import Intervention, ParamsChanged, WorldChanged
from askac_core.record.snapshot import Snapshot
from askac_core.worlds.base import WorldSource
from askac_core.worlds.catalog import load_world


def chosen(run: RunResult, options: Options) -> MapPanel:
    """The end of the run, unless an episode or a step was asked for."""
    if options.episode is not None:
        return after_episodes(run, [options.episode])[0]
    return at_steps(run, [run.snapshot.moment.step if options.step is None else options.step])[0]


def after_episodes(run: RunResult, episodes: Sequence[int]) -> list[MapPanel]:
    ends = run.history.episodes["step"]
    if max(episodes) > len(ends):
        raise InputError(f"This run has ended {len(ends):,} episodes, not {max(episodes):,}.")
    return at_steps(run, ends[np.subtract(episodes, 1)].tolist())


def at_steps(run: RunResult, steps: Sequence[int]) -> list[MapPanel]:
    end = run.snapshot.moment.step
    if max(steps) > end:
        raise InputError(f"This run has taken {end:,} steps, not {max(steps):,}.")
    snapshots = {end: run.snapshot} | _replayed(run, sorted(set(steps) - {end}))
    return [panel(run, snapshots[step], step) for step in steps]


def _replayed(run: RunResult, steps: list[int]) -> dict[int, Snapshot]:
    if not steps:
        return {}
    learner, snapshots = run.recipe.learner(), {}
    waiting = [event for event in run.events if isinstance(event, Intervention)]
    for step in steps:
        while waiting and waiting[0].step <= step:
            learner.advance(Until(step=waiting[0].step))
            learner.apply(waiting.pop(0))
        learner.advance(Until(step=step))
        snapshots[step] = learner.snapshot()
    if learner.take_history() != run.history.between(-1, steps[-1]):
        raise InputError(
            "This run does not repeat here, so only its last moment can be drawn. "
            "It may come from another release, or from a world that does not repeat."
        )
    return snapshots


def panel(run: RunResult, snapshot: Snapshot, as_of: int) -> MapPanel:
    """With the world and the parameters that held at a step."""
    world, params = run.world, run.params
    for event in run.events:
        if event.step <= as_of and isinstance(event, ParamsChanged):
            params = params.changed(event.changes)
        elif event.step <= as_of and isinstance(event, WorldChanged):
            world = load_world(WorldSource(**event.source))
    return MapPanel(world, params, snapshot)


def at_resolution(now: MapPanel, rho: float) -> MapPanel:
    """The same graph, divided afresh. Its subgoals are the borders and the goals."""
    snapshot, ends = now.snapshot, edge_rows(now.snapshot)
    detector = DynaMo(rho, now.params.seed)
    detector.update(np.column_stack([ends, snapshot.edges["weight"]]))
    nodes, labels = snapshot.nodes.copy(), detector.labels
    labels = np.pad(labels, (0, len(nodes) - len(labels)), constant_values=-1)
    nodes["community"] = stable_labels(nodes["community"], labels)
    nodes["subgoal"] = nodes["goal"]
    nodes["subgoal"][ends[labels[ends[:, 0]] != labels[ends[:, 1]]]] = True
    divided = replace(snapshot, nodes=nodes, facts={"modularity": detector.modularity})
    return replace(now, snapshot=divided)
