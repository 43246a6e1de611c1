"""Breakpoints as the values of controls, such as "coupling_at:17"."""

from askac_core.errors import InputError
from askac_core.session.breakpoints import Breakpoint

# By the name in a control: the kind of breakpoint, and the field that the number fills.
_FORMS = {
    "coupling": ("coupling", None),
    "communities": ("communities", None),
    "coupling_at": ("coupling", "state"),
    "coupling_with": ("coupling", "option"),
    "state": ("state", "state"),
    "episode": ("episode", "episode"),
}


def parse_breakpoint(text: str) -> Breakpoint:
    form, _, number = (piece.strip() for piece in text.partition(":"))
    if form not in _FORMS:
        raise InputError(f"There is no breakpoint {form!r}.")
    kind, field = _FORMS[form]
    given = {field: int(number) if number.isdecimal() else number} if field else {}
    return Breakpoint(kind, **given)  # type: ignore[arg-type]


def breakpoint_text(point: Breakpoint) -> str:
    given = {name: value for name, value in vars(point).items() if value is not None}
    field = next((name for name in given if name != "kind"), None)
    form = next(name for name, meaning in _FORMS.items() if meaning == (point.kind, field))
    return f"{form}:{given[field] if field else ''}"
