"""Where a ball has just been. The record does not hold it, so it is noted on the way."""

from collections.abc import Sequence

from askac_core.agents.learner import Until
from askac_core.session.breakpoints import Breakpoint
from askac_core.session.session import Session

_TRAIL = 24


class Trail:
    """The last few observations of this episode, for a world whose moves are not on a grid."""

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted
        self._seen: dict[int, list[float]] = {}

    def advance(
        self, session: Session, until: Until, breakpoints: Sequence[Breakpoint]
    ) -> Breakpoint | None:
        """`Session.advance`, with the last actions taken one by one."""
        if not self._wanted:
            return session.advance(until, breakpoints)
        stops = range(max(session.position + 1, until.step - _TRAIL), until.step + 1)
        for stop in stops:
            limits = Until(stop, until.episodes, discovery=until.discovery, event=until.event)
            hit = session.advance(limits, breakpoints)
            self._seen[session.position] = session.learner.observation
            if hit or session.position < stop or session.history.between(stop - 1, stop).events:
                break
        return hit

    def retrace(self, session: Session) -> bool:
        """After a jump, replay the last actions. Returns whether there was anything to find."""
        player, step = session.player, session.position
        first = step - min(_TRAIL, session.recording.moment_at(step).episode_step)
        # Replaying a foreign world could cost the learner that is running in it.
        replays = session.recipe.world.source.kind == "pinball" and player.at(step)
        if not replays or first == step or step - 1 in self._seen:
            return False
        for earlier in range(first, step + 1):
            self._seen[earlier] = player.reach(earlier).observation
        return True

    def behind(self, step: int, episode_step: int, observation: list[float]) -> list[list[float]]:
        """Oldest first, ending with the present one."""
        if not self._wanted:
            return []
        seen, self._seen = self._seen | {step: observation}, {}
        for earlier in range(step, step - min(episode_step, 2 * _TRAIL) - 1, -1):
            if earlier not in seen:
                break
            self._seen[earlier] = seen[earlier]
        return list(self._seen.values())[::-1]
