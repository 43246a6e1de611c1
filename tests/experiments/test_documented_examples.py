import re
import shlex
from pathlib import Path

import askac_core as askac
from askac_core.cli import main
from askac_core.experiments.metrics import METRICS, TEST_METRICS
from askac_core.experiments.sweeps import pools

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "experiments.md").read_text()


def blocks(language, page=PAGE):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def type_in(page):
    for line in "".join(blocks("sh", page)).splitlines():
        main(shlex.split(line)[1:])


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pools, "cpu_count", lambda: 1)
    exec("".join(blocks("python")), names := {})
    type_in(PAGE)
    Path("study.toml").write_text(*blocks("toml"))
    assert askac.sweep("study.toml", out="my-study").axes == names["study"].axes
    for name in ("robustness.pdf", "heatmap.pdf"):
        assert Path(name).read_bytes().startswith(b"%PDF")
    assert Path("run/summary.json").exists()


def test_the_second_walk_through_works_as_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pools, "cpu_count", lambda: 1)
    page = (DOCS / "studies.md").read_text()
    method, reading = blocks("python", page)
    assert len(method.splitlines()) <= 15
    Path("corners.py").write_text(method)
    Path("study.toml").write_text(*blocks("toml", page))
    type_in(page)
    exec(reading, names := {"askac": askac})

    study = names["study"]
    assert study.finished
    assert study.values("total_steps").shape == (3, 4, 2, 5)
    assert study.values("skills", method="Corners").min() >= 8
    assert Path("transfer.pdf").read_bytes().startswith(b"%PDF")
    for file in ("transfer.pdf.csv", "table.tex", "methods.tex"):
        assert all(name in Path(file).read_text() for name in study.axes["method"])
    assert "corners.k = 8" in Path("methods.tex").read_text()


def test_every_metric_is_defined():
    assert all(f"`{name}`" in PAGE for name in METRICS | TEST_METRICS)
