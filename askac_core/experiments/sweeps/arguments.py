"""Checking what a sweep is asked for, as it comes from Python, a flag, a file or a form."""

import json
from collections.abc import Iterable, Mapping, Sized
from itertools import islice
from operator import index
from os import PathLike
from typing import Any

import numpy as np

from askac_core.agents import given_skills, plugins
from askac_core.agents.saved_skills import load_skills
from askac_core.errors import InputError
from askac_core.experiments.lists import joined_values, split_values
from askac_core.params import SETTINGS, Params

MAX_RUNS = 100_000
MAX_WINDOWS = 100
_NOT_BOTH = "Give methods or several agents, not both. A method may name its agent."

Choices = dict[str, Any]  # values by parameter


def check_size(runs: int, is_partial: bool = False) -> None:
    """Refuse too many runs. A partial count is that of one axis alone."""
    if runs > MAX_RUNS:
        raise InputError(
            f"A sweep has at most {MAX_RUNS:,} runs (worlds × agents × values × seeds), and this "
            f"one would have {'at least ' * is_partial}{runs:,}. Use fewer seeds or values, or "
            "split it."
        )


def choices_of(given: Mapping[str, Any]) -> Choices:
    """Check parameters, and put numbers in place of text and names in place of functions.

    None is no choice.
    """
    if "seed" in given:
        raise InputError("A sweep takes seeds, a number of them or a list, in place of seed.")
    choices = {name: value for name, value in named(given).items() if value is not None}
    pairs = {"tasks": choices.pop("tasks")} if _are_pairs(choices.get("tasks")) else {}
    checked = Params.checked(choices)
    return {name: getattr(checked, name) for name in choices} | pairs


def named(given: Mapping[str, Any]) -> Choices:
    """Put names in place of functions and skills, and JSON in place of a list of tasks."""
    choices = with_skills_read(given)
    if np.iterable(tasks := choices.get("tasks")) and not isinstance(tasks, str):
        choices["tasks"] = json.dumps(
            list(tasks), default=lambda at: np.asarray(at).tolist(), ensure_ascii=False
        )
    return plugins.named(choices)


def with_skills_read(given: Mapping[str, Any]) -> Choices:
    """Load the skills, if they are given as the path of their file."""
    skills = given.get("skills")
    if isinstance(skills, str | PathLike) and skills and not given_skills.is_known(skills):
        return {**given, "skills": load_skills(skills)}
    return dict(given)


def unpacked(choices: Choices) -> Choices:
    """Turn tasks that are given in JSON into pairs again, for `Recipe.make`."""
    if not (isinstance(tasks := choices.get("tasks"), str) and tasks.startswith("[")):
        return choices
    try:
        return choices | {"tasks": _as_tuples(json.loads(tasks))}
    except ValueError:
        raise InputError(
            f'tasks must be like [["a", "b"], [26, 120]], not {tasks!r:.80}.'
        ) from None


def _are_pairs(tasks: Any) -> bool:
    return isinstance(tasks, str) and (tasks.startswith("[") or ">" in tasks)


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def methods_of(methods: Any) -> dict[str, Choices]:
    """The choices of each method, by its name. The name of an agent alone is a method too."""
    if methods is None:
        return {}
    if not isinstance(methods, Mapping):
        methods = {agent: agent for agent in _listed("methods", methods)}
    found = {}
    for name, given in methods.items():
        choices = {"agent": given} if isinstance(given, str) else given
        if not (isinstance(name, str) and name.strip() and isinstance(choices, Mapping)):
            raise InputError(
                'methods must give parameters by name, such as {"Flat": {"agent": "q-learning"}}.'
            )
        try:
            found[name] = choices_of(choices)
        except InputError as error:
            raise InputError(f"Method {name!r}: {error}") from None
    if not found:
        raise InputError("methods needs one method or more.")
    return found


def axes_of(
    agent: Any, methods: Mapping[str, Choices], vary: Any, fixed: Choices
) -> dict[str, list[Any]]:
    """The agents or the methods, and then each varied parameter."""
    if not isinstance(vary, Mapping):
        raise InputError('vary must give values by parameter, such as {"rho": [0.1, 1]}.')
    taken = {*fixed, *(() if agent is None else ("agent",))}.union(*methods.values())
    if twice := vary.keys() & taken:
        raise InputError(f"{min(twice)} is both fixed and varied. Give it once.")
    if methods and "agent" in vary:
        raise InputError(_NOT_BOTH)
    if not methods:
        vary = {"agent": SETTINGS["agent"].default if agent is None else agent, **vary}
    listed = {name: _listed(name, values) for name, values in vary.items()}
    # Plug-ins come first, because they bring parameters of their own.
    listed = {name: [named({name: at})[name] for at in listed[name]] for name in listed}
    axes = {name: [choices_of({name: at})[name] for at in listed[name]] for name in listed}
    for name, values in axes.items():
        if len(set(values)) < len(values):
            raise InputError(f"{name} has the same value twice: {joined_values(listed[name])}.")
    return {"method": list(methods), **axes} if methods else axes


def shared_agent(agent: Any) -> Choices:
    """Give the agent of the methods that name none."""
    first, *others = _listed("agent", agent)
    if others:
        raise InputError(_NOT_BOTH)
    return {"agent": first}


def seeds_of(seeds: Any) -> list[int]:
    """List the seeds.

    A number counts seeds from 0. A collection, or text with a comma, lists them.
    """
    counts = "," not in seeds if isinstance(seeds, str) else not isinstance(seeds, Iterable)
    if counts:
        if not str(seeds).strip().isdecimal() or int(seeds) < 1:
            raise InputError(
                f"seeds must be a whole number at least 1, or a list of seeds, not {seeds!r}."
            )
        check_size(int(seeds), is_partial=True)
        return list(range(int(seeds)))
    found = [SETTINGS["seed"].checked(seed) for seed in _listed("seeds", seeds)]
    if len(set(found)) < len(found):
        raise InputError("seeds has the same seed twice, which would narrow every interval.")
    return found


def windows_of(windows: Iterable[Any], episodes: int) -> list[tuple[int, int]]:
    found = set()
    for window in windows:
        try:
            ends = map(int, window.split("-")) if isinstance(window, str) else map(index, window)
            first, last = ends
        except (TypeError, ValueError):
            first = last = 0
        if not 1 <= first <= last <= episodes:
            raise InputError(
                f"A window must be a first and a last episode from 1 to {episodes:,}, "
                f"not {window!r}."
            )
        found.add((first, last))
    if len(found) > MAX_WINDOWS:
        raise InputError(f"A sweep has at most {MAX_WINDOWS} windows, not {len(found):,}.")
    return sorted(found)


def _listed(name: str, values: Any) -> list[Any]:
    """Values from any collection, from one value, or from text with commas or semicolons."""
    if isinstance(values, str):
        try:
            values = split_values(values)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    elif not isinstance(values, Iterable):
        values = [values]
    if isinstance(values, Sized):
        check_size(len(values), is_partial=True)
    found = [v.item() if isinstance(v, np.generic) else v for v in islice(values, MAX_RUNS + 1)]
    if not found or None in found:
        raise InputError(f"{name} needs one value or more, none of them empty.")
    return found
