"""Detectors, subgoal rules and discovery methods: functions of a networkx graph."""

from collections.abc import Collection, Hashable, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.plugins.function import UserFunction, seeded
from askac_core.graphs.dynamo import stable_labels
from askac_core.params import Params
from askac_core.skills.interfaces import Detector, Experience, Subgoals
from askac_core.skills.option import Option
from askac_core.skills.subgoals import serving

if TYPE_CHECKING:
    from networkx import Graph


def _graph(seen: Experience, **by_state: NDArray[Any]) -> "Graph":
    import networkx as nx  # slow to import, and a run without plug-ins does not need it

    edges, transitions = seen.edges(), seen.transitions()
    visits = np.bincount(transitions["next_state"], transitions["count"], seen.size).astype(int)
    goal = np.isin(np.arange(seen.size), seen.goals())
    by_state |= {"visits": visits, "goal": goal, "value": seen.values()}
    states = np.unique(edges)
    rows = zip(*(column[states].tolist() for column in by_state.values()), strict=True)
    graph = nx.Graph(transitions=transitions, episodes=int(seen.episodes_ended))
    graph.add_nodes_from(
        (state, dict(zip(by_state, row, strict=True)))
        for state, row in zip(states.tolist(), rows, strict=True)
    )
    graph.add_edges_from(edges.tolist())
    if (weights := seen.weights()) is not None:
        by_edge = dict(zip(map(tuple, edges.tolist()), weights.tolist(), strict=True))
        nx.set_edge_attributes(graph, by_edge, "weight")
    return graph


def _ask(
    function: UserFunction, seen: Experience, params: Params, **by_state: NDArray[Any]
) -> tuple[Any, list[int]]:
    """The answer, and the states of the graph as it was before the function could alter it."""
    graph = _graph(seen, **by_state)
    states = list(graph)
    with seeded(params.seed):
        return function(graph, params) if states else [], states


def _is_group(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str) and np.iterable(value)


def _check_states(function: UserFunction, found: Collection[Any], states: set[int]) -> None:
    for state in found:
        if isinstance(state, bool) or not isinstance(state, Integral) or state not in states:
            raise function.fault(f"returned {state!r:.60}, which is not a node of the graph")


class PluginDetector(Detector):
    def __init__(self, function: UserFunction) -> None:
        self._function = function
        self._communities: NDArray[Any] = np.zeros(0, np.int32)

    def detect(self, changes: NDArray[Any], seen: Experience, params: Params) -> NDArray[Any]:
        answer, states = _ask(self._function, seen, params)
        labels = self._labels(answer, states)
        _check_states(self._function, labels, set(states))
        if missing := set(states) - labels.keys():
            raise self._function.fault(
                f"left {len(missing):,} of {len(states):,} nodes out of every community, "
                f"such as {min(missing)}"
            )
        numbers: dict[Hashable, int] = {}
        found = np.full(seen.size, -1)
        found[states] = [numbers.setdefault(labels[state], len(numbers)) for state in states]
        self._communities = stable_labels(self._communities, found)
        return self._communities

    def _labels(self, answer: Any, states: list[int]) -> Mapping[Any, Hashable]:
        if isinstance(answer, Mapping):
            if all(isinstance(label, Hashable) for label in answer.values()):
                return answer
        elif _is_group(answer) and all(map(_is_group, answer)):
            labels: dict[Any, int] = {}
            known = set(states)
            for number, community in enumerate(answer):
                _check_states(self._function, community, known)
                for state in community:
                    if labels.setdefault(state, number) != number:
                        raise self._function.fault(f"put node {state} in two communities")
            return labels
        elif (
            isinstance(answer, list | np.ndarray)
            and np.iterable(answer)
            and len(answer) == len(states)
        ):
            return self._labels(dict(zip(states, answer, strict=True)), states)
        raise self._function.misread(
            answer,
            "a list of sets of nodes, a dict from node to label, or a label for each of the "
            f"graph's {len(states):,} nodes in their order",
        )

    def save(self) -> dict[str, NDArray[Any]]:
        return {"communities": self._communities.copy()}

    def load(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._communities = arrays["communities"].copy()


def plugin_subgoals(
    function: UserFunction, communities: NDArray[Any], seen: Experience, params: Params
) -> Subgoals:
    answer, states = _ask(function, seen, params, community=communities)
    given_sets = isinstance(answer, Mapping)
    if not _is_group(answer) or (given_sets and not all(map(_is_group, answer.values()))):
        raise function.misread(
            answer,
            "a list of nodes, or a dict from each subgoal to the nodes where its skill starts",
        )
    known = set(states)
    for found in (answer, *(answer.values() if given_sets else ())):
        _check_states(function, found, known)
    if given_sets:
        return Subgoals.of({subgoal: answer[subgoal] for subgoal in sorted(answer)})

    # As in Algorithm 1, a subgoal serves its own community and those that it touches.
    edges = seen.edges()
    ends, neighbours = np.concatenate([edges, edges[:, ::-1]]).T
    chosen = np.isin(ends, list(answer))
    subgoals, served = np.tile(ends[chosen], 2), np.append(ends[chosen], neighbours[chosen])
    return serving(subgoals, communities[served], communities, seen.goals())


def plugin_options(
    function: UserFunction, communities: NDArray[Any], seen: Experience, params: Params
) -> list[Option]:
    answer, _ = _ask(function, seen, params, community=communities)
    if not (_is_group(answer) and all(isinstance(option, Option) for option in answer)):
        raise function.misread(answer, "a list of askac.Option")
    return list(answer)
