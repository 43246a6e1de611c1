import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_table_of_parameters_is_current():
    writer = runpy.run_path(str(ROOT / "docs/write_parameters.py"))
    assert writer["PAGE"].read_text(encoding="utf-8") == writer["page"]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("README.md", "Path('tree.pdf').exists() and env.action_space.n > 4"),
        ("docs/skills.md", "info['steps'] > 1"),
        ("docs/dynamo.md", "len(detector.communities) > 1"),
        ("docs/plugins.md", "len(askac.run('two-rooms', 'aska', discovery=central).skills) == 5"),
    ],
)
def test_a_page_runs_as_written(name, check, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("askac_core.experiments.sweeps.pools.cpu_count", lambda: 1)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.S)
    exec("".join(blocks), names := {"Path": Path})
    assert eval(check, names)
