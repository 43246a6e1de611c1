"""How the paper's printed parameters differ from our defaults."""

from typing import Any

from askac_core.agents.recipe import Recipe, both_presets


def preset_differences(recipe: Recipe) -> dict[str, tuple[Any, Any]]:
    """Ours and the paper's, for each parameter that matters to this agent in this world."""
    ours, paper = map(dict, both_presets(recipe.world, recipe.params.agent))
    names = (setting.name for setting in recipe.settings if setting.name != "preset")
    return {name: (ours[name], paper[name]) for name in names if ours[name] != paper[name]}
