"""What a sweep will run: worlds × agents or methods × values of parameters × seeds."""

import json
import math
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from importlib.metadata import version
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from askac_core import __version__
from askac_core.agents import given_skills, plugins
from askac_core.agents.methods import METHODS, check_methods
from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments import metrics
from askac_core.experiments.lists import joined_values
from askac_core.experiments.sweeps import arguments, records
from askac_core.experiments.sweeps.arguments import Choices, unpacked
from askac_core.experiments.sweeps.records import Layout
from askac_core.figures import outcome
from askac_core.params import Params
from askac_core.session.checkpoints import learner_version
from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.catalog import is_built_in, load_world

FORMAT = 2
FOREIGN = ("gym", "object")  # kinds of world whose code is not ours

Worlds = Mapping[str, World]  # by their names in a plan


class PlannedWorld(BaseModel):
    """What a plan stores of a world."""

    model_config = ConfigDict(frozen=True)

    source: WorldSource
    words: list[str]  # how a command line names it, with its flags; none if it cannot
    optimal_steps: float | None


class SweepPlan(BaseModel):
    """Every run of a sweep, with its parameters. It is stored as sweep.json.

    A condition is a value on every axis. Runs are numbered by seed, then by condition.

    So a sweep that is under way has about as many seeds in one condition as in another.
    """

    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    version: str = __version__
    code: str  # a digest of the code that began it
    worlds: dict[str, PlannedWorld] = Field(min_length=1)
    axes: dict[str, list[Any]]  # "world" in a list of them; "agent" or "method"; what is varied
    methods: dict[str, Choices] = {}
    seeds: list[int] = Field(min_length=1)
    fixed: Choices  # what was chosen for all runs, unless a method chooses otherwise
    windows: list[tuple[int, int]]
    params: dict[str, Any]  # every parameter but the seed, in the first condition
    differences: list[dict[str, Any]]  # from those, in each condition; None for one that it lacks
    plugins: dict[str, str]  # a digest of each one that it uses
    skills: dict[str, str] = {}  # the file of each set that its runs are given, in base 64
    layout: Layout

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: dict[str, Any]) -> dict[str, Any]:
        if stored.get("format") != 1:
            return stored
        source, words = stored["world"], [stored["world_argument"]]
        world = PlannedWorld(source=source, words=words, optimal_steps=stored["optimal_steps"])
        layout, worlds = Layout.of_format_1(stored["bin_ends"]), {source["name"]: world}
        return stored | {"format": 2, "code": "", "worlds": worlds, "layout": layout}

    @model_validator(mode="after")
    def _whole(self) -> "SweepPlan":
        if (
            self.compared not in self.axes
            or not 0 < len(self.differences) == math.prod(self.shape)
            or self.axes.get("method", []) != list(self.methods)
            or self.axes.get("world", [self.world_name(0)]) != list(self.worlds)
        ):
            raise ValueError("the conditions do not match the axes")
        return self

    @classmethod
    def make(
        cls,
        worlds: World | Iterable[World] | Worlds,
        agent: Any,
        seeds: Any,
        vary: Mapping[str, Any],
        windows: Iterable[Any],
        fixed: Mapping[str, Any],
        methods: Any = None,
        given_as: Mapping[str, Any] | None = None,
    ) -> "SweepPlan":
        """Check every condition, so that a bad one is refused before anything runs.

        `given_as` has what each world was loaded from, and with which options.
        """
        named, methods = worlds_by_name(worlds), arguments.methods_of(methods)
        if methods and agent is not None:
            fixed, agent = {**fixed, **arguments.shared_agent(agent)}, None
        fixed = {name: value for name, value in arguments.named(fixed).items() if value is not None}
        axes = arguments.axes_of(agent, methods, vary, fixed)
        if not isinstance(worlds, World):
            axes = {"world": list(named), **axes}
        fixed, seeds = arguments.choices_of(fixed), arguments.seeds_of(seeds)
        arguments.check_size(math.prod(map(len, axes.values())) * len(seeds))

        recipes = [_recipe(named, at, _chosen(at, fixed, methods)) for at in _conditions(axes)]
        resolved = [recipe.params.model_dump(exclude={"seed"}) for recipe in recipes]
        first = resolved[0]
        differences = [
            {name: own.get(name) for name in first | own if own.get(name) != first.get(name)}
            for own in resolved
        ]
        planned = {
            name: _planned(world, *(given_as or {}).get(name, ())) for name, world in named.items()
        }
        params = [recipe.params for recipe in recipes]
        windows = arguments.windows_of(windows, max(own.total_episodes for own in params))
        sources = [world.source.model_dump() for world in planned.values()]
        skills = sorted({own.skills for own in params} - {""})
        identity = json.dumps([sources, first, differences, seeds[0]], sort_keys=True)
        return cls(
            code=code_digest(),
            worlds=planned,
            axes=axes,
            methods=methods,
            seeds=seeds,
            fixed=fixed,
            windows=windows,
            params=first,
            differences=differences,
            plugins=plugins.fingerprints(_plugin_names(resolved)),
            skills={name: b64encode(given_skills.bytes_of(name)).decode() for name in skills},
            layout=Layout.make(params, windows, zlib.crc32(identity.encode())),
        )

    def again(self, seeds: Any) -> "SweepPlan":
        """The same conditions, to be run and measured by this release."""
        seeds = arguments.seeds_of(seeds)
        arguments.check_size(len(seeds) * len(self.differences))
        params = [self.stored_params(run) for run in range(len(self.differences))]
        layout = Layout.make(params, self.windows, zlib.crc32(self.model_dump_json().encode()))
        return self.model_copy(update={"seeds": seeds, "version": __version__, "layout": layout})

    @property
    def compared(self) -> str:
        """The axis along which differences are taken."""
        return "method" if self.methods else "agent"

    @property
    def varied(self) -> list[str]:
        return [name for name in self.axes if name not in ("world", self.compared)]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes.values()))

    @property
    def size(self) -> int:
        return len(self.differences) * len(self.seeds)

    @property
    def world(self) -> WorldSource:
        """The first of its worlds."""
        return self.worlds[self.world_name(0)].source

    @property
    def plugin_names(self) -> set[str]:
        """Those of the detectors, subgoal rules, skills and the like that it uses."""
        return _plugin_names([self.params, *self.differences]) | set(self.skills)

    @property
    def seeds_argument(self) -> str:
        """The seeds as --seeds takes them.

        The comma at the end tells a list of one seed from a count.
        """
        counted = self.seeds == list(range(len(self.seeds)))
        return str(len(self.seeds)) if counted else f"{joined_values(self.seeds)},"

    @property
    def bin_ends(self) -> list[int]:
        return self.layout.bin_ends

    @cached_property
    def bin_starts(self) -> list[int]:
        return [1, *(end + 1 for end in self.bin_ends[:-1])]

    @cached_property
    def conditions(self) -> list[dict[str, Any]]:
        return _conditions(self.axes)

    @cached_property
    def outdated(self) -> set[str]:
        """The parameters that its runs took by default, and whose defaults have since changed."""
        if self.code == code_digest():
            return set()
        worlds, names = self.loaded_worlds(), set()
        for run in range(len(self.differences)):
            with suppress(InputError):  # a plug-in may be missing
                today = Recipe.make(worlds[self.world_name(run)], **unpacked(self.chosen(run)))
                stored, now = self.stored_params(run).model_dump(), today.params.model_dump()
                names |= {s.name for s in today.settings if stored.get(s.name) != now[s.name]}
        return names - {"seed"}

    def run_numbers(self) -> NDArray[np.int64]:
        """The number of each run, by each axis and then by seed."""
        return np.moveaxis(np.arange(self.size).reshape(len(self.seeds), *self.shape), 0, -1)

    def world_name(self, run: int) -> str:
        conditions = len(self.differences)
        return list(self.worlds)[run % conditions * len(self.worlds) // conditions]

    def loaded_worlds(self, given: Worlds | None = None) -> dict[str, World]:
        """Build the worlds from what was stored.

        An environment object cannot be, and has to be given.
        """
        given = given or {}
        return {
            name: given[name]
            if name in given
            and (stored.source.kind == "object" or given[name].source == stored.source)
            else load_world(stored.source)
            for name, stored in self.worlds.items()
        }

    def chosen(self, run: int) -> Choices:
        """What the user chose for a run, as opposed to what it took by default."""
        return _chosen(self.conditions[run % len(self.conditions)], self.fixed, self.methods)

    def params_of(self, run: int) -> dict[str, Any]:
        """Every parameter of a run, as it was stored."""
        seed, condition = divmod(run, len(self.differences))
        params = self.params | self.differences[condition] | {"seed": self.seeds[seed]}
        return {name: value for name, value in params.items() if value is not None}

    def stored_params(self, run: int) -> Params:
        return Params.stored(self.params_of(run))

    def recipe_of(self, run: int, world: World | None = None) -> Recipe:
        self._register_skills()
        check_methods(params := self.stored_params(run))
        return Recipe(world or load_world(self.worlds[self.world_name(run)].source), params)

    def alike(self, runs: Iterable[int]) -> dict[int, list[int]]:
        """Groups of runs, by their first, that differ only in what their agent does not read."""
        kinds = [
            (self.world_name(condition), frozenset(own.items()))
            for condition, own in enumerate(self.differences)
        ]
        groups: dict[Any, list[int]] = {}
        for run in runs:
            seed, condition = divmod(run, len(kinds))
            groups.setdefault((seed, kinds[condition]), []).append(run)
        return {group[0]: group for group in groups.values()}

    def check_repeatable(self) -> None:
        """Refuse to make its runs without the plug-ins that began it."""
        self._register_skills()
        now = plugins.fingerprints(self.plugin_names)
        if changed := [
            name for name in self.plugins | now if self.plugins.get(name) != now.get(name)
        ]:
            raise InputError(
                f"The runs of this sweep need the code that began it: {', '.join(changed)}. "
                "Load that with --plugin, as it was then."
            )

    def _register_skills(self) -> None:
        for name, file in self.skills.items():
            if not given_skills.is_known(name):
                given_skills.register(b64decode(file))


def count_runs(agent: Any, seeds: Any, vary: Mapping[str, Any]) -> int:
    """Count the runs of a sweep in one world."""
    axes = arguments.axes_of(agent, {}, vary, {})
    return math.prod(map(len, axes.values())) * len(arguments.seeds_of(seeds))


@cache
def code_digest() -> str:
    """Digest the learner, the measuring of runs and the versions of the numerical libraries."""
    libraries = " ".join(map(version, ("numpy", "scipy", "numba")))
    measuring = (Path(str(module.__file__)).read_bytes() for module in (metrics, outcome, records))
    others = zlib.crc32(b"".join(measuring) + libraries.encode())
    return f"{learner_version()}{others:08x}"


def worlds_by_name(worlds: World | Iterable[World] | Worlds) -> dict[str, World]:
    if isinstance(worlds, Mapping):
        named = dict(worlds)
    else:
        named = {}
        for world in [worlds] if isinstance(worlds, World) else worlds:
            if world.name in named:
                raise InputError(
                    f"Two of the worlds are called {world.name}. Rename one's file, or give the "
                    'worlds by name, as in {"Dry": one, "Slippery": other}.'
                )
            named[world.name] = world
    if not named or not all(isinstance(name, str) and name.strip() for name in named):
        raise InputError("A sweep needs one world or more, each with a name.")
    return named


def _conditions(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _chosen(condition: Mapping[str, Any], fixed: Choices, methods: dict[str, Choices]) -> Choices:
    varied = {name: at for name, at in condition.items() if name not in ("world", "method")}
    return fixed | (methods[condition["method"]] if methods else {}) | varied


def _recipe(worlds: Worlds, condition: Mapping[str, Any], choices: Choices) -> Recipe:
    try:
        return Recipe.make(
            worlds[condition.get("world") or next(iter(worlds))], **unpacked(choices)
        )
    except InputError as error:
        names = (condition[axis] for axis in ("method", "world") if axis in condition)
        where = " in ".join(name for name in names if not str(error).startswith(f"{name} cannot"))
        raise InputError(f"{where}: {error}" if where else str(error)) from None


def _planned(world: World, spec: Any = None, options: Any = ()) -> PlannedWorld:
    source, words = world.source, []
    if source.kind == "gym":
        words = [f"gym:{source.text}"]
    elif isinstance(spec, str | PathLike) and "\n" not in str(spec) and source.kind != "object":
        words = [str(spec), *(f"--{name.replace('_', '-')}={options[name]}" for name in options)]
    elif is_built_in(source):
        words = [source.name]
    return PlannedWorld(source=source, words=words, optimal_steps=world.optimal_steps)


def _plugin_names(conditions: list[dict[str, Any]]) -> set[str]:
    return {params[kind] for params in conditions for kind in METHODS if params.get(kind)}
