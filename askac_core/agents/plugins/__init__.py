"""A user's own discovery method, detector, subgoal rule or coupling criterion, in plain Python.

Code comes only from the user's own process or command line. Recipes, results and sessions hold
nothing but its name.
"""

from askac_core.agents.plugins.function import traceback_text
from askac_core.agents.plugins.registry import (
    REGISTERED,
    criterion,
    detector,
    discovery,
    fingerprints,
    load,
    named,
    subgoal_rule,
)
from askac_core.agents.plugins.transport import bundle, install

__all__ = [
    "REGISTERED",
    "bundle",
    "criterion",
    "detector",
    "discovery",
    "fingerprints",
    "install",
    "load",
    "named",
    "subgoal_rule",
    "traceback_text",
]
