"""From what a user names to a plan: one world or several, a study file, or an earlier sweep."""

from collections.abc import Mapping
from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import Any

import tomli_w

from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.sweeps.folder import SweepFolder
from askac_core.experiments.sweeps.plans import SweepPlan, Worlds, worlds_by_name
from askac_core.session.recipes import parse_toml, values_in, world_named
from askac_core.worlds.catalog import WORLD_OPTIONS, load_world
from askac_core.worlds.text import content_of

_SEEDS = 10
_KEYS = {  # of a study file, each with the argument of `askac.sweep` that it gives
    **{name: name for name in ("world", "agent", "methods", "seeds", "vary", "windows")},
    **{"worlds": "world", "map": "world", "agents": "agent", "method": "methods"},
}


def plan_of(subject: Any, asked: Mapping[str, Any]) -> tuple[SweepPlan, Worlds]:
    """Plan a sweep, and load its worlds.

    `asked` has the other arguments of `askac.sweep`. None stands for one that is not given.
    """
    subject, asked = with_study_file(subject, asked)
    if isinstance(subject, str | PathLike):
        folder = Path(subject).expanduser()
        if isfile(folder / files.PLAN_FILE):  # noqa: PTH113
            return _again(SweepFolder(folder).plan(), asked), {}

    options = {name: asked.pop(name) for name in WORLD_OPTIONS if name in asked}
    named, several = isinstance(subject, Mapping), isinstance(subject, list | tuple | Mapping)
    specs = list(subject.values() if named else subject) if several else [subject]
    loaded = [load_world(spec, **options) for spec in specs]
    worlds = worlds_by_name(dict(zip(subject, loaded, strict=True)) if named else loaded)
    plan = SweepPlan.make(
        worlds if several else loaded[0],
        agent=asked.pop("agent", None),
        methods=asked.pop("methods", None),
        seeds=asked.pop("seeds", _SEEDS),
        vary=asked.pop("vary", {}),
        windows=asked.pop("windows", ()),
        fixed=asked,
        given_as={name: (spec, options) for name, spec in zip(worlds, specs, strict=True)},
    )
    return plan, worlds


def with_study_file(subject: Any, asked: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The worlds and the arguments, with those of a study file if that is the subject."""
    asked = {name: value for name, value in asked.items() if value is not None}
    if not is_toml(subject):
        return subject, asked
    path = Path(subject)
    content = content_of(path)
    try:
        study = _read_study(parse_toml(content), path.parent)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    return study.pop("world"), study | asked


def is_toml(subject: object) -> bool:
    return isinstance(subject, str | PathLike) and str(subject).lower().endswith(".toml")


def write_study(path: Path, worlds: Any, asked: Mapping[str, Any]) -> None:
    """Write the file that `with_study_file` reads. The worlds are names, ids or paths."""

    def spec(world: str | Path) -> str:
        return str(Path(world).absolute() if isfile(world) else world)  # noqa: PTH113

    if isinstance(worlds, Mapping):
        named: Any = {name: spec(world) for name, world in worlds.items()}
    else:
        named = list(map(spec, worlds if isinstance(worlds, list | tuple) else [worlds]))
    files.write(path, tomli_w.dumps({"worlds": named, **asked}).encode())


def _read_study(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    study: dict[str, Any] = {}
    for key in list(table):
        if name := _KEYS.get(key.strip().lower()):
            if name in study:
                raise InputError(f"The study gives {name} twice.")
            study[name] = table.pop(key)
    shared = values_in(table)
    if misplaced := shared.keys() & _KEYS.keys():
        raise InputError(f"{min(misplaced)} must come before the first [heading].")
    study |= {name: at for name, at in shared.items() if name not in ("name", "description")}

    def world(name: Any) -> str | Path:
        if not isinstance(name, str):
            raise InputError('A study needs worlds, such as worlds = ["four-rooms", "maze.txt"].')
        return world_named(name, folder)

    match study.get("world"):
        case dict(worlds):
            study["world"] = {name: world(spec) for name, spec in worlds.items()}
        case list(worlds):
            study["world"] = list(map(world, worlds))
        case one:
            study["world"] = world(one)
    if isinstance(study.get("vary"), dict):
        study["vary"] = values_in(study["vary"])
    if isinstance(methods := study.get("methods"), dict):
        study["methods"] = {
            name: values_in(own) if isinstance(own, dict) else own for name, own in methods.items()
        }
    for choices in (study, *(study["methods"].values() if isinstance(methods, dict) else ())):
        if isinstance(choices, dict) and isinstance(choices.get("skills"), str):
            choices["skills"] = str((folder / Path(choices["skills"]).expanduser()).absolute())
    return study


def _again(stored: SweepPlan, asked: dict[str, Any]) -> SweepPlan:
    seeds = asked.pop("seeds", stored.seeds)
    if asked:
        raise InputError(f"An earlier sweep keeps its parameters, so {min(asked)} cannot be given.")
    return stored.again(seeds)
