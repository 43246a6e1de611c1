"""The frontier of what an agent knows, and the nearest way to it along the learned model.

An action is new if it was never tried. During the search for a new task's goal, it is also new if
it leads to a state that this search has not visited.
"""

from typing import NamedTuple

import numpy as np

from askac_core.compiled import (
    NONE,
    Ints,
    Record,
    Records,
    fields,
    helper,
    new_record,
)
from askac_core.compiled.random import below
from askac_core.graphs.transitions import END, TransitionGraph, commonest_outcome

_MARK = fields(
    visits_before=np.int64,  # the search began
    reached=np.int32,  # the last look for a route that reached this state
    came_by=np.int32,  # the outcome by which it did
    route=np.int32,  # the last route that passed here
    action=np.int32,  # which that route takes
    exhausted_at=np.int64,  # no new action could be reached when the model had so many outcomes
)
_STATUS = fields(
    searching=np.bool_,
    route=np.int32,  # the number of the route that is being followed
)


class Frontier(NamedTuple):
    marks: Records  # by state
    queue: Ints
    status: Record

    @classmethod
    def empty(cls, size: int) -> "Frontier":
        return cls(np.zeros(size, _MARK), np.zeros(size, np.int32), new_record(_STATUS, route=1))

    def begin_search(self, graph: TransitionGraph) -> None:
        self.marks["visits_before"] = graph.places["visits"]
        self.marks["exhausted_at"], self.status["searching"] = 0, True
        self.status["route"] += 1


@helper
def _is_new(frontier: Frontier, graph: TransitionGraph, state: int, action: int) -> bool:
    pair = graph.pairs[state, action]
    if pair.forbidden or pair.tries == 0 or not frontier.status.searching:
        return pair.tries == 0 and not pair.forbidden
    outcome = graph.outcomes[commonest_outcome(graph, state, action)]
    unvisited = (
        graph.places[outcome.next_state].visits == frontier.marks[outcome.next_state].visits_before
    )
    return unvisited and not outcome.terminal


@helper
def count_new(frontier: Frontier, graph: TransitionGraph, state: int) -> int:
    """How many of the actions at a state are new."""
    count = 0
    if frontier.marks[state].exhausted_at != graph.totals.outcomes:
        for action in range(graph.pairs.shape[1]):
            count += _is_new(frontier, graph, state, action)
    return count


@helper
def action_to_frontier(
    frontier: Frontier, graph: TransitionGraph, state: int, generator: Ints
) -> int:
    """A new action at random, or else the first on a shortest known way to one, or else NONE."""
    status, mark = frontier.status, frontier.marks[state]
    if mark.exhausted_at == graph.totals.outcomes:
        return NONE
    count = count_new(frontier, graph, state)
    if count > 0:
        status.route += 1
        action, left = NONE, below(generator, count)
        while left >= 0:
            action += 1
            left -= _is_new(frontier, graph, state, action)
        return action
    if mark.route != status.route and not _find_route(frontier, graph, state):
        return NONE
    mark.route = 0  # a route is followed once, so that one that has gone stale cannot loop
    return mark.action


@helper
def _find_route(frontier: Frontier, graph: TransitionGraph, start: int) -> bool:
    """Search breadth first, and mark the way to the nearest state with a new action."""
    marks, queue = frontier.marks, frontier.queue
    route = frontier.status.route = frontier.status.route + 1
    marks[start].reached, queue[0], count, done = route, start, 1, 0
    while done < count:
        state, done = queue[done], done + 1
        if state != start and count_new(frontier, graph, state):
            while state != start:
                outcome = graph.outcomes[marks[state].came_by]
                state = outcome.state
                marks[state].route, marks[state].action = route, outcome.action
            return True
        for action in range(graph.pairs.shape[1]):
            index = commonest_outcome(graph, state, action)
            outcome = graph.outcomes[index]
            if index != END and not (outcome.terminal or graph.pairs[state, action].forbidden):
                mark = marks[outcome.next_state]
                if mark.reached != route:
                    mark.reached, mark.came_by = route, index
                    queue[count], count = outcome.next_state, count + 1
    for state in queue[:count]:
        marks[state].exhausted_at = graph.totals.outcomes
    return False
