"""Turns what the page's controls send into commands. Each method of `Commands` is one control."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import FiniteFloat, Json, NonNegativeInt, ValidationError, validate_call

from askac_core.agents.catalog import agents_for
from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.figures.backdrop import state_at
from askac_core.params import Params
from askac_core.service.commands import (
    AddBookmark,
    Change,
    Command,
    EditWorld,
    Pause,
    Play,
    RemoveBookmark,
    Seek,
    SetBreakpoints,
    SetSpeed,
    Step,
)
from askac_core.service.pace import SPEEDS
from askac_core.service.view import SessionView
from askac_core.service.workbench import Workbench
from askac_core.session.breakpoints import Breakpoint
from askac_core.web.live.context import FrameContext
from askac_core.web.live.presets import departures
from askac_core.web.live.sources import WorkerSource
from askac_core.web.live.tasks import with_one_more_task
from askac_core.web.live.timeline import Timeline
from askac_core.web.live.view import Action, TabView
from askac_core.web.urls import compare_url
from askac_core.web.worlds.choices import chosen_world
from askac_core.worlds.base import World
from askac_core.worlds.edit import toggle_wall
from askac_core.worlds.grid import GridWorld

_NO_PREVIEW = {"rho": "", "entropy_threshold": ""}


def restarted(workbench: Workbench, session: SessionView, changes: dict[str, Any]) -> str:
    """Begin again with the same choices but for these. Returns the new session's id."""
    return workbench.restart(session.id, _recipe_with(session, changes))


def episodes_of_a_task(session: SessionView) -> int:
    """The parameter `episodes` as it stands at the end of the record."""
    params = session.recipe.params
    return params.episodes if params.tasks or params.budget else session.episodes


def _recipe_with(session: SessionView, changes: dict[str, Any]) -> Recipe:
    choices = {**session.recipe.choices, "episodes": episodes_of_a_task(session), **changes}
    return Recipe.make(session.recipe.world, **choices)


@dataclass
class Commands:
    _workbench: Workbench
    _id: str
    _view: TabView
    # For the page: changes to its view, a session to go to, and what went wrong.
    _reply: dict[str, Any] = field(default_factory=dict)

    def __call__(self, commands: list[Action]) -> dict[str, Any]:
        for command in commands:
            self._view = command.view or self._view
            try:
                if command.name not in _METHODS:
                    raise InputError(f"There is no command {command.name!r}.")
                values = [] if command.value is None else [command.value]
                _METHODS[command.name](self, *values)
            except InputError as error:
                self._reply["problem"] = str(error)
            except ValidationError:
                self._reply["problem"] = f"{command.name} cannot take {command.value!r}."
            self._id = self._reply.get("go", self._id)
        return self._reply

    @property
    def _session(self) -> SessionView:
        return self._workbench.view(self._id)

    def play(self) -> None:
        self._send(Play())

    def pause(self) -> None:
        self._send(Pause())

    def toggle(self) -> None:
        (self.pause if self._session.playing else self.play)()

    def extend(self, episodes: int) -> None:
        self._send(Change({"episodes": self._session.episodes + episodes}))
        self.play()

    def next_step(self, index: NonNegativeInt) -> None:
        """Take a step that the verdict offers. Another agent runs beside this one, in Compare."""
        session = self._session
        verdict = FrameContext(WorkerSource(self._workbench, session), self._view).outcome
        if not verdict or index >= len(verdict.next_steps):
            raise InputError("That step is no longer on offer.")
        changes = verdict.next_steps[index].changes
        if "agent" in changes:
            other = self._workbench.create(_recipe_with(session, changes))
            self._workbench.send(other, Seek(episode=session.episodes + 1))
            self._reply["open"] = compare_url([session.id, other])
        else:
            self._send(Change(dict(changes)))
            self.play()

    def speed(self, index: int) -> None:
        self._send(SetSpeed(index))

    def faster(self, by: int) -> None:
        self.speed(min(max(self._session.speed + by, 0), len(SPEEDS) - 1))

    def step(self, count: int) -> None:
        self._send(Step(self._view.unit, count))

    def seek(self, step: int) -> None:
        self._send(Seek(step=step))

    def end(self) -> None:
        self.seek(self._session.end)

    def scrub(self, place: FiniteFloat) -> None:
        self.seek(Timeline.of(self._session).step_at(place))

    def just_before(self, option: int) -> None:
        """Go to the action before a coupling, and keep its evidence in the inspector."""
        for event in self._session.history.events:
            if event.kind == "coupling" and event.complex == option:
                self.seek(event.step - 1)
                self._look(chosen=f"coupling:{option}")

    def choose(self, point: tuple[FiniteFloat, FiniteFloat]) -> None:
        """Inspect the state at a point of the map, though the agent has not been there."""
        state = state_at(self._session.recipe.world, *point)
        self._look(chosen="" if state is None else f"state:{state}")

    def show_option(self, option: NonNegativeInt) -> None:
        """Leave the small maps, and highlight one option on the whole map."""
        self._look(chosen=f"option:{option}", layer="none")

    def breakpoint(self, point: Json[Breakpoint]) -> None:
        self._send(SetBreakpoints((*self._session.breakpoints, point)))

    def remove_breakpoint(self, point: Json[Breakpoint]) -> None:
        others = [other for other in self._session.breakpoints if other != point]
        self._send(SetBreakpoints(tuple(others)))

    def break_at_episode(self, typed: str) -> None:
        episode: Any = int(typed) if typed.strip().isdecimal() else typed  # which is then refused
        self.breakpoint(Breakpoint("episode", episode=episode))

    def bookmark(self, name: str = "") -> None:
        self._send(AddBookmark(name))

    def remove_bookmark(self, step: int) -> None:
        self._send(RemoveBookmark(step))

    def apply(self) -> None:
        self._send(Change(self._previews()))
        self._look(**_NO_PREVIEW)

    def cancel(self) -> None:
        self._look(**_NO_PREVIEW)

    def fork(self) -> None:
        self._reply["go"] = self._workbench.fork(self._id, self._previews())

    def restart(self) -> None:
        self._restart(self._previews())

    def agent(self, name: str) -> None:
        self._restart({"agent": name})

    def preset(self, name: str) -> None:
        """Begin again with exactly the preset's values, as the menu then says."""
        self._restart(dict.fromkeys(departures(self._session.recipe)) | {"preset": name})

    def world(self, choice: str) -> None:
        world, params = chosen_world(choice), self._session.recipe.params
        agent = params.agent if params.agent in agents_for(world) else None
        recipe = Recipe.make(world, agent=agent, preset=params.preset)
        self._reply["go"] = self._workbench.restart(self._id, recipe)

    def edit(self, point: tuple[FiniteFloat, FiniteFloat]) -> None:
        """Use the chosen tool at a point of the map."""
        world, (column, row) = self._session.recipe.world, map(round, point)
        if self._view.tool == "goal":
            if (goal := state_at(world, *point)) is None:
                raise InputError("A goal must be on a state.")
            self.new_goal(goal)
        elif isinstance(world, GridWorld) and 0 <= row < world.height and 0 <= column < world.width:
            self._go_on_in(toggle_wall(world, row * world.width + column))

    def new_goal(self, goal: int) -> None:
        """Set a new task, from the same start or, if there are several, from where the agent is."""
        world, snapshot = self._session.recipe.world, self._session.snapshot
        starts: Any = getattr(world, "starts", [-1])  # a world without any refuses the task
        self._set_task(snapshot.state if snapshot and len(starts) > 1 else int(starts[0]), goal)

    def random_task(self) -> None:
        """Set the next of the tasks that the seed draws, after any that the recipe has."""
        recipe, events = self._session.recipe, self._session.past.events
        count = max(recipe.params.tasks, 1) + sum(event.kind == "task" for event in events) + 1
        self._set_task(*recipe.world.draw_tasks(count, recipe.params.seed)[-1])

    def _set_task(self, start: int, goal: int) -> None:
        session = self._session
        params, world = session.recipe.params, session.recipe.world.with_task(start, goal)
        if session.status == "finished" and (params.tasks or params.budget):
            # Its length is fixed, so a new session repeats it and has one task more.
            longer = self._workbench.create(with_one_more_task(session, start, goal))
            self._workbench.send(longer, Seek(step=session.end))
            self._reply["go"] = longer
        else:
            self._go_on_in(world)

    def _go_on_in(self, world: World) -> None:
        self.pause()
        self._send(EditWorld(world.source))

    def _send(self, command: Command) -> None:
        self._workbench.send(self._id, command)

    def _previews(self) -> dict[str, Any]:
        return Params.checked(self._view.previews).model_dump(exclude_unset=True)

    def _restart(self, changes: dict[str, Any]) -> None:
        self._reply["go"] = restarted(self._workbench, self._session, changes)

    def _look(self, **changes: str) -> None:
        self._reply.setdefault("look", {}).update(changes)


# Controls give text, which pydantic turns into what each method asks for.
_METHODS = {
    name: validate_call(method) for name, method in vars(Commands).items() if name[0] != "_"
}
