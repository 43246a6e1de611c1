"""Between Explore and the sessions: their worlds come here, and a sweep's runs go to Live."""

from askac_core.errors import InputError
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.sweeps.plans import SweepPlan
from askac_core.figures.captions import described
from askac_core.web.context import folder, workbench
from askac_core.web.explore.library import Library
from askac_core.web.urls import session_url
from askac_core.web.worlds.choices import choice_of, chosen_world, world_choices
from askac_core.worlds.base import World
from askac_core.worlds.catalog import load_world


def worlds_to_offer(sweep: str | None, plan: SweepPlan | None) -> tuple[dict[str, str], list[str]]:
    """The labels of the worlds that a sweep can have, and those to choose at first."""
    offered, chosen = world_choices(), []
    for place, (name, world) in enumerate(plan.worlds.items() if plan else ()):
        listed = choice_of(world.source) if name == world.source.name else None
        chosen.append(listed or f"sweep {sweep} {place}")
        offered.setdefault(chosen[-1], f"{name} (from this sweep)")
    return offered, chosen or ["four-rooms"]


def worlds_of(choices: list[str] | None) -> dict[str, World]:
    """Load the chosen worlds, by name. Two that share one are numbered."""
    worlds: dict[str, World] = {}
    for name, world in map(_world_of, choices or ()):
        worlds[f"{name} ({len(worlds) + 1})" if name in worlds else name] = world
    if not worlds:
        raise InputError("Choose a world.")
    return worlds


def _world_of(choice: str) -> tuple[str, World]:
    match str(choice).split():
        case ["sweep", sweep, place]:
            name, source = list(Library(folder()).result(sweep).worlds.items())[int(place)]
            return name, load_world(source)
    world = chosen_world(choice)
    return world.name, world


def run_url(sweep: SweepData, number: int) -> str:
    """Make a run again as a session. It stands at its end, from where it can be stepped back."""
    run, plan = sweep.rerun(number), sweep.plan
    where = plan.conditions[number % len(plan.conditions)] | {"seed": run.params.seed}
    where.pop("world", None)
    name = f"{plan.world_name(number)}: {described(where)}"
    return session_url(workbench().create(run.recording(), name))
