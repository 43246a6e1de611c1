import dash

from askac_core.web.explore.page import layout

dash.register_page(
    __name__, path="/explore", name="Explore", title="Explore · ASKAC", layout=layout
)
