"""The wheel holds all that the workbench needs."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]


def test_the_wheel_serves_outside_the_checkout(serve, tmp_path, live, page):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["askac_core"]

    where = [sys.executable, "-c", "from askac_core.web import places; print(places.ASSETS)"]
    assert Path(os.fsdecode(subprocess.check_output(where, cwd=site)).strip()).is_relative_to(site)
    with serve(tmp_path / "sessions", cwd=site) as server:
        page.goto(server.url)
        live.step()
        expect(live.clock).to_have_text("Episode 1 · step 1")
        page.goto(f"{server.url}/sessions")
        expect(page.locator("main")).to_contain_text("Oversegmentation")
        page.close()
