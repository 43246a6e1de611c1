"""What a sweep will run: agents × values of parameters × seeds, in one world."""

import math
import shlex
from collections.abc import Iterable, Mapping, Sized
from functools import cached_property
from itertools import islice, product
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from askac_core import __version__
from askac_core.agents import plugins
from askac_core.agents.methods import METHODS
from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments.lists import split_values
from askac_core.params import SETTINGS, Params
from askac_core.worlds.base import World, WorldSource

FORMAT = 1
MAX_RUNS = 100_000
MAX_WINDOWS = 100
# Up to each of these episodes, a curve is kept as sums over bins of this width.
_BIN_WIDTHS = {500: 1, 2_000: 10, 10_000: 50, 100_000: 500, 1_000_000: 5_000}


class Plan(BaseModel):
    """A condition is a value on every axis. Runs are numbered by seed, then by condition.

    So a sweep that is under way has about as many seeds in one condition as in another.
    """

    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    version: str = __version__
    world: WorldSource
    world_argument: str  # as it was given, for `command`
    optimal_steps: float | None
    axes: dict[str, list[Any]]  # "agent", then each varied parameter
    seeds: list[int] = Field(min_length=1)
    fixed: dict[str, Any]  # the other parameters that were chosen
    windows: list[tuple[int, int]]
    bin_ends: list[int] = Field(min_length=1)  # the last episode of each bin
    params: dict[str, Any]  # every parameter but the seed, in the first condition
    differences: list[dict[str, Any]]  # from those, in each condition
    plugins: dict[str, str]  # a digest of each one that it uses

    @model_validator(mode="after")
    def _whole(self) -> "Plan":
        if "agent" not in self.axes or not 0 < len(self.differences) == math.prod(self.shape):
            raise ValueError("the conditions do not match the axes")
        return self

    @classmethod
    def make(
        cls,
        world: World,
        agent: Any,
        seeds: Any,
        vary: Mapping[str, Any],
        windows: Iterable[Any],
        fixed: Mapping[str, Any],
        world_given_as: Any = None,
    ) -> "Plan":
        """Check every condition, so that a bad one is refused before anything runs."""
        fixed = {name: value for name, value in fixed.items() if value is not None}
        axes, seed_list = _axes(agent, vary, fixed), _seeds(seeds)
        size = math.prod(map(len, axes.values())) * len(seed_list)
        if size > MAX_RUNS:
            raise _too_large(f"{size:,}")
        if "seed" in fixed or "seed" in axes:
            raise InputError("A sweep takes seeds, a number of them or a list, in place of seed.")

        resolved = [
            Recipe.make(world, **fixed, **dict(zip(axes, values, strict=True))).params.model_dump()
            for values in product(*axes.values())
        ]
        first = resolved[0]
        del first["seed"]
        lengths = {params["episodes"] for params in resolved}
        window_list = _windows(windows, max(lengths))
        return cls(
            world=world.source,
            world_argument=_argument(world_given_as, world.source),
            optimal_steps=world.optimal_steps,
            axes=_as_resolved(axes),
            seeds=seed_list,
            fixed={name: _checked(name, value) for name, value in fixed.items()},
            windows=window_list,
            bin_ends=_bin_ends(lengths, window_list),
            params=first,
            differences=[
                {name: params[name] for name in first if params[name] != first[name]}
                for params in resolved
            ],
            plugins=plugins.fingerprints(_methods(resolved)),
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes.values()))

    @property
    def size(self) -> int:
        return len(self.differences) * len(self.seeds)

    @property
    def methods(self) -> set[str]:
        """The names of the detectors, subgoal rules and criteria that it uses."""
        return _methods([self.params, *self.differences])

    @cached_property
    def bin_starts(self) -> list[int]:
        return [1, *(end + 1 for end in self.bin_ends[:-1])]

    def run_numbers(self) -> NDArray[np.int64]:
        """By agent, varied values and seed."""
        return np.moveaxis(np.arange(self.size).reshape(len(self.seeds), *self.shape), 0, -1)

    def params_of(self, run: int) -> dict[str, Any]:
        seed, condition = divmod(run, len(self.differences))
        return self.params | self.differences[condition] | {"seed": self.seeds[seed]}

    def alike(self, runs: Iterable[int], world: World) -> dict[int, list[int]]:
        """Groups of runs, by their first, that differ only in what their agent does not read."""
        if METHODS.keys() & {*self.axes, *self.fixed}:  # another method may read any parameter
            return {run: [run] for run in runs}
        read = {
            agent: {setting.name for setting in Recipe.make(world, agent=agent).settings}
            for agent in self.axes["agent"]
        }
        groups: dict[Any, list[int]] = {}
        for run in runs:
            params = self.params_of(run)
            matters = [params[name] for name in self.axes if name in read[params["agent"]]]
            groups.setdefault((params["seed"], *matters), []).append(run)
        return {group[0]: group for group in groups.values()}

    def recipe_of(self, run: int) -> Recipe:
        return Recipe.make(self.world, **self.params_of(run))

    def check_repeatable(self) -> None:
        """Refuse to make its runs with other code than began it: they might be other runs."""
        self.recipe_of(0)
        if self.version != __version__ or self.plugins != plugins.fingerprints(self.methods):
            needs = ", ".join([f"version {self.version}", *self.plugins])
            raise InputError(f"The runs of this sweep need the code that began it: {needs}.")

    def continues(self, earlier: "Plan") -> bool:
        """Whether this is the same sweep, or the same with more seeds."""
        wording = {"seeds", "fixed", "world_argument"}
        ours, theirs = (plan.model_dump(exclude=wording) for plan in (self, earlier))
        return (
            ours == theirs
            and list(self.axes) == list(earlier.axes)
            and self.seeds[: len(earlier.seeds)] == earlier.seeds
        )

    @property
    def seeds_argument(self) -> str:
        """The comma at the end tells a list of one seed from a count."""
        counted = self.seeds == list(range(len(self.seeds)))
        return str(len(self.seeds)) if counted else f"{_commas(self.seeds)},"

    @property
    def command(self) -> str:
        """The command line that runs this sweep, but for --out."""
        agents, *varied = self.axes.items()
        words = ["askac", "sweep", self.world_argument, "--agent", _commas(agents[1]), "--seeds"]
        words.append(self.seeds_argument)
        for name, values in varied:
            words += ["--vary", f"{name}={_commas(values)}"]
        words += [f"--{name.replace('_', '-')}={value}" for name, value in self.fixed.items()]
        for first, last in self.windows:
            words += ["--window", f"{first}-{last}"]
        return shlex.join(words)


def count_runs(agent: Any, seeds: Any, vary: Mapping[str, Any]) -> int:
    return math.prod(map(len, _axes(agent, vary, {}).values())) * len(_seeds(seeds))


def _argument(spec: Any, source: WorldSource) -> str:
    if isinstance(spec, str | PathLike) and "\n" not in str(spec):
        return str(spec)
    return f"gym:{source.text}" if source.kind == "gym" else source.name


def _methods(conditions: list[dict[str, Any]]) -> set[str]:
    return {params[kind] for params in conditions for kind in METHODS if kind in params}


def _commas(values: Iterable[Any]) -> str:
    return ",".join(map(str, values))


def _too_large(size: str) -> InputError:
    return InputError(
        f"A sweep has at most {MAX_RUNS:,} runs (agents × values × seeds), and this one would "
        f"have {size}. Use fewer seeds or values, or split it."
    )


def listed(name: str, values: Any) -> list[Any]:
    """Values from any collection, from one value, or from text with commas or semicolons."""
    if isinstance(values, str):
        values = split_values(values)
    elif not isinstance(values, Iterable):
        values = [values]
    if isinstance(values, Sized) and len(values) > MAX_RUNS:
        raise _too_large(f"at least {len(values):,}")
    found = [v.item() if isinstance(v, np.generic) else v for v in islice(values, MAX_RUNS + 1)]
    if not found or None in found:
        raise InputError(f"{name} needs one value or more, none of them empty.")
    return found


def _axes(agent: Any, vary: Mapping[str, Any], fixed: Mapping[str, Any]) -> dict[str, list[Any]]:
    if not isinstance(vary, Mapping):
        raise InputError('vary must give values by parameter, such as {"rho": [0.1, 1]}.')
    if twice := vary.keys() & {*fixed, *(() if agent is None else ("agent",))}:
        raise InputError(f"{min(twice)} is both fixed and varied. Give it once.")
    given = {"agent": SETTINGS["agent"].default if agent is None else agent, **vary}
    return {name: listed(name, values) for name, values in given.items()}


def _as_resolved(axes: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """The axes with numbers in place of text, and names in place of functions."""
    found = {name: list(dict.fromkeys(_checked(name, at) for at in axes[name])) for name in axes}
    for name in axes:
        if len(found[name]) < len(axes[name]):
            raise InputError(f"{name} has the same value twice: {_commas(axes[name])}.")
    return found


def _checked(name: str, value: Any) -> Any:
    return getattr(Params.checked(plugins.named({name: value})), name)


def _seeds(seeds: Any) -> list[int]:
    """A number counts seeds from 0. A collection, or text with a comma, lists them."""
    counts = "," not in seeds if isinstance(seeds, str) else not isinstance(seeds, Iterable)
    if counts:
        if not str(seeds).strip().isdecimal() or int(seeds) < 1:
            raise InputError(
                f"seeds must be a whole number at least 1, or a list of seeds, not {seeds!r}."
            )
        if int(seeds) > MAX_RUNS:
            raise _too_large(f"at least {int(seeds):,}")
        return list(range(int(seeds)))
    found = [Params.checked({"seed": seed}).seed for seed in listed("seeds", seeds)]
    if len(set(found)) < len(found):
        raise InputError("seeds has the same seed twice, which would narrow every interval.")
    return found


def _windows(windows: Iterable[Any], episodes: int) -> list[tuple[int, int]]:
    found = set()
    for window in windows:
        try:
            first, last = map(int, window.split("-") if isinstance(window, str) else window)
        except (TypeError, ValueError):
            first = last = 0
        if not 1 <= first <= last <= episodes:
            raise InputError(
                f"A window must be a first and a last episode from 1 to {episodes:,}, "
                f"not {window!r}."
            )
        found.add((first, last))
    if len(found) > MAX_WINDOWS:
        raise InputError(f"A sweep has at most {MAX_WINDOWS} windows, not {len(found):,}.")
    return sorted(found)


def _bin_ends(lengths: set[int], windows: list[tuple[int, int]]) -> list[int]:
    ends = {end for first, last in windows for end in (first - 1, last)} | lengths
    for limit, width in _BIN_WIDTHS.items():
        ends.update(range(width, min(limit, max(lengths)) + 1, width))
    return sorted(ends - {0})
