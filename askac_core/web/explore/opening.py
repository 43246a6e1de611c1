"""Between Explore and the sessions: their worlds come here, and a sweep's runs go to Live."""

from askac_core.errors import InputError
from askac_core.experiments.sweeps.plans import Plan
from askac_core.figures.captions import described
from askac_core.service.commands import Seek
from askac_core.web.context import folder, workbench
from askac_core.web.explore.library import Library
from askac_core.web.urls import session_url
from askac_core.worlds.base import World
from askac_core.worlds.catalog import BUILT_IN, is_built_in, load_world


def world_choices(sweep: str | None, plan: Plan | None) -> tuple[dict[str, str], str]:
    """The built-in worlds, those that sessions hold and that of a sweep; and the one to offer."""
    choices = {name: name for name in BUILT_IN} | {
        f"session {session.id}": f"{session.world} (from {session.name})"
        for session in workbench().sessions()
        if session.world not in BUILT_IN and not session.problem
    }
    if plan is None:
        return choices, "four-rooms"
    if is_built_in(plan.world):
        return choices, plan.world.name
    return choices | {f"sweep {sweep}": f"{plan.world.name} (from this sweep)"}, f"sweep {sweep}"


def world_of(choice: str) -> World:
    """What comes from the browser is never taken for a path."""
    match str(choice).split():
        case ["session", session]:
            return workbench().view(session).recipe.world
        case ["sweep", sweep]:
            return load_world(Library(folder()).result(sweep).world)
        case [name] if name in BUILT_IN:
            return load_world(name)
    raise InputError("Choose a world.")


def run_url(plan: Plan, run: int) -> str:
    """Make a session of one run. It goes to its end, from where it can be stepped back."""
    plan.check_repeatable()
    recipe = plan.recipe_of(run)
    where = {name: getattr(recipe.params, name) for name in (*plan.axes, "seed")}
    session = workbench().create(recipe, f"{plan.world.name}: {described(where)}")
    workbench().send(session, Seek(episode=recipe.params.episodes + 1))
    return session_url(session)
