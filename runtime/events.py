"""Events: places in a stream, timed by the device."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache

from cocl.runtime.abi import HOST
from cocl.runtime.backend import Backend
from cocl.runtime.capture import Capture
from cocl.runtime.errors import CudaError, Status, require
from cocl.runtime.graphs import Node
from cocl.runtime.memory import Use
from cocl.runtime.opencl import cl, enqueue_kernel, set_argument_bytes
from cocl.runtime.streams import Scheduler, Stream

_ULONG = struct.Struct("<Q")

_CLOCK_SOURCE = """
ulong now(void) {
  ulong time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

kernel void stamp(ulong address) { *(global ulong *)address = now(); }

kernel void hold(ulong address) {
  for (ulong start = now(); *(volatile global ulong *)address && now() - start < 2000000;) {}
}
"""


def create(scheduler: Scheduler, *, timed: bool) -> "Event":
    if timed and not scheduler.backend.capabilities.profiles_queues:
        return StampedEvent(scheduler, _clock_kernel(scheduler.backend, "stamp"))
    return Event(scheduler, timed=timed)


@contextmanager
def timing(stream: Stream, report: Callable[[int], None]) -> Iterator[None]:
    """With the lock held: some time later, report the nanoseconds that the work inside took."""
    start, end = (create(stream.scheduler, timed=True) for _ in range(2))
    with nullcontext() if stream.scheduler.backend.capabilities.profiles_queues else _held(stream):
        first = start.enqueue(stream)
        yield
        last = end.enqueue(stream)

    def finish() -> None:
        if last.command_execution_status == cl.command_execution_status.COMPLETE:
            report(end.read_time(last) - start.read_time(first))

    stream.defer(finish)
    start.destroy()
    end.destroy()


@contextmanager
def _held(stream: Stream) -> Iterator[None]:
    """Start what is queued inside only at its end, so that the host's own time does not count.

    A user event would do, but NVIDIA's driver is slower over every launch after one.
    """
    memory = stream.scheduler.memory
    flag = memory.allocate(_ULONG.size, Use.PINNED)
    _ULONG.pack_into(HOST, flag.address, True)
    try:
        _launch(stream, _clock_kernel(stream.scheduler.backend, "hold"), flag.address)
        yield
    finally:
        _ULONG.pack_into(HOST, flag.address, False)
        stream.defer(lambda: memory.free(flag))


@cache
def _clock_kernel(backend: Backend, name: str) -> cl.Kernel:
    return cl.Kernel(backend.builder.build("the event clock", _CLOCK_SOURCE).program, name)


def _launch(stream: Stream, kernel: cl.Kernel, address: int) -> cl.Event:
    set_argument_bytes(kernel, 0, _ULONG.pack(address))
    event = enqueue_kernel(stream.queue, kernel, (1,), (1,), None, stream.prerequisites())
    stream.submit(event)
    return event


class Event:
    """Its time is that of a marker, from the queue's profiling."""

    def __init__(self, scheduler: Scheduler, *, timed: bool) -> None:
        self.scheduler = scheduler
        self._timed = timed
        self._marker: cl.Event | None = None
        self._captured: tuple[Capture, list[Node]] | None = None  # if last recorded in a capture

    def record(self, stream: Stream) -> None:
        if stream.scheduler is not self.scheduler:
            raise CudaError(Status.INVALID_HANDLE, "the event and the stream differ in device")
        if capture := stream.capture:
            capture.check()
            self._captured = capture, capture.frontiers[stream]
            return
        with stream.scheduler.lock:
            self._marker, self._captured = self.enqueue(stream), None
        stream.pace()

    def hold_back(self, stream: Stream) -> None:
        """Make the stream's later work follow the latest recording, if there is one."""
        if self._captured:
            capture, nodes = self._captured
            capture.join(stream, nodes)
        elif (marker := self._marker) is not None:
            if stream.capture:
                reason = "the event was recorded outside the capture"
                raise stream.capture.invalidate(Status.CAPTURE_ISOLATION, reason)
            stream.follow(marker, self.scheduler)

    def pending(self) -> list[cl.Event]:
        if self._captured:
            reason = "the event was last recorded in a capture"
            raise self._captured[0].invalidate(Status.CAPTURED_EVENT, reason)
        return [] if self._marker is None else [self._marker]

    def time(self) -> int:
        """The device's clock in nanoseconds when the stream reached the event."""
        require(self._timed, "the event was created without timing", Status.INVALID_HANDLE)
        markers = self.pending()
        require(markers, "the event was never recorded", Status.INVALID_HANDLE)
        self.scheduler.poll(markers)
        return self.read_time(*markers)

    def destroy(self) -> None:
        """A recording that is queued still takes place."""

    def enqueue(self, stream: Stream) -> cl.Event:
        return stream.mark()

    def read_time(self, marker: cl.Event) -> int:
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

    def enqueue(self, stream: Stream) -> cl.Event:
        if self._writer not in (None, stream):  # the earlier recording may yet be the later to run
            fresh = self.scheduler.memory.allocate(_ULONG.size, Use.PINNED)
            self._release_slot()
            self._slot = fresh
        self._writer = stream
        stream.tail()  # so that a wait for the event covers the stream's messages
        return _launch(stream, self._stamp, self._slot.address)

    def read_time(self, marker: cl.Event) -> int:
        return int(_ULONG.unpack_from(HOST, self._slot.address)[0])
