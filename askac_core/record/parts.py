"""The order in which options that are made of other options are listed."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def parts_first(
    roots: Iterable[Node], parts_of: Callable[[Node], Sequence[Node]], repeat: bool = False
) -> Iterator[Node]:
    """List options and all their parts, each after its own parts.

    A part that several share comes once or, with `repeat`, once for each.

    >>> list(parts_first([3, 4], lambda option: {3: [1, 2], 4: [2, 0]}.get(option, [])))
    [1, 2, 3, 0, 4]
    """
    seen: set[Node] = set()
    stack = [(root, False) for root in roots][::-1]
    while stack:
        option, has_parts_listed = stack.pop()
        if has_parts_listed:
            yield option
        elif repeat or option not in seen:
            seen.add(option)
            stack += [(option, True), *((part, False) for part in reversed(parts_of(option)))]
