"""Live's components, scripts and styles as text for one file that loads nothing."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import orjson
from markupsafe import escape

from askac_core.web import places

_STYLES = ("base", "icons", "live*", "sessions", "replay")
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.MULTILINE)
_NOT_ATTRIBUTES = ("children", "disable_n_clicks", "key")


def as_html(component: Any) -> str:
    """Components of `dash.html` as text. The graph becomes an element that its script mounts."""
    if isinstance(component, list | tuple):
        return "".join(map(as_html, component))
    if not hasattr(component, "to_plotly_json"):
        return "" if component is None else str(escape(component))
    described = component.to_plotly_json()
    tag, props = described["type"].lower(), described["props"]
    if tag == "cytoscape":
        return f'<div data-cytoscape="{escape(orjson.dumps(props).decode())}"></div>'
    attributes = "".join(
        _attribute(name, value) for name, value in props.items() if name not in _NOT_ATTRIBUTES
    )
    return f"<{tag}{attributes}>{as_html(props.get('children'))}</{tag}>"


def _attribute(name: str, value: Any) -> str:
    if isinstance(value, dict):
        value = "; ".join(f"{key}: {setting}" for key, setting in value.items())
    name = "class" if name == "className" else name
    return "" if value is False or value is None else f' {name}="{escape(str(value))}"'


@cache
def styles() -> str:
    paths = (path for name in _STYLES for path in sorted(places.ASSETS.glob(f"{name}.css")))
    return "".join(path.read_text("utf-8") for path in paths)


@cache
def libraries() -> str:
    """React and dash-cytoscape, as Dash ships them."""
    deps = Path(str(files("dash") / "deps"))
    react = [max(deps.glob(f"{name}@18.*.min.js")) for name in ("react", "react-dom")]
    scripts = [*react, files("dash_cytoscape") / "dash_cytoscape.min.js"]
    return _inline("\n;".join(script.read_text("utf-8") for script in scripts))


@cache
def script() -> str:
    """The page's modules in one, each after those that it imports and in a scope of its own."""
    modules: dict[Path, str] = {}

    def add(path: Path) -> int:
        def imported(match: re.Match[str]) -> str:
            return f"const {match[1]} = module{add((path.parent / match[2]).resolve())};"

        if path not in modules:
            source = _IMPORT.sub(imported, path.read_text("utf-8"))
            exports = ", ".join(_EXPORT.findall(source))
            modules[path] = f"(() => {{\n{_EXPORT.sub('', source)}return {{ {exports} }};\n}})()"
        return list(modules).index(path)

    add(places.ASSETS / "shell.mjs")
    add(places.ASSETS / "modules" / "replay" / "page.mjs")
    lines = (f"const module{number} = {code};\n" for number, code in enumerate(modules.values()))
    return _inline("".join(lines))


def _inline(code: str) -> str:
    return re.sub(r"<(?=/script|script|!--)", r"\\x3c", code, flags=re.IGNORECASE)
