"""Memory and semaphores of another API or process, which come as file descriptors.

What such a descriptor stands for is up to its maker. Only kinds that are recognised are taken, and
one that is refused stays open and the program's own.
"""

import fcntl
import mmap
import os
import select
import stat
import struct
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from cocl.runtime import abi, records
from cocl.runtime.abi import Out
from cocl.runtime.c_values import read_pointers
from cocl.runtime.device import Device
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.handles import Handles
from cocl.runtime.memory import Use
from cocl.runtime.opencl import cl
from cocl.runtime.ranges import address_of, round_up
from cocl.runtime.regions import Region
from cocl.runtime.state import runtime
from cocl.runtime.streams import Stream

# Mesa's software drivers begin a file with its length and the offset of the memory.
_MESA_NAME = "/memfd:llvmpipe"
_MESA_HEADER = struct.Struct("QQ")


class _MemoryType(StrEnum):
    FILE = "cudaExternalMemoryHandleTypeOpaqueFd"


class _SemaphoreType(StrEnum):
    FILE = "cudaExternalSemaphoreHandleTypeOpaqueFd"


@dataclass
class _Imported:
    """Owns a descriptor, which stays open while queued work refers to it."""

    descriptor: int

    def __del__(self) -> None:
        with suppress(OSError):
            os.close(self.descriptor)


@dataclass
class _Memory(_Imported):
    start: int  # in the file
    size: int


class _Semaphore(_Imported):
    def signal(self, _: bool) -> None:
        os.eventfd_write(self.descriptor, 1)

    def wait(self, _: bool) -> None:
        readable = select.poll()  # its maker may have made it non-blocking
        readable.register(self.descriptor, select.POLLIN)
        while readable.poll():
            with suppress(BlockingIOError):
                os.eventfd_read(self.descriptor)
                return


_memories = Handles[_Memory]("external memory")
_semaphores = Handles[_Semaphore]("external semaphore")


def _descriptor(fields: records.Fields, types: type[StrEnum]) -> tuple[int, str]:
    """The descriptor in a description, and the system's name for what it stands for."""
    abi.member(types, fields["type"])
    (descriptor,) = struct.unpack_from("i", fields["handle"])
    try:
        return descriptor, str(Path(f"/proc/self/fd/{descriptor}").readlink())
    except OSError:
        raise CudaError(Status.INVALID_VALUE, f"{descriptor} is no open file") from None


def _sharing_device() -> Device:
    if not (device := runtime.current()).memory.is_host_memory:
        reason = f"kernels on {device.backend.capabilities} cannot use external memory"
        raise PlatformError(Status.NOT_SUPPORTED, f"{reason}: that takes the memory mode 'host'")
    return device


def _start_of_memory(descriptor: int, name: str, size: int) -> int:
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode):
        require(size <= status.st_size, f"the file has only {status.st_size} bytes")
        if name.startswith(_MESA_NAME):
            length, start = _MESA_HEADER.unpack(os.pread(descriptor, _MESA_HEADER.size, 0))
            if start + size <= length == status.st_size:
                return int(start)
        elif status.st_size in (size, round_up(size, mmap.PAGESIZE)):  # or it may have a header
            return 0
    reason = f"{name} is neither a file of {size} bytes nor memory of Mesa's software drivers"
    raise PlatformError(Status.NOT_SUPPORTED, f"cannot import this memory: {reason}")


def cudaImportExternalMemory(handle: Out, description: int) -> None:
    fields = records.read("cudaExternalMemoryHandleDesc", description)
    abi.check_flags(fields["flags"], "cudaExternalMemoryDedicated")
    require(size := fields["size"], "the size is 0")
    descriptor, name = _descriptor(fields, _MemoryType)
    _sharing_device()
    access = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE
    require(access == os.O_RDWR, "the file is not open for reading and writing")
    handle.set(_memories.add(_Memory(descriptor, _start_of_memory(descriptor, name, size), size)))


def cudaExternalMemoryGetMappedBuffer(pointer: Out, handle: int, description: int) -> None:
    fields = records.read("cudaExternalMemoryBufferDesc", description)
    abi.check_flags(fields["flags"])
    memory, offset, size = _memories[handle], fields["offset"], fields["size"]
    require(0 < size <= memory.size - offset, "the range is empty, or leaves the memory")
    device = _sharing_device()
    before = (memory.start + offset) % mmap.PAGESIZE
    try:
        pages = mmap.mmap(memory.descriptor, before + size, offset=memory.start + offset - before)
    except (OSError, ValueError) as error:
        raise PlatformError(Status.OPERATING_SYSTEM, f"cannot map the memory: {error}") from None
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR
    buffer, origin = cl.Buffer(device.backend.context, flags, hostbuf=pages), address_of(pages)
    allocation = device.memory.register(origin + before, size, use=Use.DEVICE)
    # The pages are unmapped with the last reference to the buffer.
    allocation.region = Region(allocation.address, size, buffer, origin, lambda: None)
    pointer.set(allocation.address)


def cudaDestroyExternalMemory(handle: int) -> None:
    _memories.remove(handle)


def cudaImportExternalSemaphore(handle: Out, description: int) -> None:
    fields = records.read("cudaExternalSemaphoreHandleDesc", description)
    abi.check_flags(fields["flags"])
    descriptor, name = _descriptor(fields, _SemaphoreType)
    if name != "anon_inode:[eventfd]":
        reason = f"cannot import this semaphore: {name} is no eventfd"
        raise PlatformError(Status.NOT_SUPPORTED, reason)
    handle.set(_semaphores.add(_Semaphore(descriptor)))


def _each(handles: int, record: str, parameters: int, count: int) -> list[_Semaphore]:
    for fields in records.read_each(record, parameters, count):
        abi.check_flags(fields["flags"])
    return [_semaphores[handle] for handle in read_pointers(handles, count)]


def cudaSignalExternalSemaphoresAsync(
    handles: int, parameters: int, count: int, stream: Stream
) -> None:
    for semaphore in _each(handles, "cudaExternalSemaphoreSignalParams", parameters, count):
        stream.call(semaphore.signal)


def cudaWaitExternalSemaphoresAsync(
    handles: int, parameters: int, count: int, stream: Stream
) -> None:
    for semaphore in _each(handles, "cudaExternalSemaphoreWaitParams", parameters, count):
        stream.call(semaphore.wait)


def cudaDestroyExternalSemaphore(handle: int) -> None:
    _semaphores.remove(handle)
