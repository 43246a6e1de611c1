"""The parts of a frame around the map: clock, curves, controls, notices, events and timeline."""

from dataclasses import replace
from itertools import islice
from typing import Any

from askac_core.agents.catalog import agents_for
from askac_core.experiments.metrics import CURVES
from askac_core.figures.captions import assignment, caption, parameters_phrase
from askac_core.figures.communities import partition_summary
from askac_core.figures.words import number, shown
from askac_core.record.events import Event, Tested, WorldChanged
from askac_core.service.pace import SPEEDS
from askac_core.service.view import SessionView
from askac_core.web.curves import learning_panels
from askac_core.web.live.context import FrameContext
from askac_core.web.live.markup import render
from askac_core.web.live.presets import departures
from askac_core.web.live.skills import skills_page
from askac_core.web.live.tasks import task_line
from askac_core.web.live.timeline import Timeline
from askac_core.web.plots import small_curves
from askac_core.web.urls import session_url
from askac_core.worlds.table import TableWorld

_LISTED_EVENTS = 30
# Where the sliders rest. Any other value can be typed beside them.
_STOPS = {
    "rho": [
        *(0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5),
        *(0.7, 1, 1.5, 2, 3, 4, 5, 7, 10),
    ],
    "entropy_threshold": [tenths / 10 for tenths in range(31)],
}


def clock_text(session: SessionView) -> str:
    episode, step = session.moment.episode, session.moment.episode_step
    if episode > session.episodes:  # the run is over, and that episode will never begin
        episode, step = session.past.episodes[["episode", "steps"]][-1].tolist()
    return f"Episode {episode} · step {step}"


def clock_parts(context: FrameContext) -> dict[str, Any]:
    """What changes with every action."""
    session, typed = context.session, context.view.previews
    timeline = Timeline.of(session)
    return {
        "clock": clock_text(session),
        "status": render("status", session=session, outcome=context.outcome),
        "transport": {
            "status": session.status,
            "place": float(timeline.place(session.moment.step)),
            "head": float(timeline.place(session.end)),
            "tree_height": int(
                max(context.snapshot.options[name].max(initial=0) for name in ("size", "level"))
            ),
            "speed": session.speed,
            "pace": SPEEDS[session.speed].label,
            **{name: typed.get(name, shown(getattr(context.params, name))) for name in _STOPS},
        },
    }


def record_parts(context: FrameContext) -> dict[str, Any]:
    """What has happened: the latest events, and the timeline."""
    session, past = context.session, context.past.events
    events = islice(filter(_is_listed, reversed(past)), _LISTED_EVENTS)
    captions = [(event, caption(event, context.first_world, past)) for event in events]
    return {
        "events": render("events", session=session, events=captions),
        "timeline": render("timeline", timeline=Timeline.of(session), bookmarks=session.bookmarks),
        "scrubber": render("scrubber"),
        "task": task_line(context),
    }


def _is_listed(event: Event) -> bool:
    """Whether an event is listed. Tests are too many, and a new task has an event of its own."""
    return not (isinstance(event, Tested) or (isinstance(event, WorldChanged) and event.new_task))


def curves_part(context: FrameContext) -> dict[str, Any]:
    """The curves so far, each titled with its value in the last episode of the present task."""
    episodes, task, world = context.past.episodes, context.later_task, context.world
    titles = dict.fromkeys(CURVES, "")
    if len(episodes) and not (task and episodes["step"][-1] <= task.step):
        titles = {column: number(episodes[column][-1]) for column in CURVES}
        # A short episode that fell into a trap must not pass for a good one.
        if world.knows_success and not episodes["success"][-1]:
            titles["steps"] += ", failed"
    if world.optimal_steps:
        optimum = f"optimum {number(world.optimal_steps)}"
        titles["steps"] = " · ".join(filter(None, [titles["steps"], optimum]))
    panels = zip(learning_panels([context.session], so_far=True), titles.values(), strict=True)
    titled = [replace(panel, title=title) for panel, title in panels]
    return small_curves(titled, 2, context.session.episodes)


def control_parts(context: FrameContext) -> dict[str, Any]:
    """The controls that only a session with a worker has."""
    session = context.session
    settings = {setting.name: setting for setting in session.recipe.settings}
    return {
        "name": render("name", name=session.name),
        "setup": render(
            "setup",
            context=context,
            agents=agents_for(context.world),
            departures=departures(session.recipe),
            parameters=f"With {parameters_phrase(session.recipe)}",
        ),
        "sliders": render("sliders", settings=settings, stops=_STOPS),
        "new-task": render("new_task") if isinstance(context.world, TableWorld) else "",
        "pace": render("pace", speeds=len(SPEEDS)),
        "notice": render("notice", session=session),
        "preview": _preview(context),
        "export": _export_subject(context),
        "breakpoints": render("breakpoints", context=context),
        "breakpoint-count": str(len(session.breakpoints) or ""),
        "bookmarks": render("bookmarks", session=session, url=session_url),
    }


def _export_subject(context: FrameContext) -> dict[str, Any]:
    """What the export dialog offers first: what is on screen, with the previews."""
    kind, chosen = context.subject
    previews = {} if context.preview_problem else context.view.previews
    figure = "graph" if context.layer == "none" else context.layer
    options: dict[str, Any] = {"preview": previews, "edges": context.view.edges}
    if kind != "state" and any(event.complex == chosen for event in context.couplings):
        options["coupling"] = chosen
        if kind == "coupling" and not previews:
            figure = "why"
    if context.shows_skills and (shown_skills := skills_page(context).options):
        figure, options["only"] = "skills", shown_skills
    return {"figure": figure, "options": options}


def _preview(context: FrameContext) -> str:
    names = [] if context.preview_problem else list(context.view.previews)
    return render(
        "preview",
        context=context,
        changes=[assignment(name, getattr(context.previewed_params, name)) for name in names],
        partition=context.previewed is not context.snapshot
        and partition_summary(context.previewed, context.world)[0],
    )
