import pytest
from flask import Flask

from askac_core.errors import InputError
from askac_core.web.proxies import DIRECT, PublicAddress
from askac_core.web.security import protect


def client(token=None, public=DIRECT):
    server = Flask(__name__)
    server.wsgi_app = public.unprefixed(server.wsgi_app)
    protect(server, token, public)
    server.add_url_rule("/", "page", lambda: "inside", methods=["GET", "POST"])
    return server.test_client()


@pytest.mark.parametrize("host", ["127.0.0.1:8050", "localhost:9999"])
def test_its_own_pages_are_answered_on_any_port(host):
    response = client().post("/", base_url=f"http://{host}", headers={"Origin": f"http://{host}"})
    assert response.text == "inside"


def test_a_foreign_host_is_refused():
    assert client().post("/", base_url="http://rebound.example").status_code == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1234"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
    ],
)
def test_other_sites_are_refused(headers):
    assert client().post("/", headers=headers).status_code == 403


def test_a_link_from_another_site_opens_but_not_in_a_frame():
    response = client().get(
        "/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    )
    assert response.text == "inside"
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=ç"])
def test_without_the_token_nothing_is_served(query):
    for method in ("GET", "POST"):
        response = client("secret").open(f"/{query}", method=method)
        assert response.status_code == 401
        assert "inside" not in response.text


def test_the_token_becomes_a_cookie_at_the_near_end_of_a_tunnel():
    browser, tunnel = client("secret"), "http://localhost:9999"
    response = browser.get("/?session=a&token=secret", base_url=tunnel)
    assert response.location == "/?session=a"
    assert "HttpOnly" in response.headers["Set-Cookie"]
    assert browser.post("/", base_url=tunnel).text == "inside"


@pytest.mark.parametrize("host", ["hub.example", "localhost:8050"])
@pytest.mark.parametrize("path", ["/", "/user/a%40b/proxy/8050/"])
def test_a_proxy_may_keep_or_change_the_host_and_the_prefix(host, path):
    public = PublicAddress.parse(" HTTPS://Hub.example:443/user/a@b/proxy/{{port}} ", 8050)
    browser, sent = client("secret", public), {"base_url": f"http://{host}"}
    signed_in = browser.get(f"{path}?token=secret", **sent)
    assert signed_in.headers["Refresh"] == "0; url=/user/a@b/proxy/8050/"
    cookie, *flags = signed_in.headers["Set-Cookie"].split("; ")
    assert "Path=/user/a@b/proxy/8050/" in flags
    browser = browser.application.test_client(use_cookies=False)
    for origin, status in (("https://hub.example", 200), ("https://other.example", 403)):
        headers = {"Cookie": cookie, "Origin": origin}
        assert browser.post(path, headers=headers, **sent).status_code == status
    assert browser.get(path, **sent).status_code == 401


@pytest.mark.parametrize("url", ["hub.example/x", "/proxy/8050/", 'https://"><b>/', "ftp://a/"])
def test_a_public_address_must_be_whole(url):
    with pytest.raises(InputError, match="whole address"):
        PublicAddress.parse(url, 8050)
