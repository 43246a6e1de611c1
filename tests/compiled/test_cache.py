"""The kernel cache, on a kernel that compiles in a moment."""

import errno
import shutil
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

import askac_core
from askac_core.compiled import NONE, cache, kernel


def element(values, index):
    return values[index]


def compilations():
    """Call the kernel as a new process would. Returns 1 if that compiled it, else 0."""
    compiled = kernel(element)
    assert compiled(np.array([3.0, 5.0]), 1) == 5
    return sum(compiled.stats.cache_misses.values())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    numba.config.reload_config()
    yield tmp_path
    monkeypatch.undo()
    numba.config.reload_config()


def kept(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_kernel_is_compiled_once_and_kept_in_numba_cache_dir(folder):
    assert [compilations(), compilations()] == [1, 0]
    assert ["element" in path.name for path in kept(folder)] == [True]


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:-1],
        lambda whole: bytes(len(whole)),
        lambda whole: whole[:500] + bytes(64) + whole[564:],
    ],
    ids=["empty", "half", "one-byte-short", "zeroed", "zeroed-inside"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(folder, damage):
    compilations()
    (path,) = kept(folder)
    path.write_bytes(damage(path.read_bytes()))
    assert [compilations(), compilations()] == [1, 0]


def refuse_to_write(path, content):
    """Simulated, since root may write to any folder."""
    raise OSError(errno.EROFS, "Read-only file system")


def test_a_read_only_folder_runs_uncached_with_one_warning(monkeypatch, caplog):
    monkeypatch.setattr(Path, "write_bytes", refuse_to_write)
    assert [compilations(), compilations()] == [1, 1]
    (warning,) = caplog.messages
    assert "Read-only file system" in warning
    assert "NUMBA_CACHE_DIR" in warning


def test_a_read_only_folder_still_gives_what_it_holds(monkeypatch, caplog):
    compilations()
    monkeypatch.setattr(Path, "write_bytes", refuse_to_write)
    assert compilations() == 0
    assert not caplog.messages


def test_a_folder_that_cannot_be_made_runs_uncached(folder, caplog):
    (folder / "askac").write_text("a file is in the way")
    assert compilations() == 1
    assert len(caplog.messages) == 1


@pytest.mark.parametrize(
    ("edited", "outdated"),
    [
        ("agents/tabular/q_learning.py", {"agents.tabular"}),
        ("agents/continuous/features.py", {"agents.continuous"}),
        ("agents/driver.py", {"agents", "agents.tabular", "agents.continuous"}),
        ("skills/table.py", {"skills", "agents", "agents.tabular", "agents.continuous"}),
        ("agents/catalog.py", set()),
    ],
)
def test_an_edit_outdates_only_the_layers_that_could_call_it(folder, edited, outdated):
    package = Path(askac_core.__file__).parent
    copy = shutil.copytree(package, folder / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    before = cache.source_hashes(copy)
    with (copy / edited).open("a") as file:
        file.write("# edited\n")
    after = cache.source_hashes(copy)
    assert {layer for layer in before if before[layer] != after[layer]} - {"outside"} == outdated


class Inner(NamedTuple):
    value: float


class Outer(NamedTuple):
    inner: Inner


def inner_value(outer):
    return outer.inner.value


def test_a_kernel_is_outdated_by_the_layers_of_its_arguments(folder, monkeypatch):
    """This is how one driver is kept apart for tabular and for continuous agents."""
    hashes = cache.source_hashes(Path(askac_core.__file__).parent)
    monkeypatch.setattr(cache, "source_hash", hashes.get)
    monkeypatch.setattr(Inner, "__module__", "askac_core.agents.tabular.made_up")

    def files_after_editing(layer):
        hashes[layer] += "edited"
        assert kernel(inner_value)(Outer(Inner(2.0))) == 2
        return len(kept(folder))

    layers = ["agents.tabular", "agents.continuous", "agents.tabular"]
    assert [files_after_editing(layer) for layer in layers] == [1, 1, 2]


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="needs NUMBA_BOUNDSCHECK=1")
@pytest.mark.parametrize("index", [2, NONE])
def test_the_bounds_check_catches_an_index_outside_the_array(index):
    with pytest.raises(IndexError):
        kernel(element)(np.zeros(2), index)
