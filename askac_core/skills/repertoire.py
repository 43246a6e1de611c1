"""The skills and complexes that an agent has, and has had."""

import numpy as np

from askac_core.compiled import (
    NONE,
    Arrays,
    Flags,
    Floats,
    Ints,
    Records,
    grown,
    restored,
    saved,
    saved_attributes,
)
from askac_core.record.events import SkillsChanged
from askac_core.record.snapshot import OPTION, Moment
from askac_core.skills.interfaces import NO_SKILLS, Choice, Subgoals
from askac_core.skills.layout import GIVEN, lay_out, make_available, parts_meet
from askac_core.skills.option_set import NO_OPTIONS, OptionSet
from askac_core.skills.table import ENTRY, OptionTable

_SAVED = ("options", "entries", "sequences", "complexes")  # the rest of a table follows from these
_NO_POLICIES = np.zeros(0, GIVEN)


class Repertoire:
    """Adds and drops the options of a table. Each change replaces `table`, so do not keep it."""

    def __init__(self, size: int) -> None:
        self.table = OptionTable.empty(size)
        self.given = NO_OPTIONS  # the options that came with their policies
        self.given_ids = np.zeros(0, np.int64)  # the id of each of those
        self._scratch = np.zeros(size + 1, np.int32)
        self._zeros = np.zeros(size)
        self._stacks: dict[tuple[int, int], list[int]] = {}  # a trace asks at every step

    def set_skills(
        self,
        keys: Ints,
        skills: Subgoals,
        at_goal: Flags,
        fresh_q: Floats,
        now: Moment,
        given: OptionSet = NO_OPTIONS,
    ) -> SkillsChanged | None:
        """Make these the only skills. One whose key is known keeps its id and what it has learned.

        `skills` aim at subgoals, and `given` have policies of their own. A complex is dropped if a
        part is gone or its parts no longer meet.
        """
        aimed, plain = len(keys), np.flatnonzero(given.members["first"] == NONE)
        keys = np.concatenate([keys, given.keys()[plain]])
        options = self.table.options
        before = (options["alive"] & (options["size"] == 1)).nonzero()[0]
        known = dict(zip(options["key"][before].tolist(), before.tolist(), strict=True))
        ids = np.array([known.pop(key, NONE) for key in keys.tolist()], np.int64)
        new, dropped, first_new = ids == NONE, list(known.values()), len(options)
        ids[new] = self._add_skills(keys[new], now)

        options, complexes = self.table.options, self.table.complexes
        options["subgoal"][ids[:aimed]], options["at_goal"][ids[:aimed]] = skills.states, at_goal
        rows = np.full(len(options), NONE)
        rows[ids] = np.concatenate([np.arange(aimed), aimed + plain])
        self.given, self.given_ids = given, np.full(len(given.members), NONE)
        self.given_ids[plain] = ids[aimed:]
        self._drop(dropped)
        self._lay_out_again(rows, *self._with_given(skills, plain), fresh_q)
        broken = complexes[~options["alive"][complexes]].tolist()
        self._add_given_complexes(fresh_q, now)

        made = list(range(first_new, len(self.table.options)))
        if not (made or dropped or broken):
            return None
        return SkillsChanged(
            step=now.step, episode=now.episode, made=made, dropped=dropped, dropped_complexes=broken
        )

    def _with_given(self, skills: Subgoals, plain: Ints) -> tuple[Subgoals, Records]:
        """Describe the given skills in the table, and return what `lay_out` needs for all."""
        given, options, ids = self.given, self.table.options, self.given_ids[plain]
        if not len(plain):
            return skills, _NO_POLICIES
        first_end = np.append(given.ends, NONE)[given.end_bounds[:-1]]
        subgoals = np.where(np.diff(given.end_bounds) == 1, first_end, NONE)
        policies = np.zeros(len(given.rows), GIVEN)
        policies["action"], policies["passing"] = given.rows["action"], given.rows["passing"]
        policies["stops"] = stops = given.stops()
        options["given"][ids], options["subgoal"][ids] = True, subgoals[plain]
        options["level"][ids] = given.members["level"][plain]
        going_on = np.concatenate([[0], np.cumsum(~stops)])[given.bounds]
        options["primitive"][ids] = np.diff(going_on)[plain] == 0
        joined = Subgoals(
            np.concatenate([skills.states, subgoals], dtype=np.int32),
            np.concatenate([skills.bounds, given.bounds[1:] + len(skills.members)]),
            np.concatenate([skills.members, given.rows["state"]]),
        )
        return joined, policies

    def _add_given_complexes(self, fresh_q: Floats, now: Moment) -> None:
        members, ids = self.given.members, self.given_ids
        if not len(wanted := np.flatnonzero(members["first"] != NONE)):
            return
        parts = self.table.options[self.table.complexes][["first", "second"]].tolist()
        known = dict(zip(parts, self.table.complexes.tolist(), strict=True))
        for member in wanted.tolist():
            pair = int(ids[members["first"][member]]), int(ids[members["second"][member]])
            if pair not in known and NONE not in pair and parts_meet(self.table, *pair):
                known[pair] = self.add_complex(*pair, now)
                entries = self.entries_of(known[pair])
                entries["q"] = fresh_q[entries["state"]]
            ids[member] = known.get(pair, NONE)

    def drop_complexes(self, complexes: Ints | list[int]) -> None:
        """Mark complexes for the next `set_skills` to drop, with all that are built on them."""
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
        rows, old = np.array([NONE]), table.entries
        lay_out(self.table, ids, NO_SKILLS, rows, _NO_POLICIES, old, self._zeros, self._scratch)
        self._list_too(int(option))
        return int(option)

    def list_available(self, entries: Ints | None = None) -> None:
        """Make these, or all, the only entries that can be chosen. The last comes first."""
        count = self.table.used["entries"]
        self.table = table = self.table._replace(available=np.empty(2 * count, np.int32))
        table.spans["start"] = table.spans["stop"] = table.used["available"] = 0
        table.clear_boltzmann_cache()
        if entries is None:
            entries = np.arange(1, count, dtype=np.int32)
            if len(self.given_ids):
                entries = entries[~table.filled_entries()["passing"]]
        make_available(table, entries)

    def _list_too(self, option: int) -> None:
        table, row = self.table, self.table.options[option]
        spans = table.spans.take(self.entries_of(option)["state"])
        if table.used["available"] + (spans["stop"] - spans["start"] + 1).sum() > len(
            table.available
        ):
            self.list_available()
        else:
            make_available(table, np.arange(row["start"], row["stop"], dtype=np.int32))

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
        rows["alive"], rows["size"], rows["level"] = True, 1, 1
        rows["born_step"], rows["born_episode"] = now.step, now.episode
        rows["sequence"] = len(table.sequences) + np.arange(count)
        sequences = np.concatenate([table.sequences, sequences], dtype=np.int32)
        self.table = table._replace(options=options, sequences=sequences)
        return np.arange(first_id, first_id + count)

    def _drop(self, options: Ints | list[int]) -> None:
        for field in ("alive", "start", "stop") if len(options) else ():
            self.table.options[field][options] = 0

    def _lay_out_again(
        self, rows: Ints, skills: Subgoals, policies: Records, fresh_q: Floats
    ) -> None:
        """Fill the table afresh. `rows` has each option's row of `skills`, or NONE."""
        table, options = self.table, self.table.options
        self._drop(table.complexes[~options["alive"][table.complexes]])
        alive = options["alive"].nonzero()[0]

        # No option has more states than its first skill. A dropped skill's row, -1, finds the 0.
        sizes = np.concatenate([skills.bounds[1:] - skills.bounds[:-1], [0]])
        room = 1 + sizes[rows[table.sequences[options["sequence"][alive]]]].sum()
        table.used["entries"] = 1
        fresh = table._replace(entries=np.zeros(room + room // 4, ENTRY))  # and some complexes
        lay_out(fresh, alive, skills, rows[alive], policies, table.entries, fresh_q, self._scratch)
        self.table = fresh._replace(complexes=table.complexes[options["alive"][table.complexes]])
        self.list_available()

    def entries_of(self, option: int) -> Records:
        """A view of an option's entries, in order of state."""
        row = self.table.options[option]
        return self.table.entries[row["start"] : row["stop"]]

    def entries_at(self, state: int) -> Records:
        """A copy of the entries that can be chosen at a state, newest option first."""
        start, stop, _ = self.table.spans[state].item() if state != NONE else (0, 0, 0)
        return self.table.entries.take(self.table.available[start:stop])

    def options_at(self, state: int) -> list[int]:
        return self.entries_at(state)["option"].tolist()

    def as_choices(self, entries: Records) -> list[Choice]:
        sizes = self.table.options["size"][entries["option"]]
        columns = entries["option"], entries["q"], entries["end"], entries["at_goal"], sizes
        return [Choice(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]

    def initiation(self, option: int) -> list[int]:
        entries = self.entries_of(option)
        return entries["state"][~entries["passing"]].tolist()

    def ends(self, option: int) -> Ints:
        """The states in which an option is meant to end."""
        last = self.skills_of(option)[-1]
        if (member := self.member_of(last)) is not None:
            return self.given.ends_of(member)
        subgoal = self.table.options["subgoal"][last : last + 1]
        return subgoal[subgoal != NONE]

    def member_of(self, option: int) -> int | None:
        """An option's place among the given ones."""
        places = np.flatnonzero(self.given_ids == option)
        return int(places[0]) if len(places) else None

    def names(self) -> dict[int, str]:
        """The name of each given option that has one."""
        names = zip(self.given_ids.tolist(), self.given.members["name"].tolist(), strict=True)
        return {option: name for option, name in names if name and option != NONE}

    def parts(self) -> dict[int, list[int]]:
        """The parts of each skill that chooses among some."""
        ids, higher = self.given_ids, np.flatnonzero(self.given.members["level"] > 1).tolist()
        return {int(ids[member]): ids[self.given.parts_of(member)].tolist() for member in higher}

    def skills_of(self, option: int) -> list[int]:
        row = self.table.options[option]
        return self.table.sequences[row["sequence"] : row["sequence"] + row["size"]].tolist()

    def stack(self, option: int, position: int) -> list[int]:
        """The path down the tree from an option to the skill that it runs at this position."""
        if (option, position) not in self._stacks:
            self._stacks[option, position] = self._path(option, position)
        return self._stacks[option, position].copy()

    def _path(self, option: int, position: int) -> list[int]:
        options, path = self.table.options, [option]
        while (first := int(options["first"][path[-1]])) != NONE:
            if position < options["size"][first]:
                path.append(first)
            else:
                position -= options["size"][first]
                path.append(int(options["second"][path[-1]]))
        return path

    def parts_acting(self, skill: int, state: int) -> list[int]:
        """The part that a skill chooses in a state, the part that this one chooses, and so on."""
        path: list[int] = []
        member = self.member_of(skill) if self.table.options["level"][skill] > 1 else None
        while member is not None:
            rows = self.given.rows_of(member)
            parts = rows["part"][(rows["state"] == state) & (rows["part"] != NONE)]
            member = int(parts[0]) if len(parts) else None
            path += self.given_ids[parts].tolist()
        return [option for option in path if option != NONE]

    def rows(self) -> Records:
        """OPTION rows, for a snapshot."""
        rows = np.zeros(len(self.table.options), OPTION)
        for name in OPTION.names or ():
            rows[name] = self.table.options[name]
        return rows

    def save(self) -> Arrays:
        table = self.table._replace(entries=self.table.entries[: self.table.used["entries"]])
        given = saved(self.given, "given.") | {"given_ids": self.given_ids}
        return saved_attributes(table, _SAVED) | given

    def load(self, arrays: Arrays) -> None:
        table = self.table
        parts = {name: arrays[name].view(getattr(table, name).dtype) for name in _SAVED}
        self.table = table._replace(**parts)
        self.table.used["entries"] = len(self.table.entries)
        self.given = restored(self.given, arrays, "given.")
        self.given_ids, self._stacks = arrays["given_ids"], {}
        self.list_available()
