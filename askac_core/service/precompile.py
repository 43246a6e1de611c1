"""Compiles kernels, or loads them from the cache, before a session has to wait for them."""

import os
import platform
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from askac_core.agents import tasks
from askac_core.agents.catalog import agent_kind, agents_for
from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.agents.tabular.skill_agent import SkillAgent
from askac_core.compiled.cache import folder_of, source_hash
from askac_core.errors import InputError
from askac_core.graphs.dynamo import DynaMo
from askac_core.record.snapshot import Moment
from askac_core.service.pool import Worker
from askac_core.worlds.catalog import load_world

_GRID, _PINBALL = "two-rooms", "pinball-easy"
# For each kind of world, a small one that needs the same kernels.
_SMALL_WORLDS = dict.fromkeys(("grid", "taxi", "hanoi", "table"), _GRID) | {"pinball": _PINBALL}
_STEPS = 5_000

_loaded: set[tuple[str, str | None]] = set()
_locks: dict[tuple[str, str | None], threading.Lock] = defaultdict(threading.Lock)


def has_kernels(agent: str, world_kind: str) -> bool:
    return (agent, _SMALL_WORLDS.get(world_kind)) in _loaded


def load_kernels(agent: str = "askac", world_kind: str = "grid") -> None:
    """Get an agent's kernels into this process. A Gymnasium world brings its own when it starts."""
    key = agent, world = agent, _SMALL_WORLDS.get(world_kind)
    with _locks[key]:
        if world and key not in _loaded:
            _run_briefly(world, agent=agent)
    _loaded.add(key)


def _run_briefly(world: str, **choices: object) -> None:
    with suppress(InputError):  # the agent does not suit this world
        learner = Recipe.make(world, coupling_after=1, **choices).learner()
        learner.advance(Until(step=_STEPS))
        learner.describe_state(learner.snapshot().state)


@contextmanager
def precompile(every_agent: bool = False) -> Iterator[None]:
    """Let another process fill the kernel cache meanwhile, unless that has been done.

    It starts with what the default agent needs after its first steps, which its caller compiles
    last. With `every_agent`, it then uses idle processor time for all the other agents.
    """
    if _all_compiled_mark().exists() if every_agent else folder_of("graphs").exists():
        yield
        return
    job = _compile_in_idle_time if every_agent else _compile_skills
    worker = Worker(job, on_message=lambda worker, _: worker.end())
    try:
        yield
    finally:
        worker.end()


def _all_compiled_mark() -> Path:
    """The file which says that this machine has compiled every agent of this version."""
    name = f"{platform.node()}-{source_hash('agents.continuous')}.compiled"
    return folder_of("agents.tabular") / name


def _compile_skills() -> None:
    """Compile all but the driver, with an agent that is given the graph and so takes no step."""
    recipe, now = Recipe.make(_GRID, given_graph=True, coupling_after=0), Moment(0, 1, 0, 0, 0.0)
    agent = agent_kind("askac", recipe.world).build(recipe.world, recipe.params)
    assert isinstance(agent, SkillAgent)
    agent.make_all_ready()  # first, since the driver calls the same kernels
    agent.start(now, tasks.given_moves(recipe.world, recipe.params))
    agent.describe_state(int(agent.nodes()["state"][0]), now)
    agent.attend(replace(now, episode=recipe.params.revalue_after), episode_ended=True)
    detector = DynaMo()  # whose later updates take other kernels than its first
    detector.update([(node, node + 1, 1) for node in range(100)])
    detector.update([(0, 2, 1)])


def _compile_in_idle_time() -> None:
    _compile_skills()
    if os.name == "posix":
        os.nice(19)
    compile_every_agent()


def compile_every_agent() -> None:
    """Fill the kernel cache for every agent in every kind of world."""
    if (mark := _all_compiled_mark()).exists():
        return
    # The cache may be read-only, or another workbench may be filling it.
    with suppress(OSError), FileLock(f"{mark}.lock", timeout=0):
        # Pinball comes first, since a session's worker is still compiling the grid's default agent.
        for world in (_PINBALL, _GRID, "gym:CliffWalking-v1", "gym:MountainCar-v0"):
            for agent in agents_for(load_world(world)):
                _run_briefly(world, agent=agent)
        _run_briefly(_GRID, preset="paper")
        mark.touch()
