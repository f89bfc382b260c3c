"""Access and copies between devices."""

from cocl.runtime import abi, records
from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.api.copies import cudaMemcpyAsync
from cocl.runtime.capabilities import MIB
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.memory import Allocation, Memory
from cocl.runtime.settings import MemoryMode
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream

_STAGE_SIZE = 16 * MIB


def device_at(location: bytes) -> int:
    """The ordinal in a cudaMemLocation."""
    kind, ordinal = records.unpack("cudaMemLocation", location).values()
    require(kind == CONSTANTS["cudaMemLocationTypeDevice"], "the location is not a device")
    runtime.check_ordinal(ordinal)
    return int(ordinal)


def can_access(ordinal: int, peer: int) -> bool:
    """Whether kernels can use the peer's memory: they can if both work in the host's."""
    modes = {runtime.backend(each).memory_mode for each in (ordinal, peer)}
    return ordinal != peer and modes == {MemoryMode.HOST}


def require_access(ordinal: int, peer: int) -> None:
    require(ordinal != peer, "a device is not its own peer", Status.INVALID_DEVICE)
    if not can_access(ordinal, peer):
        reason = "devices reach each other's memory only in the memory mode 'host'"
        raise PlatformError(Status.PEER_ACCESS_UNSUPPORTED, reason)


def cudaDeviceCanAccessPeer(result: Out, ordinal: int, peer: int) -> None:
    result.set(can_access(ordinal, peer))


def cudaDeviceGetP2PAttribute(value: Out, attribute: str, ordinal: int, peer: int) -> None:
    require(attribute, "unknown attribute")
    require(ordinal != peer, "a device is not its own peer", Status.INVALID_DEVICE)
    follows_access = ("cudaDevP2PAttrAccessSupported", "cudaDevP2PAttrNativeAtomicSupported")
    value.set(can_access(ordinal, peer) and attribute in follows_access)


def cudaDeviceEnablePeerAccess(peer: int, flags: int) -> None:
    abi.check_flags(flags)
    require_access(runtime.thread.ordinal, peer)
    enabled = runtime.current().enabled_peers
    require(peer not in enabled, "access is enabled already", Status.PEER_ACCESS_ALREADY_ENABLED)
    enabled.add(peer)


def cudaDeviceDisablePeerAccess(peer: int) -> None:
    runtime.check_ordinal(peer)
    enabled = runtime.current().enabled_peers
    require(peer in enabled, "access is not enabled", Status.PEER_ACCESS_NOT_ENABLED)
    enabled.remove(peer)


def _locate(pointer: int, ordinal: int, size: int) -> tuple[Memory, Allocation, int]:
    memory = runtime.device(ordinal).memory
    found = memory.find(pointer)
    if found is None or pointer + size > found.address + found.size:
        reason = f"device {ordinal} has no {size} bytes at {pointer:#x}"
        raise CudaError(Status.INVALID_VALUE, reason)
    return memory, found, pointer - found.address


def cudaMemcpyPeerAsync(
    target: int, to_device: int, source: int, from_device: int, size: int, stream: Stream
) -> None:
    """Between two devices, the calling thread waits for the stream and carries the data."""
    if to_device == from_device == runtime.ordinal(stream):
        cudaMemcpyAsync(target, source, size, "cudaMemcpyDeviceToDevice", stream)
    elif size:
        to_memory, to, to_offset = _locate(target, to_device, size)
        from_memory, start, from_offset = _locate(source, from_device, size)
        stream.scheduler.wait(stream.pending(with_prerequisites=True))
        with stream.work("copy", "device to peer", bytes=size):
            for done in range(0, size, _STAGE_SIZE):
                data = from_memory.read(start, from_offset + done, min(size - done, _STAGE_SIZE))
                to_memory.write(to, to_offset + done, data)


def cudaMemcpyPeer(target: int, to_device: int, source: int, from_device: int, size: int) -> None:
    for ordinal in {to_device, from_device}:
        runtime.device(ordinal).scheduler.legacy.synchronize()
    cudaMemcpyPeerAsync(target, to_device, source, from_device, size, runtime.stream(0))
