"""No number in a sweep's folder is ever passed off as that of another run."""

import csv
import json
import shlex
import shutil
import threading
from contextlib import suppress
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import askac_core as askac
from askac_core import atomic
from askac_core.cli import main
from askac_core.experiments.sweeps import plans
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.sweeps.folder import SweepFolder

HERE = Path(__file__).parent
FORMAT_1 = {"vary": {"rho": [0.5, 1]}, "episodes": 12, "jobs": 1}
SMALL = {"seeds": 2, "episodes": 12, "jobs": 1}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def edit_plan(folder, change):
    plan = json.loads((folder / "sweep.json").read_text())
    change(plan)
    (folder / "sweep.json").write_text(json.dumps(plan))


@pytest.fixture
def first_format(tmp_path):
    return shutil.copytree(HERE / "sweep-format-1", tmp_path / "old")


def test_two_environments_of_one_name_do_not_share_a_folder(tmp_path):
    def swept(slippery):
        env = gymnasium.make("FrozenLake-v1", is_slippery=slippery)
        return askac.sweep(env, "q-learning", **SMALL, out=tmp_path)

    first, before = swept(False), contents(tmp_path)
    with pytest.raises(askac.InputError, match=r"another sweep|differs from the stored"):
        swept(True)
    assert contents(tmp_path) == before
    np.testing.assert_equal(swept(False).runs, first.runs)
    assert first.run(1).summary["total_steps"] == first.values("total_steps")[0, 1]


def test_of_two_sweeps_started_together_one_is_refused(tmp_path, monkeypatch):
    both_have_looked, accepted = threading.Barrier(2), []
    acquire = askac.experiments.sweeps.folder.FileLock.acquire

    def after_the_other(lock):
        both_have_looked.wait(30)
        acquire(lock)

    def prepare(plan):
        with suppress(askac.InputError):
            SweepFolder(tmp_path).prepare(plan)
            accepted.append(plan.world.name)

    monkeypatch.setattr("filelock.FileLock.acquire", after_the_other)
    worlds = map(askac.load_world, ("two-rooms", "four-rooms"))
    made = [plans.SweepPlan.make(world, None, 1, {}, (), {}) for world in worlds]
    threads = [threading.Thread(target=prepare, args=[plan]) for plan in made]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert accepted == [askac.load(tmp_path).world.name]


def test_a_run_that_would_come_out_otherwise_is_refused_everywhere(tmp_path, capsys):
    width = [5]

    @askac.detector
    def stripes(graph):  # its source stays the same
        return [{node for node in graph if node % 23 // width[0] == at} for at in range(5)]

    grid = SMALL | {"detector": "stripes", "out": tmp_path / "out"}
    swept, before = askac.sweep("two-rooms", **grid), contents(tmp_path / "out")
    assert swept.run(1).summary["total_steps"] == swept.values("total_steps")[0, 1]
    width[0] = 8
    for again in (
        lambda: swept.run(1),
        lambda: askac.load(tmp_path / "out").figure("graph", seed=0),
        lambda: askac.sweep("two-rooms", **grid),
        lambda: askac.sweep("two-rooms", **grid | {"seeds": 3}),
    ):
        with pytest.raises(askac.InputError, match=r"differs from the stored one.*stripes"):
            again()
    with pytest.raises(SystemExit):
        main(["export", str(grid["out"]), "--figure=graph", "--seed=0", f"--to={tmp_path}/g.pdf"])
    assert "differs from the stored one" in capsys.readouterr().err
    assert contents(tmp_path / "out") == before
    assert not (tmp_path / "g.pdf").exists()


def test_another_release_resumes_a_sweep_only_if_it_gives_the_same_runs(tmp_path):
    askac.sweep("two-rooms", **SMALL, out=tmp_path)
    edit_plan(tmp_path, lambda plan: plan.update(version="0.0.1", code="other"))
    more = askac.sweep("two-rooms", **SMALL | {"seeds": 3}, out=tmp_path)
    np.testing.assert_equal(more.runs, askac.sweep("two-rooms", **SMALL | {"seeds": 3}).runs)
    edit_plan(
        tmp_path, lambda plan: plan["params"].update(epsilon=0.77)
    )  # as if it learned otherwise
    with pytest.raises(askac.InputError, match="differs from the stored one"):
        askac.sweep("two-rooms", **SMALL | {"seeds": 4}, out=tmp_path)


def test_a_sweep_goes_on_by_its_own_parameters_when_a_default_changes(tmp_path, monkeypatch):
    out = tmp_path / "out"
    whole = askac.sweep("two-rooms", **SMALL)
    askac.sweep("two-rooms", **SMALL | {"seeds": 1}, out=out)
    edit_plan(out, lambda plan: plan.update(code="other"))
    monkeypatch.setitem(whole.recipe().kind.defaults, "max_steps", 50)
    resumed = askac.sweep("two-rooms", **SMALL, out=out)
    np.testing.assert_equal(resumed.runs, whole.runs)
    assert resumed.plan.outdated == {"max_steps"}
    main([*shlex.split(resumed.command)[1:], "--jobs=1", f"--out={tmp_path / 'again'}"])
    np.testing.assert_equal(askac.load(tmp_path / "again").runs, whole.runs)
    for other in ({"max_steps": 50}, {"episodes": None}):
        with pytest.raises(askac.InputError, match="another sweep"):
            askac.sweep("two-rooms", **SMALL | other, out=out)


def test_any_changed_byte_costs_its_run_and_resuming_makes_up_for_it(tmp_path):
    whole = askac.sweep("two-rooms", **SMALL, out=tmp_path)
    log, plan = tmp_path / "runs.bin", whole.plan
    sound = log.read_bytes()
    for place in range(len(sound)):
        changed = bytearray(sound)
        changed[place] ^= 1 << place % 8
        read = SweepData(plan, np.frombuffer(changed, plan.layout.dtype))
        assert (read.done, read.damaged) == (1, 1)
    log.write_bytes(sound[:200] + bytes(64) + sound[264:])
    with pytest.warns(match="has cost 1 run"):
        assert not askac.load(tmp_path).finished
    askac.sweep("two-rooms", **SMALL, out=tmp_path)
    np.testing.assert_equal(askac.load(tmp_path).runs, whole.runs)


def test_the_log_of_another_sweep_is_not_taken_for_this_one(tmp_path):
    for name, rho in (("one", 1), ("other", 2)):
        askac.sweep("two-rooms", **SMALL, rho=rho, out=tmp_path / name)
    shutil.copy(tmp_path / "other/runs.bin", tmp_path / "one")
    with pytest.warns(match="has cost 2 runs"):
        assert askac.load(tmp_path / "one").done == 0


def test_the_first_format_runs_again_and_takes_more_seeds(first_format):
    stored, log = askac.load(first_format), (first_format / "runs.bin").read_bytes()
    assert stored.run(1, rho=0.5).summary["total_steps"] == 6693
    askac.sweep("two-rooms", **FORMAT_1, seeds=3, out=first_format)
    more = askac.load(first_format)
    assert more.done == 6
    assert (first_format / "runs.bin").read_bytes().startswith(log)
    assert more.run(2, rho=1).params.model_dump(exclude={"seed"}) == (
        stored.recipe(rho=1).params.model_dump(exclude={"seed"})
    )


def test_the_second_format_opens_runs_again_and_resumes(tmp_path):
    folder = shutil.copytree(HERE / "sweep-format-2", tmp_path / "old")
    stored = askac.load(folder)
    rows = list(csv.DictReader((folder / "runs.csv").read_text().splitlines()))
    assert stored.done == len(rows) == 8
    for name, column in stored.runs.items():
        assert column.tolist() == np.array([row[name] for row in rows], column.dtype).tolist()
    for number in range(4):
        stored.rerun(number)
    methods = {"Flat": {"agent": "q-learning"}, "Fine": {"rho": 2}}
    worlds = ["two-rooms", "taxi"]
    assert askac.sweep(worlds, methods=methods, **SMALL | {"seeds": 3}, out=folder).done == 12


def test_zeros_in_the_first_format_are_found_where_its_numbers_can_tell(first_format):
    stored = askac.load(first_format)
    sound, dtype = (first_format / "runs.bin").read_bytes(), stored.plan.layout.dtype
    unnoticed = 0
    for place in range(0, len(sound) - 128, 8):
        zeroed = sound[:place] + bytes(128) + sound[place + 128 :]
        read = SweepData(stored.plan, np.frombuffer(zeroed, dtype))
        unnoticed += read.finished and zeroed != sound
    assert not unnoticed

    record = dtype.itemsize  # the second record loses its number, and so claims to be the first
    (first_format / "runs.bin").write_bytes(sound[:record] + bytes(8) + sound[record + 8 :])
    resumed = askac.sweep("two-rooms", **FORMAT_1, seeds=2, out=first_format)
    np.testing.assert_equal(resumed.runs, stored.runs)


@pytest.mark.parametrize("blow", range(3))
def test_ctrl_c_while_a_run_is_saved_leaves_nothing_in_the_way(blow, tmp_path, monkeypatch):
    replace, calls = Path.replace, iter(range(9))

    def interrupted(path, to):
        if Path(to).parent == tmp_path and next(calls) == blow:
            raise KeyboardInterrupt
        return replace(path, to)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        askac.run("two-rooms", episodes=2, out=tmp_path)
    assert not list(tmp_path.iterdir())
    assert askac.run("two-rooms", episodes=2, out=tmp_path).summary == askac.load(tmp_path).summary


def test_a_table_that_is_open_on_windows_is_waited_for_and_then_named(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [2]

    def as_on_windows(path, to):
        if Path(to).name == "runs.csv" and refusals[0]:
            refusals[0] -= 1
            raise PermissionError(13, "Access is denied", str(path), None, str(to))
        return replace(path, to)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(atomic, "_PAUSES", (0, 0, 0))
    swept = askac.sweep("two-rooms", **SMALL, out=tmp_path)
    refusals[0] = 99
    with pytest.raises(askac.InputError, match=r"runs\.csv\. If it is open in another program"):
        askac.sweep("two-rooms", **SMALL | {"seeds": 3}, out=tmp_path)
    assert askac.load(tmp_path).done == 3
    assert not list(tmp_path.glob("*.partial"))
    if (maps := Path("/proc/self/maps")).exists():  # Windows could not delete a mapped log
        assert swept.finished
        assert str(tmp_path) not in maps.read_text()


def test_a_run_of_the_first_format_gives_its_skills_and_their_figure(tmp_path):
    folder = HERE.parent / "session/format-1/run"
    run = askac.load(folder)
    assert len(run.skills) == run.summary["skills"] + run.summary["complexes"]
    for source in (folder, folder / "session.askac"):
        main(["export", str(source), "--figure=skills", f"--to={tmp_path / source.name}.csv"])
    assert (tmp_path / "run.csv").read_bytes() == (tmp_path / "session.askac.csv").read_bytes()
