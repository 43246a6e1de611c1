"""How much of a run goes into one frame.

A story is told in logarithmic time: the first steps, edges, episodes and couplings each get long
enough to be seen, and later ones ever less. So any run, however long, is over in about a minute.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from askac_core.agents.learner import Until
from askac_core.record.events import Coupled, Event
from askac_core.session.breakpoints import Breakpoint
from askac_core.session.session import Session

FRAME_SECONDS = 1 / 40


@dataclass(frozen=True)
class Speed:
    label: str
    actions_a_second: float = 0
    story: float = 0  # seconds of the story that are told in a second

    @property
    def flat_out(self) -> bool:
        return not (self.actions_a_second or self.story)


SPEEDS = (
    Speed("2 actions a second", actions_a_second=2),
    Speed("8 actions a second", actions_a_second=8),
    Speed("30 actions a second", actions_a_second=30),
    Speed("200 actions a second", actions_a_second=200),
    Speed("Slow story", story=1 / 3),
    Speed("Story", story=1),
    Speed("Fast story", story=4),
    Speed("Flat out"),
)
DEFAULT_SPEED = 5


class _Share(NamedTuple):
    """The first n things of a kind take `seconds` × ln(1 + n / `few`) of the story."""

    seconds: float
    few: float

    def next_takes(self, so_far: int) -> float:
        return self.seconds / (self.few + so_far)


_STEPS, _EDGES, _EPISODES = _Share(1.2, 100), _Share(8, 300), _Share(6, 100)
_COUPLINGS = _Share(3.5, 5)
_LAST_EPISODE_SECONDS = 2.0  # the learned route is walked slowly enough to follow
_MOST_EDGES_COUNTED = 16  # a frame that may show more than this does not count them


class Frame(NamedTuple):
    hit: Breakpoint | None
    hold: float  # seconds for which it should stay


def play_frame(
    session: Session, speed: Speed, seconds: float, breakpoints: Sequence[Breakpoint]
) -> Frame:
    """Play what belongs in so many seconds."""
    if speed.flat_out:
        return Frame(session.run(*breakpoints), 0.0)
    if speed.actions_a_second:
        steps = max(1, round(seconds * speed.actions_a_second) * (speed.actions_a_second > 40))
        hit = session.advance(Until(step=session.position + steps), breakpoints)
        return Frame(hit, max(FRAME_SECONDS, 1 / speed.actions_a_second))

    seconds *= speed.story
    past = session.history.between(-1, session.position)
    step_seconds = _step_seconds(session, past.episodes["steps"][-5:].tolist())
    last_step = session.position + max(1, round(seconds / step_seconds))
    edges = math.ceil(seconds / _EDGES.next_takes(len(past.edges)))
    counted = edges <= _MOST_EDGES_COUNTED
    couplings = sum(map(_is_coupling, past.events))
    hold = _COUPLINGS.next_takes(couplings) / speed.story
    until = Until(
        step=last_step,
        discovery=counted,
        episodes=session.recording.planned_episodes - (not _in_last_episode(session)),
        event=_is_coupling if hold > FRAME_SECONDS else None,
    )
    for _ in range(edges if counted else 1):
        start = session.position
        hit = session.advance(until, breakpoints)
        if any(map(_is_coupling, session.history.between(start, session.position).events)):
            return Frame(hit, max(FRAME_SECONDS, hold))
        if hit or session.position in (start, last_step):
            break
    return Frame(hit, max(FRAME_SECONDS, step_seconds / speed.story))


def _is_coupling(event: Event) -> bool:
    return isinstance(event, Coupled)


def _in_last_episode(session: Session) -> bool:
    return session.moment.episode >= session.recording.planned_episodes


def _step_seconds(session: Session, recent_lengths: list[int]) -> float:
    now = session.moment
    length = max(1, now.episode_step, sum(recent_lengths) / max(1, len(recent_lengths)))
    if not recent_lengths:
        return _STEPS.next_takes(now.step)
    episode = _EPISODES.next_takes(now.episode)
    if _in_last_episode(session):
        episode = _LAST_EPISODE_SECONDS * min(1, min(recent_lengths) / length)
    return _STEPS.next_takes(now.step) + episode / length
