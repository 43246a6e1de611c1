"""The growing transition graph: a count of every outcome that the agent has seen.

It is the agent's whole model of the world. Each outcome is on two linked lists: that of its state
and action, and that of the arrivals at its next state.
"""

from typing import NamedTuple

import numpy as np

from askac_core.compiled import (
    Flags,
    Ints,
    Record,
    Records,
    fields,
    grown,
    helper,
    kernel,
    new_record,
)
from askac_core.record.history import EDGE_CHANGE

END = 0  # of a linked list. Row 0 is never used, so zeroed memory is an empty graph.

# What `record` found, combined with `|`.
NEW_OUTCOME = 1
NEW_EDGE = 2
REFUTED = 4  # an outcome from before the world changed is no longer true
GOAL_LOST = 8
FULL = 16  # call `with_room` before recording more
NEW_GOAL = 32
REVALUED = 64  # other moves than this one have new rewards or endings

OUTCOME = fields(
    count=np.int64,
    reward=float,  # the mean
    state=np.int32,
    action=np.int32,
    next_state=np.int32,
    next_of_pair=np.int32,
    next_arrival=np.int32,
    terminal=np.bool_,
    success=np.bool_,
)
PAIR = fields(
    tries=np.int64,
    first_outcome=np.int32,
    era=np.int16,  # of its last try
    forbidden=np.bool_,  # by the state's latest action mask
    assumed=np.bool_,  # its reward and its ending are guesses, which the next try replaces
)
PLACE = fields(
    visits=np.int64,
    first_arrival=np.int32,
    goal=np.bool_,
    changed=np.bool_,  # one of its actions has gained or lost an outcome since this was cleared
    told=np.bool_,  # it is known without a visit
    masked=np.bool_,  # some action is forbidden
)
TOTALS = fields(
    outcomes=np.int64,
    edge_changes=np.int64,
    era=np.int16,  # how often the agent has been told that the world changed
    random=np.bool_,  # some action has had two outcomes
    random_rewards=np.bool_,  # some outcome has had two rewards
    changed=np.bool_,  # some place has
    goals_move=np.bool_,  # a move that is known as an ordinary one may turn out to reach a goal
    rewards_unknown=np.bool_,  # it was told the moves, and has yet to see a reward
)
_SPARE_ROWS = 4


class TransitionGraph(NamedTuple):
    pairs: Records  # by state and action
    places: Records  # by state
    outcomes: Records
    edge_log: Records  # changes to the undirected graph, which has no self-loops
    edge_present: Flags  # by row of the log: an added edge that is still there
    totals: Record

    @classmethod
    def empty(cls, size: int, actions: int) -> "TransitionGraph":
        rows = min(size * actions, 4096) + 2 * _SPARE_ROWS
        return cls(
            np.zeros((size, actions), PAIR),
            np.zeros(size, PLACE),
            np.zeros(rows, OUTCOME),
            np.zeros(rows, EDGE_CHANGE),
            np.zeros(rows, np.bool_),
            new_record(TOTALS, outcomes=1),
        )

    def with_room(self) -> "TransitionGraph":
        edge_rows = self.totals["edge_changes"] + 2 * _SPARE_ROWS
        return self._replace(
            outcomes=grown(self.outcomes, self.totals["outcomes"] + 2 * _SPARE_ROWS),
            edge_log=grown(self.edge_log, edge_rows),
            edge_present=grown(self.edge_present, edge_rows),
        )

    def edge_changes(self) -> Records:
        return self.edge_log[: self.totals["edge_changes"]]

    def edges(self) -> Ints:
        """(u, v) rows, with u < v."""
        present = self.edge_present.nonzero()
        return np.array([self.edge_log["u"][present], self.edge_log["v"][present]]).T

    def transitions(self) -> Records:
        return self.outcomes[self.outcomes["count"] > 0]

    def visited(self) -> Ints:
        """The states that were visited, or told of."""
        return np.flatnonzero(self.places["visits"] | self.places["told"])

    def goals(self) -> Ints:
        return self.places["goal"].nonzero()[0]


class Transition(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    terminal: bool
    success: bool


@helper
def commonest_outcome(graph: TransitionGraph, state: int, action: int) -> int:
    """The outcome that an action has had most often, or END if it was never tried."""
    index = commonest = graph.pairs[state, action].first_outcome
    while index != END:
        if graph.outcomes[index].count > graph.outcomes[commonest].count:
            commonest = index
        index = graph.outcomes[index].next_of_pair
    return commonest


@helper
def record(graph: TransitionGraph, seen: Transition, step: int) -> int:
    """Count one transition, and say what was new about it."""
    pair, index, news = graph.pairs[seen.state, seen.action], _matching(graph, seen), 0
    if index == END or pair.era != graph.totals.era or pair.assumed:
        index, news = _revise(graph, seen, step)
    outcome = graph.outcomes[index]
    outcome.count += 1
    if outcome.reward != seen.reward:
        graph.totals.random_rewards |= outcome.count > 1
        outcome.reward += (seen.reward - outcome.reward) / outcome.count
    pair.tries += 1
    graph.places[seen.next_state].visits += 1
    return news


@helper
def _matching(graph: TransitionGraph, seen: Transition) -> int:
    index = graph.pairs[seen.state, seen.action].first_outcome
    while index != END:
        outcome = graph.outcomes[index]
        if outcome.next_state == seen.next_state and outcome.terminal == seen.terminal:
            break
        index = outcome.next_of_pair
    return index


@helper
def _revise(graph: TransitionGraph, seen: Transition, step: int) -> tuple[int, int]:
    """Take in a new outcome, or the first try of an action since the world or the task changed."""
    pair, totals = graph.pairs[seen.state, seen.action], graph.totals
    news = NEW_GOAL if seen.success and not graph.places[seen.next_state].goal else 0
    news |= _correct_assumptions(graph, seen) if totals.goals_move else 0
    index, earlier, out_of_date = _matching(graph, seen), pair.first_outcome, pair.era != totals.era
    pair.era = totals.era
    if out_of_date and totals.random:
        _discount_old_counts(graph, pair)
    if index != END:
        return index, news

    index = totals.outcomes
    news |= add_outcome(graph, seen, step)
    if earlier != END and out_of_date and not totals.random:
        news |= _refute(graph, earlier, step)
    elif earlier != END:
        totals.random = True
    graph.places[seen.next_state].goal |= seen.success
    # Bumping into a wall alters no route.
    if seen.state != seen.next_state or earlier != END or seen.terminal:
        graph.places[seen.state].changed = totals.changed = True

    spare = min(len(graph.outcomes) - totals.outcomes, len(graph.edge_log) - totals.edge_changes)
    return index, news | (FULL if spare < _SPARE_ROWS else 0)


@helper
def _correct_assumptions(graph: TransitionGraph, seen: Transition) -> int:
    """Replace what was told, or kept from another task, by what has now been seen."""
    totals, place, news = graph.totals, graph.places[seen.next_state], 0
    if totals.rewards_unknown and not seen.terminal:
        # Until it is tried, every move is taken to pay what the first one did.
        for outcome in graph.outcomes[1 : totals.outcomes]:
            if graph.pairs[outcome.state, outcome.action].assumed and not outcome.success:
                outcome.reward, graph.places[outcome.state].changed = seen.reward, True
        totals.rewards_unknown, totals.changed, news = False, True, REVALUED

    pair, new_goal = graph.pairs[seen.state, seen.action], seen.success and not place.goal
    index = place.first_arrival
    while index != END:
        outcome = graph.outcomes[index]
        tried = pair.assumed and outcome.state == seen.state and outcome.action == seen.action
        if new_goal or tried:
            if outcome.reward != seen.reward or outcome.terminal != seen.terminal:
                graph.places[outcome.state].changed = totals.changed = True
            outcome.reward, outcome.terminal = seen.reward, seen.terminal
            outcome.success = seen.success
        index = outcome.next_arrival
    pair.assumed = False
    place.goal |= seen.success
    return news | (REVALUED if new_goal else 0)


@helper
def _leading(graph: TransitionGraph, state: int, next_state: int) -> int:
    """Some outcome that leads from one state to the other."""
    index = graph.places[next_state].first_arrival
    while index != END and graph.outcomes[index].state != state:
        index = graph.outcomes[index].next_arrival
    return index


@helper
def add_outcome(graph: TransitionGraph, seen: Transition, step: int) -> int:
    """Add an outcome that has not been counted yet, and say whether its edge is new too."""
    u, v, news = seen.state, seen.next_state, NEW_OUTCOME
    if u != v and _leading(graph, u, v) == END and _leading(graph, v, u) == END:
        _log_edge(graph, u, v, True, step)
        news |= NEW_EDGE
    index = graph.totals.outcomes
    graph.totals.outcomes += 1
    outcome = graph.outcomes[index]
    outcome.state, outcome.action, outcome.next_state = seen.state, seen.action, seen.next_state
    outcome.terminal, outcome.success = seen.terminal, seen.success
    pair, place = graph.pairs[seen.state, seen.action], graph.places[seen.next_state]
    outcome.next_of_pair, pair.first_outcome = pair.first_outcome, index
    outcome.next_arrival, place.first_arrival = place.first_arrival, index
    return news


@helper
def _log_edge(graph: TransitionGraph, u: int, v: int, added: bool, step: int) -> None:
    row = graph.totals.edge_changes
    graph.totals.edge_changes += 1
    change = graph.edge_log[row]
    change.u, change.v, change.added, change.step = min(u, v), max(u, v), added, step
    graph.edge_present[row] = added
    if not added:
        for earlier in range(row):
            if graph.edge_log[earlier].u == change.u and graph.edge_log[earlier].v == change.v:
                graph.edge_present[earlier] = False


@helper
def _discount_old_counts(graph: TransitionGraph, pair: Record) -> None:
    """Let new tries soon outweigh the old, since with random moves one try refutes nothing."""
    pair.tries = 0
    index = pair.first_outcome
    while index != END:
        graph.outcomes[index].count = 1
        pair.tries += 1
        index = graph.outcomes[index].next_of_pair


@helper
def _refute(graph: TransitionGraph, index: int, step: int) -> int:
    """Forget an outcome. If that was the only way along an edge, forget the way back too."""
    u, v = graph.outcomes[index].state, graph.outcomes[index].next_state
    news = REFUTED
    if graph.outcomes[index].success:
        graph.places[v].goal = False
        news |= GOAL_LOST
    _forget(graph, index)
    if u != v and _leading(graph, u, v) == END:
        _log_edge(graph, u, v, False, step)
        while _leading(graph, v, u) != END:
            _forget(graph, _leading(graph, v, u))
    return news


@kernel
def _forget(graph: TransitionGraph, index: int) -> None:
    """Unlink the oldest outcome of an action, which has at most two."""
    outcome = graph.outcomes[index]
    pair, place = graph.pairs[outcome.state, outcome.action], graph.places[outcome.next_state]
    pair.tries = outcome.count = 0
    graph.places[outcome.state].changed = True
    graph.outcomes[pair.first_outcome].next_of_pair = END
    if pair.first_outcome == index:
        pair.first_outcome = END

    if place.first_arrival == index:
        place.first_arrival = outcome.next_arrival
    else:
        before = place.first_arrival
        while graph.outcomes[before].next_arrival != index:
            before = graph.outcomes[before].next_arrival
        graph.outcomes[before].next_arrival = outcome.next_arrival
