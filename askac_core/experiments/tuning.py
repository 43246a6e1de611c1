"""`askac.tune`: one search for good parameters, with the same budget for every method.

Half of a method's trials are spread evenly over the values in `SPACE`. The rest come in four
rounds, and each changes one parameter of the best trial so far, taking the parameters in turn.
Defaults get no head start.
"""

import logging
import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count, islice, product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.api import sweep
from askac_core.experiments.sweeps.arguments import Choices, axes_of, methods_of
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.sweeps.studies import plan_of
from askac_core.figures.tables import csv_bytes, transposed
from askac_core.worlds import generate
from askac_core.worlds.base import DiscreteWorld, World
from askac_core.worlds.catalog import WorldLike

LabelledProgress = Callable[[str, int, int], object]  # is given a label, what is done, and of what

# A method is tuned over those of these parameters that it reads.
SPACE: dict[str, Sequence[Any]] = {
    "alpha": (0.05, 0.2, 0.5, 1.0),
    "epsilon": (0.0, 0.01, 0.05, 0.2),
    "epsilon_decay": (0.9, 0.98, 0.9995),
    "frontier_episodes": (0, 16, 128),
    "planning_steps": (3, 10, 30),
    "intra_option": (False, True),
    "rho": (0.1, 0.3, 1.0, 3.0),
    "entropy_threshold": (0.4, 0.8, 1.5),
    "discovery_episode": (1, 3, 10, 30),
    "skill_reach": (30, 100, 300),
    "rare_edges": (0.3, 0.5, 0.7, 0.85),
    "smallest_component": (4, 10),
    "louvain_rho": (0.01, 0.05, 0.3),
    "eigenvectors": (2, 4, 8, 16),
    "covering_pairs": (2, 4, 8, 16),
    "random_subgoals": (4, 16, 64),
    "block_size": (3, 5, 12),
    "block_review": (2, 10, 50),
    "trace_decay": (0.4, 0.65, 0.9),
    "goal_worth": (50, 160, 500, 2000),
    "subgoal_worth": (3, 20, 45),
    "exit_value": (0.0, 1.0),
}
TRIALS, SEEDS, FIRST_SEED, MAX_TRIALS = 32, 3, 1000, 1000
TABLE_FILE, STUDY_FILE = "tuning.csv", "tuned.toml"  # the command writes the second
_LATER_ROUNDS = 4
# These have no skills, are told their subgoals, or are meant to have none.
_FIND_NO_SUBGOALS = ("q-learning", "prioritized-sweeping", "options", "mmsc", "goal-only")


def tuning_maps() -> list[World]:
    """Generated maps on which no result is reported."""
    return [
        generate.rooms(2, 2, 9, seed=FIRST_SEED),
        generate.rooms(3, 3, 7, extra_doors=0.5, seed=FIRST_SEED),
        generate.maze(6, 6, 2, seed=FIRST_SEED),
    ]


@dataclass(frozen=True)
class Trial:
    """One setting of one method, run in every world with every seed."""

    name: str
    values: Choices
    runs: SweepData

    @cached_property
    def cost(self) -> float:
        """Steps for each success, training included, as a geometric mean over the worlds."""
        costs = []
        for world in self.runs.worlds:
            where = {"method": self.name, "world": world}
            spent = (self.runs.values(name, **where) for name in ("total_steps", "training_steps"))
            last = self.runs.plan.bin_ends[-1]
            successes = np.nansum(self.runs.window("success", 1, last, **where)) * last
            costs.append(sum(map(np.sum, spent)) / successes if successes else math.inf)
        return float(np.exp(np.log(costs).mean()))

    @cached_property
    def is_eligible(self) -> bool:
        """Whether it reaches the goal and, if it must, finds subgoals in two runs out of three."""
        places = product(self.runs.worlds, self.runs.seeds)
        recipes = [self.runs.recipe(seed, method=self.name, world=world) for world, seed in places]
        if math.isinf(self.cost) or not must_find_subgoals(recipes[0]):
            return math.isfinite(self.cost)
        failures = (recipe for recipe in recipes if not finds_subgoals(recipe))
        return next(islice(failures, len(recipes) // 3, None), None) is None


def must_find_subgoals(recipe: Recipe) -> bool:
    """Whether the agent could be cheap only because one huge region makes it plan to the goal."""
    return isinstance(recipe.world, DiscreteWorld) and recipe.params.agent not in _FIND_NO_SUBGOALS


def finds_subgoals(recipe: Recipe) -> bool:
    """Make a run, and say whether it found subgoals.

    It must end with two skills or more that do not lead to the goal, and with none to the goal
    that can start in over half of the states seen.
    """
    learner = recipe.learner()
    learner.advance()
    end = learner.snapshot()
    skills = np.flatnonzero(end.options["alive"] & (end.options["size"] == 1))
    to_goal = np.isin(end.options["subgoal"][skills], end.nodes["state"][end.nodes["goal"]])
    reports = (learner.agent.describe_option(skill, None) for skill in skills[to_goal].tolist())
    widest = max((len(report.initiation) for report in reports), default=0)
    return bool((~to_goal).sum() >= 2 and 2 * widest <= len(end.nodes))


@dataclass
class MethodTrials:
    """The trials of one method so far, and the choice of its next ones."""

    given: Choices
    space: Mapping[str, Sequence[Any]]
    trials: list[Trial] = field(default_factory=list)
    _turns: Counter[str] = field(default_factory=Counter)  # how often each parameter was changed

    @property
    def best(self) -> Trial | None:
        return next((t for t in sorted(self.trials, key=lambda t: t.cost) if t.is_eligible), None)

    def propose(self, wanted: int) -> list[Choices]:
        """Settings not yet tried. There are fewer than wanted only once the space is used up."""
        known = [trial.values for trial in self.trials]
        size = min(len(known) + wanted, math.prod(map(len, self.space.values())))
        spread = self._spread()
        while len(known) < size:
            known.append(self._near_best(known) or next(at for at in spread if at not in known))
        return known[len(self.trials) :]

    def _near_best(self, known: list[Choices]) -> Choices | None:
        """The best trial with the smallest new change to the parameter whose turn it is."""
        if (best := self.best) is None:
            return None
        # A method's own parameters, which `SPACE` lists after the rates, have the first turns.
        own_first = [*self.space][::-1]
        for name in sorted(own_first, key=lambda name: self._turns[name]):
            values = self.space[name]
            here = values.index(best.values[name])
            for place in sorted(range(len(values)), key=lambda place: abs(place - here)):
                if (near := best.values | {name: values[place]}) not in known:
                    self._turns[name] += 1
                    return near
        return None

    def _spread(self) -> Iterator[Choices]:
        """Endless settings that use all values equally, in the same order for every method."""
        columns = {name: _shuffled_again(name, values) for name, values in self.space.items()}
        return ({name: next(column) for name, column in columns.items()} for _ in count())


def _shuffled_again(seed: str, values: Sequence[Any]) -> Iterator[Any]:
    generator = random.Random(seed)
    while True:
        yield from generator.sample(values, len(values))


@dataclass(frozen=True)
class TuningResult:
    """What `askac.tune` returns."""

    searches: Mapping[str, MethodTrials]  # by method

    @cached_property
    def picks(self) -> dict[str, Trial]:
        """The best trial of each method that has one which is eligible."""
        return {name: best for name, search in self.searches.items() if (best := search.best)}

    @property
    def failures(self) -> list[str]:
        """A sentence on each method that has no eligible trial."""
        return [_failure(name, at) for name, at in self.searches.items() if name not in self.picks]

    @property
    def best(self) -> dict[str, Choices]:
        """Each method with its tuned values, ready for `askac.sweep(methods=...)`."""
        return {name: self.searches[name].given | pick.values for name, pick in self.picks.items()}

    @property
    def table(self) -> dict[str, list[Any]]:
        """Columns with a row for each trial. Any cheaper than the pick found no subgoals."""
        rows = [
            {"method": name, "cost": trial.cost, "picked": trial is search.best} | trial.values
            for name, search in self.searches.items()
            for trial in search.trials
        ]
        return transposed(rows)


def tune(
    worlds: "WorldLike | Sequence[WorldLike] | Mapping[str, WorldLike] | None" = None,
    /,
    agent: str | Iterable[str] | None = None,
    *,
    methods: Mapping[str, Mapping[str, Any] | str] | None = None,
    trials: int = TRIALS,
    seeds: int = SEEDS,
    vary: Mapping[str, Any] | None = None,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: LabelledProgress | None = None,
    **fixed: Any,
) -> TuningResult:
    """Try as many settings of each agent or method, and pick the one with the fewest steps.

    Args:
        worlds: One world or several, as in `askac.sweep`. By default three generated maps.
        agent: One agent or several.
        methods: In place of agents, the parameters that each method keeps, under a name of yours.
        trials: How many settings to try for each method.
        seeds: How many runs a trial has in each world. They count from 1000, so results on seeds
            from 0 are on runs that took no part.
        vary: Values to try, by parameter. They add to `SPACE`, or replace its values.
        out: A folder for every run and for tuning.csv. The same call again resumes it.
        jobs: As in `askac.sweep`.
        scheduler: As in `askac.sweep`.
        progress: Is called with a label, the runs done and the runs in all.
        **fixed: Parameters that all runs share. They are not tuned.

    Raises:
        InputError: If an argument cannot be used, or no method has a trial that can be picked.

    >>> import askac_core as askac
    >>> tuned = askac.tune("two-rooms", "q-learning", trials=16, seeds=1, episodes=100, jobs=1)
    >>> tuned.best["q-learning"]["alpha"]
    1.0
    >>> len(tuned.table["cost"])
    16
    """
    if not 1 <= trials <= MAX_TRIALS or seeds < 1:
        raise InputError(f"trials must be from 1 to {MAX_TRIALS:,}, and seeds at least 1.")
    if fixed.get("budget"):
        raise InputError(
            "Tuning counts the steps of a set number of episodes, so budget must be 0."
        )
    if (agent is None) == (methods is None):
        raise InputError("Say what to tune: give either agent or methods.")
    worlds = tuning_maps() if worlds is None else worlds
    given = methods_of(methods or agent)
    plan, loaded = plan_of(worlds, {"methods": given, **fixed})  # refuses what a sweep would
    searches = _searches(next(iter(loaded.values())), given, vary or {}, plan.fixed)
    folder = None if out is None else _unused_or_ours(Path(out).expanduser())

    for number, size in enumerate(_rounds(trials), 1):
        proposed = {
            f"{name} {len(search.trials) + place}": (search, values)
            for name, search in searches.items()
            for place, values in enumerate(search.propose(size), 1)
        }
        if not proposed:
            break
        runs = sweep(
            worlds,
            methods={name: search.given | values for name, (search, values) in proposed.items()},
            seeds=range(FIRST_SEED, FIRST_SEED + seeds),
            out=folder and folder / f"round-{number}",
            jobs=jobs,
            scheduler=scheduler,
            progress=progress and partial(progress, f"tuning, round {number}"),
            **fixed,
        )
        for name, (search, values) in proposed.items():
            search.trials.append(Trial(name, values, runs))

    result = TuningResult(searches)
    if folder:
        files.write(folder / TABLE_FILE, csv_bytes(result.table))
    if not result.picks:
        raise InputError(" ".join(result.failures))
    for failure in result.failures:
        logging.getLogger("askac").warning(failure)
    return result


def _unused_or_ours(folder: Path) -> Path:
    """Refuse a folder in which tuning would overwrite a file that it did not write."""
    taken = [name for name in (TABLE_FILE, STUDY_FILE) if (folder / name).exists()]
    if taken and not (folder / "round-1").is_dir():
        raise InputError(f"out: {folder} holds {taken[0]} already. Choose another folder.")
    return folder


def _searches(
    world: World, methods: Mapping[str, Choices], vary: Mapping[str, Any], fixed: Choices
) -> dict[str, MethodTrials]:
    space = SPACE | axes_of(None, methods, vary, fixed)
    searches = {}
    for method, given in methods.items():
        read = {setting.name for setting in Recipe.make(world, **fixed | given).settings}
        tuned = read - given.keys() - fixed.keys()
        searches[method] = MethodTrials(
            given, {name: space[name] for name in space if name in tuned}
        )
    if unused := vary.keys() - {name for search in searches.values() for name in search.space}:
        raise InputError(f"{min(unused)} cannot be tuned: no method reads it.")
    return searches


def _rounds(trials: int) -> list[int]:
    later = np.array_split(range(trials // 2), _LATER_ROUNDS)
    return [trials - trials // 2, *(len(part) for part in later if len(part))]


def _failure(name: str, search: MethodTrials) -> str:
    succeeded = any(math.isfinite(trial.cost) for trial in search.trials)
    lack = "found subgoals" if succeeded else "reached the goal in every world"
    return f"None of the {len(search.trials)} settings of {name} {lack}, so it is left out."
