"""What a frame is drawn from: one moment of a session, as one tab looks at it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.figures.backdrop import points_of
from askac_core.figures.captions import state_name
from askac_core.figures.communities import (
    divided,
    option_colours,
    partition_counts,
    rows_of,
)
from askac_core.figures.edits import without_walls
from askac_core.figures.outcome import Outcome, outcome
from askac_core.figures.placement import placed
from askac_core.params import Params
from askac_core.record.events import Coupled, TaskBegan
from askac_core.record.history import History
from askac_core.record.snapshot import EDGE, NODE, OPTION, Snapshot, option_name
from askac_core.service.commands import (
    PreviewCommunities,
    PreviewCouplings,
    Question,
    Value,
)
from askac_core.session.outline import is_outline
from askac_core.web.live.sources import FrameSource, NoAnswerYetError
from askac_core.web.live.view import TabView
from askac_core.worlds.base import DiscreteWorld


@dataclass
class FrameContext:
    """What the parts of one frame share. Each thing is worked out once, if a part needs it."""

    source: FrameSource
    view: TabView
    no_answer: str = ""  # why the learner gave none
    unanswered: bool = False  # so far

    def __post_init__(self) -> None:
        self.session = self.source.session
        recipe = self.session.recipe
        self.params, self.kind = recipe.params, recipe.kind
        self.world, self.first_world = recipe.world, self.session.first_recipe.world
        if self.world.numbered_by_run and self.session.snapshot:
            self.world = self.first_world = self.world.as_seen(self.session.snapshot.state_keys)
        self.playing = self.session.playing
        self.read_only = not self.session.id  # no worker stands behind it, as in a shared page
        self.couples = "coupling" in self.kind.groups
        self.has_skills = self.couples or any("skill" in group for group in self.kind.groups)

    @cached_property
    def snapshot(self) -> Snapshot:
        if self.session.snapshot is None:
            nodes, edges, options = (np.zeros(0, rows) for rows in (NODE, EDGE, OPTION))
            return Snapshot(self.session.moment, -1, [], [], -1, nodes, edges, options, {})
        return without_walls(placed(self.session.snapshot), self.world)

    @cached_property
    def past(self) -> History:
        return self.session.past

    @cached_property
    def counts(self) -> dict[str, float]:
        return partition_counts(self.snapshot, self.world)

    @property
    def visited(self) -> int:
        """How many states the agent has been in. A graph that it was given may have more nodes."""
        return int(np.count_nonzero(self.snapshot.nodes["visits"]))

    @cached_property
    def outcome(self) -> Outcome | None:
        """The verdict on a run that has finished."""
        if self.session.status != "finished" or not self.session.snapshot:
            return None
        return outcome(self.world, self.params, self.past, self.snapshot)

    @cached_property
    def option_colours(self) -> NDArray[np.uint8]:
        return option_colours(self.snapshot)

    @cached_property
    def couplings(self) -> list[Coupled]:
        return [event for event in self.past.events if event.kind == "coupling"]

    @cached_property
    def later_task(self) -> TaskBegan | None:
        """The event that began the present task; None in the first task."""
        began = (event for event in reversed(self.past.events) if isinstance(event, TaskBegan))
        return next((event for event in began if event.task > 1 and event.step), None)

    def coupling_of(self, option: int) -> Coupled | None:
        """The event that made a complex. It may lie ahead, to be read from just before it."""
        events = self.session.history.events
        return next((e for e in events if e.kind == "coupling" and e.complex == option), None)

    @cached_property
    def subject(self) -> tuple[str, int]:
        """The kind and number of what the inspector shows.

        That is what was chosen, else this step's coupling, the agent's state or the whole run.
        """
        if self.view.chosen:
            kind, number = self.view.chosen.split(":")
            return kind, int(number)
        now = self.snapshot.moment.step
        if self.playing or not now or self.snapshot.state < 0 or self.session.status == "finished":
            return "run", -1
        if self.couplings and self.couplings[-1].step == now:
            return "coupling", self.couplings[-1].complex
        return ("run", -1) if self.read_only else ("state", self.snapshot.state)

    @property
    def chosen_option(self) -> int | None:
        """The option that the inspector shows, itself or by the coupling that made it."""
        kind, number = self.subject
        return number if kind in ("option", "coupling") else None

    @property
    def layers(self) -> list[str]:
        if is_outline(self.snapshot):
            return []
        return ["entropy"] * self.couples + ["value", "visits"]

    @cached_property
    def layer(self) -> str:
        """The layer under the graph, or "none" for communities, which a preview of ρ shows."""
        # Entropy, unless it would hide a connectivity graph's edges or be known at few states.
        is_clear = self.params.criterion == "entropy" and isinstance(self.world, DiscreteWorld)
        name = self.view.layer or ("entropy" if is_clear else "none")
        return name if name in self.layers and "rho" not in self.view.previews else "none"

    @property
    def offers_skills(self) -> bool:
        return self.has_skills and not self.read_only

    @property
    def shows_skills(self) -> bool:
        """Whether small maps of skills cover the graph. They give way to a preview."""
        return self.view.layer == "skills" and self.offers_skills and not self.view.previews

    def parts_of(self, option: int) -> list[int]:
        """The two parts of a complex, or those that a skill chooses among."""
        first, second = self.snapshot.options[["first", "second"]][option].tolist()
        return [first, second] if first >= 0 else self.snapshot.parts.get(option, [])

    def state_name(self, state: int) -> str:
        return state_name(self.world, int(state))

    def option_title(self, option: int) -> str:
        """An option's id, followed by its name if it was given one."""
        return f"{option_name(option)} {self.snapshot.names.get(option, '')}".strip()

    def end_of(self, option: int) -> int:
        ends = self.snapshot.options["subgoal"]
        return int(ends[option]) if option < len(ends) else -1

    def points(self, states: Any) -> NDArray[np.float32]:
        return points_of(self.world, self.snapshot.nodes, states)

    def point(self, state: int) -> list[float] | None:
        return next(iter(self.points([state]).tolist()), None)

    @cached_property
    def previewed_params(self) -> Params:
        return self.params if self.preview_problem else self.params.changed(self.view.previews)

    @cached_property
    def preview_problem(self) -> str:
        try:
            if self.view.previews:
                Params.checked(self.view.previews)
        except InputError as error:
            return str(error)
        return ""

    @cached_property
    def previewed(self) -> Snapshot:
        """The snapshot with the communities that a previewed ρ gives, and their borders."""
        answer = self._preview("rho", PreviewCommunities)
        if answer is None:
            return self.snapshot
        states, labels, modularity = answer
        rows = rows_of(self.snapshot.nodes, states)
        communities = self.snapshot.nodes["community"].copy()
        communities[rows[rows >= 0]] = np.asarray(labels)[rows >= 0]
        return divided(self.snapshot, communities, modularity)

    @cached_property
    def would_couple(self) -> Any:
        """The states that would couple under a previewed threshold; None without a preview."""
        return self._preview("entropy_threshold", PreviewCouplings)

    def _preview(self, name: str, question: Callable[[float], Question[Value]]) -> Value | None:
        if name not in self.view.previews or self.preview_problem:
            return None
        return self.ask(question(getattr(self.previewed_params, name)))

    def ask(self, question: Question[Value]) -> Value | None:
        """The learner's answer, or None; `no_answer` then says why."""
        if not self.session.snapshot or self.session.status == "compiling":
            return None
        try:
            return self.source.ask(question)
        except NoAnswerYetError:
            self.unanswered, self.no_answer = True, "Asking the learner…"
            return None
        except InputError as error:
            self.no_answer = str(error)
            return None
