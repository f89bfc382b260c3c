"""Managed memory. It stays on the host, where kernels use it in place, so no hint moves it."""

from cocl.runtime import abi, records
from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.memory import Allocation, Use
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream


def cudaMallocManaged(pointer: Out, size: int, flags: int) -> None:
    pointer.set(0)
    allowed = CONSTANTS["cudaMemAttachGlobal"], CONSTANTS["cudaMemAttachHost"]
    require(flags in allowed, "the flags are neither cudaMemAttachGlobal nor cudaMemAttachHost")
    device = runtime.current()
    if not (backend := device.backend).maps_host_memory:
        raise PlatformError(
            Status.NOT_SUPPORTED,
            f"there is no managed memory on {backend.capabilities} in the memory mode "
            f"'{backend.memory_mode}', as kernels cannot reach the host's memory",
        )
    pointer.set(device.allocate(size, Use.MANAGED))


def _managed(pointer: int, size: int) -> Allocation:
    _, found = runtime.owner(pointer)
    if found is None or found.use is not Use.MANAGED:
        raise CudaError(Status.INVALID_VALUE, f"{pointer:#x} is not managed memory")
    require(pointer + size <= found.address + found.size, "the range leaves its allocation")
    return found


def _check_processor(ordinal: int) -> None:
    if ordinal != CONSTANTS["cudaCpuDeviceId"]:
        runtime.check_ordinal(ordinal)


def _processor(location: int) -> int:
    fields = records.read("cudaMemLocation", location)
    if fields["type"] == CONSTANTS["cudaMemLocationTypeDevice"]:
        return int(fields["id"])
    kinds = range(1, len(abi.ENUMS["cudaMemLocationType"]))
    require(fields["type"] in kinds, "unknown type of location")
    return CONSTANTS["cudaCpuDeviceId"]


def cudaMemPrefetchAsync(pointer: int, size: int, ordinal: int, stream: Stream) -> None:
    _managed(pointer, size)
    _check_processor(ordinal)


def cudaMemPrefetchAsync_v2(
    pointer: int, size: int, location: int, flags: int, stream: Stream
) -> None:
    abi.check_flags(flags)
    cudaMemPrefetchAsync(pointer, size, _processor(location), stream)


def _names_processor(advice: str) -> bool:
    return advice.endswith(("SetPreferredLocation", "AccessedBy"))


def cudaMemAdvise(pointer: int, size: int, advice: str, ordinal: int) -> None:
    require(advice, "unknown advice")
    _managed(pointer, size)
    if _names_processor(advice):
        _check_processor(ordinal)


def cudaMemAdvise_v2(pointer: int, size: int, advice: str, location: int) -> None:
    cudaMemAdvise(pointer, size, advice, _processor(location) if _names_processor(advice) else 0)


def cudaStreamAttachMemAsync(stream: Stream, pointer: int, size: int, flags: int) -> None:
    """The host and every stream may use the memory at any time, whatever it is attached to."""
    abi.check_flags(flags, "cudaMemAttachGlobal", "cudaMemAttachHost", "cudaMemAttachSingle")
    require(flags.bit_count() == 1, "just one flag must be set")
    is_legacy = stream is stream.scheduler.legacy
    reason = "memory cannot be attached to the legacy stream alone"
    require(not is_legacy or flags != CONSTANTS["cudaMemAttachSingle"], reason)
    allocation = _managed(pointer, size)
    is_whole = pointer == allocation.address and size in (0, allocation.size)
    is_variable = allocation.pool is None
    require(is_whole or is_variable, "only a whole allocation can be attached")
