"""Calling a user's function, and telling its author what is wrong with the answer."""

import inspect
import random
import reprlib
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from askac_core.errors import InputError
from askac_core.params import Params, Setting

# A function gets those of these that it names. `resolution` and `seed` are networkx's words.
_OFFERED: dict[str, Callable[[Params], Any]] = {
    "params": lambda params: params,
    "rho": lambda params: params.rho,
    "resolution": lambda params: params.rho,
    "seed": lambda params: params.seed,
}


class UserFunction:
    """A plug-in. Each of its arguments that has a plain default is a parameter of the run."""

    def __init__(self, kind: str, name: str, function: Callable[..., Any]) -> None:
        self.kind, self.name, self.function = kind, name, function
        self._last_call: tuple[Params | None, dict[str, Any]] = None, {}
        signature = inspect.signature(function)
        settled = getattr(function, "keywords", {})  # by functools.partial
        arguments = list(signature.parameters.values())[1:]
        self._wanted = [one.name for one in arguments if one.name in _OFFERED.keys() - settled]
        self.settings = {
            one.name: self._setting(one)
            for one in arguments
            if one.name not in self._wanted and type(one.default) in (bool, int, float, str)
        }
        try:
            signature.bind(None, **dict.fromkeys(self._wanted))
        except TypeError as error:
            given = "situation" if kind == "criterion" else "graph"
            raise self.fault(
                f"must take the {given}, and may also take {', '.join(_OFFERED)}: {error}"
            ) from None

    def _setting(self, argument: inspect.Parameter) -> Setting:
        default, meaning = argument.default, f"The argument {argument.name} of {self.name}."
        kind = float if argument.annotation in (float, "float") else type(default)
        return Setting(f"{self.name}.{argument.name}", meaning, kind(default), kind, self.name)

    @property
    def reads_params(self) -> bool:
        """Whether it is handed every parameter."""
        return "params" in self._wanted

    def __call__(self, subject: Any, params: Params) -> Any:
        known, keywords = self._last_call
        if params is not known:  # a criterion is called at every decision
            offered = {name: _OFFERED[name](params) for name in self._wanted}
            own = {name: getattr(params, s.name, s.default) for name, s in self.settings.items()}
            self._last_call = params, (keywords := offered | own)
        answer = self.function(subject, **keywords)
        return list(answer) if isinstance(answer, Iterator) else answer

    def fault(self, problem: str) -> InputError:
        return InputError(f"The {self.kind.replace('_', ' ')} {self.name!r} {problem}.")

    def misread(self, answer: Any, expected: str) -> InputError:
        return self.fault(f"returned {reprlib.repr(answer)}. It must return {expected}")


def traceback_text(error: BaseException) -> str:
    """The traceback, from the user's own function onwards if that is where the error arose."""
    start = entry = error.__traceback__
    while entry is not None:
        if entry.tb_frame.f_code is UserFunction.__call__.__code__:
            start = entry.tb_next
        entry = entry.tb_next
    return "".join(traceback.format_exception(type(error), error, start))


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make a run repeat although a function draws from Python's or numpy's global generator."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
