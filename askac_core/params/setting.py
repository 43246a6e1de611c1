"""How one parameter is declared, and how it is described to forms, flags and docs."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from askac_core.errors import InputError


class Group(BaseModel):
    """Parameters that belong together."""

    model_config = ConfigDict(frozen=True)


def setting(
    default: Any,
    help: str,
    *,
    group: str,
    symbol: str = "",
    live: bool = True,
    automatic: bool = False,
    before: Any = None,
    **bounds: Any,
) -> Any:
    """Declare a parameter. The keywords are those of `Setting`, and pydantic's gt, ge and le."""
    extra: Any = {"group": group, "symbol": symbol, "live": live, "automatic": automatic}
    extra["before"] = default if before is None else before
    return Field(default, description=help, json_schema_extra=extra, **bounds)


@dataclass(frozen=True)
class Setting:
    name: str
    help: str
    default: Any
    type: type
    group: str  # each kind of agent lists the groups that it reads
    symbol: str = ""
    live: bool = False  # may change in the middle of a session
    automatic: bool = False  # the world or the agent supplies the default; ours is the fallback
    before: Any = None  # does what the releases without this parameter did
    choices: tuple[str, ...] = ()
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

    def checked(self, value: Any) -> Any:
        """The value as this parameter's type. It may be given as text."""
        if self.type is int and isinstance(value, str) and re.search(r"[.,]\d{3}\b", value):
            digits = re.sub(r"\D", "", value)
            raise InputError(
                f"{self.name} must be a whole number without separators, such as {digits}, "
                f"not {value!r}."
            )
        # pydantic would take true for 1.
        if self.type is bool or not isinstance(value, bool | np.bool_):
            with suppress(ValidationError):
                typed = _adapter(self.type).validate_python(value)
                if self._allows(typed):
                    return typed
        raise InputError(f"{self.name} must be {self.range}, not {value!r}.")

    def _allows(self, value: Any) -> bool:
        return (
            (not self.choices or value in self.choices)
            and (self.gt is None or value > self.gt)
            and (self.ge is None or value >= self.ge)
            and (self.le is None or value <= self.le)
        )


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))
