"""The one-file form, and recipes."""

import io
import json
import shutil
import zipfile
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.recfunctions import repack_fields

import askac_core as askac
from askac_core.agents import given_skills
from askac_core.agents.learner import Learner
from askac_core.record.events import WorldChanged
from askac_core.session import archive
from askac_core.session.opening import read_upload
from askac_core.session.player import ReplayError
from askac_core.session.recipes import read_recipe
from askac_core.session.store import Store
from askac_core.worlds import generate

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "sessions" / "examples"
STORED = (HERE / "format-1.askac").read_bytes()


def with_member(name, change, content=STORED):
    """The stored file, with one member changed."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for member in old.namelist():
            data = old.read(member)
            data = change(data) if fnmatch(member, name) else data
            new.writestr(member, data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def with_manifest(**changes):
    return with_member("session.json", lambda data: json.dumps(json.loads(data) | changes))


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_a_session_comes_back_whole_and_goes_on_the_same(tmp_path):
    session = askac.Session("two-rooms", episodes=40, coupling_after=2)
    session.seek(episode=10)
    session.change(rho=0.3)
    session.seek(episode=30)
    session.seek(1234)
    session.bookmark("Çavuş <b>")
    session.step(count=3)
    session.save(tmp_path / "one.askac")
    opened = askac.open_session(tmp_path / "one.askac")
    for name in ("history", "snapshot", "bookmarks", "position"):
        assert getattr(opened, name) == getattr(session, name)
    opened.save(tmp_path / "two.askac")
    assert (tmp_path / "one.askac").read_bytes() == (tmp_path / "two.askac").read_bytes()
    opened.run()
    session.run()
    assert (opened.history, opened.snapshot) == (session.history, session.snapshot)
    with pytest.raises(askac.InputError, match="exists already"):
        session.save(tmp_path / "one.askac")


def test_learned_and_given_skills_travel_with_a_session(tmp_path, monkeypatch):
    first = askac.Session("two-rooms", episodes=20)
    first.run()
    second = askac.Session("two-rooms", episodes=5, skills=first.skills)
    second.run()
    second.save(tmp_path / "second.askac")
    store = Store(tmp_path / "store")
    stored = store.path(store.create(askac.open_session(tmp_path / "second.askac").player))
    for path in (tmp_path / "second.askac", stored):
        monkeypatch.setattr(given_skills, "_KNOWN", {})
        opened = askac.open_session(path)
        assert opened.skills.to_bytes() == second.skills.to_bytes()
        assert not opened.player.checked  # so nothing was replayed
        opened.change(episodes=6)
        opened.run()
        assert not opened.recording.skills


def test_a_run_folder_opens_as_a_session(tmp_path):
    result = askac.run("two-rooms", episodes=10, out=tmp_path)
    session = askac.open_session(tmp_path)
    assert session.snapshot == result.snapshot
    assert session.step("episode", -2).episode == 9


def test_a_file_of_format_1_is_read_without_a_learner(monkeypatch):
    monkeypatch.setattr(Learner, "__init__", None)
    session = askac.open_session(HERE / "format-1.askac")
    recording = session.recording
    assert (recording.name, session.recipe.world.name) == ("Stored in format 1", "two small rooms")
    assert recording.recipe.params.rho == 1
    assert recording.recipe_at(recording.end).params.rho == 0.5
    assert recording.recipe_at(recording.end).world.states == recording.recipe.world.states - 1
    assert [mark.name for mark in session.bookmarks] == ["First coupling"]
    assert session.moment.step == session.bookmarks[0].step == session.couplings[0].step
    assert session.snapshot.counts["complexes"] == 1
    assert len(session.history.episodes) == 30
    assert session.history.episodes["steps"].sum() == recording.end
    assert {event.kind for event in session.events} == {
        *("communities", "skills", "coupling", "params", "world")
    }


def test_this_release_still_rewinds_a_file_of_format_1():
    session = askac.open_session(HERE / "format-1.askac")
    assert session.step("action", -1).step == session.bookmarks[0].step - 1
    assert session.player.checked


def test_a_replay_that_differs_is_never_shown_as_the_stored_run():
    session = askac.Session("two-rooms", episodes=30)
    session.seek(episode=20)
    session.change(epsilon=0.5)
    session.run()
    recording = session.recording
    # As if a later learner took that change differently: the two part only after episode 20.
    events = [
        event.model_copy(update={"changes": {"epsilon": 0.01}}) if event.kind == "params" else event
        for event in session.events
    ]
    history = replace(recording.history, events=events)
    opened = askac.Session(replace(recording, history=history))
    with pytest.raises(ReplayError, match="differs from the stored run"):
        opened.seek(recording.start_of(20) + 1)
    first_end = recording.start_of(2)
    opened.seek(first_end)
    session.seek(first_end)
    assert opened.snapshot == session.snapshot
    assert opened.history == history
    with pytest.raises(ReplayError):
        opened.run()


def test_a_table_from_a_release_with_other_columns_is_read_by_name():
    def reshaped(data):
        old = np.load(io.BytesIO(data))
        names = [name for name in reversed(old.dtype.names) if name != "training_steps"]
        new = np.zeros(len(old), [(name, old.dtype[name]) for name in names] + [("later", "f4")])
        for name in names:
            new[name] = old[name]
        return npy(new)

    episodes = archive.read(
        io.BytesIO(with_member("history/episodes.npy", reshaped))
    ).history.episodes
    assert np.array_equal(
        episodes["steps"], archive.read(io.BytesIO(STORED)).history.episodes["steps"]
    )


def test_a_file_rewinds_though_columns_and_fields_were_added_since():
    def narrowed(data):
        table = np.load(io.BytesIO(data))
        return npy(repack_fields(table[[name for name in table.dtype.names if name != "size"]]))

    older = archive.read(io.BytesIO(with_member("snapshots/*/options.npy", narrowed)))
    assert not any(event.states for event in older.history.events if event.kind == "communities")
    file = io.BytesIO()
    askac.Session(older).save(file)  # which must not pass the zeros off as stored
    for recording in (older, archive.read(file)):
        assert askac.Session(recording).seek(5).step == 5


def test_many_edits_of_a_large_map_are_read_back(tmp_path):
    session = askac.Session(generate.empty(1000, 1000), agent="q-learning")
    text = session.recipe.world.source.text
    for edit in range(25):
        text = text[: 5000 + edit * 1003] + "#" + text[5001 + edit * 1003 :]
        source = session.recipe.world.source.model_dump() | {"text": text}
        session.history.events.append(WorldChanged(step=0, episode=1, source=source))
    file = io.BytesIO()
    archive.write(file, session.recording)
    assert len(file.getvalue()) < 50_000
    opened = askac.Session(archive.read(file))
    assert opened.history == session.history
    assert opened.recipe.world.source.text == text


def test_what_could_not_be_read_is_not_written(tmp_path, monkeypatch):
    (tmp_path / "kept.askac").write_bytes(STORED)
    session = askac.open_session(tmp_path / "kept.askac")
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(askac.InputError, match="too large"):
        session.save(tmp_path / "kept.askac", overwrite=True)
    assert (tmp_path / "kept.askac").read_bytes() == STORED


def zip_of(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as opened:
        opened.writestr(name, content)
    return file.getvalue()


def overclaiming(data):
    return data.replace(b"(30,), }" + b" " * 10, b"(300000000000,), }")


BAD_FILES = {
    "is empty": b"",
    "not a session file": b"episode,steps\n1,20\n",
    "a zip, but not": zip_of("notes.txt", "hello"),
    "truncated": STORED[: len(STORED) // 2],
    "newer format, 3": with_manifest(format=3),
    "out of order": with_manifest(position=10**9),
    "would import code": with_manifest(world={"kind": "gym", "name": "x", "text": "this:Env-v0"}),
    "agent must be": with_manifest(params={"agent": "unheard-of"}),
    "damaged: .*object|OBJECT": with_member("history/edges.npy", lambda _: npy(np.array([{}]))),
    "damaged: buffer is smaller": with_member("history/episodes.npy", overclaiming),
    "damaged: .*kind": with_member("history/events.json", lambda _: b"[{}]"),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_refused_with_the_cause(message):
    with pytest.raises(askac.InputError, match=message):
        archive.read(io.BytesIO(BAD_FILES[message]))


def test_a_file_past_the_limits_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(archive, "_SMALL_BYTES", 40_000_000)
    for content in (b" " * 41_000_000 + b"[]", b"[" + b"{}," * 11_000_000 + b"{}]"):
        bomb = with_member("history/events.json", lambda _, content=content: content)
        with pytest.raises(askac.InputError, match="too large once unpacked"):
            archive.read(io.BytesIO(bomb))
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 1000)
    with pytest.raises(askac.InputError, match="too large"):
        archive.read(io.BytesIO(STORED))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, len(STORED) - 1), st.integers(1, 255))
def test_a_flipped_byte_is_refused_or_harmless(place, flip):
    content = bytearray(STORED)
    content[place] ^= flip
    with suppress(askac.InputError):
        read, whole = archive.read(io.BytesIO(content)), archive.read(io.BytesIO(STORED))
        assert (read.history, read.snapshots.packed) == (whole.history, whole.snapshots.packed)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_example_opens(path):
    example = read_recipe(path.read_bytes())
    assert example.name
    assert example.description
    assert not example.against or (EXAMPLES / f"{example.against}.toml").is_file()
    assert askac.open_session(path).step().step == 1


def test_the_examples_show_what_they_say():
    def counts(name):
        session = askac.open_session(EXAMPLES / f"{name}.toml")
        session.run()
        return session.snapshot.counts

    assert counts("oversegmentation")["communities"] > 20
    assert counts("one-community-a-room")["communities"] == 4
    assert counts("undersegmentation")["communities"] < 6
    assert counts("high-threshold")["tree_height"] >= counts("low-threshold")["tree_height"] + 2
    tasks = askac.open_session(EXAMPLES / "eight-tasks.toml")
    tasks.run()
    first, *later = tasks.history.episodes["steps"].reshape(8, -1).sum(axis=1)
    assert max(later) < first / 2


CLEAN = 'world = "six-rooms"\nagent = "askac-plus"\nrho = 0.5\nentropy_threshold = 1.5\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.upper(),
        CLEAN.replace("entropy_threshold", "entropy-threshold"),
        CLEAN.replace("rho", "[params]\nrho"),
        CLEAN.replace("0.5", '"0.5"'),
        CLEAN.replace('= "', "= “").replace('"', "”"),
    ],
)
def test_a_recipe_as_people_type_it(content):
    recipe, clean = read_recipe(content).recipe, read_recipe(CLEAN).recipe
    assert (recipe.world, recipe.params) == (clean.world, clean.params)
    assert (clean.params.rho, clean.params.entropy_threshold) == (0.5, 1.5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("rho = 1", "needs a world"),
        (CLEAN.replace("0.5", "0.5.1"), "Line 3"),
        (CLEAN.replace("rho", "rh0"), "Did you mean rho"),
        (CLEAN.replace("0.5", "nan"), "rho must be a number"),
        (CLEAN.replace("0.5", "true"), "rho must be a number"),
        (CLEAN.replace("0.5", "1") + "[params]\nrho = true", "rho twice"),
        (CLEAN + "name = true", "name must be text"),
        (CLEAN + "[params]\nrho = 2", "rho twice"),
        (CLEAN + 'detector = "mine.py"', "detector"),
        ('world = "gym:this:Env-v0"', "would import code"),
    ],
)
def test_a_bad_recipe_is_refused_with_the_cause(content, message):
    with pytest.raises(askac.InputError, match=message):
        read_recipe(content)


def test_only_a_local_recipe_may_name_a_file(tmp_path):
    (tmp_path / "hall.txt").write_text("#####\n#S.G#\n#####\n")
    (tmp_path / "mine.toml").write_text('world = "hall.txt"')
    assert askac.open_session(tmp_path / "mine.toml").recipe.world.states == 3
    with pytest.raises(askac.InputError, match="cannot name a file"):
        read_upload(io.BytesIO(f"world = '{tmp_path / 'hall.txt'}'".encode()), "mine.toml")
    drawn = b'map = """\n#####\n#S.G#\n#####\n"""'
    assert read_upload(io.BytesIO(drawn), "mine.toml").recipe.world.states == 3


def test_the_example_in_the_docs_runs(tmp_path, monkeypatch):
    page = (HERE.parents[1] / "docs" / "sessions.md").read_text()
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert names["again"].snapshot == names["session"].snapshot
    assert len(names["stricter"].history.episodes) == 200
    assert np.array_equal(
        np.load("mine.askac")["history/episodes"], names["again"].history.episodes
    )


def test_a_stored_session_of_format_1_opens(tmp_path):
    shutil.copytree(HERE / "store-format-1", tmp_path / "store")
    [folder] = (tmp_path / "store").iterdir()
    stored, filed = askac.open_session(folder), askac.open_session(HERE / "format-1.askac")
    assert stored.recording.name == filed.recording.name
    for name in ("history", "snapshot", "bookmarks"):
        assert getattr(stored, name) == getattr(filed, name)
