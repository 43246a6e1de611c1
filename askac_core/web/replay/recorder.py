"""Works out the frames of a run with Live's own parts, for every way of looking at each moment."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from askac_core.figures.words import counted
from askac_core.service.view import SessionView
from askac_core.session.outline import nearest_drawable
from askac_core.session.player import ReplayError
from askac_core.session.session import Session
from askac_core.web.live.context import FrameContext
from askac_core.web.live.inspector import inspector_parts
from askac_core.web.live.map_parts import map_parts
from askac_core.web.live.markup import render
from askac_core.web.live.packing import packed
from askac_core.web.live.panels import clock_parts, record_parts
from askac_core.web.live.sources import RecordedSource
from askac_core.web.live.tree import branch_parts, tree_part
from askac_core.web.live.view import TabView
from askac_core.web.replay.curves import StaticCurves
from askac_core.web.replay.moments import ranked_steps, route_steps

MOST_MOMENTS = 800
_MOST_NODES_DRAWN = 3_000_000  # over all moments, which bounds the wait for a large map
_FEWEST_MOMENTS = 16
_MOST_OPTIONS_SHOWN = 600
_HOLD_MS, _ROUTE_MS = 160, 90

Parts = dict[str, Any]
Key = tuple[str, bytes]  # a part's name and its packed content


@dataclass
class RecordedMoment:
    step: int
    place: float  # on the timeline
    units: list[str]  # a step by any of these stops here
    hold: int  # milliseconds, when it plays
    # In order: if a tab's view has these values, then these parts replace the ones before.
    looks: list[tuple[dict[str, Any], list[Key]]]


class Recorder:
    """Draws the moments of a copy of a session. Without `replay`, from its record alone."""

    def __init__(
        self, session: Session, view: TabView, episodes: Iterable[int] = (), replay: bool = True
    ) -> None:
        self.session, self._view = session.copy(), view
        self.session.player.recording = session.recording_to_keep()
        self.parts: dict[Key, Any] = {}
        self._options_shown: set[int] = set()
        self._route = route_steps(self.session.recording)
        self.start = session.position
        self.from_record = not (replay and self._replays())
        self.ranked = ranked_steps(self.session.recording, episodes)
        if self.from_record:
            self.session.player.refusal = "Only what was recorded is shown."
        self.ranked = list(dict.fromkeys(map(self.drawn_at, self.ranked)))
        self._wanted = len(self.ranked)
        self.session.seek(self.ranked[0])
        self.whole = SessionView.of(self.session)
        self._curves = StaticCurves([self.whole])
        affordable = _MOST_NODES_DRAWN // max(1, len(self.session.snapshot.nodes))
        self.ranked = self.ranked[: min(MOST_MOMENTS, max(_FEWEST_MOMENTS, affordable))]
        self.moments = {step: self._moment(step) for step in sorted(self.ranked)}

    def _replays(self) -> bool:
        try:
            self.session.player.reach(0)
        except ReplayError:
            if not self.session.recording.snapshots:
                raise
            return False
        return True

    def drawn_at(self, step: int) -> int:
        """The step that stands for this one."""
        return (nearest_drawable(self.session.recording, step) or 0) if self.from_record else step

    def note(self, kept: set[int]) -> str:
        """Says what a page with these moments leaves out."""
        note = ""
        if len(kept) < self._wanted:
            steps = [coupling.step for coupling in self.session.couplings]
            note = f"Thinned to {len(kept):,} of {self._wanted:,} moments"
            held = sum(step in kept for step in steps)
            note += f", with {held:,} of {counted(len(steps), 'coupling')}. " if steps else ". "
        if self.from_record:
            note += "Drawn from the record, which has values and entropies at a few moments only."
        return note.strip()

    def _moment(self, step: int) -> RecordedMoment:
        self.session.seek(step)
        source = RecordedSource(self.session)
        frame = FrameContext(source, self._view)
        whole = {
            **map_parts(frame),
            **_inspected(frame),
            **clock_parts(frame),
            **record_parts(frame),
            "curves": self._curves.html,
            "curves-cursor": self._curves.cursor(source.session.moment.episode - 1),
            "chapters": render("chapters", bookmarks=self.session.bookmarks, step=step),
        }
        base = self._keys(whole)
        looks: list[tuple[dict[str, Any], list[Key]]] = [({}, base)]
        for when, build in self._other_looks(frame, whole["tree"]):
            other = FrameContext(source, self._view.model_copy(update=when))
            if keys := [
                key for key in self._keys(build(other)) if key not in base or "tree" in when
            ]:
                looks.append((when, keys))
        kinds = {event.kind for event in self.session.history.between(step - 1, step).events}
        units = ["action", *sorted(kinds)]
        units += ["episode"] * (not source.session.moment.episode_step)
        hold = _ROUTE_MS if step in self._route else _HOLD_MS
        if "coupling" in kinds:  # the first ones stay long enough to be read
            hold = max(2 * _HOLD_MS, 7000 // (3 + len(frame.couplings)))
        return RecordedMoment(step, whole["transport"]["place"], units, hold, looks)

    def _other_looks(self, frame: FrameContext, tree: str) -> Iterator[tuple[Parts, Any]]:
        step = frame.session.moment.step
        for layer in sorted({"none", *frame.layers} - {frame.layer}):
            yield {"layer": layer}, map_parts
        made = [event for event in frame.couplings if event.step == step]
        if made:
            yield {"tables": "whole"}, inspector_parts
        for event in made:
            chosen = {"chosen": f"coupling:{event.complex}"}
            yield chosen, _inspected
            yield chosen | {"tables": "whole"}, inspector_parts
        # An option can be looked into where it is first drawn or coupled, at bookmarks and last.
        options = set(map(int, re.findall(r'data-option="(\d+)"', tree)))
        if step not in (self.ranked[0], *(mark.step for mark in self.session.bookmarks)):
            room = len(self._options_shown) < _MOST_OPTIONS_SHOWN
            options = options - self._options_shown if room else set()
        options |= {part for event in made for part in (event.first, event.second, event.complex)}
        self._options_shown |= options
        for option in sorted(options):
            yield {"chosen": f"option:{option}"}, _inspected
        yield {"tree": "dendrogram"}, _tree

    def _keys(self, parts: Parts) -> list[Key]:
        keys = [(name, packed(part)) for name, part in parts.items()]
        for key in keys:
            self.parts.setdefault(key, parts[key[0]])
        return keys


def _inspected(frame: FrameContext) -> Parts:
    return inspector_parts(frame) | branch_parts(frame) | {"tree": tree_part(frame)}


def _tree(frame: FrameContext) -> Parts:
    return {"tree": tree_part(frame), "tree-tools": branch_parts(frame)["tree-tools"]}
