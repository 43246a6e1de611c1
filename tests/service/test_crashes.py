"""`kill -9` of a worker or of the server, at random moments. For the long run: ASKAC_KILLS=100."""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread

import psutil
import pytest

import askac_core as askac
from askac_core.agents.learner import Until
from askac_core.service.pace import SPEEDS
from askac_core.session.store import Store

KILLS = int(os.environ.get("ASKAC_KILLS", "4"))
HERE = Path(__file__).parent


class Host:
    def __init__(self, folder, session):
        self.process = subprocess.Popen(
            [sys.executable, HERE / "host.py", folder, session],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONPATH": str(HERE.parents[1])},
        )
        self.shown = []
        self._reader = Thread(target=self._read)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.shown.append(json.loads(line))

    def call(self, *calls):
        """Returns the view once they are carried out."""
        seen = len(self.shown)
        print(json.dumps(calls), file=self.process.stdin, flush=True)
        while not (replies := [view for view in self.shown[seen:] if "status" in view]):
            assert self.process.poll() is None
            time.sleep(0.005)
        return replies[0]

    def workers(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill(self):
        """Returns the workers that outlive it."""
        workers = self.workers()
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.process.stdin.close()
        self.process.stdout.close()
        return still_running(workers)


def still_running(processes):
    def runs(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while (running := list(filter(runs, processes))) and time.monotonic() < deadline:
        time.sleep(0.01)
    return running


@pytest.mark.timeout(400 + 30 * KILLS)
def test_a_session_reopens_at_or_after_what_it_showed(tmp_path):
    chance, store = random.Random(0), Store(tmp_path / "store")
    session = store.create(askac.Session("six-rooms", episodes=1_000_000).player)
    host = Host(tmp_path, session)
    try:
        for kill in range(KILLS):
            of_server, paused = kill % 2, kill % 8 in (2, 3)
            if paused:
                last = host.call(["Seek", chance.randrange(host.call()["step"] + 1)])
            else:
                speed = len(SPEEDS) - 1 if kill % 8 < 2 else chance.randrange(2, len(SPEEDS) - 1)
                host.call(
                    ["Change", {"rho": chance.uniform(0.3, 2)}], ["SetSpeed", speed], ["Play"]
                )
            time.sleep(chance.uniform(0, 0.25))
            if of_server:
                assert not host.kill()
                furthest = host.shown[-1]["step"]
                host = Host(tmp_path, session)
            else:
                workers, furthest = host.workers(), host.shown[-1]["step"]
                for worker in workers:
                    worker.kill()
                assert not still_running(workers)
                while not set(host.workers()) - set(workers):
                    time.sleep(0.01)
            reopened = host.call(["Pause"])
            assert reopened["status"] == "paused"
            assert reopened == last if paused else reopened["step"] >= furthest
    finally:
        assert not host.kill()

    # Every session, the futures that changes cut off included, is a run that really happens.
    for summary in store.summaries():
        recording = store.load(summary.id).recording
        learner = recording.recipe.learner()
        for change in recording.interventions:
            learner.advance(Until(step=change.step))
            learner.apply(change)
        learner.advance(Until(step=recording.end))
        assert learner.take_history() == recording.history
