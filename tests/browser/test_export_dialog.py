import json
import shlex
import zipfile

import pytest
from playwright.sync_api import expect

import askac_core as askac
from askac_core.cli import main
from askac_core.web.open_paths import open_path
from askac_core.worlds.catalog import read_world

NAME = "$x_1$ <b> 50% Çavuş"
MAP = b"S...#....\n.........\n....#...G"


@pytest.fixture
def open_dialog(page, server, tmp_path):
    def open_dialog(result, ready):
        result.save(tmp_path / "saved")
        page.goto(open_path(tmp_path / "saved", server.folder))
        page.get_by_text(ready).first.wait_for()
        page.get_by_role("button", name="Export").click()
        return page.get_by_role("dialog", name="Export")

    return open_dialog


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value


def test_a_session_leaves_with_a_command_that_makes_its_figure_again(
    page, open_dialog, tmp_path, monkeypatch
):
    dialog = open_dialog(askac.run(read_world(MAP, NAME), episodes=30), ready="Finished")
    expect(dialog.get_by_alt_text("Preview: Entropy map")).to_be_visible()

    previewed = dialog.get_by_label("As Live previews it with")
    previewed.fill("threshold = 2")
    expect(dialog.locator("#export-command")).to_contain_text("--preview=entropy_threshold=2")
    previewed.fill("")

    dialog.get_by_label("Strip over episodes").fill("1, 31")
    expect(dialog.get_by_role("alert")).to_contain_text("has ended 30 episodes")
    expect(dialog.get_by_role("button", name="Download figure")).to_be_disabled()

    dialog.get_by_text("SVG", exact=True).click()
    dialog.get_by_label("Strip over episodes").fill("1, 30")
    command = dialog.locator("#export-command")
    expect(command).to_contain_text("--episodes=1,30 --to 'x_1-b-50-Çavuş-entropy.svg'")
    zipfile.ZipFile(download(page, "Download with data").path()).extractall(tmp_path)
    monkeypatch.chdir(tmp_path / "x_1-b-50-Çavuş-entropy")
    (figure,) = tmp_path.glob("*/*.svg")
    downloaded = figure.read_bytes()
    assert b"$x_1$ &lt;b&gt; 50%" in downloaded
    assert download(page, "Download figure").path().read_bytes() == downloaded
    note = json.loads(figure.with_suffix(".svg.json").read_bytes())
    assert note["command"] == command.text_content()

    figure.unlink()
    main(shlex.split(note["command"])[1:])
    assert figure.read_bytes() == downloaded
