"""Agents for discrete worlds."""

from askac_core.agents.base import AgentKind
from askac_core.agents.tabular.askac import AskaAgent, AskacAgent
from askac_core.agents.tabular.askac_plus import AskacPlusAgent
from askac_core.agents.tabular.q_learning import QLearningAgent
from askac_core.agents.tabular.sweeping import SweepingAgent

_SKILLS = ("learning", "communities", "methods")
_OPTIMISM_EXPLORES = {"epsilon": 0.0}

KINDS = (
    AgentKind(
        "askac",
        "ASKAC",
        "Skills to the borders of communities, coupled into complexes.",
        "discrete",
        (*_SKILLS, "skills", "coupling"),
        AskacAgent,
    ),
    AgentKind(
        "aska",
        "ASKA",
        "Skills to the borders of communities, without coupling.",
        "discrete",
        (*_SKILLS, "skills"),
        AskaAgent,
    ),
    AgentKind(
        "askac-plus",
        "ASKAC+",
        "Not in the paper: plans on its graph, and couples the skills that it uses in a row.",
        "discrete",
        (*_SKILLS, "planning", "coupling"),
        AskacPlusAgent,
        {**_OPTIMISM_EXPLORES, "criterion": "successions"},
    ),
    AgentKind(
        "q-learning",
        "Q-learning",
        "One value for each state and action, and no skills.",
        "discrete",
        ("learning",),
        QLearningAgent,
    ),
    AgentKind(
        "prioritized-sweeping",
        "Prioritized sweeping",
        "Plans on its graph, without skills.",
        "discrete",
        ("learning", "planning"),
        SweepingAgent,
        _OPTIMISM_EXPLORES,
    ),
)
