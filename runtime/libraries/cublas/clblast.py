"""Calls CLBlast, whose routines have the parameters of BLAS, with buffers in place of pointers."""

import ctypes
import functools
import itertools
from contextlib import ExitStack
from typing import Any, NamedTuple

from cocl.runtime.errors import PlatformError, Status, require
from cocl.runtime.libraries import foreign, host
from cocl.runtime.libraries.cublas.arguments import (
    LETTERS,
    Diagonal,
    Fill,
    Operation,
    Side,
    check_pointers,
)
from cocl.runtime.libraries.cublas.elements import assign
from cocl.runtime.libraries.matrices import Matrix
from cocl.runtime.libraries.numbers import Scalar, Type
from cocl.runtime.libraries.scratch import scratch
from cocl.runtime.opencl import cl
from cocl.runtime.streams import Stream

LIBRARY = "libclblast.so.1"

_COLUMN_MAJOR = 102
_ENUMERATORS = {
    Operation.NONE: 111,
    Operation.TRANSPOSE: 112,
    Operation.ADJOINT: 113,
    Fill.UPPER: 121,
    Fill.LOWER: 122,
    Diagonal.STORED: 131,
    Diagonal.UNIT: 132,
    Side.LEFT: 141,
    Side.RIGHT: 142,
}
# Each routine of level 2 builds these three kernels, and unrolls them by the size of a group. With
# its own sizes that takes three times as long. The first needs at least 32.
_CPU_PARAMETERS = {
    "Xgemv": {"WGS1": 32, "WPT1": 1},
    "XgemvFast": {"VW2": 1, "WGS2": 4, "WPT2": 1},
    "XgemvFastRot": {"VW3": 1, "WGS3": 4, "WPT3": 1},
}
_REALS = {Type.FLOAT: ctypes.c_float, Type.DOUBLE: ctypes.c_double}
_C_TYPES: dict[Type, Any] = {
    each: type(each.name, (ctypes.Structure,), {"_fields_": [("parts", _REALS[each.real] * parts)]})
    for parts, types in enumerate([_REALS, (Type.COMPLEX, Type.DOUBLE_COMPLEX)], 1)
    for each in types
}


class Operand(NamedTuple):
    """A matrix, a packed triangle, or a vector, which CLBlast may take for a column."""

    matrix: Matrix
    rows: int
    columns: int
    steps: tuple[int, ...]  # what CLBlast takes after the offset


class Factor(NamedTuple):
    type: Type
    scalar: Scalar


Argument = Operation | Fill | Diagonal | Side | int | Factor | Operand


@functools.cache
def _load(name: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(name)
    except OSError as error:
        reason = f"this cuBLAS routine needs CLBlast: install the package libclblast1 ({error})"
        raise PlatformError(Status.NOT_SUPPORTED, reason) from error


@functools.cache
def _tune_for_cpu(device: cl.Device) -> None:
    library, precisions = _load(LIBRARY), (32, 64, 3232, 6464)
    for (kernel, values), precision in itertools.product(_CPU_PARAMETERS.items(), precisions):
        names = (ctypes.c_char_p * len(values))(*map(str.encode, values))
        numbers = (ctypes.c_size_t * len(values))(*values.values())
        handle, count = ctypes.c_size_t(device.int_ptr), ctypes.c_size_t(len(values))
        library.CLBlastOverrideParameters(handle, kernel.encode(), precision, count, names, numbers)


def call(
    stream: Stream, name: str, result: Operand, *arguments: Argument,
    scaling: Scalar | None = None, source: Matrix | None = None, part: int = 0,
) -> None:  # fmt: skip
    """First set the result, one of the arguments, to `scaling` times itself or `source`.

    So CLBlast gets a beta of one: it would read the result even where beta is zero. It is not
    called if the first factor is zero, or an operand empty.
    """
    type = result.matrix.type
    function = _load(LIBRARY)[f"CLBlast{LETTERS[type]}{name}"]
    if (capabilities := stream.scheduler.backend.capabilities).runs_blocks_serially:
        _tune_for_cpu(capabilities.device)
    if not (result.rows and result.columns):
        return
    operands = [each for each in arguments if isinstance(each, Operand)]
    alpha = next((each for each in arguments if isinstance(each, Factor)), None)
    is_idle = (alpha and alpha.scalar.is_zero) or not all(x.rows * x.columns for x in operands)
    check_pointers(*(each.matrix for each in ([result] if is_idle else operands)))
    for each in [] if is_idle else operands:  # refuse a range before anything has changed
        if not each.matrix.is_row_major:
            host.check_range(stream, each.matrix.address, _size(each))
    assign(stream, *result[1:3], result.matrix, source or result.matrix, scaling, part=part)
    if is_idle:
        return
    with ExitStack() as stack:
        places = {id(each): _lend(stack, stream, each, each is result) for each in operands}
        host.now_or_replayed(stream, lambda on: _run(on, function, arguments, places))


def _size(operand: Operand) -> int:
    matrix, rows, columns, _ = operand
    return (matrix.pitch * (columns - 1) + rows) * matrix.type.size


def _lend(
    stack: ExitStack, stream: Stream, operand: Operand, is_written: bool
) -> tuple[cl.Buffer, int]:
    """A buffer and an offset in elements. A vector with gaps is replaced by one without."""
    matrix, rows, *_ = operand
    size = matrix.type.size
    if matrix.is_row_major:
        dense = Matrix(matrix.type, stack.enter_context(scratch(stream, rows * size)), 0)
        assign(stream, rows, 1, dense, matrix)
        if is_written:
            stack.callback(assign, stream, rows, 1, matrix, dense)
        operand = operand._replace(matrix=dense)
    lent = foreign.buffer_at(
        stream, operand.matrix.address, _size(operand), is_written=is_written, alignment=size
    )
    buffer, offset = stack.enter_context(lent)
    reason = "CLBlast cannot reach beyond 2**31 elements of a buffer"
    require(offset + _size(operand) < size << 31, reason, Status.NOT_SUPPORTED)
    return buffer, offset // size


def _run(
    stream: Stream, function: Any, arguments: tuple[Argument, ...],
    places: dict[int, tuple[cl.Buffer, int]],
) -> None:  # fmt: skip
    values: list[object] = []
    for each in arguments:
        if isinstance(each, Factor):  # CLBlast takes it by value, so the host may have to wait
            type, (data, address) = each
            data = host.read(stream, address, type.size) if address else data
            if type.from_bytes(data) == 0:
                return
            values.append(_C_TYPES[type].from_buffer_copy(data))
        elif isinstance(each, Operand):
            buffer, offset = places[id(each)]
            values += map(ctypes.c_size_t, (buffer.int_ptr, offset, *each.steps))
        else:
            values.append(ctypes.c_size_t(each if isinstance(each, int) else _ENUMERATORS[each]))

    def work(queue: cl.CommandQueue) -> None:
        if code := function(
            _COLUMN_MAJOR, *values, ctypes.byref(ctypes.c_size_t(queue.int_ptr)), None
        ):
            raise PlatformError(Status.UNKNOWN, f"{function.__name__} failed with status {code}")

    require(
        not stream.scheduler.backend.is_closing, "CLBlast cannot run during exit", Status.UNLOADING
    )
    foreign.run(stream, work, may_build=True)
