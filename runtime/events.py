"""Events: places in a stream, timed by the device."""

from cocl.runtime.errors import CudaError, Status, require
from cocl.runtime.opencl import cl
from cocl.runtime.streams import Scheduler, Stream


class Event:
    def __init__(self, scheduler: Scheduler, *, timed: bool) -> None:
        self.scheduler = scheduler
        self._timed = timed
        self._marker: cl.Event | None = None

    def record(self, stream: Stream) -> None:
        with stream.scheduler.lock:
            self._marker = stream.mark()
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
        return marker.profile.end
