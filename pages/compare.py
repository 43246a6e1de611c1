import dash

from askac_core.web.sessions.compare import layout

dash.register_page(
    __name__, path="/compare", name="Compare", title="Compare · ASKAC", layout=layout
)
