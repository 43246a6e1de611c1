"""Agents for continuous worlds."""

from askac_core.agents.base import AgentKind
from askac_core.agents.continuous.askac import ContinuousAskaAgent, ContinuousAskacAgent, GslAgent
from askac_core.agents.continuous.chaining import ChainingAgent
from askac_core.agents.continuous.replay_q import ReplayAgent
from askac_core.agents.continuous.sarsa import SarsaAgent

_FLAT = ("learning", "aggregation", "features", "approximation")
_SKILLS = (*_FLAT, "replay", "approximate skills", "given skills")
_COMMUNITIES = (*_SKILLS, "communities", "methods")
_RATES = {"alpha": 0.5, "epsilon": 0.05, "epsilon_decay": 0.985}

KINDS = (
    AgentKind(
        "askac",
        "ASKAC",
        "Skills between the communities of the connectivity graph, coupled into complexes.",
        "continuous",
        (*_COMMUNITIES, "coupling"),
        ContinuousAskacAgent,
        _RATES,
    ),
    AgentKind(
        "aska",
        "ASKA",
        "Skills between the communities of the connectivity graph, without coupling.",
        "continuous",
        _COMMUNITIES,
        ContinuousAskaAgent,
        _RATES,
    ),
    AgentKind(
        "gsl",
        "GSL",
        "Skills between communities that are found once and never revised.",
        "continuous",
        (*_COMMUNITIES, "gsl"),
        GslAgent,
        _RATES,
    ),
    AgentKind(
        "skill-chaining",
        "Skill chaining",
        "A skill to the goal, then one to where that can start, and so on back to the start.",
        "continuous",
        (*_SKILLS, "chaining"),
        ChainingAgent,
        _RATES,
    ),
    AgentKind(
        "replay-q",
        "Replay Q",
        "Q(λ) with the same features and replay as ASKAC, and no skills.",
        "continuous",
        (*_FLAT, "replay"),
        ReplayAgent,
        _RATES | {"alpha": 0.55, "trace_decay": 0.65, "goal_worth": 160, "action_gap": 0.3},
    ),
    AgentKind(
        "sarsa",
        "Sarsa(λ)",
        "Learns from each step once, with no replay and no skills.",
        "continuous",
        _FLAT,
        SarsaAgent,
        _RATES
        | {"alpha": 0.9, "alpha_decay": 1, "epsilon": 0.08, "trace_decay": 0.9, "goal_worth": 500},
    ),
)
