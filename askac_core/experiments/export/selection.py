"""Which conditions of a sweep a figure shows: what is held, the panels, the lines, their looks."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from askac_core.errors import InputError, one_of
from askac_core.experiments.export.drawing import sentences
from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.captions import (
    described,
    parameter_label,
    parameter_named,
    preset_name,
    value_label,
)
from askac_core.figures.charts import run_strokes
from askac_core.figures.palette import DASHES, Stroke, stroke
from askac_core.params import SETTINGS

Condition = dict[str, Any]

_MOST_VALUES = 10  # of one parameter, as lines
_END = r"(?=$|[\s,;])"


def resolved(sweep: SweepData, options: FigureOptions) -> FigureOptions:
    """Put the names and values of the sweep's axes in place of the words that were typed."""
    typed = options.where
    pairs = typed.items() if isinstance(typed, dict) else _assignments(sweep, typed)
    where = {(name := axis_named(sweep, word)): _value(sweep, name, at) for word, at in pairs}
    update: dict[str, Any] = {"where": where}
    if options.baseline:
        update["baseline"] = _value(sweep, sweep.compared, options.baseline)
    for side in "xy":
        if word := getattr(options, side):
            update[side] = axis_named(sweep, word, side, ["seed"] if side == "y" else [])
    return options.model_copy(update=update)


def axis_named(
    sweep: SweepData, word: str, what: str = "The parameter in where", also: Sequence[str] = ()
) -> str:
    """The axis that a word such as "rho", "ρ" or "Entropy threshold" stands for."""
    names = [*sweep.axes, *also]
    return one_of(what, parameter_named(word, names), names)


def _value(sweep: SweepData, axis: str, typed: Any) -> Any:
    for alike in (str, str.lower):
        for value in sweep.axes[axis]:
            if alike(value_label(axis, value)) == alike(str(typed)):
                return value
    return sweep.value_on(axis, typed)


def _assignments(sweep: SweepData, texts: Iterable[str]) -> Iterable[tuple[str, str]]:
    """Read "ASKAC, ρ = 0.5". A name of the user's may itself hold commas, spaces and "="."""

    def label_at_start(axis: str, text: str) -> re.Match[str] | None:
        labels = sorted((value_label(axis, at) for at in sweep.axes[axis]), key=len, reverse=True)
        return re.match(rf"({'|'.join(map(re.escape, labels))}){_END}", text, re.IGNORECASE)

    named = [axis for axis in sweep.axes if axis not in sweep.varied]
    for text in texts:
        while text := text.lstrip(" ,;"):
            axis = next((axis for axis in named if label_at_start(axis, text)), None)
            if axis is None:
                word, equals, rest = text.partition("=")
                if not (equals and rest.strip()):
                    raise InputError(f"where must be like rho=0.5, not {text!r}.")
                axis, text = axis_named(sweep, word), rest.lstrip()
            found = label_at_start(axis, text) if axis in named else None
            found = found or re.match(r"[^\s,;]*(,\d+)?", text)
            assert found
            yield axis, found[0]
            text = text[found.end() :]


def usual(name: str, values: list[Any]) -> Any:
    """The value of an axis that is the parameter's default, or nearest to it."""
    default = SETTINGS[name].default if name in SETTINGS else None
    if default is None or isinstance(default, str):
        return default if default in values else values[0]
    return min(values, key=lambda value: abs(value - default))


def one_condition(sweep: SweepData, options: FigureOptions) -> Condition:
    return {name: usual(name, values) for name, values in sweep.axes.items()} | options.held


def setting_caption(
    sweep: SweepData, options: FigureOptions, held: Condition, seeds: Any, *notes: str
) -> str:
    """Name the world, every parameter that is not its preset's, and the number of seeds."""
    fewest, most = (np.min(seeds), np.max(seeds)) if np.size(seeds) else (0, 0)
    count = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    means = "; ".join(
        filter(None, [f"Means of {count} seeds" if most != 1 else "One seed", *notes])
    )
    return sentences(options, setting(sweep, held), means)


def setting(sweep: SweepData, held: Condition) -> str:
    """Name the world and the parameters, as in "taxi: ASKAC; otherwise default parameters"."""
    plan, chosen = sweep.plan, held | sweep.plan.fixed
    world, preset = chosen.pop("world", sweep.title), chosen.pop("preset", "default")
    parts = [described(chosen)]
    for name, own in plan.methods.items():
        is_its_agent = name in (agent := own.get("agent", ""), value_label("agent", agent))
        choices = {key: at for key, at in own.items() if key != "agent" or not is_its_agent}
        if choices and held.get("method", name) == name:
            parts.append(f"{name} ({described(choices)})")
    if "preset" in held or "preset" not in sweep.axes:
        then = f" as of version {plan.version}, which have changed" if plan.outdated else ""
        parts.append(f"{'otherwise ' * any(parts)}{preset_name(preset)}{then}")
    return ": ".join(filter(None, [world, "; ".join(filter(None, parts))]))


class Selection:
    """Spreads the axes that are neither `across` the figure nor held by `where`.

    Each world gets a panel, and each agent or method a line. So does each value of the next axes,
    while that makes at most `most` lines; past that, an axis is held at its usual value.
    """

    def __init__(
        self, sweep: SweepData, options: FigureOptions, most: int, across: Sequence[str] = ()
    ) -> None:
        self._dashes = len(DASHES) if across else 1  # the noise of a learning curve would hide them
        self.sweep, self.options, self.notes = sweep, options, list[str]()
        self.held = {name: at for name, at in options.held.items() if name not in across}
        self.worlds: list[Condition] = [{}]
        self.spread: dict[str, list[Any]] = {}
        # What is kept between tasks is the first thing to tell apart, after the methods.
        for name, values in sorted(
            sweep.axes.items(), key=lambda axis: axis[0] in set(sweep.varied) - {"keep"}
        ):
            if name in self.held or name in across:
                continue
            if name == "world":
                self.worlds = [{name: world} for world in values]
            elif len(values) == 1 or (self.spread and len(values) > most):
                self.held[name] = usual(name, values)
            else:
                self.spread[name] = self._thinned(name, values)
                most //= len(values)
        self.held = {name: self.held[name] for name in sweep.axes if name in self.held}

    def _thinned(self, name: str, values: list[Any]) -> list[Any]:
        if len(values) <= _MOST_VALUES or isinstance(values[0], str):
            return values
        self.notes.append(f"{_MOST_VALUES} of {len(values):,} values of {parameter_label(name)}")
        return [values[round(at)] for at in np.linspace(0, len(values) - 1, _MOST_VALUES)]

    @cached_property
    def lines(self) -> dict[str, Condition]:
        """The conditions by label. A parameter that an agent ignores gives it no more lines."""
        labelled: dict[str, Condition] = {}
        for values in product(*self.spread.values()):
            condition = dict(zip(self.spread, values, strict=True))
            named = {name: at for name, at in condition.items() if self._matters(name, condition)}
            labelled.setdefault(described(named), condition)
        return labelled

    def _matters(self, name: str, condition: Condition) -> bool:
        if name == self.sweep.compared:
            return True
        others = {axis: at for axis, at in (self.held | condition).items() if axis != name}
        runs = self.sweep.run_numbers(**others)[..., 0].ravel().tolist()
        return len({self.sweep.plan.params_of(run).get(name) for run in runs}) > 1

    @cached_property
    def strokes(self) -> dict[str, Stroke]:
        """The stroke of each line, by its label.

        Colour tells agents apart and dashes their conditions, while dashes suffice.
        """
        compared, own = self.sweep.compared, own_strokes(self.sweep)
        owners = [(self.held | condition).get(compared) for condition in self.lines.values()]
        alike = max(map(owners.count, owners))
        if None in owners or alike > (self._dashes if compared in self.spread else 1):
            return {label: stroke(place) for place, label in enumerate(self.lines)}
        earlier = (owners[:place].count(owner) for place, owner in enumerate(owners))
        return {
            label: own[owner]._replace(dash=DASHES[turn]) if alike > 1 else own[owner]
            for label, owner, turn in zip(self.lines, owners, earlier, strict=True)
        }

    def runs(self, **where: Any) -> Any:
        """The run that stands for each condition: that of the chosen seed."""
        return self.sweep.run_numbers(**where)[..., seed_place(self.sweep, self.options)]

    def caption(self, seeds: Any, *notes: str) -> str:
        return setting_caption(self.sweep, self.options, self.held, seeds, *notes, *self.notes)


def seed_place(sweep: SweepData, options: FigureOptions) -> int:
    return (
        0 if options.seed is None else sweep.seeds.index(one_of("seed", options.seed, sweep.seeds))
    )


def own_strokes(sweep: SweepData) -> dict[Any, Stroke]:
    """The stroke of each agent or method, which is the same in every figure of a sweep."""
    names, first = sweep.axes[sweep.compared], {n: at[0] for n, at in sweep.axes.items()}
    agents = [sweep.agent_of(**first | {sweep.compared: name}) for name in names]
    return dict(zip(names, run_strokes(agents), strict=True))
