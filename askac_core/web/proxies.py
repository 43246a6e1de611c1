"""Serving behind a proxy, such as JupyterHub's, under another host and a path prefix."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from askac_core.errors import InputError

_HOST = re.compile(r"[a-z0-9][a-z0-9.-]*(:\d{1,5})?")


@dataclass(frozen=True)
class PublicAddress:
    """Where browsers reach the workbench. By default they come straight to it."""

    host: str = ""  # with its port, unless that is the usual one
    prefix: str = "/"  # it begins and ends with a slash
    secure: bool = False

    @classmethod
    def parse(cls, url: str, port: int) -> "PublicAddress":
        """Read an address, in which `{port}` or VS Code's `{{port}}` stands for our port."""
        scheme, _, rest = re.sub(r"\{+port\}+", str(port), url.strip()).partition("://")
        host, _, path = re.split(r"[?#]", rest)[0].partition("/")
        scheme, host = scheme.lower(), host.lower()
        if scheme not in ("http", "https") or not _HOST.fullmatch(host):
            raise InputError(
                "--public-url must be a whole address, such as "
                f"https://hub.example.org/user/me/proxy/8050/, not {url!r}."
            )
        steps = [quote(unquote(step), safe="@") for step in path.split("/") if step]
        usual_port = ":443" if scheme == "https" else ":80"
        return cls(host.removesuffix(usual_port), "/".join(["", *steps, ""]), scheme == "https")

    @property
    def name(self) -> str:
        return urlsplit(f"//{self.host}").hostname or ""

    @property
    def url(self) -> str:
        return f"{'https' if self.secure else 'http'}://{self.host}{self.prefix}"

    def unprefixed(self, application: WSGIApplication) -> WSGIApplication:
        """Wrap an application, so that it serves paths with the prefix and without it."""
        prefix = unquote(self.prefix, "latin-1")  # as WSGI has paths

        def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            if f"{environ['PATH_INFO']}/".startswith(prefix):
                environ["PATH_INFO"] = "/" + environ["PATH_INFO"][len(prefix) :]
            return application(environ, start_response)

        return serve


DIRECT = PublicAddress()
