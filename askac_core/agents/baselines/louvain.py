"""Louvain skills (Evans and Şimşek, 2023): a level of skills for each level of clusters."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.compiled import NONE, Floats, Ints, Records, kernel
from askac_core.graphs.dynamo import louvain_levels
from askac_core.params import Params
from askac_core.skills.interfaces import Experience
from askac_core.skills.option import Option, policy_rows
from askac_core.skills.option_set import joined_rows
from askac_core.skills.solving import OptionSolver
from askac_core.skills.subgoals import MAX_MEMBERS
from askac_core.skills.table import ENTRY

SMALLEST_MEAN_CLUSTER = 4  # states
MOST_CLUSTERS = 2_000  # in one level


class _Skill(NamedTuple):
    option: Option
    forecast: Records  # ENTRY rows: where it ends from each state, and in how many hops


def louvain_options(communities: NDArray[Any], seen: Experience, params: Params) -> list[Option]:
    """From each cluster into each neighbour. A higher skill chooses among the level below."""
    solver, moves = OptionSolver(seen.graph, params), seen.transitions()
    options: list[Option] = []
    below: list[_Skill] = []
    for level, labels in enumerate(kept_levels(seen, params), 1):
        members = np.split(
            np.argsort(labels, kind="stable").astype(np.int32), np.bincount(labels + 1).cumsum()
        )[1:]
        inside = defaultdict(list)
        for skill in below:
            inside[labels[skill.option.rows["state"][0]]].append(skill)
        below = []
        for source, target in _neighbours(labels, moves["state"], moves["next_state"]).tolist():
            name = f"level {level}: cluster {source} to {target}"
            if level == 1:
                option = solver.reaching(members[target], members[source], name)
                actions = option.rows
            else:
                option, actions = _choosing(inside[source], members[source], members[target], name)
            if len(option.rows):
                below.append(_Skill(option, solver.forecast(actions)))
        options += [skill.option for skill in below]
    return options


def kept_levels(seen: Experience, params: Params) -> list[Ints]:
    """Each state's cluster at each level, finest first, less those of tiny or too many clusters."""
    edges, rows = seen.edges(), 0
    levels: list[Ints] = []
    for labels in reversed(louvain_levels(edges, seen.size, params.louvain_rho, params.seed)):
        sizes = np.bincount(labels + 1)[1:]
        rows += sizes[_neighbours(labels, edges.ravel(), edges[:, ::-1].ravel())[:, 0]].sum()
        if sizes.mean() < SMALLEST_MEAN_CLUSTER or len(sizes) > MOST_CLUSTERS or rows > MAX_MEMBERS:
            break
        levels.insert(0, labels)
    return levels


def _neighbours(labels: Ints, tails: Ints, heads: Ints) -> Ints:
    """The (source, target) pairs of clusters that some move joins."""
    sources, targets = labels[tails].astype(np.int64), labels[heads]
    crossing = (sources != targets) & (sources != NONE) & (targets != NONE)
    return np.column_stack(
        np.divmod(np.unique((sources * len(labels) + targets)[crossing]), len(labels))
    )


def _choosing(parts: list[_Skill], source: Ints, target: Ints, name: str) -> tuple[Option, Records]:
    """The skill that reaches `target` in the fewest steps by these parts, and its plain actions."""
    if not parts:
        return Option({}), policy_rows([])
    runs = joined_rows((part.forecast for part in parts), ENTRY)
    owners = np.repeat(np.arange(len(parts)), [len(part.forecast) for part in parts])
    # Places are those of `source`, then one for the target and one for anywhere else.
    ends = source.searchsorted(runs["end"])
    ends[source.take(ends, mode="clip") != runs["end"]] = len(source) + 1
    ends[np.isin(runs["end"], target)] = len(source)
    steps, chosen = np.full(len(source) + 2, np.inf), np.full(len(source), NONE)
    steps[len(source)] = 0
    _relax(source.searchsorted(runs["state"]), ends, runs["hops"].astype(float), steps, chosen)

    states, chosen = source[chosen != NONE], chosen[chosen != NONE]
    rows = policy_rows(states)
    used, rows["part"] = np.unique(owners[chosen], return_inverse=True)
    option = Option.of_rows(rows, target, name, [parts[part].option for part in used])
    return option, policy_rows(states, runs["action"][chosen])


@kernel
def _relax(starts: Ints, ends: Ints, hops: Floats, steps: Floats, chosen: Ints) -> None:
    """Find the fewest steps from each place, and the run of a part that begins them."""
    improved = True
    while improved:
        improved = False
        for run in range(len(starts)):
            if hops[run] + steps[ends[run]] < steps[starts[run]]:
                steps[starts[run]], chosen[starts[run]] = hops[run] + steps[ends[run]], run
                improved = True
