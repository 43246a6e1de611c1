"""How compiled code steps a world that is written in Python."""

import ctypes
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from askac_core.compiled import Floats
from askac_core.worlds.base import reset, step

RESET = -1  # sent in place of an action
Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)  # from an action to an ending


class Foreign(NamedTuple):
    observation: Any  # the callback writes this, and `reward`
    reward: Floats
    address: int  # of a Callback; as a plain number it leaves the calling kernel cacheable


@intrinsic
def _call(typing_context: Any, address: Any, argument: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        function = builder.inttoptr(arguments[0], ir.FunctionType(word, [word]).as_pointer())
        return builder.call(function, arguments[1:])

    return types.int64(types.int64, types.int64), emit


@reset.register(Foreign)
def _reset(world: Foreign) -> None:
    _call(world.address, RESET)


@step.register(Foreign)
def _step(world: Foreign, action: int) -> tuple[float, int]:
    ending = _call(world.address, action)
    return world.reward[0], ending
