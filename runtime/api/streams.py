"""Streams and events."""

from cocl.runtime import abi, events, records
from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.errors import Status, require
from cocl.runtime.events import Event
from cocl.runtime.graphs import NodeType
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream


def cudaStreamCreate(handle: Out) -> None:
    cudaStreamCreateWithFlags(handle, 0)


def cudaStreamCreateWithFlags(handle: Out, flags: int) -> None:
    abi.check_flags(flags, "cudaStreamNonBlocking")
    stream = Stream(runtime.current().scheduler, blocking=not flags)
    handle.set(runtime.add(stream))
    if stream.track:
        stream.track.handle = handle.get()


def cudaStreamCreateWithPriority(handle: Out, flags: int, priority: int) -> None:
    """CUDA clamps a priority to the device's range, which here holds only 0."""
    cudaStreamCreateWithFlags(handle, flags)


def cudaStreamGetPriority(stream: Stream, priority: Out) -> None:
    priority.set(0)


def cudaDeviceGetStreamPriorityRange(least: Out | None, greatest: Out | None) -> None:
    runtime.current()
    for end in filter(None, (least, greatest)):
        end.set(0)


def cudaStreamGetFlags(stream: Stream, flags: Out) -> None:
    flags.set(CONSTANTS["cudaStreamDefault" if stream.blocking else "cudaStreamNonBlocking"])


def cudaStreamSetAttribute(stream: Stream, attribute: str, value: int) -> None:
    """A window is a hint to the cache, which OpenCL leaves to the driver."""
    require(attribute == "cudaLaunchAttributeAccessPolicyWindow", "streams lack this attribute")
    window = records.read("cudaAccessPolicyWindow", value)
    require(0 <= window["hitRatio"] <= 1, "the hit ratio is not between 0 and 1")


def cudaStreamDestroy(handle: int) -> None:
    runtime.remove(Stream, handle).destroy()


def cudaStreamQuery(stream: Stream) -> None:
    stream.scheduler.poll(stream.pending())


def cudaStreamSynchronize(stream: Stream) -> None:
    stream.synchronize()


def cudaStreamWaitEvent(stream: Stream, event: Event, flags: int) -> None:
    abi.check_flags(flags, "cudaEventWaitExternal")
    if flags and stream.capture:
        stream.capture.add(stream, NodeType.WAIT_EVENT, event.hold_back)
    else:
        event.hold_back(stream)


def cudaEventCreate(handle: Out) -> None:
    cudaEventCreateWithFlags(handle, 0)


def cudaEventCreateWithFlags(handle: Out, flags: int) -> None:
    abi.check_flags(flags, "cudaEventBlockingSync", "cudaEventDisableTiming")
    timed = not flags & CONSTANTS["cudaEventDisableTiming"]
    handle.set(runtime.add(events.create(runtime.current().scheduler, timed=timed)))


def cudaEventDestroy(handle: int) -> None:
    runtime.remove(Event, handle).destroy()


def cudaEventRecord(event: Event, stream: Stream) -> None:
    event.record(stream)


def cudaEventRecordWithFlags(event: Event, stream: Stream, flags: int) -> None:
    abi.check_flags(flags, "cudaEventRecordExternal")
    if flags and stream.capture:
        stream.capture.add(stream, NodeType.EVENT_RECORD, event.record)
    else:
        event.record(stream)


def cudaEventQuery(event: Event) -> None:
    event.scheduler.poll(event.pending())


def cudaEventSynchronize(event: Event) -> None:
    event.scheduler.wait(event.pending())


def cudaEventElapsedTime(milliseconds: Out, start: Event, end: Event) -> None:
    require(start.scheduler is end.scheduler, "the events differ in device", Status.INVALID_HANDLE)
    milliseconds.set((end.time() - start.time()) / 1e6)
