import csv
import re
import shlex

import numpy as np
import pytest
from scipy import stats

import askac_core as askac
from askac_core.cli import main
from askac_core.experiments.sweeps.write_up import bibtex, methods_paragraph

MAP = "#########\n#S..#...#\n#.......#\n#...#..G#\n#########\n"
METHODS = {"Flat": {"agent": "q-learning"}, "ρ: fine": {"rho": 2, "episodes": 20}, "Plain": {}}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "maze.txt").write_text(MAP)
    worlds = ["two-rooms", folder / "maze.txt"]
    return askac.sweep(worlds, methods=METHODS, episodes=30, seeds=2, jobs=1, out=folder / "out")


def test_each_row_of_a_study_is_the_run_that_it_names(study):
    with (study.folder / "runs.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[:4] == ["world", "method", "agent", "seed"]
    assert len(rows) == 12
    assert (study.folder / "runs.csv").read_bytes().startswith(b"\xef\xbb\xbf")  # for Excel's ρ
    for row in rows:
        world = MAP if row["world"] == "maze" else row["world"]
        alone = askac.run(world, seed=row["seed"], **{"episodes": 30} | METHODS[row["method"]])
        assert row["agent"] == alone.params.agent
        assert {name: float(row[name]) for name in study.metrics} == {
            name: alone.summary[name] for name in study.metrics
        }
        assert float(row["area_under_curve"]) == alone.episodes["reward"].mean()
        assert float(row["coverage"]) == len(alone.graph()) / alone.summary["states"]


def test_any_two_methods_differ_seed_by_seed(study):
    where = {"world": "two-rooms"}
    ours, theirs = (study.values("total_steps", method=m, **where) for m in ("Plain", "Flat"))
    found = study.difference("total_steps", "Plain", baseline="Flat", **where)
    assert found[1:3] == pytest.approx(stats.ttest_rel(ours, theirs).confidence_interval())
    table = study.table("total_steps", baseline="Flat")
    assert table["world"].tolist() == ["two-rooms"] * 3 + ["maze"] * 3
    assert table["difference"][[0, 2, 3]].tolist() == [0, found.mean, 0]
    assert (study.optimum(**where), study.optimum(world="maze"), study.optimum()) == (32, 8, None)


def test_curves_by_steps_reach_equally_far(study):
    where = {"world": "two-rooms"}
    longest = study.values("total_steps", **where).max()
    for method in METHODS:
        x, y = study.curve("steps", by="steps", method=method, **where)
        assert x[-1] == longest
    assert study.steps_reached(method=method, **where) < longest
    assert y.mean[-1] == pytest.approx(study.estimate("final_steps", method=method, **where).mean)


def test_the_command_of_a_study_makes_it_again(study, tmp_path):
    main([*shlex.split(study.command)[1:], "--jobs=1", f"--out={tmp_path}"])
    np.testing.assert_equal(askac.load(tmp_path).runs, study.runs)


def test_the_methods_paragraph_gives_the_true_settings_and_their_sources():
    methods = {"Flat": {"agent": "q-learning", "rho": 7, "alpha": 0.25}, "BC": "bc"}
    swept = askac.sweep(
        {"Small": MAP, "Cab": "taxi"}, methods=methods, vary={"epsilon": [0.1, 0.3]}, episodes=2,
        seeds=[4, 5, 6], jobs=1,
    )  # fmt: skip
    text = methods_paragraph(swept)
    scales = [
        swept.recipe(world=w, method="BC", epsilon=0.1).params.reward_scale for w in swept.worlds
    ]
    for part in (
        "Flat (Q-learning, after Watkins and Dayan, 1992) and BC (after Şimşek and Barto, 2008)",
        "in Small (19 states) and Cab (500 states)",
        "We varied ε over 0.1 and 0.3. All runs had episodes = 2;",
        f"reward scale = {scales[0]:,g} in Small, {scales[1]:,g} in Cab",
        "Flat had α = 0.25",
        "3 seeds (4 to 6).",
    ):
        assert part in text
    assert "ρ = 7" not in text  # Q-learning does not read it
    assert re.findall(r"@\w+{(\w+),", bibtex(swept)) == ["watkins1992q", "simsek2008skill"]


STUDY = """\
name = "Two maps"
Worlds = ["Two-Rooms", "maze.txt"]
seeds = 2
episodes = 30

[methods.Flat]
agent = "Q-learning"

[methods."ρ: fine"]
"ρ" = 2
episodes = 20

[methods.Plain]
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_study_file_gives_the_same_study(study, encoding, tmp_path):
    (tmp_path / "maze.txt").write_text(MAP)
    (tmp_path / "study.toml").write_text(STUDY, encoding, newline="\r\n")
    main(["sweep", str(tmp_path / "study.toml"), "--jobs=1", f"--out={tmp_path / 'out'}"])
    np.testing.assert_equal(askac.load(tmp_path / "out").runs, study.runs)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds = 2", "study.toml: A study needs worlds"),
        ('worlds = ["taxi"]\nworld = "taxi"', "gives world twice"),
        ('worlds = ["taxi"]\nrho = true', "rho must be"),
        ('worlds = ["taxi"]\nepisodes = 1.000', "episodes must be"),
        ('worlds = ["taxi"]\n[methods.A]\nseeds = 3', "Method 'A': There is no parameter 'seeds'"),
        ('worlds = ["taxi"]\n[vary]\nrho = [0,5; 1]', "Line 3"),
    ],
)
def test_a_bad_study_file_names_the_cause(text, message, tmp_path):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(askac.InputError, match=message):
        askac.sweep(tmp_path / "study.toml")


def test_a_plugins_own_parameter_is_set_for_a_method_or_varied():
    def stripes(graph, width=3):
        return [{node for node in graph if node % 9 // width == at} for at in range(9)]

    grid = {"episodes": 10, "seeds": 1, "jobs": 1}
    methods = {"Wide": {"detector": stripes, "stripes.width": 5}, "Ours": {}}
    named = askac.sweep({"Small": MAP}, methods=methods, **grid)
    varied = askac.sweep(MAP, detector=stripes, vary={"stripes.width": [2, 5]}, **grid)
    assert varied.values("communities").ravel().tolist() == [4, 2]
    assert named.run(method="Wide").history == varied.run(**{"stripes.width": 5}).history
    assert "stripes.width" not in named.run(world="Small", method="Ours").params.model_dump()


@pytest.mark.parametrize(
    ("worlds", "arguments", "message"),
    [
        ([], {}, "one world or more"),
        (["two-rooms", "two-rooms"], {}, "Two of the worlds are called two-rooms"),
        (["two-rooms", "missing.txt"], {}, "missing.txt"),
        (["two-rooms", "pinball-easy"], {"methods": {"A": "bc"}}, "A in pinball-easy: agent must"),
        (["two-rooms"], {"methods": {"A": {"rho": 0}}}, "Method 'A': rho must be"),
        (["two-rooms"], {"methods": {"A": {"seed": 1}}}, "takes seeds"),
        (["two-rooms"], {"methods": {"A": 3}}, "parameters by name"),
        (["two-rooms"], {"methods": {}}, "one method or more"),
        (["two-rooms"], {"methods": METHODS, "agent": "aska,askac"}, "not both"),
        (["two-rooms"], {"methods": METHODS, "vary": {"rho": [1, 3]}}, "both fixed and varied"),
    ],
)
def test_a_bad_study_is_refused_before_anything_is_written(worlds, arguments, message, tmp_path):
    with pytest.raises(askac.InputError, match=message):
        askac.sweep(worlds, out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()
