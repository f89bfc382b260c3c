"""The routines of level 1 that give one number."""

import weakref
from collections.abc import Callable
from contextlib import nullcontext
from enum import IntEnum

from cocl.runtime.abi import HOST, Out
from cocl.runtime.errors import require
from cocl.runtime.libraries.cublas.arguments import routine
from cocl.runtime.libraries.cublas.handles import Handle
from cocl.runtime.libraries.cublas.vectors import check_mixed, start
from cocl.runtime.libraries.kernels import Source, cooperating
from cocl.runtime.libraries.numbers import Type
from cocl.runtime.libraries.scratch import Block, scratch
from cocl.runtime.memory import Use
from cocl.runtime.ranges import round_up
from cocl.runtime.shortcuts.repeats import Offer, Work, repeats
from cocl.runtime.streams import Stream

_SOURCE = Source(__file__, "reductions.cl")
_GROUP = 256
_PARTIALS = 8
_PARTIAL_SIZE = 32
_SPAN_STEP = 2048

How = IntEnum("How", "DOT CONJUGATE_DOT ASUM NORM AMAX AMIN", start=0)

_spares = weakref.WeakKeyDictionary[Stream, Block]()  # for results, as allocating one is slow
_workspaces = weakref.WeakKeyDictionary[Stream, tuple[Block, Block]]()


def _usual_groups(stream: Stream) -> int:
    """A long vector gets up to twice as many."""
    return max(24 * stream.scheduler.backend.capabilities.compute_units, 1024)


def _workspace(stream: Stream) -> tuple[Block, Block]:
    """For the partial results and the result of the calls that libcocl repeats."""
    if stream not in _workspaces:
        partials = Block(stream, 2 * _usual_groups(stream) * _PARTIAL_SIZE)
        _workspaces[stream] = partials, Block(stream, Type.DOUBLE_COMPLEX.size, Use.PINNED)
    return _workspaces[stream]


def _deliver(stream: Stream, result: int, size: int, launch: Callable[[int], None]) -> None:
    """Wait for a kernel that writes a result for the host. Pinned memory saves a copy."""
    use = Use.PINNED if stream.scheduler.backend.maps_host_memory else Use.INTERNAL
    block = _spares.pop(stream, None) or Block(stream, Type.DOUBLE_COMPLEX.size, use)
    launch(block.address)
    stream.synchronize()
    HOST[result : result + size] = stream.scheduler.memory.read(block.allocation, 0, size)
    _spares[stream] = block


def _reduce(
    how: How, type: Type, handle: Handle, n: int, x: int, incx: int, y: int, incy: int,
    result: int, size: int,
) -> None:  # fmt: skip
    require(result, "the pointer for the result is null")
    stream = handle.stream
    if not handle.scalars_on_device:
        stream.check_capture()
    n = max(n, 0) if incx > 0 or how <= How.CONJUGATE_DOT else 0
    vectors = (start(type, n, x, incx), incx, start(type, n, y, incy), incy) if n else (0, 0, 0, 0)
    group = cooperating(stream, _GROUP)
    kernel = _SOURCE.kernel(stream, "reduce", group, T=type.cl, SUM=type.wide.cl)
    span = round_up(max(n // _usual_groups(stream), 2 * _SPAN_STEP), _SPAN_STEP)
    groups = -(-n // span)

    def launches(partials: int, target: int) -> list[tuple[int, ...]]:
        """The number of groups of each, and its arguments."""
        if groups <= 1:
            return [(1, how, n, span, *vectors, target, size)]
        return [
            (groups, how, n, span, *vectors, partials, 0),
            (1, how + _PARTIALS, groups, groups, partials, 0, 0, 0, target, size),
        ]

    def run(target: int) -> None:
        with scratch(stream, groups * _PARTIAL_SIZE) if groups > 1 else nullcontext(0) as partials:
            for each in launches(partials, target):
                kernel.launch(stream, *each)

    def describe() -> Work:
        partials, pinned = _workspace(stream)
        target = result if handle.scalars_on_device else pinned.address
        described = [kernel.describe(*each) for each in launches(partials.address, target)]
        return Work(described) if target == result else Work(described, (result, target, size))

    if handle.scalars_on_device:
        run(result)
    else:
        _deliver(stream, result, size, run)
    repeats.offer = Offer(handle.stream_handle, describe, [])


@routine("{T}dot", How.DOT)
@routine("{T}dotu", How.DOT)
@routine("{T}dotc", How.CONJUGATE_DOT)
def dot(
    how: How, type: Type, handle: Handle, n: int, x: int, incx: int, y: int, incy: int, result: int
) -> None:
    _reduce(how, type, handle, n, x, incx, y, incy, result, type.size)


@routine("DotEx", How.DOT)
@routine("DotcEx", How.CONJUGATE_DOT)
def mixed_dot(
    how: How, handle: Handle, n: int, x: int, x_type: Type, incx: int, y: int, y_type: Type,
    incy: int, result: int, result_type: Type, execution: Type,
) -> None:  # fmt: skip
    check_mixed({x_type, y_type, result_type}, {execution})
    dot(how, x_type, handle, n, x, incx, y, incy, result)


@routine("{norm}asum", How.ASUM)
@routine("{norm}nrm2", How.NORM)
def measure(how: How, type: Type, handle: Handle, n: int, x: int, incx: int, result: int) -> None:
    _reduce(how, type, handle, n, x, incx, x, incx, result, type.real.size)


@routine("Nrm2Ex")
def mixed_norm(
    handle: Handle, n: int, x: int, x_type: Type, incx: int, result: int, result_type: Type,
    execution: Type,
) -> None:  # fmt: skip
    check_mixed({x_type.real, result_type.real}, {execution.real})
    measure(How.NORM, x_type, handle, n, x, incx, result)


@routine("I{t}amax", How.AMAX)
@routine("I{t}amin", How.AMIN)
def search(how: How, type: Type, handle: Handle, n: int, x: int, incx: int, result: Out) -> None:
    _reduce(how, type, handle, n, x, incx, x, incx, result.address, 4 if result.code == "i" else 8)
