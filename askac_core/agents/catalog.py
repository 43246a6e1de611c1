"""The agents, by name."""

from askac_core.agents import baselines, continuous, tabular
from askac_core.agents.base import AgentKind
from askac_core.agents.baselines.floor_plan import MappedWorld
from askac_core.agents.methods import GROUPS, METHODS
from askac_core.agents.plugins import REGISTERED
from askac_core.errors import InputError
from askac_core.params import SETTINGS, Params, Setting
from askac_core.worlds.base import DiscreteWorld, World

KINDS: tuple[AgentKind, ...] = (
    *tabular.KINDS,
    *baselines.KINDS,
    *continuous.KINDS,
)
LABELS = {kind.name: kind.label for kind in KINDS}


def agents_for(world: World) -> dict[str, AgentKind]:
    space = "discrete" if isinstance(world, DiscreteWorld) else "continuous"
    has_map = isinstance(world, MappedWorld)
    suited = (kind for kind in KINDS if kind.space == space and (has_map or not kind.needs_map))
    return {kind.name: kind for kind in suited}


def agent_kind(name: str, world: World) -> AgentKind:
    kinds = agents_for(world)
    if name not in kinds:
        raise InputError(f"agent must be one of {', '.join(kinds)} in {world.name}, not {name!r}.")
    return kinds[name]


def settings_of(world: World, params: Params) -> list[Setting]:
    """The parameters that an agent reads in a world, with those of the methods that it uses."""
    groups = {"run", world.source.kind, *agent_kind(params.agent, world).groups}
    methods = [(kind, getattr(params, kind)) for kind in METHODS if SETTINGS[kind].group in groups]
    groups.update(*(GROUPS.get(name, ()) for _, name in methods))
    plugins = [REGISTERED[method] for method in methods if method in REGISTERED]
    if any(plugin.reads_params for plugin in plugins):
        groups.update(*GROUPS.values())
    ours = [SETTINGS[name] for name in Params.model_fields if SETTINGS[name].group in groups]
    return ours + [setting for plugin in plugins for setting in plugin.settings.values()]
