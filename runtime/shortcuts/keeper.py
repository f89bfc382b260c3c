"""Tells libcocl which calls it may repeat without entering Python.

That is the difference between 15 us and 4 us a launch. `shim/shortcuts/` only reads a table. Each
call that does enter Python starts by taking note of what the shim has done, and ends by working
out afresh which streams are open to it, so no other module has to think of the shim.
"""

import ctypes
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle

from cocl.runtime import texture_references
from cocl.runtime.abi import HOST, Dim3
from cocl.runtime.c_values import read_pointer, read_pointers
from cocl.runtime.checking import journal
from cocl.runtime.device import Device
from cocl.runtime.host_functions import caller
from cocl.runtime.log import logger
from cocl.runtime.memory import locate
from cocl.runtime.module_format import Kernel
from cocl.runtime.plans import Plan
from cocl.runtime.records import DIM3
from cocl.runtime.shortcuts.blocks import Blocks
from cocl.runtime.shortcuts.repeats import repeats
from cocl.runtime.shortcuts.table import (
    LANES,
    ROUTES,
    TRANSFERS,
    Guard,
    Operation,
    Route,
    Transfer,
    table,
)
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream
from cocl.runtime.tuning.facts import DISTINCT, Facts, pointer_parameters

_LARGEST_RAGGED_FILL = 64 << 10  # the shim fills such a range a byte at a time


class Shortcuts:
    _blocks: Blocks  # of the device in the basis

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._basis: tuple[int, Device, int] | None = None  # thread, device, revision of its plans
        self._streams: dict[int, Stream] = {}  # by handle, in the order of their lanes
        self._dropped: set[Stream] = set()
        self._routes: dict[int, tuple[tuple[Plan, Facts], Route]] = {}  # by index
        self._layout: int | None = None  # the revision of the memory, if any transfer is known
        self._free_slots = cycle(range(TRANSFERS))
        self._lessons: dict[str, Callable[..., None]] = {
            "cudaLaunchKernel": self._learn_launch,
            "cudaMalloc": self._learn_block,
            "cudaMemcpy": self._learn_copy,
            "cudaMemcpyAsync": self._learn_copy,
            "cudaMemset": self._learn_fill,
            "cudaMemsetAsync": self._learn_fill,
        }

    def settle(self) -> None:
        """Let the streams know what the shim has queued, and the memory what it has freed."""
        if table.used or table.freed:
            with self._lock:
                try:
                    self._blocks.settle()
                    for lane, stream in zip(table.lanes, self._streams.values(), strict=False):
                        if count := lane.commands:
                            lane.commands = 0
                            stream.catch_up(count)
                finally:
                    table.used = 0

    def close(self) -> None:
        repeats.offer = None
        with self._lock:
            table.owner = 0

    def reopen(self, name: str, values: Sequence[int]) -> None:
        """Open what can be to this thread, after this call has succeeded."""
        learn = self._lessons.get(name)
        offer, repeats.offer = repeats.offer, None
        # Another API may leave the thread without the context that the runtime API would give it.
        is_worthwhile = offer or (name.startswith("cuda") and (learn or self._basis))
        device = runtime.started_device() if is_worthwhile else None
        if device is None or not _allows_shortcuts(device):
            self.close()
            return
        with self._lock, device.scheduler.lock:
            basis = threading.get_ident(), device, device.scheduler.revision
            if basis != self._basis:
                self._start_over(basis)
            if self._layout not in (None, device.memory.revision):
                self._forget_transfers()
            if learn:
                learn(device, *values)
            if offer and device.backend.maps_host_memory:  # or Python has to check its pointers
                repeats.learn(offer, name, values)
                self._add_lane(offer.stream)
            self._judge_lanes(device)
            table.owner = basis[0]

    def _start_over(self, basis: tuple[int, Device, int]) -> None:
        device = basis[1]
        if self._basis is None or self._basis[1] is not device:
            self._blocks = Blocks(device.memory)
            table.needs_flush = device.backend.capabilities.needs_flush
        if self._basis is None or self._basis[1:] != basis[1:]:
            for index in self._routes:
                table.routes[index] = None
            self._routes.clear()
            self._forget_transfers()
            table.epoch += 1
            for launch in device.preloaded:
                self._add_route(device, *launch)
        self._drop_lanes()
        self._add_lane(0)
        self._basis = basis

    def _forget_transfers(self) -> None:
        ctypes.memset(table.transfers, 0, ctypes.sizeof(table.transfers))
        self._layout = None

    def _learn_launch(
        self, device: Device, stub: int, _grid: int, block_at: int, arguments: int, shared: int,
        stream: int,
    ) -> None:  # fmt: skip
        if DISTINCT in self._add_route(device, stub, DIM3.unpack_from(HOST, block_at), shared):
            kernel = device.function(stub).kernel
            addresses = read_pointers(arguments, len(kernel.parameters))
            for parameter in pointer_parameters(kernel):
                self._learn_block(device, addresses[parameter])
        self._add_lane(stream)

    def _add_route(self, device: Device, stub: int, block: Dim3, shared: int) -> Facts:
        """Returns the facts that the shim will check."""
        function, index = device.function(stub), (stub + block[0] + shared) % ROUTES
        if (verdict := function.repeatable_plan(block, shared)) is None:
            return Facts()
        plan, facts = verdict
        if index not in self._routes or self._routes[index][0] != verdict:
            route = Route(plan, stub, shared, list(_guards(function.kernel, facts)))
            self._routes[index], table.routes[index] = (verdict, route), ctypes.pointer(route)
        return facts

    def _learn_block(self, _device: Device, pointer_at: int, _size: int = 0) -> None:
        if len(runtime.visible) == 1:  # or freeing it might have to wait for another device
            self._blocks.add(read_pointer(pointer_at))

    def _learn_copy(
        self, device: Device, target: int, source: int, size: int, kind: int,
        stream: int | None = None,
    ) -> None:  # fmt: skip
        to, start = (_is_on_device(device, each) for each in (target, source))
        if to == start or len(runtime.visible) > 1:  # the host's end might be another device's
            return
        is_asynchronous = stream is not None
        waits = not (is_asynchronous and device.memory.find(source if to else target))
        if not (to and is_asynchronous and waits):  # that one takes a copy of the data instead
            operation = Operation.WRITE if to else Operation.READ
            copy = Transfer(target, source, size, kind, is_asynchronous, waits, operation)
            self._add_transfer(device, copy, target if to else source, stream or 0)

    def _learn_fill(
        self, device: Device, target: int, value: int, size: int, stream: int = 0
    ) -> None:
        is_ragged = (target | size) % 16 != 0
        if _is_on_device(device, target) and not (is_ragged and size > _LARGEST_RAGGED_FILL):
            fill = Transfer(target, 0, size, value, True, False, Operation.FILL)
            self._add_transfer(device, fill, target, stream)

    def _add_transfer(self, device: Device, transfer: Transfer, address: int, stream: int) -> None:
        allocation = device.memory.find(address)
        if allocation and transfer.size:
            buffer, transfer.offset = locate(allocation, address)
            transfer.buffer = buffer.int_ptr
            table.transfers[next(self._free_slots)] = transfer
            self._layout = device.memory.revision
            self._add_lane(stream)

    def _add_lane(self, handle: int) -> None:
        if handle in self._streams:
            return
        if len(self._streams) == LANES:
            self._drop_lanes()
        self._streams[handle] = runtime.stream(handle)
        for lane, (handle, stream) in zip(table.lanes, self._streams.items(), strict=False):
            lane.handle, lane.queue = handle, stream.queue.int_ptr
            others = enumerate(self._streams.values())
            lane.ordered_with = sum(1 << i for i, each in others if stream.is_ordered_with(each))

    def _drop_lanes(self) -> None:
        """Their queues must outlive a wait in the shim. Retaining them there would take 2 us."""
        self._dropped = {*self._dropped, *self._streams.values()} if table.waiters else set()
        self._streams.clear()

    def _judge_lanes(self, device: Device) -> None:
        scheduler, streams = device.scheduler, self._streams.values()
        table.open = sum(1 << i for i, each in enumerate(streams) if each.is_clear())
        table.busy = sum(1 << i for i, each in enumerate(streams) if each in scheduler.busy)
        table.may_wait = not scheduler.has_messages and all(
            each in streams and not each.has_deferred_actions for each in scheduler.busy
        )


def _guards(kernel: Kernel, facts: Facts) -> Iterator[Guard]:
    for fact in facts:
        if fact == DISTINCT:
            yield from (Guard(each, 8, is_distinct=True) for each in pointer_parameters(kernel))
        else:
            size = kernel.parameters[fact.parameter].size
            yield Guard(fact.parameter, size, fact.mask, fact.bits)


def _is_on_device(device: Device, address: int) -> bool:
    """Whether it takes the driver to reach it."""
    allocation = None if device.memory.is_host_memory else device.memory.find(address)
    return allocation is not None and allocation.region is not None


def _allows_shortcuts(device: Device) -> bool:
    """Whether nothing needs Python to see every launch."""
    scheduler = device.scheduler
    return device.backend.capabilities.works_in_background and not (
        scheduler.fault
        or scheduler.capturing
        or scheduler.is_synchronous
        or scheduler.legacy.track
        or journal.is_on
        or caller.is_worker
        or texture_references.are_bound()
        or logger.isEnabledFor(logging.DEBUG)
    )


shortcuts = Shortcuts()
