"""Streams, and the order among them. A stream is an in-order OpenCL queue.

A command is queued like this, with the scheduler's lock held:

    stream.submit(cl.enqueue_something(stream.queue, ..., wait_for=stream.prerequisites()))

Waiting is done without the lock, so that other threads can go on queueing.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from cocl.runtime import profiling, settings
from cocl.runtime.backend import Backend
from cocl.runtime.capture import Capture
from cocl.runtime.errors import CudaError, PlatformError, Status
from cocl.runtime.host_functions import HostFunction, Worker, caller, ends_well
from cocl.runtime.memory import Memory
from cocl.runtime.messages import MessageBuffer
from cocl.runtime.opencl import cl, has_succeeded, is_complete
from cocl.runtime.reserves import Reserves

# The host waits rather than get more than twice this many commands ahead of a stream.
_QUEUE_DEPTH = 2048


class Stream:
    def __init__(
        self, scheduler: "Scheduler", *, blocking: bool, queue: cl.CommandQueue | None = None
    ) -> None:
        self.scheduler = scheduler
        self.blocking = blocking  # ordered with the legacy stream
        backend, timed = scheduler.backend, cl.command_queue_properties.PROFILING_ENABLE
        self.track = profiling.Track(backend.capabilities) if profiling.IS_ON else None
        self.queue = queue or (
            cl.CommandQueue(backend.context, properties=timed)
            if backend.capabilities.profiles_queues or self.track
            else cl.CommandQueue(backend.context)
        )
        self._last: cl.Event | None = None  # None when the stream is known to be idle
        self._joined: cl.Event | None = None  # the legacy stream's command that this one follows
        self._messages: MessageBuffer | None = None
        self._deferred: deque[tuple[cl.Event, Callable[[], object]]] = deque()
        self._submitted = 0
        self._milestone: cl.Event | None = None
        self._destroyed = False
        self._worker = Worker()
        self.capture: Capture | None = None
        self.last_launch: cl.Event | None = None

    def check_capture(self) -> None:
        """Refuse what is about to run or wait, if a capture forbids it."""
        if self.capture:
            self.capture.check()
            reason = "the stream is being captured, and this call cannot be"
            raise self.capture.invalidate(Status.CAPTURE_UNSUPPORTED, reason)
        if self is self.scheduler.legacy and (capture := self.scheduler.blocking_capture()):
            reason = "the legacy stream would wait for a stream that is being captured"
            raise capture.invalidate(Status.CAPTURE_IMPLICIT, reason)

    @property
    def has_deferred_actions(self) -> bool:
        return bool(self._deferred)

    def is_ordered_with(self, other: "Stream") -> bool:
        """Whether the two wait for each other, as the legacy stream and a blocking one do."""
        is_pair = (self is self.scheduler.legacy) != (other is self.scheduler.legacy)
        return is_pair and self.blocking and other.blocking

    def work(self, category: str, name: str, **details: object) -> AbstractContextManager[None]:
        """Surrounds what a profile shows as one piece of work: see `Track.work`."""
        return self.track.work(category, name, **details) if self.track else profiling.UNRECORDED

    def is_clear(self) -> bool:
        """Whether a command could go straight into the queue."""
        with self.scheduler.lock:
            return not self._destroyed and not self.prerequisites()

    # With the lock held

    def set_capture(self, capture: Capture | None) -> None:
        """A capturing stream counts as busy, so that nothing skips the wait for its turn."""
        self.capture = capture
        if capture:
            self.scheduler.capturing[self] = self.scheduler.busy[self] = None
        else:
            del self.scheduler.capturing[self]
            if self._last is None:
                del self.scheduler.busy[self]

    def prerequisites(self) -> list[cl.Event] | None:
        """The work of other streams that this one's next command must follow."""
        scheduler = self.scheduler
        if scheduler.capturing:
            self.check_capture()
        if self is scheduler.legacy:
            return _tails(scheduler.unjoined) if scheduler.unjoined else None
        tail = scheduler.legacy.tail() if self.blocking else None
        return None if tail is None or tail is self._joined else [tail]

    def submit(self, event: cl.Event, *, holds_host_memory: bool = False) -> None:
        """Note a command that was queued after the prerequisites, and get it started."""
        scheduler = self.scheduler
        self.queue.flush()
        if self._last is None:
            scheduler.busy[self] = None
        self._last = event
        self._submitted += 1
        if self.track:
            profiling.gather(event)
        if self is scheduler.legacy:
            scheduler.unjoined.clear()
        elif self.blocking:
            scheduler.unjoined[self] = None
            self._joined = scheduler.legacy._last
        if holds_host_memory:  # pyopencl would wait for such an event when dropping it
            self.defer(lambda: None)

    def mark(self, after: cl.Event | None = None) -> cl.Event:
        """Queue a command that does nothing, but has a time and can follow another."""
        others = [*(self.prerequisites() or ()), *filter(None, [after])]
        earlier = list(filter(None, [self.tail()]))
        event = cl.enqueue_marker(self.queue, wait_for=others + earlier if others else None)
        self.submit(event)
        return event

    def defer(self, action: Callable[[], object]) -> None:
        """Run `action` some time after all that is queued now has ended."""
        self.run_deferred()
        if self._last is None:
            action()
        else:
            self._deferred.append((self._last, action))

    def tail(self) -> cl.Event | None:
        """What to wait for in order to follow all of this stream's work, its messages included."""
        if self._messages and self._messages.has_new_writers:
            self._last = self._messages.snapshot(self.queue)
            self.queue.flush()
        return self._last

    def message_buffer(self) -> MessageBuffer:
        if self._messages is None:
            self._messages = MessageBuffer(self.scheduler.memory, self.scheduler.message_capacity)
            self.scheduler.has_messages = True
        return self._messages

    def retire(self) -> None:
        """Act on the work that has ended."""
        scheduler, messages = self.scheduler, self._messages
        idle = self._last is None or has_succeeded(self._last)
        if self.track:
            self.track.collect()
        self.run_deferred()
        if messages and (fault := messages.drain()):
            scheduler.fault = scheduler.fault or fault
        if idle and not (messages and messages.has_new_writers):
            self._last = self._milestone = None
            self._submitted = 0
            if not self.capture:
                scheduler.busy.pop(self, None)
            scheduler.unjoined.pop(self, None)
            if messages and self._destroyed:
                messages.free()
                self._messages = None

    def run_deferred(self) -> None:
        while self._deferred and is_complete(self._deferred[0][0]):
            self._deferred.popleft()[1]()

    # Without the lock

    def catch_up(self, count: int) -> None:
        """Note commands that were put straight into the queue."""
        with self.scheduler.lock:
            self._submitted += count
            self.mark()

    def pending(self, *, with_prerequisites: bool = False) -> list[cl.Event]:
        """The work that synchronising this stream waits for."""
        with self.scheduler.lock:
            if self.scheduler.capturing:
                self.check_capture()
            events = _tails([self])
            if with_prerequisites or self is self.scheduler.legacy:
                events += self.prerequisites() or []
            return events

    def synchronize(self) -> None:
        self.scheduler.wait(self.pending())

    def call(self, function: HostFunction) -> None:
        """Run a function on the host after the work so far. Later work waits for it."""

        def recorded(is_well: bool) -> None:
            with self.work("host function", "the program's callbacks"):
                function(is_well)

        self._call(recorded)

    def _call(self, function: HostFunction) -> None:
        scheduler = self.scheduler
        if scheduler.is_synchronous or not scheduler.backend.capabilities.works_in_background:
            scheduler.wait(self.pending(with_prerequisites=True))
            function(True)
            return
        with scheduler.lock:
            turn, done = self.mark(), cl.UserEvent(scheduler.backend.context)
            self._worker.add(turn, function, done)
            self.mark(after=done)
        self.pace()

    def follow(self, event: cl.Event, owner: "Scheduler") -> None:
        """Make later work wait for a command, which may be of another device."""
        if owner is self.scheduler:
            with owner.lock:
                self.mark(after=event)
        else:  # OpenCL's events do not cross contexts
            self._call(lambda _: ends_well(event))

    def pace(self) -> None:
        """Called after queueing: waits if the host should not run further ahead."""
        if self.scheduler.is_synchronous:
            self.synchronize()
        elif self._submitted >= _QUEUE_DEPTH:
            with self.scheduler.lock:
                earlier, self._milestone, self._submitted = self._milestone, self.tail(), 0
            self.scheduler.wait([earlier] if earlier else [])

    def destroy(self) -> None:
        """Work that is queued still runs."""
        with self.scheduler.lock:
            if self.capture and self.capture.origin is self:  # nobody could end it now
                self.capture.dissolve()
            self._destroyed = True
            self.tail()
            self.retire()
        self.scheduler.retire()  # a program that never waits would pile up the earlier ones


def _tails(streams: Iterable[Stream]) -> list[cl.Event]:
    return [tail for stream in streams if (tail := stream.tail()) is not None]


class Scheduler:
    """What the streams of one device share."""

    def __init__(self, backend: Backend, memory: Memory) -> None:
        self.backend = backend
        self.memory = memory
        self.reserves = Reserves(backend.capabilities, memory)
        self.lock = threading.RLock()
        self.fault: Status | None = None
        self.is_synchronous = settings.launches_block()
        self.message_capacity = backend.capabilities.default_message_capacity
        self.revision = 0  # changes when a plan may no longer be used
        self.has_messages = False  # some stream has a message buffer
        # These are sets, in dicts for a repeatable order.
        self.busy: dict[Stream, None] = {}
        self.unjoined: dict[Stream, None] = {}  # with work that the legacy stream has yet to follow
        self.capturing: dict[Stream, None] = {}
        self.legacy = Stream(self, blocking=True)
        if self.legacy.track:
            self.legacy.track.handle = 0

    def blocking_capture(self) -> Capture | None:
        """A capture that puts the legacy stream out of use."""
        return next((each.capture for each in list(self.capturing) if each.blocking), None)

    def check(self) -> None:
        """After a kernel's fault, every call fails until the device is reset."""
        if self.fault:
            raise CudaError(self.fault, "a kernel failed")

    def defer(self, action: Callable[[], object]) -> None:
        """Run `action` some time after all that is queued in any stream has ended."""

        def release(stream: Stream) -> None:
            waiting.remove(stream)
            if not waiting:
                action()

        with self.lock:
            waiting = {self.legacy, *self.busy}
            for stream in list(waiting):
                stream.defer(partial(release, stream))

    def latest_fault(self) -> Status | None:
        """`fault`, or one that has yet to be retired. This takes no lock."""
        buffers = [each._messages for each in list(self.busy)]
        return next(filter(None, (each.fault() for each in buffers if each)), None) or self.fault

    def pending(self) -> list[cl.Event]:
        with self.lock:
            return _tails(self.busy)

    def synchronize(self) -> None:
        self.wait(self.pending())

    def wait(self, events: list[cl.Event]) -> None:
        with self.watching():
            for event in events:
                event.wait()
        self.retire()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Surrounds a call that waits for the device."""
        if caller.is_worker:  # it could be waiting for itself
            raise PlatformError(Status.NOT_PERMITTED, "a host function must not call CUDA")
        try:
            yield
        except cl.Error as error:
            raise self.fail(error) from error

    def fail(self, error: cl.Error) -> CudaError:
        """The error for work that the driver could not finish. It lasts."""
        self.fault = self.fault or Status.ILLEGAL_ADDRESS
        reason = f"queued work failed on the device, perhaps by a bad memory access ({error})"
        return PlatformError(self.fault, reason)

    def poll(self, events: list[cl.Event]) -> None:
        """Like `wait`, but refuses to block."""
        if not all(map(is_complete, events)):
            raise CudaError(Status.NOT_READY, "the work has not finished")
        self.wait(events)

    def retire(self) -> None:
        try:
            with self.lock:
                for stream in list(self.busy):
                    stream.retire()
        except cl.Error as error:
            raise self.fail(error) from error
        self.check()

    def drain(self, seconds: float) -> bool:
        """Wait for all work, but no longer than `seconds`. Returns whether it ended."""
        events, deadline = self.pending(), time.monotonic() + seconds
        while not all(map(is_complete, events)):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.001)
        self.wait(events)
        return True
