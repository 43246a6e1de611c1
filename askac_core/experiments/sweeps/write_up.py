"""A sweep in words for a paper: its methods paragraph, and BibTeX for what it used."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from askac_core.agents.catalog import LABELS, settings_of
from askac_core.experiments.statistics import INTERVALS
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.sweeps.plans import SweepPlan, Worlds
from askac_core.figures.captions import parameter_label, with_tasks_named
from askac_core.figures.words import counted, number, shown

_ASKAC = "Kumralbaş et al., 2023", "kumralbas2023autonomous"
# How each agent or method is cited, and its key in references.bib.
_SOURCES = {
    **dict.fromkeys(("aska", "askac", "askac-plus"), _ASKAC),
    "dynamo": ("Zhuang et al., 2019", "zhuang2019dynamo"),
    "q-learning": ("Watkins and Dayan, 1992", "watkins1992q"),
    "prioritized-sweeping": ("Moore and Atkeson, 1993", "moore1993prioritized"),
    "options": ("Sutton et al., 1999", "sutton1999between"),
    "sarsa": ("Sutton and Barto, 2018", "sutton2018reinforcement"),
    "bc": ("Şimşek and Barto, 2008", "simsek2008skill"),
    "scc": ("Kazemitabar et al., 2018", "kazemitabar2018graph"),
    "mmsc": ("Setyawan et al., 2022", "setyawan2022combinations"),
    "louvain": ("Evans and Şimşek, 2023", "evans2023creating"),
    "eigenoptions": ("Machado et al., 2017", "machado2017laplacian"),
    "gsl": ("Shoeleh and Asadpour, 2017", "shoeleh2017graph"),
    "skill-chaining": ("Konidaris and Barto, 2009", "konidaris2009skill"),
    "replay-q": ("Lin, 1992", "lin1992self"),
    **dict.fromkeys(
        ("covering-options", "covering"), ("Jinnai et al., 2019", "jinnai2019discovering")
    ),
}
_UNSAID = ("agent", "seed", "preset")  # said otherwise, or only a way to choose the others
_SILENT_WHEN_OFF = ("slip", "tasks", "explore_steps", "budget", "test_every", "skills")

Read = dict[str, Any]  # the value of each parameter that an agent reads


def methods_paragraph(sweep: SweepData) -> str:
    """What was run, with the value that every parameter really had."""
    plan, worlds = sweep.plan, sweep.plan.loaded_worlds()
    read = _parameters_read(plan, worlds)
    runs = {
        name: [run for run, at in enumerate(plan.conditions) if at[plan.compared] == name]
        for name in plan.axes[plan.compared]
    }
    labels = {name: name if plan.methods else LABELS.get(name, name) for name in runs}
    holders: dict[str, list[str]] = {}  # the methods that have each setting
    for name, own in runs.items():
        for text in _settings(plan, read, own):
            holders.setdefault(text, []).append(labels[name])
    groups: dict[tuple[str, ...], list[str]] = {}
    for text, names in sorted(holders.items(), key=lambda pair: -len(pair[1])):
        groups.setdefault(tuple(names), []).append(text)

    named = [_introduced(labels[name], [read[run] for run in own]) for name, own in runs.items()]
    places = [_place(name, world.states) for name, world in worlds.items()]
    sentences = [
        f"We {'compared' if len(runs) > 1 else 'ran'} {_and(named)} in {_and(places)}, "
        f"with ASKAC Workbench {plan.version}.",
        *_protocol(read),
        *(
            f"We varied {parameter_label(name)} over {_and(map(shown, plan.axes[name]))}."
            for name in plan.varied
        ),
        *(
            f"{'All runs' if len(names) == len(runs) else _and(names)} had {'; '.join(texts)}."
            for names, texts in groups.items()
        ),
        _seeds(sweep),
    ]
    return " ".join(sentences)


def bibtex(sweep: SweepData) -> str:
    """The entries for what `methods_paragraph` cites."""
    read = _parameters_read(sweep.plan, sweep.plan.loaded_worlds())
    keys = {key for _, key in _sources(read)}
    entries = Path(__file__).with_name("references.bib").read_text().strip().split("\n\n")
    return "\n".join(f"{entry}\n" for entry in entries if re.split("[{,]", entry)[1] in keys)


def _parameters_read(plan: SweepPlan, worlds: Worlds) -> list[Read]:
    read = []
    for run in range(len(plan.conditions)):
        params, world = plan.stored_params(run), worlds[plan.world_name(run)]
        names = {setting.name for setting in settings_of(world, params)}
        values = {n: at for n, at in params.model_dump().items() if n in names or "." in n}
        read.append(with_tasks_named(values, world))
    return read


def _sources(read: list[Read]) -> list[tuple[str, str]]:
    used = []
    for own in read:
        finds_subgoals = own.get("subgoal_rule", "borders") == "borders"
        used += [own["agent"], own.get("discovery"), finds_subgoals and own.get("detector")]
    return list(dict.fromkeys(_SOURCES[name] for name in used if name in _SOURCES))


def _introduced(label: str, read: list[Read]) -> str:
    """Introduce a method, as in "Fine (ASKAC, after Kumralbaş et al., 2023)"."""
    agent = LABELS.get(read[0]["agent"], read[0]["agent"])
    cited = "; ".join(text for text, _ in _sources(read))
    notes = ", ".join(filter(None, [agent if agent != label else "", cited and f"after {cited}"]))
    return f"{label} ({notes})" if notes else label


def _place(name: str, states: int | None) -> str:
    return f"{name} ({counted(states, 'state')})" if states else name


def _protocol(read: list[Read]) -> list[str]:
    """What a reader must know of how the agents were helped, and could not tell from a name."""
    notes = {
        "tasks": "A task is a start and a goal; with one seed, every method met the same tasks.",
        "given_graph": "An agent with given graph = true was told every move beforehand, but no "
        "reward and no goal.",
        "explore_steps": "Explore steps came before the first task, and are not counted in it.",
        "budget": "The budget is the number of steps in each task.",
    }
    return [note for name, note in notes.items() if any(own.get(name) for own in read)]


def _settings(plan: SweepPlan, read: list[Read], runs: list[int]) -> list[str]:
    """Word the settings of some conditions, as in "γ = 0.99 in taxi and 0.999 in maze"."""
    texts = []
    for name in dict.fromkeys(name for run in runs for name in read[run]):
        values = {run: read[run][name] for run in runs if name in read[run]}
        off = name in _SILENT_WHEN_OFF and not any(values.values())
        if not (off or name in _UNSAID or name in plan.varied):
            texts.append(f"{parameter_label(name)} = {_values(plan, values, len(runs))}")
    return texts


def _values(plan: SweepPlan, values: dict[int, Any], conditions: int) -> str:
    if len(values) == conditions and len(set(values.values())) == 1:
        return _value(*set(values.values()))
    axes = [axis for axis in plan.axes if axis != plan.compared]

    def places(along: list[str]) -> dict[tuple[Any, ...], set[Any]]:
        found: dict[tuple[Any, ...], set[Any]] = {}
        for run, value in values.items():
            found.setdefault(tuple(plan.conditions[run][axis] for axis in along), set()).add(value)
        return found

    for axis in axes[::-1]:  # keep only the axes on which the value depends
        fewer = [other for other in axes if other != axis]
        if fewer and all(len(found) == 1 for found in places(fewer).values()):
            axes = fewer
    where: dict[Any, list[str]] = {}
    for place, (value,) in places(axes).items():
        parts = (
            f"in {at}" if axis == "world" else f"at {parameter_label(axis)} {shown(at)}"
            for axis, at in zip(axes, place, strict=True)
        )
        where.setdefault(value, []).append(" ".join(parts))
    return ", ".join(f"{_value(value)} {_and(parts)}" for value, parts in where.items())


def _value(value: Any) -> str:
    return number(value, 6) if isinstance(value, float) else shown(value)


def _seeds(sweep: SweepData) -> str:
    seeds, size = sweep.seeds, sweep.plan.size
    counted_up = seeds == list(range(seeds[0], seeds[0] + len(seeds))) and len(seeds) > 2
    which = f"{seeds[0]} to {seeds[-1]}" if counted_up else _and(map(str, seeds))
    text = f"Each condition had {counted(len(seeds), 'seed')} ({which})"
    text += "." if sweep.finished else f", but only {sweep.done:,} of the {size:,} runs finished."
    if len(seeds) > 1:
        text += (
            f" We report means over seeds with {INTERVALS}: Student's t, widened for skew, and "
            "Wilson's for rates. Differences are paired by seed."
        )
    return text


def _and(words: Iterable[str]) -> str:
    *rest, last = words
    return f"{', '.join(rest)} and {last}" if rest else last
