"""Device, pinned, registered and stream-ordered memory."""

import struct

from cocl.runtime import abi
from cocl.runtime.abi import CONSTANTS, HOST, Out
from cocl.runtime.device import Device
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.memory import Allocation, Memory, Use
from cocl.runtime.ranges import round_up
from cocl.runtime.regions import ALIGNMENT
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream

# The handle of a device's default pool is this plus its ordinal.
_FIRST_POOL_HANDLE = 0x100


def _allocate(pointer: Out, size: int, use: Use, flags: int = 0) -> None:
    pointer.set(0)
    pointer.set(runtime.current().allocate(size, use, flags))


def _free(pointer: int, *uses: Use) -> None:
    device = runtime.current()
    if pointer:
        device.free(device.memory.claim(pointer, *uses))


def cudaMalloc(pointer: Out, size: int) -> None:
    _allocate(pointer, size, Use.DEVICE)


def cudaMallocPitch(pointer: Out, pitch: Out, width: int, height: int) -> None:
    padded = round_up(width, ALIGNMENT)
    _allocate(pointer, padded * height, Use.DEVICE)
    pitch.set(padded if height else 0)


def cudaFree(pointer: int) -> None:
    _free(pointer, Use.DEVICE, Use.ORDERED)


def cudaMemGetInfo(available: Out | None, total: Out | None) -> None:
    source = runtime.current().memory.source
    if available:
        available.set(source.capacity - source.used)
    if total:
        total.set(source.capacity)


def _is_reachable(device: Device, allocation: Allocation) -> bool:
    """Whether kernels can use the allocation, at the address that the host has for it."""
    if allocation.use is Use.REGISTERED:
        return device.memory.is_host_memory
    return allocation.region is not None or device.backend.maps_host_memory


def cudaPointerGetAttributes(attributes: Out, pointer: int) -> None:
    device = runtime.current()
    allocation = device.memory.find(pointer)
    on_device = allocation is not None and allocation.region is not None
    kind = "Device" if on_device else "Host" if allocation else "Unregistered"
    values = {
        "type": CONSTANTS[f"cudaMemoryType{kind}"],
        "device": runtime.thread.ordinal if allocation else CONSTANTS["cudaInvalidDeviceId"],
        "devicePointer": pointer if allocation and _is_reachable(device, allocation) else 0,
        "hostPointer": 0 if on_device else pointer,
    }
    attributes.fill("cudaPointerAttributes", values)


# Host memory


def cudaMallocHost(pointer: Out, size: int) -> None:
    _allocate(pointer, size, Use.PINNED)


def cudaHostAlloc(pointer: Out, size: int, flags: int) -> None:
    names = ("cudaHostAllocPortable", "cudaHostAllocMapped", "cudaHostAllocWriteCombined")
    abi.check_flags(flags, *names)
    _allocate(pointer, size, Use.PINNED, flags)


def cudaFreeHost(pointer: int) -> None:
    _free(pointer, Use.PINNED)


def cudaHostRegister(pointer: int, size: int, flags: int) -> None:
    names = ("cudaHostRegisterPortable", "cudaHostRegisterMapped", "cudaHostRegisterReadOnly")
    abi.check_flags(flags, *names)
    require(pointer and size, "the range is null or empty")
    device = runtime.current()
    if flags & CONSTANTS["cudaHostRegisterMapped"] and not device.memory.is_host_memory:
        raise _unreachable(device, "registered")
    device.memory.register(pointer, size, flags)


def cudaHostUnregister(pointer: int) -> None:
    require(pointer, "the pointer is null")
    found = runtime.current().memory.find(pointer)
    require(found, "the memory is not registered", Status.HOST_MEMORY_NOT_REGISTERED)
    _free(pointer, Use.REGISTERED)


def _host_allocation(device: Device, pointer: int) -> Allocation:
    allocation = device.memory.find(pointer)
    if allocation is None or allocation.use not in (Use.PINNED, Use.REGISTERED):
        raise CudaError(Status.INVALID_VALUE, f"{pointer:#x} is neither pinned nor registered")
    return allocation


def _unreachable(device: Device, kind: str) -> CudaError:
    backend = device.backend
    return PlatformError(
        Status.NOT_SUPPORTED,
        f"kernels cannot use {kind} host memory on {backend.capabilities} "
        f"in the memory mode '{backend.memory_mode}'",
    )


def cudaHostGetDevicePointer(device_pointer: Out, pointer: int, flags: int) -> None:
    abi.check_flags(flags)
    device = runtime.current()
    allocation = _host_allocation(device, pointer)
    if not _is_reachable(device, allocation):
        raise _unreachable(device, allocation.use.name.lower())
    device_pointer.set(pointer)


def cudaHostGetFlags(flags: Out, pointer: int) -> None:
    device = runtime.current()
    allocation = _host_allocation(device, pointer)
    mapped = CONSTANTS["cudaHostAllocMapped"] if _is_reachable(device, allocation) else 0
    flags.set(allocation.flags | mapped)


# Stream-ordered memory


def cudaMallocAsync(pointer: Out, size: int, stream: Stream) -> None:
    """The memory is there at once, which is early enough for any stream."""
    stream.scheduler.retire()
    _allocate(pointer, size, Use.ORDERED)


def cudaFreeAsync(pointer: int, stream: Stream) -> None:
    memory = stream.scheduler.memory
    if pointer:
        allocation = memory.claim(pointer, Use.ORDERED, Use.DEVICE)
        with stream.scheduler.lock:
            stream.mark()
            stream.defer(lambda: memory.free(allocation))
        stream.pace()


def cudaDeviceGetDefaultMemPool(pool: Out, ordinal: int) -> None:
    runtime.check_ordinal(ordinal)
    pool.set(_FIRST_POOL_HANDLE + ordinal)


def _memory_of(pool: int) -> Memory:
    ordinal = pool - _FIRST_POOL_HANDLE
    require(0 <= ordinal < len(runtime.visible_devices()), f"{pool:#x} is no memory pool")
    return runtime.device(ordinal).memory


def cudaMemPoolGetAttribute(handle: int, attribute: str, value: Out) -> None:
    require(attribute, "unknown attribute")
    pool = _memory_of(handle).ordered_pool
    figures = {
        "cudaMemPoolAttrReleaseThreshold": pool.threshold,
        "cudaMemPoolAttrReservedMemCurrent": pool.reserved,
        "cudaMemPoolAttrUsedMemCurrent": pool.used,
    }
    struct.pack_into("Q", HOST, value.address, figures[attribute])


def cudaMemPoolSetAttribute(handle: int, attribute: str, value: int) -> None:
    require(attribute == "cudaMemPoolAttrReleaseThreshold", "this attribute cannot be set")
    require(value, "the pointer to the value is null")
    (_memory_of(handle).ordered_pool.threshold,) = struct.unpack_from("Q", HOST, value)


def cudaMemPoolTrimTo(handle: int, keep: int) -> None:
    memory = _memory_of(handle)
    memory.trim(memory.ordered_pool, keep)
