"""Every example in a docstring runs, and every public name has types and an example."""

import doctest
import inspect
from importlib import import_module
from pathlib import Path

import pytest

import askac_core as askac

PACKAGE = Path(askac.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(import_module(name), optionflags=doctest.ELLIPSIS)
    assert outcome.attempted > 0
    assert outcome.failed == 0


@pytest.mark.parametrize("name", askac.__all__)
def test_a_public_name_has_an_example_and_a_real_type(name):
    public = getattr(askac, name)
    assert ">>> " in public.__doc__
    if inspect.isfunction(public):
        assert str(public.__annotations__["return"]) not in ("Any", "typing.Any")
