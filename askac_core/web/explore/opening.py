"""Between Explore and the sessions: their worlds come here, and a sweep's runs go to Live."""

from askac_core.errors import InputError
from askac_core.experiments.plans import Plan
from askac_core.web.context import workbench
from askac_core.web.explore.view import condition_label
from askac_core.web.urls import session_url
from askac_core.worlds.base import World
from askac_core.worlds.catalog import BUILT_IN, load_world

_OF_SESSION = "session "


def world_choices() -> dict[str, str]:
    """The built-in worlds, and each other one that a session holds."""
    own = {
        _OF_SESSION + session.id: f"{session.world} (from {session.name})"
        for session in workbench().sessions()
        if session.world not in BUILT_IN and not session.problem
    }
    return {name: name for name in BUILT_IN} | own


def world_of(choice: str) -> World:
    """What comes from the browser is never taken for a path."""
    if choice in BUILT_IN:
        return load_world(choice)
    if str(choice).startswith(_OF_SESSION):
        return workbench().view(choice.removeprefix(_OF_SESSION)).recipe.world
    raise InputError("Choose a world.")


def run_url(plan: Plan, run: int) -> str:
    """Make a session of one run. It goes to its end, from where it can be stepped back."""
    plan.check_repeatable()
    recipe = plan.recipe_of(run)
    where = {name: getattr(recipe.params, name) for name in (*plan.axes, "seed")}
    session = workbench().create(recipe, f"{plan.world.name}: {condition_label(where)}")
    workbench().seek(session, episode=recipe.params.episodes + 1)
    return session_url(session)
