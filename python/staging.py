"""Gives the arrays of a launch addresses on the device.

A pyopencl buffer has one, except in heap mode and under `cocl check`. All else is copied to memory
of the runtime's, and back if the kernel may write it. Arrays that overlap share one copy.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pyopencl.array

from cocl.python.contexts import Context
from cocl.python.values import Packed, Pointer
from cocl.runtime import transfers
from cocl.runtime.memory import Allocation, Use, locate
from cocl.runtime.opencl import cl
from cocl.runtime.regions import ALIGNMENT
from cocl.runtime.streams import Stream

_ADDRESS = struct.Struct("<Q")


@dataclass
class _Span:
    """The bytes that a pointer leads to."""

    pointer: Pointer
    buffer: Any  # None for the host's memory
    start: int
    size: int
    address: int = 0  # on the device

    @property
    def end(self) -> int:
        return self.start + self.size

    @property
    def storage(self) -> int:
        return 0 if self.buffer is None else int(self.buffer.int_ptr)


class Staging:
    """Making one checks the arrays. The launch belongs between `begin` and `finish`."""

    def __init__(self, context: Context, stream: Stream, packed: Packed) -> None:
        self._context, self._stream, self._packed = context, stream, packed
        self._memory = context.device.memory
        self._copies_buffers = bool(self._memory.heap) or context.device.backend.is_checked
        self._allocations: list[Allocation] = []
        self._gathered: dict[object, tuple[Any, Any]] = {}  # strided arrays, and dense copies
        self._host: list[_Span] = []
        self._buffers: list[_Span] = []
        self._host_pointers = [
            each for each in packed.pointers if isinstance(each.array, np.ndarray)
        ]
        _check_host_arrays(self._host_pointers)
        for pointer in packed.pointers:
            if pointer.array.size and not isinstance(pointer.array, np.ndarray):
                span = _buffer_span(context, pointer)
                self._buffers.append(_in_parent(span) if self._copies_buffers else span)

    def begin(self) -> None:
        if self._host_pointers:  # queued work may yet be filling them
            self._context.wait(self._stream)
        self._host = [self._host_span(each) for each in self._host_pointers if each.array.size]
        for group in _overlapping(self._copied):
            self._copy_in(group)
        if not self._copies_buffers:
            for span in self._buffers:
                span.address = self._context.address_of(span.buffer) + span.start
                self._memory.note_array(span.buffer.size)
            self._touch()
        for span in (*self._host, *self._buffers):
            label, target = span.pointer.label, span.pointer.target
            if span.address % target.alignment:
                raise ValueError(f"'{label}' is not aligned to {target.alignment}, as {target} is")
            _ADDRESS.pack_into(self._packed.data, span.pointer.offset, span.address)

    def finish(self) -> None:
        if not self._copies_buffers:
            self._touch()
        if self._host_pointers:
            self._context.wait(self._stream)
        for span in self._copied:
            if not span.pointer.target.is_const:
                self._copy(span, to_device=False)
                if gathered := self._gathered.get(_view(span.pointer.array)):
                    np.copyto(*gathered)

    def release(self) -> None:
        """The copies go once the stream is done with them."""
        with self._stream.scheduler.lock:
            for allocation in self._allocations:
                self._stream.defer(partial(self._memory.free, allocation))

    @property
    def _copied(self) -> list[_Span]:
        return self._host + self._buffers if self._copies_buffers else self._host

    def _allocation_at(self, address: int) -> Allocation:
        allocation = self._memory.find(address)
        assert allocation
        return allocation

    def _touch(self) -> None:
        self._context.touch(self._stream, [span.buffer for span in self._buffers])

    def _host_span(self, pointer: Pointer) -> _Span:
        array = pointer.array
        if not array.flags.c_contiguous:
            if _view(array) not in self._gathered:
                self._gathered[_view(array)] = array, np.ascontiguousarray(array)
            array = self._gathered[_view(array)][1]
        return _Span(pointer, None, array.ctypes.data, array.nbytes)

    def _copy_in(self, group: Sequence[_Span]) -> None:
        first = group[0]
        size = max(span.end for span in group) - first.start
        lead = first.start % ALIGNMENT if len(group) > 1 or first.buffer is not None else 0
        address = self._context.device.allocate(lead + size, Use.DEVICE)
        self._allocations.append(self._allocation_at(address))
        for span in group:
            span.address = address + lead + span.start - first.start
        self._copy(replace(first, size=size), to_device=True)

    def _copy(self, span: _Span, *, to_device: bool) -> None:
        stream = self._stream
        if span.buffer is None:
            copy_bytes(stream, span.address, span.start, span.size, to_device=to_device)
            return
        ends = locate(self._allocation_at(span.address), span.address), (span.buffer, span.start)
        (target, to), (source, start) = ends if to_device else reversed(ends)
        with stream.scheduler.lock:
            offsets: dict[str, Any] = {
                "dst_offset": to,
                "src_offset": start,
                "byte_count": span.size,
            }
            stream.submit(cl.enqueue_copy(stream.queue, target, source, **offsets))


def copy_bytes(stream: Stream, device: int, host: int, size: int, *, to_device: bool) -> None:
    """Copy between an address on the device and one on the host, and wait for that."""
    target, source = (device, host) if to_device else (host, device)
    rows = partial(transfers.rows, stream.scheduler.memory, width=size)
    transfers.copy(stream, rows(target), rows(source), asynchronous=False)


def _view(array: Any) -> object:
    """What two NumPy arrays have in common if they show the same elements in the same order."""
    if not isinstance(array, np.ndarray):
        return None
    return array.ctypes.data, array.shape, array.strides, array.dtype


def _check_host_arrays(pointers: Sequence[Pointer]) -> None:
    for pointer in pointers:
        flags, label = pointer.array.flags, pointer.label
        if not flags.writeable and not pointer.target.is_const:
            raise ValueError(f"'{label}' is read-only, and the kernel's pointer is not const")
        if flags.f_contiguous and not flags.c_contiguous:
            raise ValueError(
                f"'{label}' is in Fortran order. Pass its .T for the elements column by column, "
                "or numpy.ascontiguousarray of it for them row by row"
            )
    for one, other in combinations(pointers, 2):
        if (
            not (one.array.flags.c_contiguous and other.array.flags.c_contiguous)
            and not (one.target.is_const and other.target.is_const)
            and _view(one.array) != _view(other.array)
            and np.shares_memory(one.array, other.array)
        ):
            raise ValueError(f"'{one.label}' and '{other.label}' overlap, and one is strided")


def _buffer_span(context: Context, pointer: Pointer) -> _Span:
    label = pointer.label
    buffer: Any = pointer.array
    start, size = 0, buffer.size
    if isinstance(array := pointer.array, pyopencl.array.Array):
        if not array.flags.c_contiguous:
            raise ValueError(f"'{label}' is not contiguous in C order")
        buffer, start, size = array.base_data, array.offset, array.nbytes
    if getattr(buffer, "type", None) != cl.mem_object_type.BUFFER:
        raise TypeError(f"'{label}' is not in an OpenCL buffer, but in {type(buffer).__name__}")
    if buffer.context != context.device.backend.context:
        raise ValueError(f"'{label}' is of another context. Give Module a queue of that one")
    if buffer.flags & cl.mem_flags.READ_ONLY and not pointer.target.is_const:
        raise ValueError(f"'{label}' is read-only, and the kernel's pointer is not const")
    return _Span(pointer, buffer, start, size)


def _in_parent(span: _Span) -> _Span:
    """Sub-buffers of one buffer may overlap too."""
    parent = span.buffer.associated_memobject
    if parent is None:
        return span
    return replace(span, buffer=parent, start=span.start + span.buffer.offset)


def _overlapping(spans: Sequence[_Span]) -> list[list[_Span]]:
    """The spans in groups that share no byte. Each group is in the order of their starts."""
    groups: list[list[_Span]] = []
    for span in sorted(spans, key=lambda span: (span.storage, span.start)):
        last = groups[-1] if groups else []
        if any(each.storage == span.storage and span.start < each.end for each in last):
            last.append(span)
        else:
            groups.append([span])
    return groups
