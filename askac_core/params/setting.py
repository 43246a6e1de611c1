"""How one parameter is declared, and how it is described to forms, flags and docs."""

from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field
from pydantic.fields import FieldInfo


class Group(BaseModel):
    """Parameters that belong together."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def setting(
    default: Any,
    help: str,
    *,
    group: str,
    symbol: str = "",
    live: bool = True,
    automatic: bool = False,
    **bounds: Any,
) -> Any:
    """Declare a parameter. The keywords are those of `Setting`, and pydantic's gt, ge and le."""
    extra: Any = {"group": group, "symbol": symbol, "live": live, "automatic": automatic}
    return Field(default, description=help, json_schema_extra=extra, **bounds)


@dataclass(frozen=True)
class Setting:
    name: str
    help: str
    default: Any
    type: type
    group: str  # each kind of agent lists the groups that it reads
    symbol: str
    live: bool  # may change in the middle of a session
    automatic: bool  # the world or the agent supplies the default; `default` is the fallback
    choices: tuple[str, ...]
    gt: float | None = None
    ge: float | None = None
    le: float | None = None

    @classmethod
    def of(cls, name: str, field: FieldInfo) -> "Setting":
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        bounds = {
            bound: getattr(rule, bound)
            for rule in field.metadata
            for bound in ("gt", "ge", "le")
            if hasattr(rule, bound)
        }
        kind: Any = str if choices else field.annotation
        extra: Any = field.json_schema_extra
        return cls(
            name, field.description or "", field.default, kind, choices=choices, **extra, **bounds
        )

    @property
    def range(self) -> str:
        """The allowed values in words, such as "a number above 0 and at most 100"."""
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        limits = (("above", self.gt), ("at least", self.ge), ("at most", self.le))
        words = " and ".join(f"{word} {limit:,}" for word, limit in limits if limit is not None)
        noun = {bool: "true or false", int: "a whole number", float: "a number", str: "a name"}
        return f"{noun[self.type]} {words}".strip()
