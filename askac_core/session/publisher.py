"""What the server has not yet been told of a session."""

import time
from dataclasses import replace

from askac_core.record.snapshot import Snapshot
from askac_core.session.messages import Progress
from askac_core.session.recording import Lengths, Recording
from askac_core.session.session import Session
from askac_core.session.trail import Trail
from askac_core.worlds.base import ContinuousWorld

_SMALL_GRAPH = 1_500  # nodes; it is sent whole each time
_SECONDS_A_NODE = 2e-5  # a larger one is sent no oftener than this allows


class Publisher:
    def __init__(self, session: Session) -> None:
        self.trail = Trail(isinstance(session.recipe.world, ContinuousWorld))
        self.lagging = False  # the graph that the server holds is older than the agent's moment
        self._session = session
        self._recording: Recording | None = None
        self._sent = Lengths()
        self._drawn: Snapshot | None = None
        self._drawn_at = 0.0

    def progress(self, *, may_lag: bool = False) -> Progress:
        recording = self._session.recording
        rewritten = recording is not self._recording
        added = (Lengths() if rewritten else self._sent).rest_of(recording.history)
        self._recording, self._sent = recording, Lengths.of(recording.history)
        light = self._agent_alone() if may_lag and not rewritten else None
        snapshot = light or self._whole()
        self.lagging = light is not None
        now = snapshot.moment if snapshot else recording.moment_at(recording.position)
        return Progress(
            recording.position,
            recording.end,
            recording.bookmarks,
            added,
            rewritten,
            snapshot,
            self.lagging,
            self.trail.behind(now.step, now.episode_step, snapshot.observation) if snapshot else [],
        )

    def graph_is_due(self) -> bool:
        drawn = self._drawn
        return not drawn or time.monotonic() - self._drawn_at > len(drawn.nodes) * _SECONDS_A_NODE

    def _whole(self) -> Snapshot | None:
        """None where it would take a replay."""
        session = self._session
        if session.player.at(session.position) or session.position in session.recording.snapshots:
            self._drawn, self._drawn_at = session.snapshot, time.monotonic()
            return self._drawn
        return None

    def _agent_alone(self) -> Snapshot | None:
        drawn, learner = self._drawn, self._session.player.at(self._session.position)
        if not drawn or not learner or len(drawn.nodes) <= _SMALL_GRAPH:
            return None
        stack = learner.stack
        return replace(
            drawn,
            moment=learner.moment,
            state=learner.agent.state,
            observation=learner.observation,
            stack=stack if max(stack, default=-1) < len(drawn.options) else [],
            nodes=drawn.nodes[:0],
            edges=drawn.edges[:0],
            options=drawn.options[:0],
        )
