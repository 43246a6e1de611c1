"""The server's copy of one open session, kept up with what its worker has committed."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from threading import Condition, RLock
from typing import Any

from askac_core.service.commands import Seek
from askac_core.service.messages import Progress, SessionUpdate
from askac_core.service.pace import DEFAULT_SPEED, SPEEDS
from askac_core.service.pool import Worker
from askac_core.service.view import SessionView, recorded_fields
from askac_core.session.recording import Recording
from askac_core.session.store import Summary

# Rising across restarts too, and small enough for a JavaScript number.
numbers: Iterator[int] = count(time.time_ns() // 1000)
_NOTE_SECONDS = 2


class SessionProxy:
    """Holds the latest `SessionView` of a session. The given lock guards it."""

    def __init__(self, session: str, summary: Summary, recording: Recording, lock: RLock) -> None:
        self.stored_as = summary.id  # differs from the id in a shadow
        self.recording = recording
        self.changed = Condition(lock)
        self.worker: Worker | None = None
        self.ticket = 0
        self.pending: list[int] = []  # the numbers of commands that are not yet carried out
        self.questions: set[int] = set()  # and of questions that are not yet answered
        self.sought: Seek | None = None  # where a shadow was last sent
        self.used = time.monotonic()
        self.closed = False
        self.cpu_bound = False  # it has its worker's processor to itself, or would like to
        self.crashes: list[int] = []  # the position at each death of its worker
        self._noted: tuple[object, float] = None, -math.inf
        snapshot = recording.snapshots.get(recording.position)
        self.view = SessionView(
            id=session,
            name=recording.name,
            version=next(numbers),
            snapshot=snapshot,
            moment=snapshot.moment if snapshot else recording.moment_at(recording.position),
            speed=DEFAULT_SPEED if summary.speed is None else min(summary.speed, len(SPEEDS) - 1),
            breakpoints=summary.breakpoints if summary.id == session else (),
            **recorded_fields(recording),
        )

    @property
    def saves(self) -> bool:
        return self.stored_as == self.view.id

    @property
    def busy(self) -> bool:
        return bool(self.worker and (self.pending or self.questions or self.view.busy))

    def facts_are_due(self) -> bool:
        """Whether the session's line in the list should be written again."""
        view, now = self.view, time.monotonic()
        facts = len(view.history.episodes), len(self.recording.interventions)
        noted, when = self._noted
        due = now - when > _NOTE_SECONDS or (facts != noted and not view.busy)
        if due:
            self._noted = facts, now
        return due

    def show(self, **fields: Any) -> None:
        self.view = replace(self.view, version=next(numbers), **fields)
        self.changed.notify_all()

    def follow(self, update: SessionUpdate) -> None:
        self.pending = [number for number in self.pending if number > update.number]
        fields: dict[str, Any] = {"message": update.message, "traceback": update.traceback}
        if not self.pending and update.status not in ("compiling", "working"):
            fields["playing"] = update.status == "playing"
        if update.progress:
            fields |= self._progressed(update.progress)
        flat_out = update.status == "playing" and SPEEDS[self.view.speed].flat_out
        self.cpu_bound = flat_out or update.status in ("compiling", "working")
        self.show(status=update.status, **fields)

    def _progressed(self, progress: Progress) -> dict[str, Any]:
        view, snapshot = self.view, progress.snapshot
        fields: dict[str, Any] = {}
        if progress.rewritten:
            self.recording = Recording(self.recording.recipe, progress.added, end=progress.end)
        else:
            self.recording.extend(progress.added, progress.end)
        recording = self.recording
        recording.position, recording.bookmarks = progress.position, progress.bookmarks
        if snapshot and progress.same_graph and (drawn := view.snapshot):
            snapshot = replace(
                snapshot, nodes=drawn.nodes, edges=drawn.edges, options=drawn.options
            )
        if snapshot:
            fields |= {"snapshot": snapshot, "moment": snapshot.moment}
        elif progress.position != view.moment.step:
            fields |= {"snapshot": None, "moment": recording.moment_at(progress.position)}
        return fields | recorded_fields(recording)
