"""How the two presets differ from each other, and a run from its preset."""

from typing import Any

from askac_core.agents.recipe import Recipe, both_presets


def preset_differences(recipe: Recipe) -> dict[str, tuple[Any, Any]]:
    """The default and the paper's value of each parameter that this agent reads in this world."""
    usual, paper = map(dict, both_presets(recipe.world, recipe.params.agent))
    names = (s.name for s in recipe.settings if s.name != "preset" and s.name in usual)
    return {name: (usual[name], paper[name]) for name in names if usual[name] != paper[name]}


def departures(recipe: Recipe) -> dict[str, Any]:
    """The values that are not the preset's. Any seed and any length of run go with a preset."""
    free = ("agent", "preset", "seed", "episodes")
    return {name: value for name, value in recipe.choices.items() if name not in free}
