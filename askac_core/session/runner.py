"""One session inside a worker: carries out commands, and plays between them."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from threading import Condition
from typing import Any

from askac_core.agents import plugins
from askac_core.errors import InputError
from askac_core.figures.captions import assignment
from askac_core.session.breakpoints import Breakpoint
from askac_core.session.courier import Courier
from askac_core.session.database import Database, Draft, StoreError
from askac_core.session.messages import Answer, Attach, Command, Progress, Update
from askac_core.session.pace import DEFAULT_SPEED, FRAME_SECONDS, SPEEDS, play_frame
from askac_core.session.player import ReplayError
from askac_core.session.publisher import Publisher
from askac_core.session.session import Session, Unit
from askac_core.session.store import Store
from askac_core.session.view import Status
from askac_core.session.warming import is_warm, warm
from askac_core.worlds.base import WorldSource

QUESTIONS = ("describe_state", "describe_option", "preview_communities", "preview_couplings")

_MOVES = ("show", "play", "resume", "pause", "step", "seek")
_OVERTAKING = ("pause", "seek", "release")  # these end a long move that is under way
_EDITS = ("change", "edit_world", "bookmark")  # these need the move before them to be finished
_REPORT_SECONDS = 0.15  # how often a long move shows how far it has got
_REST_SECONDS = 0.2  # with no command for so long, what was put off is done
_LONGEST_FRAME_SECONDS = 0.1
_RUN_PER_FRAME = 40  # flat out, the learner gets this many times what a frame costs


class _Interrupted(BaseException):
    """Raised between slices, where the learner is whole."""


class Runner:
    def __init__(self, attach: Attach, send: Callable[[object], None]) -> None:
        self._attach, self._send = attach, send
        self._inbox: deque[Command] = deque()
        self._posted = Condition()
        self._courier: Courier | None = None
        self._loaded = self._released = self._playing = self._rested = False
        self._speed, self._breakpoints = SPEEDS[DEFAULT_SPEED], tuple[Breakpoint, ...]()
        self._done = 0
        self._message = self._traceback = ""
        self._failed = self._moving = False
        self._frame_began = self._frame_due = self._reported = 0.0
        self._frame_cost = 0.0
        self._deadline = math.inf

    def post(self, command: Command) -> None:
        with self._posted:
            self._inbox.append(command)
            self._posted.notify()

    def serve(self) -> None:
        while not self._released:
            wait = None if self._rested or not self._loaded else _REST_SECONDS
            if self._playing:
                wait = self._frame_due - time.monotonic()
            with self._posted:
                self._posted.wait_for(lambda: self._inbox, wait)
            self._reported = time.monotonic()
            if not self._inbox:
                self._attempt(self._play_frame if self._playing else self._rest)
            elif (command := self._inbox.popleft()).name in QUESTIONS:
                self._answer(command)
            elif command.name == "release":
                self._released = True
            else:
                self._attempt(self._obey, command)
        self._unload()

    def _attempt(self, work: Callable[..., None], *arguments: Any) -> None:
        try:
            try:
                work(*arguments)
            except StoreError:
                raise
            except (Exception, SystemExit) as error:
                self._explain(error)
                self._publish()
        except Exception as error:
            self._unload()  # the next command starts again from what is stored
            self._explain(error)
            self._report("failed")

    def _explain(self, error: BaseException) -> None:
        self._playing, self._failed = False, True
        if isinstance(error, InputError):
            self._message = str(error)
            # A refused command leaves the session as good as before.
            self._failed = not self._loaded or isinstance(error, StoreError)
        else:
            self._message = f"{type(error).__name__}: {error}"
            self._traceback = plugins.traceback_text(error)

    def _obey(self, command: Command) -> None:
        if command.name not in ("tune", "show"):
            self._message, self._traceback, self._failed = "", "", False
        self._rested, self._moving = False, command.name in _MOVES
        try:
            self._load()
            may_lag = getattr(self, command.name)(*command.arguments)
        except _Interrupted:
            may_lag = True
        finally:
            self._done = command.number
        self._publish(may_lag=bool(may_lag))

    def _answer(self, question: Command) -> None:
        try:
            self._load()
            self._session.player.pulse = lambda: None
            value, error = getattr(self, question.name)(*question.arguments), ""
        except (Exception, SystemExit) as raised:
            known = isinstance(raised, InputError)
            value, error = None, str(raised) if known else f"{type(raised).__name__}: {raised}"
        if self._loaded:
            self._session.player.pulse = self._pulse
        self._send(Answer(question.ticket, question.number, value, error))

    def _load(self) -> None:
        if self._loaded:
            return
        attach = self._attach
        plugins.install(attach.plugins)
        self._store = Store(attach.folder)
        database = Database(self._store.path(attach.session))
        self._courier = Courier(database, self._send)
        self._session = Session(database.load(attach.plugins_version))
        self._session.player.pulse = self._pulse
        self._publisher = Publisher(self._session)
        self._loaded = True
        recipe = self._session.recipe
        if not is_warm(recipe.params.agent, recipe.world.source.kind):
            self._report("compiling")
            warm(recipe.params.agent, recipe.world.source.kind)
            if not self._session.recording.end:
                self._session.player.reach(0)  # a foreign world's driver compiles here

    def _unload(self) -> None:
        if self._courier:
            self._courier.close()
        self._courier, self._loaded, self._playing = None, False, False

    def _pulse(self) -> None:
        now = time.monotonic()
        if self._deadline < math.inf:
            if self._inbox or now > self._deadline:
                raise _Interrupted
        elif now - self._reported > _REPORT_SECONDS:
            if self._moving and self._next_of(_OVERTAKING + _EDITS) in _OVERTAKING:
                raise _Interrupted
            moved = self._session.player.at(self._session.position)
            lag = not self._publisher.graph_is_due()
            self._report("working", self._publisher.progress(may_lag=lag) if moved else None)

    def _next_of(self, names: Sequence[str]) -> str | None:
        return next((command.name for command in self._inbox.copy() if command.name in names), None)

    def _publish(self, *, may_lag: bool = False) -> None:
        if not self._loaded:
            self._report("failed")
            return
        resting: Status = "finished" if self._session.finished else "paused"
        status: Status = "failed" if self._failed else "playing" if self._playing else resting
        self._report(status, self._publisher.progress(may_lag=may_lag))

    def _report(self, status: Status, progress: Progress | None = None) -> None:
        texts = self._message, self._traceback
        update = Update(self._attach.ticket, self._done, status, *texts, progress)
        if self._courier:
            self._courier.deliver(
                self._draft() if progress else None, update, wait=not self._hurried
            )
        else:
            self._send(update)
        self._reported = time.monotonic()

    @property
    def _hurried(self) -> bool:
        """Flat out, the learner does not wait for the disk: frames are left out instead."""
        return self._playing and self._speed.flat_out

    def _draft(self) -> Draft | None:
        attach = self._attach
        return Draft.of(self._session.player, attach.plugins_version) if attach.saves else None

    def _rest(self) -> None:
        self._rested, self._moving = True, False
        if self._publisher.trail.retrace(self._session) or self._publisher.lagging:
            self._publish()
        self._rested = self._session.player.rest(self._session.position)
        assert self._courier
        self._courier.deliver(self._draft(), None)

    def _play_frame(self) -> None:
        session, speed, now = self._session, self._speed, time.monotonic()
        seconds = min(now - self._frame_began, _LONGEST_FRAME_SECONDS)
        flat_out = speed.flat_out
        hit, hold = None, 0.0
        self._deadline = now + max(FRAME_SECONDS, _RUN_PER_FRAME * self._frame_cost * flat_out)
        try:
            if flat_out:
                hit = session.run(*self._breakpoints)
            else:
                trail = self._publisher.trail
                hit, hold = play_frame(session, speed, seconds, self._breakpoints, trail)
        except _Interrupted:
            pass
        finally:
            self._deadline = math.inf
        self._playing = not (hit or session.finished)
        if hit:
            self._message = f"Paused at {hit.label(session.recipe.world)}."
        if not (self._hurried and self._courier and self._courier.busy):
            started = time.thread_time()
            self._publish(may_lag=self._playing and not self._publisher.graph_is_due())
            self._frame_cost += (time.thread_time() - started - self._frame_cost) / 4
        self._frame_due = now + hold
        self._frame_began = now + max(0, hold - FRAME_SECONDS)
        self._rested = False

    # Commands. One that returns True may leave a large graph to be sent a little later.

    def show(self) -> None:
        try:
            self._session.player.reach(self._session.position)
        except ReplayError as error:
            self._show_stored(self._session.position, error)

    def _show_stored(self, step: int, error: ReplayError, later: bool = False) -> None:
        """The nearest stored snapshot in that direction, or else at that end."""
        recording = self._session.recording
        steps = list(recording.snapshots)
        if not steps:
            self._message, self._failed = str(error), True
            return
        earlier, after = [at for at in steps if at <= step], [at for at in steps if at >= step]
        recording.position = (after or steps[-1:])[0] if later else (earlier or steps[:1])[-1]
        self._message = f"{error} Only its stored curves, events and snapshots can be shown."

    def tune(self, speed: int, breakpoints: Sequence[Breakpoint]) -> bool:
        self._speed, self._breakpoints = SPEEDS[speed], tuple(breakpoints)
        self._frame_due = min(self._frame_due, time.monotonic() + FRAME_SECONDS)
        return True

    def play(self) -> bool:
        if self._session.finished:
            self._session.seek(0)
        self.resume()
        return self._session.position > 0

    def resume(self) -> None:
        self._session.player.reach(self._session.position)
        self._playing, self._frame_due = True, 0.0
        self._frame_began = time.monotonic() - FRAME_SECONDS

    def pause(self) -> None:
        self._playing = False
        self.show()

    def step(self, by: Unit, count: int) -> bool:
        session, self._playing = self._session, False
        start = session.position
        try:
            session.step(by, count)
        except ReplayError as error:
            self._show_stored(start + (1 if count > 0 else -1), error, later=count > 0)
            return False
        if by in ("communities", "coupling") and session.position in (0, session.recording.end):
            here = session.history.between(session.position - 1, session.position).events
            if all(event.kind != by for event in here):
                what = "coupling" if by == "coupling" else "community change"
                self._message = f"There is no {'later' if count > 0 else 'earlier'} {what}."
        passed = session.history.between(*sorted((start, session.position)))
        return by in ("action", "decision") and not passed.events

    def seek(self, step: int | None, episode: int | None) -> bool:
        session, self._playing = self._session, False
        if self._next_of(("seek", *_EDITS)) == "seek":
            return True
        try:
            session.seek(step, episode=episode)
        except ReplayError as error:
            last = len(session.history.episodes) + 1
            wanted = session.recording.start_of(min(episode, last)) if episode else step
            self._show_stored(wanted or 0, error)
        return False

    def change(self, changes: dict[str, Any]) -> None:
        self._session.change(**changes)
        self._keep_future(", ".join(assignment(name, changes[name]) for name in changes))

    def edit_world(self, source: WorldSource) -> None:
        self._session.edit_world(source)
        self._keep_future("the world edit")

    def _keep_future(self, cause: str) -> None:
        """Stored before the session that it is cut from, so that no crash can lose it."""
        attach, shelved = self._attach, self._session.shelved
        while shelved and attach.saves:
            name = f"{self._store.summary(attach.session).name} (before {cause})"
            self._store.create(shelved.pop().player, name, attach.plugins_version)
            self._message = f"What followed this moment is kept as the session “{name}”."

    def bookmark(self, name: str) -> bool:
        self._session.bookmark(name)
        return True

    def remove_bookmark(self, step: int) -> bool:
        self._session.remove_bookmark(step)
        return True

    # Questions

    def describe_state(self, state: int) -> Any:
        return self._session.describe_state(state)

    def describe_option(self, option: int, start: int | None) -> Any:
        return self._session.describe_option(option, start)

    def preview_communities(self, rho: float) -> Any:
        agent = self._session.learner.agent
        return agent.nodes()["state"].copy(), *agent.preview_communities(rho)

    def preview_couplings(self, threshold: float) -> Any:
        return self._session.learner.agent.preview_couplings(threshold)
