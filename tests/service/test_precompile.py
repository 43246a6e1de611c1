"""Compiling ahead of need. A kernel that a process loads is one that a first start compiles."""

import subprocess
import sys

from askac_core.service import precompile

LATE_KERNELS = """
import askac_core as askac
from askac_core.compiled.cache import KernelCache
from askac_core.service import precompile

precompile._compile_skills()
late, load = [], KernelCache.load_overload
KernelCache.load_overload = lambda self, *rest: late.append(self._name) or load(self, *rest)
precompile.load_kernels()
assert not any(".dynamo." in name or ".layout." in name for name in late), late
late.clear()
askac.Session("four-rooms").run()
assert not late, late
"""


def test_a_first_run_waits_for_no_kernel_once_it_has_begun():
    subprocess.run([sys.executable, "-c", LATE_KERNELS], check=True)


def test_every_agent_is_compiled_once_for_a_release(tmp_path, monkeypatch):
    ran = []
    monkeypatch.setattr(precompile, "folder_of", lambda layer: tmp_path)
    monkeypatch.setattr(precompile.os, "nice", lambda by: None)
    monkeypatch.setattr(precompile, "_run_briefly", lambda *one, **rest: ran.append((*one, rest)))
    precompile._compile_in_idle_time()
    assert ("two-rooms", {"agent": "askac-plus"}) in ran
    assert ("pinball-easy", {"agent": "sarsa"}) in ran
    monkeypatch.setattr(precompile, "Worker", None)  # so that starting one would fail
    with precompile.precompile(every_agent=True):
        pass
