"""Picks the method and the size of tile with which core.cl multiplies on a device."""

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

from cocl.runtime.capabilities import KIB, Capabilities
from cocl.runtime.libraries.numbers import Type

_TYPES = {each.cl: each for each in Type}


@dataclass(frozen=True)
class Tiling:
    rows: int
    columns: int
    threads: int
    macros: dict[str, str | int]

    def groups(self, m: int, n: int, batches: int) -> int:
        return -(-m // self.rows) * -(-n // self.columns) * batches

    def of(self, type: Type, sum: Type) -> "Tiling":
        return replace(self, macros=self.macros | {"INPUT": type.cl, "SUM": sum.cl})


class _Shape(NamedTuple):
    """A tile, and the part of it that one thread has, or with tensor cores one warp."""

    rows: int
    columns: int
    part_rows: int
    part_columns: int
    depth: int  # along k; with tensor cores, the number of stages
    speed: float
    registers: int = 255


# Speeds are roughly the TFLOP/s of an H100. Only their ratios within a list count.
_NARROW_SHAPES = [_Shape(128, 128, 64, 64, 3, 350), _Shape(64, 64, 32, 32, 4, 260)]
_WARP_GROUP_SHAPES = [
    _Shape(256, 128, 16, 128, 4, 570, 128),
    _Shape(128, 128, 16, 128, 3, 500, 128),
]
_TF32_SHAPES = [_Shape(128, 128, 64, 64, 3, 160), _Shape(64, 64, 32, 32, 4, 110)]
_TF32_WARP_GROUP_SHAPES = [
    _Shape(256, 128, 16, 128, 4, 215, 128),
    _Shape(128, 128, 16, 128, 3, 195, 128),
]
_DOUBLE_SHAPES = [_Shape(128, 64, 64, 32, 4, 52), _Shape(64, 64, 32, 32, 3, 48)]
# By the bytes of a sum.
_THREAD_SHAPES = {
    4: [
        _Shape(128, 64, 8, 8, 16, 48),
        _Shape(64, 64, 8, 4, 16, 43),
        _Shape(32, 32, 4, 4, 16, 32),
    ],
    8: [_Shape(64, 64, 4, 4, 8, 17), _Shape(32, 32, 2, 2, 16, 9)],
    16: [_Shape(64, 64, 4, 4, 4, 17), _Shape(32, 32, 2, 2, 8, 11)],
}


def _tiling(rows: int, columns: int, threads: int, **macros: int) -> Tiling:
    return Tiling(rows, columns, threads, {"TILE_M": rows, "TILE_N": columns, **macros})


def _serial(capabilities: Capabilities, sum: Type) -> Tiling:
    lanes = max(capabilities.device.native_vector_width_float * 4 // sum.real.size, 2)
    rows, depth = 512 // sum.size, 512 // sum.real.size
    return _tiling(rows, 144, 1, METHOD_SERIAL=1, TILE_K=depth, LANES=min(lanes, 16))


def _tensor(shape: _Shape) -> Tiling:
    rows, columns, warp_m, warp_n, stages, _, registers = shape
    threads = 32 * (rows // warp_m) * (columns // warp_n)
    parts = {"WARP_M": warp_m, "WARP_N": warp_n, "STAGES": stages, "MAX_REGISTERS": registers}
    return _tiling(rows, columns, threads, METHOD_TENSOR=1, WARP_GROUPS=warp_m == 16, **parts)


def _threads(shape: _Shape) -> Tiling:
    rows, columns, thread_m, thread_n, depth, _, registers = shape
    threads = (rows // thread_m) * (columns // thread_n)
    parts = {"THREAD_M": thread_m, "THREAD_N": thread_n, "MAX_REGISTERS": registers}
    return _tiling(rows, columns, threads, TILE_K=depth, **parts)


def _tensor_shapes(
    capabilities: Capabilities, type: Type, allows_tf32: bool, along_k: bool
) -> list[_Shape]:
    """Warp groups and these doubles need PTX 8, which came with driver 525."""
    if (capabilities.ptx or 0) < 80:
        return []
    is_hopper = capabilities.ptx == 90 and capabilities.device.driver_version >= "525"
    if type in (Type.HALF, Type.BFLOAT):
        return _WARP_GROUP_SHAPES + _NARROW_SHAPES[1:] if is_hopper else _NARROW_SHAPES
    if type is Type.FLOAT and allows_tf32:
        return _TF32_WARP_GROUP_SHAPES + _TF32_SHAPES[1:] if is_hopper and along_k else _TF32_SHAPES
    return _DOUBLE_SHAPES if type is Type.DOUBLE and is_hopper else []


def _candidates(
    capabilities: Capabilities, type: Type, sum: Type, allows_tf32: bool, along_k: bool
) -> list[tuple[Tiling, float]]:
    if capabilities.runs_blocks_serially and capabilities.local_memory >= 256 * KIB:
        return [(_serial(capabilities, sum), 1)]
    tensor = [
        (_tensor(each), each.speed)
        for each in _tensor_shapes(capabilities, type, allows_tf32, along_k)
        if each.depth * (each.rows + each.columns) * 128 <= capabilities.local_memory
    ]
    return tensor or [(_threads(each), each.speed) for each in _THREAD_SHAPES[sum.size]]


@functools.lru_cache(maxsize=1024)
def choose(
    capabilities: Capabilities,
    m: int,
    n: int,
    batches: int,
    input: str,
    sum: str = "",
    *,
    allows_tf32: bool = False,
    along_k: bool = False,
) -> Tiling:
    """The tiling with which the busiest compute unit ends first.

    Types have the kernels' names, and `along_k` says that both operands lie so.
    """

    def time(candidate: tuple[Tiling, float]) -> float:
        tiling, speed = candidate
        rounds = -(-tiling.groups(m, n, batches) // capabilities.compute_units)
        return rounds * tiling.rows * tiling.columns / speed

    types = _TYPES[input], _TYPES[sum] if sum else _TYPES[input].wide
    return min(_candidates(capabilities, *types, allows_tf32, along_k), key=time)[0].of(*types)


def for_vector(
    capabilities: Capabilities, type: Type, sum: Type, m: int, k: int, *, along_k: bool
) -> Tiling:
    """On a GPU, for a product with one column. `m` counts all batches, and `along_k` is A's."""
    if along_k:
        size = k * type.size
        rows, threads = (1, 128) if size >= 16 * KIB else (4 if size >= 8 * KIB else 8, 256)
    else:
        rows, threads = 128 // type.size, 256 * min(type.size, 4)
        while rows * type.size > 32 and 2 * m <= rows * capabilities.compute_units:
            rows, threads = rows // 2, threads // 2
    return _tiling(rows, 1, min(threads, capabilities.max_threads), METHOD_VECTOR=1).of(type, sum)
