"""What a page knows of a session at one instant."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from askac_core.agents.recipe import Recipe
from askac_core.record.history import History
from askac_core.record.snapshot import Moment, Snapshot
from askac_core.session.breakpoints import Breakpoint
from askac_core.session.pace import DEFAULT_SPEED
from askac_core.session.recording import Bookmark

Status = Literal["compiling", "working", "playing", "paused", "finished", "failed"]


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """Whatever it shows has been stored."""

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
    trail: list[list[float]] = field(default_factory=list)  # continuous worlds: last observations
    speed: int = DEFAULT_SPEED  # an index into SPEEDS
    breakpoints: tuple[Breakpoint, ...] = ()

    @cached_property
    def past(self) -> History:
        """What has happened up to `moment`."""
        return self.history.between(-1, self.moment.step)

    @property
    def busy(self) -> bool:
        return self.playing or self.status in ("compiling", "working", "playing")
