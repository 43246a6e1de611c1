"""The methods that the paper compares with, the field's later ones, and controls.

Each is ASKA with another source of skills: it learns values and subpolicies in just the same way.
scipy is imported where it is used, so that a process that runs no baseline starts sooner.
"""

from collections.abc import Mapping
from typing import Any

from askac_core.agents.base import AgentKind
from askac_core.agents.baselines.betweenness import BetweennessPeaks, peak_subgoals
from askac_core.agents.baselines.components import StrongComponents
from askac_core.agents.baselines.controls import goal_from_everywhere, random_subgoals
from askac_core.agents.baselines.hallways import Rooms, hallway_subgoals
from askac_core.agents.baselines.louvain import louvain_options
from askac_core.agents.baselines.macrostates import Blocks, best_state_subgoals
from askac_core.agents.baselines.spectral import covering_options, eigenoptions
from askac_core.agents.methods import DETECTORS, DISCOVERIES, GROUPS, STRUCTURAL, SUBGOAL_RULES
from askac_core.agents.tabular import DEPARTURES, LEARNS_SKILLS
from askac_core.agents.tabular.askac import AskaAgent

DETECTORS.update(
    rooms=Rooms, betweenness=BetweennessPeaks, components=StrongComponents, blocks=Blocks
)
SUBGOAL_RULES.update(
    hallways=hallway_subgoals,
    peaks=peak_subgoals,
    best=best_state_subgoals,
    everywhere=goal_from_everywhere,
    random=random_subgoals,
)
DISCOVERIES.update(louvain=louvain_options, eigenoptions=eigenoptions, covering=covering_options)
STRUCTURAL.update(("louvain", "eigenoptions", "covering"))
GROUPS.update(
    betweenness=("one look",),
    peaks=("reach",),
    components=("one look", "components"),
    blocks=("macrostates",),
    goal=("communities",),  # the skill to the goal starts in the goal's community
    random=("random subgoals", "reach", "communities"),
    louvain=("louvain",),
    eigenoptions=("eigenoptions",),
    covering=("covering options",),
)


def _baseline(
    name: str,
    label: str,
    description: str,
    needs_map: bool = False,
    departures: Mapping[str, Any] = DEPARTURES,
    **defaults: Any,
) -> AgentKind:
    methods = (defaults.get(kind, "") for kind in ("detector", "subgoal_rule", "discovery"))
    groups = (*LEARNS_SKILLS, *(group for method in methods for group in GROUPS.get(method, ())))
    return AgentKind(
        name, label, description, "discrete", groups, AskaAgent, defaults, departures, needs_map
    )


KINDS = (
    _baseline(
        "options",
        "Options",
        "Is told the rooms and doorways of the map, and has a skill to each doorway.",
        needs_map=True,
        detector="rooms",
        subgoal_rule="hallways",
    ),
    _baseline(
        "bc",
        "BC",
        "Skills to the states that the most shortest paths pass through, found once.",
        detector="betweenness",
        subgoal_rule="peaks",
        discovery_episode=1,
        skill_reach=100,
    ),
    _baseline(
        "scc",
        "SCC",
        "Skills to the borders of the strongly connected parts of its graph, found once.",
        # It needs the traffic of a walk: a search of the frontier uses every edge alike.
        departures=DEPARTURES | {"frontier_episodes": 0, "intra_option": True},
        detector="components",
        discovery_episode=1,
    ),
    _baseline(
        "mmsc",
        "MMSC",
        "Is told the obstacle-free blocks of the map, and has a skill to the best state of each.",
        needs_map=True,
        detector="blocks",
        subgoal_rule="best",
        intra_option=True,
    ),
    _baseline(
        "louvain",
        "Louvain",
        "A level of skills between neighbouring clusters for each of Louvain's levels.",
        discovery="louvain",
        intra_option=True,
        subgoal_rule="goal",
    ),
    _baseline(
        "eigenoptions",
        "Eigenoptions",
        "Skills that climb the smoothest eigenvectors of the graph's Laplacian.",
        discovery="eigenoptions",
        intra_option=True,
        subgoal_rule="goal",
    ),
    _baseline(
        "covering-options",
        "Covering options",
        "Skills between the pairs of states that the graph connects worst.",
        discovery="covering",
        intra_option=True,
        subgoal_rule="goal",
    ),
    _baseline(
        "goal-only",
        "Goal only",
        "A control: one skill to the goal, from everywhere. It discovers nothing.",
        subgoal_rule="everywhere",
    ),
    _baseline(
        "random-subgoals",
        "Random subgoals",
        "A control: skills to states that are chosen at random.",
        subgoal_rule="random",
        intra_option=True,
    ),
)
