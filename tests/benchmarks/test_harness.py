import sys

import pytest

import benchmarks
from benchmarks import plain_loop
from benchmarks.__main__ import main
from benchmarks.harness import Row

TOPIC = """
from benchmarks.harness import speedup

def measure():
    yield speedup("quick work", "slow peer", 0.001, lambda: 0.25, target=200)
    yield speedup("slow work", "slow peer", 0.125, lambda: 0.25, target=200)
    yield speedup("other work", "absent peer", 1, lambda: __import__("no_such_peer"), target=2)
    raise RuntimeError("broken")
"""


def test_a_new_file_is_a_topic_whose_misses_gaps_and_failures_all_show(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "sample.py").write_text(TOPIC)
    monkeypatch.setattr(benchmarks, "__path__", [*benchmarks.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "argv", ["benchmarks", "sample", "--markdown"])
    assert main() == 1
    lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("|")]
    assert [[cell.strip() for cell in line.split("|")[3:6]] for line in lines[2:]] == [
        ["250×", "≥ 200×", "1 ms against 250 ms"],
        ["2×", "≥ 200× MISSED", "125 ms against 250 ms"],
        ["not measured", "≥ 2×", "no_such_peer is not installed"],
        ["not measured", "", "failed: RuntimeError('broken')"],
    ]


@pytest.mark.parametrize(("value", "missed"), [(9, False), (11, True), (float("nan"), True)])
def test_a_ceiling_is_missed_from_above(value, missed):
    assert Row("memory", "", value, 10, at_most=True).missed == missed


def test_the_plain_loop_really_learns():
    world = plain_loop.six_rooms()
    assert sum(plain_loop.learn(world, 3200)[-50:]) / 50 < 1.2 * world.optimal_steps
