"""The methods that the paper compares with, built from its descriptions of them.

Each is ASKA with another source of skills: it learns values and subpolicies in just the same way.
scipy is imported where it is used, so that a process that runs no baseline starts sooner.
"""

from askac_core.agents.base import AgentKind
from askac_core.agents.baselines.betweenness import BetweennessPeaks, peak_subgoals
from askac_core.agents.baselines.components import StrongComponents
from askac_core.agents.baselines.hallways import Rooms, hallway_subgoals
from askac_core.agents.baselines.macrostates import Blocks, best_state_subgoals
from askac_core.agents.methods import DETECTORS, GROUPS, SUBGOAL_RULES
from askac_core.agents.tabular.askac import AskaAgent

DETECTORS.update(
    rooms=Rooms, betweenness=BetweennessPeaks, components=StrongComponents, blocks=Blocks
)
SUBGOAL_RULES.update(hallways=hallway_subgoals, peaks=peak_subgoals, best=best_state_subgoals)
GROUPS.update(
    betweenness=("discovery",),
    peaks=("betweenness",),
    components=("discovery", "components"),
    blocks=("macrostates",),
)

_SKILLS = ("learning", "skills")

KINDS = (
    AgentKind(
        "options",
        "Options",
        "Is told the rooms and doorways of the map, and has a skill to each doorway.",
        "discrete",
        _SKILLS,
        AskaAgent,
        {"detector": "rooms", "subgoal_rule": "hallways"},
        needs_map=True,
    ),
    AgentKind(
        "bc",
        "BC",
        "Skills to the states that the most shortest paths pass through, found once.",
        "discrete",
        (*_SKILLS, "discovery", "betweenness"),
        AskaAgent,
        {"detector": "betweenness", "subgoal_rule": "peaks", "discovery_episode": 1},
    ),
    AgentKind(
        "scc",
        "SCC",
        "Skills to the borders of the strongly connected parts of its graph, found once.",
        "discrete",
        (*_SKILLS, "discovery", "components"),
        AskaAgent,
        {"detector": "components"},
    ),
    AgentKind(
        "mmsc",
        "MMSC",
        "Is told the obstacle-free blocks of the map, and has a skill to the best state of each.",
        "discrete",
        (*_SKILLS, "macrostates"),
        AskaAgent,
        {"detector": "blocks", "subgoal_rule": "best", "intra_option": True},
        needs_map=True,
    ),
)
