"""One run: making it, and what it leaves."""

import io
import time
import warnings
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, TypedDict, cast

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import JsonValue

from askac_core import __version__
from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.agents.saved_skills import Skills
from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.metrics import COLUMNS, Metrics, MetricsOfTests, measure, tests_of
from askac_core.figures.outcome import Grade, Outcome, episodes_by_task, outcome
from askac_core.figures.placement import placed
from askac_core.figures.tables import csv_bytes
from askac_core.params import Params
from askac_core.record.events import Event, TaskBegan
from askac_core.record.history import History
from askac_core.record.snapshot import Snapshot
from askac_core.session import archive
from askac_core.session.recording import Recording
from askac_core.session.session import Session
from askac_core.worlds.base import DiscreteWorld, World

if TYPE_CHECKING:
    import networkx as nx

Progress = Callable[[int, int], object]  # is given how much is done, and of how much

_FIRST_SLICE_STEPS = 50_000
_SLICE_SECONDS = 0.1


class TaskSummary(TypedDict):
    """One task of a run. Its start and goal are the user's names, or None if it has several."""

    start: JsonValue
    goal: JsonValue
    optimal_steps: float
    episodes: int
    total_steps: int


class NextStepSummary(TypedDict):
    """A `NextStep` as plain data."""

    label: str
    changes: dict[str, int | str]


class VerdictSummary(TypedDict):
    """An `Outcome` as plain data."""

    grade: Grade
    text: str
    success: float | None
    above_shortest: float | None
    coverage: float | None
    next_steps: list[NextStepSummary]


class RunSummary(Metrics, MetricsOfTests):
    """A run's measures, tasks, verdict and parameters. It is a plain dict, ready for JSON."""

    version: str
    world: str
    agent: str
    notes: list[str]
    states: int | None
    optimal_steps: float | None
    tasks: list[TaskSummary]
    verdict: VerdictSummary
    params: dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class RunData:
    """The record of a finished run, and what is worked out from it."""

    recipe: Recipe
    history: History
    snapshot: Snapshot  # of the end
    # Takes the skills from the learner or a file. That is slow, so it waits until they are used.
    fetch_skills: Callable[[], Skills] | None = None
    # What it was read from. A replay is checked only against the columns that were stored there.
    origin: Recording | None = None

    @classmethod
    def of_recording(cls, recording: Recording, end: Snapshot | None = None) -> "RunData":
        """The run as far as a snapshot, by default the last that was recorded."""
        end = end or recording.last_snapshot
        past = recording.until(end.moment.step)
        fetch = partial(Skills.from_bytes, past.skills) if past.skills else None
        return cls(past.recipe, past.history, end, fetch, past)

    def recording(self) -> Recording:
        """The run as a session stores it."""
        if self.origin is None or self.origin.end not in self.origin.snapshots:
            return Recording.of_run(self.recipe, self.history, self.snapshot)
        return replace(self.origin.until(self.origin.end), position=self.origin.end)

    @property
    def world(self) -> World:
        return self.recipe.world

    @property
    def params(self) -> Params:
        return self.recipe.params

    @property
    def events(self) -> list[Event]:
        """Community changes, skills and couplings, in order."""
        return self.history.events

    @cached_property
    def episodes(self) -> dict[str, NDArray[Any]]:
        """Columns with a row for each episode."""
        rows = self.history.episodes
        columns = {name: rows[name].copy() for name in ("episode", *COLUMNS)}
        return self._with_unknown_success(columns) | {"task": self.history.tasks()}

    @cached_property
    def tests(self) -> dict[str, NDArray[Any]]:
        """Columns with a row for each greedy test episode, if `test_every` was given."""
        return self._with_unknown_success(tests_of(self.history))

    @cached_property
    def skills(self) -> Skills:
        """The options that the agent ended with. A file that lacks them is replayed for them."""
        if self.fetch_skills:
            return self.fetch_skills()
        session = Session(self.recording())
        session.seek(session.recording.end)
        return session.learner.skills()

    @cached_property
    def outcome(self) -> Outcome:
        """How well it ended, in plain words, and what to try if it fell short."""
        return outcome(self.world, self.params, self.history, self.snapshot)

    @cached_property
    def summary(self) -> RunSummary:
        """The run's measures, tasks, verdict and parameters, ready for JSON."""
        steps = list(map(asdict, self.outcome.next_steps))
        summary = {
            "version": __version__,
            "world": self.world.name,
            "agent": self.params.agent,
            "notes": list(self.world.notes),
            "states": self.world.states,
            "optimal_steps": self.world.optimal_steps,
            **measure(self.recipe, self.history, self.snapshot),
            "tasks": self._tasks(),
            "verdict": vars(self.outcome) | {"next_steps": steps},
            "params": self.params.model_dump(),
        }
        return cast(RunSummary, summary)

    def graph(self) -> "nx.Graph":
        """The graph that the agent built. Nodes carry community, subgoal, entropy and pos."""
        import networkx as nx

        graph = nx.Graph(name=self.world.name)
        nodes, edges = placed(self.snapshot).nodes, self.snapshot.edges
        for row in nodes.tolist():
            node = dict(zip(nodes.dtype.names or (), row, strict=True))
            graph.add_node(node.pop("state"), pos=(node.pop("x"), node.pop("y")), **node)
        if isinstance(world := self.world.as_seen(self.snapshot.state_keys), DiscreteWorld):
            for state, node in graph.nodes(data=True):
                node["observation"] = world.observation_of(state)
        graph.add_weighted_edges_from(edges[["u", "v", "weight"]].tolist())
        return graph

    def save(self, out: str | PathLike[str]) -> None:
        """Write a folder that `askac.load`, `askac open` and `askac export` read anywhere."""
        recording = self.recording()
        recording.skills = self._skills_file()
        archive.write(session := io.BytesIO(), recording)
        contents = {
            archive.RUN_FILE: session.getvalue(),
            "episodes.csv": csv_bytes(self.episodes),
            "summary.json": files.json_bytes(self.summary),
        }
        if self.params.test_every:
            contents["tests.csv"] = csv_bytes(self.tests)
        files.save_results(out, contents)

    def __repr__(self) -> str:
        episodes = len(self.history.episodes)
        return f"<Run of {self.params.agent} in {self.world.name}, {episodes:,} episodes>"

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the run with its skills, but without its learner."""
        file = self._skills_file()
        state = {name: getattr(self, name) for name in ("recipe", "history", "snapshot", "origin")}
        return state | {"fetch_skills": partial(Skills.from_bytes, file) if file else None}

    def _skills_file(self) -> bytes:
        try:
            return self.skills.to_bytes() if self.fetch_skills else b""
        except InputError as error:
            warnings.warn(f"The run is kept without its skills. {error}", stacklevel=3)
            return b""

    def _with_unknown_success(self, columns: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """Put NaN for success where the world cannot tell it, and the record holds only a guess."""
        unknown = np.full(len(columns["success"]), np.nan)
        return columns if self.world.knows_success else columns | {"success": unknown}

    def _tasks(self) -> list[TaskSummary]:
        world: Any = self.world
        began = [event for event in self.events if isinstance(event, TaskBegan)]
        if not began:
            return []
        tasks = [
            {
                "start": world.observation_of(event.start) if event.start >= 0 else None,
                "goal": world.observation_of(event.goal) if event.goal >= 0 else None,
                "optimal_steps": event.optimal_steps,
                "episodes": len(task.all),
                "total_steps": int(task.all["steps"].sum()),
            }
            for event, task in zip(
                began, episodes_by_task(world, self.params, self.history), strict=False
            )
        ]
        return orjson.loads(orjson.dumps(tasks, default=str))  # a user's names may be anything


def run_recipe(recipe: Recipe, progress: Progress | None = None) -> RunData:
    """Run to the end, in slices of about a tenth of a second: compiled code hears no Ctrl-C."""
    learner, steps = recipe.learner(), _FIRST_SLICE_STEPS
    while not learner.finished:
        started = time.perf_counter()
        learner.advance(Until(step=learner.moment.step + steps))
        steps = steps * 2 if time.perf_counter() - started < _SLICE_SECONDS else -(-steps // 2)
        if progress and (budget := recipe.params.budget * max(recipe.params.tasks, 1)):
            progress(learner.moment.step, recipe.params.explore_steps + budget)
        elif progress:
            progress(learner.moment.episode - 1, recipe.params.total_episodes)
    return RunData(recipe, learner.take_history(), learner.snapshot(), learner.skills)
