"""A real Dask scheduler and two workers on loopback, each in a folder of its own."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import askac_core as askac

MAP = "#########\n#S..#...#\n#.......#\n#...#..G#\n#########\n"


@pytest.fixture
def cluster(tmp_path):
    processes = []
    env = os.environ | {"PYTHONPATH": str(Path(askac.__file__).parents[1])}

    def start(*arguments):
        folder = tmp_path / f"dask-{len(processes)}"
        folder.mkdir()
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        command.append("--dashboard-address=127.0.0.1:0")
        processes.append(subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL))
        return folder

    try:
        announcement = start("scheduler", "--port=0", "--scheduler-file=at.json") / "at.json"
        while not (announcement.exists() and announcement.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.1)
        address = json.loads(announcement.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads=1", "--no-nanny", "--local-directory=.")
        yield address, *processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_numbers_and_its_failures_lose_nothing(
    cluster, tmp_path, monkeypatch
):
    from distributed import Client

    address, scheduler, worker, _ = cluster
    with Client(address) as client:
        client.wait_for_workers(2)

    def one_community_a_row(graph):
        return [{node for node in graph if node // 9 == row} for row in (1, 2, 3)]

    def kill_one(done, _):
        if done == 10:
            worker.kill()

    monkeypatch.chdir(tmp_path)
    Path("mine.txt").write_text(MAP)
    worlds = {"Mine": "mine.txt", "Open": MAP.replace(".#.", "...")}
    grid = {"seeds": 15, "episodes": 30, "vary": {"detector": ["dynamo", one_community_a_row]}}
    there = askac.sweep(worlds, **grid, scheduler=address, out="out", progress=kill_one)
    assert there.finished
    np.testing.assert_equal(there.runs, askac.sweep(worlds, **grid, jobs=1).runs)

    def kill_scheduler(done, _):
        if done == 70:
            scheduler.kill()

    grid["seeds"] = 250
    with pytest.raises(askac.InputError, match="Finished runs are kept"):
        askac.sweep(worlds, **grid, scheduler=address, out="out", progress=kill_scheduler)
    assert 70 <= askac.load("out").done < 1000


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr("askac_core.experiments.sweeps.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(askac.InputError, match=f"no Dask scheduler answers at {address}"):
            askac.sweep("two-rooms", scheduler=address)
