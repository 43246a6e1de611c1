"""What the web server holds: the stored sessions, and the workers that run them."""

import secrets
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError, one_of, whole_number
from askac_core.figures.captions import assignment
from askac_core.record.reports import OptionReport, StateReport
from askac_core.session import archive
from askac_core.session.breakpoints import Breakpoint
from askac_core.session.database import DamagedError
from askac_core.session.dispatcher import Dispatcher, plugins_version
from askac_core.session.mirror import Mirror
from askac_core.session.pace import SPEEDS
from askac_core.session.player import Player
from askac_core.session.recording import Recording
from askac_core.session.session import UNITS, Session, Unit, checked_name
from askac_core.session.store import Store, Summary, default_name
from askac_core.session.view import View
from askac_core.worlds.base import World
from askac_core.worlds.catalog import is_built_in

MAX_BREAKPOINTS = 50
_MOST_OPEN = 24  # sessions whose histories stay in the server's memory
_SHADOW = "~"  # between a session's id and that of one of its shadows


class Workbench:
    """Any thread may call it. A bad argument or an unknown session raises an `InputError`.

    Commands return at once, and what comes of them shows in the views that follow.
    """

    def __init__(self, folder: Path) -> None:
        self._store = Store(Path(folder).expanduser().absolute() / "store")
        self._dispatcher = Dispatcher(self._store)
        self._lock = self._dispatcher.lock
        self._mirrors: dict[str, Mirror] = {}
        self._successors: dict[str, str] = {}  # of replaced sessions, which a page may still watch
        self._store.clear_leftovers()

    def close(self) -> None:
        self._dispatcher.close()
        for session in list(self._mirrors):
            self._forget(session)

    @property
    def worker_pids(self) -> list[int]:
        return [worker.process.pid for worker in list(self._dispatcher.workers)]

    # The library

    def sessions(self) -> list[Summary]:
        return self._store.summaries()

    def latest(self) -> str:
        """The session that was last used. On a first visit, a new one in four rooms."""
        with self._lock:
            seen = [mirror for mirror in self._mirrors.values() if mirror.saves and mirror.ticket]
            if seen:
                return max(seen, key=lambda mirror: mirror.used).view.id
            for summary in self.sessions():
                try:
                    return self.view(summary.id).id
                except DamagedError:
                    continue
            # With this seed the agent happens to see all four rooms; with some it misses one.
            return self.create(Recipe.make("four-rooms", seed=7))

    def create(self, source: Recipe | Recording, name: str = "") -> str:
        recording = Recording(source) if isinstance(source, Recipe) else source
        return self._add(Player(recording), name)

    def _add(self, player: Player, name: str) -> str:
        recording = player.recording
        name = name.strip() or recording.name or default_name(recording.recipe)
        taken, unique, number = {summary.name for summary in self.sessions()}, name, 1
        while unique in taken:
            number += 1
            unique = f"{name} ({number})"
        return self._store.create(player, unique, plugins_version(recording.recipe.params))

    def export_file(self, session: str, file: archive.File) -> None:
        archive.write(file, self._store.load(_stored_as(session)).recording)

    def copy(self, session: str) -> Session:
        """The session as it stands, in this process. Moving it moves nothing else."""
        mirror = self._mirror(session, attach=False)
        copy = Session(
            self._store.load(mirror.stored_as, plugins_version(mirror.view.recipe.params))
        )
        if not mirror.saves:
            copy.seek(mirror.view.moment.step)
        return copy

    def duplicate(self, session: str) -> str:
        player = self.copy(session).player
        return self._add(player, f"{player.recording.name} (copy)")

    def rename(self, session: str, name: str) -> None:
        name = checked_name(name)
        self._store.update_summary(session, name=name)
        with self._lock:
            if mirror := self._mirrors.get(session):
                mirror.show(name=name)

    def delete(self, session: str) -> None:
        with self._lock:
            for opened in list(self._mirrors):
                if _stored_as(opened) == session:
                    self._forget(opened)
            self._store.delete(session)

    def fork(self, session: str, changes: Mapping[str, Any] | None = None) -> str:
        """A new session with this one's past, which goes on from here with these changes."""
        view, changes = self.view(session), dict(changes or {})
        params = view.recipe.params
        after = params.changed(changes)
        words = [
            assignment(name, getattr(after, name))
            for name in changes
            if getattr(after, name) != getattr(params, name)
        ]
        player = self.copy(session).player
        player = player.copy(min(view.moment.step, player.recording.end))
        player.recording.position = player.recording.end
        name = f"{view.name}, from episode {view.moment.episode:,}"
        fork = self._add(player, f"{name} with {', '.join(words)}" if words else name)
        self.change(fork, {"episodes": view.episodes} | changes)
        return fork

    def restart(self, session: str, recipe: Recipe) -> str:
        """The id of a new session at step 0. The old one stays, unless it holds nothing."""
        view = self.view(session)
        named = not view.name.startswith(default_name(view.recipe))
        empty = not (view.end or view.bookmarks or view.playing or named)
        source = view.recipe.world.source  # the session may hold the only copy of its world
        empty &= source == recipe.world.source or is_built_in(source)
        if empty:
            self.rename(view.id, f"{view.name[:100]} (replaced)")  # frees its name for the new one
        fresh = self.create(recipe)
        self.set_speed(fresh, view.speed)
        if empty:
            self._successors[view.id] = fresh
            self.delete(view.id)
        return fresh

    def shadow(self, session: str) -> str:
        """The id of a double that takes the same commands, but of which nothing is saved."""
        self._store.path(session)
        return f"{session}{_SHADOW}{secrets.token_hex(4)}"

    @staticmethod
    def is_shadow(session: str) -> bool:
        return _SHADOW in session

    # Watching

    def is_idle(self, session: str) -> bool:
        """Whether every command has been carried out, and it is not playing."""
        return not self._mirror(session).busy

    def view(self, session: str) -> View:
        return self._mirror(session).view

    def wait(self, session: str, after: int, timeout: float) -> View:
        """The next view whose version is not `after`, or the same one once time is up."""
        mirror = self._mirror(session)
        with self._lock:
            mirror.changed.wait_for(lambda: mirror.view.version != after or mirror.closed, timeout)
            return mirror.view

    def carried_out(self, session: str, timeout: float) -> View:
        """The view once the commands given so far have been carried out, or time is up."""
        mirror = self._mirror(session)
        with self._lock:
            mirror.changed.wait_for(lambda: not mirror.pending, timeout)
            return mirror.view

    def settled(self, session: str, timeout: float = 300) -> View:
        """The view once every command has been carried out and play has stopped."""
        mirror = self._mirror(session)
        with self._lock:
            if not mirror.changed.wait_for(lambda: not mirror.busy or mirror.closed, timeout):
                raise TimeoutError(f"The session is still {mirror.view.status}.")
            return mirror.view

    def _mirror(self, session: str, attach: bool = True) -> Mirror:
        session = str(session)
        while session in self._successors:
            session = self._successors[session]
        if not (mirror := self._mirrors.get(session)):
            recording = self._load(_stored_as(session))
            with self._lock:
                self._store.path(_stored_as(session))  # it may have been deleted meanwhile
                mirror = Mirror(session, _stored_as(session), recording, self._lock)
                mirror = self._mirrors.setdefault(session, mirror)
                self._forget_unused()
        with self._lock:
            mirror.used = time.monotonic()
            if attach and not mirror.ticket:
                self._dispatcher.tell(mirror, "show")
        return mirror

    def _load(self, session: str) -> Recording:
        try:
            return self._store.load(session, whole=False).recording
        except DamagedError as error:
            self._store.note(session, problem=str(error))
            raise

    def _forget_unused(self) -> None:
        idle = [mirror for mirror in self._mirrors.values() if not (mirror.busy or mirror.worker)]
        for mirror in sorted(idle, key=lambda mirror: -mirror.used)[_MOST_OPEN:]:
            self._forget(mirror.view.id)

    def _forget(self, session: str) -> None:
        with self._lock:
            mirror = self._mirrors.pop(session)
            self._dispatcher.release(mirror)
            mirror.closed = True
            mirror.changed.notify_all()

    # Commands

    def _tell(self, session: str, name: str, *arguments: Any, **shown: Any) -> None:
        mirror = self._mirror(session)
        with self._lock:
            self._dispatcher.tell(mirror, name, *arguments)
            if any(getattr(mirror.view, field) != value for field, value in shown.items()):
                mirror.show(**shown)

    def play(self, session: str) -> None:
        """At the end of a run, play it again from the start."""
        self._tell(session, "play", playing=True)

    def pause(self, session: str) -> None:
        self._tell(session, "pause", playing=False)

    def step(self, session: str, by: Unit = "action", count: int = 1) -> None:
        one_of("by", by, UNITS)
        self._tell(session, "step", by, whole_number("count", count), playing=False)

    def seek(self, session: str, step: int | None = None, *, episode: int | None = None) -> None:
        """Of several that come in quick succession, only the last need be carried out."""
        if episode is None:
            target = whole_number("step", step, 0), None
            self._tell(session, "seek", *target, playing=False)
        else:
            self._tell(session, "seek", None, whole_number("episode", episode, 1), playing=False)

    def set_speed(self, session: str, speed: int) -> None:
        if whole_number("speed", speed, 0) >= len(SPEEDS):
            raise InputError(f"speed must be from 0 to {len(SPEEDS) - 1}, not {speed}.")
        self._tell(session, "tune", speed, self.view(session).breakpoints, speed=speed)

    def set_breakpoints(self, session: str, breakpoints: Iterable[Breakpoint]) -> None:
        points = tuple(dict.fromkeys(breakpoints))
        if len(points) > MAX_BREAKPOINTS:
            raise InputError(f"A session can have up to {MAX_BREAKPOINTS} breakpoints.")
        self._tell(session, "tune", self.view(session).speed, points, breakpoints=points)

    def change(self, session: str, changes: Mapping[str, Any]) -> None:
        """In the past, what had followed is kept as a session of its own."""
        after = self.view(session).recipe.params.changed(changes)
        self._tell(session, "change", {name: getattr(after, name) for name in changes})

    def edit_world(self, session: str, world: World) -> None:
        self._tell(session, "edit_world", world.source)

    def bookmark(self, session: str, name: str = "") -> None:
        self._tell(session, "bookmark", name.strip() and checked_name(name))

    def remove_bookmark(self, session: str, step: int) -> None:
        self._tell(session, "remove_bookmark", step)

    # Questions, which wait for their answers and change nothing

    def _ask(self, session: str, name: str, *arguments: Any) -> Any:
        return self._dispatcher.ask(self._mirror(session), name, *arguments)

    def describe_state(self, session: str, state: int) -> StateReport:
        return self._ask(session, "describe_state", state)

    def describe_option(self, session: str, option: int, start: int | None = None) -> OptionReport:
        return self._ask(session, "describe_option", option, start)

    def preview_communities(
        self, session: str, rho: float
    ) -> tuple[NDArray[Any], NDArray[Any], float]:
        """The visited states, the community of each at this resolution, and the modularity."""
        return self._ask(session, "preview_communities", rho)

    def preview_couplings(self, session: str, threshold: float) -> NDArray[Any]:
        """The states at which a decision would now couple under this threshold."""
        return self._ask(session, "preview_couplings", threshold)


def _stored_as(session: str) -> str:
    return str(session).partition(_SHADOW)[0]
