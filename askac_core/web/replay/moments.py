"""Which moments of a run a shared page holds, and which of them go first when it is thinned."""

from collections.abc import Iterable, Sequence

import numpy as np

from askac_core.session.recording import Recording

_LANDMARKS = 12  # episodes that are kept however thin the page is
_EPISODES = 48
_FIRST_STEPS = 16  # moments within the first episode, where the graph grows fastest
_ROUTE_STEPS = 160  # of the last episode, each of which is shown
_MINOR_EVENTS = ("coupling", "communities", "skills", "test")


def spread_episodes(recording: Recording, count: int = _LANDMARKS) -> list[int]:
    """Episodes that have begun, evenly spread along the timeline's logarithmic axis."""
    last = len(recording.history.episodes) + 1
    return np.unique(np.geomspace(1, last, count).round().astype(int)).tolist()


def start_or_end(recording: Recording, episode: int) -> int:
    """The step at which an episode began, or the end of a run that has not got so far."""
    has_begun = episode <= len(recording.history.episodes) + 1
    return recording.start_of(episode) if has_begun else recording.end


def route_steps(recording: Recording) -> range:
    """The last actions of the last episode, which show the route that was learned."""
    episode = recording.episode_at(max(0, recording.end - 1))
    return range(max(recording.start_of(episode), recording.end - _ROUTE_STEPS), recording.end)


def ranked_steps(recording: Recording, episodes: Iterable[int] = ()) -> list[int]:
    """Each step that is worth showing, the most important first.

    The first so many of them cover the whole run evenly. The starts of `episodes` come early.
    """
    events, ended = recording.history.events, len(recording.history.episodes)
    first_end = recording.start_of(2) if ended else recording.end

    def starts(episodes: Iterable[int]) -> list[int]:
        return [start_or_end(recording, episode) for episode in episodes]

    def steps_of(kind: str) -> list[int]:
        return [event.step for event in events if event.kind == kind]

    ranks = [
        [recording.end, 0, recording.position],
        [mark.step for mark in recording.bookmarks],
        starts(episodes or spread_episodes(recording)),
        [event.step for event in events if event.kind not in _MINOR_EVENTS],
        steps_of("coupling"),
        steps_of("communities"),
        route_steps(recording),
        steps_of("skills"),
        np.geomspace(1, first_end, _FIRST_STEPS).astype(int).tolist() if first_end else [],
        starts(spread_episodes(recording, _EPISODES)),
    ]
    return list(dict.fromkeys(step for rank in ranks for step in _coarse_to_fine(rank)))


def _coarse_to_fine(steps: Sequence[int]) -> list[int]:
    """The first, the middle, the quarters and so on: by the reversed bits of their places."""
    return [steps[place] for place in sorted(range(len(steps)), key=lambda at: f"{at:b}"[::-1])]
