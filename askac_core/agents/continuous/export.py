"""A continuous agent's skills as `Option` objects that work without it, and their way back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.continuous.acting import SKILL_TIMEOUT
from askac_core.agents.continuous.agent import packed, unpacked
from askac_core.agents.continuous.features import Weights, encode, new_features
from askac_core.agents.continuous.learning import GOAL_HEAD
from askac_core.agents.continuous.skillset import GOAL, Skillset, WantedSkill
from askac_core.agents.saved_skills import Header, Skills
from askac_core.compiled import NONE, Flags, Floats, Ints
from askac_core.errors import InputError
from askac_core.graphs.aggregation import Aggregation, aggregate
from askac_core.params import Params
from askac_core.skills.option import Option, policy_rows
from askac_core.worlds.base import ContinuousWorld

# The parameters that give cells and weights their meaning.
_LAYOUT = ("fineness", "features", "position_tiles", "velocity_tiles", "tilings", "feature_order")
_GIVEN = 2**24  # added to a given skill's origin and target, to tell them from an agent's own


class _SavedArrays(NamedTuple):
    """The arrays of a file, beside its weights. All but `targets` have a row for each option."""

    parts: Ints  # the rows of a complex's two parts, which come before it; NONE in a skill
    heads: Ints  # of the weights
    subgoals: Ints
    starts: Flags  # by cell
    actions: Ints  # by cell: what a skill did at the last observation there
    targets: Flags  # by head and cell


def exported(
    skillset: Skillset,
    action_values: Callable[[int, list[int]], Floats],
    world: ContinuousWorld,
    params: Params,
) -> Skills:
    """Every option that is alive. `action_values` gives an option's in each of some cells."""
    options = skillset.repertoire.table.options
    alive = np.flatnonzero(options["alive"])
    parts = np.column_stack([options["first"], options["second"]])[alive]
    starts = np.zeros((len(alive), params.fineness**2), bool)
    best = np.zeros(starts.shape, np.int16)
    for row, option in enumerate(alive.tolist()):
        cells = skillset.repertoire.initiation(option)
        starts[row, cells], best[row, cells] = True, action_values(option, cells).argmax(axis=1)
    table = _SavedArrays(
        np.where(parts == NONE, NONE, alive.searchsorted(parts)),
        skillset.roles["head"][alive],
        options["subgoal"][alive],
        starts,
        best,
        skillset.targets.copy(),
    )
    header = Header(space="continuous", world=world.source, details=_details(world, params))
    return Skills(header, table._asdict() | packed(skillset.weights[..., :-1].copy(), "weights"))


def _details(world: ContinuousWorld, params: Params) -> dict[str, Any]:
    box = {"low": world.low.tolist(), "high": world.high.tolist(), "actions": len(world.actions)}
    return box | {name: getattr(params, name) for name in _LAYOUT}


class _Learned:
    """The contents of a file, checked. All of its options share one."""

    def __init__(self, skills: Skills) -> None:
        try:
            details, arrays = skills.header.details, skills.arrays
            params = Params.checked({name: details[name] for name in _LAYOUT})
            low, high = np.array([details["low"], details["high"]], float)
            self._grid = Aggregation.over(low, high, params.fineness)
            self._features = new_features(params, len(low))
            self.table = table = _SavedArrays(*(arrays[name] for name in _SavedArrays._fields))
            self.weights = unpacked(arrays, "weights")
            heads, rows, cells = len(table.targets), np.arange(len(table.heads)), params.fineness**2
            sound = (
                self.weights.shape == (heads, self._features.size, details["actions"])
                and table.starts.shape == table.actions.shape == (len(rows), cells)
                and table.targets.shape[1] == cells
                and (table.parts.max(axis=1) < rows).all()
                and np.isin(table.heads, range(GOAL_HEAD, heads)).all()
                and np.isin(table.subgoals, range(cells)).all()
            )
        except (KeyError, IndexError, TypeError, ValueError, MemoryError):
            sound = False
        if not sound:
            raise InputError("This file of skills is damaged.")
        self._last: tuple[bytes, int] = b"", NONE

    def cell_of(self, observation: Any) -> int:
        """The cell of an observation, whose features are kept, as every option asks in turn."""
        point = np.zeros(len(self._grid.low))  # a line is given a second component
        point[: np.size(observation)] = np.ravel(observation)
        if (key := point.tobytes()) != self._last[0]:
            self._last = key, aggregate(self._grid, point)
            count = encode(self._features, self._grid.latest[self._last[1]])
            self._active = self._features.active[:count]
        return self._last[1]

    def action(self, head: int, observation: Any) -> int:
        self.cell_of(observation)
        values: Floats = self._active["level"] @ self.weights[head, self._active["index"]]
        return int(values.argmax())


class ContinuousOption(Option):
    """An option whose states are cells, and whose action depends on the whole observation.

    A skill's `policy` gives the action that it took at the last observation in each cell. A
    complex's gives the last part that can start there. Either has no `ends` if it leads to the
    goal, since only the world knows when that is reached.
    """

    learned: _Learned
    head: int
    size: int

    @property
    def most_steps(self) -> int:
        return SKILL_TIMEOUT * self.size

    def action(self, observation: Any) -> int:
        choice = self.policy[self.state_of(observation)]
        if isinstance(choice, Option):
            return choice.action(observation)
        return self.learned.action(self.head, observation)


def options_of(skills: Skills) -> list[Option]:
    learned = _Learned(skills)
    options: list[ContinuousOption] = []
    table = learned.table
    for row, (first, second) in enumerate(table.parts.tolist()):
        if first == NONE:
            option = _skill(table, row)
        else:
            option = _complex(table.starts[row], options[first], options[second])
        option.learned, option.state_of = learned, learned.cell_of
        where = f"cell {table.subgoals[row]}" if len(option.end_states) else "the goal"
        option.name = f"{option.size} skills to {where}" if option.parts else f"to {where}"
        options.append(option)
    return [*options]


def _skill(table: _SavedArrays, row: int) -> Any:
    cells, head = np.flatnonzero(table.starts[row]), int(table.heads[row])
    ends = np.flatnonzero(table.targets[head] & (head != GOAL_HEAD)).astype(np.int32)
    skill: Any = ContinuousOption.of_rows(policy_rows(cells, table.actions[row, cells]), ends, "")
    skill.head, skill.size = head, 1
    return skill


def _complex(starts: Flags, first: ContinuousOption, second: ContinuousOption) -> Any:
    cells = np.union1d(first.rows["state"], second.rows["state"])
    rows = policy_rows(cells)
    rows["part"], rows["passing"] = np.isin(cells, second.rows["state"]), ~starts[cells]
    coupled: Any = ContinuousOption.of_rows(rows, second.end_states, "", (first, second))
    coupled.size = first.size + second.size
    return coupled


@dataclass(frozen=True)
class GivenSkills:
    """Saved skills as an agent takes them over. It couples them anew, and learns their values."""

    wanted: list[WantedSkill]
    weights: dict[int, Weights]  # of the actions, by target

    @classmethod
    def of(cls, skills: Skills, world: ContinuousWorld, params: Params) -> "GivenSkills":
        learned = _Learned(skills)
        for name, ours in _details(world, params).items():
            if (theirs := skills.header.details[name]) != ours:
                raise InputError(
                    f"These skills were learned with {name} = {theirs}, and this run has {ours}."
                )
        table, wanted, weights = learned.table, [], {}
        rows: NDArray[Any] = np.flatnonzero(table.parts[:, 0] == NONE)
        for row, head in zip(rows.tolist(), table.heads[rows].tolist(), strict=True):
            target, subgoal = GOAL if head == GOAL_HEAD else _GIVEN + head, int(table.subgoals[row])
            arrival = table.targets[head]
            wanted.append(WantedSkill(_GIVEN + row, target, table.starts[row], arrival, subgoal))
            weights[target] = learned.weights[head]
        return cls(wanted, weights)
