"""A study's named methods as text: a line each, such as "Greedy: agent = aska, ε = 0"."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from askac_core.agents.catalog import LABELS
from askac_core.errors import InputError
from askac_core.figures.captions import parameter_named
from askac_core.figures.words import shown
from askac_core.params import SETTINGS

Methods = dict[str, dict[str, Any]]

METHOD_EXAMPLE = "Coarse: agent = askac, ρ = 0.1"


def methods_text(methods: Mapping[str, Mapping[str, Any]]) -> str:
    return "\n".join(
        f"{name}: {', '.join(f'{key} = {shown(value)}' for key, value in own.items())}"
        for name, own in methods.items()
    )


def methods_of(agents: Sequence[str] | None, text: str | None) -> Methods:
    """The agents and the lines of the text, by name. Empty if there is no text."""
    lines = list(filter(str.strip, (text or "").splitlines()))
    methods = {LABELS.get(agent, agent): {"agent": agent} for agent in agents or () if lines}
    for line in lines:
        name, _, choices = (part.strip() for part in line.rpartition(":"))
        pairs = [part.split("=") for part in re.split(r"[,;]\s*(?=[^,;=]+=)", choices) if part]
        if not name or any(len(pair) != 2 for pair in pairs):
            raise InputError(f"A method must be like {METHOD_EXAMPLE!r}, not {line!r}.")
        if name in methods:
            raise InputError(f"Two of the methods are called {name}.")
        methods[name] = dict(_assignment(word.strip(), value.strip()) for word, value in pairs)
    return methods


def _assignment(word: str, value: str) -> tuple[str, str]:
    """The screen's words, such as ρ and ASKAC+, do as well as rho and askac-plus."""
    agents = {label.lower(): name for name, label in LABELS.items()}
    name = parameter_named(word, list(SETTINGS))
    return name, agents.get(value.lower(), value) if name == "agent" else value
