"""All that is kept of a session. It can be read and drawn without a learner."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askac_core.agents import given_skills
from askac_core.agents.recipe import Recipe
from askac_core.compiled import grown
from askac_core.params import Params
from askac_core.record.events import Intervention, ParamsChanged, TaskBegan, WorldChanged
from askac_core.record.history import History
from askac_core.record.snapshot import Moment, Snapshot
from askac_core.session.parts import (
    Parts,
    as_json,
    meanwhile,
    pack,
    size_of,
    snapshot_from,
    snapshot_parts,
    unpack,
)
from askac_core.worlds.base import World, WorldSource
from askac_core.worlds.catalog import load_world

FORMAT = 2  # of the file and of the store

SetupChange = Intervention | TaskBegan  # after it, another world or other parameters are in force


@dataclass(frozen=True, order=True)
class Bookmark:
    step: int
    episode: int
    name: str
    key: str = ""  # names its moment in whichever session holds that: see `Recording.keys_at`


class Lengths(NamedTuple):
    """How much of a history has been seen."""

    episodes: int = 0
    edges: int = 0
    events: int = 0

    @classmethod
    def of(cls, history: History) -> "Lengths":
        return cls(len(history.episodes), len(history.edges), len(history.events))

    def rest_of(self, history: History) -> History:
        return History(
            history.episodes[self.episodes :],
            history.edges[self.edges :],
            history.events[self.events :],
        )


class Snapshots(Mapping[int, Snapshot]):
    """A recording's snapshots by step, in order. They are held compressed."""

    def __init__(self, packed: Mapping[int, bytes] | None = None) -> None:
        self._packed = dict(packed or {})
        self._packing: dict[int, Future[bytes]] = {}

    @property
    def packed(self) -> dict[int, bytes]:
        self._packed |= {step: packed.result() for step, packed in self._packing.items()}
        self._packing = {}
        return self._packed

    def add(self, snapshot: Snapshot) -> None:
        self.add_parts(snapshot.moment.step, snapshot_parts(snapshot))

    def add_parts(self, step: int, parts: Parts) -> None:
        self._packing[step] = meanwhile(lambda: pack(parts), size_of(parts))

    def parts(self, step: int) -> Parts:
        """A snapshot as it was stored, without the columns that were added since."""
        return unpack(self.packed[step])

    def __getitem__(self, step: int) -> Snapshot:
        return snapshot_from(self.parts(step))

    def __contains__(self, step: object) -> bool:
        return step in self._packed or step in self._packing

    def __iter__(self) -> Iterator[int]:
        return iter(sorted({*self._packed, *self._packing}))

    def __len__(self) -> int:
        return len({*self._packed, *self._packing})


@dataclass(eq=False, repr=False)
class Recording:
    """A run's recipe, history, snapshots and bookmarks.

    A step names the moment after that many actions and after any change made there.
    """

    recipe: Recipe  # as the run began
    history: History = field(default_factory=History)
    snapshots: Snapshots = field(default_factory=Snapshots)
    end: int = 0  # the furthest step reached
    position: int = 0  # the step that is being looked at
    name: str = ""
    bookmarks: tuple[Bookmark, ...] = ()
    skills: bytes = b""  # the file of those that the agent had at the end, if they were kept

    def __post_init__(self) -> None:
        self.interventions = _interventions(self.history.events)
        self._setup_changes = _setup_changes(self.history.events)
        self._recipes: dict[int, Recipe] = {}  # the last few that were asked for
        self._worlds: dict[
            int, World
        ] = {}  # the last one that was built, by the place of its change
        self._episodes, self._edges = self.history.episodes, self.history.edges  # with spare rows
        self.bookmarks = tuple(  # format 1 stored no keys
            mark if mark.key else replace(mark, key=self.keys_at(mark.step)[-1])
            for mark in self.bookmarks
        )

    @classmethod
    def of_run(
        cls, recipe: Recipe, history: History, last: Snapshot, skills: bytes = b""
    ) -> "Recording":
        end = last.moment.step
        recording = cls(recipe, history, end=end, position=end, skills=skills)
        recording.snapshots.add(last)
        return recording

    @property
    def last_snapshot(self) -> Snapshot:
        return self.snapshots[max(self.snapshots)]

    @property
    def planned_episodes(self) -> int:
        """The episodes of all tasks; once a budget of steps has ended the run, those it had."""
        if self.recipe.params.budget and self.is_over_at(self.end):
            return len(self.history.episodes)
        return self.recipe_at(self.end).params.total_episodes

    def is_over_at(self, step: int) -> bool:
        params, ended = self.recipe_at(self.end).params, self.episode_at(step) - 1
        if not params.budget:
            return ended >= params.total_episodes
        began = [change.step for change in self._setup_changes if isinstance(change, TaskBegan)]
        if len(began) < params.tasks:
            return False
        last = began[-1] if params.tasks else params.explore_steps
        episodes = ended - (self.episode_at(last) - 1)
        return step >= last + params.budget or episodes >= params.episodes

    def recipe_at(self, step: int) -> Recipe:
        """The world, with its task, and the parameters in force."""
        count = bisect_right(self._setup_changes, step, key=lambda change: change.step)
        if not (count or self.recipe.params.explore_steps):
            return self.recipe
        if not (recipe := self._recipes.get(count)):
            recipe = self._recipe(count)
            self._recipes = dict(list(self._recipes.items())[-3:]) | {count: recipe}
        return recipe

    def _recipe(self, count: int) -> Recipe:
        """The recipe after so many changes. Of many edits to a map, only the last is built."""
        values, last = self.recipe.params.model_dump(), -1
        for place, change in enumerate(self._setup_changes[:count]):
            if isinstance(change, ParamsChanged):
                values |= change.changes
            else:
                last = place
        world = self._worlds.get(last) or self._world(self._setup_changes[: last + 1])
        self._worlds = {last: world}
        return Recipe(world, Params.stored(values))

    def _world(self, changes: list[SetupChange]) -> World:
        edits = [change for change in changes if isinstance(change, WorldChanged)]
        world = load_world(WorldSource(**edits[-1].source)) if edits else self.recipe.world
        if not changes:
            return world.with_task(None, None) if self.recipe.params.explore_steps else world
        if not isinstance(task := changes[-1], TaskBegan):
            return world
        if self.recipe.params.tasks:
            return world.with_task(task.start, task.goal)
        return world.without_task()

    def keys_at(self, step: int) -> list[str]:
        """Digests of all that led to a step: before the changes made there, and after each."""
        past = self.history.between(-1, step)
        digest = hashlib.sha256(f"{self.recipe.params.agent} {self.recipe.params.seed}".encode())
        for column in (past.episodes["step"], past.edges["step"], past.edges["u"]):
            digest.update(column.tobytes())
        keys = [digest.hexdigest()]
        for change in _interventions(past.events):
            content = change.changes if isinstance(change, ParamsChanged) else change.source
            if content.keys() != {"episodes"}:
                digest.update(as_json([change.step, content]))
                keys = [*keys, digest.hexdigest()] if change.step == step else [digest.hexdigest()]
        return [f"{step}-{key[:10]}" for key in keys]

    def keys_like(self, key: str) -> list[str]:
        """This recording's keys at the step that a key names; none if it has not got so far."""
        step = key.partition("-")[0]
        return self.keys_at(int(step)) if step.isdecimal() and int(step) <= self.end else []

    def episode_at(self, step: int) -> int:
        return bisect_right(self.history.episodes["step"], step) + 1

    def start_of(self, episode: int) -> int:
        """The step at which an episode began. The one before it must have ended."""
        return int(self.history.episodes["step"][episode - 2]) if episode > 1 else 0

    def moment_at(self, step: int) -> Moment:
        """The clock at a step, with zero for decisions and reward, which are not recorded."""
        episode = self.episode_at(step)
        return Moment(step, episode, step - self.start_of(episode), 0, 0.0)

    def extend(self, stretch: History, end: int) -> None:
        """Add what came next. A `history` that was handed out earlier stays as it was."""
        had, added = Lengths.of(self.history), Lengths.of(stretch)
        if end != self.end or any(added):
            self.skills = b""
        self.end = end
        if any(added):
            planned = self.recipe.params.episodes
            self._episodes = _appended(self._episodes, had.episodes, stretch.episodes, planned)
            self._edges = _appended(self._edges, had.edges, stretch.edges)
            self.history = History(
                self._episodes[: had.episodes + added.episodes],
                self._edges[: had.edges + added.edges],
                self.history.events + stretch.events if added.events else self.history.events,
            )
            self.interventions += _interventions(stretch.events)
            self._setup_changes += _setup_changes(stretch.events)

    def until(self, step: int) -> "Recording":
        """A copy that knows nothing after a step."""
        packed = {at: snapshot for at, snapshot in self.snapshots.packed.items() if at <= step}
        return replace(
            self,
            history=self.history.between(-1, step),
            snapshots=Snapshots(packed),
            end=step,
            skills=self.skills if step == self.end else b"",
            position=min(self.position, step),
            bookmarks=tuple(mark for mark in self.bookmarks if mark.step <= step),
        )


def recipe_parts(recipe: Recipe) -> Parts:
    """A recipe to store, with the skills that it was given: its parameters only name them."""
    parts = {"world": recipe.world.source.model_dump(), "params": recipe.params.model_dump()}
    if given_skills.is_known(name := recipe.params.skills):
        return parts | {"given": np.frombuffer(given_skills.bytes_of(name), np.uint8)}
    return parts


def recipe_from(parts: Parts) -> Recipe:
    """Undo `recipe_parts`. The world is built from its stored text, never from a path."""
    if "given" in parts:
        given_skills.register(parts["given"].tobytes())
    return Recipe(load_world(WorldSource(**parts["world"])), Params.stored(parts["params"]))


def _setup_changes(events: Iterable[Any]) -> list[SetupChange]:
    """The events that change the world or the parameters. A user's task counts as its edit."""
    changes: list[SetupChange] = []
    by_hand = False
    for event in events:
        if isinstance(event, Intervention) or (isinstance(event, TaskBegan) and not by_hand):
            changes.append(event)
        by_hand = isinstance(event, WorldChanged) and event.new_task
    return changes


def _interventions(events: Iterable[Any]) -> list[Intervention]:
    return [event for event in events if isinstance(event, Intervention)]


def _appended(
    table: NDArray[Any], filled: int, rows: NDArray[Any], expected: int = 0
) -> NDArray[Any]:
    if not len(rows):
        return table
    table = grown(table, max(expected, filled + len(rows)))
    # By bytes: numpy copies records field by field, which is slow.
    table[filled : filled + len(rows)].view(np.uint8)[:] = rows.view(np.uint8)
    return table
