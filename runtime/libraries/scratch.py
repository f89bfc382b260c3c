"""Device memory that a library's call needs only while its work runs."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager

from cocl.runtime.capabilities import KIB, MIB
from cocl.runtime.errors import CudaError
from cocl.runtime.graphs import NodeType
from cocl.runtime.memory import Allocation, Memory, Use
from cocl.runtime.ranges import round_up
from cocl.runtime.streams import Scheduler, Stream

_KEPT_BYTES = 256 * MIB  # by each stream, as a driver is slow to allocate and to free

_spares = weakref.WeakKeyDictionary[Stream, list["Block"]]()
_garbage = weakref.WeakKeyDictionary[Memory, list[Allocation]]()


def collect(scheduler: Scheduler) -> None:
    """Free the memory of the blocks that are gone."""
    garbage = _garbage.get(scheduler.memory)
    with scheduler.lock:
        while garbage:
            scheduler.memory.free(garbage.pop())


class Block:
    """Device memory that goes back some time after the last reference to this object."""

    def __init__(self, stream: Stream, size: int, use: Use = Use.INTERNAL) -> None:
        scheduler, memory = stream.scheduler, stream.scheduler.memory
        # A finaliser can run in the midst of any code, the allocator's too, so it only takes note.
        garbage = _garbage.setdefault(memory, [])

        def allocate() -> Allocation:
            collect(scheduler)
            return memory.allocate(max(size, 1), use)

        try:
            self.allocation = allocate()
        except CudaError:  # earlier calls may hold memory for work that is still queued
            scheduler.synchronize()
            self.allocation = allocate()
        self.address, self.size = self.allocation.address, size
        weakref.finalize(self, garbage.append, self.allocation)


def keep(stream: Stream, item: object) -> None:
    """Hold a reference until the work so far has ended, or as long as a graph can repeat it."""
    if stream.capture:
        stream.capture.add(stream, NodeType.EMPTY, lambda on: keep(on, item))
    else:
        with stream.scheduler.lock:
            stream.defer([item].clear)


@contextmanager
def scratch(stream: Stream, size: int) -> Iterator[int]:
    """The address of memory for the work that is queued on `stream` inside the `with`."""
    spares = [] if stream.capture else _spares.setdefault(stream, [])
    with stream.scheduler.lock:
        block = next((each for each in spares if each.size >= size), None)
        if block:
            spares.remove(block)
    block = block or Block(stream, round_up(size, 64 * KIB))
    try:
        yield block.address
    finally:
        if stream.capture:
            keep(stream, block)
        else:
            with stream.scheduler.lock:
                spares.append(block)
                spares.sort(key=lambda each: each.size)
                while sum(each.size for each in spares) > _KEPT_BYTES:
                    keep(stream, spares.pop())
