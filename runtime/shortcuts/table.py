"""The structs of `shim/shortcuts/table.h`, which explains their fields, and the one table."""

from collections.abc import Sequence
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_int,
    c_size_t,
    c_uint,
    c_uint64,
    c_void_p,
)
from enum import IntEnum
from typing import NamedTuple

from cocl.runtime.opencl import c_function
from cocl.runtime.plans import Plan

ROUTES, LANES, TRANSFERS, BLOCKS, REPEATS = 1021, 16, 16, 64, 1021
_FUNCTIONS = (
    *("clSetKernelArg", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer", "clEnqueueWriteBuffer"),
    *("clEnqueueFillBuffer", "clFlush", "clFinish"),
)


class _Value(Structure):
    _fields_ = (("argument", c_uint), ("parameter", c_uint), ("size", c_size_t))


class Guard(Structure):
    _fields_ = (
        ("parameter", c_uint),
        ("size", c_uint),
        ("mask", c_uint64),
        ("bits", c_uint64),
        ("is_distinct", c_bool),
    )


class Launch(NamedTuple):
    """Of a library's kernel. It has what a route needs of a `Plan`."""

    handle: int
    grid: tuple[int, ...]
    block: tuple[int, ...]
    arguments: list[bytes]

    @property
    def work_group(self) -> tuple[int, ...]:
        return self.block

    @property
    def values(self) -> list[tuple[int, int, int]]:
        return [(index, index, len(each)) for index, each in enumerate(self.arguments)]


class Route(Structure):
    _fields_ = (
        ("stub", c_void_p),
        ("block", c_uint * 3),
        ("work_group", c_uint * 3),
        ("shared_size", c_size_t),
        ("kernel", c_void_p),
        ("values", POINTER(_Value)),
        ("value_count", c_size_t),
        ("guards", POINTER(Guard)),
        ("guard_count", c_size_t),
    )

    def __init__(
        self, plan: Plan | Launch, stub: int = 0, shared: int = 0, guards: Sequence[Guard] = ()
    ) -> None:
        values = (_Value * len(plan.values))(*(_Value(*each) for each in plan.values))
        super().__init__(stub, plan.block, plan.work_group, shared, plan.handle)
        self.values, self.value_count = values, len(values)
        self.guards, self.guard_count = (Guard * len(guards))(*guards), len(guards)
        self.plan = plan


class Step(Structure):
    _fields_ = (("route", POINTER(Route)), ("arguments", c_void_p), ("grid", c_uint * 3))


class Scalar(Structure):
    _fields_ = (("address", c_void_p), ("size", c_size_t), ("bytes", c_char_p))


class Repeat(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("arguments", POINTER(c_uint64)),
        ("scalars", POINTER(Scalar)),
        ("scalar_count", c_size_t),
        ("steps", POINTER(Step)),
        ("step_count", c_size_t),
        ("result", c_size_t * 3),
        ("stream", c_void_p),
        ("epoch", c_uint64),
    )


class Operation(IntEnum):
    READ = 1
    WRITE = 2
    FILL = 3


class Transfer(Structure):
    _fields_ = (
        ("target", c_void_p),
        ("source", c_void_p),
        ("size", c_size_t),
        ("detail", c_int),
        ("is_asynchronous", c_bool),
        ("waits", c_bool),
        ("operation", c_int),
        ("buffer", c_void_p),
        ("offset", c_size_t),
    )


class _Block(Structure):
    _fields_ = (("address", c_size_t), ("size", c_size_t))


class _Lane(Structure):
    _fields_ = (
        ("handle", c_void_p),
        ("queue", c_void_p),
        ("ordered_with", c_uint),
        ("commands", c_uint),
    )


class _Table(Structure):
    _fields_ = (
        *((name, c_void_p) for name in _FUNCTIONS),
        ("run", CFUNCTYPE(c_size_t, POINTER(Step), c_size_t, c_void_p)),
        ("find_stub", CFUNCTYPE(c_size_t, c_char_p)),
        ("owner", c_size_t),
        ("epoch", c_uint64),
        ("freed", c_uint64),
        *((name, c_uint) for name in ("open", "used", "busy", "may_wait", "needs_flush")),
        ("waiters", c_uint),
        ("lanes", _Lane * LANES),
        ("transfers", Transfer * TRANSFERS),
        ("blocks", _Block * BLOCKS),
        ("routes", POINTER(Route) * ROUTES),
        ("repeats", POINTER(Repeat) * REPEATS),
    )


table = _Table(*map(c_function, _FUNCTIONS))
