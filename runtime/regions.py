"""Large pieces of memory from the driver, in each of the ways that a device can provide them."""

import mmap
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_size_t
from dataclasses import dataclass

from cocl.runtime.backend import Backend
from cocl.runtime.capabilities import KIB, MIB, Kind
from cocl.runtime.checking.buffers import Exact
from cocl.runtime.errors import CudaError, PlatformError, Status
from cocl.runtime.opencl import cl, is_exhaustion, map_bytes
from cocl.runtime.process import libc
from cocl.runtime.ranges import FreeList, address_of, round_up
from cocl.runtime.selftests import AddressReader
from cocl.runtime.settings import MemoryMode

ALIGNMENT = 256


@dataclass(frozen=True, eq=False)
class Region:
    address: int
    size: int
    buffer: cl.Buffer
    origin: int  # the address of the buffer's first byte
    release: Callable[[], object]


class Source(ABC):
    """Hands out regions, up to a capacity."""

    isolates = False  # each allocation is to have a region of its own, of any size

    def __init__(self, backend: Backend, capacity: int) -> None:
        self._backend = backend
        self.capacity = capacity
        self.used = 0

    def acquire(self, size: int) -> Region:
        """A region of `size` bytes, a multiple of the alignment."""
        if size > self.capacity - self.used:
            raise self._shortage(size)
        try:
            region = self._create(size)
        except OSError as error:
            raise self._shortage(size) from error
        except cl.Error as error:
            if is_exhaustion(error):
                raise self._shortage(size) from error
            raise
        self.used += size
        return region

    def release(self, region: Region) -> None:
        self.used -= region.size
        region.release()

    @abstractmethod
    def _create(self, size: int) -> Region: ...

    def _shortage(self, size: int) -> CudaError:
        free, capabilities = self.capacity - self.used, self._backend.capabilities
        if capabilities.max_allocation < size + MIB and size <= free:
            reason = f"{capabilities} allocates at most {capabilities.max_allocation} bytes at once"
            return PlatformError(Status.MEMORY_ALLOCATION, reason)
        return CudaError(Status.MEMORY_ALLOCATION, f"{size} bytes are wanted, {free} are free")


class HostPages(Source):
    """Pages of this process. The driver has a buffer over them, for copies that are queued."""

    # GPUs map memory in large pages, and some programs read a little outside their arrays.
    _MARGIN = 64 * KIB

    def _create(self, size: int) -> Region:
        pages = mmap.mmap(-1, size + 2 * self._MARGIN, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
        with suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR
        inside = memoryview(pages)[self._MARGIN : -self._MARGIN]
        buffer = cl.Buffer(self._backend.context, flags, hostbuf=inside)
        address = address_of(pages) + self._MARGIN
        # The pages are unmapped with the last reference to them; their memory goes back at once.
        return Region(address, size, buffer, address, lambda: pages.madvise(mmap.MADV_DONTNEED))


class DeviceBuffers(Source):
    """A buffer for each region, at the address that a kernel sees.

    Making one is slow, and Thrust allocates and frees its temporary storage in every call. So the
    region that was released last is kept, until one of another size is wanted.
    """

    def __init__(self, backend: Backend, capacity: int) -> None:
        super().__init__(backend, capacity)
        self._address_of = AddressReader(backend.queue, backend.builder)
        self._spare: Region | None = None

    def release(self, region: Region) -> None:
        if region.size > self.capacity // 32:
            super().release(region)
            return
        self._drop_spare()
        self.used -= region.size
        self._spare = region

    def _drop_spare(self) -> None:
        if self._spare:
            self._spare.release()
        self._spare = None

    def _create(self, size: int) -> Region:
        if self._spare and self._spare.size == size:
            region, self._spare = self._spare, None
            return region
        self._drop_spare()
        buffer = cl.Buffer(self._backend.context, cl.mem_flags.READ_WRITE, size + ALIGNMENT)
        origin = self._address_of(buffer)
        return Region(round_up(origin, ALIGNMENT), size, buffer, origin, buffer.release)


class Heap(Source):
    """Parts of one buffer. Its addresses are a range that the host has reserved and never uses."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, backend.capabilities.heap_size // MIB * MIB)
        self._reservation = mmap.mmap(-1, self.capacity, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
        self.origin = address_of(self._reservation)
        libc.mprotect(c_size_t(self.origin), c_size_t(self.capacity), 0)
        self.buffer = cl.Buffer(backend.context, cl.mem_flags.READ_WRITE, self.capacity)
        self._free = FreeList()
        self._free.give(self.origin, self.capacity)

    def _create(self, size: int) -> Region:
        if (start := self._free.take(size)) is None:
            raise self._shortage(size)
        return Region(start, size, self.buffer, self.origin, lambda: self._free.give(start, size))


class MappedBuffers(Source):
    """Buffers that stay mapped, which is how a GPU's driver is asked for pinned memory."""

    def _create(self, size: int) -> Region:
        queue = self._backend.queue
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.ALLOC_HOST_PTR
        buffer = cl.Buffer(self._backend.context, flags, size + ALIGNMENT)
        mapped = map_bytes(queue, buffer)
        origin = mapped.ctypes.data

        def release() -> None:
            mapped.base.release(queue).wait()
            buffer.release()

        return Region(round_up(origin, ALIGNMENT), size, buffer, origin, release)


class Isolated(Source):
    """Buffers whose ends are those of an allocation, for `cocl check`."""

    isolates = True

    def __init__(self, backend: Backend, create: Callable[[int], Exact]) -> None:
        super().__init__(backend, backend.capabilities.memory)
        self._create_buffer = create

    def _create(self, size: int) -> Region:
        address, buffer, release = self._create_buffer(size)
        return Region(address, size, buffer, address, release)


def device_source(backend: Backend) -> Source:
    if backend.is_checked:
        return Isolated(backend, backend.exact_buffers.on_device)
    if backend.memory_mode is MemoryMode.HEAP:
        return Heap(backend)
    source = HostPages if backend.memory_mode is MemoryMode.HOST else DeviceBuffers
    return source(backend, backend.capabilities.memory)


def pinned_source(backend: Backend) -> Source:
    if backend.is_checked:
        return Isolated(backend, backend.exact_buffers.pinned)
    source = MappedBuffers if backend.capabilities.kind is Kind.GPU else HostPages
    return source(backend, os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE)
