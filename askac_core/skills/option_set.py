"""Many options in flat arrays: the form in which they enter the table, a checkpoint or a file."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.record.parts import parts_first
from askac_core.skills.option import MAX_NAME, POLICY, Climbing, Complex, Option, Reaching

MAX_OPTIONS = 50_000
MAX_POLICY_ROWS = 5_000_000  # of all options together
MEMBER = np.dtype(
    [
        ("name", f"<U{MAX_NAME}"),
        ("first", np.int32),  # the two parts of a complex; -1 in a skill
        ("second", np.int32),
        ("level", np.int32),  # 1, or one more than the highest part that it chooses among
    ]
)


class OptionSet(NamedTuple):
    """Option i has `rows[bounds[i] : bounds[i + 1]]`, and its ends likewise.

    Parts come before the options that are made of them. A row's `part` counts among the members,
    and its `action` is filled in from that part.
    """

    members: NDArray[Any]
    bounds: NDArray[np.int64]
    rows: NDArray[Any]
    end_bounds: NDArray[np.int64]
    ends: NDArray[np.int32]

    @classmethod
    def of(cls, options: Iterable[Option]) -> "OptionSet":
        """These solved options and all their parts."""
        places: dict[Option, int] = {}
        members: list[tuple[str, int, int, int]] = []
        policies: list[NDArray[Any]] = []
        for option in parts_first(options, lambda whole: whole.parts):
            parts = [places[part] for part in option.parts]
            policies.append(_flattened(option, parts, policies))
            if isinstance(option, Complex):
                members.append((option.name, parts[0], parts[1], 1))
            else:
                level = 1 + max((members[part][3] for part in parts), default=0)
                members.append((option.name, -1, -1, level))
            places[option] = len(places)
        ends = [option.end_states for option in places]
        found = cls(
            np.array(members, MEMBER),
            _bounds(policies),
            joined_rows(policies, POLICY),
            _bounds(ends),
            np.concatenate([np.zeros(0, np.int32), *ends], dtype=np.int32),
        )
        check_size(len(found.members), len(found.rows))
        return found

    def joined(self, other: "OptionSet") -> "OptionSet":
        if not (len(self.members) and len(other.members)):
            return self if len(self.members) else other
        members, rows = other.members.copy(), other.rows.copy()
        for column in (members["first"], members["second"], rows["part"]):
            column[column >= 0] += len(self.members)
        return OptionSet(
            np.concatenate([self.members, members]),
            np.concatenate([self.bounds, other.bounds[1:] + len(self.rows)]),
            np.concatenate([self.rows, rows]),
            np.concatenate([self.end_bounds, other.end_bounds[1:] + len(self.ends)]),
            np.concatenate([self.ends, other.ends]),
        )

    def rows_of(self, member: int) -> NDArray[Any]:
        return self.rows[self.bounds[member] : self.bounds[member + 1]]

    def ends_of(self, member: int) -> NDArray[np.int32]:
        return self.ends[self.end_bounds[member] : self.end_bounds[member + 1]]

    def parts_of(self, member: int) -> list[int]:
        _, first, second, level = self.members[member].item()
        if level == 1:
            return [first, second] if first >= 0 else []
        parts = np.unique(self.rows_of(member)["part"])
        return parts[parts >= 0].tolist()

    def stops(self) -> NDArray[np.bool_]:
        """For each row, whether its state is one of its option's ends."""
        at = _owners(self.bounds) << 32 | self.rows["state"]
        return np.isin(at, _owners(self.end_bounds) << 32 | self.ends)

    def keys(self) -> NDArray[np.int64]:
        """A negative number for each, the same for as long as its name and its ends are."""
        keys, alike = [], Counter[bytes]()
        for member, name in enumerate(self.members["name"].tolist()):
            identity = name.encode() + b"\0" + self.ends_of(member).tobytes()
            alike[identity] += 1
            digest = hashlib.blake2b(identity + b"%d" % alike[identity], digest_size=7).digest()
            keys.append(-1 - int.from_bytes(digest))
        return np.array(keys, np.int64)

    def options(self) -> list[Option]:
        options: list[Option] = []
        for member, (name, first, _, _) in enumerate(self.members.tolist()):
            rows, parts = self.rows_of(member).copy(), self.parts_of(member)
            acting = rows["part"] >= 0
            rows["part"][acting] = 0 if first >= 0 else np.searchsorted(parts, rows["part"][acting])
            kind = Complex if first >= 0 else Option
            options.append(
                kind.of_rows(rows, self.ends_of(member), name, [options[part] for part in parts])
            )
        return options

    def check(self, is_state: NDArray[np.bool_], actions: int, where: str) -> None:
        """Refuse a state that is not marked in `is_state`, and an action past the last."""
        for bounds, states in ((self.bounds, self.rows["state"]), (self.end_bounds, self.ends)):
            unknown = (states >= len(is_state)) | ~is_state.take(states, mode="clip")
            if unknown.any():
                title = self._title(_owners(bounds)[unknown.argmax()])
                raise InputError(f"{title} names {states[unknown][0]}, which is not {where}.")
        if (unknown := self.rows["action"] >= actions).any():
            title = self._title(_owners(self.bounds)[unknown.argmax()])
            raise InputError(
                f"{title} takes action {self.rows['action'][unknown][0]}, but the actions are "
                f"0 to {actions - 1}."
            )

    def is_consistent(self) -> bool:
        """Whether arrays from a file are as `of` makes them, so that kernels can rely on them."""
        if [(part.dtype, part.ndim) for part in self] != [(part.dtype, 1) for part in NO_OPTIONS]:
            return False
        members, rows, count = self.members, self.rows, len(self.members)
        for bounds, states in ((self.bounds, rows["state"]), (self.end_bounds, self.ends)):
            if len(bounds) != count + 1 or (bounds[0], bounds[-1]) != (0, len(states)):
                return False
            if (np.diff(bounds) < 0).any() or (states < 0).any():
                return False
            if (np.diff(_owners(bounds) << 32 | states) <= 0).any():
                return False
        parts = np.array([members["first"], members["second"]])
        return bool(
            (rows["action"] >= 0).all()
            and (rows["part"] < _owners(self.bounds)).all()
            and (parts < np.arange(count)).all()
            and ((parts[0] < 0) == (parts[1] < 0)).all()
        )

    def _title(self, member: int) -> str:
        name = str(self.members["name"][member])
        return f"The option {name!r}" if name else f"Option number {member + 1}"


def check_size(options: int, rows: int) -> None:
    if options > MAX_OPTIONS or rows > MAX_POLICY_ROWS:
        raise InputError(
            f"An agent takes up to {MAX_OPTIONS:,} options, whose policies hold up to "
            f"{MAX_POLICY_ROWS:,} states in all. These are more."
        )


def joined_rows(arrays: Iterable[NDArray[Any]], dtype: np.dtype) -> NDArray[Any]:
    """Records one after another. By bytes, since `np.concatenate` compares every field's type."""
    return np.frombuffer(bytearray().join(array.tobytes() for array in arrays), dtype)


def _flattened(option: Option, parts: list[int], policies: list[NDArray[Any]]) -> NDArray[Any]:
    """An option's rows with the actions of its parts, which are at these places of `policies`."""
    if isinstance(option, Reaching | Climbing):
        raise InputError(
            f"{option.title} has no policy yet. Option.to and Option.climbing are solved on an "
            "agent's model, so return them from a discovery method."
        )
    rows = option.rows.copy() if parts else option.rows
    for number, part in enumerate(parts):
        acting, policy = option.rows["part"] == number, policies[part]
        states = rows["state"][acting]
        places = places_in(policy["state"], states)
        if len(missing := states[places < 0]):
            raise InputError(
                f"{option.title} chooses a part in state {missing[0]}, where that has no action."
            )
        rows["action"][acting] = policy["action"][places]
        rows["part"][acting] = part
    return rows


def places_in(ordered: NDArray[Any], states: NDArray[Any]) -> NDArray[np.int64]:
    """Where each of some states stands in a sorted array of states; -1 if it does not."""
    places = ordered.searchsorted(states)
    return np.where(np.append(ordered, -1)[places] == states, places, -1)


def _bounds(arrays: Sequence[NDArray[Any]]) -> NDArray[np.int64]:
    return np.cumsum([0, *map(len, arrays)], dtype=np.int64)


def _owners(bounds: NDArray[np.int64]) -> NDArray[np.int64]:
    """The member to which each row belongs."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


NO_OPTIONS = OptionSet.of([])
