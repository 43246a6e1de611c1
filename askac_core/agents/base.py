"""What every agent offers to the driver and to the debugger.

An agent has a compiled half, three helpers over a NamedTuple of arrays, and a Python half for
what is rare: growing its arrays, updating communities, making a complex. Neither sees the world.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np

from askac_core.agents.saved_skills import Skills
from askac_core.compiled import NONE, Arrays, Ints, Record, Records, generic
from askac_core.errors import InputError
from askac_core.graphs.transitions import TransitionGraph
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.reports import OptionReport, StateReport, Verdict
from askac_core.record.snapshot import OPTION, Moment, option_name
from askac_core.worlds.base import World

# What `act` says of its action.
CONTINUED, CHOSE_ACTION, CHOSE_OPTION = range(3)

# Signals, which `begin` and `observe` combine with `|`.
DECISION_DUE = 1
NEW_EDGE = 2
NEEDS_ATTENTION = 4  # the driver returns, and `Agent.attend` runs before anything else
ALARM = 8  # the driver's own: it returns, since a task is over or a test is due


@generic
def begin(agent: Any, clock: Record, observation: Any) -> Any:
    """See the first state of an episode. Returns signals."""


@generic
def act(agent: Any, clock: Record) -> Any:
    """Return (action, CONTINUED or CHOSE_ACTION or CHOSE_OPTION)."""


@generic
def observe(agent: Any, clock: Record, observation: Any) -> Any:
    """Learn from `clock.action`, `clock.last_reward` and `clock.ending`. Returns signals."""


@generic
def current_state(agent: Any) -> Any:
    """The node of the graph that the agent is at."""


class Agent(ABC):
    """The Python half of an agent. Its methods from `state` on only look, and change nothing."""

    arrays: Any  # the NamedTuple that the helpers above are registered for

    @abstractmethod
    def attend(self, now: Moment, episode_ended: bool) -> list[Event]:
        """Do what the compiled half asked for."""

    @abstractmethod
    def retune(self, params: Params, now: Moment) -> list[Event]:
        """Go on with other parameters. The result must not depend on where `advance` paused.

        If this cuts a running option short, `stack` is empty afterwards.
        """

    @abstractmethod
    def notice_change(self) -> None:
        """Be told that the world is no longer the same, but not what changed."""

    def start(self, now: Moment, moves: Records | None) -> list[Event]:
        """Get ready for the first step. `moves` are all those of the world, if they are given."""
        return []

    def stop_searching(self) -> None:  # noqa: B027
        """Give up looking for a goal that has not been found, and let the values decide."""

    def begin_task(self, now: Moment) -> list[Event]:
        """Be told that there is a new task: keep only what is known of the world."""
        raise NotImplementedError

    def take_over(self, previous: Self, now: Moment) -> list[Event]:
        """As a new agent, go on with another's run, and record that what it knew is gone."""
        raise NotImplementedError

    @abstractmethod
    def save(self) -> Arrays:
        """All its state. These may be its own arrays, so they hold only until it goes on."""

    @abstractmethod
    def load(self, arrays: Arrays) -> None:
        """Go on from copies of what `save` returned, and take those over as its own."""

    @property
    @abstractmethod
    def state(self) -> int:
        """The node of the graph that the agent is at."""

    @property
    @abstractmethod
    def graph(self) -> TransitionGraph: ...

    def edge_changes(self) -> Records:
        """EDGE_CHANGE rows since the run began."""
        return self.graph.edge_changes()

    @abstractmethod
    def nodes(self) -> Records:
        """NODE rows. In a discrete world, the learner fills in x and y."""

    @abstractmethod
    def edges(self) -> Records:
        """EDGE rows."""

    @abstractmethod
    def facts(self) -> dict[str, float]: ...

    @abstractmethod
    def action_values(self, state: int) -> Sequence[float | None]:
        """Q of each action, or None for one that is not allowed there."""

    def episodes_ended(self, now: Moment, episode_ended: bool = False) -> int:
        """How many episodes of this task have ended."""
        return now.episode - (not episode_ended)

    # The rest is as for an agent with no skills.

    def describe_state(self, state: int, now: Moment) -> StateReport:
        if not 0 <= state < (size := len(self.graph.places)):
            raise InputError(f"There is no state {state}: they run from 0 to {size - 1}.")
        verdict = Verdict(None, "This agent has no skills.")
        return StateReport(state, list(self.action_values(state)), [], [], verdict)

    def options(self) -> Records:
        """OPTION rows."""
        return np.zeros(0, OPTION)

    def option_names(self) -> dict[int, str]:
        return {}

    def option_parts(self) -> dict[int, list[int]]:
        """The parts of each skill that chooses among some."""
        return {}

    def skills(self, world: World) -> Skills:
        """The options that are alive, with their policies, for use outside this run."""
        return Skills.of([], world)

    def stack(self) -> list[int]:
        """The options that took the last action, outermost first, even if they have now ended."""
        return []

    def option_values(self) -> dict[int, float]:
        """Q of each option that can start where the agent is."""
        return {}

    def describe_option(self, option: int, start: int | None) -> OptionReport:
        """The route leads from `start` if the option can start there, else from afar."""
        raise InputError(f"There is no option {option_name(option)}.")

    def preview_communities(self, rho: float) -> tuple[Ints, float]:
        """The community of each row of `nodes` at another resolution, and the modularity."""
        return np.full(len(self.graph.visited()), NONE), 0.0

    def preview_couplings(self, threshold: float) -> Ints:
        """The states at which a decision would now couple, under another entropy threshold."""
        return np.zeros(0, int)


@dataclass(frozen=True)
class AgentKind:
    name: str
    label: str  # for legends and menus
    description: str
    space: Literal["discrete", "continuous"]
    groups: tuple[str, ...]  # of the parameters that it reads, besides "run"
    # Given the world, which it may ask only for what an agent is allowed to know beforehand.
    build: Callable[[Any, Params], Agent]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # Defaults that depart from the method's paper, so that `preset="paper"` leaves them out.
    departures: Mapping[str, Any] = field(default_factory=dict)
    needs_map: bool = False  # it is told the layout of the world beforehand
