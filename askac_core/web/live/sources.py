"""Where a frame comes from: a session that a worker runs, or one that is in this process."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Lock
from typing import Any, Protocol

from askac_core.service.commands import Question, Value
from askac_core.service.view import SessionView
from askac_core.service.workbench import Workbench
from askac_core.session.session import Session

_PATIENCE = 0.15  # seconds
_REMEMBERED = 16


class NoAnswerYetError(Exception):
    """The learner is busy. It is worth asking again."""


class FrameSource(Protocol):
    """One moment of a session, and a way to question its learner."""

    session: SessionView

    def ask(self, question: Question[Value]) -> Value:
        """The learner's answer. Raises an `InputError` if the run cannot be made again."""


class RecordedSource:
    """The present moment of a session in this process."""

    def __init__(self, session: Session) -> None:
        self._session, self.session = session, SessionView.of(session)

    def ask(self, question: Question[Value]) -> Value:
        return question.answer(self._session)


@dataclass(frozen=True)
class _Asked:
    version: int
    answer: Future[Any]
    earlier: Future[Any] | None  # to the same question, at an earlier moment


_asked: dict[tuple[str, Question[Any]], _Asked] = {}  # by session and question
_threads, _lock = ThreadPoolExecutor(8), Lock()


@dataclass
class WorkerSource:
    """A session of the workbench. A frame waits briefly for an answer, and else goes without."""

    workbench: Workbench
    session: SessionView

    def ask(self, question: Question[Value]) -> Value:
        session, key = self.session, (self.session.id, question)
        with _lock:
            asked = _asked.get(key)
            # One at a time, or a dragged slider would queue a slow preview for each of its stops.
            waiting = [
                other.answer
                for (of, what), other in _asked.items()
                if of == session.id and type(what) is type(question) and not other.answer.done()
            ]
            if not waiting and (not asked or asked.version != session.version):
                answer = _threads.submit(self.workbench.ask, session.id, question)
                _asked.pop(key, None)
                earlier = asked.answer if asked else None
                asked = _asked[key] = _Asked(session.version, answer, earlier)
                waiting = [answer]
            if len(_asked) > _REMEMBERED:
                del _asked[next(iter(_asked))]
        wait(waiting, _PATIENCE)
        # A run that plays has always moved on, so there the latest answer will do.
        if asked and asked.answer.done() and (asked.version == session.version or session.playing):
            return asked.answer.result()
        if asked and asked.earlier and session.playing:
            return asked.earlier.result()
        raise NoAnswerYetError
