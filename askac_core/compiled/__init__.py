"""How this project uses numba.

Kernels work on NamedTuples of arrays. Named scalars that change live in a record, made by
`new_record`. A file that defines a kernel, or a constant that one reads, imports this package:
that is how the cache knows to watch it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from askac_core.compiled.compiler import Kernel, inline_calls

Ints: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Record: TypeAlias = Any  # one row of a structured array; its fields are attributes
Records: TypeAlias = Any  # a structured array of such rows
Arrays: TypeAlias = dict[str, NDArray[Any]]

Function = TypeVar("Function", bound=Callable[..., Any])
Bundle = TypeVar("Bundle", bound=tuple)

NONE = -1  # in place of a state, an option or an index


def kernel(function: Function) -> Function:
    """Compile a function that neither allocates nor returns an array. Python can call it."""
    # Counting references to every array in a bundle would cost more than the learning does.
    return cast(Function, Kernel(function, _nrt=False))


def long_running(function: Function) -> Function:
    """A `kernel` that lets other threads run meanwhile."""
    return cast(Function, Kernel(function, _nrt=False, nogil=True))


def allocating(function: Function) -> Function:
    """Compile a function that may allocate and return arrays. Keep these out of hot loops."""
    return cast(Function, Kernel(function, _nrt=True))


def helper(function: Function) -> Function:
    """Like `kernel`, but inlined into its callers and quicker to compile.

    Called from Python, it runs as plain Python.
    """
    inline_calls(function, lambda *_: function)
    return function


def generic(declaration: Callable[..., Any]) -> Any:
    """Declare a helper whose body depends on the class of its first argument, a NamedTuple.

    Bodies are added with `@declaration.register(SomeTuple)`. Passing a compiled function as an
    argument would do the same job, but numba cannot cache that.
    """
    bodies: dict[type, Callable[..., Any]] = {}

    def register(bundle: type) -> Callable[[Function], Function]:
        return lambda body: bodies.setdefault(bundle, body)  # type: ignore[return-value]

    declaration.register = register  # type: ignore[attr-defined]
    inline_calls(declaration, lambda first, *_: bodies[first.instance_class])
    return declaration


class _AttributeRow(np.void):  # type: ignore[misc]
    """A record whose fields are attributes, as in kernels. `np.record` is far slower."""

    def __getattr__(self, name: str) -> Any:
        if name not in (self.dtype.names or ()):
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def fields(**types: Any) -> np.dtype:
    """The type of a record, as in `fields(state=np.int32, q=float)`."""
    return np.dtype((_AttributeRow, list(types.items())))


def new_record(dtype: np.dtype, **values: Any) -> Record:
    """A record that kernels change in place. Fields that are not given are zero."""
    record = np.zeros(1, dtype)[0]
    for name, value in values.items():
        record[name] = value
    return record


def field_getter(dtype: np.dtype, *names: str) -> Callable[[Record], tuple[Any, ...]]:
    """A function that reads these fields of a record, more quickly than one by one."""
    pick = itemgetter(*map(list(dtype.names or ()).index, names))
    return lambda record: pick(record.item())


def as_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    """The bytes of an array or a record: a view, if they lie in one piece."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def copied(array: NDArray[Any]) -> NDArray[Any]:
    """A copy made by bytes, since numpy copies records field by field, which is slow."""
    return as_bytes(array).copy().view(array.dtype).reshape(np.shape(array))


def copies(arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {name: copied(array) for name, array in arrays.items()}


def grown(array: NDArray[Any], needed: int) -> NDArray[Any]:
    """The array itself if it has `needed` rows, else a copy with room to spare, zero-filled."""
    if len(array) >= needed:
        return array
    larger = np.zeros((max(needed, 2 * len(array)), *array.shape[1:]), array.dtype)
    as_bytes(larger)[: array.nbytes] = as_bytes(array)
    return larger


def saved(bundle: tuple, prefix: str = "") -> Arrays:
    """All arrays and records in a nested NamedTuple, by dotted name. They are not copied."""
    return dict(_leaves(bundle, prefix))


def _leaves(bundle: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, part in bundle._asdict().items():
        if isinstance(part, tuple):
            yield from _leaves(part, f"{prefix}{name}.")
        elif isinstance(part, np.ndarray | np.void):
            yield prefix + name, part


def saved_attributes(owner: object, names: Iterable[str]) -> Arrays:
    """Some of an object's arrays and numbers, as arrays. They are not copied."""
    return {name: np.asarray(getattr(owner, name)) for name in names}


def restore_attributes(
    owner: object, names: Iterable[str], arrays: Mapping[str, NDArray[Any]]
) -> None:
    for name in names:
        stored, present = arrays[name], getattr(owner, name)
        setattr(owner, name, stored.view(present.dtype) if stored.ndim else stored.item())


def prefixed(arrays: Arrays, prefix: str) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def section(arrays: Arrays, prefix: str) -> Arrays:
    """Undo `prefixed`, leaving out the arrays that have another prefix."""
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def restored_record(array: NDArray[Any], dtype: np.dtype) -> Record:
    """A record like those of `new_record`, from a saved one."""
    return copied(array).reshape(1).view(dtype)[0]


def restored(template: Bundle, arrays: Mapping[str, NDArray[Any]], prefix: str = "") -> Bundle:
    """A bundle like `template` that takes over arrays like those that `saved` returned."""
    parts = []
    for name, part in template._asdict().items():  # type: ignore[attr-defined]
        if isinstance(part, tuple):
            part = restored(part, arrays, f"{prefix}{name}.")
        elif isinstance(part, np.void):
            part = restored_record(arrays[prefix + name], part.dtype)
        elif isinstance(part, np.ndarray):
            part = arrays[prefix + name].view(part.dtype)
        parts.append(part)
    return type(template)(*parts)


@helper
def largest(values: Floats) -> float:
    """The largest value. Quicker than `values.max()`, to compile and to run."""
    best = values[0]
    for index in range(1, len(values)):
        best = max(best, values[index])
    return best
