"""An agent's skills outside the agent, and their file: a zip of `.npy` arrays, with no pickle."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from importlib import import_module
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from askac_core.atomic import write_whole
from askac_core.errors import InputError
from askac_core.skills.option import Option
from askac_core.skills.option_set import OptionSet
from askac_core.worlds.base import DiscreteWorld, World, WorldSource
from askac_core.worlds.catalog import load_world

FORMAT = 1
MAX_BYTES = 2**30  # of a file, and of what it unpacks to


class Header(BaseModel):
    """What a file of skills says about its arrays."""

    kind: Literal["askac-skills"] = "askac-skills"
    format: int = FORMAT
    space: Literal["discrete", "continuous"] = "discrete"
    world: WorldSource | None = None  # where they were learned; None if they were written by hand
    details: dict[str, Any] = {}  # what else a continuous agent's skills need


class Skills(Sequence[Option]):
    """The options that an agent had, parts before the options that are made of them.

    >>> import askac_core as askac
    >>> skills = askac.run("two-rooms", episodes=20).skills
    >>> any(skill.can_start(askac.load_world("two-rooms").starts[0]) for skill in skills)
    True
    """

    def __init__(self, header: Header, arrays: dict[str, NDArray[Any]]) -> None:
        self.header, self.arrays = header, arrays

    @classmethod
    def of(cls, options: Iterable[Option], world: World | None = None) -> "Skills":
        """Options over the states of a discrete world, with all their parts."""
        options = list(options)
        if not all(isinstance(option, Option) for option in options):
            raise InputError("skills must be a run's skills, or a list of Options.")
        header = Header(world=world.source if world else None)
        return cls(header, OptionSet.of(options)._asdict())

    @cached_property
    def world(self) -> World | None:
        """The world in which they were learned."""
        return None if self.header.world is None else load_world(self.header.world)

    @cached_property
    def option_set(self) -> OptionSet:
        return OptionSet(*(self.arrays[name] for name in OptionSet._fields))

    @cached_property
    def _options(self) -> list[Option]:
        if self.header.space == "continuous":
            return import_module("askac_core.agents.continuous.export").options_of(self)
        options = self.option_set.options()
        for option in options:
            option.state_of = self._state_of
        return options

    def _state_of(self, observation: Any) -> int:
        return self._numbering(observation)

    @cached_property
    def _numbering(self) -> Callable[[Any], int]:
        if not isinstance(self.world, DiscreteWorld):
            return int
        world = self.world.as_seen(self.arrays.get("state_keys", np.zeros(0, np.uint8)))
        return world.state_of_observation

    def __len__(self) -> int:
        return len(self._options)

    @overload
    def __getitem__(self, index: int) -> Option: ...
    @overload
    def __getitem__(self, index: slice) -> list[Option]: ...
    def __getitem__(self, index: int | slice) -> Option | list[Option]:
        return self._options[index]

    def __repr__(self) -> str:
        where = f" of {self.header.world.name}" if self.header.world else ""
        return f"<Skills{where}: {len(self):,} option{'s' * (len(self) != 1)}>"

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write a file that `askac.load_skills` reads."""
        file, content = Path(path).expanduser(), self.to_bytes()
        try:
            if not overwrite and file.exists() and file.read_bytes() != content:
                raise InputError(f"{file} exists. Choose another name, or pass overwrite=True.")
            write_whole(file, content)
        except OSError as error:
            raise InputError(f"Cannot write {file}: {error.strerror}.") from None

    def to_bytes(self) -> bytes:
        header = np.frombuffer(self.header.model_dump_json().encode(), np.uint8)
        np.savez_compressed(content := BytesIO(), allow_pickle=False, header=header, **self.arrays)
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Skills":
        try:
            with zipfile.ZipFile(BytesIO(content)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise InputError(f"These skills unpack to more than {MAX_BYTES >> 30} GiB.")
            arrays = dict(np.load(BytesIO(content)))
            header = Header.model_validate_json(arrays.pop("header").tobytes())
            if header.format > FORMAT:
                raise InputError(
                    "These skills were saved by a newer release. Upgrade to read them."
                )
            skills = cls(header, arrays)
            if header.space == "continuous" or skills.option_set.is_consistent():
                return skills
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, MemoryError):
            pass
        raise InputError("This is not a file of skills, or it is damaged.")


def load_skills(path: str | PathLike[str]) -> Skills:
    """Read what `result.skills.save(path)` wrote.

    >>> import askac_core as askac
    >>> askac.run("two-rooms", "goal-only").skills.save("goal.skills")
    >>> load_skills("goal.skills")
    <Skills of two-rooms: 1 option>
    """
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"It is larger than {MAX_BYTES >> 30} GiB.")
        return Skills.from_bytes(file.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the skills {file}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
