"""A served workbench, and Chromium pages that fail their test on any error or outside request."""

from urllib.parse import urlsplit

import pytest

from tests.browser.driving import PATIENCE_MS, SCREEN, Live, launched, served


@pytest.fixture(scope="session")
def serve():
    """For a server of a test's own: `with serve(folder, "--token") as server`."""
    return served


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server that all tests share, on a scratch folder."""
    with served(tmp_path_factory.mktemp("sessions")) as running:
        yield running


@pytest.fixture(scope="session")
def chromium():
    with launched() as browser:
        yield browser


@pytest.fixture
def problems():
    """What went wrong in the browser. A test that expects some clears this after checking it."""
    found = []
    yield found
    assert not found


@pytest.fixture
def context(chromium, server, problems):
    def note_request(request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob", "file") and address.hostname != "127.0.0.1":
            problems.append(f"A request left the machine: {request.url}")

    def note_message(message):
        if message.type == "error":
            problems.append(f"{message.text} ({message.location.get('url')})")

    context = chromium.new_context(base_url=server.url, viewport=SCREEN)
    context.set_default_timeout(PATIENCE_MS)
    context.on("request", note_request)
    context.on("console", note_message)
    context.on("weberror", lambda failure: problems.append(failure.error.stack))
    yield context
    context.close()


@pytest.fixture
def page(context):
    """`page.goto("/")` opens the shared server. `context.new_page()` is a second tab."""
    return context.new_page()


@pytest.fixture
def live(page, server):
    return Live(page, server)
