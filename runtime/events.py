"""Events: places in a stream, timed by the device."""

import struct

from cocl.runtime.abi import HOST
from cocl.runtime.backend import Backend
from cocl.runtime.errors import CudaError, Status, require
from cocl.runtime.memory import Use
from cocl.runtime.opencl import cl, enqueue_kernel, set_argument_bytes
from cocl.runtime.streams import Scheduler, Stream

_ULONG = struct.Struct("<Q")

_STAMP_SOURCE = """
kernel void stamp(ulong address) {
  ulong now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  *(global ulong *)address = now;
}
"""


def stamp_kernel(backend: Backend) -> cl.Kernel:
    return cl.Kernel(backend.builder.build("the event clock", _STAMP_SOURCE).program, "stamp")


class Event:
    """Its time is that of a marker, from the queue's profiling."""

    def __init__(self, scheduler: Scheduler, *, timed: bool) -> None:
        self.scheduler = scheduler
        self._timed = timed
        self._marker: cl.Event | None = None

    def record(self, stream: Stream) -> None:
        with stream.scheduler.lock:
            self._marker = self._enqueue(stream)
        stream.pace()

    def hold_back(self, stream: Stream) -> None:
        """Make the stream's later work follow the latest recording, if there is one."""
        with stream.scheduler.lock:
            if self._marker is not None:
                stream.mark(after=self._marker)

    def pending(self) -> list[cl.Event]:
        return [] if self._marker is None else [self._marker]

    def time(self) -> int:
        """The device's clock in nanoseconds when the stream reached the event."""
        require(self._timed, "the event was created without timing", Status.INVALID_HANDLE)
        if (marker := self._marker) is None:
            raise CudaError(Status.INVALID_HANDLE, "the event was never recorded")
        self.scheduler.poll([marker])
        return self._read_time(marker)

    def destroy(self) -> None:
        """A recording that is queued still takes place."""

    def _enqueue(self, stream: Stream) -> cl.Event:
        return stream.mark()

    def _read_time(self, marker: cl.Event) -> int:
        return marker.profile.end


class StampedEvent(Event):
    """Its time is written to pinned memory by a kernel, so the queue needs no profiling."""

    def __init__(self, scheduler: Scheduler, stamp: cl.Kernel) -> None:
        super().__init__(scheduler, timed=True)
        self._stamp = stamp
        self._slot = scheduler.memory.allocate(_ULONG.size, Use.PINNED)
        self._writer: Stream | None = None

    def destroy(self) -> None:
        with self.scheduler.lock:
            self._release_slot()

    def _release_slot(self) -> None:
        slot, memory = self._slot, self.scheduler.memory
        (self._writer or self.scheduler.legacy).defer(lambda: memory.free(slot))

    def _enqueue(self, stream: Stream) -> cl.Event:
        if self._writer not in (None, stream):  # the earlier recording may yet be the later to run
            fresh = self.scheduler.memory.allocate(_ULONG.size, Use.PINNED)
            self._release_slot()
            self._slot = fresh
        self._writer = stream
        stream.tail()  # so that a wait for the event covers the stream's messages
        set_argument_bytes(self._stamp, 0, _ULONG.pack(self._slot.address))
        event = enqueue_kernel(stream.queue, self._stamp, (1,), (1,), None, stream.prerequisites())
        stream.submit(event)
        return event

    def _read_time(self, marker: cl.Event) -> int:
        return int(_ULONG.unpack_from(HOST, self._slot.address)[0])
