"""A run as it was at an earlier moment, or as it would look at another ρ."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askac_core.errors import InputError
from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.runs import RunData
from askac_core.figures.communities import divided, edge_rows
from askac_core.figures.edits import edit_marks, without_walls
from askac_core.figures.printing.maps import MapPanel
from askac_core.graphs.dynamo import DynaMo, stable_labels
from askac_core.session.session import Session


def chosen(run: RunData, options: FigureOptions) -> list[MapPanel]:
    """The run after each of `episodes`, or at the one moment that is chosen: by default its end."""
    ends = run.history.episodes["step"]
    episodes = options.episodes or ([options.episode] if options.episode else [])
    if max(episodes, default=0) > len(ends):
        raise InputError(f"This run has ended {len(ends):,} episodes, not {max(episodes):,}.")
    step = run.snapshot.moment.step if options.step is None else options.step
    steps = [int(ends[episode - 1]) for episode in episodes] or [step]
    return at_steps(run, steps, options.preview)


def at_steps(run: RunData, steps: Sequence[int], preview: Any = None) -> list[MapPanel]:
    """Give the run's map at each of these steps.

    Any moment but the last is replayed, and checked against the record.
    """
    recording = run.recording()
    if max(steps) > recording.end:
        raise InputError(f"This run has taken {recording.end:,} steps, not {max(steps):,}.")
    session, panels = Session(recording), {}
    for step in sorted(set(steps)):
        recipe = recording.recipe_at(step)
        params, snapshot = recipe.params.changed(preview or {}), run.snapshot
        if step < recording.end or "rho" in (preview or ()):
            session.seek(step)
            snapshot = session.snapshot
        if "rho" in (preview or ()):
            snapshot = divided(snapshot, *session.learner.agent.preview_communities(params.rho))
        marks = [] if params.tasks else edit_marks(run.world, recipe.world)
        world = recipe.world.as_seen(snapshot.state_keys)
        panels[step] = MapPanel(world, params, without_walls(snapshot, world), "", marks)
    return [panels[step] for step in steps]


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
