import signal

import pytest

from askac_core.agents.methods import METHODS
from askac_core.agents.plugins import registry
from askac_core.params import SETTINGS

# A shell ignores Ctrl-C in its background jobs and their children, but some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def forget_plugins():
    """Plug-ins are registered for the whole process, so one test's would rename another's."""
    tables = [*METHODS.values(), registry.REGISTERED, SETTINGS]
    before = [dict(table) for table in tables]
    yield
    for table, content in zip(tables, before, strict=True):
        table.clear()
        table.update(content)
