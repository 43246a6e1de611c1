import re
import shlex
from pathlib import Path

from askac_core.cli import main
from askac_core.experiments.metrics import METRICS
from askac_core.experiments.sweeps import pools

PAGE = (Path(__file__).parents[2] / "docs/experiments.md").read_text()


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pools, "cpu_count", lambda: 1)
    exec(blocks("python"), {})
    for line in blocks("sh").splitlines():
        main(shlex.split(line)[1:])
    for name in ("robustness.pdf", "heatmap.pdf"):
        assert Path(name).read_bytes().startswith(b"%PDF")
    assert Path("run/summary.json").exists()


def test_every_metric_is_defined():
    assert all(f"`{name}`" in PAGE for name in METRICS)
