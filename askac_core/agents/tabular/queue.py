"""A priority queue of states, in which each stands at most once: a binary heap with an index."""

from typing import NamedTuple

import numpy as np

from askac_core.compiled import Ints, Record, Records, fields, helper, new_record

_SLOT = fields(priority=float, state=np.int64)


class Queue(NamedTuple):
    heap: Records  # slot 1 is the root
    slots: Ints  # by state; 0 if it is not queued
    used: Record

    @classmethod
    def empty(cls, size: int) -> "Queue":
        used = new_record(fields(slots=np.int64))
        return cls(np.zeros(size + 1, _SLOT), np.zeros(size, np.int32), used)


@helper
def push(queue: Queue, state: int, priority: float) -> None:
    """Add a state, or raise its priority."""
    slot = queue.slots[state]
    if slot == 0:
        slot = queue.used.slots = queue.used.slots + 1
    elif queue.heap[slot].priority >= priority:
        return
    while slot > 1 and queue.heap[slot >> 1].priority < priority:
        _place(queue, slot, queue.heap[slot >> 1].state, queue.heap[slot >> 1].priority)
        slot >>= 1
    _place(queue, slot, state, priority)


@helper
def pop(queue: Queue) -> int:
    heap, last = queue.heap, queue.used.slots
    top, state, priority = heap[1].state, heap[last].state, heap[last].priority
    queue.used.slots -= 1
    slot = 1
    while 2 * slot < last:
        child = 2 * slot + (heap[2 * slot + 1].priority > heap[2 * slot].priority)
        if heap[child].priority <= priority:
            break
        _place(queue, slot, heap[child].state, heap[child].priority)
        slot = child
    _place(queue, slot, state, priority)
    queue.slots[top] = 0
    return top


@helper
def clear(queue: Queue) -> None:
    for slot in range(1, queue.used.slots + 1):
        queue.slots[queue.heap[slot].state] = 0
    queue.used.slots = 0


@helper
def _place(queue: Queue, slot: int, state: int, priority: float) -> None:
    queue.heap[slot].state, queue.heap[slot].priority = state, priority
    queue.slots[state] = slot
