"""Recipes in TOML: a world and some parameters, from which a session starts."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.params import SETTINGS
from askac_core.worlds.base import World
from askac_core.worlds.catalog import BUILT_IN, is_name, load_world, read_world
from askac_core.worlds.text import lines_of

_ALIASES = {"title": "name", "threshold": "entropy_threshold"} | {
    setting.symbol.lower(): name for name, setting in SETTINGS.items() if setting.symbol
}
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")


@dataclass(frozen=True)
class RecipeFile:
    recipe: Recipe
    name: str
    description: str
    against: str  # another recipe of the same folder, which this one is meant to be seen beside


def examples() -> dict[str, RecipeFile]:
    """The recipes that come with the workbench, by the stems of their files."""
    package = Path(__file__).parents[1]
    # A wheel carries them inside the package.
    paths = [*package.glob("examples/*.toml")] or package.parent.glob("sessions/examples/*.toml")
    return {path.stem: read_recipe(path.read_bytes()) for path in sorted(paths)}


def read_recipe(content: str | bytes, folder: Path | None = None) -> RecipeFile:
    """Read a recipe. It may name a map by its path only if its `folder` is given."""
    values = values_in(parse_toml(content))
    name, description, against = (
        _text(key, values.pop(key, "")) for key in ("name", "description", "against")
    )
    world = _world(values.pop("world", None), values.pop("map", None), folder)
    return RecipeFile(Recipe.make(world, **values), name, description, against)


def values_in(table: dict[str, Any]) -> dict[str, Any]:
    """The values in a table of TOML, each under the proper name of its parameter."""
    values: dict[str, Any] = {}
    for key, value in _settings(table):
        # By their texts: nan differs from itself, and true equals 1.
        if repr(values.setdefault(key, value)) != repr(value):
            raise InputError(f"The recipe gives {key} twice: {values[key]!r} and {value!r}.")
    return {key: _tidied(key, value) for key, value in values.items()}


def parse_toml(content: str | bytes) -> dict[str, Any]:
    lines = ["" if line.text.startswith("```") else line.text for line in lines_of(content)]
    text = "\n".join(lines)
    try:
        text = text if '"' in text else text.translate(_STRAIGHT_QUOTES)
        return tomllib.loads(text, parse_float=_number)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        number = int(found[1]) if found else len(lines)
        raise InputError(
            f"Line {number} of the recipe is not TOML: {lines[number - 1].strip()[:80]!r}. "
            f'{str(error).partition(" (at")[0]}. Lines look like world = "six-rooms" and rho = 0.5.'
        ) from None
    except RecursionError:
        raise InputError("The recipe nests too deeply.") from None


def _number(text: str) -> float | str:
    """A float. 1.000 may mean a thousand, so it stays text, which a count refuses."""
    return text if re.fullmatch(r"\d+\.000", text) else float(text)


def _settings(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each key and value, from under any heading such as [params]."""
    for key, value in table.items():
        if isinstance(value, dict):  # which is also how TOML reads a plug-in's mine.k = 8
            own = any(name.startswith(f"{key}.") for name in SETTINGS)
            yield from _settings({f"{key}.{k}": v for k, v in value.items()} if own else value)
        elif key in SETTINGS:
            yield key, value
        else:
            key = re.sub(r"[-\s]+", "_", key.strip().lower())
            yield _ALIASES.get(key, key), value


def _text(key: str, value: Any) -> str:
    if isinstance(value, bool | list):
        raise InputError(f"{key} must be text between quotes, not {str(value).lower()[:80]}.")
    return " ".join(str(value).split())


def _tidied(key: str, value: Any) -> Any:
    setting = SETTINGS.get(key)
    if isinstance(value, str) and setting and (setting.choices or key == "agent"):
        return value.strip(" .").lower()
    return value


def _world(name: Any, drawn: Any, folder: Path | None) -> World:
    if isinstance(drawn, str):
        return read_world(drawn, name if isinstance(name, str) else None)
    if not isinstance(name, str):
        raise InputError('The recipe needs a world, such as world = "four-rooms", or a map.')
    return load_world(world_named(name, folder))


def world_named(name: str, folder: Path | None) -> str | Path:
    """What `load_world` takes for a world that a file in `folder` names."""
    if "\n" in name.strip():
        return name
    name = name.strip()
    if is_name(tidied := name.rstrip(".").lower()):
        return tidied
    if name.lower().startswith("gym:"):
        return f"gym:{name[4:]}"
    if folder:
        path = folder / Path(name).expanduser()
        return path if path.suffix or path.is_file() else name
    raise InputError(
        f"There is no built-in world {name[:80]!r}, and an uploaded recipe cannot name a file. "
        f'Put the map itself in the recipe, as map = """…""". Built in: {", ".join(BUILT_IN)}.'
    )
