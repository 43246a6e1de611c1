"""What the web server holds: the stored sessions, and the workers that run them."""

import secrets
import time
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.service.commands import Change, Command, Question, Seek, Show, Value
from askac_core.service.dispatcher import Dispatcher, plugins_version
from askac_core.service.proxy import SessionProxy
from askac_core.service.view import SessionView
from askac_core.session import archive
from askac_core.session.database import DamagedError
from askac_core.session.player import Player
from askac_core.session.recording import Recording
from askac_core.session.session import Session, checked_name
from askac_core.session.store import Store, Summary, default_name
from askac_core.worlds.catalog import is_built_in

_RELEASE_SECONDS = 5  # for which a deletion waits for a worker to close the session's files
_MOST_OPEN = 24  # sessions whose histories stay in the server's memory
_SHADOW = "~"  # between a session's id and that of one of its shadows


class Workbench:
    """Creates, lists, watches and commands sessions, from any thread.

    A bad argument or an unknown session raises an `InputError`.
    """

    def __init__(self, folder: Path) -> None:
        self._store = Store(Path(folder).expanduser().absolute() / "store")
        self._dispatcher = Dispatcher(self._store)
        self._lock = self._dispatcher.lock
        self._proxies: dict[str, SessionProxy] = {}
        self._successors: dict[str, str] = {}  # of replaced sessions, which a page may still watch
        self._deleting: set[str] = set()
        self._store.clear_leftovers()

    def close(self) -> None:
        self._dispatcher.close()
        for session in list(self._proxies):
            self._forget(session)

    @property
    def worker_pids(self) -> list[int]:
        return [worker.process.pid for worker in list(self._dispatcher.workers)]

    def token(self) -> str:
        return self._store.token()

    # The library

    def sessions(self) -> list[Summary]:
        return self._store.summaries()

    def latest(self) -> str:
        """The session that was last used. On a first visit, a new one in four rooms."""
        with self._lock:
            seen = [proxy for proxy in self._proxies.values() if proxy.saves and proxy.ticket]
            if seen:
                return max(seen, key=lambda proxy: proxy.used).view.id
            for summary in self.sessions():
                try:
                    return self.view(summary.id).id
                except DamagedError:
                    continue
            return self.create(Recipe.make("four-rooms"))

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
        proxy = self._proxy(session, attach=False)
        copy = Session(self._store.load(proxy.stored_as, plugins_version(proxy.view.recipe.params)))
        if not proxy.saves:
            copy.seek(proxy.view.moment.step)
        return copy

    def duplicate(self, session: str) -> str:
        player = self.copy(session).player
        return self._add(player, f"{player.recording.name} (copy)")

    def rename(self, session: str, name: str) -> None:
        name = checked_name(name)
        self._store.update_summary(session, name=name)
        with self._lock:
            if proxy := self._proxies.get(session):
                proxy.show(name=name)

    def delete(self, session: str) -> None:
        self._store.path(session)
        with self._lock:
            opened = [one for one in self._proxies if _stored_as(one) == session]
            closing = [closed for one in opened for closed in self._forget(one)]
            self._deleting.add(session)
        try:
            wait(closing, _RELEASE_SECONDS)  # Windows deletes no file that is open
            self._store.delete(session)
        finally:
            self._deleting.discard(session)

    def fork(self, session: str, changes: Mapping[str, Any] | None = None) -> str:
        """A new session with this one's past, which goes on from here with these changes.

        If they are refused, no session is made.
        """
        view, changes = self.view(session), dict(changes or {})
        Change(changes).check(view)
        player = self.copy(session).player
        planned = player.recording.recipe_at(player.recording.end).params.episodes
        params = view.recipe.params.model_copy(update={"episodes": planned})
        after = params.changed(changes)
        real = {
            key: changes[key]
            for key in changes
            if getattr(after, key) != getattr(params, key, None)
        }
        player = player.copy(min(view.moment.step, player.recording.end))
        player.recording.position = player.recording.end
        name = f"{view.name}, from episode {min(view.moment.episode, view.episodes):,}"
        fork = self._add(player, f"{name} with {Change(real).cause}" if real else name)
        self._store.note(fork, speed=view.speed, breakpoints=view.breakpoints)
        self.send(fork, Change({"episodes": params.episodes} | changes))
        return fork

    def holder_of(self, session: str, mark: str) -> str:
        """The session that holds a bookmarked moment now, by the bookmark's `key`.

        A change in a session's past moves what followed to another session.
        """
        others = (summary.id for summary in self.sessions() if summary.id != session)
        changed_there = ""
        for candidate in (session, *others):
            with suppress(InputError):
                keys = self._store.load(candidate, whole=False).recording.keys_like(mark)
                if mark in keys[-1:]:
                    return candidate
                changed_there = changed_there or (candidate if mark in keys else "")
        if not changed_there:
            raise InputError("No session holds the moment that this link marks any more.")
        return changed_there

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
        # Options are numbered anew, and states stay the same only in the same world.
        same_world = source == recipe.world.source
        breakpoints = [
            point
            for point in view.breakpoints
            if point.option is None and (same_world or point.state is None)
        ]
        self._store.note(fresh, speed=view.speed, breakpoints=breakpoints)
        if empty:
            self._successors[view.id] = fresh
            self.delete(view.id)
        return fresh

    def shadow(self, session: str) -> str:
        """The id of an unsaved copy of a session, which takes the same commands."""
        self._store.path(session)
        return f"{session}{_SHADOW}{secrets.token_hex(4)}"

    @staticmethod
    def is_shadow(session: str) -> bool:
        return _SHADOW in session

    # Watching

    def is_idle(self, session: str) -> bool:
        """Whether every command has been carried out, and it is not playing."""
        return not self._proxy(session).busy

    def view(self, session: str) -> SessionView:
        return self._proxy(session).view

    def wait(self, session: str, after: int, timeout: float) -> SessionView:
        """The next view whose version is not `after`, or the same one once time is up."""
        proxy = self._proxy(session)
        with self._lock:
            proxy.changed.wait_for(lambda: proxy.view.version != after or proxy.closed, timeout)
            return proxy.view

    def carried_out(self, session: str, timeout: float) -> SessionView:
        """The view once the commands given so far have been carried out, or time is up."""
        proxy = self._proxy(session)
        with self._lock:
            proxy.changed.wait_for(lambda: not proxy.pending, timeout)
            return proxy.view

    def settled(self, session: str, timeout: float = 300) -> SessionView:
        """The view once every command has been carried out and play has stopped."""
        proxy = self._proxy(session)
        with self._lock:
            if not proxy.changed.wait_for(lambda: not proxy.busy or proxy.closed, timeout):
                raise TimeoutError(f"The session is still {proxy.view.status}.")
            return proxy.view

    def _proxy(self, session: str, attach: bool = True) -> SessionProxy:
        session = str(session)
        while session in self._successors:
            session = self._successors[session]
        if not (proxy := self._proxies.get(session)):
            recording = self._load(_stored_as(session))
            with self._lock:
                if _stored_as(session) in self._deleting:
                    raise InputError("This session is being deleted.")
                summary = self._store.summary(_stored_as(session))  # unless it is gone by now
                proxy = SessionProxy(session, summary, recording, self._lock)
                proxy = self._proxies.setdefault(session, proxy)
                self._forget_unused()
        with self._lock:
            proxy.used = time.monotonic()
            if attach and not proxy.ticket:
                self._dispatcher.tell(proxy, Show())
        return proxy

    def _load(self, session: str) -> Recording:
        try:
            return self._store.load(session, whole=False).recording
        except DamagedError as error:
            self._store.note(session, problem=str(error))
            raise

    def _forget_unused(self) -> None:
        idle = [proxy for proxy in self._proxies.values() if not (proxy.busy or proxy.worker)]
        for proxy in sorted(idle, key=lambda proxy: -proxy.used)[_MOST_OPEN:]:
            self._forget(proxy.view.id)

    def _forget(self, session: str) -> list[Future[None]]:
        with self._lock:
            proxy = self._proxies.pop(session)
            proxy.closed = True
            proxy.changed.notify_all()
            return self._dispatcher.release(proxy)

    # Commands and questions

    def send(self, session: str, command: Command) -> None:
        """Send a command and return at once. Its outcome shows in the views that follow."""
        proxy = self._proxy(session)
        with self._lock:
            command.check(proxy.view)
            self._dispatcher.tell(proxy, command)
            before, shown = proxy.view, command.shown
            if any(getattr(before, name) != value for name, value in shown.items()):
                proxy.show(**shown)
                if proxy.saves and shown.keys() & {"speed", "breakpoints"}:
                    self._store.note(proxy.stored_as, **shown)

    def ask(self, session: str, question: Question[Value]) -> Value:
        """Ask the session's worker, and wait for its answer."""
        return self._dispatcher.ask(self._proxy(session), question)

    def hold(self, shadow: str, seek: Seek) -> None:
        """Send a shadow somewhere, unless it was sent there last. Pages repeat this, since a
        shadow starts again from its session after a restart of the server."""
        if not self.is_shadow(shadow):
            raise InputError("Only shadows of sessions can be moved from here.")
        proxy = self._proxy(shadow)
        if proxy.sought != seek:
            self.send(shadow, seek)
            proxy.sought = seek


def _stored_as(session: str) -> str:
    return str(session).partition(_SHADOW)[0]
