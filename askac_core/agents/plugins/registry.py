"""Giving users' functions a name among our own methods."""

import hashlib
import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from askac_core.agents import given_skills
from askac_core.agents.methods import METHODS
from askac_core.agents.plugins.function import UserFunction
from askac_core.agents.plugins.on_graphs import PluginDetector, plugin_options, plugin_subgoals
from askac_core.agents.plugins.on_situations import plugin_verdict
from askac_core.errors import InputError
from askac_core.params import SETTINGS
from askac_core.worlds.plugged import run_plugin

Function = TypeVar("Function", bound=Callable[..., Any])

_ADAPTERS: dict[str, Callable[[UserFunction], Any]] = {
    "detector": lambda function: lambda world, params: PluginDetector(function),
    "subgoal_rule": lambda function: partial(plugin_subgoals, function),
    "discovery": lambda function: partial(plugin_options, function),
    "criterion": lambda function: partial(plugin_verdict, function),
}

REGISTERED: dict[tuple[str, str], UserFunction] = {}  # by kind and name
_SOURCES: dict[tuple[str, str], bytes] = {}


def detector(function: Function) -> Function:
    """Register a function from a networkx graph to its communities, under its own name.

    >>> import askac_core as askac, networkx as nx
    >>> @askac.detector
    ... def greedy(graph, rho):
    ...     return nx.community.greedy_modularity_communities(graph, resolution=rho)
    >>> askac.run("two-rooms", detector="greedy", episodes=5).summary["communities"] > 1
    True
    """
    return register("detector", _name_of(function), function)


def subgoal_rule(function: Function) -> Function:
    """Register a function from a networkx graph to its subgoals, under its own name.

    >>> import askac_core as askac
    >>> @askac.subgoal_rule
    ... def goals_alone(graph):
    ...     return [node for node in graph if graph.nodes[node]["goal"]]
    >>> askac.run("two-rooms", subgoal_rule="goals_alone", episodes=5).summary["skills"]
    1
    """
    return register("subgoal_rule", _name_of(function), function)


def discovery(function: Function) -> Function:
    """Register a function from a networkx graph to a list of options, under its own name.

    >>> import askac_core as askac
    >>> @askac.discovery
    ... def lowest(graph, k=4):
    ...     return [askac.Option.to({node}) for node in sorted(graph)[:k]]
    >>> len(askac.run("two-rooms", "aska", discovery="lowest", goal_skill=False).skills)
    4
    """
    return register("discovery", _name_of(function), function)


def criterion(function: Function) -> Function:
    """Register a function that says which skills to couple at a decision, under its own name.

    >>> import askac_core as askac
    >>> @askac.criterion
    ... def never(situation):
    ...     return None
    >>> askac.run("two-rooms", criterion="never").summary["complexes"]
    0
    """
    return register("criterion", _name_of(function), function)


def register(kind: str, name: str, function: Function) -> Function:
    """Register a plug-in. One of the same name is replaced, as when a notebook cell runs again."""
    plugin = UserFunction(kind, name, function)
    if name in METHODS[kind] and (kind, name) not in REGISTERED:
        raise plugin.fault("has the name of a built-in one. Give the function another")
    if replaced := REGISTERED.get((kind, name)):
        for setting in replaced.settings.values():
            SETTINGS.pop(setting.name, None)
    SETTINGS.update({setting.name: setting for setting in plugin.settings.values()})
    REGISTERED[kind, name], METHODS[kind][name] = plugin, _ADAPTERS[kind](plugin)
    _SOURCES[kind, name] = b""
    with suppress(OSError, TypeError):  # not every callable has a source
        _SOURCES[kind, name] = inspect.getsource(getattr(function, "func", function)).encode()
    return function


def _name_of(function: Any) -> str:
    if not callable(function):
        raise InputError(f"A plug-in must be a function, not {function!r}.")
    inner = getattr(function, "func", function)  # inside a functools.partial
    name = getattr(inner, "__name__", type(inner).__name__)
    return "custom" if name == "<lambda>" else name


def named(choices: Mapping[str, Any]) -> dict[str, Any]:
    """The choices, with each function and each set of skills replaced by its name."""
    skills = choices.get("skills")
    if not isinstance(skills, str | None):
        choices = {**choices, "skills": given_skills.register(skills)}
    return {
        kind: _enrolled(kind, value) if kind in METHODS and callable(value) else value
        for kind, value in choices.items()
    }


def _enrolled(kind: str, function: Callable[..., Any]) -> str:
    for plugin in REGISTERED.values():
        if plugin.kind == kind and plugin.function == function:
            return plugin.name
    # Two closures or lambdas with one name are still two methods.
    stem = _name_of(function)
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    name = next(name for name in names if name not in METHODS[kind])
    register(kind, name, function)
    return name


def load(path: str | PathLike[str]) -> None:
    """Run a Python file, which registers its plug-ins with the decorators."""
    file, before = Path(path).expanduser().absolute(), dict(REGISTERED)
    try:
        source = file.read_bytes()
        compile(source, file, "exec")
    except OSError as error:
        raise InputError(f"Cannot read the plug-in {path}: {error.strerror}.") from None
    except (SyntaxError, ValueError) as error:
        raise InputError(f"The plug-in {path} is not valid Python: {error}.") from None
    has_environments = run_plugin(str(file))
    added = [key for key, plugin in REGISTERED.items() if plugin is not before.get(key)]
    if not (added or has_environments):
        raise InputError(
            f"{path} has no plug-in. Mark a function with @askac.discovery, @askac.detector, "
            "@askac.subgoal_rule or @askac.criterion, or register a Gymnasium environment."
        )
    _SOURCES.update(dict.fromkeys(added, source))


def fingerprints(names: Iterable[Any]) -> dict[str, str]:
    """A digest of the source of each plug-in among `names`, by which to notice that it changed."""
    wanted = set(names)
    return {
        f"{kind} {name}": hashlib.sha256(source).hexdigest()[:16]
        for (kind, name), source in _SOURCES.items()
        if name in wanted
    }
