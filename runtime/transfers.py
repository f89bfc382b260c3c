"""Copies and fills, with CUDA's rules for when the host waits.

Everything is a block of rows, of which a plain range is the case of one row.
"""

import ctypes
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

from cocl.runtime import profiling
from cocl.runtime.abi import HOST
from cocl.runtime.c_values import check_readable
from cocl.runtime.capabilities import KIB, MIB
from cocl.runtime.errors import CudaError, Status, require
from cocl.runtime.graphs import NodeType
from cocl.runtime.memory import Allocation, Memory, Use, locate
from cocl.runtime.opencl import cl
from cocl.runtime.ranges import round_up
from cocl.runtime.streams import Stream

# An asynchronous copy from pageable memory up to this size is staged. A larger one waits.
_STAGING_LIMIT = 16 * MIB
# On an idle CPU device, up to this size the calling thread is done before another would wake.
_INLINE_LIMIT = 64 * KIB
_WIDE_PATTERN = 16


class Rows(NamedTuple):
    address: int
    width: int
    height: int
    pitch: int
    allocation: Allocation | None  # None for pageable host memory

    @property
    def span(self) -> int:
        return self.pitch * (self.height - 1) + self.width

    @property
    def on_device(self) -> bool:
        return self.allocation is not None and self.allocation.region is not None

    @property
    def place(self) -> str:
        if self.allocation is None:
            return "host"
        if self.allocation.use is Use.MANAGED:
            return "managed"
        return "device" if self.on_device else "pinned"

    @property
    def starts(self) -> range:
        return range(self.address, self.address + self.height * self.pitch, self.pitch)


def rows(memory: Memory, address: int, width: int, height: int = 1, pitch: int = 0) -> Rows:
    """The rows at `address`, which must not leave the allocation that they start in."""
    if not address:
        raise CudaError(Status.INVALID_VALUE, "a pointer is null")
    allocation = memory.reach(address)
    found = Rows(address, width, height, pitch if height > 1 else width, allocation)
    if allocation is None and found.span:
        require(not memory.is_reserved(address), f"{address:#x} is freed, or past an allocation")
        check_readable(address, found.span)
    elif allocation and address + found.span > allocation.address + allocation.size:
        raise CudaError(
            Status.INVALID_VALUE, f"{found.span} bytes at {address:#x} are out of range"
        )
    return found


def copy(stream: Stream, target: Rows, source: Rows, *, asynchronous: bool) -> None:
    if stream.capture and asynchronous:
        # Pageable memory is not staged, as an earlier node may have yet to write it.
        pinned = source.allocation is not None
        stream.capture.add(
            stream, NodeType.MEMCPY, lambda on: copy(on, target, source, asynchronous=pinned)
        )
        return
    scheduler = stream.scheduler
    waits = _host_waits(target, source, asynchronous)
    between_hosts = not (target.on_device or source.on_device)
    if between_hosts or _runs_inline(stream, source, waits):
        _await_turn(stream)
        with _recorded(stream, target, source):
            for to, start in zip(target.starts, source.starts, strict=True):
                ctypes.memmove(to, start, source.width)
        return
    if waits and not target.on_device and source.height == 1 and stream.is_clear():
        # NVIDIA's driver is far quicker over a read that blocks than over a wait for one.
        buffer, offset, _ = _end(source)
        host_bytes = HOST[target.address : target.address + target.width]
        with scheduler.watching(), _recorded(stream, target, source):
            profiling.gather(cl.enqueue_copy(stream.queue, host_bytes, buffer, src_offset=offset))
        stream.synchronize()
        return
    with scheduler.lock, _recorded(stream, target, source):
        if target.on_device and source.on_device:
            _copy_on_device(stream, target, source)
        else:
            host = target if source.on_device else source
            data: memoryview | bytes = HOST[host.address : host.address + host.span]
            if host.allocation is None and not waits:
                data = bytes(data)
            ends = _end(target, data), _end(source, data)
            _enqueue_copy(stream, *ends, source.width, source.height)
    if waits:
        stream.synchronize()
    else:
        stream.pace()


def fill(stream: Stream, target: Rows, byte: int) -> None:
    if target.allocation is None:
        raise CudaError(Status.INVALID_VALUE, f"{target.address:#x} is not known to the device")
    if stream.capture:
        stream.capture.add(stream, NodeType.MEMSET, lambda on: fill(on, target, byte))
        return
    if not target.on_device or _runs_inline(stream, target, waits=False):
        _await_turn(stream)
        with _recorded(stream, target):
            for start in target.starts:
                ctypes.memset(start, byte, target.width)
        return
    size = target.width * target.height
    with stream.scheduler.lock, _recorded(stream, target):
        if target.pitch == target.width:
            _enqueue_fill(stream, _end(target), byte, size)
        else:
            with _scratch(stream, target) as scratch:
                _enqueue_fill(stream, scratch, byte, size)
                _enqueue_copy(stream, _end(target), scratch, target.width, target.height)
    stream.pace()


def _recorded(
    stream: Stream, target: Rows, source: Rows | None = None
) -> AbstractContextManager[None]:
    if not stream.track:
        return profiling.UNRECORDED
    name = f"{source.place} to {target.place}" if source else f"fill of {target.place}"
    return stream.track.work("copy", name, bytes=target.width * target.height)


def _host_waits(target: Rows, source: Rows, asynchronous: bool) -> bool:
    if target.on_device and source.on_device:
        return False
    if not asynchronous or target.allocation is None:
        return True
    return source.allocation is None and source.span > _STAGING_LIMIT


def _runs_inline(stream: Stream, block: Rows, waits: bool) -> bool:
    """Whether the calling thread should do the work itself."""
    scheduler = stream.scheduler
    is_quick = block.span <= _INLINE_LIMIT and not scheduler.busy
    return scheduler.memory.is_host_memory and (waits or is_quick)


def _await_turn(stream: Stream) -> None:
    if stream.scheduler.busy:
        stream.scheduler.wait(stream.pending(with_prerequisites=True))


class _End(NamedTuple):
    """One side of a copy, in OpenCL's terms."""

    storage: Any  # a buffer, or host memory
    offset: int
    pitch: int

    @property
    def origin(self) -> tuple[int, int]:
        return self.offset % self.pitch, self.offset // self.pitch


def _end(block: Rows, host_data: memoryview | bytes = b"") -> _End:
    if block.allocation is not None and block.on_device:
        return _End(*locate(block.allocation, block.address), block.pitch)
    return _End(host_data, 0, block.pitch)


@contextmanager
def _scratch(stream: Stream, like: Rows) -> Iterator[_End]:
    """A buffer for packed rows. Releasing it while a host function is pending is undefined."""
    context = stream.scheduler.backend.context
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, like.width * like.height)
    yield _End(buffer, 0, like.width)
    stream.defer([buffer].clear)


def _copy_on_device(stream: Stream, target: Rows, source: Rows) -> None:
    to, start = _end(target), _end(source)
    overlaps = to.offset < start.offset + source.span and start.offset < to.offset + target.span
    # Within one buffer, OpenCL refuses both of these.
    if to.storage is start.storage and (overlaps or to.pitch != start.pitch):
        with _scratch(stream, source) as scratch:
            _enqueue_copy(stream, scratch, start, source.width, source.height)
            _enqueue_copy(stream, to, scratch, source.width, source.height)
    else:
        _enqueue_copy(stream, to, start, source.width, source.height)


def _enqueue_copy(stream: Stream, target: _End, source: _End, width: int, height: int) -> None:
    to_buffer, from_buffer = (isinstance(end.storage, cl.Buffer) for end in (target, source))
    is_packed = target.pitch == source.pitch == width
    options: dict[str, Any]
    if to_buffer and from_buffer:
        if is_packed:
            options = {"dst_offset": target.offset, "src_offset": source.offset}
            options["byte_count"] = width * height
        else:
            options = _rectangle(width, height, dst=target, src=source)
    else:
        buffer, host = (target, source) if to_buffer else (source, target)
        if is_packed:
            options = {"dst_offset" if to_buffer else "src_offset": buffer.offset}
        else:
            options = _rectangle(width, height, buffer=buffer, host=host)
        options["is_blocking"] = False
    event = cl.enqueue_copy(
        stream.queue, target.storage, source.storage, wait_for=stream.prerequisites(), **options
    )
    stream.submit(event, holds_host_memory=not (to_buffer and from_buffer))


def _rectangle(width: int, height: int, **ends: _End) -> dict[str, Any]:
    """The arguments of a rectangular copy, under pyopencl's names for its two ends."""
    options: dict[str, Any] = {"region": (width, height)}
    for name, end in ends.items():
        options |= {f"{name}_origin": end.origin, f"{name}_pitches": (end.pitch,)}
    return options


def _enqueue_fill(stream: Stream, target: _End, byte: int, size: int) -> None:
    """Drivers store a pattern at a time, so all but the ragged ends get a wide one."""
    start, end = target.offset, target.offset + size
    first = min(round_up(start, _WIDE_PATTERN), end)
    last = max(end - end % _WIDE_PATTERN, first)
    for low, high, unit in ((start, first, 1), (first, last, _WIDE_PATTERN), (last, end, 1)):
        if high > low:
            pattern, after = bytes([byte]) * unit, stream.prerequisites()
            stream.submit(
                cl.enqueue_fill_buffer(
                    stream.queue, target.storage, pattern, low, high - low, after
                )
            )
