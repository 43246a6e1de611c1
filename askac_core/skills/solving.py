"""Solving the policies of `Option.to` and `Option.climbing` on the learned model."""

import math
from collections.abc import Iterable

import numpy as np

from askac_core.compiled import NONE, Flags, Floats, Ints, Records, helper, kernel
from askac_core.compiled.random import new_generator
from askac_core.errors import InputError
from askac_core.graphs.transitions import END, TransitionGraph
from askac_core.params import Params
from askac_core.skills.forecast import forecast_policy, solve_policy
from askac_core.skills.option import Climbing, Complex, Option, Reaching, policy_rows
from askac_core.skills.option_set import OptionSet, check_size
from askac_core.skills.subpolicy import new_subpolicy_solver
from askac_core.skills.table import ENTRY

CLIMBING_GAMMA = 0.9  # as in Machado, Bellemare and Bowling (2017)
_CLIMBING_SWEEPS = 500
_NOTHING_GAINED = 1e-9  # of the range of the heights


class OptionSolver:
    """Turns options into ones with a policy, on the model as it is now."""

    def __init__(self, graph: TransitionGraph, params: Params) -> None:
        solved = params.model_copy(update={"subpolicy": "solved"})
        self._graph, self._solver = graph, new_subpolicy_solver(solved, *graph.pairs.shape)
        self._known = np.zeros(len(graph.places), bool)
        self._known[graph.visited()] = True
        self._generator = new_generator(0, "unused")
        self._solved: dict[Option, Option] = {}
        self._rows = 0

    def option_set(self, options: Iterable[Option]) -> OptionSet:
        """These options, solved and checked, less those that can start nowhere."""
        found = OptionSet.of(option for option in map(self.solved, options) if len(option.rows))
        found.check(self._known, self._graph.pairs.shape[1], "a node of the graph")
        return found

    def solved(self, option: Option) -> Option:
        if option not in self._solved:
            self._solved[option] = self._solve(option)
            self._rows += len(self._solved[option].rows)
            check_size(len(self._solved), self._rows)
        return self._solved[option]

    def _solve(self, option: Option) -> Option:
        if isinstance(option, Reaching):
            self._check(option, option.end_states, option.wanted_starts)
            found = self.reaching(option.end_states, np.flatnonzero(self._known), option.name)
            return self._starting_in(found, option.wanted_starts)
        if isinstance(option, Climbing):
            self._check(option, option.states)
            return self.climbing(option.states, option.heights, option.name)
        parts = tuple(map(self.solved, option.parts))
        if parts == option.parts:
            return option
        if isinstance(option, Complex):
            if not all(len(part.rows) for part in parts):
                return Option({})
            return Complex(parts[0], parts[1], option.name)
        # It has no policy where the part that it chooses knows no way.
        kept = option.rows["part"] == NONE
        for number, part in enumerate(parts):
            known = np.isin(option.rows["state"], part.rows["state"])
            kept |= known & (option.rows["part"] == number)
        return Option.of_rows(option.rows[kept], option.end_states, option.name, parts)

    def _check(self, option: Option, *sets: Ints | None) -> None:
        for states in sets:
            if states is not None and len(unknown := np.setdiff1d(states, self._known.nonzero())):
                raise InputError(
                    f"{option.title} names {unknown[0]}, which is not a node of the graph."
                )

    def reaching(self, targets: Ints, within: Ints, name: str = "") -> Option:
        """The option that leads to the nearest of `targets` without leaving `within`."""
        entries = np.zeros(len(within), ENTRY)
        entries["state"] = within
        self._solver.region.order[: len(targets)] = targets
        solve_policy(self._solver, self._graph, self._generator, len(targets), entries)
        leading = entries[entries["hops"] > 0]
        return Option.of_rows(policy_rows(leading["state"], leading["action"]), targets, name)

    def _starting_in(self, option: Option, starts: Ints | None) -> Option:
        """The option with only these starts, and its policy wherever they can lead."""
        if starts is None:
            return option
        rows, actions = option.rows, np.full(len(self._known), NONE)
        actions[rows["state"]] = rows["action"]
        rows["passing"] = ~np.isin(rows["state"], starts)
        reached, first = np.zeros_like(self._known), rows["state"][~rows["passing"]]
        _mark_reached(self._graph, actions, first, reached, self._solver.region.order)
        return Option.of_rows(rows[reached[rows["state"]]], option.end_states, option.name)

    def climbing(self, states: Ints, heights: Floats, name: str = "") -> Option:
        """The option that is paid for each rise in `heights`. It keeps to `states`."""
        by_state, actions = np.full(len(self._known), np.nan), np.full(len(self._known), NONE)
        by_state[states] = heights / (np.ptp(heights) or 1) if len(heights) else heights
        highest_first = states[np.argsort(-heights, kind="stable")].astype(np.int32)
        _climb(self._graph, by_state, highest_first, np.zeros(len(by_state)), actions)
        acting = actions[states] != NONE
        rows = policy_rows(states[acting], actions[states[acting]])
        ends = np.intersect1d(self.forecast(rows)["end"], states[~acting])
        return Option.of_rows(rows, ends.astype(np.int32), name)

    def forecast(self, rows: Records) -> Records:
        """ENTRY rows that say where a policy leads from each state, and in how many hops."""
        entries = np.zeros(len(rows), ENTRY)
        entries["state"], entries["action"] = rows["state"], rows["action"]
        forecast_policy(self._solver.region, self._solver.task, self._graph, entries)
        return entries


@kernel
def _mark_reached(
    graph: TransitionGraph, actions: Ints, starts: Ints, reached: Flags, queue: Ints
) -> None:
    """Flag the states that a policy can pass on its way from `starts`."""
    for count, state in enumerate(starts):
        reached[state], queue[count] = True, state
    count, done = len(starts), 0
    while done < count:
        state, done = queue[done], done + 1
        index = graph.pairs[state, actions[state]].first_outcome
        while index != END:
            after = graph.outcomes[index].next_state
            if actions[after] != NONE and not reached[after]:
                reached[after], queue[count], count = True, after, count + 1
            index = graph.outcomes[index].next_of_pair


@kernel
def _climb(
    graph: TransitionGraph, heights: Floats, states: Ints, values: Floats, actions: Ints
) -> None:
    """Value iteration in which stopping is worth 0. A state where it is best gets no action."""
    for _ in range(_CLIMBING_SWEEPS):
        change = 0.0
        for state in states:
            best, actions[state] = 0.0, NONE
            for action in range(graph.pairs.shape[1]):
                gain = _gain(graph, heights, values, state, action)
                if gain > best + _NOTHING_GAINED:
                    best, actions[state] = gain, action
            change, values[state] = max(change, abs(best - values[state])), best
        if change <= _NOTHING_GAINED:
            break


@helper
def _gain(
    graph: TransitionGraph, heights: Floats, values: Floats, state: int, action: int
) -> float:
    """The expected rise from an action onwards. Failing, or leaving the heights, loses them all."""
    pair, gain = graph.pairs[state, action], 0.0
    index = pair.first_outcome
    while index != END:
        outcome = graph.outcomes[index]
        rise = heights[outcome.next_state] - heights[state]
        if math.isnan(rise) or (outcome.terminal and not outcome.success):
            rise = -1.0
        elif not outcome.terminal:
            rise += CLIMBING_GAMMA * values[outcome.next_state]
        gain += rise * outcome.count / pair.tries
        index = outcome.next_of_pair
    return gain
