"""The table of moves that a `Listing` describes."""

from collections.abc import Hashable
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.base import FAILURE, GOING, SUCCESS, WorldSource
from askac_core.worlds.keys import label_of
from askac_core.worlds.listed.listing import ON_ITS_OWN_ENDS, Listing
from askac_core.worlds.moves import CHANCE, MOVE, RANDOM
from askac_core.worlds.table import TableWorld, usual_defaults

_MOST_SUGGESTED = 10_000  # names to search for one like a misspelt one


class ListedWorld(TableWorld):
    """A graph or a log. Outcomes come as often as they were counted; a dead end is a failure."""

    has_names = True

    def __init__(self, listing: Listing, name: str, text: str | None = None) -> None:
        """Make a listing into a table. `text` is the listing as it was stored, if it was."""
        self.listing = listing
        self.source = WorldSource(kind="table", name=name, text=text or listing.text())
        self.actions = tuple(listing.actions)
        self.size = self.states = len(listing.states)
        self.notes, self.knows_success = tuple(listing.notes), listing.knows_success
        self.step_reward = float(listing.step_reward)
        self.starts = np.array(listing.starts, int)
        outcomes = listing.outcomes
        self.goals = np.unique(outcomes["next_state"][outcomes["ending"] == SUCCESS])
        self.positions = None
        if listing.positions is not None:
            self.positions = np.array(listing.positions, float).reshape(self.size, 2)
        self._tabulate(outcomes)
        from_each_start = self._steps_to_goal()[self.starts]
        self._has_route, steps = np.isfinite(from_each_start).any(), from_each_start.mean()
        self.optimal_steps = float(steps) if np.isfinite(steps) and self.knows_success else None
        self.defaults = usual_defaults(self.states, self.optimal_steps) | listing.defaults

    def observation_of(self, state: int) -> Hashable:
        return self.listing.states[state]

    def state_name(self, state: int) -> str:
        return label_of(self.observation_of(state))

    def state_of(self, name: Any) -> int:
        """The state with this name. A number is a state's own only if no name is a number."""
        with suppress(KeyError, TypeError):
            return self._states[name.strip() if isinstance(name, str) else name]
        if any(isinstance(key, int) or str(key).isdigit() for key in self.listing.states):
            raise self._no_state(name)
        return super().state_of(name)

    def refuse_unreachable_goal(self) -> None:
        """Refuse a world that has goals, if no start leads to any."""
        if len(self.goals) and not self._has_route:
            raise InputError(f"{self._unreachable(self.starts[0])} Give another start or goal.")

    def _no_state(self, name: Any) -> InputError:
        names = map(self.state_name, range(min(self.size, _MOST_SUGGESTED)))
        close = get_close_matches(str(name)[:80], list(names), 1, 0.8)
        hint = f" Did you mean {close[0]}?" if close and self.has_names else ""
        return InputError(f"{super()._no_state(name)}{hint}")

    @cached_property
    def _states(self) -> dict[Hashable, int]:
        keys = {key: state for state, key in enumerate(self.listing.states)}
        return {self.state_name(state): state for state in range(self.size)} | keys

    @cached_property
    def _dead_ends(self) -> NDArray[np.bool_]:
        return self.listing.dead_ends()

    def _set_task(self, start: int | None, goal: int | None) -> None:
        self.knows_success = True
        self.notes = tuple(note for note in self.notes if not note.startswith(ON_ITS_OWN_ENDS))
        super()._set_task(start, goal)

    def _tabulate(self, outcomes: NDArray[Any]) -> None:
        pairs = outcomes["state"].astype(int) * len(self.actions) + outcomes["action"]
        firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
        lengths = np.diff(firsts, append=len(pairs))
        counted = np.cumsum(outcomes["count"])
        counted -= np.repeat(counted[firsts] - outcomes["count"][firsts], lengths)
        is_stuck = self._dead_ends[outcomes["next_state"]] & (outcomes["ending"] == GOING)
        chances = np.zeros(len(outcomes), CHANCE)
        chances["to"], chances["reward"] = outcomes["next_state"], outcomes["reward"]
        chances["ending"] = np.where(is_stuck, FAILURE, outcomes["ending"])
        chances["up_to"] = counted / np.repeat(counted[firsts + lengths - 1], lengths)
        self.chances = chances[np.repeat(lengths > 1, lengths)]

        self.moves = np.zeros((self.size, len(self.actions)), MOVE)
        self.moves["to"], self.moves["reward"] = np.arange(self.size)[:, None], self.step_reward
        moves, is_random = self.moves.reshape(-1), lengths > 1
        for name in MOVE.names or ():
            moves[name][pairs[firsts]] = chances[name][firsts]
        moves["ending"][pairs[firsts[is_random]]] = RANDOM
        moves["to"][pairs[firsts[is_random]]] = np.cumsum(lengths[is_random]) - lengths[is_random]

        allowed = np.zeros(self.moves.shape, bool)
        allowed.reshape(-1)[pairs] = allowed[self._dead_ends] = True
        if not allowed.all():
            self.allowed, self.masked = allowed, True
