"""The frame route, without a browser."""

import json
import re
from contextlib import closing
from dataclasses import replace
from html import unescape

import networkx as nx
import numpy as np
import pytest
from flask import Flask

from askac_core.agents.recipe import Recipe
from askac_core.service.commands import SetBreakpoints
from askac_core.service.view import SessionView
from askac_core.service.workbench import Workbench
from askac_core.session.breakpoints import Breakpoint
from askac_core.session.session import Session
from askac_core.web.live import frames
from askac_core.web.live.context import FrameContext
from askac_core.web.live.inspector import inspector_parts
from askac_core.web.live.skills import skills_parts
from askac_core.web.live.sources import RecordedSource
from askac_core.web.live.tree import tree_part
from askac_core.web.live.view import TabView
from askac_core.web.replay.curves import StaticCurves
from askac_core.worlds.catalog import read_world
from askac_core.worlds.generate import empty


@pytest.fixture(scope="module")
def workbench(tmp_path_factory):
    with closing(Workbench(tmp_path_factory.mktemp("sessions"))) as opened:
        yield opened


@pytest.fixture(scope="module")
def ask(workbench, tmp_path_factory):
    """The frame as a dict, or None if there is nothing new."""
    server = Flask(__name__)
    server.config.update(WORKBENCH=workbench, FOLDER=tmp_path_factory.mktemp("folder"))
    server.add_url_rule("/<session_id>", view_func=frames.frame, methods=["POST"])

    def post(session, **request):
        body = server.test_client().post(f"/{session}", json=request).data
        end = 4 + int.from_bytes(body[:4], "little")

        def array(value):
            if "$array" not in value:
                return value
            return np.frombuffer(body, value["$array"], value["size"], end + value["at"])

        return json.loads(body[4:end], object_hook=array) if body else None

    return post


@pytest.fixture(scope="module")
def finished(workbench):
    session = Session("two-rooms", episodes=20)
    session.run()
    stored = workbench.create(session.recording)
    workbench.settled(stored)
    return stored, session.snapshot


def test_a_frame_holds_the_graph_and_is_not_sent_twice(ask, finished):
    session, snapshot = finished
    first = ask(session)
    assert first["parts"]["nodes"]["state"].tolist() == snapshot.nodes["state"].tolist()
    assert first["parts"]["detail"]["v"].tolist() == snapshot.edges["v"].tolist()
    assert ask(session, version=first["version"]) is None
    changed = ask(session, have=first["keys"], view={"layer": "visits"})["parts"]
    assert changed.keys() == {"layer", "legend", "map-tools", "export"}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("_restart", {}, "no command"),
        ("world", "pyproject.toml", "no built-in world"),
        ("world", "gym:os:getcwd", "no built-in world"),
        ("agent", "sarsa", "agent must be one of"),
        ("scrub", "nan", "cannot take"),
        ("breakpoint", '{"kind": "state", "state": -1}', "cannot take"),
        ("seek", None, "cannot take"),
        ("break_at_episode", "soon", "episode must be a whole number"),
    ],
)
def test_a_bad_command_is_answered_with_its_cause(ask, finished, name, value, cause):
    frame = ask(finished[0], commands=[{"name": name, "value": value}])
    assert cause in frame["problem"]
    assert "go" not in frame


def test_a_step_on_a_large_map_sends_the_agent_first(ask, workbench, monkeypatch):
    monkeypatch.setattr(frames, "_PATIENCE", 300)
    session = Session(empty(50, 50), agent="q-learning", given_graph=True)
    session.step("action", 20)
    stored = workbench.create(session.recording)
    workbench.settled(stored)
    have = {"palette": 0}
    stepped = ask(stored, have=have, commands=[{"name": "step", "value": 1}])
    assert stepped["version"] is None
    assert "agent" in stepped["parts"] and "nodes" not in stepped["parts"]
    workbench.settled(stored)
    assert len(ask(stored, have=have)["parts"]["nodes"]["state"]) == len(session.snapshot.nodes)


def test_names_stay_text(ask, workbench):
    world = read_world(b"#####\n#S.G#\n#####", "<img src=x>")
    parts = ask(workbench.create(Recipe.make(world)))["parts"]
    assert "&lt;img src=x&gt;" in parts["worlds"]
    assert not [name for name, part in parts.items() if "<img" in str(part)]


@pytest.mark.parametrize(
    "point",
    [
        Breakpoint("coupling"),
        Breakpoint("coupling", state=0),
        Breakpoint("coupling", option=3),
        Breakpoint("communities"),
        Breakpoint("state", state=7),
        Breakpoint("episode", episode=12),
    ],
)
def test_a_breakpoint_survives_being_the_value_of_a_control(ask, workbench, finished, point):
    session = finished[0]
    workbench.send(session, SetBreakpoints((point,)))
    listed = ask(session)["parts"]["breakpoints"].partition("A run stops at")[2]
    value = unescape(re.search(r'value="([^"]*)"', listed)[1])
    for name, points in (("remove_breakpoint", ()), ("breakpoint", (point,))):
        ask(session, commands=[{"name": name, "value": value}])
        assert workbench.view(session).breakpoints == points
    workbench.send(session, SetBreakpoints(()))


def test_static_curves_put_each_episode_where_its_axes_say():
    session = Session("two-rooms", episodes=20)
    session.run()
    curves = StaticCurves([SessionView.of(session)])
    points = re.search(r'points="([^"]*)"', curves.html)[1]
    x, y = np.array([point.split(",") for point in points.split()], float).T
    assert x == pytest.approx(np.arange(1, 21) / 20)
    steps = session.history.episodes["steps"]
    assert (y.argmin(), y[steps.argmin()]) == (steps.argmax(), y.max())
    assert "--now: 25.00%" in curves.cursor(5)


def skills_frame(session, **view):
    source = RecordedSource(session)
    source.session = replace(source.session, id="live")  # a shared page has no small maps
    return skills_parts(FrameContext(source, TabView(layer="skills", **view)))


def test_the_pages_of_small_maps_hold_each_living_option_once():
    session = Session("four-rooms", episodes=60)
    session.run()
    alive = np.flatnonzero(session.snapshot.options["alive"]).tolist()
    pages = [skills_frame(session, skills_page=page) for page in range(-(-len(alive) // 6))]
    assert sorted(int(option) for page in pages for option in page["skill-maps"]["maps"]) == alive
    assert skills_frame(session, skills_page=999)["skills"] == pages[-1]["skills"]
    assert skills_frame(session, rho="2") == {"skills": ""}


def test_a_fine_map_of_a_skill_has_one_start_for_each_block_of_cells():
    session = Session(empty(4, 300), agent="goal-only", given_graph=True, episodes=2)
    session.run()
    painted = skills_frame(session)["skill-maps"]
    ((option, skill),) = painted["maps"].items()
    cells = map(session.recipe.world.cell_of, session.describe_option(int(option)).initiation)
    block = painted["block"]
    assert block > 1
    assert sorted(map(tuple, skill["starts"][:, ::-1] // block)) == sorted(
        {(row // block, column // block) for row, column in cells}
    )


def test_the_story_counts_states_as_the_verdict_does():
    session = Session("taxi", agent="askac-plus")
    session.run()
    story = inspector_parts(FrameContext(RecordedSource(session), TabView()))["inspector"]
    seen, reachable = map(int, re.search(r"(\d+) of (\d+) states", story).groups())
    assert reachable == 404
    assert f"It saw {seen / reachable:.0%} of the states" in story


def test_a_tree_counts_the_complexes_that_a_task_ran_again_only_where_uses_are_known():
    session = Session("four-rooms", tasks=[(26, 548), (27, 547)], episodes=50)
    session.run()
    began = [event for event in session.events if event.kind == "task"][-1]
    now = session.snapshot.options
    tree = tree_part(FrameContext(RecordedSource(session), TabView()))
    carried = np.flatnonzero(now["alive"] & (now["size"] > 1) & (now["born_step"] < began.step))
    episodes = session.trace(began.episode, len(session.history.episodes))
    ran = {option for line in episodes for option in line["options"]}
    assert f"{len(carried)} complexes carried over" in tree
    assert 0 < len(ran.intersection(carried)) < len(carried)
    assert f">{len(ran.intersection(carried))} used again" in tree

    session.player.refusal = "Only what was recorded is shown."
    session.seek(session.couplings[-1].step)
    tree = tree_part(FrameContext(RecordedSource(session), TabView()))
    assert "carried over" in tree
    assert "used again" not in tree


@pytest.mark.parametrize(
    ("world", "choices"),
    [
        ("two-rooms", {"tasks": 3, "episodes": 12, "alpha": 0.5}),
        ("two-rooms", {"tasks": 2, "budget": 900}),
        (nx.path_graph([5, 3, 1, 0, 2, 4]), {"tasks": [(5, 4)], "episodes": 12}),
    ],
)
def test_a_task_after_a_finished_series_is_run_after_the_same_past(ask, workbench, world, choices):
    session = Session(world, **choices)
    session.run()
    stored = workbench.create(session.recording)
    workbench.settled(stored)
    longer = ask(stored, commands=[{"name": "random_task"}])["go"]
    view = workbench.settled(longer)
    assert (view.status, view.moment.step) == ("paused", session.position)
    assert view.history.episodes.tolist() == session.history.episodes.tolist()
    assert view.history.events[-1].step == session.position
    assert view.recipe.params.tasks == session.recipe.params.tasks + 1
    assert "has begun" in ask(longer)["parts"]["task"]


def test_why_says_when_a_complex_cannot_start_where_it_was_made():
    session = Session("four-rooms")
    session.run()
    barred = [event.state not in event.initiation for event in session.couplings]
    assert set(barred) == {True, False}
    for event, is_barred in zip(session.couplings, barred, strict=True):
        context = FrameContext(RecordedSource(session), TabView(chosen=f"coupling:{event.complex}"))
        assert ("cannot start here" in inspector_parts(context)["inspector"]) == is_barred
