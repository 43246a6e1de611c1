"""The text of a replay page. tests/browser/test_replay_page.py opens it."""

import gzip
import re
from base64 import b64decode

import numpy as np

import askac_core as askac
from askac_core.service.view import SessionView
from askac_core.web.curves import learning_panels
from askac_core.web.replay.curves import StaticCurves
from askac_core.web.replay.page import replay_html
from askac_core.worlds.edit import toggle_wall


def test_a_page_names_no_path_even_in_its_compressed_record(tmp_path):
    (tmp_path / "mine.txt").write_text("#####\n#S.G#\n#####\n")
    askac.run(tmp_path / "mine.txt", episodes=3, out=tmp_path / "run")
    page = replay_html([askac.open_session(tmp_path / "run")])
    record = gzip.decompress(b64decode(re.search(r'id="record"[^>]*>([^<]+)', page)[1]))
    assert b"mine" in record
    for private in (tmp_path.name, askac.__path__[0]):
        assert private not in page
        assert private.encode() not in record


def test_the_start_of_a_long_run_is_at_the_left_of_its_logarithmic_curves():
    session = askac.Session("two-rooms", agent="q-learning", episodes=100_000)
    session.run()
    curves = StaticCurves([SessionView.of(session)])
    assert "--now: 0.00%" in curves.cursor(0)
    assert "--now: 40.00%" in curves.cursor(100)


def test_each_task_has_its_own_shortest_path_in_the_curves():
    session = askac.Session("four-rooms", tasks=3, episodes=4)
    session.run()
    optima = [event.optimal_steps for event in session.history.events if event.kind == "task"]
    steps = StaticCurves([SessionView.of(session)]).html.split("<figure>")[1]
    points = re.search(r'points="([^"]*)"[^>]*><title>shortest path', steps)[1]
    depths = np.array([point.split(",")[1] for point in points.split()], float).reshape(3, 4)
    assert len(set(optima)) == 3
    assert (depths == depths[:, :1]).all()
    assert np.argsort(-depths[:, 0]).tolist() == np.argsort(optima).tolist()
    assert "optimum" not in steps


def test_the_shortest_path_in_the_curves_changes_with_the_map():
    session = askac.Session("S.G\n...\n", episodes=6)
    session.seek(episode=4)
    session.edit_world(toggle_wall(session.recipe.world, 1))
    session.run()
    session.seek(0)
    steps = learning_panels([SessionView.of(session)])[0]
    assert steps.optimum is None
    assert list(steps.series[-1].y) == [2, 2, 2, 4, 4, 4]
