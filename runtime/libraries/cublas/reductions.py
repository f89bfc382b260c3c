"""The routines of level 1 that give one number."""

import weakref
from collections.abc import Callable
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
from cocl.runtime.streams import Stream

_SOURCE = Source(__file__, "reductions.cl")
_GROUP = 256
_PARTIALS = 8
_PARTIAL_SIZE = 32
_SPAN_STEP = 2048

How = IntEnum("How", "DOT CONJUGATE_DOT ASUM NORM AMAX AMIN", start=0)

_spares = weakref.WeakKeyDictionary[Stream, Block]()  # for results, as allocating one is slow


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
    capabilities = stream.scheduler.backend.capabilities
    group = cooperating(stream, _GROUP)
    kernel = _SOURCE.kernel(stream, "reduce", group, T=type.cl, SUM=type.wide.cl)
    span = round_up(
        max(n // max(24 * capabilities.compute_units, 1024), 2 * _SPAN_STEP), _SPAN_STEP
    )
    groups = -(-n // span)

    def finish(*arguments: int) -> None:
        if handle.scalars_on_device:
            kernel.launch(stream, 1, *arguments, result, size)
        else:
            _deliver(
                stream, result, size, lambda at: kernel.launch(stream, 1, *arguments, at, size)
            )

    if groups <= 1:
        finish(how, n, span, *vectors)
        return
    with scratch(stream, groups * _PARTIAL_SIZE) as partials:
        kernel.launch(stream, groups, how, n, span, *vectors, partials, 0)
        finish(how + _PARTIALS, groups, groups, partials, 0, 0, 0)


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
