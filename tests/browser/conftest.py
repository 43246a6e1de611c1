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


@pytest.fixture(scope="session")
def window(chromium, server):
    """A browser context, and the list of what goes wrong in it.

    Tests share its first tab, where a page loads with a third of the work of a new tab.
    """
    found = []

    def note_request(request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob", "file") and address.hostname != "127.0.0.1":
            found.append(f"A request left the machine: {request.url}")

    def note_message(message):
        if message.type == "error":
            found.append(f"{message.text} ({message.location.get('url')})")

    context = chromium.new_context(base_url=server.url, viewport=SCREEN)
    context.set_default_timeout(PATIENCE_MS)
    context.on("request", note_request)
    context.on("console", note_message)
    context.on("weberror", lambda failure: found.append(failure.error.stack))
    yield context, found
    context.close()


@pytest.fixture
def problems(window):
    """What went wrong in the browser. A test that expects some clears this after checking it."""
    _, found = window
    found.clear()
    yield found
    assert not found


@pytest.fixture
def context(window, problems):
    """Afterwards it has one tab at most, with no routes, cookies or stored values."""
    context, _ = window
    yield context
    of_the_test = problems.copy()
    for other in context.pages[1:]:
        other.close()
    tab = first_tab(context)
    tab.unroute_all(behavior="ignoreErrors")
    tab.goto("/assets/icon.svg")
    tab.evaluate("localStorage.clear(), sessionStorage.clear()")
    tab.set_viewport_size(SCREEN)
    context.clear_cookies()
    problems[:] = of_the_test  # leaving a page cuts off its requests


def first_tab(context):
    return context.pages[0] if context.pages else context.new_page()


@pytest.fixture
def page(context):
    """`page.goto("/")` opens the shared server. `context.new_page()` is a second tab.

    A test that changes the page for good, as `add_init_script` does, must close it.
    """
    return first_tab(context)


@pytest.fixture
def live(page, server):
    return Live(page, server)
