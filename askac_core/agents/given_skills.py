"""Skills that a run starts with. Its parameters hold only their name, which is a digest of them."""

import hashlib
from typing import Any

import numpy as np

from askac_core.agents.saved_skills import Skills
from askac_core.errors import InputError
from askac_core.worlds.base import DiscreteWorld, World

_KNOWN: dict[str, Skills] = {}


def register(skills: Any) -> str:
    """Make `Skills`, the bytes of their file or a list of options known, and return their name."""
    if isinstance(skills, bytes):
        skills = Skills.from_bytes(skills)
    elif not isinstance(skills, Skills):
        skills = Skills.of(skills if np.iterable(skills) else [skills])
    digest = hashlib.sha256(skills.header.model_dump_json().encode())
    for _, array in sorted(skills.arrays.items()):
        digest.update(array.tobytes())
    name = f"skills-{digest.hexdigest()[:12]}"
    _KNOWN[name] = skills
    return name


def is_known(name: Any) -> bool:
    return name in _KNOWN


def by_name(name: str) -> Skills:
    if name not in _KNOWN:
        raise InputError(
            f"No skills are known as {name!r:.80}. Pass what askac.load_skills returns, or use "
            "--skills FILE."
        )
    return _KNOWN[name]


def bytes_of(name: str) -> bytes:
    """The file to store with a run that was given these skills."""
    return by_name(name).to_bytes()


def check_fit(name: str, world: World) -> None:
    """Refuse skills whose states and actions are not this world's."""
    skills, discrete = by_name(name), isinstance(world, DiscreteWorld)
    home = skills.world or world
    if _shape(home) != _shape(world) or (skills.header.space == "discrete") != discrete:
        raise InputError(
            f"These skills were learned in {home.name}, whose states or actions are not those of "
            f"{world.name}."
        )
    if isinstance(world, DiscreteWorld):
        if world.numbered_by_run:
            raise InputError(
                f"Each run numbers the states of {world.name} afresh, so it cannot take another's "
                "skills. askac.with_skills can use them there."
            )
        is_state = np.ones(world.size, bool)
        skills.option_set.check(is_state, len(world.actions), f"a state of {world.name}")


def _shape(world: World) -> tuple[Any, ...]:
    """What must be the same for a state or an action to mean the same. Walls may differ."""
    measures = (getattr(world, name, None) for name in ("size", "width"))
    return len(world.actions), *measures, np.shape(getattr(world, "low", ()))
