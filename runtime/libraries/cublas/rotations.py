"""Making Givens rotations. This is arithmetic on a few numbers, which the host does."""

import ctypes
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from cocl.runtime.abi import Out
from cocl.runtime.errors import require
from cocl.runtime.libraries import host
from cocl.runtime.libraries.cublas.arguments import routine
from cocl.runtime.libraries.cublas.handles import Handle
from cocl.runtime.libraries.numbers import Type
from cocl.runtime.streams import Stream

_GAMMA = 4096.0  # rotmg keeps its scale factors within the square of this, and the inverse

_Place = tuple[Type, int]


def _compute(
    handle: Handle, function: Callable[..., list[Any]], inputs: list[_Place], outputs: list[_Place]
) -> None:
    """Store the function of the inputs, but for results that are None."""
    require(all(address for _, address in inputs + outputs), "the pointer to a scalar is null")

    def run(read: Callable[[int, int], bytes], write: Callable[[int, bytes], None]) -> None:
        values = [type.from_bytes(read(address, type.size)) for type, address in inputs]
        for (type, address), value in zip(outputs, function(*values), strict=True):
            if value is not None:
                write(address, type.to_bytes(value))

    def on_device(stream: Stream) -> None:
        run(partial(host.read, stream), partial(host.write, stream))

    if handle.scalars_on_device:
        host.now_or_replayed(handle.stream, on_device)
    else:
        run(ctypes.string_at, lambda address, data: Out("", address).write(data))


def _real_rotation(a: float, b: float) -> list[Any]:
    """r, z from which the rotation can be made again, the cosine and the sine."""
    r = math.copysign(math.hypot(a, b), a if abs(a) > abs(b) else b)
    if r == 0:
        return [0, 0, 1, 0]
    c, s = a / r, b / r
    return [r, s if abs(a) > abs(b) else 1 / c if c else 1, c, s]


def _complex_rotation(a: complex, b: complex) -> list[Any]:
    if a == 0:
        return [b, None, 0, 1]
    norm, phase = math.hypot(abs(a), abs(b)), a / abs(a)
    return [phase * norm, None, abs(a) / norm, phase * b.conjugate() / norm]


@routine("{T}rotg")
def make_rotation(type: Type, handle: Handle, a: int, b: int, c: int, s: int) -> None:
    inputs = [(type, a), (type, b)]
    function = _real_rotation if type.real is type else _complex_rotation
    _compute(handle, function, inputs, [*inputs, (type.real, c), (type, s)])


def _modified_rotation(d1: float, d2: float, x: float, y: float) -> list[Any]:
    """The new d1, d2 and x, the flag, and H by columns, without what the flag implies."""
    failure = [0, 0, 0, -1, 0, 0, 0, 0]
    if d1 < 0:
        return failure
    if d2 * y == 0:
        return [None, None, None, -2, None, None, None, None]
    if abs(d1 * x * x) > abs(d2 * y * y):
        flag, h = 0, [[1, d2 * y / (d1 * x)], [-y / x, 1]]
    elif d2 < 0:
        return failure
    else:
        flag, h = 1, [[d1 * x / (d2 * y), 1], [-1, x / y]]
        d1, d2, x = d2, d1, y
    if (u := h[0][0] * h[1][1] - h[0][1] * h[1][0]) <= 0:
        return failure
    d, x = [d1 / u, d2 / u], x * u
    for row in (0, 1):
        while 0 < abs(d[row]) <= _GAMMA**-2 or _GAMMA**2 <= abs(d[row]) < math.inf:
            factor = _GAMMA if abs(d[row]) > 1 else 1 / _GAMMA
            flag, d[row], h[row] = -1, d[row] / factor**2, [each * factor for each in h[row]]
            x *= 1 if row else factor
    elements = [h[i][j] if flag != (i != j) else None for j in (0, 1) for i in (0, 1)]
    return [*d, x, flag, *elements]


@routine("{T}rotmg")
def make_modified_rotation(
    type: Type, handle: Handle, d1: int, d2: int, x: int, y: int, param: int
) -> None:
    inputs = [(type, each) for each in (d1, d2, x, y)]
    outputs = inputs[:3] + [(type, param + i * type.size) for i in range(5)]
    _compute(handle, _modified_rotation, inputs, outputs)
