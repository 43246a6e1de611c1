"""Sessions as each release wrote them. They are never written again."""

import shutil
from pathlib import Path

import pytest

import askac_core as askac
from askac_core.session.store import Store

HERE = Path(__file__).parent
FORMAT_1, FORMAT_2 = HERE / "format-1", HERE / "format-2"
FILES = sorted([*FORMAT_1.iterdir(), *FORMAT_2.iterdir()])


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_session_rewinds_and_forks(path):
    session = askac.open_session(path)
    stored, end = session.history, session.position
    changes = [change.step for change in session.recording.interventions]
    middle = (max(changes, default=0) + end) // 2
    assert middle not in session.recording.snapshots
    assert session.seek(middle).step == middle  # only after the whole run has been checked

    ended = len(stored.episodes)
    fork = session.fork() if session.recipe.params.tasks else session.fork(episodes=ended + 1)
    fork.run()
    for column in ("steps", "decisions", "skills", "reward"):
        assert fork.history.episodes[column][:ended].tolist() == stored.episodes[column].tolist()
    assert [(one.step, one.state) for one in fork.couplings if one.step <= end] == [
        (one.step, one.state) for one in session.couplings
    ]


def test_a_store_of_format_2_keeps_its_controls_and_skills(tmp_path):
    store = Store(shutil.copytree(HERE / "store-format-2", tmp_path / "store"))
    [summary] = store.summaries()
    assert (summary.speed, summary.breakpoints) == (2, (askac.Breakpoint("coupling"),))
    stored = askac.open_session(store.path(summary.id))
    filed = askac.open_session(FORMAT_2 / "askac-with-changes.askac")
    for name in ("history", "snapshot", "bookmarks"):
        assert getattr(stored, name) == getattr(filed, name)
    assert len(stored.skills) == stored.snapshot.options["alive"].sum()
    assert not stored.player.checked  # so nothing was replayed


def test_a_stored_run_folder_loads():
    result = askac.load(FORMAT_1 / "run")
    written = (FORMAT_1 / "run" / "episodes.csv").read_text().splitlines()[1:]
    assert result.episodes["steps"].tolist() == [int(line.split(",")[1]) for line in written]
