"""An option as users write and read it: where it starts, what it does and where it ends."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.skills.equations import complex_initiation

MAX_NAME = 80  # characters
STEPS_PER_STATE = 10  # a skill is stopped after this many steps for each state of its policy
# A row for each state of a policy, in order of state.
POLICY = np.dtype(
    [
        ("state", np.int32),
        ("action", np.int16),  # -1 where a part acts
        ("part", np.int32),  # the part that acts, or -1
        ("passing", np.bool_),  # the option goes on through this state, but cannot start in it
    ]
)

States = Iterable[int]


class Option:
    """A skill: where it can start, what it does in each state, and where it ends.

    `policy` gives each state an action, or another option that acts there, which makes that one a
    part. The option can start wherever it has a policy, or only in `starts`. It ends on arriving
    in one of `ends`, or in a state where it has no policy.

    >>> east = Option(policy={26: 3, 27: 3}, ends={28}, name="east")
    >>> east.can_start(26), east.action(26), east.has_ended(28)
    (True, 3, True)
    """

    name: str
    parts: tuple["Option", ...] = ()
    rows: NDArray[Any] = np.zeros(0, POLICY)
    end_states: NDArray[np.int32]
    state_of: Callable[[Any], int] = int  # an observation's state, or -1

    def __init__(
        self,
        policy: "Mapping[int, int | Option]",
        ends: States = (),
        name: str = "",
        starts: States | None = None,
    ) -> None:
        if not isinstance(policy, Mapping):
            raise InputError(
                f"An option's policy is a dict from state to action, not {policy!r:.60}."
            )
        self.name, self.end_states = _name(name), state_array(ends, "ends")
        self.rows = rows = policy_rows(state_array(policy, "policy"))
        parts: dict[Option, int] = {}
        for row, state in zip(rows, rows["state"].tolist(), strict=True):
            if isinstance(choice := policy[state], Option):
                row["part"] = parts.setdefault(choice, len(parts))
            elif _is_number(choice, 2**15):
                row["action"] = choice
            else:
                raise InputError(
                    f"{self.title} takes {choice!r:.60} in state {state}, which is neither the "
                    "number of an action nor an option."
                )
        self.parts = tuple(parts)
        if starts is not None:
            first = state_array(starts, "starts")
            if len(missing := np.setdiff1d(first, rows["state"])):
                raise InputError(f"{self.title} starts in {missing[0]}, but has no action there.")
            rows["passing"] = ~np.isin(rows["state"], first)

    @staticmethod
    def to(targets: States, starts: States | None = None, name: str = "") -> "Option":
        """The option that takes the cheapest known way to the nearest of `targets`.

        It can start in `starts`, or else anywhere from which a way is known. A discovery method
        returns it, and the agent solves its policy on the learned model.
        """
        return Reaching(targets, starts, name)

    @staticmethod
    def climbing(heights: Mapping[int, float], name: str = "") -> "Option":
        """The option that is paid `heights[s′] − heights[s]` for each step, discounted by 0.9.

        It ends where nothing more is to be gained, and is solved as `Option.to` is.
        """
        return Climbing(heights, name)

    @staticmethod
    def sequence(first: "Option", second: "Option", name: str = "") -> "Option":
        """The complex that runs `first` to its end, and then `second`. It starts as Eq. 9 says."""
        return Complex(first, second, name)

    @classmethod
    def of_rows(
        cls, rows: NDArray[Any], ends: NDArray[Any], name: str, parts: Iterable["Option"] = ()
    ) -> "Option":
        """An option from POLICY rows and sorted ends, which are not checked."""
        option = cls.__new__(cls)
        option.rows, option.end_states, option.name, option.parts = rows, ends, name, tuple(parts)
        return option

    @cached_property
    def starts(self) -> frozenset[int]:
        """The initiation set."""
        return frozenset(self.rows["state"][~self.rows["passing"]].tolist())

    @cached_property
    def ends(self) -> frozenset[int]:
        return frozenset(self.end_states.tolist())

    @cached_property
    def policy(self) -> "Mapping[int, int | Option]":
        """For each state, the action that it takes or the part that acts."""
        rows = self.rows.tolist()
        return {state: action if part < 0 else self.parts[part] for state, action, part, _ in rows}

    @property
    def skills(self) -> tuple["Option", ...]:
        """What it runs, in order: itself, unless it is a complex."""
        return (self,)

    @property
    def most_steps(self) -> int:
        """After how many steps a skill that has not ended is stopped."""
        return STEPS_PER_STATE * (len(self.rows) + 1)

    def can_start(self, observation: Any) -> bool:
        return self.state_of(observation) in self.starts

    def action(self, observation: Any) -> int:
        """The action that it takes. Raises a KeyError where it has no policy."""
        choice = self.policy[self.state_of(observation)]
        return choice.action(observation) if isinstance(choice, Option) else choice

    def has_ended(self, observation: Any) -> bool:
        """Whether a skill stops on arriving here."""
        state = self.state_of(observation)
        return state in self.ends or state not in self.policy

    @property
    def title(self) -> str:
        """How a message begins that is about it."""
        return f"The option {self.name!r}" if self.name else "An option"

    def __repr__(self) -> str:
        counts = {"starts": len(self.starts), "ends": len(self.ends), "parts": len(self.parts)}
        return f"<Option {self.name!r}: {', '.join(f'{n} {of}' for of, n in counts.items())}>"


class Complex(Option):
    """Two options, one after the other (Eq. 8). Its policy is that of its first decision."""

    def __init__(self, first: Option, second: Option, name: str = "") -> None:
        if not (isinstance(first, Option) and isinstance(second, Option)):
            raise InputError("A sequence is made of two options.")
        self.name, self.parts, self.end_states = _name(name), (first, second), second.end_states
        self.rows = policy_rows(sorted(complex_initiation(first.starts, second.starts)))
        self.rows["part"] = 0

    @property
    def skills(self) -> tuple[Option, ...]:
        return tuple(skill for part in self.parts for skill in part.skills)


class Reaching(Option):
    """`Option.to`, before it is solved."""

    def __init__(self, targets: States, starts: States | None, name: str) -> None:
        self.name, self.end_states = _name(name), state_array(targets, "targets")
        self.wanted_starts = None if starts is None else state_array(starts, "starts")
        if not len(self.end_states):
            raise InputError(f"{self.title} has no target, so it would never end.")


class Climbing(Option):
    """`Option.climbing`, before it is solved."""

    def __init__(self, heights: Mapping[int, float], name: str) -> None:
        self.name, self.end_states = _name(name), np.zeros(0, np.int32)
        try:
            self.states = state_array(heights.keys(), "heights")
            self.heights = np.array([heights[state] for state in self.states.tolist()], float)
        except (AttributeError, TypeError, ValueError):
            self.heights = np.array([np.nan])
        if self.heights.ndim != 1 or not np.isfinite(self.heights).all():
            raise InputError(f"{self.title} climbs a dict from state to a finite number.")


def policy_rows(states: Any, actions: Any = -1) -> NDArray[Any]:
    """POLICY rows for sorted states, in which no part acts."""
    rows = np.zeros(len(states), POLICY)
    rows["state"], rows["action"], rows["part"] = states, actions, -1
    return rows


def state_array(states: Any, what: str) -> NDArray[np.int32]:
    """A collection of states as a sorted array."""
    if isinstance(states, str) or not np.iterable(states):
        raise InputError(f"An option's {what} must be a set of states, not {states!r:.60}.")
    states = list(states)
    if not (
        {*map(type, states)} <= {int}
        and 0 <= min(states, default=0) <= max(states, default=0) < 2**31
    ):
        for state in states:
            if not _is_number(state, 2**31):
                raise InputError(
                    f"An option's {what} cannot hold {state!r:.60}: states are the nodes of the "
                    "agent's graph, which are whole numbers from 0."
                )
    return np.unique(np.array(states, np.int32))


def _is_number(value: Any, limit: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and 0 <= int(value) < limit


def _name(name: Any) -> str:
    if not isinstance(name, str) or len(name) > MAX_NAME:
        raise InputError(f"An option's name is a text of up to {MAX_NAME} characters.")
    return name
