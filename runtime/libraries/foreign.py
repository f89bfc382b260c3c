"""Hands work to an OpenCL library, such as CLBlast or VkFFT, which knows buffers and queues."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from cocl.runtime import process, profiling, transfers
from cocl.runtime.graphs import NodeType
from cocl.runtime.libraries import host
from cocl.runtime.libraries.scratch import scratch
from cocl.runtime.memory import locate
from cocl.runtime.opencl import cl
from cocl.runtime.streams import Stream


@contextmanager
def buffer_at(
    stream: Stream, address: int, size: int, *, is_written: bool, alignment: int = 1
) -> Iterator[tuple[cl.Buffer, int]]:
    """A buffer and an offset in bytes, for the work that is queued inside the `with`.

    Managed and pinned memory has no buffer, so it is copied to scratch memory and back. So is a
    range whose offset would be no multiple of `alignment`, which is at most 128.
    """
    memory = stream.scheduler.memory
    rows = transfers.rows(memory, address, size)
    if rows.allocation and rows.on_device:
        buffer, offset = locate(rows.allocation, address)
        if offset % alignment == 0:
            yield buffer, offset
            return
    with scratch(stream, size) as staged:
        host.copy(stream, staged, address, size)
        with buffer_at(stream, staged, size, is_written=is_written) as place:
            yield place
        if is_written:
            host.copy(stream, address, staged, size)


def run(stream: Stream, work: Callable[[cl.CommandQueue], object], *, may_build: bool) -> None:
    """Have `work` queue its commands in the stream's order: now, or at each launch of a graph."""
    if stream.capture:
        stream.capture.add(stream, NodeType.KERNEL, lambda on: run(on, work, may_build=may_build))
        return
    with stream.scheduler.lock, process.state_kept() if may_build else nullcontext():
        if stream.prerequisites():
            stream.mark()
        with stream.work("kernel", profiling.in_call("kernels")):
            if stream.track:
                stream.mark()
            try:
                work(stream.queue)
            finally:
                stream.mark()
    stream.pace()
