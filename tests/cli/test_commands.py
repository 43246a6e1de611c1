import csv
import io
import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import askac_core as askac
from askac_core.cli import main
from askac_core.cli.flags import figure_flags
from askac_core.experiments.export.options import FigureOptions
from askac_core.params import Params

ROOT = Path(askac.__file__).parents[1]


def test_help_loads_nothing_heavy():
    script = "from askac_core.cli import main; import sys; main(['--help']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    words = set(done.stdout.split())
    assert {"serve", "open", "run", "sweep", "reproduce", "export"} <= words
    assert not words & {"numba", "numpy", "pydantic", "dash", "matplotlib"}


def test_workers_can_start_before_the_learner_is_loaded():
    modules = "askac_core.cli.batch, askac_core.experiments.sweeps.pools"
    script = f"import sys, {modules}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert {"joblib", "numba"} & set(done.stdout.split()) == {"joblib"}


def test_every_option_of_a_figure_is_a_flag():
    assert vars(figure_flags()()).keys() == FigureOptions.model_fields.keys()


def test_every_parameter_is_a_flag(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    main(["run", "--help"])
    words = set(capsys.readouterr().out.split())
    assert {f"--{name.replace('_', '-')}" for name in Params.model_fields} <= words


@pytest.mark.parametrize("command", ["", "run", "sweep", "export", "reproduce", "serve"])
def test_help_is_readable_in_the_code_page_of_windows(command, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252"))
    main([*command.split(), "--help"])
    sys.stdout.flush()
    assert b"Usage" in written.getvalue()
    assert b"?" not in written.getvalue()


def test_a_run_that_failed_says_so_last(tmp_path, capsys):
    main(["run", "two-rooms", "--episodes=3", "--max-steps=5", "--out", str(tmp_path)])
    last = capsys.readouterr().out.splitlines()[-1]
    assert last.startswith("It never succeeded in 3 episodes.")
    assert last.endswith("Try --max-steps 10000.")
    flags = "--episodes=3 --vary max-steps=5,10000 --seeds=2 --jobs=1"
    main(["sweep", "two-rooms", *flags.split(), "--out", str(tmp_path / "sweep")])
    assert "2 of them did not succeed" in capsys.readouterr().out


def test_run_gives_the_numbers_of_python(tmp_path, capsys):
    flags = "--agent aska --episodes 30 --seed 4 --rho 0.5 --intra-option"
    main(["run", "two-rooms", *flags.split(), "--out", str(tmp_path)])
    result = askac.run("two-rooms", "aska", episodes=30, seed=4, rho=0.5, intra_option=True)
    assert json.loads((tmp_path / "summary.json").read_text()) == result.summary
    assert f"{result.summary['final_steps']:.1f} steps" in capsys.readouterr().out


def test_tune_writes_a_study_with_what_it_picked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("mine.txt").write_text("#########\n#S..#...#\n#.......#\n#...#..G#\n#########\n")
    flags = "--agent q-learning --trials 4 --seeds 1 --episodes 20 --jobs 1 --out tuned"
    main(["tune", "mine.txt", *flags.split()])
    swept = askac.sweep("tuned/tuned.toml", seeds=1, jobs=1)
    params = swept.recipe().params
    assert (swept.world.name, params.episodes) == ("mine", 20)
    assert f"q-learning: alpha={params.alpha}, epsilon={params.epsilon}," in capsys.readouterr().out


def test_sweep_writes_a_row_a_run(tmp_path):
    flags = "--agent aska,askac --seeds 2 --vary rho=0.05,1 --vary entropy-threshold=0.2,1.5"
    main(["sweep", "two-rooms", *flags.split(), "--episodes=12", "--jobs=1", f"--out={tmp_path}"])
    header, *rows = csv.reader((tmp_path / "runs.csv").read_text().splitlines())
    assert header[:5] == ["agent", "seed", "rho", "entropy_threshold", "final_steps"]
    assert len({tuple(row[:4]) for row in rows}) == len(rows) == 16


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run two-rooms --out out --rho 0", "rho must be a number above 0 and at most 100"),
        ("run two-rooms --out out --rho -1", "rho must be a number above 0"),
        ("run two-rooms --out out --rho nan", "rho must be a number above 0"),
        ("run two-rooms --out out --episodes 2.5", "episodes must be a whole number at least 1"),
        ("run two-rooms --out out --agent nobody", "agent must be one of"),
        ("run two-rooms --out out --rhoo 1", "Did you mean --rho"),
        ("run tow-rooms --out out", "Did you mean two-rooms"),
        ("run missing.txt --out out", "missing.txt"),
        ("run two-rooms", "--out"),
        ("run two-rooms --out file", "it is a file"),
        ("run two-rooms --out file/below", "cannot write"),
        ("run two-rooms --out out --plugin missing.py", "missing.py"),
        ("sweep two-rooms --out out --vary rho", "--vary must be like"),
        ("sweep two-rooms --out out --vary rho=1 --vary rho=2", "rho twice"),
        ("sweep two-rooms --out out --vary rho=1,x", "rho must be a number"),
        ("sweep two-rooms --out out --seeds 1000000", "at most 100,000 runs"),
        ("sweep two-rooms --out out --seeds -3", "seeds must be"),
        ("sweep two-rooms --out out --window 5", "A window must be"),
        ("sweep two-rooms --out out --seeds 1,000", "one number or two"),
        ("sweep two-rooms --out out --episodes 1.000", "without separators"),
        ("sweep two-rooms --out out --jobs 1.000", "jobs must be"),
        ("sweep two-rooms --out out --method rho=1", "--method must be like"),
        ("sweep two-rooms --out out --set mine.k=1", "no parameter 'mine.k'"),
        ("sweep --out out", "one world or more"),
        ("reproduce --out out --seeds 1.000", "seeds must be a whole number"),
        ("open .", "not a folder written by"),
        ("open missing", "no folder missing"),
        ("serve --port 70000", "65535"),
        ("rnu", "no command"),
    ],
)
def test_bad_input_exits_2_with_one_message(line, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("file").write_text("mine")
    with pytest.raises(SystemExit) as ending:
        main(line.split())
    assert ending.value.code == 2
    (complaint,) = capsys.readouterr().err.splitlines()
    assert message in complaint
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_keeps_its_runs_and_leaves_no_process(blow, tmp_path):
    flags = f"sweep two-rooms --agent q-learning --seeds 50000 --jobs 2 --out {tmp_path}"
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "askac_core", *flags.split()]
    env = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(command, cwd=ROOT, stderr=terminal, env=env)
    os.close(terminal)
    shown = b""
    try:
        while not re.search(rb"[1-9]\d\d+/50000", shown):  # the progress bar
            shown += os.read(screen, 65536)
        process.send_signal(blow)
        with suppress(OSError):  # this ends only once the workers have let go of the terminal too
            while more := os.read(screen, 65536):
                shown += more
    finally:
        process.kill()
        os.close(screen)
    assert process.wait() == (130 if blow == signal.SIGINT else -blow)
    assert b"Traceback" not in shown
    assert 100 <= askac.load(tmp_path).done < 50_000
