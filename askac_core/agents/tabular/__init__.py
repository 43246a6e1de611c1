"""Agents for discrete worlds."""

from typing import Any

from askac_core.agents.base import AgentKind
from askac_core.agents.tabular.askac import AskaAgent, AskacAgent
from askac_core.agents.tabular.askac_plus import AskacPlusAgent
from askac_core.agents.tabular.q_learning import QLearningAgent
from askac_core.agents.tabular.sweeping import SweepingAgent

_LEARNS = ("learning", "tasks", "tabular learning")
_HAS_SKILLS = ("goal skill", "given skills")
_FINDS_SKILLS = ("communities", "methods", "options")
LEARNS_SKILLS = (*_LEARNS, *_HAS_SKILLS, "skills")
# Q-learning has these too. They come close to its tuned rates, and also suit a random world.
_RATES = {
    "alpha": 1.0,
    "alpha_random": 0.05,
    "epsilon": 0.2,
    "epsilon_decay": 0.98,
    "epsilon_decay_random": 0.9995,
}
# Of the one learner that ASKA, ASKAC and every baseline with skills share. See docs/method.md.
DEPARTURES: dict[str, Any] = {
    **_RATES,
    "frontier_episodes": 128,
    "search_when_cut_off": True,
    "prefer_longer": True,
    "revalue_after": 32,
}
_OPTIMISM_EXPLORES = {"epsilon": 0.0}

KINDS = (
    AgentKind(
        "askac",
        "ASKAC",
        "Skills to the borders of communities, coupled into complexes.",
        "discrete",
        (*LEARNS_SKILLS, *_FINDS_SKILLS, "coupling", "tabular coupling"),
        AskacAgent,
        departures=DEPARTURES | {"complex_lead": 2.0},
    ),
    AgentKind(
        "aska",
        "ASKA",
        "Skills to the borders of communities, without coupling.",
        "discrete",
        (*LEARNS_SKILLS, *_FINDS_SKILLS),
        AskaAgent,
        departures=DEPARTURES,
    ),
    AgentKind(
        "askac-plus",
        "ASKAC+",
        "Not in the paper: plans on its graph, and couples the skills that it uses in a row.",
        "discrete",
        ("learning", "tasks", "planning", *_HAS_SKILLS, *_FINDS_SKILLS, "coupling"),
        AskacPlusAgent,
        {**_OPTIMISM_EXPLORES, "criterion": "successions"},
    ),
    AgentKind(
        "q-learning",
        "Q-learning",
        "One value for each state and action, and no skills.",
        "discrete",
        _LEARNS,
        QLearningAgent,
        departures=_RATES,
    ),
    AgentKind(
        "prioritized-sweeping",
        "Prioritized sweeping",
        "Plans on its graph, without skills.",
        "discrete",
        ("learning", "tasks", "planning"),
        SweepingAgent,
        _OPTIMISM_EXPLORES,
    ),
)
