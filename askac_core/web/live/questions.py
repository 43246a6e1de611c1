"""Questions to a learner. A frame waits briefly for an answer, and otherwise goes without it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Lock
from typing import Any

from askac_core.session.view import View

_PATIENCE = 0.15  # seconds
_REMEMBERED = 16


@dataclass(frozen=True)
class _Asked:
    version: int
    answer: Future[Any]
    earlier: Future[Any] | None  # to the same question, at an earlier moment


class Questions:
    def __init__(self) -> None:
        self._asked: dict[tuple[Any, ...], _Asked] = {}  # by session, question and arguments
        self._threads = ThreadPoolExecutor(8)
        self._lock = Lock()

    def ask(self, session: View, question: Callable[..., Any], *arguments: Any) -> Any:
        """The answer, as a finished future; or None, and then it is worth asking again."""
        key = (session.id, question.__name__, *arguments)
        with self._lock:
            asked = self._asked.get(key)
            # One at a time, or a dragged slider would queue a slow preview for each of its stops.
            waiting = [
                other.answer
                for (of, name, *_), other in self._asked.items()
                if (of, name) == key[:2] and not other.answer.done()
            ]
            if not waiting and (not asked or asked.version != session.version):
                answer = self._threads.submit(question, session.id, *arguments)
                self._asked.pop(key, None)
                earlier = asked.answer if asked else None
                asked = self._asked[key] = _Asked(session.version, answer, earlier)
                waiting = [answer]
            if len(self._asked) > _REMEMBERED:
                del self._asked[next(iter(self._asked))]
        wait(waiting, _PATIENCE)
        if asked and asked.answer.done() and asked.version == session.version:
            return asked.answer
        # A run that plays has always moved on, so there the latest answer will do.
        if asked and session.playing:
            return asked.answer if asked.answer.done() else asked.earlier
        return None
