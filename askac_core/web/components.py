"""Small pieces that every page is built from. Their looks are in assets/base.css."""

from collections.abc import Iterable
from typing import Any, Literal

from dash import html

Tone = Literal["info", "success", "warning", "error"]


def aria(**attributes: str) -> dict[str, Any]:
    """Keywords for a component: aria(label="Close") gives aria-label="Close"."""
    return {f"aria-{name}": value for name, value in attributes.items()}


def data(**attributes: str) -> dict[str, Any]:
    """Keywords for a component: data(layer="value") gives data-layer="value"."""
    return {f"data-{name}": value for name, value in attributes.items()}


def button(label: Any, kind: Literal["", "primary", "danger", "quiet"] = "", **props: Any) -> Any:
    return html.Button(label, className=f"button {kind}", type="button", **props)


def icon_button(icon: str, label: str, **props: Any) -> Any:
    """A button with one of the icons in assets/icons.css."""
    props = {"title": label, **aria(label=label), **props}
    return html.Button(className=f"button quiet icon icon-{icon}", type="button", **props)


def theme_button() -> Any:
    return icon_button("theme", "Switch light and dark", id="theme")


def panel(title: Any, *children: Any, actions: Any = (), className: str = "") -> Any:
    """A titled box. `actions` sit at the right of the title."""
    head = html.Header([html.H2(title), html.Div(list(actions), className="row")])
    body = html.Div(list(children), className="panel-body")
    return html.Section([head, body], className=f"panel {className}")


def field(label: Any, control: Any) -> Any:
    """A control with its label above."""
    labelled = html.Label([html.Span(label, className="field-label"), control])
    return html.Div(labelled, className="field")


def table(headings: Iterable[str], rows: Iterable[Iterable[Any]]) -> html.Table:
    head = html.Thead(html.Tr([html.Th(heading) for heading in headings]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows])
    return html.Table([head, body], className="table")


def message(text: Any, tone: Tone = "error") -> Any:
    role = "alert" if tone == "error" else "status"
    return html.Div(text, className=f"message {tone}", role=role)


def badge(text: str, tone: Tone | Literal[""] = "") -> Any:
    return html.Span(text, className=f"badge {tone}")


def dialog(id: str, title: Any, *children: Any, className: str = "") -> Any:
    """A modal dialog. A button opens it with `**opens(id)` and closes it with `**closes(id)`."""
    head = html.Header([html.H2(title, id=f"{id}-title"), icon_button("x", "Close", **closes(id))])
    body = html.Div(list(children), className="panel-body")
    label = aria(labelledby=f"{id}-title")
    return html.Dialog([head, body], id=id, className=f"panel {className}", **label)


def opens(dialog_id: str) -> dict[str, Any]:
    return data(opens=dialog_id)


def closes(dialog_id: str) -> dict[str, Any]:
    return data(closes=dialog_id)


def once() -> dict[str, Any]:
    """Keywords for a button that makes something, so that a double click makes only one."""
    return data(once="")
