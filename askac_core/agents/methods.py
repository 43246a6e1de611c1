"""Detectors, subgoal rules and criteria by name. Baselines and plug-ins add theirs here."""

from collections.abc import Callable
from typing import Any

from askac_core.errors import InputError
from askac_core.params import Params
from askac_core.skills.interfaces import Criterion, Detector, SubgoalRule
from askac_core.worlds.base import World

DETECTORS: dict[str, Callable[[World, Params], Detector]] = {}
SUBGOAL_RULES: dict[str, SubgoalRule] = {}
CRITERIA: dict[str, Criterion] = {}

# By the parameter that chooses among them.
METHODS: dict[str, dict[str, Any]] = {
    "detector": DETECTORS,
    "subgoal_rule": SUBGOAL_RULES,
    "criterion": CRITERIA,
}


def check_methods(params: Params) -> None:
    for name, known in METHODS.items():
        if (chosen := getattr(params, name)) not in known:
            raise InputError(
                f"{name} must be one of {', '.join(known)}, not {chosen!r}. "
                "A method of your own is loaded with --plugin."
            )
