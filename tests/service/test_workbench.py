"""The store and the workers, through the object that the server holds."""

import io
import os
import resource
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

import askac_core as askac
from askac_core.agents.recipe import Recipe
from askac_core.service import runner
from askac_core.service.commands import (
    AddBookmark,
    Change,
    DescribeOption,
    DescribeState,
    EditWorld,
    Pause,
    Play,
    PreviewCommunities,
    PreviewCouplings,
    Seek,
    SetBreakpoints,
    SetSpeed,
    Step,
)
from askac_core.service.dispatcher import MOST_WORKERS
from askac_core.service.messages import Attach, Release, Request
from askac_core.service.pace import DEFAULT_SPEED, FRAME_SECONDS, SPEEDS, play_frame
from askac_core.session import archive, database
from askac_core.session.store import Store
from askac_core.worlds.edit import toggle_wall
from askac_core.worlds.generate import rooms

QUICK = {"episodes": 60, "entropy_threshold": 1.5, "coupling_after": 3}
FLAT_OUT = len(SPEEDS) - 1


def finish(workbench, session):
    workbench.send(session, SetSpeed(FLAT_OUT))
    workbench.send(session, Play())
    return workbench.settled(session)


def until(workbench, session, holds):
    view = workbench.view(session)
    while not holds(view):
        assert view.status != "failed", view.traceback or view.message
        view = workbench.wait(session, view.version, 1)
    return view


def summary_of(workbench, session):
    return next(summary for summary in workbench.sessions() if summary.id == session)


@pytest.fixture
def session(workbench):
    return workbench.create(Recipe.make("two-rooms", **QUICK))


@pytest.fixture
def store(workbench):
    return workbench._store


def test_a_played_session_gives_the_numbers_of_askac_run(workbench, session):
    workbench.send(session, SetSpeed(DEFAULT_SPEED + 1))
    workbench.send(session, Play())
    until(workbench, session, lambda view: view.moment.step > 200)
    view, result = finish(workbench, session), askac.run("two-rooms", **QUICK)
    assert (view.status, view.playing) == ("finished", False)
    assert (view.history, view.snapshot) == (result.history, result.snapshot)
    assert workbench.copy(session).history == result.history
    assert summary_of(workbench, session).episodes_ended == 60


def test_commands_and_questions_agree_with_a_session_in_python(workbench, session):
    twin = askac.Session("two-rooms", **QUICK)
    for by, count in [("action", 1), ("coupling", 2), ("decision", -2), ("episode", -1)]:
        workbench.send(session, Step(by, count))
        twin.step(by, count)
        assert workbench.settled(session).snapshot == twin.snapshot
    state, agent = twin.snapshot.state, twin.learner.agent
    assert workbench.ask(session, DescribeState(state)) == twin.describe_state(state)
    assert workbench.ask(session, DescribeOption(0)) == twin.describe_option(0)
    assert np.array_equal(
        workbench.ask(session, PreviewCommunities(3))[1], agent.preview_communities(3)[0]
    )
    assert np.array_equal(workbench.ask(session, PreviewCouplings(9)), agent.preview_couplings(9))
    with pytest.raises(askac.InputError, match="rho must be"):
        workbench.ask(session, PreviewCommunities(-1))


def test_play_stops_at_a_breakpoint_and_says_so(workbench, session):
    workbench.send(session, SetBreakpoints([askac.Breakpoint("coupling")]))
    view = finish(workbench, session)
    assert (view.status, view.message) == ("paused", "Paused at a coupling.")
    assert (view.past.events[-1].kind, view.past.events[-1].step) == ("coupling", view.moment.step)


def test_a_change_in_the_past_keeps_the_future_as_a_session(workbench, session):
    workbench.rename(session, "Mine")
    whole = finish(workbench, session)
    workbench.send(session, Seek(episode=5))
    workbench.send(session, Change({"rho": "3"}))
    workbench.send(session, Seek(10))
    view = workbench.settled(session)
    assert (len(view.history.episodes), view.recipe.params.rho) == (4, 1)
    [kept] = [one for one in workbench.sessions() if one.name == "Mine (before ρ = 3)"]
    assert workbench.copy(kept.id).history == whole.history
    assert workbench.copy(session).history == view.history


def test_a_world_edit_is_stored_with_the_session(workbench, session):
    workbench.send(session, Seek(300))
    world = workbench.settled(session).recipe.world
    edited = toggle_wall(world, int(world.goals[0]) - 1)
    workbench.send(session, EditWorld(edited.source))
    assert workbench.settled(session).recipe.world.source == edited.source
    assert workbench.copy(session).recipe.world.source == edited.source


def test_forks_duplicates_and_shadows_leave_the_original_alone(workbench, session):
    whole = finish(workbench, session)
    workbench.send(session, Seek(500))
    workbench.send(session, AddBookmark("here"))
    workbench.settled(session)
    fork, other = workbench.fork(session), workbench.fork(session, {"rho": 3})
    assert finish(workbench, fork).history == whole.history
    assert finish(workbench, other).history != whole.history
    duplicate = workbench.settled(workbench.duplicate(session))
    assert (duplicate.history, duplicate.bookmarks[0].name) == (whole.history, "here")
    shadow = workbench.shadow(session)
    assert finish(workbench, shadow).snapshot == whole.snapshot
    assert workbench.view(session).moment.step == workbench.copy(session).position == 500


def test_restart_keeps_a_run_and_replaces_only_an_empty_session(workbench, session):
    second = workbench.restart(session, Recipe.make("two-rooms", seed=1))
    workbench.send(second, Step())
    workbench.settled(second)
    third = workbench.restart(second, Recipe.make("two-rooms", seed=2))
    assert {one.id for one in workbench.sessions()} & {session, second, third} == {second, third}
    assert workbench.view(session).id == second  # for a page that still watches it


def test_export_import_and_delete(workbench, session):
    whole, file = finish(workbench, session), io.BytesIO()
    workbench.export_file(session, file)
    workbench.delete(session)
    for gone in (session, "../store", None):
        with pytest.raises(askac.InputError, match="no such session"):
            workbench.view(gone)
    imported = workbench.create(archive.read(file))
    assert workbench.settled(imported).snapshot == whole.snapshot
    workbench.send(imported, Step("episode", -1))
    assert workbench.settled(imported).moment.episode == 60


def test_a_finished_session_stores_its_skills(workbench, session, store):
    view = finish(workbench, session)
    while not store.load(session).recording.skills:
        workbench.wait(session, view.version, 0.05)
    file = io.BytesIO()
    workbench.export_file(session, file)
    assert archive.read(file).skills == askac.run("two-rooms", **QUICK).skills.to_bytes()


def test_a_run_that_no_longer_replays_shows_its_record(workbench):
    recording = archive.read(Path(__file__).parents[1] / "session" / "format-1.askac")
    recording.recipe = Recipe(
        recording.recipe.world, recording.recipe.params.changed({"epsilon": 1})
    )
    session = workbench.create(recording)
    view = workbench.settled(session)
    assert "differs from the stored run" in view.message
    workbench.send(session, Step(count=-1))
    back = workbench.settled(session)
    drawn = [*recording.snapshots, *(event.step for event in recording.history.events)]
    earlier = max(step for step in drawn if step < view.moment.step)
    assert (back.snapshot.moment.step, back.history) == (earlier, recording.history)
    workbench.send(session, Play())
    assert workbench.settled(session).moment.step == earlier
    workbench.send(session, Step("coupling"))
    assert workbench.settled(session).snapshot == view.snapshot


def test_an_exception_in_a_plugin_pauses_and_shows_its_traceback(workbench):
    def fussy(graph):
        print("what a plug-in prints must not reach the pipe")
        raise ZeroDivisionError("no communities today")

    session = workbench.create(Recipe.make("two-rooms", detector=fussy))
    view = finish(workbench, session)
    assert (view.status, view.playing) == ("failed", False)
    assert view.message == "ZeroDivisionError: no communities today"
    assert "in fussy" in view.traceback
    workbench.send(session, Step(count=-1))
    after = workbench.settled(session)
    assert (after.status, after.traceback, after.moment.step) == (
        "paused",
        "",
        view.moment.step - 1,
    )


def test_twenty_sessions_share_few_workers_and_a_running_one_blocks_none(workbench):
    endless = workbench.create(
        Recipe.make("six-rooms", episodes=1_000_000, epsilon=1, epsilon_decay=1)
    )
    workbench.send(endless, SetSpeed(FLAT_OUT))
    workbench.send(endless, Play())
    sessions = [workbench.create(Recipe.make("two-rooms", seed=seed)) for seed in range(20)]
    for step in (1, 2):
        for session in sessions:
            workbench.send(session, Step())
            assert workbench.settled(session).moment.step == step
    assert workbench.view(endless).status == "playing"
    assert len(workbench.worker_pids) <= MOST_WORKERS
    workbench.delete(endless)


def test_pause_ends_a_long_seek(workbench):
    session = workbench.create(
        Recipe.make("six-rooms", episodes=1_000_000, epsilon=1, epsilon_decay=1)
    )
    workbench.send(session, Seek(episode=1_000_000))
    until(workbench, session, lambda view: view.moment.step > 0)
    workbench.send(session, Pause())
    assert workbench.settled(session).status == "paused"


def test_a_step_on_a_large_map_sends_the_agent_first_and_the_graph_after(workbench):
    recipe = Recipe.make(rooms(8, 8), agent="q-learning")
    session, twin = workbench.create(recipe), askac.Session(recipe)
    workbench.send(session, Seek(300_000))
    before = workbench.settled(session)
    with workbench._lock:  # so that the graph cannot come before the look
        workbench.send(session, Step())
        first = workbench.carried_out(session, 60)
    twin.seek(300_001)
    assert first.snapshot.nodes is before.snapshot.nodes
    assert (first.moment, first.snapshot.state) == (twin.moment, twin.snapshot.state)
    later = until(workbench, session, lambda view: view.snapshot.nodes is not before.snapshot.nodes)
    assert later.snapshot == twin.snapshot


def test_the_story_shows_the_graph_grow_and_each_coupling_within_half_a_minute():
    session = askac.Session("four-rooms")
    clock, sizes, shown = 0.0, {}, set()
    while not session.finished:
        clock += play_frame(session, SPEEDS[DEFAULT_SPEED], FRAME_SECONDS, ()).hold
        sizes[clock] = len(session.history.edges)
        shown.add(session.position)
    assert 12 < clock < 28
    assert min(at for at in sizes if sizes[at] > 0.8 * sizes[clock]) > 4
    assert {coupling.step for coupling in session.couplings} <= shown
    assert session.history == askac.run("four-rooms").history


@pytest.mark.parametrize("others", [(), (askac.Breakpoint("state", state=0),)])
def test_a_breakpoint_on_the_goal_shows_the_agent_there(workbench, session, others):
    goal = int(workbench.view(session).recipe.world.goals[0])
    workbench.send(session, SetBreakpoints((*others, askac.Breakpoint("state", state=goal))))
    view = finish(workbench, session)
    [steps] = view.history.episodes["steps"]
    assert (view.snapshot.state, view.moment.episode, view.moment.episode_step) == (goal, 1, steps)
    workbench.send(session, Step())
    assert workbench.settled(session).moment.episode == 2


@pytest.mark.parametrize("forked", [False, True])
def test_a_change_to_a_finished_run_goes_on_with_the_new_value(workbench, session, forked):
    before = finish(workbench, session)
    if forked:
        session = workbench.fork(session, {"rho": 3})
    else:
        workbench.send(session, Change({"rho": 3}))
    after = finish(workbench, session)
    assert (after.recipe.params.rho, len(after.history.episodes)) == (3, 120)
    assert np.array_equal(after.history.episodes[:60], before.history.episodes)


def test_a_slow_check_of_a_stored_run_reports_without_starting_over(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "_REPORT_SECONDS", -1)
    session, store, sent = askac.Session("two-rooms", **QUICK), Store(tmp_path), []
    session.run()
    session.seek(0)
    stored = store.create(session.player)
    serving = runner.Runner(Attach(1, tmp_path, stored, False, b"", "other", 0, ()), sent.append)
    for number, content in enumerate([Seek(50), AddBookmark(), Release()]):
        serving.post(Request(1, number, content))
    serving.serve()
    assert {update.status for update in sent[:-1]} - {"compiling"} == {"working", "paused"}
    assert sent[-2].progress.position == 50


def test_a_refused_fork_makes_no_session(workbench, session):
    finish(workbench, session)
    before = len(workbench.sessions())
    for changes in ({"episodes": 50, "alpha": 0.5}, {"seed": 1}, {"rho": -1}):
        with pytest.raises(askac.InputError):
            workbench.fork(session, changes)
    assert len(workbench.sessions()) == before


def test_a_bookmark_keeps_its_name_and_its_link_follows_its_moment(workbench):
    session = workbench.create(Recipe.make("two-rooms", seed=77, **QUICK))
    for command in (Seek(900), AddBookmark("Mine"), AddBookmark()):
        workbench.send(session, command)
    marked = workbench.settled(session)
    [mark] = marked.bookmarks
    assert (mark.name, workbench.holder_of(session, mark.key)) == ("Mine", session)
    workbench.send(session, Change({"alpha": 0.3}))  # at that very step, which cuts nothing off
    workbench.settled(session)
    assert workbench.holder_of(session, mark.key) == session
    for command in (Seek(800), Change({"rho": 3}), Seek(1000)):
        workbench.send(session, command)
    workbench.settled(session)
    holder = workbench.holder_of(session, mark.key)
    assert holder != session
    assert workbench.copy(holder).bookmarks == (mark,)
    workbench.delete(holder)
    with pytest.raises(askac.InputError, match="No session holds"):
        workbench.holder_of(session, mark.key)


def test_a_store_may_have_a_dollar_in_its_path_and_needs_no_shared_memory(tmp_path, monkeypatch):
    monkeypatch.setenv("ELSEWHERE", "expanded")
    store = Store(tmp_path / "$ELSEWHERE")
    stored = store.create(askac.Session("two-rooms").player)
    assert store.load(stored).recording.recipe.world.name == "two-rooms"
    assert [path.name for path in tmp_path.iterdir()] == ["$ELSEWHERE"]
    with closing(sqlite3.connect(store.path(stored) / "cache.db")) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() != ("wal",)


@pytest.mark.timeout(60)
def test_a_store_that_turns_read_only_says_so(tmp_path):
    store = Store(tmp_path / "store")
    with closing(
        database.Database(store.path(store.create(askac.Session("two-rooms").player)))
    ) as db:
        session = askac.Session(db.load())
        session.step()
        db._cache._sql("PRAGMA query_only = 1")
        with pytest.raises(askac.InputError, match="cannot be written to"):
            db.commit(database.Commit.of(session.player))


def test_deleting_where_open_files_cannot_be_moved(workbench, session, store, monkeypatch):
    """As on Windows."""
    rename, folder = Path.rename, store.path(session)

    def refusing_open_files(path, target):
        holders = [psutil.Process(pid) for pid in (os.getpid(), *workbench.worker_pids)]
        if any(Path(file.path).parent == path for one in holders for file in one.open_files()):
            raise PermissionError(13, "It is being used by another process")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", refusing_open_files)
    workbench.send(session, Step())
    workbench.settled(session)
    with (folder / "cache.db").open(), pytest.raises(askac.InputError, match="cannot be deleted"):
        workbench.delete(session)
    assert workbench.settled(session).moment.step == 1
    workbench.delete(session)
    assert not list(store.folder.glob(f"*{session}"))


def test_the_list_measures_a_stored_session_against_the_present_defaults(tmp_path):
    store = Store(tmp_path / "store")
    session = store.create(askac.Session("two-rooms", rho=0.3).player)
    store.note(session, choices={}, learner="a release whose default was 0.3", updated=5)
    assert [(one.choices, one.updated) for one in store.summaries()] == [({"rho": 0.3}, 5)]


@pytest.mark.parametrize("most_merged", [10_000, 0])
def test_many_small_commits_read_back_as_one_history(tmp_path, monkeypatch, most_merged):
    monkeypatch.setattr(database, "_MOST_EPISODES_MERGED", most_merged)
    store, session = Store(tmp_path / "store"), askac.Session("two-rooms", **QUICK)
    stored = store.create(session.player)
    assert stat.S_IMODE(store.folder.stat().st_mode) == 0o700
    for _ in range(3):
        with closing(database.Database(store.path(stored))) as opened:
            session = askac.Session(opened.load())
            for _ in range(100):
                session.step(count=13)
                opened.commit(database.Commit.of(session.player))
        assert askac.open_session(store.path(stored)).history == session.history
    assert session.position == 3900
    assert len(session.history.episodes) > 1


def test_two_workbenches_on_one_folder_do_not_overwrite_each_other(workbench, session, store):
    workbench.send(session, Step())
    workbench.send(session, AddBookmark())  # so that the worker has nothing left to store at rest
    workbench.settled(session)
    with closing(database.Database(store.path(session))) as other:
        elsewhere = askac.Session(other.load())
        elsewhere.seek(900)
        other.commit(database.Commit.of(elsewhere.player))
    workbench.send(session, Step())
    assert "Another workbench" in workbench.settled(session).message
    workbench.send(session, Step())
    assert workbench.settled(session).moment.step == 901


def change_rows(store, session, statement):
    with closing(sqlite3.connect(store.path(session) / "cache.db")) as connection, connection:
        assert connection.execute(statement).rowcount


@pytest.mark.parametrize(
    "damage",
    [
        lambda store, id: (store.path(id) / "cache.db").write_bytes(b"not a database" * 99),
        lambda store, id: (store.path(id) / "cache.db").write_bytes(b""),
        lambda store, id: (store.path(id) / "cache.db").unlink(),
        lambda *at: change_rows(*at, "UPDATE Cache SET value = x'00' WHERE key = 'history/0'"),
        lambda *at: change_rows(*at, "UPDATE Cache SET mode = 4 WHERE key = 'head'"),  # a pickle
    ],
)
def test_a_damaged_session_says_so_and_harms_no_other(workbench, session, store, damage):
    damaged = workbench.create(Recipe.make("two-rooms"))
    damage(store, damaged)
    with pytest.raises(askac.InputError, match="damaged"):
        workbench.view(damaged)
    assert "damaged" in summary_of(workbench, damaged).problem
    workbench.send(session, Step())
    assert workbench.settled(session).moment.step == 1
    workbench.delete(damaged)


def test_a_damaged_checkpoint_costs_only_time(workbench, store):
    original = askac.Session("two-rooms", **QUICK)
    original.player.checkpoints.are_due = lambda *_: True
    original.seek(3000)
    session = store.create(original.player)
    change_rows(store, session, "UPDATE Cache SET value = x'00' WHERE key LIKE 'checkpoints/%'")
    reopened = askac.open_session(store.path(session))
    assert reopened.player.checkpoints.packed
    assert reopened.snapshot == original.snapshot


@pytest.mark.skipif(
    not hasattr(resource, "prlimit"), reason="needs Linux, to limit a worker's files"
)
def test_a_full_disk_stops_play_with_a_message_and_loses_nothing(workbench, session):
    workbench.send(session, Seek(200))
    workbench.settled(session)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    workers = workbench.worker_pids
    try:
        for pid in workers:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (1000, limits[1]))
        view = finish(workbench, session)
    finally:
        for pid in workers:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
    assert (view.status, view.playing, view.moment.step) == ("failed", False, 200)
    assert "disk is full" in view.message
    assert workbench.copy(session).position == 200
    assert finish(workbench, session).history == askac.run("two-rooms", **QUICK).history
