import csv
import json
import os
import shlex
import shutil
import signal
import threading
import time
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import askac_core as askac
from askac_core.cli import main
from askac_core.experiments.metrics import COLUMNS, METRICS
from askac_core.experiments.runs import run_recipe
from askac_core.experiments.sweeps import pools, workers
from askac_core.experiments.sweeps.folder import SweepFolder

GRID = {"agent": ["aska", "askac"], "vary": {"rho": [0.2, 1]}, "seeds": 3, "episodes": 40}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    askac.sweep("two-rooms", **GRID, jobs=1, out=out)
    return out


@pytest.fixture(scope="module")
def swept(folder):
    return askac.load(folder)


@pytest.fixture
def runs_made(monkeypatch):
    made = []

    def counted(recipe, progress):
        made.append(recipe.params.seed)
        return run_recipe(recipe, progress)

    monkeypatch.setattr(workers, "run_recipe", counted)
    return made


def assert_same(one, other):
    assert one.finished
    np.testing.assert_equal(one.runs, other.runs)
    np.testing.assert_equal(one.window("reward", 1, 20), other.window("reward", 1, 20))


def test_each_row_of_the_csv_is_the_run_that_it_names(folder, swept):
    rows = list(csv.DictReader((folder / "runs.csv").read_text().splitlines()))
    assert len(rows) == 12
    for row in rows:
        where = {"agent": row["agent"], "rho": float(row["rho"])}
        alone = askac.run("two-rooms", episodes=40, seed=row["seed"], **where)
        assert {name: float(row[name]) for name in METRICS} == {
            name: alone.summary[name] for name in METRICS
        }
        assert swept.run(int(row["seed"]), **where).history == alone.history


def test_curves_and_differences_are_means_over_seeds(swept):
    runs = [swept.run(seed, agent="askac", rho=1).episodes for seed in range(3)]
    for column in COLUMNS:
        x, y = swept.curve(column, agent="askac", rho=1)
        np.testing.assert_allclose(y.mean, np.mean([run[column] for run in runs], axis=0))
        assert x.tolist() == list(range(1, 41))
        assert np.all((y.low <= y.mean + 1e-9) & (y.mean <= y.high + 1e-9) & (y.n == 3))
    means = swept.estimate("final_decisions").mean
    gap = swept.difference("final_decisions", "askac", "aska")
    np.testing.assert_allclose(gap.mean, means[1] - means[0])


def test_a_curve_by_steps_counts_training():
    swept = askac.sweep("two-rooms", "aska", seeds=1, episodes=20, subpolicy="trained", jobs=1)
    episodes = swept.run().episodes
    spent = episodes["steps"] + episodes["training_steps"]
    x, y = swept.curve("steps", by="steps")
    assert x[-1] == spent.sum() > episodes["steps"].sum()
    at_each_step = np.repeat(episodes["steps"], spent)
    np.testing.assert_array_equal(y.mean, at_each_step[np.ceil(x).astype(int) - 1])


def test_long_runs_are_binned_but_their_windows_are_exact(tmp_path):
    swept = askac.sweep(
        "two-rooms", "q-learning", seeds=1, episodes=90_000, windows=[(777, 80_001)], out=tmp_path,
        jobs=1,
    )  # fmt: skip
    steps = swept.run().episodes["steps"]
    assert swept.window("steps", 777, 80_001).item() == steps[776:80_001].mean()
    assert swept.window("steps", 200, 200).item() == steps[199]
    assert (tmp_path / "runs.bin").stat().st_size < 50_000
    with pytest.raises(askac.InputError, match="778"):
        swept.window("steps", 778, 80_001)


def test_the_number_of_episodes_can_be_varied():
    swept = askac.sweep("two-rooms", "q-learning", seeds=2, vary={"episodes": [5, 613]}, jobs=1)
    assert len(swept.curve("steps", episodes=5).x) == 5
    np.testing.assert_array_equal(
        swept.values("total_steps", episodes=613), swept.window("steps", 1, 613, episodes=613) * 613
    )


def test_runs_that_differ_only_in_what_their_agent_ignores_are_made_once(runs_made):
    vary = {"entropy_threshold": [0, 1.5], "rho": [0.2, 1]}
    agents = ["q-learning", "aska", "askac"]
    swept = askac.sweep("two-rooms", agents, vary=vary, seeds=1, episodes=30, jobs=1)
    assert len(runs_made) == 1 + 2 + 4
    for run, total in zip(swept.run_numbers().flat, swept.values("total_steps").flat, strict=True):
        assert run_recipe(swept.plan.recipe_of(run)).summary["total_steps"] == total


def wait_for_workers():
    with pools.borrowed(1) as pool:
        return pool.submit(os.getpid).result()


def test_a_worker_changes_no_number_even_if_it_is_killed(runs_made):
    grid, worker, killed = GRID | {"seeds": 20}, wait_for_workers(), []

    def kill_once_it_has_helped(done, _):
        if done <= len(runs_made):
            time.sleep(0.1)
        elif not killed:
            killed.append(done)
            os.kill(worker, signal.SIGKILL)

    survived = askac.sweep("two-rooms", **grid, jobs=2, progress=kill_once_it_has_helped)
    pools.dismiss()
    assert killed
    assert_same(survived, askac.sweep("two-rooms", **grid, jobs=1))


def test_an_environment_given_in_python_is_swept_even_if_it_cannot_be_pickled():
    grid = {"agent": "q-learning", "seeds": 3, "episodes": 20, "jobs": 2}
    env = gymnasium.make("FrozenLake-v1")
    sent = askac.sweep(env, **grid)
    env.unwrapped.lock = threading.Lock()
    assert_same(askac.sweep(env, **grid), sent)
    assert_same(askac.sweep("gym:FrozenLake-v1", **grid), sent)
    pools.dismiss()


def test_a_worker_gets_an_environment_that_only_this_process_has_registered(monkeypatch, runs_made):
    spec = replace(gymnasium.spec("FrozenLake-v1"), id="OwnLake-v0")
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    grid = {"agent": "q-learning", "seeds": 6, "episodes": 20}
    wait_for_workers()
    shared = askac.sweep("gym:OwnLake-v0", **grid, jobs=2, progress=lambda *_: time.sleep(0.05))
    pools.dismiss()
    assert len(runs_made) < 6
    assert_same(shared, askac.sweep("gym:FrozenLake-v1", **grid, jobs=1))


def test_resuming_after_a_torn_write_redoes_only_what_is_missing(
    folder, swept, tmp_path, runs_made
):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    log = tmp_path / "runs.bin"
    record = log.stat().st_size // 12
    log.write_bytes(log.read_bytes()[: 9 * record] + bytes(record + 100))
    with pytest.warns(match="has cost 1 run"):
        assert askac.load(tmp_path).done == 9
    assert_same(askac.sweep("two-rooms", **GRID, jobs=1, out=tmp_path), swept)
    assert len(runs_made) == 3


def test_a_cancelled_sweep_keeps_its_runs_and_goes_on_with_more_seeds(swept, tmp_path, runs_made):
    def cancel(done, _):
        if done == 5:
            SweepFolder(tmp_path).cancel()

    fewer = GRID | {"seeds": 2}
    assert askac.sweep("two-rooms", **fewer, jobs=1, out=tmp_path, progress=cancel).done == 5
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 1 + 5
    assert_same(askac.sweep("two-rooms", **GRID, jobs=1, out=tmp_path), swept)
    assert len(runs_made) == 12


def test_a_folder_takes_one_sweep_and_one_writer(folder, tmp_path):
    with pytest.raises(askac.InputError, match="another sweep"):
        askac.sweep("two-rooms", **GRID, epsilon=0.5, out=folder)

    def start_again(*_):
        assert SweepFolder(tmp_path).running
        askac.sweep("two-rooms", out=tmp_path)

    with pytest.raises(askac.InputError, match="running already"):
        askac.sweep("two-rooms", out=tmp_path, progress=start_again)
    assert not SweepFolder(tmp_path).running


def test_its_command_makes_the_sweep_again(tmp_path):
    swept = askac.sweep(
        "two-rooms", vary={"rho": np.array([0.5, 2]), "intra_option": [True, False]},
        seeds=[7, 100], episodes=20, normalised_entropy=True, windows=[(2, 9)], jobs=1,
    )  # fmt: skip
    main([*shlex.split(swept.command)[1:], "--jobs=1", f"--out={tmp_path / 'again'}"])
    swept.save(tmp_path / "saved")
    for name in ("again", "saved"):
        assert askac.load(tmp_path / name).plan.model_dump() == swept.plan.model_dump()
        assert_same(askac.load(tmp_path / name), swept)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seeds": 10**12}, "at most 100,000 runs"),
        ({"seeds": range(10**12)}, "at most 100,000 runs"),
        ({"seeds": 1000, "vary": {"rho": np.linspace(0.1, 1, 101)}}, "would have 101,000"),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": 2.5}, "seeds must be"),
        ({"seeds": [1, 1]}, "same seed twice"),
        ({"seed": 1}, "takes seeds"),
        ({"vary": {"rho": [1, 0]}}, "rho must be a number above 0"),
        ({"vary": {"rho": "1,1.0"}}, "same value twice"),
        ({"vary": {"rho": "0,5; 1"}}, "not '0,5'"),
        ({"vary": {"rho": []}}, "rho needs one value"),
        ({"vary": {"roh": [1]}}, "no parameter 'roh'"),
        ({"vary": {"rho": [1]}, "rho": 2}, "both fixed and varied"),
        ({"agent": ["askac", "nobody"]}, "agent must be one of"),
        ({"windows": [(100, 201)]}, "from 1 to 200"),
        ({"windows": [(1.5, 3)]}, "A window must be"),
        ({"seeds": "1,000"}, "one number or two"),
        ({"seeds": "2,500"}, "one number or two"),
        ({"seeds": "1.000"}, "seeds must be"),
        ({"seeds": True}, "seeds must be"),
        ({"episodes": "1.000"}, "without separators"),
        ({"vary": {"max_steps": "500,10,000"}}, "one number or two"),
        ({"vary": {"coupling_after": "1 000"}}, "one number or two"),
        ({"vary": {"epsilon": "0,01"}}, "one number or two"),
        ({"vary": {"rho": [True, 2]}}, "rho must be"),
        ({"jobs": True}, "jobs must be"),
        ({"jobs": 0}, "jobs must be"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(arguments, message, tmp_path):
    with pytest.raises(askac.InputError, match=message):
        askac.sweep("two-rooms", out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


def test_a_folder_of_the_first_format_opens():
    stored = Path(__file__).parent / "sweep-format-1"
    loaded = askac.load(stored)
    rows = list(csv.DictReader((stored / "runs.csv").read_text().splitlines()))
    for name in ("seed", "rho", *loaded.metrics):
        assert loaded.runs[name].tolist() == [float(row[name]) for row in rows]
    np.testing.assert_allclose(loaded.window("steps", 1, 12) * 12, loaded.values("total_steps"))


def test_a_newer_or_damaged_folder_says_so(folder, tmp_path):
    plan = json.loads((folder / "sweep.json").read_text())
    for text, message in [
        (json.dumps(plan | {"format": 99}), "newer format"),
        (json.dumps(plan | {"differences": []}), "damaged"),
        (json.dumps(plan | {"layout": plan["layout"] | {"groups": {}}}), "damaged"),
        ("{", "damaged"),
    ]:
        (tmp_path / "sweep.json").write_text(text)
        with pytest.raises(askac.InputError, match=message):
            askac.load(tmp_path)
