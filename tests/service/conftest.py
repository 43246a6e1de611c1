import pytest

from askac_core.service.workbench import Workbench


@pytest.fixture(scope="session")
def workbench(tmp_path_factory):
    """Shared, since a worker takes seconds to start."""
    opened = Workbench(tmp_path_factory.mktemp("workbench"))
    yield opened
    opened.close()
