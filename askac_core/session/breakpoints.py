"""Where a run should pause."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from askac_core.agents.learner import Learner, Until
from askac_core.errors import one_of, whole_number
from askac_core.figures.captions import state_name
from askac_core.record.events import Coupled, Event
from askac_core.record.history import History
from askac_core.record.snapshot import option_name
from askac_core.worlds.base import DiscreteWorld, World

Kind = Literal["coupling", "communities", "state", "episode"]


@dataclass(frozen=True)
class Breakpoint:
    """Where a session pauses: a coupling, a community change, a state or an episode's start.

    A coupling can be narrowed to those at `state`, or to those with `option` in them.

    >>> import askac_core as askac
    >>> session = askac.Session("two-rooms")
    >>> session.run(Breakpoint("coupling"), Breakpoint("episode", episode=3)).kind
    'episode'
    """

    kind: Kind
    state: int | None = None
    option: int | None = None
    episode: int | None = None

    def __post_init__(self) -> None:
        one_of("A breakpoint's kind", self.kind, get_args(Kind))
        for name, least in (("state", 0), ("option", 0), ("episode", 1)):
            if (value := getattr(self, name)) is not None or name == self.kind:
                object.__setattr__(self, name, whole_number(name, value, least))

    def label(self, world: World) -> str:
        place = "" if self.state is None else state_name(world, self.state)
        match self.kind:
            case "communities":
                return "a community change"
            case "state":
                return f"entering {place}"
            case "episode":
                return f"episode {self.episode:,}"
        where = place and f" at {place}"
        part = "" if self.option is None else f" with {option_name(self.option)}"
        return f"a coupling{where}{part}"

    def accepts(self, event: Event) -> bool:
        if isinstance(event, Coupled) and self.kind == "coupling":
            parts = (None, event.first, event.second, *event.skills)
            return self.state in (None, event.state) and self.option in parts
        return event.kind == self.kind

    def is_hit(self, stretch: History, learner: Learner, watched: int | None) -> bool:
        """Whether the stretch just run hit this. The learner watched for the state `watched`."""
        match self.kind:
            case "state" if self.state == watched:
                return learner.arrived
            case "state":
                # After the action that ends an episode, the agent is back at a start.
                ended = len(stretch.episodes) > 0 and isinstance(learner.world, DiscreteWorld)
                return self.state in (learner.agent.state, learner.route[-1, 0] if ended else None)
            case "episode":
                return len(stretch.episodes) > 0 and learner.moment.episode == self.episode
        return any(map(self.accepts, stretch.events))


def stopping_at(breakpoints: Sequence[Breakpoint], until: Until, learner: Learner) -> Until:
    """`until`, made to stop wherever one of the breakpoints could be hit."""
    if not breakpoints:
        return until
    now, wanted = learner.moment, until.event
    ahead = [
        point.episode - 1
        for point in breakpoints
        if point.kind == "episode" and point.episode and point.episode > now.episode
    ]
    states = [point.state for point in breakpoints if point.kind == "state"]

    def is_wanted(event: Event) -> bool:
        return bool(wanted and wanted(event)) or any(point.accepts(event) for point in breakpoints)

    return replace(
        until,
        # The learner watches for one state. With more, each action is looked at from here.
        step=min(until.step, now.step + 1) if len(states) > 1 else until.step,
        state=states[0] if states else None,
        episodes=min([until.episodes, *ahead]),
        event=is_wanted,
    )
