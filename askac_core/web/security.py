"""Keeps other sites, and with a token other users of the machine, out of the workbench."""

from hmac import compare_digest
from urllib.parse import urlencode

from flask import Flask, Response, abort, redirect, request
from flask.typing import ResponseReturnValue

_HEADERS = {
    # Dash and its components write inline scripts and styles; nothing comes from another origin.
    "Content-Security-Policy": (
        "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
        "style-src 'self' 'unsafe-inline'; form-action 'self'; base-uri 'none'; "
        "object-src 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_SIGN_IN = """<!DOCTYPE html>
<html lang="en"><title>ASKAC Workbench</title><link rel="icon" href="data:,">
<body style="color-scheme: light dark; font: 15px/1.5 system-ui; margin: 20vh auto; width: 28em">
<h1>ASKAC Workbench</h1>
<p>This workbench needs the token that it printed when it started.</p>
<form><label>Token <input name="token" type="password" autofocus></label>
<button>Open</button></form>
"""


def protect(server: Flask, token: str | None) -> None:
    # Names alone, with no port, so that a tunnel may end on any port.
    server.config["TRUSTED_HOSTS"] = ["localhost", "127.0.0.1"]
    server.before_request(_refuse_other_sites)
    if token:
        server.before_request(lambda: _ask_for_token(token))
    server.after_request(_add_headers)


def _refuse_other_sites() -> None:
    own = request.host_url.rstrip("/")  # raises for a host that is not trusted
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    followed_a_link = request.headers.get("Sec-Fetch-Mode") == "navigate"
    if request.headers.get("Origin", own) != own or (foreign and not followed_a_link):
        abort(403, "The workbench answers only its own pages.")


def _ask_for_token(token: str) -> ResponseReturnValue | None:
    def is_right(given: str) -> bool:
        return compare_digest(given.strip().encode(), token.encode())

    # Cookies ignore ports, so each address as the browser sees it gets its own name.
    cookie = f"askac-{request.host.rpartition(':')[2]}"
    if is_right(request.args.get("token", "")):
        query = urlencode({name: value for name, value in request.args.items() if name != "token"})
        response = redirect(request.base_url + (f"?{query}" if query else ""))
        response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response
    return None if is_right(request.cookies.get(cookie, "")) else (_SIGN_IN, 401)


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
