"""Watch an agent learn, and step through its couplings."""

import dash

from askac_core.web.live.layout import layout

dash.register_page(__name__, path="/", name="Live", title="Live · ASKAC", layout=layout)
