"""Algorithm 1: the borders of communities become subgoals."""

import numpy as np

from askac_core.compiled import Ints, kernel
from askac_core.params import Params
from askac_core.skills.interfaces import Experience, Subgoals

MAX_MEMBERS = 3_000_000  # of all initiation sets together; the paper's worlds need under 30,000


def border_subgoals(communities: Ints, seen: Experience, params: Params) -> Subgoals:
    """Algorithm 1. Each end of an edge between two communities is a subgoal for the states of
    both, and a goal is one for the states of its own."""
    u, v = seen.edges().T
    crossing = communities[u] != communities[v]
    u, v, goals = u[crossing], v[crossing], seen.goals()
    subgoals = np.concatenate([u, u, v, v, goals])
    served = communities[np.concatenate([u, v, u, v, goals])]
    return serving(subgoals, served, communities, goals)


def goal_subgoals(communities: Ints, seen: Experience, params: Params) -> Subgoals:
    """Only the goals, each for the states of its own community, as in Algorithm 1."""
    return serving(seen.goals(), communities[seen.goals()], communities, seen.goals())


def serving(subgoals: Ints, served: Ints, communities: Ints, goals: Ints) -> Subgoals:
    """Skills, given that each of `subgoals` can be aimed at from all of a `served` community."""
    size = len(communities)
    pairs = np.sort((served * np.int64(size) + subgoals)[served >= 0])
    pairs = np.concatenate([pairs[:1], pairs[1:][pairs[1:] > pairs[:-1]]])  # np.unique is slower
    served, subgoals = np.divmod(pairs, size)
    population = np.bincount(communities + 1)[1:]
    if population[served].sum() > MAX_MEMBERS:
        kept = np.isin(subgoals, _thinned(subgoals, served, population, goals))
        served, subgoals = served[kept], subgoals[kept]

    states = np.bincount(subgoals).nonzero()[0]
    skills = states.searchsorted(subgoals)
    bounds = np.zeros(len(states) + 1, np.int64)
    bounds[1:] = np.bincount(skills, population[served]).cumsum()
    members = np.empty(bounds[-1], np.int32)
    first_pair = np.searchsorted(served, np.arange(len(population) + 1))
    _fill(members, bounds.copy(), communities.astype(np.int64), first_pair, skills)
    return Subgoals(states.astype(np.int32), bounds, members)


def _thinned(subgoals: Ints, served: Ints, population: Ints, goals: Ints) -> Ints:
    """The subgoals that fit in memory: the goals, then an even share of every border."""
    states, skills = np.unique(subgoals, return_inverse=True)
    # Subgoals that serve the same communities are on the same border.
    border = np.bincount(skills, scattered(served))
    _, border, width = np.unique(border, return_inverse=True, return_counts=True)
    rank = np.where(np.isin(states, goals), -1, width[border] * scattered(states))
    order = np.argsort(rank, kind="stable")
    return states[order[np.bincount(skills, population[served])[order].cumsum() <= MAX_MEMBERS]]


def scattered(numbers: Ints) -> Ints:
    """A number in [0, 1) for each that looks random but is the same every time."""
    return (np.sqrt(numbers + 2.0) * 1e6 * np.pi) % 1


@kernel
def _fill(members: Ints, ends: Ints, communities: Ints, first_pair: Ints, skills: Ints) -> None:
    for state in range(len(communities)):
        community = communities[state]
        if community >= 0:
            for skill in skills[first_pair[community] : first_pair[community + 1]]:
                members[ends[skill]] = state
                ends[skill] += 1
