"""How sessions are described in lists."""

import time
from collections.abc import Mapping
from typing import Any

from askac_core.agents.catalog import LABELS
from askac_core.figures.captions import assignment
from askac_core.figures.words import counted
from askac_core.session.store import Summary

_SPANS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def setup(agent: str, world: str, choices: Mapping[str, Any] | None, name: str = "") -> str:
    """A run in a line, such as "ASKAC in four-rooms · ρ = 0.5", less what its `name` says."""
    chosen = [assignment(key, value) for key, value in (choices or {}).items()]
    if choices == {}:
        chosen = ["default parameters"]
    line = " · ".join([f"{LABELS.get(agent, agent)} in {world}", *chosen]) if agent else ""
    return line.removeprefix(f"{name} · ")


def about(summary: Summary) -> str:
    return setup(summary.agent, summary.world, summary.choices, summary.name)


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
