"""A world and a value for every parameter: all that decides a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from askac_core.agents.base import AgentKind
from askac_core.agents.catalog import agent_kind, settings_of
from askac_core.agents.learner import Learner
from askac_core.agents.methods import METHODS, check_methods
from askac_core.agents.plugins import named
from askac_core.errors import InputError
from askac_core.params import SETTINGS, Params, Setting
from askac_core.worlds.base import World
from askac_core.worlds.catalog import load_world

_TEMPERATURE_PER_REWARD = 0.085  # see docs/method.md


@dataclass(frozen=True)
class Recipe:
    world: World
    params: Params

    @classmethod
    def make(cls, world: Any, /, **choices: Any) -> "Recipe":
        """Fill in what was not chosen: from the preset, else the agent, else the world.

        `world` is anything that `load_world` takes. A choice of None is no choice, and neither is
        a value for a parameter that this agent does not read.
        """
        given = {name: value for name, value in named(choices).items() if value is not None}
        chosen, world = Params.checked(given), load_world(world)
        check_methods(chosen)
        if chosen.slip and world.source.kind != "grid":
            raise InputError(f"slip must be 0 in {world.name}: only grids can be slippery.")

        kind = agent_kind(chosen.agent, world)
        values = {**world.defaults, **kind.defaults}
        if chosen.preset == "paper":
            values |= {"subpolicy": "trained", **world.paper_defaults}
        # The methods decide which other parameters are read, so they are settled first.
        methods = {name for name in METHODS if SETTINGS[name].group in kind.groups}
        values |= {name: getattr(chosen, name) for name in methods & given.keys()}
        read = settings_of(world, Params.checked(values | {"agent": kind.name}))
        values |= {s.name: s.default for s in read if s.name not in Params.model_fields}
        values |= {s.name: getattr(chosen, s.name) for s in read if s.name in given}
        temperature = _TEMPERATURE_PER_REWARD * values.get("reward_scale", chosen.reward_scale)
        return cls(world, Params.checked({"temperature": temperature} | values))

    @property
    def kind(self) -> AgentKind:
        return agent_kind(self.params.agent, self.world)

    @property
    def settings(self) -> list[Setting]:
        """The parameters that matter to this agent in this world."""
        return settings_of(self.world, self.params)

    @property
    def choices(self) -> Mapping[str, Any]:
        """The fewest choices from which `make` gives these parameters."""
        choices = {"agent": self.params.agent}
        present = self.params.model_dump()
        # These set the defaults of others, so they are settled first.
        for names in (["preset", *METHODS], ["reward_scale"], [s.name for s in self.settings]):
            defaults = self.make(self.world, **choices).params.model_dump()
            for name in names:
                if name in present and present[name] != defaults.get(name):
                    choices[name] = present[name]
        return choices

    def learner(self) -> Learner:
        return Learner(self.world, self.params)


def both_presets(world: Any, agent: str | None = None) -> tuple[Params, Params]:
    """Our defaults, and the paper's printed parameters."""
    ours, paper = (Recipe.make(world, agent=agent, preset=name) for name in ("default", "paper"))
    return ours.params, paper.params
