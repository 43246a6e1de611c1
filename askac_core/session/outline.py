"""Draws a moment from the record alone, for a run that the learner cannot make again.

Edges, communities and the tree are exact. Values and entropies were not recorded, so they are NaN,
and counts of visits and uses are -1.
"""

from bisect import bisect_left
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.record.events import Event
from askac_core.record.snapshot import EDGE, NODE, Snapshot
from askac_core.session.recording import Recording
from askac_core.worlds.base import DiscreteWorld
from askac_core.worlds.table import TableWorld

UNKNOWN = -1


def is_outline(snapshot: Snapshot) -> bool:
    return bool((snapshot.nodes["visits"][:1] == UNKNOWN).any())


def nearest_drawable(recording: Recording, step: int, later: bool = False) -> int | None:
    """The nearest step in that direction that has a snapshot, an event or a recorded route.

    If there is none, the furthest such step. None if the record has no snapshot at all.
    """
    if not recording.snapshots:
        return None
    last = max(recording.snapshots)
    if 0 <= step <= last and _observation(_next_snapshot(recording, step), step) is not None:
        return step
    events = (event.step for event in recording.history.events if event.step < last)
    steps = sorted({*recording.snapshots, *events})
    if later:
        return next((at for at in steps if at >= step), steps[-1])
    return next((at for at in reversed(steps) if at <= step), steps[0])


def outline(recording: Recording, step: int) -> Snapshot:
    """The next stored snapshot, taken back to an earlier step by the edges and events between."""
    later, past = _next_snapshot(recording, step), recording.history.between(-1, step)
    options = _options(later.options, past.events, step)
    observation = _observation(later, step) or []
    state = UNKNOWN
    if isinstance(recording.recipe.world, DiscreteWorld):
        here = [one.state for one in past.events if one.kind == "coupling" and one.step == step]
        observation = [float(at) for at in (observation or here)[:1]]
        state = int(observation[0]) if observation else UNKNOWN

    began = _agent_began(recording, past.events)
    edges, moves = _edges(past.edges), past.edges[past.edges["step"] >= began]
    moves = moves[moves["added"]]
    nodes = _nodes(np.unique(np.r_[moves["u"], moves["v"], state]), later, recording, step)
    nodes["community"] = _communities(recording, nodes, range(began, step + 1), later)
    nodes["subgoal"] = np.isin(nodes["state"], options["subgoal"][options["alive"]])
    changes = [event for event in past.events if event.kind == "communities"]
    walked = len(later.route) - (later.moment.step - step)
    return replace(
        later,
        moment=recording.moment_at(step),
        state=state,
        observation=observation,
        stack=[],
        action=UNKNOWN,
        nodes=nodes,
        edges=edges[np.isin([edges["u"], edges["v"]], nodes["state"]).all(axis=0)],
        options=options,
        facts={"modularity": changes[-1].modularity} if changes else {},
        route=later.route[: max(0, walked)],
    )


def _agent_began(recording: Recording, events: list[Event]) -> int:
    """The step at which the agent last forgot everything."""
    tasks = [event.step for event in events if event.kind == "task" and event.task > 1]
    afresh = (at for at in reversed(tasks) if recording.recipe_at(at).params.keep == "nothing")
    return next(afresh, 0)


def _nodes(states: NDArray[Any], later: Snapshot, recording: Recording, step: int) -> NDArray[Any]:
    states, world = states[states != UNKNOWN], recording.recipe_at(step).world
    nodes = np.zeros(len(states), NODE)
    nodes["x"] = nodes["y"] = np.nan
    nodes[np.isin(states, later.nodes["state"])] = later.nodes[
        np.isin(later.nodes["state"], states)
    ]
    nodes["state"], nodes["visits"] = states, UNKNOWN
    nodes["entropy"] = nodes["value"] = np.nan
    if isinstance(world, TableWorld):
        nodes["goal"] = np.isin(states, world.goals)
        if world.positions is not None:
            nodes["x"], nodes["y"] = world.positions[states].T
    return nodes


def _next_snapshot(recording: Recording, step: int) -> Snapshot:
    steps = list(recording.snapshots)
    return recording.snapshots[steps[bisect_left(steps, step)]]


def _observation(later: Snapshot, step: int) -> list[float] | None:
    """Where the agent was, if the route that led to the later snapshot reaches back so far."""
    ago = later.moment.step - step
    return later.route[-1 - ago].tolist() if ago < len(later.route) else None


def _edges(changes: NDArray[Any]) -> NDArray[Any]:
    """Those whose last change added them, in the order of these changes."""
    pairs = changes["u"].astype(np.int64) << 32 | changes["v"]
    last = changes[np.sort(len(pairs) - 1 - np.unique(pairs[::-1], return_index=True)[1])]
    present = last[last["added"]]
    edges = np.zeros(len(present), EDGE)
    edges["u"], edges["v"] = present["u"], present["v"]
    edges["transition"] = edges["weight"] = 1
    return edges


def _options(later: NDArray[Any], events: list[Event], step: int) -> NDArray[Any]:
    options = later[later["born_step"] <= step]
    dropped = [
        option
        for event in events
        if event.kind == "skills"
        for option in (*event.dropped, *event.dropped_complexes)
    ]
    options["alive"], options["uses"] = ~np.isin(np.arange(len(options)), dropped), UNKNOWN
    return options


def _communities(
    recording: Recording, nodes: NDArray[Any], steps: range, later: Snapshot
) -> NDArray[Any]:
    """Each node's community. In format 1 it is known only where a snapshot has it."""
    changes = [event for event in recording.history.events if event.kind == "communities"]
    past = [change for change in changes if change.step in steps]
    labels: dict[int, int] = {}
    if all(change.states for change in past):
        for change in past:
            labels.update(zip(change.states, change.labels, strict=False))
    else:
        ahead = (change.step for change in changes if change.step >= steps.stop)
        until = next(ahead, later.moment.step + 1)
        alike = [at for at in recording.snapshots if past[-1].step <= at < until]
        if alike:
            labels = dict(recording.snapshots[alike[0]].nodes[["state", "community"]].tolist())
    return np.array([labels.get(state, UNKNOWN) for state in nodes["state"].tolist()], np.int32)
