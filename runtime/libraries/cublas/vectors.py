"""The routines of level 1 that change vectors."""

from collections.abc import Callable
from enum import IntEnum
from functools import partial

from cocl.runtime.errors import Status, require
from cocl.runtime.libraries.cublas.arguments import routine
from cocl.runtime.libraries.cublas.handles import Handle
from cocl.runtime.libraries.kernels import Source, check_reach, cooperating
from cocl.runtime.libraries.numbers import Scalar, Type
from cocl.runtime.shortcuts.table import Launch

_SOURCE = Source(__file__, "vectors.cl")
_GROUP = 256
_SPAN = 1024
_UNUSED = Scalar()

How = IntEnum("How", "COPY SWAP AXPY SCALE REAL_SCALE ROTATE REAL_ROTATE", start=0)


def start(type: Type, n: int, address: int, step: int) -> int:
    """The address of a vector's first element. With a negative step it runs back to `address`."""
    require(address, "the pointer to a vector is null")
    return address + (1 - n) * step * type.size if step < 0 else address


def check_mixed(vectors: set[Type], computed: set[Type]) -> None:
    """The rule of the Ex routines."""
    (type, *others) = vectors
    is_allowed = not others and computed == {type.wide} and type.wide is not Type.INT32
    require(is_allowed, "these types do not go together", Status.NOT_SUPPORTED)


def _update(
    how: How, type: Type, handle: Handle, n: int, x: int, incx: int, y: int, incy: int,
    factor: Scalar = _UNUSED, cosine: Scalar = _UNUSED,
) -> Callable[[], Launch]:  # fmt: skip
    """The result can describe the launch."""
    stream = handle.stream
    check_reach(stream, factor.address, cosine.address)
    vectors = start(type, n, x, incx), incx, start(type, n, y, incy), incy
    group = cooperating(stream, _GROUP)
    kernel = _SOURCE.kernel(stream, "update", group, T=type.cl, SUM=type.wide.cl, SPAN=_SPAN)
    values = -(-n // _SPAN), how, n, *vectors, factor.pack(), cosine.pack()
    kernel.launch(stream, *values)
    return partial(kernel.describe, *values)


@routine("{T}copy", How.COPY)
@routine("{T}swap", How.SWAP)
def move(
    how: How, type: Type, handle: Handle, n: int, x: int, incx: int, y: int, incy: int
) -> None:
    if n > 0:
        _update(how, type, handle, n, x, incx, y, incy)


@routine("{T}axpy")
def axpy(
    type: Type, handle: Handle, n: int, alpha: int, x: int, incx: int, y: int, incy: int
) -> None:
    if n > 0:
        factor = handle.scalar(type.wide, alpha)
        handle.offer(_update(How.AXPY, type, handle, n, x, incx, y, incy, factor), type.wide, alpha)


@routine("AxpyEx")
def mixed_axpy(
    handle: Handle, n: int, alpha: int, alpha_type: Type, x: int, x_type: Type, incx: int,
    y: int, y_type: Type, incy: int, execution: Type,
) -> None:  # fmt: skip
    check_mixed({x_type, y_type}, {alpha_type, execution})
    axpy(x_type, handle, n, alpha, x, incx, y, incy)


@routine("{T}scal", How.SCALE)
@routine("{mixed}scal", How.REAL_SCALE)
def scale(how: How, type: Type, handle: Handle, n: int, alpha: int, x: int, incx: int) -> None:
    if n > 0 and incx > 0:
        factor_type = type.wide if how is How.SCALE else type.real
        launch = _update(how, type, handle, n, x, incx, x, incx, handle.scalar(factor_type, alpha))
        handle.offer(launch, factor_type, alpha)


@routine("ScalEx")
def mixed_scale(
    handle: Handle, n: int, alpha: int, alpha_type: Type, x: int, x_type: Type, incx: int,
    execution: Type,
) -> None:  # fmt: skip
    is_real = alpha_type is x_type.real is not x_type
    check_mixed({x_type}, {x_type if is_real else alpha_type, execution})
    scale(How.REAL_SCALE if is_real else How.SCALE, x_type, handle, n, alpha, x, incx)


@routine("{T}rot", How.ROTATE)
@routine("{mixed}rot", How.REAL_ROTATE)
def rotate(
    how: How, type: Type, handle: Handle, n: int, x: int, incx: int, y: int, incy: int,
    c: int, s: int,
) -> None:  # fmt: skip
    if n > 0:
        sine = handle.scalar(type if how is How.ROTATE else type.real, s)
        _update(how, type, handle, n, x, incx, y, incy, sine, handle.scalar(type.real, c))


@routine("{T}rotm")
def rotate_modified(
    type: Type, handle: Handle, n: int, x: int, incx: int, y: int, incy: int, param: int
) -> None:
    if n > 0:
        stream = handle.stream
        parts = [handle.scalar(type, param + i * type.size) for i in range(5)]
        check_reach(stream, parts[0].address)
        vectors = start(type, n, x, incx), incx, start(type, n, y, incy), incy
        kernel = _SOURCE.kernel(stream, "rotate_modified", _GROUP, T=type.cl, SUM=type.cl)
        kernel.launch(stream, -(-n // _GROUP), n, *vectors, *map(Scalar.pack, parts))
