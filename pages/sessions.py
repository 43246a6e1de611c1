import dash

from askac_core.web.sessions.listing import layout

dash.register_page(
    __name__, path="/sessions", name="Sessions", title="Sessions · ASKAC", layout=layout
)
