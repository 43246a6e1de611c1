"""One session inside a worker: carries out commands, and plays between them."""

import math
import time
from collections import deque
from collections.abc import Callable
from threading import Condition
from typing import Any

from askac_core.agents import plugins
from askac_core.errors import InputError
from askac_core.service.commands import Command, Playback, Question, Seek
from askac_core.service.commit_thread import CommitThread
from askac_core.service.messages import Answer, Attach, Progress, Release, Request, SessionUpdate
from askac_core.service.pace import FRAME_SECONDS, SPEEDS, play_frame
from askac_core.service.precompile import has_kernels, load_kernels
from askac_core.service.publisher import Publisher
from askac_core.service.view import Status
from askac_core.session.database import Commit, Database, StoreError
from askac_core.session.session import Session
from askac_core.session.store import Store

_SLICE_SECONDS = 0.008  # so that a command is heard within a frame
_REPORT_SECONDS = 0.15  # how often a long move shows how far it has got
_REST_SECONDS = 0.2  # with no command for so long, what was put off is done
_LONGEST_FRAME_SECONDS = 0.1
_RUN_PER_FRAME = 40  # flat out, the learner gets this many times what a frame costs


class _Interrupted(BaseException):
    """Raised between slices, where the learner is whole."""


class Runner:
    def __init__(self, attach: Attach, send: Callable[[object], None]) -> None:
        self._attach, self._send = attach, send
        self._inbox: deque[Request] = deque()
        self._posted = Condition()
        self._commits: CommitThread | None = None
        self._controls = attach.speed, attach.breakpoints
        self._loaded = self._rested = self._moving = False
        self._done = 0
        self._frame_began = self._frame_due = self._frame_cost = self._reported = 0.0
        self._deadline = math.inf

    def post(self, request: Request) -> None:
        with self._posted:
            self._inbox.append(request)
            self._posted.notify()

    def serve(self) -> None:
        while True:
            wait = None if self._rested or not self._loaded else _REST_SECONDS
            if self._playing:
                wait = self._frame_due - time.monotonic()
            with self._posted:
                self._posted.wait_for(lambda: self._inbox, wait)
            self._reported = time.monotonic()
            if not self._inbox:
                self._attempt(self._play_frame if self._playing else self._rest)
                continue
            request = self._inbox.popleft()
            match request.content:
                case Command() as command:
                    self._attempt(self._carry_out, command, request.number)
                case Question() as question:
                    self._answer(question, request.number)
                case Release():
                    self._unload()
                    self._send(Answer(request.number))
                    return

    @property
    def _playing(self) -> bool:
        return self._loaded and self._playback.playing

    def _attempt(self, work: Callable[..., None], *arguments: Any) -> None:
        try:
            try:
                work(*arguments)
            except (Exception, SystemExit) as error:
                if isinstance(error, StoreError) or not self._loaded:
                    raise
                playback = self._playback
                playback.message, playback.traceback = _explained(error)
                # A refused command leaves the session as good as before.
                playback.playing, playback.failed = False, not isinstance(error, InputError)
                self._publish()
        except (Exception, SystemExit) as error:
            self._unload()  # the next command starts again from what is stored
            self._send(SessionUpdate(self._attach.ticket, self._done, "failed", *_explained(error)))

    def _carry_out(self, command: Command, number: int) -> None:
        self._rested, self._moving = False, command.moves
        try:
            self._load()
            playback = self._playback
            if not command.quiet:
                playback.message, playback.traceback, playback.failed = "", "", False
                playback.hit = None
            playback.same_graph = isinstance(command, Seek) and isinstance(self._next(), Seek)
            if not playback.same_graph:
                command.carry_out(playback)
            self._keep_future(command)
        except _Interrupted:
            playback.same_graph = True
        finally:
            self._done = number
        now = time.monotonic()
        if command.moves:
            self._frame_due, self._frame_began = now, now - FRAME_SECONDS
        self._frame_due = min(self._frame_due, now + FRAME_SECONDS)
        self._publish(may_lag=playback.same_graph)

    def _keep_future(self, command: Command) -> None:
        """Store what a change has cut off. That comes first, so that no crash can lose it."""
        attach, shelved = self._attach, self._playback.session.shelved
        while shelved and attach.saves:
            name = f"{self._store.summary(attach.session).name} (before {command.cause})"
            self._store.create(shelved.pop().player, name, attach.plugins_version)
            self._playback.message = f"What followed this moment is kept as the session “{name}”."

    def _answer(self, question: Question[Any], number: int) -> None:
        try:
            self._load()
            self._playback.session.player.between_slices = lambda: None
            answer = Answer(number, question.answer(self._playback.session))
        except (Exception, SystemExit) as error:
            answer = Answer(number, error=_explained(error)[0])
        if self._loaded:
            self._playback.session.player.between_slices = self._between_slices
        self._send(answer)

    def _load(self) -> None:
        if self._loaded:
            return
        attach = self._attach
        plugins.install(attach.plugins)
        self._store = Store(attach.folder)
        database = Database(self._store.path(attach.session))
        self._commits = CommitThread(database, self._send)
        session = Session(database.load(attach.plugins_version))
        session.player.between_slices = self._between_slices
        session.player.slice_seconds = _SLICE_SECONDS
        self._playback = Playback(session, False, *self._controls)
        self._publisher = Publisher(self._playback)
        self._loaded = True
        recipe = session.recipe
        if not has_kernels(recipe.params.agent, recipe.world.source.kind):
            self._report("compiling")
            load_kernels(recipe.params.agent, recipe.world.source.kind)
            if not session.recording.end:
                session.player.reach(0)  # a foreign world's driver compiles here

    def _unload(self) -> None:
        if self._commits:
            self._commits.close()
        if self._loaded:
            self._controls = self._playback.speed, self._playback.breakpoints
        self._commits, self._loaded = None, False

    def _between_slices(self) -> None:
        """Called between slices of a move: ends a frame, or shows how far a long move has got."""
        now, session = time.monotonic(), self._playback.session
        if self._deadline < math.inf:
            if self._inbox or now > self._deadline:
                raise _Interrupted
        elif now - self._reported > _REPORT_SECONDS:
            if self._moving and (waiting := self._next()) and waiting.overtakes:
                raise _Interrupted
            # Until a replay has been checked, asking for its snapshot would start another.
            moved = session.player.checked and session.player.at(session.position)
            lag = not self._publisher.graph_is_due()
            self._report("working", self._publisher.progress(may_lag=lag) if moved else None)

    def _next(self) -> Command | Release | None:
        """The first waiting content that either ends the move under way or needs it finished."""
        contents = (request.content for request in self._inbox.copy())
        others = (content for content in contents if not isinstance(content, Question))
        return next((content for content in others if content.overtakes or content.edits), None)

    def _publish(self, *, may_lag: bool = False) -> None:
        playback = self._playback
        resting: Status = "finished" if playback.session.finished else "paused"
        status: Status = "failed" if playback.failed else "playing" if playback.playing else resting
        self._report(status, self._publisher.progress(may_lag=may_lag))

    def _report(self, status: Status, progress: Progress | None = None) -> None:
        texts = self._playback.message, self._playback.traceback
        update = SessionUpdate(self._attach.ticket, self._done, status, *texts, progress)
        assert self._commits
        self._commits.deliver(self._commit() if progress else None, update, not self._flat_out)
        self._reported = time.monotonic()

    @property
    def _flat_out(self) -> bool:
        """Whether it plays at full speed, where frames are left out if the disk is slow."""
        return self._playing and SPEEDS[self._playback.speed].flat_out

    def _commit(self) -> Commit | None:
        attach, player = self._attach, self._playback.session.player
        return Commit.of(player, attach.plugins_version) if attach.saves else None

    def _rest(self) -> None:
        session, self._rested, self._moving = self._playback.session, True, False
        if self._publisher.lagging:
            self._publish()
        self._rested = session.player.rest(session.position)
        assert self._commits
        self._commits.deliver(self._commit(), None)

    def _play_frame(self) -> None:
        playback, now = self._playback, time.monotonic()
        session, flat_out = playback.session, self._flat_out
        seconds = min(now - self._frame_began, _LONGEST_FRAME_SECONDS)
        hit, hold = None, 0.0
        self._deadline = now + max(FRAME_SECONDS, _RUN_PER_FRAME * self._frame_cost * flat_out)
        try:
            hit, hold = play_frame(session, SPEEDS[playback.speed], seconds, playback.breakpoints)
        except _Interrupted:
            pass
        finally:
            self._deadline = math.inf
        playback.playing, playback.hit = not (hit or session.finished), hit
        if hit:
            playback.message = f"Paused at {hit.label(session.recipe.world)}."
        if not (self._flat_out and self._commits and self._commits.busy):
            started = time.thread_time()
            self._publish(may_lag=playback.playing and not self._publisher.graph_is_due())
            self._frame_cost += (time.thread_time() - started - self._frame_cost) / 4
        self._frame_due = now + hold
        self._frame_began = now + max(0, hold - FRAME_SECONDS)
        self._rested = False


def _explained(error: BaseException) -> tuple[str, str]:
    """A message, and a traceback unless the error is one that users are meant to see."""
    if isinstance(error, InputError):
        return str(error), ""
    return f"{type(error).__name__}: {error}", plugins.traceback_text(error)
