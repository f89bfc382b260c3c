"""The driver API's modules and kernels."""

import ctypes
import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cocl.runtime import abi, contexts, images
from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.api import kernels
from cocl.runtime.c_values import read_array, read_pointer, read_pointers
from cocl.runtime.capabilities import WARP_SIZE
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.functions import Function
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream

_POINTER_SIZE = 8
_JIT_OPTIONS = {CONSTANTS[name]: name for name in abi.ENUMS["CUjit_option"]}
_SharedSizeOf = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_int)


class JitOptions:
    """Those that steer a compiler have no effect. The others say where results go."""

    def __init__(self, count: int, options: int, values: int) -> None:
        names = [_JIT_OPTIONS.get(option, "") for option in read_array("i", options, count)]
        require(all(names), "unknown option")
        self._given = dict(zip(names, read_pointers(values, count), strict=True))
        self._slots = {name: Out("Q", values + _POINTER_SIZE * i) for i, name in enumerate(names)}

    @contextmanager
    def reporting(self) -> Iterator[None]:
        start, complaint = time.perf_counter(), ""
        try:
            yield
        except CudaError as error:
            complaint = str(error)
            raise
        finally:
            self._write_log("CU_JIT_INFO_LOG_BUFFER", "")
            self._write_log("CU_JIT_ERROR_LOG_BUFFER", complaint)
            if slot := self._slots.get("CU_JIT_WALL_TIME"):
                slot.write(struct.pack("f", (time.perf_counter() - start) * 1000))

    def _write_log(self, option: str, text: str) -> None:
        size = f"{option}_SIZE_BYTES"
        if (buffer := self._given.get(option)) and (room := self._given.get(size, 0) & 0xFFFFFFFF):
            kept = text.encode(errors="surrogateescape")[: room - 1]
            Out("c", buffer).write(kept + b"\0")
            self._slots[size].set(len(kept))


@contextmanager
def opened(file: bytes) -> Iterator[bytes]:
    """The content of a file of device code. A complaint about it names the file."""
    path = Path(os.fsdecode(file))
    try:
        data = path.read_bytes()
    except OSError as error:
        raise CudaError(Status.FILE_NOT_FOUND, str(error)) from error
    try:
        yield data
    except PlatformError as error:
        raise PlatformError(error.status, f"{path}: {error}") from error


def _load(handle: Out, data: bytes) -> None:
    image = images.Image(data, runtime.current())
    contexts.current().possessions[image.handle] = image.unload
    handle.set(image.handle)


def cuModuleLoad(handle: Out, file: bytes) -> None:
    with opened(file) as data:
        _load(handle, data)


def cuModuleLoadData(handle: Out, image: int) -> None:
    _load(handle, images.read(image))


def cuModuleLoadDataEx(handle: Out, image: int, count: int, options: int, values: int) -> None:
    with JitOptions(count, options, values).reporting():
        cuModuleLoadData(handle, image)


def cuModuleUnload(handle: int) -> None:
    image = images.loaded[handle]
    require(image.device, "the module goes with its library", Status.NOT_PERMITTED)
    image.unload()
    contexts.disown(handle)


def find_name(symbols: dict[str, int], name: bytes) -> int:
    key = os.fsdecode(name)
    require(key in symbols, f"the module has no {key}, only {list(symbols)}", Status.NOT_FOUND)
    return symbols[key]


def cuModuleGetFunction(handle: Out, module: int, name: bytes) -> None:
    symbol = find_name(images.loaded[module].kernels, name)
    runtime.current().function(symbol)
    handle.set(symbol)


def cuModuleGetGlobal(pointer: Out | None, size: Out | None, module: int, name: bytes) -> None:
    variable = runtime.current().variable(find_name(images.loaded[module].variables, name))
    if pointer:
        pointer.set(variable.address)
    if size:
        size.set(variable.size)


# Kernels


def _read_extra(extra: int) -> tuple[int, int]:
    """The address and the size of the buffer that a list of keys and values describes."""
    keys = [CONSTANTS[f"CU_LAUNCH_PARAM_BUFFER_{key}_AS_INT"] for key in ("POINTER", "SIZE")]
    found = {}
    while key := read_pointer(extra):
        require(key in keys, f"{key:#x} is no key of `extra`")
        found[key] = read_pointer(extra + _POINTER_SIZE)
        extra += 2 * _POINTER_SIZE
    buffer, size = (found.get(key, 0) for key in keys)
    return buffer, read_pointer(size) if buffer else 0


def _packed_arguments(function: Function, extra: int) -> ctypes.Array[ctypes.c_size_t]:
    """The address of each argument in a buffer that holds them as a struct would."""
    buffer, size = _read_extra(extra)
    offsets, end = function.kernel.packed_parameters()
    require(end <= size, f"the arguments take {end} bytes, and the buffer has {size}")
    return (ctypes.c_size_t * len(offsets))(*(buffer + each for each in offsets))


@contextmanager
def _arguments(function: Function, arguments: int, extra: int) -> Iterator[int]:
    """The array of addresses, whichever way the program gives the arguments."""
    if extra and not arguments:
        packed = _packed_arguments(function, extra)
        arguments = ctypes.addressof(packed)
    elif extra:
        require(not _read_extra(extra)[0], "the arguments are given twice")
    yield arguments


def cuLaunchKernel(
    function: Function, grid_x: int, grid_y: int, grid_z: int, x: int, y: int, z: int, shared: int,
    stream: Stream, arguments: int, extra: int,
) -> None:  # fmt: skip
    grid = grid_x, grid_y, grid_z
    with _arguments(function, arguments, extra) as addresses:
        kernels.cudaLaunchKernel(function, grid, (x, y, z), addresses, shared, stream)


def cuLaunchKernelEx(configuration: int, function: Function, arguments: int, extra: int) -> None:
    with _arguments(function, arguments, extra) as addresses:
        kernels.cudaLaunchKernelExC(configuration, function, addresses)


def cuLaunchCooperativeKernel(
    function: Function, grid_x: int, grid_y: int, grid_z: int, x: int, y: int, z: int, shared: int,
    stream: Stream, arguments: int,
) -> None:  # fmt: skip
    grid = grid_x, grid_y, grid_z
    kernels.cudaLaunchCooperativeKernel(function, grid, (x, y, z), arguments, shared, stream)


def cuFuncGetAttribute(value: Out, attribute: str, function: Function) -> None:
    require(attribute, "unknown attribute")
    value.set(kernels.attributes_of(function).get(abi.COMMENTS[attribute], 0))


def cuOccupancyMaxPotentialBlockSize(
    grid: Out, block: Out, function: Function, callback: int, shared: int, limit: int
) -> None:
    """Finds the largest block that keeps the most threads resident."""
    require(limit >= 0, "the limit is negative")
    shared_size_of = _SharedSizeOf(callback) if callback else lambda threads: shared
    most, _ = function.resources()
    most = min(most, limit or most)
    capabilities = runtime.current().backend.capabilities
    unit = capabilities.multiprocessor
    best_blocks = best_threads = 0
    for threads in (most, *reversed(range(WARP_SIZE, most, WARP_SIZE))):
        blocks = function.occupancy(threads, shared_size_of(threads))
        if blocks * threads > best_blocks * best_threads:
            best_blocks, best_threads = blocks, threads
        if blocks == unit.blocks or blocks * threads == unit.threads:
            break
    grid.set(best_blocks * capabilities.compute_units)
    block.set(best_threads)
