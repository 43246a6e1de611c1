"""What every world offers to the driver, and what it says about itself."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from askac_core.compiled import Arrays, Floats, generic
from askac_core.errors import InputError

# How a step leaves the episode. SUCCESS and FAILURE are terminal; TRUNCATED still bootstraps.
GOING, TRUNCATED, SUCCESS, FAILURE = range(4)
# Not a step at all: a foreign world has raised. Return at once, and call `raise_errors`.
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
    kind: Literal["grid", "taxi", "pinball", "gym", "object"]
    name: str
    text: str = ""  # a map in the native dialect, a Pinball table or a Gymnasium id
    options: dict[str, Any] = {}


class Simulation(ABC):
    """One seeded run through a world."""

    # The NamedTuple that `reset` and `step` are registered for. Its `observation` is one int64 in
    # a discrete world and a float64 vector in a continuous one.
    arrays: Any

    @abstractmethod
    def save(self) -> Arrays:
        """What changes as the world runs, its random generator included."""

    @abstractmethod
    def load(self, arrays: Arrays) -> None:
        """Go on from what `save` returned, here or in an edited copy of this world."""

    def raise_errors(self) -> None:  # noqa: B027
        """Raise what went wrong inside a foreign world while compiled code was running."""


class BuiltInSimulation(Simulation):
    """Of any bundle in which only `observation` and `generator` change."""

    def __init__(self, arrays: Any) -> None:
        self.arrays = arrays

    def save(self) -> Arrays:
        world = self.arrays
        return {"observation": world.observation.copy(), "generator": world.generator.copy()}

    def load(self, arrays: Arrays) -> None:
        self.arrays.observation[:] = arrays["observation"]
        self.arrays.generator[:] = arrays["generator"]


class World(ABC):
    source: WorldSource
    actions: tuple[str, ...]  # their names
    states: int | None  # floor cells, or the like; None in a continuous world
    optimal_steps: float | None  # the shortest safe path, averaged over the starts
    defaults: Mapping[str, Any]  # parameters that suit it: gamma, reward_scale, max_steps, …
    paper_defaults: Mapping[str, Any]  # what the paper prints for it
    repeats = True  # whether the same seed and actions give the same episode, as rewinding needs
    notes: tuple[str, ...] = ()  # what was assumed in reading it, in sentences for the user

    @property
    def name(self) -> str:
        return self.source.name

    @abstractmethod
    def simulate(self, seed: int, slip: float = 0.0) -> Simulation:
        """`slip` is the chance that a move on a grid goes another way."""

    def refuse_slip(self, slip: float) -> None:
        if slip:
            raise InputError(f"slip applies to grids and Taxi; on {self.name} it must be 0.")


class DiscreteWorld(World):
    size: int  # state ids are below this; on a grid, row × width + column
    positions: Floats | None  # (size, 2): where to draw each state, y downwards; None if no map

    def state_name(self, state: int) -> str:
        return f"state {state}"


class ContinuousWorld(World):
    # Bounds of an observation. Its first two components are what is drawn.
    low: Floats
    high: Floats
