"""Carrying plug-ins and given skills to worker processes, which may lack the user's files."""

import inspect
import marshal
import pickle
import uuid
from collections.abc import Iterable
from contextlib import ExitStack
from functools import lru_cache
from io import BytesIO
from types import CodeType
from typing import Any

import cloudpickle

from askac_core.agents import given_skills
from askac_core.agents.plugins.function import UserFunction
from askac_core.agents.plugins.registry import REGISTERED, register
from askac_core.worlds.plugged import install_environments, packed_environments

_THIS_PROCESS = uuid.uuid4().bytes


class _Pickler(cloudpickle.Pickler):
    """Keeps the file names of functions, which cloudpickle drops and a traceback needs."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def bundle(names: Iterable[Any] | None = None) -> bytes:
    """The plug-ins among `names`, or all of them. This is code: pass it on, and never store it."""
    wanted = None if names is None else set(names)
    packed = [
        (plugin.kind, plugin.name, _packed(plugin))
        for plugin in REGISTERED.values()
        if wanted is None or plugin.name in wanted
    ]
    skills = [given_skills.bytes_of(name) for name in filter(given_skills.is_known, wanted or ())]
    parts = packed, skills, packed_environments()
    return _THIS_PROCESS + pickle.dumps(parts) if any(parts) else b""


def _packed(plugin: UserFunction) -> bytes:
    module = inspect.getmodule(getattr(plugin.function, "func", plugin.function))
    file = getattr(module, "__file__", None)
    with ExitStack() as afterwards:
        if file and "-packages" not in file:  # the user's own module, which a worker may lack
            cloudpickle.register_pickle_by_value(module)
            afterwards.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            _Pickler(packed := BytesIO()).dump(plugin.function)
            return packed.getvalue()
        except (TypeError, pickle.PicklingError) as error:
            raise plugin.fault(f"cannot be sent to a worker process: {error}") from error


@lru_cache(maxsize=1)
def install(bundled: bytes) -> None:
    """Register what `bundle` gave in another process. Repeating this costs nothing."""
    if bundled and not bundled.startswith(_THIS_PROCESS):
        plugins, skills, environments = pickle.loads(bundled[len(_THIS_PROCESS) :])
        install_environments(environments)
        for kind, name, packed in plugins:
            register(kind, name, pickle.loads(packed))
        for content in skills:
            given_skills.register(content)
