"""What the server has not yet been told of a session."""

import time
from dataclasses import replace

from askac_core.record.snapshot import Moment, Snapshot
from askac_core.service.commands import Playback
from askac_core.service.messages import Progress
from askac_core.session.recording import Lengths, Recording

_SMALL_GRAPH = 1_500  # nodes; it is sent whole each time
_SECONDS_A_NODE = 2e-5  # a larger one is sent no oftener than this allows


class Publisher:
    def __init__(self, playback: Playback) -> None:
        self.lagging = False  # the graph that the server holds is older than the agent's moment
        self._playback, self._session = playback, playback.session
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
        return Progress(
            recording.position,
            recording.end,
            recording.bookmarks,
            added,
            rewritten,
            snapshot and self._on_arrival(snapshot),
            self.lagging,
        )

    def graph_is_due(self) -> bool:
        drawn = self._drawn
        return not drawn or time.monotonic() - self._drawn_at > len(drawn.nodes) * _SECONDS_A_NODE

    def _on_arrival(self, snapshot: Snapshot) -> Snapshot:
        """At a breakpoint on a state that ends episodes, the agent is shown before its reset."""
        hit, now = self._playback.hit, snapshot.moment
        if not hit or hit.kind != "state" or hit.state is None or hit.state == snapshot.state:
            return snapshot
        ended = self._session.history.episodes[now.episode - 2]
        moment = Moment(now.step, *ended[["episode", "steps", "decisions", "reward"]].tolist())
        seen = snapshot.route[-1, : len(snapshot.observation)].tolist()
        return replace(snapshot, moment=moment, state=hit.state, observation=seen)

    def _whole(self) -> Snapshot | None:
        """The present snapshot, or None where it would take a replay."""
        session, step = self._session, self._session.position
        stored = step in session.recording.snapshots
        if (
            stored
            or session.player.at(step)
            or self._playback.from_record
            or session.player.refusal
        ):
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
            route=learner.route,
            nodes=drawn.nodes[:0],
            edges=drawn.edges[:0],
            options=drawn.options[:0],
        )
