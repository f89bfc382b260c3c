"""Device, pinned and registered memory."""

from cocl.runtime import abi, records
from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.c_values import check_readable
from cocl.runtime.device import Device
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.memory import Allocation, Use
from cocl.runtime.ranges import round_up
from cocl.runtime.regions import ALIGNMENT
from cocl.runtime.state import runtime


def _allocate(pointer: Out, size: int, use: Use, flags: int = 0) -> None:
    pointer.set(0)
    pointer.set(runtime.current().allocate(size, use, flags))


def _free(pointer: int, *uses: Use) -> None:
    ordinal, _ = runtime.owner(pointer)
    if pointer:
        owner = runtime.device(ordinal)
        allocation = owner.memory.claim(pointer, *uses)
        for device in runtime.started_devices():
            if device is not owner and (allocation.region is None or device.enabled_peers):
                device.scheduler.synchronize()
        owner.free(allocation)


def cudaMalloc(pointer: Out, size: int) -> None:
    _allocate(pointer, size, Use.DEVICE)


def cudaMallocPitch(pointer: Out, pitch: Out, width: int, height: int) -> None:
    padded = round_up(width, ALIGNMENT)
    require(padded < 2**64 or not height, "no pitch is so large")
    _allocate(pointer, padded * height, Use.DEVICE)
    pitch.set(padded if height else 0)


def cudaFree(pointer: int) -> None:
    owner = runtime.device(runtime.owner(pointer)[0])
    if block := owner.graph_memory.blocks.get(pointer):
        block.free(owner.scheduler.legacy)
        owner.scheduler.synchronize()
    else:
        _free(pointer, Use.DEVICE, Use.ORDERED, Use.MANAGED)


def cudaMemGetInfo(available: Out | None, total: Out | None) -> None:
    source = runtime.current().memory.source
    if available:
        available.set(source.capacity - source.used)
    if total:
        total.set(source.capacity)


def _device_address(device: Device, allocation: Allocation, pointer: int) -> int:
    """Where kernels find what the host has at `pointer`."""
    if allocation.region is None and not device.backend.maps_host_memory:
        backend = device.backend
        raise PlatformError(
            Status.NOT_SUPPORTED,
            f"kernels cannot use {allocation.use.name.lower()} host memory on "
            f"{backend.capabilities} in the memory mode '{backend.memory_mode}'",
        )
    if allocation.use is Use.REGISTERED and not device.memory.is_host_memory:
        return device.memory.alias(allocation) + pointer - allocation.address
    return pointer


def _is_mapped(device: Device, allocation: Allocation) -> bool:
    """Whether kernels can use the allocation as it is now."""
    if allocation.use is Use.REGISTERED and not device.memory.is_host_memory:
        return bool(allocation.flags & CONSTANTS["cudaHostRegisterMapped"])
    return allocation.region is not None or device.backend.maps_host_memory


def cudaPointerGetAttributes(attributes: Out, pointer: int) -> None:
    device = runtime.current()
    ordinal, allocation = runtime.owner(pointer)
    on_device = allocation is not None and allocation.region is not None
    kind = "Device" if on_device else "Host" if allocation else "Unregistered"
    if allocation and allocation.use is Use.MANAGED:
        kind = "Managed"
    values = {
        "type": CONSTANTS[f"cudaMemoryType{kind}"],
        "device": ordinal if allocation else CONSTANTS["cudaInvalidDeviceId"],
        "hostPointer": 0 if on_device else pointer,
    }
    if allocation and _is_mapped(device, allocation):
        values["devicePointer"] = _device_address(device, allocation, pointer)
    attributes.write(records.pack("cudaPointerAttributes", values))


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
    check_readable(pointer, size)
    device = runtime.current()
    require(not device.memory.is_reserved(pointer), "the memory is CUDA's own")
    allocation = device.memory.register(pointer, size, flags)
    if flags & CONSTANTS["cudaHostRegisterMapped"]:
        try:
            _device_address(device, allocation, pointer)
        except CudaError:
            device.memory.free(allocation)
            raise


def cudaHostUnregister(pointer: int) -> None:
    require(pointer, "the pointer is null")
    _, found = runtime.owner(pointer)
    require(found, "the memory is not registered", Status.HOST_MEMORY_NOT_REGISTERED)
    _free(pointer, Use.REGISTERED)


def _host_allocation(pointer: int) -> Allocation:
    _, allocation = runtime.owner(pointer)
    if allocation is None or allocation.use not in (Use.PINNED, Use.REGISTERED):
        raise CudaError(Status.INVALID_VALUE, f"{pointer:#x} is neither pinned nor registered")
    return allocation


def cudaHostGetDevicePointer(device_pointer: Out, pointer: int, flags: int) -> None:
    abi.check_flags(flags)
    device = runtime.current()
    allocation = _host_allocation(pointer)
    if allocation.use is Use.REGISTERED and not _is_mapped(device, allocation):
        device.scheduler.synchronize()  # a copy may be writing to the pages that will be replaced
    device_pointer.set(_device_address(device, allocation, pointer))
    if allocation.use is Use.REGISTERED:
        allocation.flags |= CONSTANTS["cudaHostRegisterMapped"]


def cudaHostGetFlags(flags: Out, pointer: int) -> None:
    device = runtime.current()
    allocation = _host_allocation(pointer)
    mapped = CONSTANTS["cudaHostAllocMapped"] if _is_mapped(device, allocation) else 0
    flags.set(allocation.flags | mapped)
