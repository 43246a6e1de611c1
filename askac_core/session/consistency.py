"""Whether a record agrees with itself, and whether a replay agrees with the record."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.catalog import agent_kind
from askac_core.record.events import Event
from askac_core.record.history import History
from askac_core.record.snapshot import Snapshot
from askac_core.session.parts import Parts, snapshot_parts
from askac_core.session.recording import Recording

# Another processor may round these differently. A difference that matters soon shows elsewhere.
_INEXACT_FIELDS = {"modularity", "value", "reason", "evidence"}
# Every format has stored these. A column or a kind of event that came later is not in older rows.
_EPISODE_COLUMNS = ("episode", "steps", "decisions", "skills", "reward", "step")
_EDGE_COLUMNS = ("u", "v", "added", "step")
_EVENT_KINDS = {"communities", "skills", "coupling", "params", "world"}


def repeats_history(replayed: History, stored: History) -> bool:
    """Whether a replay agrees with all that was stored. It may hold more."""
    kinds = _EVENT_KINDS | {event.kind for event in stored.events}
    events = [event for event in replayed.events if event.kind in kinds]
    return (
        _same_columns(replayed.episodes, stored.episodes, _EPISODE_COLUMNS)
        and _same_columns(replayed.edges, stored.edges, _EDGE_COLUMNS)
        and len(events) == len(stored.events)
        and all(map(_repeats_event, events, stored.events))
    )


def repeats_snapshot(replayed: Snapshot, stored: Parts) -> bool:
    """The same for a snapshot, in the parts and columns in which it was stored."""
    parts = snapshot_parts(replayed)
    return all(
        parts["agent"][name] == stored["agent"][name] for name in ("state", "stack", "action")
    ) and all(
        _same_columns(
            parts[name], stored[name], set(parts[name].dtype.names) & set(stored[name].dtype.names)
        )
        for name in ("nodes", "edges", "options")
    )


def _repeats_event(replayed: Event, stored: Event) -> bool:
    # A test is made on a copy of the agent, so its outcome has no part in the run.
    names = {"step"} if stored.kind == "test" else stored.model_fields_set - _INEXACT_FIELDS
    return replayed.kind == stored.kind and all(
        getattr(replayed, name) == getattr(stored, name) for name in names
    )


def _same_columns(one: NDArray[Any], other: NDArray[Any], columns: Iterable[str]) -> bool:
    if len(one) != len(other):
        return False
    return one.tobytes() == other.tobytes() or all(
        np.allclose(one[name], other[name], rtol=1e-5, atol=1e-9, equal_nan=True)
        if one[name].dtype.kind == "f"
        else np.array_equal(one[name], other[name])
        for name in columns
    )


def check_recording(recording: Recording) -> None:
    """Raise a ValueError for what no run could have left behind."""
    history, end = recording.history, recording.end
    agent_kind(recording.recipe.params.agent, recording.recipe_at(end).world)
    for name, steps in {
        "episodes": history.episodes["step"],
        "edges": history.edges["step"],
        "events": [event.step for event in history.events],
        "bookmarks": [mark.step for mark in recording.bookmarks],
        "position and end": [recording.position],
    }.items():
        _require(
            (np.diff(np.concatenate([[0], steps, [end]])) >= 0).all(),
            f"its {name} are out of order",
        )
    numbers = history.episodes["episode"]
    _require(np.array_equal(numbers, np.arange(len(numbers)) + 1), "episodes are missing")


def check_snapshot(snapshot: Snapshot, recording: Recording) -> None:
    """Raise a ValueError unless every id in a snapshot leads somewhere."""
    states, edges, options = snapshot.nodes["state"], snapshot.edges, snapshot.options
    size = getattr(recording.recipe.world, "size", np.inf)
    _require(0 <= snapshot.moment.step <= recording.end, "a snapshot lies past its end")
    _require(
        (np.diff(states, prepend=-1) > 0).all() and states.max(initial=0) < size,
        "a snapshot's states do not fit its world",
    )
    _require(np.isin([edges["u"], edges["v"]], states).all(), "an edge leads to no state")
    parts = np.array([options["first"], options["second"]])
    _require(
        ((parts >= -1) & (parts < np.arange(len(options)))).all()
        and all(0 <= option < len(options) for option in snapshot.stack),
        "a snapshot names an option that it does not hold",
    )


def _require(holds: object, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)
