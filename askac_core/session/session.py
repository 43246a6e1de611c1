"""A run that can be stepped either way, changed, forked and saved."""

from collections.abc import Callable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import IO, Any, Literal, get_args

import orjson

from askac_core.agents.learner import Learner, Until
from askac_core.agents.recipe import Recipe
from askac_core.agents.saved_skills import Skills
from askac_core.errors import InputError, one_of, whole_number
from askac_core.params import Params
from askac_core.record.events import Coupled, Event
from askac_core.record.history import History
from askac_core.record.reports import OptionReport, StateReport, TraceLine
from askac_core.record.snapshot import Moment, Snapshot
from askac_core.session import archive
from askac_core.session.breakpoints import Breakpoint, stopping_at
from askac_core.session.outline import is_outline, nearest_drawable, outline
from askac_core.session.player import Player, ReplayError, skills_file
from askac_core.session.recording import Bookmark, Recording
from askac_core.worlds.catalog import WorldLike, load_world

Unit = Literal["action", "decision", "episode", "communities", "coupling"]
UNITS = get_args(Unit)

MAX_BOOKMARKS = 200
MAX_NAME_LENGTH = 200


class Session:
    """A run that can be stepped either way, changed, forked and saved.

    It takes what `askac.run` takes, and waits at step 0. Going back shows the recorded run, and
    going forward again repeats it exactly, with any changes that were made on the way. Past the
    recorded end, the run goes on.

    >>> session = Session("two-rooms", episodes=20)
    >>> session.seek(episode=10).episode
    10
    >>> session.step("episode", -2).episode
    8
    >>> session.fork(rho=0.5).recipe.params.rho
    0.5
    """

    def __init__(
        self, source: "WorldLike | Recipe | Recording | Player", /, **choices: Any
    ) -> None:
        if not isinstance(source, Player | Recording | Recipe):
            source = Recipe.make(source, **choices)
        elif choices:
            raise InputError("This run has its parameters already: use `change` or `fork`.")
        if isinstance(source, Recipe):
            source = Recording(source)
        self.player = source if isinstance(source, Player) else Player(source)
        self.shelved: list[Session] = []  # each future that a change in the past has replaced

    @property
    def recording(self) -> Recording:
        return self.player.recording

    @property
    def position(self) -> int:
        """Actions since the run began."""
        return self.recording.position

    @property
    def learner(self) -> Learner:
        """The learner at the present step, only to look at: the session moves it."""
        return self.player.reach(self.position)

    @property
    def recipe(self) -> Recipe:
        """The world and the parameters in force now."""
        return self.recording.recipe_at(self.position)

    @property
    def history(self) -> History:
        """All that is recorded, before the present step and after it."""
        return self.recording.history

    @property
    def events(self) -> list[Event]:
        return self.history.events

    @property
    def couplings(self) -> list[Coupled]:
        return [event for event in self.events if isinstance(event, Coupled)]

    @property
    def bookmarks(self) -> tuple[Bookmark, ...]:
        return self.recording.bookmarks

    @property
    def snapshot(self) -> Snapshot:
        """The present state. Where one is stored, nothing is replayed.

        If the run cannot be made again, it is an outline from the record, without any values.
        """
        recording, step = self.recording, self.position
        if step in recording.snapshots and not self.player.at(step):
            return recording.snapshots[step]
        try:
            return self.learner.snapshot()
        except ReplayError:
            if step > max(recording.snapshots, default=-1):
                raise
            return outline(recording, step)

    @property
    def moment(self) -> Moment:
        return (self.player.at(self.position) or self.snapshot).moment

    @property
    def finished(self) -> bool:
        return self.recording.is_over_at(self.position)

    @property
    def skills(self) -> Skills:
        """The agent's skills and complexes now. Those stored with a run's end need no replay."""
        if self.position == self.recording.end and self.recording.skills:
            return Skills.from_bytes(self.recording.skills)
        return self.learner.skills()

    def describe_state(self, state: int) -> StateReport:
        """The values at a state, and why skills would or would not couple there now."""
        return self.learner.describe_state(whole_number("state", state, 0))

    def describe_option(self, option: int, start: int | None = None) -> OptionReport:
        return self.learner.agent.describe_option(whole_number("option", option, 0), start)

    def advance(self, until: Until, breakpoints: Sequence[Breakpoint] = ()) -> Breakpoint | None:
        """Go forward to a limit, or to a breakpoint, which is then returned."""
        learner, recording = self.learner, self.recording
        while not (
            learner.finished
            or recording.position >= until.step
            or learner.moment.episode > until.episodes
        ):
            limits = stopping_at(breakpoints, until, learner)
            try:
                stretch = self.player.advance(learner, limits)
            except Exception:
                recording.position = self.player.approach_failure(recording.position)
                raise
            recording.position = learner.moment.step
            for point in breakpoints:
                if point.is_hit(stretch, learner, limits.state):
                    return point
            if (
                (until.decision and learner.deciding)
                or (until.discovery and len(stretch.edges))
                or (until.event and any(map(until.event, stretch.events)))
            ):
                break
            self.player.between_slices()
        return None

    def run(self, *breakpoints: Breakpoint) -> Breakpoint | None:
        """Go forward to the first breakpoint that is hit and return it, or else to the end."""
        return self.advance(Until(), breakpoints)

    def seek(self, step: int | None = None, *, episode: int | None = None) -> Moment:
        """Go to a step or to the start of an episode, or to the end if the run is shorter."""
        recording = self.recording
        if (step is None) == (episode is None):
            raise InputError("Give either a step or an episode to go to.")
        if step is not None:
            until = Until(step=whole_number("step", step, 0))
        elif (episode := whole_number("episode", episode, 1)) <= len(self.history.episodes) + 1:
            until = Until(step=recording.start_of(episode))
        else:
            until = Until(episodes=episode - 1)
        self._go_to_recorded(min(until.step, recording.end))
        if until.step > recording.end and not self.finished:
            self.advance(until)
        return self.moment

    def _go_to_recorded(self, step: int) -> None:
        if self.position == self.recording.end != step and (last := self.player.at(self.position)):
            self.player.keep_snapshot(last)
        try:
            self.player.reach(step)
        except ReplayError:
            if nearest_drawable(self.recording, step) != step:
                raise
        self.recording.position = step

    def step(self, by: Unit = "action", count: int = 1) -> Moment:
        """Go forward, or back if `count` is negative. With no more of them, go to that end."""
        one_of("by", by, UNITS)
        count, episode = whole_number("count", count), self.recording.episode_at(self.position)
        if by == "action" or not count:
            return self.seek(max(0, self.position + count))
        if by == "episode":
            under_way = count < 0 and self.position > self.recording.start_of(episode)
            return self.seek(episode=max(1, episode + count + under_way))
        for _ in range(abs(count)):
            before = self.position
            if count < 0:
                self.seek(self._last_decision() if by == "decision" else self._last_event(by))
            elif by == "decision":
                self.advance(Until(decision=True))
            else:
                self._go_to_next_event(by)
            if self.position == before:
                break
        return self.moment

    def _steps_of(self, kind: str) -> list[int]:
        return [event.step for event in self.events if event.kind == kind]

    def _last_event(self, kind: str) -> int:
        return max((step for step in self._steps_of(kind) if step < self.position), default=0)

    def _go_to_next_event(self, kind: str) -> None:
        recorded = [step for step in self._steps_of(kind) if step > self.position]
        self.seek(recorded[0] if recorded else self.recording.end)
        if not recorded:
            self.advance(Until(event=lambda event: event.kind == kind))

    def _last_decision(self) -> int:
        """Find the decision before now. None is recorded, so ever longer stretches are replayed."""
        last, span = self.position - 1, 64
        while last > 0:
            first = max(0, last - span)
            learner = self.player.reach(first)
            found = first if learner.deciding else None
            while learner.moment.step < last:
                self.player.advance(learner, Until(step=last, decision=True))
                found = learner.moment.step if learner.deciding else found
            if found is not None:
                return found
            last, span = first, span * 4
        return 0

    def change(self, **changes: Any) -> None:
        """Go on from here with other parameters. More `episodes` are added to the recorded end."""
        recording, after = self.recording, self.recipe.params.changed(changes)
        planned = recording.recipe_at(recording.end).params.episodes
        if "episodes" in changes:
            check_episodes(after, self.history.between(-1, self.position))
        before = self.recipe.params.model_copy(update={"episodes": planned})
        changes = {
            name: getattr(after, name)
            for name in changes
            if getattr(after, name) != getattr(before, name, None)
        }
        if changes.keys() == {"episodes"} and after.episodes >= recording.episode_at(recording.end):
            self.player.intervene(recording.end, lambda learner: learner.change_params(changes))
        elif changes:
            if planned != self.recipe.params.episodes:
                changes = {"episodes": planned} | changes
            self._intervene(lambda learner: learner.change_params(changes))

    def edit_world(self, world: WorldLike) -> None:
        """Go on from here in an edited copy of the grid."""
        edited = load_world(world)
        if edited.source != self.recipe.world.source:
            self._intervene(lambda learner: learner.change_world(edited))

    def _intervene(self, change: Callable[[Learner], object]) -> None:
        future = self.copy() if self.position < self.recording.end else None
        self.player.intervene(self.position, change)
        if future:
            self.shelved.append(future)

    def copy(self) -> "Session":
        """Another session with the same past, present and future."""
        return Session(self.player.copy(self.recording.end))

    def fork(self, **changes: Any) -> "Session":
        """Another session with the same past, which goes on from here with these changes."""
        fork = Session(self.player.copy(self.position))
        planned = self.recording.recipe_at(self.recording.end).params.episodes
        fork.change(**{"episodes": planned} | changes)
        return fork

    def bookmark(self, name: str = "") -> Bookmark:
        """Mark the present step, or rename its mark. Go back with `seek(bookmark.step)`."""
        recording, snapshot = self.recording, self.snapshot
        others = [mark for mark in self.bookmarks if mark.step != self.position]
        if len(others) >= MAX_BOOKMARKS:
            raise InputError(f"A session can have up to {MAX_BOOKMARKS} bookmarks.")
        now = snapshot.moment
        named = (mark.name for mark in self.bookmarks if mark.step == self.position)
        name = name.strip() or next(named, f"Episode {now.episode:,}, step {now.episode_step:,}")
        mark = Bookmark(now.step, now.episode, checked_name(name), recording.keys_at(now.step)[-1])
        if not is_outline(snapshot):
            recording.snapshots.add(snapshot)
        recording.bookmarks = tuple(sorted([*others, mark]))
        return mark

    def remove_bookmark(self, step: int) -> None:
        self.recording.bookmarks = tuple(mark for mark in self.bookmarks if mark.step != step)

    def trace(self, first: int = 1, last: int | None = None) -> Iterator[TraceLine]:
        """Each action of these episodes, with its active skills, its reward and the Q values.

        The session does not move. Without `last`, the trace ends with the run.
        """
        double = self.copy()
        first = whole_number("first", first, 1)
        until = Until() if last is None else Until(episodes=whole_number("last", last, first))
        double.seek(episode=first)
        return _traced(double, until)

    def write_trace(self, to: archive.File, first: int = 1, last: int | None = None) -> None:
        """Write `trace` as JSON Lines, to a new file or an open binary one."""
        lines = (
            orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in self.trace(first, last)
        )
        if isinstance(to, str | PathLike):
            with _unused(to).open("wb") as file:
                file.writelines(lines)
        else:
            to.writelines(lines)

    def save(self, to: str | PathLike[str] | IO[bytes], *, overwrite: bool = False) -> None:
        """Write one file, which `askac.open_session` and the Sessions page open."""
        if isinstance(to, str | PathLike):
            to = Path(to).expanduser() if overwrite else _unused(to)
        recording = self.recording_to_keep()
        if not recording.skills and (last := self.player.at(recording.end)):
            recording.skills = skills_file(last)
        archive.write(to, recording)

    def recording_to_keep(self) -> Recording:
        """A copy of the record with snapshots of the present and, where at hand, of the end."""
        recording = self.recording.until(self.recording.end)
        if self.position not in recording.snapshots and not is_outline(snapshot := self.snapshot):
            recording.snapshots.add(snapshot)
        if recording.end not in recording.snapshots and (last := self.player.at(recording.end)):
            recording.snapshots.add(last.snapshot())
        return recording

    def _repr_html_(self) -> str:
        from askac_core.web.replay.page import notebook_html

        return notebook_html(self)

    def __repr__(self) -> str:
        now, recipe = self.recording.moment_at(self.position), self.recipe
        where = (
            "its end" if self.finished else f"episode {now.episode:,}, step {now.episode_step:,}"
        )
        return f"<Session of {recipe.params.agent} in {recipe.world.name} at {where}>"


def _traced(session: Session, until: Until) -> Iterator[TraceLine]:
    learner = session.learner
    while not learner.finished and learner.moment.episode <= until.episodes:
        lines: list[TraceLine] = []
        session.player.advance(learner, until, lines)
        yield from lines


def _unused(to: str | PathLike[str]) -> Path:
    path = Path(to).expanduser()
    if path.exists():
        raise InputError(f"{path} exists already. Choose another name, or delete it first.")
    return path


def check_episodes(params: Params, past: History) -> None:
    if params.total_episodes < (ended := len(past.episodes)):
        raise InputError(f"episodes must be at least {ended:,}: so many have ended by now.")


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"A name must have from 1 to {MAX_NAME_LENGTH} characters.")
    return name
