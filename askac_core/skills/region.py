"""A skill's own small task: its initiation set, and the known ways to its targets."""

from typing import NamedTuple

import numpy as np

from askac_core.compiled import Ints, Record, Records, fields, helper, kernel
from askac_core.graphs.transitions import END, TransitionGraph
from askac_core.skills.interfaces import Subgoals

OUTSIDE, UNREACHED = 0, -1  # in place of a number of hops
CELL = fields(
    cost=float, reward=float, discount=float, hops=np.int32, action=np.int16, target=np.bool_
)


class SkillRegion(NamedTuple):
    """Scratch space for one skill at a time. Between uses, all is OUTSIDE and none a target."""

    cells: Records  # by state
    order: Ints  # the targets, and then the states that can reach one, nearest first

    @classmethod
    def empty(cls, size: int) -> "SkillRegion":
        return cls(np.zeros(size, CELL), np.zeros(size + 1, np.int32))


@helper
def search_back(region: SkillRegion, graph: TransitionGraph, targets: int) -> int:
    """Give hops to the UNREACHED states that can reach a target alive, and add them to the order.

    The order starts with so many targets, which this marks. Returns its new length.
    """
    cells = region.cells
    for target in region.order[:targets]:
        cells[target].hops, cells[target].target = OUTSIDE, True
    count, done = targets, 0
    while done < count:
        target, done = region.order[done], done + 1
        index, hops = graph.places[target].first_arrival, cells[target].hops + 1
        while index != END:
            outcome = graph.outcomes[index]
            # Without a branch, which the processor could not predict.
            cell = cells[outcome.state]
            new = (cell.hops == UNREACHED) & leads_on(outcome, cells)
            cell.hops += new * (hops - UNREACHED)
            region.order[count] = outcome.state
            count += new
            index = outcome.next_arrival
    return count


@helper
def leads_on(outcome: Record, cells: Records) -> bool:
    """Whether an outcome is of use: the episode goes on, or succeeds at a target."""
    return not outcome.terminal or (outcome.success and cells[outcome.next_state].target)


def reachable(
    skills: Subgoals, graph: TransitionGraph, region: SkillRegion, known: Subgoals
) -> tuple[Subgoals, Ints]:
    """The skills without their subgoals and without states that cannot reach those.

    Also returns a flag for each state that was left out of some skill for that reason. A skill that
    is among the `known` ones, which this gave earlier, is not searched again.
    """
    kept = Subgoals(skills.states.copy(), skills.bounds.copy(), skills.members.copy())
    stranded, twins = np.zeros(len(region.cells), bool), known.states.searchsorted(skills.states)
    count = _keep_reachable(skills, known, twins, graph, region, kept, stranded)
    members = kept.members[: kept.bounds[count]]
    return Subgoals(kept.states[:count], kept.bounds[: count + 1], members), stranded


@kernel
def _keep_reachable(
    skills: Subgoals,
    known: Subgoals,
    twins: Ints,
    graph: TransitionGraph,
    region: SkillRegion,
    kept: Subgoals,
    stranded: Ints,
) -> int:
    kept_skills = count = 0
    for skill, subgoal in enumerate(skills.states):
        candidates = skills.members[skills.bounds[skill] : skills.bounds[skill + 1]]
        searched = not _is_known(known, twins[skill], subgoal, candidates)
        if searched:
            for state in candidates:
                region.cells[state].hops = UNREACHED
            region.order[0] = subgoal
            search_back(region, graph, 1)
            region.cells[subgoal].target = False
        for state in candidates:
            unreached = searched and region.cells[state].hops == UNREACHED
            kept.members[count] = state
            count += state != subgoal and not unreached
            stranded[state] |= unreached
            region.cells[state].hops = OUTSIDE
        if count > kept.bounds[kept_skills]:
            kept.states[kept_skills], kept.bounds[kept_skills + 1] = subgoal, count
            kept_skills += 1
    return kept_skills


@helper
def _is_known(known: Subgoals, twin: int, subgoal: int, candidates: Ints) -> bool:
    if twin == len(known.states) or known.states[twin] != subgoal:
        return False
    index, stop = known.bounds[twin], known.bounds[twin + 1]
    for state in candidates:
        if state != subgoal:
            if index == stop or known.members[index] != state:
                return False
            index += 1
    return index == stop
