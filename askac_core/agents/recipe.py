"""A world and a value for every parameter: all that decides a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from askac_core.agents import given_skills
from askac_core.agents.base import AgentKind
from askac_core.agents.catalog import agent_kind, settings_of
from askac_core.agents.learner import Learner
from askac_core.agents.methods import METHODS, check_methods
from askac_core.agents.plugins import named
from askac_core.agents.tasks import check_tasks, listed_pairs, pairs_text, task_pairs
from askac_core.errors import InputError
from askac_core.params import SETTINGS, Params, Setting
from askac_core.worlds.base import DiscreteWorld, World
from askac_core.worlds.catalog import WorldLike, world_and_rest
from askac_core.worlds.table import TableWorld

_TEMPERATURE_PER_REWARD = 0.085  # see docs/method.md
_MAX_EPISODES = int(SETTINGS["episodes"].le or 0)
# In turn, the parameters that set the defaults of others.
_SETTLED_FIRST = (
    ["preset", "discovery", "task_pairs"],
    [*METHODS, "reward_scale", "alpha", "epsilon_decay", "tasks", "budget"],
)


@dataclass(frozen=True)
class Recipe:
    world: World
    params: Params

    @classmethod
    def make(cls, world: WorldLike, /, **choices: Any) -> "Recipe":
        """Fill in what was not chosen: from the preset, else the agent, else the world.

        `world` is anything that `load_world` takes. A choice of None is no choice, and neither is
        a value for a parameter that this agent does not read.
        """
        world, choices = world_and_rest(world, choices)
        given = plain_choices(choices, world)
        chosen = Params.checked(given)
        _check_possible(chosen, world)

        kind = agent_kind(chosen.agent, world)
        values = {**world.defaults, **kind.defaults, "agent": kind.name}
        if chosen.preset == "paper":
            values |= {"subpolicy": "trained", **world.paper_defaults}
        else:
            values |= kind.departures
        # The methods decide which other parameters are read, so they are settled first.
        methods = {name for name in METHODS if SETTINGS[name].group in kind.groups} & given.keys()
        if "discovery" in methods and chosen.discovery != "none":
            values["subgoal_rule"] = "goal"
        values |= {name: getattr(chosen, name) for name in methods}
        read = settings_of(world, Params.checked(values))
        given = {s.name: getattr(chosen, s.name) for s in read if s.name in given}
        values |= {s.name: s.default for s in read if "." in s.name}  # of plug-ins
        params = Params.checked(values | _following(given, values, world) | given)

        if params.total_episodes > _MAX_EPISODES:
            raise InputError(f"tasks × episodes must be at most {_MAX_EPISODES:,}.")
        if params.skills:
            given_skills.check_fit(params.skills, world)
        return cls(world, params)

    @property
    def tasks(self) -> list[tuple[int, int, float | None]]:
        """The start, the goal and the shortest path of each task."""
        pairs = task_pairs(self.world, self.params, self.params.tasks)
        return [(*pair, self.world.with_task(*pair).optimal_steps) for pair in pairs]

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
        for names in (*_SETTLED_FIRST, [setting.name for setting in self.settings]):
            defaults = self.make(self.world, **choices).params.model_dump()
            for name in names:
                if name in present and present[name] != defaults.get(name):
                    choices[name] = present[name]
        return choices

    def learner(self) -> Learner:
        return Learner(self.world, self.params)


def plain_choices(choices: Mapping[str, Any], world: World) -> dict[str, Any]:
    """The choices as they are stored: functions and skills by name, listed tasks as text."""
    given = {name: value for name, value in named(choices).items() if value is not None}
    tasks = given.get("tasks")
    if ">" in tasks if isinstance(tasks, str) else np.iterable(tasks):
        given["task_pairs"] = pairs_text(given.pop("tasks"), world)
    if isinstance(text := given.get("task_pairs"), str) and (pairs := listed_pairs(text)):
        if SETTINGS["tasks"].checked(given.get("tasks", 0)) not in (0, len(pairs)):
            raise InputError(f"tasks is {given['tasks']}, but task_pairs lists {len(pairs)}.")
        given["tasks"] = len(pairs)
    return given


def _check_possible(chosen: Params, world: World) -> None:
    """Refuse what no agent can do in this world."""
    check_methods(chosen)
    check_tasks(world, chosen)
    if chosen.slip and world.source.kind != "grid":
        raise InputError(f"slip must be 0 in {world.name}: only grids can be slippery.")
    if chosen.discovery != "none" and not isinstance(world, DiscreteWorld):
        raise InputError(f"A discovery method needs discrete states, which {world.name} lacks.")


def _following(given: dict[str, Any], defaults: dict[str, Any], world: World) -> dict[str, Any]:
    """The defaults that depend on other parameters."""
    values = {name: setting.default for name, setting in SETTINGS.items()} | defaults | given
    following = {}
    if "temperature" not in defaults:
        following["temperature"] = _TEMPERATURE_PER_REWARD * values["reward_scale"]
    for rate in ("alpha", "epsilon_decay"):
        if rate in given and f"{rate}_random" in defaults:
            following[f"{rate}_random"] = given[rate]
    if values["budget"]:
        following["episodes"] = min(values["budget"], _MAX_EPISODES // max(values["tasks"], 1))
    if values["tasks"] and values["preset"] != "paper":
        if defaults["gamma"] >= 0.99:
            # The world's own γ follows its shortest path, but any state can be a task's goal.
            following["gamma"] = max(0.99, 1 - 2 / (world.states or 1))
        if isinstance(world, TableWorld):
            following |= world.task_defaults
        if "revalue_after" in defaults:
            following["intra_option"] = True
    return following


def both_presets(world: WorldLike, agent: str | None = None) -> tuple[Params, Params]:
    """Our defaults, and the paper's printed parameters."""
    ours, paper = (Recipe.make(world, agent=agent, preset=name) for name in ("default", "paper"))
    return ours.params, paper.params
