"""What every world offers to the driver, and what it says about itself."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from askac_core.compiled import NONE, Arrays, Floats, Ints, generic
from askac_core.errors import InputError
from askac_core.worlds.fingerprint import fingerprint

# How a step leaves the episode. SUCCESS and FAILURE are terminal; TRUNCATED still bootstraps.
GOING, TRUNCATED, SUCCESS, FAILURE = range(4)
# Not a step at all: an environment has raised. Return at once, and call `raise_errors`.
HALTED = 4


@generic
def reset(world: Any) -> None:
    """Start an episode, and write its first state to `world.observation`."""


@generic
def step(world: Any, action: int) -> Any:
    """Take an action, write the new state to `world.observation` and return (reward, ending)."""


class WorldSource(BaseModel):
    """All that is needed to build a world again on another machine."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # "object" is an environment that was given in Python: it can be shown, but not built again.
    kind: Literal["grid", "taxi", "hanoi", "table", "pinball", "gym", "object"]
    name: str
    text: str = ""  # a map in the native dialect, a list of moves, a Pinball table or an id
    options: dict[str, Any] = {}

    @property
    def digest(self) -> str:
        """A short text that is the same for worlds of the same content, whatever their names."""
        return fingerprint((self.kind, self.text, self.options))


class Simulation(ABC):
    """One seeded run through a world."""

    # The NamedTuple that `reset` and `step` are registered for. Its `observation` is a float64
    # vector in a continuous world. In a discrete one it is int64: the state and then, if the world
    # is `masked`, 1 for each action that is allowed there and 0 for the others.
    arrays: Any

    @abstractmethod
    def save(self) -> Arrays:
        """Copy what changes as the world runs, its random generator included."""

    @abstractmethod
    def load(self, arrays: Arrays) -> None:
        """Go on from what `save` returned, here or in an edited copy of this world."""

    def raise_errors(self) -> None:  # noqa: B027
        """Raise what went wrong inside an environment while compiled code was running."""

    def state_keys(self) -> NDArray[np.uint8]:
        """The keys of the states seen so far, for `World.as_seen`. Most worlds need none."""
        return np.zeros(0, np.uint8)


class BuiltInSimulation(Simulation):
    """A run through a compiled world, in which only `observation` and `generator` change."""

    def __init__(self, arrays: Any) -> None:
        self.arrays = arrays

    def save(self) -> Arrays:
        world = self.arrays
        return {"observation": world.observation.copy(), "generator": world.generator.copy()}

    def load(self, arrays: Arrays) -> None:
        self.arrays.observation[:] = arrays["observation"]
        self.arrays.generator[:] = arrays["generator"]


class World(ABC):
    """A place to learn in: its actions, what is known of it, and the parameters that suit it.

    `load_world` makes one. It never changes, so any number of runs can share it.
    """

    source: WorldSource
    actions: tuple[str, ...]  # their names
    states: int | None  # a true count, such as of floor cells; None where that is unknown
    optimal_steps: float | None  # the shortest safe path, averaged over the starts
    defaults: Mapping[str, Any]  # parameters that suit it: gamma, reward_scale, max_steps, …
    paper_defaults: Mapping[str, Any]  # what the paper prints for it
    repeats = True  # whether the same seed and actions give the same episode, as rewinding needs
    notes: tuple[str, ...] = ()  # what was assumed in reading it, in sentences for the user
    knows_success = True  # if not, an ending of SUCCESS is a guess, and must not be reported
    masked = False  # whether some actions are forbidden in some states
    numbered_by_run = False  # whether each run numbers the states as it first sees them

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def digest(self) -> str:
        return self.source.digest

    @property
    def reachable(self) -> int | None:
        """How many states an agent can get to, or None where that is unknown."""
        return None

    @abstractmethod
    def simulate(self, seed: int, slip: float = 0.0) -> Simulation:
        """Start a seeded run. `slip` is the chance that a move on a grid goes another way."""

    def refuse_slip(self, slip: float) -> None:
        if slip:
            raise InputError(f"slip applies to grids and Taxi; on {self.name} it must be 0.")

    def as_seen(self, state_keys: NDArray[np.uint8]) -> Self:
        """This world with the names and positions that one run has given its states."""
        return self

    def picture(self, observation: list[float]) -> NDArray[np.uint8] | None:
        """An environment's own picture of a state, as rows of RGB pixels, if it has one."""
        return None

    def task_states(self) -> Ints:
        """The states at which a task can start."""
        raise self._no_tasks()

    def draw_tasks(self, count: int, seed: int) -> list[tuple[int, int]]:
        """Draw (start, goal) pairs that can be done. A larger count begins with the same ones."""
        raise self._no_tasks()

    def with_task(self, start: int | None, goal: int | None) -> Self:
        """This world with another start and goal, and with the same states and defaults.

        With no start, an episode begins at any of `task_states`. With no goal, none succeeds.
        """
        raise self._no_tasks()

    def without_task(self) -> Self:
        """The world that `with_task` was first called on."""
        return self

    def _no_tasks(self) -> InputError:
        return InputError(
            f"{self.name} cannot have tasks, because its start and goal cannot be set. "
            "Maps, Taxi, Hanoi, graphs, logs and most of MiniGrid can."
        )


class DiscreteWorld(World):
    """A world whose states are numbered."""

    size: int  # state ids are below this; on a grid, row × width + column
    positions: Floats | None  # (size, 2): where to draw each state, y downwards; None if no map
    has_names = False  # whether the user has named the states, so that nodes deserve labels

    def state_name(self, state: int) -> str:
        return f"state {state}"

    def observation_of(self, state: int) -> Hashable:
        """The user's own name or key for a state."""
        return int(state)

    def state_of(self, name: Any) -> int:
        """The state that has this observation, or that this text names."""
        with suppress(ValueError):
            if 0 <= (state := int(str(name).removeprefix("state"))) < self.size:
                return state
        raise self._no_state(name)

    def state_of_observation(self, observation: Any) -> int:
        """The state for what this world's Gymnasium environment returns, or NONE."""
        try:
            return self._state_of_observation(observation)
        except InputError:
            return NONE

    def _state_of_observation(self, observation: Any) -> int:
        return DiscreteWorld.state_of(self, observation)

    def _no_state(self, name: Any) -> InputError:
        return InputError(f"{self.name} has no state {str(name)[:80]!r}.")


class ContinuousWorld(World):
    """A world whose states are short vectors of real numbers."""

    # Bounds of an observation. Its first two components are what is drawn.
    low: Floats
    high: Floats
