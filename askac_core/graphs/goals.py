"""The model across tasks: forgetting a goal, forgetting all, and being told the moves."""

import numpy as np

from askac_core.compiled import Records, grown, kernel
from askac_core.graphs.transitions import Transition, TransitionGraph, add_outcome
from askac_core.record.history import EDGE_CHANGE


def forget_goals(graph: TransitionGraph) -> None:
    """Keep every move, but take those that succeeded to be ordinary ones from now on."""
    outcomes = graph.outcomes
    succeeded = outcomes["success"] & (outcomes["count"] > 0)
    ordinary = outcomes["reward"][(outcomes["count"] > 0) & ~outcomes["terminal"]]
    outcomes["reward"][succeeded] = np.median(ordinary) if len(ordinary) else 0.0
    outcomes["terminal"][succeeded] = outcomes["success"][succeeded] = False
    states, actions = outcomes["state"][succeeded], outcomes["action"][succeeded]
    graph.pairs["assumed"][states, actions] = graph.places["changed"][states] = True
    graph.places["goal"] = False
    graph.totals["goals_move"] = True


def emptied(graph: TransitionGraph, step: int) -> TransitionGraph:
    """A graph that knows nothing, and whose log says that this one's edges are gone."""
    removals = np.zeros(len(edges := graph.edges()), EDGE_CHANGE)
    removals["u"], removals["v"], removals["step"] = *edges.T, step
    log, empty = (
        np.concatenate([graph.edge_changes(), removals]),
        TransitionGraph.empty(*graph.pairs.shape),
    )
    empty.totals["edge_changes"] = len(log)
    return empty._replace(edge_log=log, edge_present=np.zeros(len(log), bool)).with_room()


def told(graph: TransitionGraph, moves: Records, step: int) -> TransitionGraph:
    """An empty graph that has been told each move: its state, action, next state and `terminal`."""
    rows, logged = len(moves) + 1, graph.totals["edge_changes"]
    graph = graph._replace(
        outcomes=grown(graph.outcomes, rows),
        edge_log=grown(graph.edge_log, logged + rows),
        edge_present=grown(graph.edge_present, logged + rows),
    )
    columns = [moves[name] for name in ("state", "action", "next_state", "count", "terminal")]
    _add_moves(graph, np.column_stack(columns).astype(np.int64), step)
    graph.places["told"][moves["state"]] = graph.places["told"][moves["next_state"]] = True
    graph.totals["goals_move"] = graph.totals["rewards_unknown"] = True
    return graph.with_room()


@kernel
def _add_moves(graph: TransitionGraph, moves: Records, step: int) -> None:
    for row in range(len(moves)):
        state, action, count = moves[row, 0], moves[row, 1], moves[row, 3]
        pair, index = graph.pairs[state, action], graph.totals.outcomes
        graph.totals.random |= pair.tries > 0
        move = Transition(state, action, 0.0, moves[row, 2], moves[row, 4] != 0, False)
        add_outcome(graph, move, step)
        graph.outcomes[index].count, pair.assumed = count, True
        pair.tries += count
