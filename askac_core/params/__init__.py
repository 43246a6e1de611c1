"""Every parameter's name, default, range and meaning. Forms, flags and docs are made from this."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from askac_core.errors import InputError
from askac_core.params.baselines import BaselineParams
from askac_core.params.continuous import ContinuousParams
from askac_core.params.setting import Setting
from askac_core.params.shared import CouplingParams, LearningParams, RunParams, SkillParams


class Params(
    BaselineParams, ContinuousParams, CouplingParams, SkillParams, LearningParams, RunParams
):
    """A value for every parameter. `Recipe.make` fills in the defaults of a world and an agent."""

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> "Params":
        """Validate values, which may be text. Raises an `InputError` naming each bad one."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            names = dict.fromkeys(str(problem["loc"][0]) for problem in error.errors())
            raise InputError(" ".join(_complaint(name, values[name]) for name in names)) from None

    def changed(self, changes: Mapping[str, Any]) -> "Params":
        """These parameters with some changed in the middle of a run."""
        after = self.checked(self.model_dump() | dict(changes))
        for name in changes:
            if not SETTINGS[name].live and getattr(after, name) != getattr(self, name):
                raise InputError(f"{name} cannot change in the middle of a run. Restart instead.")
        return after


SETTINGS = {name: Setting.of(name, field) for name, field in Params.model_fields.items()}


def _complaint(name: str, value: Any) -> str:
    if name in SETTINGS:
        return f"{name} must be {SETTINGS[name].range}, not {value!r}."
    if close := get_close_matches(name, SETTINGS, n=1):
        return f"There is no parameter {name!r}. Did you mean {close[0]}?"
    return f"There is no parameter {name!r}. The parameters are {', '.join(SETTINGS)}."
