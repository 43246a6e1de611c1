"""The contest, the ablation and transfer: each cell against the same runs made alone."""

import csv
from collections import Counter
from html import unescape

import numpy as np
import pytest

import askac_core as askac
from askac_core.agents.catalog import LABELS, agents_for
from askac_core.experiments import paper, tuning
from askac_core.experiments.paper import comparisons
from askac_core.experiments.paper.cells import ratio
from askac_core.experiments.paper.sweep_cache import ReportSize
from askac_core.worlds import generate

WORLD, SEEDS = generate.rooms(2, 2, 3, seed=0), (0, 1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paper, "QUICK", ReportSize(2, 1, 1, (1.0,), trials=4, tuning_seeds=1))
        patch.setattr(tuning, "tuning_maps", lambda: [generate.rooms(2, 3, 4, seed=1000)])
        patch.setattr(comparisons, "_worlds", lambda *smaller: [WORLD])
        out = tmp_path_factory.mktemp("comparisons")
        return paper.reproduce(out, quick=True, only="contest,ablation,transfer", jobs=1).parent


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def means(folder, part, caption):
    table = rows(folder / f"{part}.csv")
    return {row["agent"]: float(row["mean"]) for row in table if row["at"] == caption}


def test_every_agent_is_in_the_contest_with_the_same_number_of_trials(folder):
    trials = Counter(row["method"] for row in rows(folder / "contest-tuning.csv"))
    assert trials.keys() >= {LABELS[agent] for agent in agents_for(WORLD)}
    assert set(trials.values()) == {4}


def test_the_contest_runs_what_tuning_picked(folder):
    trials = rows(folder / "contest-tuning.csv")
    (pick,) = (row for row in trials if (row["method"], row["picked"]) == ("Q-learning", "1"))
    rates = {name: pick[name] for name in ("alpha", "epsilon", "epsilon_decay")}
    runs = [askac.run(WORLD, "q-learning", seed=seed, **rates) for seed in SEEDS]
    expected = np.mean([run.episodes["steps"].sum() for run in runs])
    assert means(folder, "contest", "All steps of 200 episodes")["Q-learning"] == expected


def test_a_row_of_the_ablation_changes_only_what_it_names(folder):
    runs = [askac.run(WORLD, goal_skill=False, seed=seed) for seed in SEEDS]
    found = means(folder, "ablation", "Decisions in episodes 191 to 200")
    expected = np.mean([run.episodes["decisions"][-10:] for run in runs])
    assert found["No goal skill"] == pytest.approx(expected)
    assert found["ASKAC"] < found["No goal skill"] < found["No skills"]


def test_transfer_counts_tasks_6_to_20_and_sets_them_against_the_limit(folder):
    runs = [askac.run(WORLD, "askac-plus", tasks=20, episodes=50, seed=seed) for seed in SEEDS]
    steps = np.mean([run.episodes["steps"][run.episodes["task"] >= 6].sum() / 15 for run in runs])
    shortest = np.mean([task["optimal_steps"] for run in runs for task in run.summary["tasks"][5:]])
    limit = WORLD.states / 2 + 49 * shortest
    found = means(folder, "transfer", "Steps a task")
    assert (found["ASKAC+, defaults"], found["The limit"]) == pytest.approx((steps, limit))
    ratios = means(folder, "transfer", "Ratios of steps a task")
    assert ratios["ASKAC+, defaults / The limit"] == pytest.approx(steps / limit)


def test_a_report_of_comparisons_says_how_they_were_tuned_and_not_how_the_paper_is_scored(folder):
    page = unescape((folder / "report.html").read_text(encoding="utf-8"))
    assert "Each method had 4 trials" in page and "tuned by hand" in page
    assert "Against the paper's numbers" not in page


def test_the_spread_of_a_ratio_is_that_of_its_bootstrap():
    random = np.random.default_rng(0)
    theirs = random.uniform(50, 150, 200)
    ours = theirs / 2 + random.normal(0, 10, 200)
    drawn = random.integers(200, size=(4000, 200))
    bootstrap = ours[drawn].mean(axis=1) / theirs[drawn].mean(axis=1)
    by_seed = ratio(ours, theirs)
    assert by_seed.mean() == pytest.approx(ours.mean() / theirs.mean())
    assert by_seed.std() / np.sqrt(200) == pytest.approx(bootstrap.std(), rel=0.05)
