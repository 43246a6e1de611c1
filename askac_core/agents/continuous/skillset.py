"""Skills that lead from one region of abstract states into another, and their weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from askac_core.agents.continuous.agent import packed, unpacked
from askac_core.agents.continuous.features import Weights
from askac_core.agents.continuous.learning import GOAL_HEAD, RETURNS, ROLE
from askac_core.compiled import (
    NONE,
    Arrays,
    Flags,
    Floats,
    Ints,
    kernel,
    prefixed,
    restore_attributes,
    saved_attributes,
    section,
)
from askac_core.errors import InputError
from askac_core.record.events import Event
from askac_core.record.snapshot import Moment
from askac_core.skills.interfaces import Subgoals
from askac_core.skills.repertoire import Repertoire
from askac_core.skills.table import OptionTable, best_q, find_entry

if TYPE_CHECKING:
    from scipy.sparse import csr_array

GOAL = -1  # as a target
MAX_WEIGHT_BYTES = 2**31
_NO_TARGET = -2
_HEADS_AN_ORIGIN = 2**20  # a skill's key is origin × this + head


@dataclass(frozen=True)
class WantedSkill:
    """A skill that is wanted. It stays the same skill while `origin` and `target` do."""

    origin: int
    target: int
    initiation: Flags  # by cell
    arrival: Flags  # by cell: where it has succeeded; for the goal, where episodes have
    ending: int = NONE  # a cell where it is known to arrive, though this agent has not seen it


class Skillset:
    """A continuous agent's options and weights.

    Of a skill and the complexes that start with it, only the longest can be chosen.
    """

    def __init__(self, cells: int, features: int, actions: int) -> None:
        self.repertoire = Repertoire(cells)
        self.weights = np.zeros((1, features, actions + 1), np.float32)
        self.targets = np.zeros((1, cells), bool)
        self.roles = np.zeros(0, ROLE)
        self.returns = np.zeros(0, RETURNS)
        self.borders = np.zeros(cells, bool)  # where some skill has been seen to arrive
        self._target_of_head = np.array([_NO_TARGET, GOAL])

    def replace(self, wanted: list[WantedSkill], counts: "csr_array", now: Moment) -> list[Event]:
        """Make these the only skills, leaving out any whose arrival was never seen.

        `counts` has the transitions from cell to cell. Values are unknown until `estimate_values`.
        """
        into = counts.T
        arrivals = [into @ skill.initiation * skill.arrival for skill in wanted]
        for skill, seen in zip(wanted, arrivals, strict=True):
            if skill.ending != NONE:
                seen[skill.ending] += 1
        wanted = [skill for skill, seen in zip(wanted, arrivals, strict=True) if seen.any()]
        arrivals = [seen for seen in arrivals if seen.any()]
        heads = self._assign_heads(wanted)
        self.borders = np.any([np.zeros_like(self.borders), *arrivals], axis=0)

        endings = dict(zip(*self._keys_and_endings(), strict=True))
        keys, subgoals = [], []
        for skill, head, seen in zip(wanted, heads, arrivals, strict=True):
            keys.append(skill.origin * _HEADS_AN_ORIGIN + head)
            ending = endings.get(keys[-1], NONE)
            subgoals.append(ending if ending != NONE and seen[ending] else seen.argmax())
        members = [np.flatnonzero(skill.initiation) for skill in wanted]
        return self._set_skills(np.array(keys, np.int64), np.array(subgoals), members, now)

    def review(self, slack: float, now: Moment) -> list[Event]:
        """Move each subgoal to where its skill now ends, and drop the complexes that would go on
        with a skill that trails the best one by more than `slack`."""
        table, skills = self.repertoire.table, self._skills()
        outdone = table.complexes[self._regrets(table.complexes) > slack]
        keys, endings = self._keys_and_endings()
        if not len(outdone) and np.array_equal(endings, table.options["subgoal"][skills]):
            return []
        self.repertoire.drop_complexes(outdone)
        members = [self.repertoire.entries_of(skill)["state"] for skill in skills]
        return self._set_skills(keys, endings, members, now)

    def _regrets(self, complexes: Ints) -> Floats:
        """By how much the second part of each trails the best option where the first part ends."""
        table = self.repertoire.table
        joints = table.options["subgoal"][table.options["first"][complexes]]
        skills = self.roles["skill"][table.options["second"][complexes]]
        regrets = np.empty(len(complexes))
        _fill_regrets(table, skills, joints, regrets)
        return regrets

    def _skills(self) -> Ints:
        options = self.repertoire.table.options
        return np.flatnonzero(options["alive"] & (options["size"] == 1))

    def _keys_and_endings(self) -> tuple[Ints, Ints]:
        skills = self._skills()
        return self.repertoire.table.options["key"][skills], self.roles["ending"][skills]

    def _assign_heads(self, wanted: list[WantedSkill]) -> list[int]:
        """The head of each skill's target. One that is given up now is free for the next call."""
        head_of = {target: head for head, target in enumerate(self._target_of_head.tolist())}
        free = (np.flatnonzero(self._target_of_head[1:] == _NO_TARGET) + 1).tolist()
        for skill in wanted:
            if skill.target not in head_of:
                head_of[skill.target] = free.pop() if free else max(head_of.values()) + 1
        heads = [head_of[skill.target] for skill in wanted]
        self._make_room(max([GOAL_HEAD, *heads]) + 1)
        unused = np.setdiff1d(np.flatnonzero(self._target_of_head >= 0), heads)
        self.weights[unused], self._target_of_head[unused] = 0, _NO_TARGET
        self.targets[:] = False
        for skill, head in zip(wanted, heads, strict=True):
            self._target_of_head[head], self.targets[head] = skill.target, skill.arrival
        return heads

    def set_action_weights(self, target: int, weights: Weights) -> None:
        self.weights[self._target_of_head.tolist().index(target), :, :-1] = weights

    def _make_room(self, heads: int) -> None:
        if heads <= len(self.weights):
            return
        if heads * self.weights[0].nbytes > MAX_WEIGHT_BYTES:
            raise InputError(
                f"Skills to {heads - 1} targets need more than the limit of "
                f"{MAX_WEIGHT_BYTES >> 30} GiB of weights. Lower rho, or use fewer features."
            )
        weights = np.zeros((heads, *self.weights.shape[1:]), np.float32)
        weights[: len(self.weights)] = self.weights
        self.weights, self.targets = weights, np.zeros((heads, len(self.borders)), bool)
        new_heads = np.full(heads - len(self._target_of_head), _NO_TARGET)
        self._target_of_head = np.append(self._target_of_head, new_heads)

    def _set_skills(
        self, keys: Ints, subgoals: Ints, members: list[Ints], now: Moment
    ) -> list[Event]:
        skills = Subgoals(
            subgoals.astype(np.int32),
            np.cumsum([0, *map(len, members)], dtype=np.int64),
            np.concatenate([np.zeros(0, np.int32), *members], dtype=np.int32),
        )
        at_goal, unknown = keys % _HEADS_AN_ORIGIN == GOAL_HEAD, np.full(len(self.borders), np.nan)
        change = self.repertoire.set_skills(keys, skills, at_goal, unknown, now)
        self.refresh()
        return [change] if change else []

    def estimate_values(self, estimates: Callable[[Weights, Ints], Floats]) -> None:
        """Start every skill's value in every cell afresh, from its weights."""
        for skill in self._skills():
            entries = self.repertoire.entries_of(skill)
            weights = self.weights[self.roles["head"][skill]]
            entries["q"] = estimates(weights, entries["state"])[:, -1]
        self.refresh()

    def refresh(self) -> None:
        """Bring the roles, the values of complexes and each cell's choices up to date."""
        table, options = self.repertoire.table, self.repertoire.table.options
        votes, self.roles = self.roles["votes"], np.zeros(len(options), ROLE)
        self.roles["skill"] = skills = table.sequences[options["sequence"]]
        self.roles["head"] = options["key"][skills] % _HEADS_AN_ORIGIN
        self.roles["ending"], self.roles["votes"][: len(votes)] = options["subgoal"], votes
        self.returns = np.zeros(len(options), RETURNS)

        values, (order, first) = table.filled_entries()["q"], self._families()
        values[order] = values[order[first]][first.cumsum() - 1]
        self._list_longest(order, first)

    def _families(self) -> tuple[Ints, Flags]:
        """An order of the entries in which a skill's at a cell, which is marked as the first of its
        family, is followed by those of the complexes that start with it."""
        entries, options = self.repertoire.table.filled_entries(), self.repertoire.table.options
        skills = self.roles["skill"][entries["option"]]
        family = entries["state"].astype(np.int64) * len(options) + skills
        order = np.lexsort((options["size"][entries["option"]], family))
        return order, np.diff(family[order], prepend=-1) != 0

    def _list_longest(self, order: Ints, first: Flags) -> None:
        self.repertoire.list_available(order[np.roll(first, -1)][::-1].astype(np.int32) + 1)

    def returns_to(self, cell: int, first: int, second: int) -> bool:
        """Whether `second` would lead back into a region that `first` passes from this cell."""
        passed = self.repertoire.table.options["subgoal"][self.repertoire.skills_of(first)]
        heads = self.roles["head"][self.repertoire.skills_of(second)]
        return bool(self.targets[heads[heads != GOAL_HEAD]][:, [cell, *passed]].any())

    _SAVED = ("targets", "roles", "borders", "_target_of_head")

    def save(self) -> Arrays:
        own = saved_attributes(self, self._SAVED)
        return own | packed(self.weights, "weights") | prefixed(self.repertoire.save(), "table.")

    def load(self, arrays: Arrays) -> None:
        restore_attributes(self, self._SAVED, arrays)
        self.weights = unpacked(arrays, "weights")
        self.returns = np.zeros(len(self.roles), RETURNS)
        self.repertoire.load(section(arrays, "table."))
        self._list_longest(*self._families())


@kernel
def _fill_regrets(table: OptionTable, skills: Ints, cells: Ints, regrets: Floats) -> None:
    for row in range(len(skills)):
        q = table.entries[find_entry(table, skills[row], cells[row])].q
        regrets[row] = best_q(table, cells[row], q) - q
