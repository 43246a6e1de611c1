import pytest

from askac_core.agents.methods import METHODS
from askac_core.agents.plugins import registry
from askac_core.session.workbench import Workbench


@pytest.fixture(scope="session")
def workbench(tmp_path_factory):
    """Shared, since a worker takes seconds to start."""
    opened = Workbench(tmp_path_factory.mktemp("workbench"))
    yield opened
    opened.close()


@pytest.fixture
def forget_plugins():
    tables = [*METHODS.values(), registry.REGISTERED]
    before = [dict(table) for table in tables]
    yield
    for table, content in zip(tables, before, strict=True):
        table.clear()
        table.update(content)
