"""A flag for every parameter. Values stay text, so that Python and the forms word errors alike."""

from dataclasses import asdict, field, make_dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from askac_core.params import SETTINGS, Setting


def parameter_flags(*leave_out: str) -> Any:
    """A type whose fields cyclopts shows as flags."""
    fields = [
        (name, _flag(setting), field(default=None))
        for name, setting in SETTINGS.items()
        if name not in leave_out
    ]
    flags = make_dataclass("Parameters", fields, frozen=True)
    flags.__module__ = __name__  # cyclopts would take a class from `types` for a built-in
    return Parameter(name="*")(flags)


def chosen(flags: Any) -> dict[str, Any]:
    return {name: value for name, value in asdict(flags).items() if value is not None}


def _flag(setting: Setting) -> Any:
    default = "set by the world or agent" if setting.automatic else setting.default
    switch = setting.type is bool
    parameter = Parameter(
        help=f"{setting.help} [{setting.range}; default: {default}]",
        group=setting.group.capitalize(),
        metavar={int: "N", float: "X"}.get(setting.type, "NAME"),
        negative=f"--no-{setting.name.replace('_', '-')}" if switch else (),
    )
    return Annotated[bool | None if switch else str | None, parameter]
