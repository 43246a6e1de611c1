"""Controls, which discover nothing: a method must beat these before it earns any credit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.baselines.discovery import nearest_starts
from askac_core.params import Params
from askac_core.skills.interfaces import Experience, Subgoals
from askac_core.skills.subgoals import goal_subgoals, scattered, serving


def goal_from_everywhere(communities: NDArray[Any], seen: Experience, params: Params) -> Subgoals:
    goals, one_region = seen.goals(), np.where(communities >= 0, 0, -1)
    return serving(goals, np.zeros_like(goals), one_region, goals)


def random_subgoals(communities: NDArray[Any], seen: Experience, params: Params) -> Subgoals:
    """Random states of the graph, beside the usual skill to the goal.

    Each state has one rank for the whole run, so the choice changes little as the graph grows.
    """
    states = np.setdiff1d(seen.edges(), seen.goals())
    ranks = scattered(states + float(params.seed % 1000) * seen.size + params.seed / 2**32)
    chosen = states[np.argsort(ranks)[: params.random_subgoals]]
    goals = goal_subgoals(communities, seen, params)
    to_goals = dict(
        zip(goals.states.tolist(), np.split(goals.members, goals.bounds[1:]), strict=False)
    )
    return Subgoals.of(dict(sorted((nearest_starts(chosen, seen, params) | to_goals).items())))
