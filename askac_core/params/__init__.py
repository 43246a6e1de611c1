"""Every parameter's name, default, range and meaning. Forms, flags and docs are made from this."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import ConfigDict

from askac_core.errors import InputError
from askac_core.params.baselines import BaselineParams
from askac_core.params.continuous import ContinuousParams
from askac_core.params.setting import Setting
from askac_core.params.shared import (
    CouplingParams,
    LearningParams,
    RunParams,
    SkillParams,
    TabularParams,
    TaskParams,
)


class Params(
    BaselineParams,
    ContinuousParams,
    CouplingParams,
    SkillParams,
    TabularParams,
    LearningParams,
    TaskParams,
    RunParams,
):
    """A value for every parameter. `Recipe.make` fills in the defaults of a world and an agent.

    A plug-in's own parameters are extra fields, with names such as "mine.k".
    """

    model_config = ConfigDict(extra="allow")

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> "Params":
        """Validate values, which may be text. Raises an `InputError` naming each bad one."""
        return _DEFAULTS.model_copy(update=_checked(values))

    @classmethod
    def stored(cls, values: Mapping[str, Any]) -> "Params":
        """The parameters of a stored run, whichever release made it.

        A parameter that was added since gets the value that does what that release did. One that
        is unknown here is left out, unless it is a plug-in's: if it mattered, a replay finds out.
        """
        known = {name: value for name, value in values.items() if name in cls.model_fields}
        of_plugins: dict[str, Any] = {
            name: value
            for name, value in values.items()
            if "." in name and isinstance(value, int | float | str)
        }
        return _DEFAULTS.model_copy(update=_checked(_BEFORE | known) | of_plugins)

    @property
    def total_episodes(self) -> int:
        """The length of the run. A budget can end it sooner."""
        return self.episodes * max(self.tasks, 1)

    def changed(self, changes: Mapping[str, Any]) -> "Params":
        """These parameters with some changed in the middle of a run."""
        changes = _checked(changes)
        for name, value in changes.items():
            live = SETTINGS[name].live and not (name == "episodes" and (self.tasks or self.budget))
            if not live and value != getattr(self, name, None):
                raise InputError(f"{name} cannot change in the middle of a run. Restart instead.")
        return self.model_copy(update=changes)


# Registering a plug-in adds its own parameters.
SETTINGS = {name: Setting.of(name, field) for name, field in Params.model_fields.items()}
_BEFORE = {name: setting.before for name, setting in SETTINGS.items()}
_DEFAULTS = Params.model_construct()  # a copy of it takes a tenth of the time of a new one


def _checked(values: Mapping[str, Any]) -> dict[str, Any]:
    checked, complaints = {}, []
    for name, value in values.items():
        try:
            checked[name] = _setting(name).checked(value)
        except InputError as error:
            complaints.append(str(error))
    if complaints:
        raise InputError(" ".join(complaints))
    return checked


def _setting(name: str) -> Setting:
    if name in SETTINGS:
        return SETTINGS[name]
    if close := get_close_matches(name, SETTINGS, n=1):
        raise InputError(f"There is no parameter {name!r}. Did you mean {close[0]}?")
    raise InputError(f"There is no parameter {name!r}. The parameters are {', '.join(SETTINGS)}.")
