"""Whether a record agrees with itself, and whether a replay agrees with the record."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.catalog import agent_kind
from askac_core.record.events import Event
from askac_core.record.history import History
from askac_core.record.snapshot import Snapshot
from askac_core.session.recording import Recording

# Another processor may round these differently. A difference that matters soon shows elsewhere.
_INEXACT_FIELDS = {"modularity", "value", "reason", "evidence"}


def same_history(one: History, other: History) -> bool:
    return (
        _same_table(one.episodes, other.episodes)
        and _same_table(one.edges, other.edges)
        and list(map(_essence, one.events)) == list(map(_essence, other.events))
    )


def same_snapshot(one: Snapshot, other: Snapshot) -> bool:
    return (
        (one.state, one.stack, one.action) == (other.state, other.stack, other.action)
        and _same_table(one.nodes, other.nodes)
        and _same_table(one.edges, other.edges)
        and _same_table(one.options, other.options)
    )


def _essence(event: Event) -> dict[str, Any]:
    return {name: value for name, value in event if name not in _INEXACT_FIELDS}


def _same_table(one: NDArray[Any], other: NDArray[Any]) -> bool:
    if len(one) != len(other):
        return False
    return one.tobytes() == other.tobytes() or all(
        np.allclose(one[name], other[name], rtol=1e-5, atol=1e-9, equal_nan=True)
        if one[name].dtype.kind == "f"
        else np.array_equal(one[name], other[name])
        for name in one.dtype.names or ()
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
