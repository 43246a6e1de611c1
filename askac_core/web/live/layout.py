"""The Live page's arrangement."""

from dash import html

from askac_core.params import SETTINGS
from askac_core.web.components import panel
from askac_core.web.forms import parameter_form


def layout(**_: str) -> html.Div:
    form = parameter_form("live", SETTINGS.values(), {})
    return html.Div(panel("Parameters", form), className="page")
