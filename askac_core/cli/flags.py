"""Flags for parameters and figures. Values stay text, so that errors are worded as in Python."""

import re
from collections.abc import Iterable
from dataclasses import asdict, field, make_dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from askac_core.errors import InputError
from askac_core.params import SETTINGS, Params, Setting

_WORLD_OPTIONS = {
    "start": ("STATE", "Where episodes begin, in place of the world's own start."),
    "goal": ("STATE", "Where they succeed, in place of the world's own goal."),
    "directed": ("BOOL", "Whether the edges of a graph lead one way only."),
    "success": ("RULE", "What counts as success in an environment, such as terminated."),
    "layout_seed": ("N", "Which of its layouts a MiniGrid environment keeps."),
    "max_states": ("N", "The most states that an environment with keys may have."),
}
_FIGURE_OPTIONS = {
    "width": "In columns, one (84 mm) or two (174 mm).",
    "caption": "Whether small print names the world and the parameters.",
    "episode": "Draw the end of this episode, not of the run.",
    "step": "Draw the moment after this many actions.",
    "episodes": "A strip of maps, such as 1,5,200.",
    "rhos": "A strip of the graph divided at each ρ, such as 0.05,0.5,1.",
    "preview": "A map as Live previews other values, such as rho=0.3,threshold=1.",
    "edges": "Which edges of a connectivity graph to draw: weight, transition or distance.",
    "coupling": "The complex to explain or to show in a tree, such as o12.",
    "only": "The skills to draw, such as o3,o12. By default, the most used.",
    "columns": "Curves to draw, from steps, decisions, skills, reward, success and training_steps.",
    "by": "Draw curves by episode or by steps.",
    "smooth": "Episodes in the moving mean; 1 for none.",
    "metrics": "Such as final_steps,final_decisions.",
    "x": "The parameter across a heat map or robustness chart.",
    "y": "The parameter up a heat map, or seed.",
    "where": "Hold an axis of a sweep, such as rho=0.5 or agent=aska. May be repeated.",
    "seed": "Which of a sweep's runs to draw.",
    "baseline": "Tabulate differences from this agent or method.",
    "label": "A name for each run, in order. May be repeated.",
    "frames": "The most frames in an animation.",
}
_NAME = r"[\w.-]+\s*="


def parameter_flags(*leave_out: str) -> Any:
    """The flags of a run or a sweep: one for each parameter, and the options of worlds."""
    flags = {name: _flag(SETTINGS[name]) for name in Params.model_fields if name not in leave_out}
    for name, (metavar, help) in _WORLD_OPTIONS.items():
        flags[name] = Annotated[str | None, Parameter(help=help, group="World", metavar=metavar)]
    return _as_flags(flags)


def figure_flags() -> Any:
    """The flags of `askac export`: one for each field of `FigureOptions`."""
    kinds: dict[str, Any] = dict.fromkeys(("where", "label"), list[str] | None)
    kinds["caption"] = Annotated[bool | None, Parameter(negative="--no-caption")]
    flags = {
        name: Annotated[kinds.get(name, str | None), Parameter(help=help, group="Figure options")]
        for name, help in _FIGURE_OPTIONS.items()
    }
    return _as_flags(flags)


def _as_flags(kinds: dict[str, Any]) -> Any:
    """Make a type whose fields cyclopts shows as flags. Each is None unless it is given."""
    fields = [(name, kind, field(default=None)) for name, kind in kinds.items()]
    flags = make_dataclass("Flags", fields, frozen=True)
    flags.__module__ = __name__  # cyclopts would take a class from `types` for a built-in
    return Parameter(name="*")(flags)


def chosen(flags: Any) -> dict[str, Any]:
    return {name: value for name, value in asdict(flags).items() if value is not None}


def checked(flags: Any, own: Iterable[str]) -> dict[str, Any]:
    """Refuse a bad value before the slow imports. A plug-in's own must wait for those."""
    choices, assigned = chosen(flags), assignments("--set", own)
    if twice := choices.keys() & assigned.keys():
        raise InputError(f"{min(twice)} is given twice.")
    choices |= assigned
    simple = Params.model_fields.keys() - {"tasks"}  # which may also be a list
    typed = Params.checked({name: at for name, at in choices.items() if name in simple})
    return choices | typed.model_dump(include=simple & choices.keys())


def assignments(flag: str, texts: Iterable[str]) -> dict[str, str]:
    """Values by parameter, from texts such as "entropy-threshold=0.2"."""
    found = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        name = name if "." in name else name.lower().replace("-", "_")  # a plug-in's stay as typed
        if not equals:
            raise InputError(f"{flag} must be like rho=0.5, not {text!r}.")
        if name in found:
            raise InputError(f"{flag} names {name} twice. Give it once.")
        found[name] = value
    return found


def typed_methods(texts: Iterable[str]) -> dict[str, dict[str, str]]:
    """Choices by method, from texts such as "Fine: agent=aska, rho=2", or an agent's name."""
    methods = {}
    for text in texts:
        if found := re.fullmatch(rf"(.*):\s*((?:{_NAME}.*)?)", text, re.DOTALL):
            parts = re.split(rf"[,;\s]+(?={_NAME})", found[2])
            name, choices = found[1].strip(), assignments("--method", filter(None, parts))
        elif "=" in text:
            raise InputError(f'--method must be like "Fine: agent=aska, rho=2", not {text!r}.')
        else:
            name, choices = text.strip(), {"agent": text.strip()}
        if name in methods:
            raise InputError(f"Two methods are called {name!r}.")
        methods[name] = choices
    return methods


def _flag(setting: Setting) -> Any:
    default = "set by the world or agent" if setting.automatic else setting.default
    switch = setting.type is bool
    parameter = Parameter(
        help=f"{setting.help} [{setting.range}; default: {default}]",
        group=setting.group.capitalize(),
        metavar="FILE"
        if setting.name == "skills"
        else {int: "N", float: "X"}.get(setting.type, "NAME"),
        negative=f"--no-{setting.name.replace('_', '-')}" if switch else (),
    )
    return Annotated[bool | None if switch else str | None, parameter]
