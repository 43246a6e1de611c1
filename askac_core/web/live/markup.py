"""Renders the templates of panels. Every value that goes into a template is escaped."""

from typing import Any

import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined

from askac_core.figures.palette import COMMUNITY_COLOURS, THEMES
from askac_core.figures.words import counted, number, shown
from askac_core.record.snapshot import option_name
from askac_core.session.breakpoints import Breakpoint

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
_TEMPLATES.filters.update(
    counted=counted,
    number=number,
    option_name=option_name,
    shown=shown,
    json=lambda value: orjson.dumps(value).decode(),
    commas="{:,}".format,
    percent="{:.2%}".format,
    themed=lambda role: f"light-dark({THEMES['light'][role]}, {THEMES['dark'][role]})",
    colour=COMMUNITY_COLOURS.__getitem__,
)
_TEMPLATES.globals.update(zip=zip, Breakpoint=Breakpoint)


def render(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)
