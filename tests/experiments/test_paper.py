"""The reproduction: its verdicts, its files, and the results that it must keep showing."""

import csv
import re
from html import unescape

import numpy as np
import pytest

import askac_core as askac
from askac_core.experiments import paper
from askac_core.experiments.paper import printed, probes, reproduce
from askac_core.experiments.paper.cells import Cell, Measured, Part, Printed, ResultRow, ResultTable
from askac_core.experiments.paper.reasons import reasons
from askac_core.experiments.paper.report import Section
from askac_core.experiments.paper.robustness import paper_reward
from askac_core.experiments.paper.sweep_cache import ReportSize
from askac_core.experiments.paper.tables import reduction

TINY = ReportSize(seeds=2, robustness_seeds=1, robustness_episodes=600, resolutions=(0.05, 1.0))
PARTS = "table-4,figure-5,figure-14,figure-16,figure-17"


@pytest.fixture(scope="module", autouse=True)
def tiny():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paper, "QUICK", TINY)
        for variant in probes.ENOUGH_TRAINING, *probes.changes_in("taxi"):
            if "subpolicy_episodes" in variant.choices:
                patch.setitem(variant.choices, "subpolicy_episodes", 600)
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return reproduce(tmp_path_factory.mktemp("paper"), quick=True, only=PARTS, jobs=1).parent


def rows(path, **wanted):
    table = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    return [row for row in table if wanted.items() <= row.items()]


@pytest.mark.parametrize(
    ("measure", "ours", "verdict", "standing"),
    [
        ("steps", (109, 50, 200), "match", "match"),
        ("steps", (120, 111, 130), "higher", "worse"),
        ("steps", (120, 109, 130), "unsettled", "unsettled"),
        ("steps", (120, np.nan, np.nan), "unsettled", "unsettled"),
        ("steps", (80, 70, 89), "lower", "better"),
        ("success", (98, 97, 98.5), "lower", "worse"),
        ("tree_height", (80, 70, 89), "lower", "different"),
    ],
)
def test_a_verdict_follows_from_the_numbers(measure, ours, verdict, standing):
    cell = Cell("taxi", "aska", measure, "", Printed.of(100), {"paper": Measured(*ours, 40)})
    assert (cell.verdict("paper"), cell.standing("paper")) == (verdict, standing)


def part_of(*cells):
    lines = {"paper": "Printed parameters", "default": "Our defaults", "gamma": "but γ = 0.99"}
    return Part("", [ResultTable("table", "", [], lines, [ResultRow("", "", list(cells))])])


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ((140, 130, 150), "Tested: with γ = 0.99,"),
        ((50, 40, 60), "Tested: with γ = 0.99,"),
        ((140, 80, 195), "no change that was tried"),  # it may be chance
        ((170, 165, 175), "no change that was tried"),
        ((300, 290, 310), "no change that was tried"),
        (None, "no change was tried"),
    ],
)
def test_a_cause_is_named_only_if_changing_it_takes_away_half_of_the_gap(changed, reason):
    ours = {"paper": Measured(200, 190, 210, 40), "default": Measured(100, 90, 110, 40)}
    ours |= {"gamma": Measured(*changed, 40)} if changed else {}
    cell = Cell("six-rooms", "aska", "steps", "", Printed.of(100), ours)
    (given,) = reasons(part_of(cell), cell, "paper")
    assert reason in given
    assert reasons(part_of(cell), cell, "default") == []


def test_the_papers_methods_are_scored_apart_from_its_baselines():
    means = {"aska": 100, "askac": 50, "bc": 200, "scc": 200, "": 100}
    cells = [
        Cell("taxi", agent, "steps", "", Printed.of(100), {"paper": Measured(at, at, at, 40)})
        for agent, at in means.items()
    ]
    section = Section("table", "", part_of(*cells))
    assert section.tally("paper", proposed=True) == {"match": 1, "better": 1}
    assert section.tally("paper", proposed=False) == {"worse": 2}


def test_the_printed_tables_give_the_printed_reductions():
    """The last column is not stored, so this also checks the copying of the others."""
    found = [
        reduction(world, measure, dict(zip(printed.AGENTS, values, strict=True)))
        for (world, measure, _), values in printed.LEARNING.items()
    ]
    table_2 = [61.31, 47.57, 54.6, 52.41, 51.37, 48.14, 66.9, -6.53, 84.61, 2.4, 74.45, 2.88]
    assert found == pytest.approx([*table_2, 64.56, 32.33, 42.7, -4.32], abs=0.01)


def test_the_reward_of_figure_17_fits_the_paper():
    assert paper_reward(2) == pytest.approx(1000 * 0.81 - 0.9)
    # 1.1 decisions: nine runs in ten took one, and the tenth took two.
    assert 0.9 * paper_reward(1) + 0.1 * paper_reward(2) == pytest.approx(890.91)


@pytest.mark.parametrize(("preset", "label"), paper.cells.PRESETS.items())
def test_a_cell_is_the_mean_of_the_same_runs_made_alone(folder, preset, label):
    runs = [askac.run("taxi", "askac", preset=preset, episodes=3200, seed=seed) for seed in (0, 1)]
    ours = {"agent": "askac", "parameters": label}
    (cell,) = rows(folder / "table-4.csv", measure="steps", at="episode 3,200", **ours)
    assert cell["paper"] == "13.3"
    assert float(cell["mean"]) == pytest.approx(np.mean([r.episodes["steps"][-10:] for r in runs]))
    (training,) = rows(folder / "table-4.csv", measure="training_steps", **ours)
    assert float(training["mean"]) == np.mean([run.summary["training_steps"] for run in runs])
    assert (float(training["mean"]) > 0) == (preset == "paper")
    curve = rows(folder / "figure-14.csv", agent="askac", preset=preset, measure="steps")
    expected = np.mean([run.episodes["steps"][40:50] for run in runs])
    assert float(curve[49]["mean"]) == pytest.approx(expected)


def test_every_difference_has_its_reason_on_a_page_that_stands_alone(folder):
    page = unescape((folder / "report.html").read_text(encoding="utf-8"))
    cells = [row for name in ("table-4", "figure-17") for row in rows(folder / f"{name}.csv")]
    assert {"match", "lower"} <= {cell["verdict"] for cell in cells}
    for cell in cells:
        scored = not cell["parameters"].startswith("but")
        assert bool(cell["why"]) == (scored and cell["verdict"] in ("lower", "higher"))
        assert cell["why"] in page
    links = re.findall(r'(?:href|src)="([^"]*)"', page)
    assert all(link.startswith("data:") or f'id="{link[1:]}"' in page for link in links)
    assert page.count("<img") == 5
    assert re.search(r"Prioritized sweeping</th>\s*<th[^>]*>ASKAC\+", page)


def test_the_collision_table_and_its_targets(tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "QUICK", ReportSize(1, 1, 10, (1.0,)))
    table = reproduce(tmp_path, quick=True, only="Table 3", jobs=1).with_name("table-3.csv")
    for world in ("collision-rooms", "collision-obstacles", "collision-open"):
        cells = rows(table, world=world, parameters="Our defaults")
        mean = {(cell["measure"], cell["agent"]): float(cell["mean"]) for cell in cells}
        assert min(mean["success", "askac"], mean["success", "askac-plus"]) >= 99.9
        given_a_map = min(mean["decisions", "mmsc"], mean["decisions", "options"])
        assert mean["decisions", "askac-plus"] <= given_a_map  # MMSC has one block in the open


def test_a_later_call_repeats_no_run_and_loses_no_part(tmp_path):
    reproduce(tmp_path, quick=True, only="fig5", jobs=1)
    table, log = (tmp_path / "figure-5.csv").read_bytes(), tmp_path / "sweeps/communities/runs.bin"
    log.write_bytes(log.read_bytes()[:-1])
    calls = []
    report = reproduce(tmp_path, True, "Fig. 17", jobs=1, progress=lambda *at: calls.append(at))
    assert [at for label, *at in calls if label == "communities"] == [[11, 12], [12, 12]]
    assert (tmp_path / "figure-5.csv").read_bytes() == table
    page = report.read_text(encoding="utf-8")
    assert re.findall(r'<section id="(.*?)"', page) == ["figure-5", "figure-17"]


def test_earlier_results_are_never_overwritten(folder, tmp_path):
    with pytest.raises(askac.InputError, match="holds a quick report"):
        reproduce(folder, only="figure-5")
    (tmp_path / "table-2.csv").write_text("mine")
    with pytest.raises(askac.InputError, match=r"holds table-2\.csv"):
        reproduce(tmp_path, quick=True)
    with pytest.raises(askac.InputError, match="is a file"):
        reproduce(tmp_path / "table-2.csv", quick=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_an_unknown_part_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(askac.InputError, match=r"only must be one of table-2, .*'table9'"):
        reproduce(tmp_path / "new", only="table9")
    assert not (tmp_path / "new").exists()
