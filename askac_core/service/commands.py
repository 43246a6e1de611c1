"""What a page can ask of a session. Each is a value, which the session's worker carries out."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from numpy.typing import NDArray

from askac_core.errors import InputError, one_of, whole_number
from askac_core.figures.captions import assignment
from askac_core.params import Params
from askac_core.record.reports import OptionReport, StateReport
from askac_core.service.pace import DEFAULT_SPEED, SPEEDS
from askac_core.service.view import SessionView
from askac_core.session.breakpoints import Breakpoint
from askac_core.session.outline import nearest_drawable
from askac_core.session.player import ReplayError
from askac_core.session.session import UNITS, Session, Unit, check_episodes, checked_name
from askac_core.worlds.base import WorldSource

MAX_BREAKPOINTS = 50
Value = TypeVar("Value")


@dataclass
class Playback:
    """A session with the state of its controls: what a command acts on."""

    session: Session
    playing: bool = False
    speed: int = DEFAULT_SPEED
    breakpoints: tuple[Breakpoint, ...] = ()
    hit: Breakpoint | None = None  # the one at which play has just stopped
    message: str = ""
    traceback: str = ""
    failed: bool = False
    from_record: bool = False  # a replay was refused, so the record alone is shown
    same_graph: bool = False  # the command changed so little that a large graph can be sent later

    def show_recorded(self, step: int, refusal: ReplayError, later: bool = False) -> None:
        """Go to the nearest moment in that direction that the record can draw by itself."""
        recording = self.session.recording
        nearest = nearest_drawable(recording, step, later)
        if nearest is None:
            self.message, self.failed = str(refusal), True
            return
        recording.position, self.from_record = nearest, True
        self.message = f"{refusal} What was recorded can still be stepped through."

    def go_on_if_finished(self) -> None:
        """Give a finished run more episodes, since a change would else have no effect."""
        session, params = self.session, self.session.recipe.params
        if session.finished and (params.tasks or params.budget):
            self.message = "The run has finished, and its length is fixed. Go back, or restart."
        elif session.finished:
            more = session.recording.recipe.params.episodes
            session.change(episodes=session.recipe.params.episodes + more)
            self.message = (
                f"The run had finished, so it now has {more:,} more episodes. Press Play."
            )


class Command:
    """Something that a user does to a session. The worker calls `carry_out`."""

    moves: ClassVar[bool] = False  # it may take long, and can be cut short
    overtakes: ClassVar[bool] = False  # it cuts such a move short
    edits: ClassVar[bool] = False  # it needs the moves before it to be finished
    quiet: ClassVar[bool] = False  # it leaves the last message standing

    def check(self, view: SessionView) -> None:
        """Raise at once, in the server, what the worker would refuse."""

    @property
    def shown(self) -> dict[str, Any]:
        """Fields of the view that change as soon as it is sent."""
        return {}

    @property
    def cause(self) -> str:
        """Words for it, in the name of the session that keeps what it cuts off."""
        return "a change"

    def carry_out(self, playback: Playback) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Show(Command):
    """Bring the learner to the present step."""

    moves = quiet = True

    def carry_out(self, playback: Playback) -> None:
        session = playback.session
        try:
            session.player.reach(session.position)
        except ReplayError as refusal:
            playback.show_recorded(session.position, refusal)


@dataclass(frozen=True)
class Play(Command):
    """Start playing. With `again`, a finished run plays from its start."""

    again: bool = True
    moves = True

    @property
    def shown(self) -> dict[str, Any]:
        return {"playing": True}

    def carry_out(self, playback: Playback) -> None:
        session = playback.session
        if self.again and session.finished:
            session.player.reach(0)
            session.seek(0)
        session.player.reach(session.position)
        playback.playing, playback.same_graph = True, self.again and session.position > 0


class _Stopping(Command):
    moves = True

    @property
    def shown(self) -> dict[str, Any]:
        return {"playing": False}


@dataclass(frozen=True)
class Pause(_Stopping):
    overtakes = True

    def carry_out(self, playback: Playback) -> None:
        playback.playing = False
        Show().carry_out(playback)


@dataclass(frozen=True)
class Step(_Stopping):
    by: Unit = "action"
    count: int = 1

    def check(self, view: SessionView) -> None:
        one_of("by", self.by, UNITS)
        whole_number("count", self.count)

    def carry_out(self, playback: Playback) -> None:
        session, playback.playing = playback.session, False
        start, forward = session.position, self.count > 0
        try:
            session.step(self.by, self.count)
        except ReplayError as refusal:
            playback.show_recorded(start + (1 if forward else -1), refusal, forward)
            return
        if self.by in ("communities", "coupling") and session.position in (
            0,
            session.recording.end,
        ):
            here = session.history.between(session.position - 1, session.position).events
            if all(event.kind != self.by for event in here):
                what = "coupling" if self.by == "coupling" else "community change"
                playback.message = f"There is no {'later' if forward else 'earlier'} {what}."
        passed = session.history.between(*sorted((start, session.position)))
        playback.same_graph = self.by in ("action", "decision") and not passed.events


@dataclass(frozen=True)
class Seek(_Stopping):
    """Go to a step or an episode. Of several in quick succession, only the last counts."""

    step: int | None = None
    episode: int | None = None
    overtakes = True

    def check(self, view: SessionView) -> None:
        if self.episode is None:
            whole_number("step", self.step, 0)
        else:
            whole_number("episode", self.episode, 1)

    def carry_out(self, playback: Playback) -> None:
        session, playback.playing = playback.session, False
        try:
            session.seek(self.step, episode=self.episode)
        except ReplayError as refusal:
            step = self.step or 0
            if self.episode:
                last = len(session.history.episodes) + 1
                step = session.recording.start_of(min(self.episode, last))
            playback.show_recorded(step, refusal)


@dataclass(frozen=True)
class SetSpeed(Command):
    speed: int  # an index into SPEEDS
    quiet = True

    def check(self, view: SessionView) -> None:
        if whole_number("speed", self.speed, 0) >= len(SPEEDS):
            raise InputError(f"speed must be from 0 to {len(SPEEDS) - 1}, not {self.speed}.")

    @property
    def shown(self) -> dict[str, Any]:
        return {"speed": self.speed}

    def carry_out(self, playback: Playback) -> None:
        playback.speed, playback.same_graph = self.speed, True


@dataclass(frozen=True)
class SetBreakpoints(Command):
    breakpoints: tuple[Breakpoint, ...]
    quiet = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "breakpoints", tuple(dict.fromkeys(self.breakpoints)))
        if len(self.breakpoints) > MAX_BREAKPOINTS:
            raise InputError(f"A session can have up to {MAX_BREAKPOINTS} breakpoints.")

    @property
    def shown(self) -> dict[str, Any]:
        return {"breakpoints": self.breakpoints}

    def carry_out(self, playback: Playback) -> None:
        playback.breakpoints, playback.same_graph = self.breakpoints, True


@dataclass(frozen=True)
class Change(Command):
    """Other parameters from here on. In the past, what had followed becomes a session."""

    changes: dict[str, Any] = field(default_factory=dict)
    edits = True

    def check(self, view: SessionView) -> None:
        after = view.recipe.params.changed(self.changes)
        if "episodes" in self.changes:
            check_episodes(after, view.past)

    @property
    def cause(self) -> str:
        values = Params.checked(self.changes)
        return ", ".join(assignment(name, getattr(values, name)) for name in self.changes)

    def carry_out(self, playback: Playback) -> None:
        session, before = playback.session, playback.session.recipe.params
        session.change(**self.changes)
        after = session.recipe.params
        if after != before and after.episodes == before.episodes:
            playback.go_on_if_finished()


@dataclass(frozen=True)
class EditWorld(Command):
    source: WorldSource
    edits = True

    @property
    def cause(self) -> str:
        return "the world edit"

    def carry_out(self, playback: Playback) -> None:
        playback.session.edit_world(self.source)
        playback.go_on_if_finished()


@dataclass(frozen=True)
class AddBookmark(Command):
    name: str = ""
    edits = quiet = True

    def check(self, view: SessionView) -> None:
        if self.name.strip():
            checked_name(self.name)

    def carry_out(self, playback: Playback) -> None:
        playback.session.bookmark(self.name)
        playback.same_graph = True


@dataclass(frozen=True)
class RemoveBookmark(Command):
    step: int
    quiet = True

    def carry_out(self, playback: Playback) -> None:
        playback.session.remove_bookmark(self.step)
        playback.same_graph = True


class Question(Generic[Value]):
    """Something that a page asks a session, and waits for. It changes nothing."""

    def answer(self, session: Session) -> Value:
        raise NotImplementedError


@dataclass(frozen=True)
class DescribeState(Question[StateReport]):
    state: int

    def answer(self, session: Session) -> StateReport:
        return session.describe_state(self.state)


@dataclass(frozen=True)
class DescribeOption(Question[OptionReport]):
    option: int
    start: int | None = None

    def answer(self, session: Session) -> OptionReport:
        return session.describe_option(self.option, self.start)


@dataclass(frozen=True)
class DescribeOptions(Question[list[OptionReport]]):
    options: tuple[int, ...]

    def answer(self, session: Session) -> list[OptionReport]:
        return list(map(session.describe_option, self.options))


@dataclass(frozen=True)
class PreviewCommunities(Question[tuple[NDArray[Any], NDArray[Any], float]]):
    """The visited states, the community of each at this resolution, and the modularity."""

    rho: float

    def answer(self, session: Session) -> tuple[NDArray[Any], NDArray[Any], float]:
        agent = session.learner.agent
        return agent.nodes()["state"].copy(), *agent.preview_communities(self.rho)


@dataclass(frozen=True)
class PreviewCouplings(Question[NDArray[Any]]):
    """The states at which a decision would now couple under this threshold."""

    threshold: float

    def answer(self, session: Session) -> NDArray[Any]:
        return session.learner.agent.preview_couplings(self.threshold)
