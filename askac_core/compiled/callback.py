"""Calling Python from a kernel, which is far quicker than leaving the kernel and coming back."""

import ctypes
from collections.abc import Callable, Generator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


@intrinsic
def call_python(typing_context: Any, address: Any, argument: Any) -> Any:
    """Call the `PythonCall` at an address. As a plain number, that leaves the caller cacheable."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        function = builder.inttoptr(arguments[0], ir.FunctionType(word, [word]).as_pointer())
        return builder.call(function, arguments[1:])

    return types.int64(types.int64, types.int64), emit


class PythonCall:
    """A function from one whole number to another, which `call_python` finds at `address`.

    No exception can pass through a kernel. It is kept in `error`, and until that is cleared the
    kernel gets `on_error`, upon which it should return.
    """

    def __init__(self, function: Callable[[int], int], on_error: int) -> None:
        self.error: BaseException | None = None
        server = self._serve(function, on_error)
        next(server)
        self._callback = _CALLBACK(server.send)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def _serve(self, function: Callable[[int], int], on_error: int) -> Generator[int, int, None]:
        # A generator resumes inside its `try`. A function would meet a pending Ctrl-C on entry,
        # where nothing can catch it, and ctypes would swallow it.
        answer = on_error
        while True:
            try:
                while True:
                    argument = yield answer
                    answer = on_error if self.error else function(argument)
            except GeneratorExit:
                return
            except BaseException as error:
                self.error, answer = error, on_error
