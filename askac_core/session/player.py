"""Brings a learner to any step of a recording, and records what it does past the end."""

import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from askac_core.agents.learner import Learner, Until
from askac_core.agents.methods import check_methods
from askac_core.compiled import Arrays
from askac_core.errors import InputError
from askac_core.record.history import History
from askac_core.record.reports import TraceLine
from askac_core.session.checkpoints import Checkpoints
from askac_core.session.consistency import repeats_history, repeats_snapshot
from askac_core.session.recording import Lengths, Recording

_FIRST_STRIDE = 500
_TRACE_STRIDE = 500  # lines that are held at a time
_QUICK_STEPS_BACK = 100  # after a long replay, this many steps back are quick
# A snapshot is recorded when this many episodes have ended.
_MILESTONES = [2**power for power in range(24)]


class ReplayError(InputError):
    """The recorded run cannot be made again. Its curves, events and snapshots can be seen."""


def skills_file(learner: Learner) -> bytes:
    """A learner's skills, to store with its run. Too many for a file must not cost the run."""
    try:
        return learner.skills().to_bytes()
    except InputError:
        return b""


class Player:
    """Moves a learner along a recording, and compares each replayed stretch with it."""

    def __init__(
        self, recording: Recording, checkpoints: Checkpoints | None = None, checked: bool = False
    ) -> None:
        self.recording = recording
        self.checkpoints = checkpoints or Checkpoints()
        self.checked = checked  # this learner is known to make the whole record
        self.refusal = ""  # why it cannot, once that is known
        self.slice_seconds = 0.04  # about as long as the learner runs without a look at it
        self.between_slices: Callable[[], object] = lambda: None  # it may raise, to stop a move
        self._learner: Learner | None = None
        self._at_end: Learner | None = None  # waits at the end while the past is replayed
        self._stride = _FIRST_STRIDE
        self._unsaved_seconds = 0.0  # of work since the last checkpoint was passed
        self._failed_at = 0
        self._temporary: set[int] = set()  # steps whose snapshots later ones may replace

    def copy(self, until: int) -> "Player":
        return Player(self.recording.until(until), self.checkpoints.until(until), self.checked)

    def at(self, step: int) -> Learner | None:
        """A learner that is at this step already, if there is one."""
        waiting = (self._at_end, self._learner)
        return next((one for one in waiting if one and one.moment.step == step), None)

    def reach(self, step: int) -> Learner:
        """Bring the learner to a recorded step, and return it."""
        if not self.checked:
            # A learner that parts from the record later may already differ here, unseen.
            self._replay_to(self.recording.end)
            self.checked = True
        return self._replay_to(step)

    def _replay_to(self, step: int) -> Learner:
        learner = self.at(step) or self._learner
        saved = self.checkpoints.before(step)
        if not learner or not saved <= learner.moment.step <= step:
            del learner  # so that there is room for the next
            learner = self._restore(saved)
        self._learner = learner
        for stop in (step - _QUICK_STEPS_BACK, step):
            if learner.moment.step < stop:
                while learner.moment.step < stop:
                    self.between_slices()
                    self.advance(learner, Until(step=stop))
                if stop < step and self.checkpoints.would_save(self._unsaved_seconds):
                    self._save(learner)
                self.checkpoints.free_scratch()
        if step == self.recording.end:
            self._at_end = learner
        return learner

    def _restore(self, step: int) -> Learner:
        recording, recipe = self.recording, self.recording.recipe
        if recording.end and not recipe.world.repeats:
            self.refusal = (
                f"{recipe.world.name} does not repeat: the same seed and actions lead somewhere "
                "else, so it cannot be rewound."
            )
        if self.refusal:
            raise ReplayError(self.refusal)
        similar: Arrays = {}
        if self.checkpoints.are_large:  # then there is room for one learner only
            similar, self._at_end = self._learner.arrays() if self._learner else {}, None
        self._learner, self._unsaved_seconds = None, 0.0
        try:
            check_methods(recipe.params)
            checkpoint = self.checkpoints.load(step, similar)
            learner = Learner(recipe.world, recipe.params, checkpoint)
        except InputError as error:
            raise ReplayError(str(error)) from error
        if not checkpoint:
            if recording.end or any(Lengths.of(recording.history)):
                self._compare(learner, after=-1)
            else:
                recording.extend(learner.take_history(), 0)
        return learner

    def advance(
        self, learner: Learner, until: Until, trace: list[TraceLine] | None = None
    ) -> History:
        """Run for one slice at most, and return what happened."""
        recording, before = self.recording, learner.moment
        start, replaying = before.step, before.step < recording.end
        milestone = _MILESTONES[bisect_left(_MILESTONES, before.episode)]
        stride = self._stride if trace is None else _TRACE_STRIDE
        limit = min(until.step, start + stride, *self._stops_after(start))
        until = replace(until, step=limit, episodes=min(until.episodes, milestone))
        started = time.thread_time()
        with self.dropping_on_error(learner):
            if trace is None:
                learner.advance(until)
            else:
                trace += learner.trace(until)
            seconds, now = time.thread_time() - started, learner.moment
            if replaying:
                stretch = self._compare(learner, after=start)
            else:
                stretch = learner.take_history()
                recording.extend(stretch, now.step)
        if now.step == recording.end:
            self._at_end = learner
        if now.episode > milestone and now.step not in recording.snapshots:
            recording.snapshots.add(learner.snapshot())
        if trace is None:  # a trace is made on a copy, which needs no checkpoints
            self._account(learner, range(start, now.step), seconds)
        return stretch

    def _stops_after(self, step: int) -> list[int]:
        recording = self.recording
        stops = [recording.end, *(change.step for change in recording.interventions)]
        if not self.checked:
            stops += recording.snapshots
        return [stop for stop in stops if stop > step] or [step + self._stride]

    def _compare(self, learner: Learner, after: int) -> History:
        """Do what the user did at this step, and compare the stretch up to here with the record."""
        recording, now = self.recording, learner.moment
        for change in recording.interventions:
            if after < change.step == now.step:
                learner.apply(change)
        recorded = recording.history.between(after, now.step)
        agrees = now.step > after and repeats_history(learner.take_history(), recorded)
        if agrees and not self.checked and now.step in recording.snapshots:
            agrees = repeats_snapshot(learner.snapshot(), recording.snapshots.parts(now.step))
        if not agrees:
            foreign = recording.recipe.world.source.kind in ("gym", "object")
            self.refusal = (
                f"A replay differs from the stored run by episode {now.episode:,}: "
                + ("the environment does not repeat, or " if foreign else "")
                + "the learner or a plug-in has changed since the run was made."
            )
            raise ReplayError(self.refusal)
        return recorded

    def _account(self, learner: Learner, steps: range, seconds: float) -> None:
        """Fit the next slice to the time that this one took, and take a checkpoint if it is due."""
        if seconds > 2 * self.slice_seconds:
            self._stride = max(1, self._stride // 2)
        elif seconds < self.slice_seconds / 2 and len(steps) == self._stride:
            self._stride *= 2
        self._unsaved_seconds += seconds
        if self.checkpoints.before(steps.stop) > steps.start:
            self._unsaved_seconds = 0.0
        elif self.checkpoints.are_due(self._unsaved_seconds, steps.stop < self.recording.end):
            self._save(learner)

    def _save(self, learner: Learner) -> None:
        self.checkpoints.take(learner)
        self._unsaved_seconds = 0.0

    def keep_snapshot(self, learner: Learner) -> None:
        """Record where a session rests. Of such snapshots, the last and the end's are kept."""
        recording, step = self.recording, learner.moment.step
        if step in recording.snapshots:
            return
        kept = self._temporary & {recording.end, *(mark.step for mark in recording.bookmarks)}
        for passed in self._temporary - kept:
            recording.snapshots.packed.pop(passed, None)
        recording.snapshots.add(learner.snapshot())
        self._temporary = kept | {step}

    def rest(self, step: int) -> bool:
        """Record a snapshot, a checkpoint and a finished run's skills, to spare a later replay.

        Returns False while that checkpoint is still being packed.
        """
        if learner := self.at(step):
            self.keep_snapshot(learner)
            if learner.finished and not self.recording.skills:
                self.recording.skills = skills_file(learner)
            if self.checkpoints.would_save(self._unsaved_seconds):
                self._save(learner)
        self.checkpoints.free_scratch()
        return self.checkpoints.collect(wait=False)

    @contextmanager
    def dropping_on_error(self, learner: Learner) -> Iterator[None]:
        """Drop the learner if the block raises, since it may be in the middle of a step."""
        try:
            yield
        except BaseException:
            self._failed_at = learner.moment.step
            self._learner = None
            if self._at_end is learner:
                self._at_end = None
            raise

    def approach_failure(self, position: int) -> int:
        """Go from a position to just before the action that raised, and return the step reached."""
        target = self._failed_at - 1
        between_slices, self.between_slices = self.between_slices, lambda: None
        with suppress(Exception):  # the caller is about to raise the first one
            learner = self.reach(position)
            while position < target and not learner.finished:
                self.advance(learner, Until(step=target))
                position = learner.moment.step
        self.between_slices = between_slices
        return position

    def intervene(self, step: int, change: Callable[[Learner], object]) -> None:
        """Change the run at a recorded step, and forget what followed it."""
        learner = self.reach(step)
        with self.dropping_on_error(learner):
            change(learner)
        if step < self.recording.end:
            self.recording = self.recording.until(step)
            self._temporary = {passed for passed in self._temporary if passed <= step}
        recording = self.recording
        recording.extend(learner.take_history(), step)
        self.checkpoints, self._at_end = self.checkpoints.until(step - 1), learner
        if step in recording.snapshots:
            recording.snapshots.add(learner.snapshot())
