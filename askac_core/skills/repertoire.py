"""The skills and complexes that an agent has, and has had."""

import numpy as np

from askac_core.compiled import (
    NONE,
    Arrays,
    Flags,
    Floats,
    Ints,
    Records,
    copied,
    grown,
    saved_attributes,
)
from askac_core.record.events import SkillsChanged
from askac_core.record.snapshot import OPTION, Moment
from askac_core.skills.interfaces import NO_SKILLS, Choice, Subgoals
from askac_core.skills.layout import add_to_menus, lay_out
from askac_core.skills.table import ENTRY, OptionTable

_SAVED = ("options", "entries", "sequences", "complexes")  # the rest of a table follows from these


class Repertoire:
    """Options are only ever added here. `table` is replaced each time, so do not hold on to it."""

    def __init__(self, size: int) -> None:
        self.table = OptionTable.empty(size)
        self._scratch = np.zeros(size, np.int32)
        self._zeros = np.zeros(size)

    def set_skills(
        self, keys: Ints, skills: Subgoals, at_goal: Flags, fresh_q: Floats, now: Moment
    ) -> SkillsChanged | None:
        """Make these the only skills. One whose key is known keeps its id and what it has learned.

        A complex is dropped if a part is gone or its parts no longer meet.
        """
        options = self.table.options
        before = (options["alive"] & (options["size"] == 1)).nonzero()[0]
        known = dict(zip(options["key"][before].tolist(), before.tolist(), strict=True))
        ids = np.array([known.pop(key, NONE) for key in keys.tolist()], np.int64)
        new, dropped = ids == NONE, list(known.values())
        ids[new] = made = self._add_skills(keys[new], now)

        options, complexes = self.table.options, self.table.complexes
        options["subgoal"][ids], options["at_goal"][ids] = skills.states, at_goal
        self._drop(dropped)
        self._lay_out_again(ids, skills, fresh_q)
        broken = complexes[~options["alive"][complexes]].tolist()
        if not (len(made) or dropped or broken):
            return None
        return SkillsChanged(
            step=now.step,
            episode=now.episode,
            made=made.tolist(),
            dropped=dropped,
            dropped_complexes=broken,
        )

    def drop_complexes(self, complexes: Ints | list[int]) -> None:
        """The next `set_skills` removes these, and all that are built on them, and reports it."""
        self.table.options["alive"][complexes] = False

    def add_complex(self, first: int, second: int, now: Moment) -> int:
        """Eq. 8: the complex that runs one option and then another. Its Q starts at 0."""
        skills = self.skills_of(first) + self.skills_of(second)
        (option,) = ids = self._add_rows(1, skills, now)
        row = self.table.options[option]
        row["first"], row["second"], row["size"] = first, second, len(skills)
        table = self.table
        self.table = table._replace(
            entries=grown(table.entries, table.used["entries"] + len(self.entries_of(first))),
            complexes=np.append(table.complexes, np.int32(option)),
        )
        rows = np.array([NONE])
        lay_out(self.table, ids, NO_SKILLS, rows, table.entries, self._zeros, self._scratch)
        self._offer_too(int(option))
        return int(option)

    def offer(self, entries: Ints | None = None) -> None:
        """Make these, or all, the only entries on the menus, where the last comes first."""
        count = self.table.used["entries"]
        self.table = table = self.table._replace(offers=np.empty(2 * count, np.int32))
        table.menus["start"] = table.menus["stop"] = table.used["offers"] = 0
        table.forget_spreads()
        add_to_menus(table, np.arange(1, count) if entries is None else entries)

    def _offer_too(self, option: int) -> None:
        table, row = self.table, self.table.options[option]
        menus = table.menus.take(self.entries_of(option)["state"])
        if table.used["offers"] + (menus["stop"] - menus["start"] + 1).sum() > len(table.offers):
            self.offer()
        else:
            add_to_menus(table, np.arange(row["start"], row["stop"], dtype=int))

    def _add_skills(self, keys: Ints, now: Moment) -> Ints:
        next_id = len(self.table.options)
        ids = np.arange(next_id, next_id + len(keys))
        if len(ids):
            self._add_rows(len(ids), ids, now)
            self.table.options["key"][next_id:] = keys
        return ids

    def _add_rows(self, count: int, sequences: Ints | list[int], now: Moment) -> Ints:
        table, first_id = self.table, len(self.table.options)
        options = grown(table.options, first_id + count)[: first_id + count]
        rows = options[first_id:]
        rows["first"] = rows["second"] = NONE
        rows["alive"], rows["size"] = True, 1
        rows["born_step"], rows["born_episode"] = now.step, now.episode
        rows["sequence"] = len(table.sequences) + np.arange(count)
        sequences = np.concatenate([table.sequences, sequences], dtype=np.int32)
        self.table = table._replace(options=options, sequences=sequences)
        return np.arange(first_id, first_id + count)

    def _drop(self, options: Ints | list[int]) -> None:
        for field in ("alive", "start", "stop") if len(options) else ():
            self.table.options[field][options] = 0

    def _lay_out_again(self, skill_ids: Ints, skills: Subgoals, fresh_q: Floats) -> None:
        table, options = self.table, self.table.options
        self._drop(table.complexes[~options["alive"][table.complexes]])
        rows = np.full(len(options), NONE)
        rows[skill_ids] = np.arange(len(skill_ids))
        alive = options["alive"].nonzero()[0]

        # No option has more states than its first skill. A dropped skill's row, -1, finds the 0.
        sizes = np.concatenate([skills.bounds[1:] - skills.bounds[:-1], [0]])
        room = 1 + sizes[rows[table.sequences[options["sequence"][alive]]]].sum()
        table.used["entries"] = 1
        fresh = table._replace(entries=np.zeros(room, ENTRY))
        lay_out(fresh, alive, skills, rows[alive], table.entries, fresh_q, self._scratch)
        self.table = fresh._replace(complexes=table.complexes[options["alive"][table.complexes]])
        self.offer()

    def entries_of(self, option: int) -> Records:
        """A view, in order of state."""
        row = self.table.options[option]
        return self.table.entries[row["start"] : row["stop"]]

    def entries_at(self, state: int) -> Records:
        """A copy, newest option first."""
        start, stop, _ = self.table.menus[state].item() if state != NONE else (0, 0, 0)
        return self.table.entries.take(self.table.offers[start:stop])

    def options_at(self, state: int) -> list[int]:
        return self.entries_at(state)["option"].tolist()

    def as_choices(self, entries: Records) -> list[Choice]:
        options = self.table.options.take(entries["option"])
        columns = (
            entries["option"],
            entries["q"],
            options["subgoal"],
            options["at_goal"],
            options["size"],
        )
        return [Choice(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]

    def initiation(self, option: int) -> list[int]:
        return self.entries_of(option)["state"].tolist()

    def skills_of(self, option: int) -> list[int]:
        row = self.table.options[option]
        return self.table.sequences[row["sequence"] : row["sequence"] + row["size"]].tolist()

    def stack(self, option: int, position: int) -> list[int]:
        """The path down the tree from an option to the skill that it runs at this position."""
        options, path = self.table.options, [option]
        while (first := int(options["first"][path[-1]])) != NONE:
            if position < options["size"][first]:
                path.append(first)
            else:
                position -= options["size"][first]
                path.append(int(options["second"][path[-1]]))
        return path

    def rows(self) -> Records:
        """OPTION rows, for a snapshot."""
        rows = np.zeros(len(self.table.options), OPTION)
        for name in OPTION.names or ():
            rows[name] = self.table.options[name]
        return rows

    def save(self) -> Arrays:
        table = self.table._replace(entries=self.table.entries[: self.table.used["entries"]])
        return saved_attributes(table, _SAVED)

    def load(self, arrays: Arrays) -> None:
        table = self.table
        parts = {name: copied(arrays[name]).view(getattr(table, name).dtype) for name in _SAVED}
        self.table = table._replace(**parts)
        self.table.used["entries"] = len(self.table.entries)
        self.offer()
