"""The driver API's allocations, copies and fills."""

from collections.abc import Callable

from cocl.runtime import contexts
from cocl.runtime.abi import Out
from cocl.runtime.api import allocation, copies, managed
from cocl.runtime.errors import CudaError, Status, require
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream


def _own(pointer: Out, free: Callable[[int], None]) -> None:
    """Free new memory with the context, unless its address belongs to other memory by then."""
    address = pointer.get()
    block = runtime.current().memory.find(address)

    def free_if_live() -> None:
        if runtime.current().memory.find(address) is block:
            free(address)

    contexts.current().possessions[address] = free_if_live


def cuMemAlloc(pointer: Out, size: int) -> None:
    require(size, "the size is zero")
    allocation.cudaMalloc(pointer, size)
    _own(pointer, allocation.cudaFree)


def cuMemAllocPitch(pointer: Out, pitch: Out, width: int, height: int, element: int) -> None:
    require(width and height, "the size is zero")
    require(element in (4, 8, 16), "the size of an element is not 4, 8 or 16")
    allocation.cudaMallocPitch(pointer, pitch, width, height)
    _own(pointer, allocation.cudaFree)


def cuMemAllocManaged(pointer: Out, size: int, flags: int) -> None:
    require(size, "the size is zero")
    managed.cudaMallocManaged(pointer, size, flags)
    _own(pointer, allocation.cudaFree)


def cuMemFree(pointer: int) -> None:
    contexts.disown(pointer)
    allocation.cudaFree(pointer)


def cuMemAllocHost(pointer: Out, size: int) -> None:
    cuMemHostAlloc(pointer, size, 0)


def cuMemHostAlloc(pointer: Out, size: int, flags: int) -> None:
    allocation.cudaHostAlloc(pointer, size, flags)
    _own(pointer, allocation.cudaFreeHost)


def cuMemFreeHost(pointer: int) -> None:
    contexts.disown(pointer)
    allocation.cudaFreeHost(pointer)


def cuMemGetAddressRange(base: Out | None, size: Out | None, pointer: int) -> None:
    if (block := runtime.current().memory.find(pointer)) is None:
        raise CudaError(Status.NOT_FOUND, f"{pointer:#x} is in no allocation")
    if base:
        base.set(block.address)
    if size:
        size.set(block.size)


# Copies


def cuMemcpy(target: int, source: int, size: int) -> None:
    copies.cudaMemcpy(target, source, size, "cudaMemcpyDefault")


def cuMemcpyHtoD(target: int, source: int, size: int) -> None:
    copies.cudaMemcpy(target, source, size, "cudaMemcpyHostToDevice")


def cuMemcpyDtoH(target: int, source: int, size: int) -> None:
    copies.cudaMemcpy(target, source, size, "cudaMemcpyDeviceToHost")


def cuMemcpyDtoD(target: int, source: int, size: int) -> None:
    copies.cudaMemcpy(target, source, size, "cudaMemcpyDeviceToDevice")


def cuMemcpyAsync(target: int, source: int, size: int, stream: Stream) -> None:
    copies.cudaMemcpyAsync(target, source, size, "cudaMemcpyDefault", stream)


def cuMemcpyHtoDAsync(target: int, source: int, size: int, stream: Stream) -> None:
    copies.cudaMemcpyAsync(target, source, size, "cudaMemcpyHostToDevice", stream)


def cuMemcpyDtoHAsync(target: int, source: int, size: int, stream: Stream) -> None:
    copies.cudaMemcpyAsync(target, source, size, "cudaMemcpyDeviceToHost", stream)


def cuMemcpyDtoDAsync(target: int, source: int, size: int, stream: Stream) -> None:
    copies.cudaMemcpyAsync(target, source, size, "cudaMemcpyDeviceToDevice", stream)


# Fills


def _fill(target: int, element: bytes, count: int, stream: Stream) -> None:
    """Fill with the first byte, which checks the range; then mend one element, and double it."""
    require(target % len(element) == 0, f"{target:#x} is not aligned to {len(element)} bytes")
    size, done = count * len(element), len(element)
    copies.cudaMemsetAsync(target, element[0], size, stream)
    if not count or len(set(element)) == 1:
        return
    for offset, byte in enumerate(element[1:], 1):
        copies.cudaMemsetAsync(target + offset, byte, 1, stream)
    while done < size:
        cuMemcpyAsync(target + done, target, min(done, size - done), stream)
        done *= 2


def cuMemsetD16Async(target: int, value: int, count: int, stream: Stream) -> None:
    _fill(target, value.to_bytes(2, "little"), count, stream)


def cuMemsetD32Async(target: int, value: int, count: int, stream: Stream) -> None:
    _fill(target, value.to_bytes(4, "little"), count, stream)


def cuMemsetD16(target: int, value: int, count: int) -> None:
    cuMemsetD16Async(target, value, count, runtime.stream(0))


def cuMemsetD32(target: int, value: int, count: int) -> None:
    cuMemsetD32Async(target, value, count, runtime.stream(0))
