"""Every outcome of every move in a world, with the names of its states and actions."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.base import FAILURE, GOING, SUCCESS
from askac_core.worlds.keys import key_from, label_of, plain
from askac_core.worlds.table import GOAL_REWARD, STEP_REWARD, links_between

MAX_STATES = 1_000_000
MAX_ACTIONS = 1_024
MAX_PAIRS = 16_000_000  # states × actions
MAX_OUTCOMES = 2_000_000

# How those notes begin that no longer hold once a start and a goal have been set.
ON_ITS_OWN_ENDS = ("It names no", "Success is", "An episode is a success")

OUTCOME = np.dtype(
    [
        ("state", np.int32),
        ("action", np.int32),
        ("next_state", np.int32),
        ("ending", np.int32),
        ("count", np.int64),
        ("reward", np.float64),  # the mean
    ]
)


def check_counts(states: int, actions: int = 1, outcomes: int = 0) -> None:
    for what, count, limit in (
        ("states", states, MAX_STATES),
        ("actions, or edges from one node", actions, MAX_ACTIONS),
        ("states × actions", states * actions, MAX_PAIRS),
        ("different moves", outcomes, MAX_OUTCOMES),
    ):
        if count > limit:
            raise InputError(f"The world has {count:,} {what}; the limit is {limit:,}.")


@dataclass(frozen=True, eq=False)
class Listing:
    """A world as a list of outcomes. An action is allowed in a state if it has one there."""

    states: list[Hashable]
    actions: list[str]
    outcomes: NDArray[Any]  # OUTCOME, in order of state and action
    starts: list[int]
    positions: list[tuple[float, float]] | None = None
    step_reward: float = STEP_REWARD
    defaults: dict[str, float] = field(default_factory=dict)  # where they are not the usual ones
    knows_success: bool = True
    notes: list[str] = field(default_factory=list)
    minigrid: dict[str, Any] | None = None  # how to draw its floor plan

    def text(self) -> str:
        """The listing as JSON, with a list for each column of the outcomes."""
        columns = {name: self.outcomes[name].copy() for name in OUTCOME.names or ()}
        stored = vars(self) | {"states": list(map(plain, self.states)), "outcomes": columns}
        return orjson.dumps(stored, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read what `text` wrote. Compiled code trusts every index, so each is checked here."""
        stored = orjson.loads(text)
        outcomes = np.zeros(len(stored["outcomes"]["state"]), OUTCOME)
        for name in OUTCOME.names or ():
            outcomes[name] = stored["outcomes"][name]
        states = list(map(key_from, stored["states"]))
        listing = cls(**stored | {"states": states, "outcomes": outcomes})
        check_counts(len(states), len(listing.actions), len(outcomes))
        pairs = np.ravel_multi_index(
            (outcomes["state"], outcomes["action"]), (len(states), len(listing.actions))
        )
        indices = np.append(outcomes["next_state"], listing.starts)
        if not (
            listing.starts
            and 0 <= indices.min() <= indices.max() < len(states)
            and (np.diff(pairs) >= 0).all()
            and 0 < outcomes["count"].min() <= outcomes["count"].max() < 2**31
            and np.isin(outcomes["ending"], (GOING, SUCCESS, FAILURE)).all()
            and np.isfinite(outcomes["reward"]).all()
        ):
            raise ValueError("an outcome is out of range")
        return listing

    def dead_ends(self) -> NDArray[np.bool_]:
        """By state, whether no move leads on from it."""
        return np.bincount(self.outcomes["state"], minlength=len(self.states)) == 0

    def with_goals(self, goals: list[int]) -> Self:
        """Set the goals, with a grid's rewards: a goal pays 1,000, and a dead end costs that."""
        outcomes = self.outcomes.view(np.uint8).copy().view(OUTCOME)  # bytes are copied quicker
        won = np.isin(outcomes["next_state"], goals)
        outcomes["ending"] = np.where(won, SUCCESS, GOING)
        is_stuck = self.dead_ends()[outcomes["next_state"]]
        outcomes["reward"] = np.select([won, is_stuck], [GOAL_REWARD, -GOAL_REWARD], STEP_REWARD)
        return replace(self, outcomes=outcomes)

    def with_farthest_goal(self) -> Self:
        """Make the state that is farthest from the first start the goal, and say so."""
        from scipy.sparse.csgraph import breadth_first_order

        links = links_between(self.outcomes["state"], self.outcomes["next_state"], len(self.states))
        reached = breadth_first_order(links, self.starts[0], return_predecessors=False)
        if len(reached) < 2:
            raise InputError(f"No move leads away from {label_of(self.states[self.starts[0]])}.")
        goal = int(reached[-1])
        note = (
            f"It names no goal, so unless you set one it is {label_of(self.states[goal])}: "
            "the farthest from the start."
        )
        return replace(self, starts=self.starts[:1], notes=[*self.notes, note]).with_goals([goal])
