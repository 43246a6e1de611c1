"""Graph-based hierarchical reinforcement learning: ASKA, ASKAC and their baselines."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `askac --help` does not wait for numba.
_PUBLIC = {
    "DynaMo": "graphs.dynamo",
    "Breakpoint": "session.breakpoints",
    "InputError": "errors",
    "Option": "skills.option",
    "Session": "session.session",
    "Verdict": "record.reports",
    "criterion": "agents.plugins",
    "describe_env": "worlds.plugged",
    "detector": "agents.plugins",
    "discovery": "agents.plugins",
    "load": "experiments.api",
    "load_skills": "agents.saved_skills",
    "load_world": "worlds.catalog",
    "read_map": "worlds.maps",
    "make_env": "worlds.env",
    "open_session": "session.opening",
    "run": "experiments.api",
    "subgoal_rule": "agents.plugins",
    "sweep": "experiments.api",
    "tune": "experiments.tuning",
    "with_skills": "agents.skill_wrapper",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
