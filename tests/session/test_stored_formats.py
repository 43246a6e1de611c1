"""Sessions that earlier releases wrote. They are never written again."""

from pathlib import Path

import pytest

import askac_core as askac

FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.mark.parametrize("path", sorted(FORMAT_1.iterdir()), ids=lambda path: path.stem)
def test_a_stored_session_rewinds_and_forks(path):
    session = askac.open_session(path)
    stored, end = session.history, session.position
    changes = [change.step for change in session.recording.interventions]
    middle = (max(changes, default=0) + end) // 2
    assert middle not in session.recording.snapshots
    assert session.seek(middle).step == middle  # only after the whole run has been checked

    fork = session.fork(episodes=len(stored.episodes) + 1)
    fork.run()
    for column in ("steps", "decisions", "skills", "reward"):
        assert fork.history.episodes[column][:-1].tolist() == stored.episodes[column].tolist()
    assert [(one.step, one.state) for one in fork.couplings if one.step <= end] == [
        (one.step, one.state) for one in session.couplings
    ]


def test_a_stored_run_folder_loads():
    result = askac.load(FORMAT_1 / "run")
    written = (FORMAT_1 / "run" / "episodes.csv").read_text().splitlines()[1:]
    assert result.episodes["steps"].tolist() == [int(line.split(",")[1]) for line in written]
