"""One HTML file that shows a run, or two or three side by side."""

import gzip
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any

from dash import html
from markupsafe import Markup

from askac_core.errors import InputError
from askac_core.service.pace import SPEEDS
from askac_core.service.view import SessionView
from askac_core.session.session import Session
from askac_core.session.store import choices_of, default_name
from askac_core.web.components import button, icon_button, opens, theme_button
from askac_core.web.live import arrangement
from askac_core.web.live.arrangement import part
from askac_core.web.live.help import help_dialog
from askac_core.web.live.markup import render
from askac_core.web.live.packing import packed
from askac_core.web.live.view import TabView
from askac_core.web.replay import static
from askac_core.web.replay.curves import StaticCurves
from askac_core.web.replay.moments import spread_episodes, start_or_end
from askac_core.web.replay.recorder import Key, Recorder
from askac_core.web.sessions import columns, words
from askac_core.worlds.base import DiscreteWorld

MOST_BYTES = 3 * 10**6
_COMPARED_EPISODES = 36
_THINNING = 0.85  # of the share that would just fit, since the larger moments tend to stay
# A notebook shows a run unasked, so it replays no more than about a second's worth.
_MOST_STEPS_REPLAYED = {True: 2_000_000, False: 50_000}  # in a discrete world, and in another
_UNITS = ("action", "episode", "communities", "coupling")
_SPEEDS = [(speed.label, speed.story) for speed in SPEEDS if speed.story]


def replay_html(
    sessions: Sequence[Session], labels: Sequence[str] = (), *, replay: bool = True
) -> str:
    """The page, of at most 3 MB if the runs can be thinned to that. No session is moved."""
    if not 1 <= len(sessions) <= columns.MOST:
        raise InputError(f"A replay page shows from 1 to {columns.MOST} runs, not {len(sessions)}.")
    names = [one.recording.name or default_name(one.recording.recipe) for one in sessions]
    names[: len(labels)] = labels[: len(names)]
    view, episodes = TabView(), []
    if len(sessions) > 1:
        longest = max(sessions, key=lambda session: len(session.history.episodes))
        episodes = spread_episodes(longest.recording, _COMPARED_EPISODES)
        sizes = [len(event.skills) for session in sessions for event in session.couplings]
        view = TabView(tree_top=max(sizes, default=0))
    runs = [Recorder(session, view, episodes, replay) for session in sessions]
    count = max(len(run.ranked) for run in runs)
    while len(page := _page(runs, names, episodes, count).encode()) > MOST_BYTES and count > 3:
        count = max(3, int(count * _THINNING * MOST_BYTES / len(page)))
    return page.decode()


def notebook_html(session: Session) -> str:
    """The page in a frame, which keeps its styles and keys apart from the notebook's."""
    world = session.recording.recipe.world
    quick = session.recording.end <= _MOST_STEPS_REPLAYED[isinstance(world, DiscreteWorld)]
    # An environment of the user's may be slow, or do things when it is stepped.
    replay = (quick and world.source.kind not in ("gym", "object")) or not session.recording.end
    page = replay_html([session], replay=replay).replace("&", "&amp;").replace('"', "&quot;")
    style = "width: 100%; height: 720px; border: 1px solid #8884; border-radius: 8px"
    return f'<iframe title="{escape(repr(session))}" style="{style}" srcdoc="{page}"></iframe>'


def _page(runs: list[Recorder], names: list[str], episodes: list[int], count: int) -> str:
    kept = [sorted(run.ranked[:count]) for run in runs]
    moments = [[run.moments[step] for step in steps] for run, steps in zip(runs, kept, strict=True)]
    used = (key for listed in moments for one in listed for _, keys in one.looks for key in keys)
    # Parts of one name lie together, in the order of time, where they compress best.
    order = sorted(dict.fromkeys(used), key=lambda key: key[0])
    numbers = {key: number for number, key in enumerate(order)}
    contents: dict[Key, Any] = {key: part for run in runs for key, part in run.parts.items()}
    described = [
        {
            "name": name,
            "note": run.note(set(steps)),
            "start": run.start,
            "moments": [
                vars(one)
                | {"looks": [(when, [numbers[k] for k in keys]) for when, keys in one.looks]}
                for one in listed
            ],
        }
        for run, name, steps, listed in zip(runs, names, kept, moments, strict=True)
    ]
    views = [replace(run.whole, name=name) for run, name in zip(runs, names, strict=True)]
    curves = StaticCurves(views)
    record = {
        "runs": described,
        "stops": _stops(runs, curves, kept, episodes),
        "speeds": _SPEEDS,
        "always": {
            "pace": render("pace", speeds=len(_SPEEDS)),
            "playing": render("status", session={"status": "playing"}, outcome=None),
        },
        "parts": [(key[0], contents[key]) for key in order],
    }
    return render(
        "replay",
        title=" beside ".join(names),
        styles=static.styles(),
        libraries=static.libraries(),
        script=static.script(),
        one=static.as_html(_one_run(len(runs) > 1)),
        several=static.as_html(_side_by_side(views, curves)) if len(runs) > 1 else "",
        record=b64encode(gzip.compress(packed(record), 6, mtime=0)).decode(),
    )


def _stops(
    runs: list[Recorder], curves: StaticCurves, kept: list[list[int]], episodes: list[int]
) -> list[dict[str, Any]]:
    """The episodes at which all runs are held, each with their steps and its mark in the curves."""
    stops = []
    for episode in episodes:
        steps = [run.drawn_at(start_or_end(run.session.recording, episode)) for run in runs]
        if all(step in held for step, held in zip(steps, kept, strict=True)):
            stops.append({"episode": episode, "steps": steps, "cursor": curves.cursor(episode)})
    return stops


def _one_run(among_others: bool) -> html.Div:
    back = button("← Side by side", id="replay-back", hidden=not among_others)
    title = [html.H1(id="replay-name"), html.Small(id="replay-note", className="grow")]
    helps = icon_button("help", "Help and glossary", **opens("live-help"))
    head = html.Div([back, *title, helps, theme_button()], className="row")
    toolbar = html.Div([head, part("chapters")], className="toolbar panel")
    panels = arrangement.panels([part("curves"), part("curves-cursor")])
    transport = arrangement.transport("", units=_UNITS)
    return html.Div([toolbar, *panels, transport, help_dialog(read_only=True)], id="live")


def _side_by_side(views: list[SessionView], curves: StaticCurves) -> html.Div:
    names, recipes = [view.name for view in views], [view.recipe for view in views]
    abouts = [
        words.setup(one.params.agent, one.world.name, choices_of(one), name)
        for one, name in zip(recipes, names, strict=True)
    ]
    hint = html.Small("Click a column for its couplings and their evidence.", className="grow")
    bar = html.Div([hint, *columns.switches(), theme_button()], className="panel bar")
    drawn = [Markup(curves.html), html.Div(id="compare-cursor")]
    agents = [recipe.params.agent for recipe in recipes]
    return html.Div(
        [bar, *columns.body(names, abouts, agents, drawn)], id="compare", className="page"
    )
