"""Detectors, subgoal rules, discovery methods and criteria by name.

Baselines and plug-ins add theirs here.
"""

from collections.abc import Callable
from typing import Any

from askac_core.errors import InputError
from askac_core.params import Params
from askac_core.skills.communities import DynaMoDetector
from askac_core.skills.coupling import entropy_criterion
from askac_core.skills.interfaces import Criterion, Detector, Discovery, SubgoalRule
from askac_core.skills.subgoals import border_subgoals, goal_subgoals
from askac_core.skills.successions import succession_criterion
from askac_core.worlds.base import World

DETECTORS: dict[str, Callable[[World, Params], Detector]] = {
    "dynamo": lambda world, params: DynaMoDetector(params)
}
SUBGOAL_RULES: dict[str, SubgoalRule] = {"borders": border_subgoals, "goal": goal_subgoals}
DISCOVERIES: dict[str, Discovery] = {"none": lambda communities, seen, params: []}
# These read the graph's edges alone, so they are run again only when it has grown a good deal.
STRUCTURAL: set[str] = set()
# Each of ours has a compiled screen, and reads more of the situation than a plug-in is promised.
OWN_CRITERIA: dict[str, Any] = {"entropy": entropy_criterion, "successions": succession_criterion}
CRITERIA: dict[str, Criterion] = dict(OWN_CRITERIA)

# By the parameter that chooses among them.
METHODS: dict[str, dict[str, Any]] = {
    "detector": DETECTORS,
    "subgoal_rule": SUBGOAL_RULES,
    "discovery": DISCOVERIES,
    "criterion": CRITERIA,
}
# The groups of parameters that a method reads, by its name, whichever agent uses it.
GROUPS: dict[str, tuple[str, ...]] = {}


def check_methods(params: Params) -> None:
    for name, known in METHODS.items():
        if (chosen := getattr(params, name)) not in known:
            raise InputError(
                f"{name} must be one of {', '.join(known)}, not {chosen!r}. "
                "A method of your own is loaded with --plugin."
            )
