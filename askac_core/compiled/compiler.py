"""numba's compiler, changed so that it does each piece of work once.

Left alone, numba compiles a function again for each width of integer that it is passed, and makes
machine code of it again for each function above it in a chain of calls.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from numba import types
from numba.core import codegen, compiler, datamodel, typed_passes
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, register_model

from askac_core.compiled.cache import KernelCache
from askac_core.compiled.indexing import UnsignedIndices

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER_OPTIONS = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}


def _widened(arguments: Iterable[Any]) -> tuple[Any, ...]:
    """The types of some arguments, with int64 for every integer that fits one."""
    kinds = map(types.unliteral, arguments)
    return tuple(
        types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind
        for kind in kinds
    )


class _KernelCode(codegen.JITCodeLibrary):
    """The code of a kernel and of all that it calls, optimised as one piece."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":  # a callee, of which this is a copy
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperCode(_KernelCode):
    """The code of a helper, which becomes machine code only as part of a kernel."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        state = self.state
        code = _HelperCode if state.flags.no_compile else _KernelCode
        state.library = code(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.add_pass_after(UnsignedIndices, typed_passes.PreLowerStripPhis)
        pipeline.finalize()
        return [pipeline]


class Kernel(CPUDispatcher):
    """A function that is compiled, or loaded from the cache, when it is first called."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        super().__init__(function, targetoptions=_OPTIONS | options, pipeline_class=_Compiler)
        self._cache = KernelCache(function)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(_widened(args), kws)


@cache
def _compile_helper(body: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    flags = cpu_target.options.parse_as_flags(compiler.Flags(), _OPTIONS | _HELPER_OPTIONS)
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compiler.compile_extra(
        *contexts, body, arguments, None, flags, locals={}, pipeline_class=_Compiler
    )


def inline_calls(function: Callable[..., Any], choose_body: Callable[..., Any]) -> None:
    """Let kernels call a function. `choose_body` is given the types of its arguments."""

    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, args: Any, kws: Any) -> Any:
            return _compile_helper(choose_body(*args), _widened(args)).signature

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        compiled = _compile_helper(choose_body(*signature.args), signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, values)


@register_model(types.NamedTuple)
def _named_tuple_model(manager: Any, kind: Any) -> Any:
    ours = kind.instance_class.__module__.startswith("askac_core.")
    return (_PassedWhole if ours else datamodel.models.TupleModel)(manager, kind)


class _PassedWhole(datamodel.models.TupleModel):
    """A NamedTuple as one argument. Spread out, an agent would be some hundreds of them."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument
