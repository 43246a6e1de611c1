"""In a kernel, an index counts from the start of its array and is never negative.

numba would test each signed index for counting from the end. Kernels mostly follow links from one
row to the next, where that test takes about as long as the look-up itself.
"""

from typing import Any

from numba import types
from numba.core import compiler_machinery, ir


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class UnsignedIndices(compiler_machinery.FunctionPass):
    _name = "askac_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for use, signature in list(state.calltypes.items()):
            indexes = isinstance(use, ir.SetItem) or getattr(use, "op", "") == "getitem"
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[use]
                state.calltypes[use] = signature.replace(args=(array, _unsigned(index), *value))
        return True
