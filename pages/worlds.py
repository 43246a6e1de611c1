"""Bring a world of your own: upload, paste, generate or draw it."""

import dash

from askac_core.web.worlds import layout

dash.register_page(__name__, path="/worlds", name="Worlds", title="Worlds · ASKAC", layout=layout)
