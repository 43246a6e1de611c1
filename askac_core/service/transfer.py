"""Questions about what one task owes to those before it. Each is answered on a copy of the run."""

from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from numpy.typing import NDArray

from askac_core.agents.learner import Until
from askac_core.record.events import ParamsChanged
from askac_core.service.commands import Question
from askac_core.session.recording import Recording
from askac_core.session.session import Session
from askac_core.worlds.base import WorldSource

Value = TypeVar("Value")
_MOST_STEPS = 3_000_000  # afresh; the session does nothing else meanwhile
_answers: WeakKeyDictionary[Recording, dict[Any, Any]] = WeakKeyDictionary()


class _AboutThePast(Question[Value]):
    """A question whose answer is kept until the past is changed."""

    def answer(self, session: Session) -> Value:
        known = _answers.setdefault(session.recording, {})
        if self not in known:
            known[self] = self.work_out(session)
        return known[self]

    def work_out(self, session: Session) -> Value:
        raise NotImplementedError


@dataclass(frozen=True)
class UsesAt(_AboutThePast[NDArray[Any]]):
    """How often each option had been taken by a step."""

    step: int

    def work_out(self, session: Session) -> NDArray[Any]:
        copy = session.copy()
        copy.seek(self.step)
        return copy.snapshot.options["uses"]


@dataclass(frozen=True)
class StepsAfresh(_AboutThePast[tuple[int, int]]):
    """The steps that a task takes in a fork that keeps nothing, and the episodes that they end.

    Those are fewer than were asked for if the fork reached its budget, or was given up.
    """

    began: int  # the step at which the task began
    episodes: int

    def work_out(self, session: Session) -> tuple[int, int]:
        fork = Session(session.player.copy(self.began - 1))
        fork.seek(self.began - 1)
        fork.change(keep="nothing")
        fork.seek(self.began)
        for change in session.recording.interventions:  # a task that was set by hand
            if change.step == self.began:
                if isinstance(change, ParamsChanged):
                    fork.change(**change.changes)
                else:
                    fork.edit_world(WorldSource(**change.source))
        ended, params = len(fork.history.episodes), fork.recipe.params
        if params.total_episodes < ended + self.episodes:
            fork.change(episodes=ended + self.episodes)
        last_step = self.began + min(params.budget or _MOST_STEPS, _MOST_STEPS)
        fork.advance(Until(step=last_step, episodes=ended + self.episodes))
        return fork.position - self.began, len(fork.history.episodes) - ended
