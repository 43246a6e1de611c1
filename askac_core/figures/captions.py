"""What happened, in words for someone who has not read the paper."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from askac_core.agents.catalog import LABELS
from askac_core.agents.recipe import Recipe
from askac_core.agents.tasks import listed_pairs
from askac_core.figures.edits import describe_edit, map_before
from askac_core.figures.words import counted, number, shown
from askac_core.params import SETTINGS
from askac_core.record.events import (
    CommunitiesChanged,
    Coupled,
    Event,
    ParamsChanged,
    SkillsChanged,
    TaskBegan,
    Tested,
)
from askac_core.record.snapshot import option_name
from askac_core.worlds.base import DiscreteWorld, World

_SELF_EXPLAINING = ("agent", "method", "world")
_MOST_TASKS = 3  # that a caption spells out


def state_name(world: World, state: int) -> str:
    if state < 0:
        return "an unknown place"
    return world.state_name(state) if isinstance(world, DiscreteWorld) else f"cell {state}"


def caption(event: Event, world: World, events: Iterable[Event] = ()) -> str:
    """An event in words. To tell an edit, it needs the run's first world and its `events`."""
    if isinstance(event, CommunitiesChanged):
        return (
            f"The graph now has {counted(event.communities, 'community', 'communities')}: "
            f"{counted(event.moved, 'state')} joined or changed one. "
            f"Modularity is {event.modularity:.2f}."
        )
    if isinstance(event, SkillsChanged):
        return _skills_caption(event)
    if isinstance(event, Coupled):
        first, second, whole = map(option_name, (event.first, event.second, event.complex))
        return (
            f"At {state_name(world, event.state)}, {first} and {second} became the complex "
            f"{whole}: one decision now runs {len(event.skills)} skills in a row."
        )
    if isinstance(event, ParamsChanged):
        changes = ", ".join(assignment(name, value) for name, value in event.changes.items())
        return f"From here on, {changes}."
    if isinstance(event, TaskBegan):
        return _task_caption(event, world)
    if isinstance(event, Tested):
        ending = "succeeded in" if event.success and world.knows_success else "ended after"
        return f"A test episode, with no exploring, {ending} {counted(event.steps, 'step')}."
    if event.new_task:
        return "The task was changed. The agent is told that, but not where the goal is."
    edit = describe_edit(map_before(event, events, world), event.source["text"])
    return f"{edit} The agent finds out only by trying."


def parameter_label(name: str) -> str:
    """A parameter's name as it is read, such as "ρ" or "entropy threshold"."""
    symbol = SETTINGS[name].symbol if name in SETTINGS and name != "entropy_threshold" else ""
    is_of_plugin = "." in name
    return symbol or (name if is_of_plugin else name.replace("_", " "))


def parameter_named(word: str, names: Sequence[str]) -> str:
    """The one of these names that a word such as "ρ" or "Threshold" stands for; else the word."""
    words = {_plain(parameter_label(name)).removeprefix("entropy "): name for name in names}
    words |= {_plain(name): name for name in names}
    return words.get(_plain(word), word)


def _plain(word: str) -> str:
    return " ".join(re.split(r"[\s_-]+", str(word).strip().lower()))


def value_label(name: str, value: Any) -> str:
    """A parameter's value as it is read, such as "ASKAC+" or "0.5"."""
    if name == "agent":
        return LABELS.get(value, value)
    return f"{value:.10g}" if isinstance(value, float) else shown(value)


def assignment(name: str, value: object) -> str:
    return f"{parameter_label(name).removeprefix('entropy ')} = {value_label(name, value)}"


def preset_name(preset: str) -> str:
    return "the paper's parameters" if preset == "paper" else "default parameters"


def parameters_phrase(recipe: Recipe) -> str:
    """Say which parameters a run has, as in "default parameters, but α = 0.5".

    The seed and the episodes do not count.
    """
    apart = ("agent", "preset", "seed", "episodes")
    choices = {name: at for name, at in recipe.choices.items() if name not in apart}
    changed = described(with_tasks_named(choices, recipe.world))
    return ", but ".join(filter(None, [preset_name(recipe.params.preset), changed]))


def with_tasks_named(values: Mapping[str, Any], world: World) -> dict[str, Any]:
    """Parameters with a list of tasks in the user's words, such as "Myriel → Gavroche"."""
    named = dict(values)
    if pairs := listed_pairs(named.pop("task_pairs", "")):
        routes = [" → ".join(state_name(world, end) for end in pair) for pair in pairs]
        named["tasks"] = f"{len(pairs):,} listed" if pairs[_MOST_TASKS:] else " and ".join(routes)
    return named


def _task_caption(event: TaskBegan, world: World) -> str:
    ends = (("from", event.start), ("to", event.goal))
    route = "".join(f" {word} {state_name(world, state)}" for word, state in ends if state >= 0)
    return f"Task {event.task:,} begins{route}, {number(event.optimal_steps)} steps at the least."


def _skills_caption(event: SkillsChanged) -> str:
    sentences = []
    if event.made:
        sentences.append(f"The agent gained {counted(len(event.made), 'skill')}.")
    lost = [
        counted(len(options), *words)
        for options, words in (
            (event.dropped, ("skill",)),
            (event.dropped_complexes, ("complex", "complexes")),
        )
        if options
    ]
    if lost:
        sentences.append(f"It dropped {' and '.join(lost)} that no longer fit.")
    return " ".join(sentences) or "The skills were fitted to the graph again."


def described(condition: Mapping[str, Any]) -> str:
    """Word a condition, as in "ASKAC, ρ = 0.5"."""
    return ", ".join(
        value_label(name, value) if name in _SELF_EXPLAINING else assignment(name, value)
        for name, value in condition.items()
    )


def axis_label(name: str) -> str:
    label = parameter_label(name)
    return label.capitalize() if label.isascii() and "." not in label else label
