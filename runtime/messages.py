"""A stream's message buffer, through which kernels print, assert and trap.

Whenever something is about to wait for the stream, a read of the buffer's header is queued. Once
that read has ended, the records that it counts are whole, even while later kernels add more.
"""

import struct
from collections import deque

from cocl.runtime import printing
from cocl.runtime.errors import Status
from cocl.runtime.log import warn_once
from cocl.runtime.memory import Memory, Use, locate
from cocl.runtime.module_format import Fault
from cocl.runtime.opencl import cl, is_complete

_HEADER = struct.Struct("<IIII")  # capacity, used, fault, reserved
_FAULTS: dict[int, tuple[Status, str]] = {
    Fault.ASSERTION: (Status.ASSERT, ""),
    Fault.TRAP: (Status.LAUNCH_FAILURE, ""),
    Fault.STACK_OVERFLOW: (
        Status.ILLEGAL_ADDRESS,
        "a kernel overflowed its stack. Raise cudaLimitStackSize with cudaDeviceSetLimit",
    ),
    Fault.BAD_CALL: (
        Status.INVALID_PC,
        "a kernel called through a pointer that leads to no device function of that type. The "
        "pointer or object may come from the host, or from another file without -rdc=true",
    ),
    Fault.BAD_FREE: (
        Status.LAUNCH_FAILURE,
        "a kernel freed memory that is not a live allocation of device malloc or new",
    ),
}


class MessageBuffer:
    def __init__(self, memory: Memory, capacity: int) -> None:
        self._memory = memory
        self._capacity = capacity
        self._allocation = memory.allocate(_HEADER.size + capacity, Use.INTERNAL)
        self._snapshots: deque[tuple[cl.Event, bytearray]] = deque()
        self._header = bytearray(_HEADER.size)  # of the last snapshot that was drained
        self._printed = 0
        self._clear(capacity)
        self.argument = struct.pack("<Q", self._allocation.address)
        self.has_new_writers = False  # kernels queued since the last snapshot

    def snapshot(self, queue: cl.CommandQueue) -> cl.Event:
        header = bytearray(_HEADER.size)
        buffer, offset = locate(self._allocation, self._allocation.address)
        event = cl.enqueue_copy(queue, header, buffer, src_offset=offset, is_blocking=False)
        self._snapshots.append((event, header))
        self.has_new_writers = False
        return event

    def drain(self) -> Status | None:
        """Print what the finished snapshots cover, and return the fault that they show."""
        event = None
        while self._snapshots and is_complete(self._snapshots[0][0]):
            event, self._header = self._snapshots[0]
            self._snapshots.popleft()  # only now, so that `fault` cannot miss it
        if event is None:
            return None
        event.wait()  # a status alone does not make the bytes visible
        _, used, fault, _ = _HEADER.unpack(self._header)
        end = min(used, self._capacity)
        if end > self._printed:
            start = _HEADER.size + self._printed
            printing.print_records(self._memory.read(self._allocation, start, end - self._printed))
            self._printed = end
        if used > self._capacity:
            warn_once(
                f"device printf output was lost, as it filled {self._capacity} bytes between two "
                "synchronisations. Raise cudaLimitPrintfFifoSize with cudaDeviceSetLimit"
            )
        if used and not self._snapshots and not self.has_new_writers:
            self._clear(end)
        status, explanation = _FAULTS.get(fault, (None, ""))
        if explanation:
            warn_once(explanation)
        return status

    def fault(self) -> Status | None:
        """The fault that any snapshot shows so far. Any thread may ask."""
        headers = [header for _, header in list(self._snapshots)] + [self._header]
        faults = (_HEADER.unpack(header)[2] for header in headers)
        return next((_FAULTS[each][0] for each in faults if each in _FAULTS), None)

    def free(self) -> None:
        self._memory.free(self._allocation)

    def _clear(self, size: int) -> None:
        self._memory.write(self._allocation, 0, _HEADER.pack(self._capacity, 0, 0, 0) + bytes(size))
        self._printed = 0
