"""How compiled code steps a world that is written in Python."""

from typing import Any, NamedTuple

from askac_core.compiled import Floats
from askac_core.compiled.callback import call_python
from askac_core.worlds.base import reset, step

RESET = -1  # sent in place of an action


class CallbackWorld(NamedTuple):
    observation: Any  # the callback writes this, and `reward`
    reward: Floats
    address: int  # of a PythonCall from an action to an ending


@reset.register(CallbackWorld)
def _reset(world: CallbackWorld) -> None:
    call_python(world.address, RESET)


@step.register(CallbackWorld)
def _step(world: CallbackWorld, action: int) -> tuple[float, int]:
    ending = call_python(world.address, action)
    return world.reward[0], ending
