"""How sessions are described in lists."""

import time
from collections.abc import Mapping
from typing import Any

from askac_core.agents.catalog import LABELS
from askac_core.figures.captions import assignment
from askac_core.figures.words import counted
from askac_core.session.store import Summary

_SPANS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def setup(agent: str, world: str, choices: Mapping[str, Any] | None) -> str:
    """A run in a line, such as "ASKAC in four-rooms · ρ = 0.5"."""
    chosen = [assignment(name, value) for name, value in (choices or {}).items()]
    if choices == {}:
        chosen = ["default parameters"]
    return " · ".join([f"{LABELS.get(agent, agent)} in {world}", *chosen]) if agent else ""


def about(summary: Summary) -> str:
    """A session's setup in a line, less what its name has said."""
    text = setup(summary.agent, summary.world, summary.choices)
    return text.removeprefix(f"{summary.name} · ")


def ago(then: float) -> str:
    seconds = time.time() - then
    if seconds > 30 * _SPANS[0][1]:
        return time.strftime("%Y-%m-%d", time.localtime(then)) if then else ""
    for unit, span in _SPANS:
        if seconds >= span:
            return f"{counted(int(seconds // span), unit)} ago"
    return "just now"


def size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:,.0f} kB"
