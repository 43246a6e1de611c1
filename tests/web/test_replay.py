"""The text of a replay page. tests/browser/test_replay_page.py opens it."""

import gzip
import re
from base64 import b64decode

import askac_core as askac
from askac_core.service.view import SessionView
from askac_core.web.live.static_curves import curves_cursor
from askac_core.web.replay.page import replay_html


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
    views = [SessionView.of(session)]
    assert "--now: 0.00%" in curves_cursor(views, 0)
    assert "--now: 40.00%" in curves_cursor(views, 100)
