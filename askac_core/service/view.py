"""What a page knows of a session at one instant."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from askac_core.agents.recipe import Recipe
from askac_core.record.history import History
from askac_core.record.snapshot import Moment, Snapshot
from askac_core.service.pace import DEFAULT_SPEED
from askac_core.session.breakpoints import Breakpoint
from askac_core.session.recording import Bookmark, Recording
from askac_core.session.session import Session

Status = Literal["compiling", "working", "playing", "paused", "finished", "failed"]


@dataclass(frozen=True, eq=False, repr=False)
class SessionView:
    """A session at one instant. Whatever it shows has been stored."""

    id: str
    name: str
    version: int  # differs from that of every earlier view, after a restart of the server too
    recipe: Recipe  # the world and the parameters in force at `moment`
    first_recipe: Recipe  # as the run began
    moment: Moment
    # None until the learner has got there. While a large graph is not worth sending again, its
    # nodes, edges and options are the very arrays of the last view, and may lag behind the agent.
    snapshot: Snapshot | None
    history: History  # all that is recorded, after `moment` too
    end: int  # the furthest step reached
    episodes: int  # how many the run is to have
    bookmarks: tuple[Bookmark, ...]
    status: Status = "working"
    playing: bool = False  # whether Play is in force, even if nothing moves yet
    message: str = ""  # why it stopped or failed, or what else the user should know
    traceback: str = ""
    speed: int = DEFAULT_SPEED  # an index into SPEEDS
    breakpoints: tuple[Breakpoint, ...] = ()

    @classmethod
    def of(cls, session: Session) -> "SessionView":
        """The view of a session that is in this process."""
        snapshot, recording = session.snapshot, session.recording
        return cls(
            id="",
            name=recording.name,
            version=0,
            moment=snapshot.moment,
            snapshot=snapshot,
            status="finished" if session.finished else "paused",
            **recorded_fields(recording),
        )

    @cached_property
    def past(self) -> History:
        """What has happened up to `moment`."""
        return self.history.between(-1, self.moment.step)

    @property
    def busy(self) -> bool:
        return self.playing or self.status in ("compiling", "working", "playing")


def recorded_fields(recording: Recording) -> dict[str, Any]:
    """The fields of a view that follow from the record."""
    return {
        "recipe": recording.recipe_at(recording.position),
        "first_recipe": recording.recipe,
        "history": recording.history,
        "end": recording.end,
        "episodes": recording.planned_episodes,
        "bookmarks": recording.bookmarks,
    }
