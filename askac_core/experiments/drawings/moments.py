"""A run as it was at an earlier moment, or as it would look at another ρ."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments.drawings.request import Options
from askac_core.experiments.runs import RunData
from askac_core.figures.communities import divided, edge_rows
from askac_core.figures.printing.maps import MapPanel
from askac_core.graphs.dynamo import DynaMo, stable_labels
from askac_core.record.snapshot import Snapshot
from askac_core.session.recording import Recording
from askac_core.session.session import Session


def chosen(run: RunData, options: Options) -> MapPanel:
    """The end of the run, unless an episode or a step was asked for."""
    if options.episode is not None:
        return after_episodes(run, [options.episode])[0]
    return at_steps(run, [run.snapshot.moment.step if options.step is None else options.step])[0]


def after_episodes(run: RunData, episodes: Sequence[int]) -> list[MapPanel]:
    ends = run.history.episodes["step"]
    if max(episodes) > len(ends):
        raise InputError(f"This run has ended {len(ends):,} episodes, not {max(episodes):,}.")
    return at_steps(run, ends[np.subtract(episodes, 1)].tolist())


def at_steps(run: RunData, steps: Sequence[int]) -> list[MapPanel]:
    """Any moment but the last is replayed, and checked against the record."""
    recording = Recording.of_run(run.recipe, run.history, run.snapshot)
    if max(steps) > recording.end:
        raise InputError(f"This run has taken {recording.end:,} steps, not {max(steps):,}.")
    session, snapshots = Session(recording), {recording.end: run.snapshot}
    for step in sorted(set(steps) - {recording.end}):
        session.seek(step)
        snapshots[step] = session.snapshot
    return [panel(recording.recipe_at(step), snapshots[step]) for step in steps]


def panel(recipe: Recipe, snapshot: Snapshot) -> MapPanel:
    return MapPanel(recipe.world, recipe.params, snapshot)


def at_resolution(now: MapPanel, rho: float) -> MapPanel:
    """The same graph, divided afresh unless the run has divided it at this very ρ."""
    if (now.params.detector, now.params.rho) == ("dynamo", rho) and now.snapshot.counts["subgoals"]:
        return now
    snapshot, ends = now.snapshot, edge_rows(now.snapshot)
    detector = DynaMo(rho, now.params.seed)
    detector.update(np.column_stack([ends, snapshot.edges["weight"]]))
    labels, before = detector.labels, snapshot.nodes["community"]
    labels = np.pad(labels, (0, len(before) - len(labels)), constant_values=-1)
    communities = stable_labels(before, labels)
    return replace(now, snapshot=divided(snapshot, communities, detector.modularity))
