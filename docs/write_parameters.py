"""Write docs/parameters.md from the parameter model: python docs/write_parameters.py"""

from itertools import groupby
from pathlib import Path

from askac_core.agents.catalog import KINDS
from askac_core.params import SETTINGS, Setting

PAGE = Path(__file__).with_name("parameters.md")
INTRODUCTION = """\
# Parameters

A parameter has the same name in Python (`entropy_threshold=1.5`), on the command line
(`--entropy-threshold 1.5`), in a recipe and in the forms. Every result carries the values it used.

A value that you do not give comes from the preset, else from the agent, else from
[the world](worlds.md), else from these tables. A default marked † is one that worlds or agents
usually replace. A parameter marked ‡ is fixed once a session has started.

`preset="paper"` takes the paper's printed γ, α, ε and τ for the world, and trains subpolicies as
the paper does. [The method](method.md) says why our defaults differ.
"""


def readers(group: str) -> str:
    if group in ("run", "grid"):
        return "every agent" + " in a grid world" * (group == "grid")
    by_space: dict[str, list[str]] = {}
    for kind in KINDS:
        if group in kind.groups:
            by_space.setdefault(kind.space, []).append(f"`{kind.name}`")
    return "; ".join(f"{', '.join(names)} in {space} worlds" for space, names in by_space.items())


def row(setting: Setting) -> str:
    name = f"`{setting.name}`" + " ‡" * (not setting.live)
    default = f"`{setting.default}`" + " †" * setting.automatic
    return f"| {name} | {default} | {setting.range} | {setting.help} |"


def page() -> str:
    parts = [INTRODUCTION]
    for group, settings in groupby(SETTINGS.values(), lambda setting: setting.group):
        table = ["| Name | Default | Range | Meaning |", "|---|---|---|---|", *map(row, settings)]
        parts += [
            f"## {group.capitalize()}\n",
            f"Read by {readers(group)}.\n",
            "\n".join(table) + "\n",
        ]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
