"""The token, a restart of the server, and a proxy in front of it."""

import http.client
import re
import sys
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import SimpleQueue
from socket import create_server
from threading import Thread
from types import SimpleNamespace
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import expect

import askac_core as askac
from askac_core.session.store import Store
from askac_core.web import server as serving
from tests.browser.driving import Live

PREFIX = "/user/me/proxy/8050/"


def status_of(url):
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.netloc)
    connection.request("GET", address.path)
    return connection.getresponse().status


def test_a_browser_stays_signed_in_and_in_place_across_a_restart(
    serve, tmp_path, context, page, problems
):
    session = askac.Session("two-rooms", episodes=60)
    session.run()
    session.seek(0)
    ids = [Store(tmp_path / "store").create(session.player) for _ in range(2)]
    compare = context.new_page()
    with serve(tmp_path, token=True) as server:
        for path in ("/", "/sessions", f"/sessions/{ids[0]}/file", "/_dash-layout"):
            assert status_of(server.url + path) == 401
        page.goto(f"{server.url}/?session={ids[0]}")  # a bookmark, in a browser that is new
        page.get_by_label("Token").fill(server.printed_url)
        page.keyboard.press("Enter")
        live = Live(page, server)
        live.reaches("paused")
        assert page.url == f"{server.url}/?session={ids[0]}"
        page.get_by_label("Speed").fill("2")
        page.get_by_role("button", name="Breakpoints").click()
        live.press("Any coupling")
        expect(page.locator("[data-part=breakpoint-count]")).to_have_text("1")
        compare.goto(f"{server.url}/compare?sessions={','.join(ids)}&episode=40")
        clocks = compare.locator(".column [data-part=clock]")
        expect(clocks).to_have_text(["Episode 40 · step 0"] * 2)
    assert (tmp_path / "store" / "token").stat().st_mode & 0o077 == 0 or sys.platform == "win32"

    with serve(tmp_path, "--port", urlsplit(server.url).port, token=True) as again:
        assert again.printed_url == server.printed_url
        page.reload()
        expect(page.get_by_label("Speed")).to_have_value("2")
        expect(page.locator("[data-part=breakpoint-count]")).to_have_text("1")
        with compare.expect_response(lambda got: "move" in got.url and not got.json()["busy"]):
            compare.bring_to_front()
        expect(clocks).to_have_text(["Episode 40 · step 0"] * 2)
        page.goto("about:blank")
        compare.close()
    assert all("401" in problem or "ERR_" in problem for problem in problems)
    problems.clear()


def test_the_browser_is_opened_through_a_private_file_that_a_snap_can_read(tmp_path, monkeypatch):
    def look(_):
        [page] = tmp_path.glob("[!.]*/open.html")
        assert page.parent.stat().st_mode & 0o077 == 0
        assert "token=secret" in page.read_text()
        assert Path(url2pathname(urlsplit(opened.get(timeout=60)).path)) == page

    opened = SimpleQueue()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(serving.webbrowser, "open", opened.put)
    monkeypatch.setattr(serving, "time", SimpleNamespace(sleep=look))
    serving._open_privately("http://127.0.0.1:8050/?token=secret")
    assert not list(tmp_path.iterdir())


@contextmanager
def proxy(target):
    """As Jupyter's: it keeps the Host, takes the prefix off a path, and adds it to a redirect."""

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            if not self.path.startswith(PREFIX):
                self.send_error(404)
                return
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with suppress(OSError), closing(http.client.HTTPConnection(target)) as onward:
                onward.request(self.command, self.path[len(PREFIX) - 1 :], body, dict(self.headers))
                answer = onward.getresponse()
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    if name == "Location" and value.startswith("/"):
                        value = PREFIX + value[1:]
                    if name.lower() != "transfer-encoding":
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer.read())

        do_GET = do_POST = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}{PREFIX}"
        running.shutdown()


def test_every_page_works_behind_a_proxy_with_a_path_prefix(serve, tmp_path, page, monkeypatch):
    # The registry of Windows may also give scripts a type under which no browser runs them.
    (tmp_path / "sitecustomize.py").write_text(
        "import mimetypes\nfor end in ('.js', '.mjs'): mimetypes.add_type('text/plain', end)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (
        proxy(f"127.0.0.1:{port}") as public,
        serve(tmp_path, "--port", port, "--public-url", public, token=True) as server,
    ):
        assert server.printed_url.startswith(f"{public}?token=")
        assert status_of(public) == 401
        page.goto(server.printed_url)
        live = Live(page, server)
        live.step()
        live.press("Fork")
        expect(page.locator("[data-part=name]")).to_contain_text("from episode 1")
        for name, shown in {
            "Explore": "text=Start sweep",
            "Worlds": "canvas",
            "Compare": ".column [data-part=status] .badge",
            "Sessions": "#sessions[data-ready] table",
        }.items():
            page.get_by_role("navigation").get_by_role("link", name=name).click()
            expect(page.locator(shown).first).to_be_visible()
            expect(page.locator(".top-bar .current")).to_have_text(name)
        with page.expect_download():
            page.get_by_role("link", name="Download").first.click()
        page.get_by_role("button", name="Open Oversegmentation").click()
        expect(page.locator("[data-part=name]")).to_have_text("Oversegmentation")
        assert re.fullmatch(re.escape(public) + r"\?session=\w+", page.url)
        page.goto("about:blank")
