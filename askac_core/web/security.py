"""Keeps other sites, and other users of the machine, out of the workbench."""

import hashlib
from hmac import compare_digest
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, Response, abort, redirect, request
from flask.typing import ResponseReturnValue

from askac_core.web.proxies import DIRECT, PublicAddress

_LOCAL_NAMES = ["localhost", "127.0.0.1"]
_SIGNED_IN_SECONDS = 400 * 86_400  # the longest that browsers keep a cookie
_HEADERS = {
    # Dash and its components write inline scripts and styles; nothing comes from another origin.
    "Content-Security-Policy": (
        "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
        "style-src 'self' 'unsafe-inline'; form-action 'self'; base-uri 'self'; "
        "object-src 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_BLANK = '<!DOCTYPE html><title>ASKAC Workbench</title><link rel="icon" href="data:,">'
# The form keeps the rest of the address, so that a bookmark still leads where it did.
_SIGN_IN = """<!DOCTYPE html>
<html lang="en"><title>ASKAC Workbench</title><link rel="icon" href="data:,">
<body style="color-scheme: light dark; font: 15px/1.5 system-ui; margin: 20vh auto; width: 28em">
<h1>ASKAC Workbench</h1>
<p>This workbench needs its token. That is the end of the address that it printed when it started.
<form onformdata="new URLSearchParams(location.search).forEach(
  (value, name) => name === 'token' || event.formData.append(name, value))">
<label>Token <input name="token" type="password" autofocus></label>
<button>Open</button></form>
"""


def protect(server: Flask, token: str | None, public: PublicAddress = DIRECT) -> None:
    # Names alone, with no port, so that a tunnel may end on any port.
    server.config["TRUSTED_HOSTS"] = _LOCAL_NAMES + [public.name] * bool(public.name)
    server.before_request(lambda: _refuse_other_sites(public))
    if token:
        server.before_request(lambda: _ask_for_token(token, public))
    server.after_request(_add_headers)


def _refuse_other_sites(public: PublicAddress) -> None:
    own = {request.host, public.host or request.host}  # raises for a host that is not trusted
    origin = request.headers.get("Origin", request.host_url)
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    followed_a_link = request.headers.get("Sec-Fetch-Mode") == "navigate"
    if origin.partition("://")[2].rstrip("/") not in own or (foreign and not followed_a_link):
        abort(403, "The workbench answers only its own pages. Behind a proxy, give --public-url.")


def _ask_for_token(token: str, public: PublicAddress) -> ResponseReturnValue | None:
    def is_right(given: str) -> bool:
        return compare_digest(given.rpartition("token=")[2].strip().encode(), token.encode())

    # Cookies ignore ports, so each token has a name of its own, and is good on any port.
    cookie = f"askac-{hashlib.sha256(token.encode()).hexdigest()[:8]}"
    if is_right(request.args.get("token", "")):
        query = urlencode({name: value for name, value in request.args.items() if name != "token"})
        path = public.prefix + quote(request.path.lstrip("/"))
        target = path + (f"?{query}" if query else "")
        # Jupyter's proxy would add the prefix to a redirect once more, but leaves a refresh alone.
        refresh = Response(_BLANK, headers={"Refresh": f"0; url={target}"})
        response = redirect(target) if public.prefix == "/" else refresh
        response.set_cookie(
            cookie,
            token,
            _SIGNED_IN_SECONDS,
            path=public.prefix,
            secure=public.secure and urlsplit(request.host_url).hostname not in _LOCAL_NAMES,
            httponly=True,
            samesite="Lax",
        )
        return response
    return None if is_right(request.cookies.get(cookie, "")) else (_SIGN_IN, 401)


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
