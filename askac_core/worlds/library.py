"""A folder of the user's own worlds, with one file for each."""

import re
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

import orjson

from askac_core.atomic import write_whole
from askac_core.errors import InputError
from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.catalog import is_built_in, load_world
from askac_core.worlds.fingerprint import fingerprint

FORMAT = 1
_KEY = re.compile(r"[0-9a-f]{16}")


def key_of(source: WorldSource) -> str:
    return fingerprint((source.name, source.digest))


class WorldLibrary:
    """The worlds that the user has saved.

    Each file has two lines of JSON: the format and the name, for the list, and then the source.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> dict[str, str]:
        """The names of the worlds by key, in alphabetical order."""
        found = {}
        for path in self.folder.glob("*.jsonl"):
            with suppress(OSError, ValueError, LookupError, TypeError), path.open("rb") as file:
                found[path.stem] = str(orjson.loads(file.readline(10_000))["name"])
        return dict(sorted(found.items(), key=lambda item: item[1].casefold()))

    def keep(self, world: World) -> World:
        """Store a world, and return it. It gets a number if another one has its name."""
        if is_built_in(world.source):
            return world
        taken = self.names()
        for name in chain([world.name], (f"{world.name} ({number})" for number in count(2))):
            source = world.source.model_copy(update={"name": name})
            if key_of(source) in taken or name not in taken.values():
                break
        lines = [orjson.dumps({"format": FORMAT, "name": name}), orjson.dumps(source.model_dump())]
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
            write_whole(self._path(key_of(source)), b"\n".join([*lines, b""]))
        except OSError as error:
            raise InputError(f"Cannot save the world: {error.strerror}.") from None
        return world if name == world.name else load_world(source)

    def load(self, key: str) -> World:
        try:
            header, source = map(orjson.loads, self._path(key).read_bytes().splitlines())
            stored = WorldSource(**source) if header["format"] <= FORMAT else None
        except FileNotFoundError:
            raise InputError("There is no such world. It may have been deleted.") from None
        except (OSError, ValueError, LookupError, TypeError):
            raise InputError(f"The stored world {key} is damaged.") from None
        if stored is None:
            raise InputError("That world has a newer format. Upgrade to open it.")
        return load_world(stored)

    def delete(self, key: str) -> None:
        try:
            self._path(key).unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"Cannot delete the world: {error.strerror}.") from None

    def _path(self, key: str) -> Path:
        return self.folder / f"{key if _KEY.fullmatch(key) else 'none'}.jsonl"
