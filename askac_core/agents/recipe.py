"""A world and a value for every parameter: all that decides a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from askac_core.agents.base import AgentKind
from askac_core.agents.catalog import agent_kind
from askac_core.agents.learner import Learner
from askac_core.agents.methods import check_methods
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

        `world` is anything that `load_world` takes. A choice of None is no choice.
        """
        choices = {name: value for name, value in named(choices).items() if value is not None}
        chosen = Params.checked(choices)
        world = load_world(world)
        values = {**world.defaults, **agent_kind(chosen.agent, world).defaults}
        if chosen.preset == "paper":
            values |= {"subpolicy": "trained", **world.paper_defaults}
        values |= chosen.model_dump(exclude_unset=True)
        reward_scale = values.get("reward_scale", chosen.reward_scale)
        params = Params.checked({"temperature": _TEMPERATURE_PER_REWARD * reward_scale} | values)
        check_methods(params)
        if params.slip and world.source.kind != "grid":
            raise InputError(f"slip must be 0 in {world.name}: only grids can be slippery.")
        return cls(world, params)

    @property
    def kind(self) -> AgentKind:
        return agent_kind(self.params.agent, self.world)

    @property
    def settings(self) -> list[Setting]:
        """The parameters that matter to this agent in this world."""
        groups = {"run", self.world.source.kind, *self.kind.groups}
        return [setting for setting in SETTINGS.values() if setting.group in groups]

    @property
    def choices(self) -> Mapping[str, Any]:
        """The fewest choices from which `make` gives these parameters."""
        choices = {"agent": self.params.agent}
        # These two set the defaults of others, so they are settled first.
        for names in (["preset"], ["reward_scale"], list(SETTINGS)):
            defaults = self.make(self.world, **choices).params
            for name in names:
                if getattr(self.params, name) != getattr(defaults, name):
                    choices[name] = getattr(self.params, name)
        return choices

    def learner(self) -> Learner:
        return Learner(self.world, self.params)


def both_presets(world: Any, agent: str | None = None) -> tuple[Params, Params]:
    """Our defaults, and the paper's printed parameters."""
    ours, paper = (Recipe.make(world, agent=agent, preset=name) for name in ("default", "paper"))
    return ours.params, paper.params
