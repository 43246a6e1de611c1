"""What is around every page: the document and the top bar."""

import dash
from dash import Input, Output, callback, dcc, html

from askac_core.web.components import theme_button
from askac_core.web.urls import page_url

# Every address is relative to the base, which holds the path prefix of a proxy.
# The theme is set before anything is drawn, so that a dark page does not flash white.
# Live's modules are fetched while Dash starts, so that Play works as soon as it is on screen.
INDEX = """<!DOCTYPE html>
<html lang="en">
<head>
{%metas%}
<title>{%title%}</title>
<base href="{%prefix%}">
<link rel="icon" href="assets/icon.svg">
<script>if (!location.href.startsWith(document.baseURI))
  location.replace(`.${location.pathname}${location.search}`);</script>
<script>document.documentElement.dataset.theme = localStorage.theme
  ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");</script>
{%css%}
<script type="module" async src="assets/modules/live/page.mjs"></script>
</head>
<body>
{%app_entry%}
<footer>{%config%}{%scripts%}{%renderer%}</footer>
</body>
</html>"""

_PAGES = {
    "Live": "",
    "Explore": "explore",
    "Compare": "compare",
    "Sessions": "sessions",
    "Worlds": "worlds",
}


def shell() -> html.Div:
    brand = html.Span([html.Img(src="assets/icon.svg", alt=""), "ASKAC"], className="brand")
    bar = [brand, html.Nav(id="nav"), theme_button()]
    return html.Div(
        [
            dcc.Location(id="url", refresh="callback-nav"),
            html.Header(bar, className="top-bar"),
            html.Main(dash.page_container),
        ],
        className="shell",
    )


@callback(Output("nav", "children"), Input("url", "pathname"))
def _links(current: str) -> list[dcc.Link]:
    shown = current.rpartition("/")[2]
    return [
        dcc.Link(name, href=page_url(page), className="current" if page == shown else "")
        for name, page in _PAGES.items()
    ]
